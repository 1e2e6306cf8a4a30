"""The JSON format."""

import json
from typing import Any

from codexlint.finding import Finding
from codexlint.report.model import Report
from codexlint.report.places import bounds
from codexlint.syntax.source import Span


def json_report(report: Report) -> str:
    result = report.result
    content = {
        "findings": [_finding(finding) for finding in report.findings],
        "read": [
            {"folder": read.folder, "as": read.role, "context": read.is_context, "codex_version": read.version.number}
            for read in result.read
        ],
        "silenced": result.suppressed,
        "baselined": report.baselined,
        "fixed": report.fixed,
        "crashes": result.crashes,
    }
    return json.dumps(content) + "\n"


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.check,
        "severity": finding.severity,
        "effect": finding.effect,
        **_place(finding.span),
        "message": finding.message,
        "witness": finding.witness,
        "notes": finding.notes,
        "help": finding.help or None,
        "related": [{**_place(other.span), "label": other.label} for other in finding.related],
        "fix": finding.fix and {"title": finding.fix.title, "safe": not finding.fix.unsafe},
    }


def _place(span: Span) -> dict[str, Any]:
    return {"path": span.path, **bounds(span)._asdict()}
