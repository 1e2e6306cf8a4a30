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


def rule_id(check: Check, severity: Severity) -> str:
    """GitHub takes a security alert's rank from its rule, so each severity of a security check needs its own."""
    return check.id if check.security is None or severity == check.severity else f"{check.id}/{severity}"


def describe(check: Check, severity: Severity) -> om.ReportingDescriptor:
    properties: dict[str, object] = {"precision": "high"}
    if check.security is None:
        severity = check.severity
        properties |= {"tags": ["correctness"], "problem.severity": _PROBLEM_SEVERITIES[severity]}
    else:
        lowest, highest = _SCORES[severity]
        properties |= {"tags": ["security"], "security-severity": f"{min(max(check.security, lowest), highest):.1f}"}
    name, description = rule_id(check, severity), literal(catalogue.description(check.id))
    return om.ReportingDescriptor(
        name,
        name=name.title().replace("-", "").replace("/", ""),
        short_description=om.MultiformatMessageString(literal(catalogue.summary(check.id))),
        full_description=om.MultiformatMessageString(textwrap.shorten(description, _MAX_DESCRIPTION)),
        help=om.MultiformatMessageString(description, markdown=catalogue.page(check.id).translate(_BRACES)),
        default_configuration=om.ReportingConfiguration(level=severity),
        properties=properties,
    )


def literal(text: str) -> str:
    """`[text](target)` is a link even in plain text."""
    return printable(text).translate(_BRACES).replace("](", "] (")
