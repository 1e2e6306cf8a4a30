"""Checks as SARIF's rules."""

import textwrap

import sarif_om as om

from codexlint import catalogue
from codexlint.finding import Severity
from codexlint.registry import Check
from codexlint.report.terminal import printable

_MAX_DESCRIPTION = 1024
_PROBLEM_SEVERITIES = {"error": "error", "warning": "warning", "note": "recommendation"}
_BRACES = str.maketrans({"{": "{{", "}": "}}"})  # single ones mark placeholders
_SCORES = {"error": (7.0, 10.0), "warning": (4.0, 6.9), "note": (0.1, 3.9)}  # GitHub's High and above, Medium and Low


def describe(check: Check, found: set[Severity]) -> om.ReportingDescriptor:
    """`found` holds the severities of the check's findings in this log."""
    properties: dict[str, object] = {"precision": "high", "tags": ["security" if check.security else "correctness"]}
    # GitHub ranks all of a rule's alerts by its score. Without one, it goes by each alert's own level.
    if check.security and len(found) <= 1:
        lowest, highest = _SCORES[next(iter(found), check.severity)]
        properties["security-severity"] = f"{min(max(check.security, lowest), highest):.1f}"
    else:
        properties["problem.severity"] = _PROBLEM_SEVERITIES[check.severity]
    description = literal(catalogue.description(check.id))
    fits = len(description) <= _MAX_DESCRIPTION
    return om.ReportingDescriptor(
        check.id,
        name=check.id.title().replace("-", ""),
        short_description=om.MultiformatMessageString(literal(catalogue.summary(check.id))),
        full_description=om.MultiformatMessageString(
            description if fits else textwrap.shorten(description, _MAX_DESCRIPTION)
        ),
        help=om.MultiformatMessageString(description, markdown=catalogue.page(check.id).translate(_BRACES)),
        default_configuration=om.ReportingConfiguration(level=check.severity),
        properties=properties,
    )


def literal(text: str) -> str:
    """`[text](target)` is a link even in plain text."""
    return printable(text).translate(_BRACES).replace("](", "] (")
