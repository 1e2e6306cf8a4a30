"""Findings made from a parser's errors."""

from collections.abc import Iterable, Iterator

from codexlint.checks.support.findings import related
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Format
from codexlint.syntax.source import LimitError, ParseError


def refusals(errors: Iterable[ParseError]) -> Iterator[ParseError]:
    """Our own limits say nothing about Codex."""
    return (error for error in errors if not isinstance(error, LimitError))


def with_error_details(finding: Finding, error: ParseError, file_format: Format | None = None) -> Finding:
    fix = builders.repair(error, file_format)
    return finding._replace(help=error.advice, related=related(error.first, "first defined"), fix=fix)
