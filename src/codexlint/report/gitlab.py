"""GitLab's Code Quality report."""

import hashlib

from codexlint.finding import Finding
from codexlint.report.model import Report, details, fingerprinted
from codexlint.report.places import bounds
from codexlint.report.terminal import json_text, printable

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def gitlab_report(report: Report) -> str:
    """With the base's findings too, or GitLab would show them as fixed."""
    paths = report.repository
    return json_text(
        [
            _issue(finding, mark, paths.of(finding.span) or report.places.path(finding.span.path))
            for finding, mark in fingerprinted(report.all_findings)
        ]
    )


def _issue(finding: Finding, mark: str, path: str) -> dict[str, object]:
    place = bounds(finding.span)
    return {
        "description": printable("; ".join((finding.message, *details(finding)))),
        "check_name": finding.check,
        "fingerprint": hashlib.sha256(f"{path} {mark}".encode(errors="replace")).hexdigest()[:32],
        "severity": "blocker"
        if finding.effect == "fatal" and finding.severity == "error"
        else _SEVERITIES[finding.severity],
        "location": {"path": path, "lines": {"begin": place.line, "end": place.end_line}},
    }
