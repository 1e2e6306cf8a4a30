"""The parts that findings about plugins, marketplaces and skills have in common."""

from collections.abc import Iterable, Iterator

from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.plugins.shipped import is_meant_for_codex
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.syntax.source import ParseError, per_source
from codexlint.syntax.tree import Document, KeyPath, Node


def dropped(errors: Iterable[ParseError], severity: Severity, cost: str) -> Iterator[Finding]:
    for error in refusals(errors):
        message = f"{error.message}, so {cost}"
        finding = Finding(error.span, severity, "dropped", message, cause=message)
        yield with_error_details(finding, error, "json" if error.span.path.endswith(".json") else None)


def about(plugin: Plugin | None, findings: Iterable[Finding]) -> Iterator[Finding]:
    """What Codex loses of a plugin that was written for another tool is only a note."""
    if plugin is None or is_meant_for_codex(plugin):
        return iter(findings)
    return (finding._replace(severity="note", fix=None) for finding in findings)


def replace_value(document: Document, node: Node, value: object, *, evident: bool = False) -> Fix | None:
    path = _key_paths(document).get(node.span.start)
    return builders.set_value(document, path, value, evident=evident) if path else None


def rename_key(document: Document, node: Node, name: str) -> Fix | None:
    path = _key_paths(document).get(node.span.start)
    return builders.rename(document, path, name) if path else None


@per_source
def _key_paths(document: Document) -> dict[int, KeyPath]:
    return {node.span.start: path for path, node in document.root.walk()}
