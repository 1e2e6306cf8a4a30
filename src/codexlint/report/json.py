"""The JSON format."""

from typing import Any

from codexlint.finding import Finding
from codexlint.fixes.model import Fix
from codexlint.report.model import Report
from codexlint.report.places import bounds
from codexlint.report.terminal import json_text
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
        "caveats": report.caveats,
        "crashes": result.crashes,
    }
    return json_text(content)


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.check,
        "severity": finding.severity,
        "effect": finding.effect,
        **_place(finding.span),
        "message": finding.message,
        "cause": finding.cause or None,
        "witness": finding.witness,
        "notes": finding.notes,
        "help": finding.help or None,
        "related": [{**_place(other.span), "label": other.label} for other in finding.related],
        "fix": finding.fix and _fix(finding.fix),
    }


def _fix(fix: Fix) -> dict[str, Any]:
    return {
        "title": fix.title,
        "safe": fix.is_safe,
        "unsafe_because": fix.unsafe or None,
        "still_holds": fix.still_holds or None,
    }


def _place(span: Span) -> dict[str, Any]:
    return {"path": span.path if span.source.is_file else None, **bounds(span)._asdict()}
