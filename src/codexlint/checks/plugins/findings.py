"""The parts that findings about plugins, marketplaces and skills have in common."""

from collections.abc import Iterable, Iterator

from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.plugins.marketplace import OPENAI_MARKETPLACES
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.plugins.shipped import is_meant_for_codex
from codexlint.finding import Finding, Severity
from codexlint.syntax.source import ParseError

_INSTALLED = "this is an installed copy: correct the plugin's source or update it, and install it again"


def dropped(errors: Iterable[ParseError], severity: Severity, cost: str) -> Iterator[Finding]:
    for error in refusals(errors):
        message = f"{error.message}, so {cost}"
        finding = Finding(error.span, severity, "dropped", message, cause=message)
        yield with_error_details(finding, error, "json" if error.span.path.endswith(".json") else None)


def about(plugin: Plugin | None, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A fault is only a note in a plugin that was written for another tool, or that OpenAI installs and updates."""
    for finding in findings:
        if plugin is None:
            yield finding
        elif not is_meant_for_codex(plugin) or (plugin.is_installed and plugin.marketplace in OPENAI_MARKETPLACES):
            yield as_note(finding)
        else:
            yield finding._replace(notes=(_INSTALLED,)) if plugin.is_installed else finding


def as_note(finding: Finding) -> Finding:
    return finding._replace(severity="note", fix=None, cause="")
