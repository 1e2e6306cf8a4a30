"""The parts that findings about plugins, marketplaces and skills have in common."""

from collections.abc import Iterable, Iterator

from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.plugins.shipped import is_meant_for_codex
from codexlint.finding import Finding, Severity
from codexlint.syntax.source import ParseError


def dropped(errors: Iterable[ParseError], severity: Severity, cost: str) -> Iterator[Finding]:
    for error in refusals(errors):
        message = f"{error.message}, so {cost}"
        finding = Finding(error.span, severity, "dropped", message, cause=message)
        yield with_error_details(finding, error, "json" if error.span.path.endswith(".json") else None)


def about(plugin: Plugin | None, findings: Iterable[Finding]) -> Iterator[Finding]:
    """What Codex loses of a plugin that was written for another tool is only a note."""
    if plugin is None or is_meant_for_codex(plugin):
        return iter(findings)
    return map(as_note, findings)


def as_note(finding: Finding) -> Finding:
    return finding._replace(severity="note", fix=None, cause="")
