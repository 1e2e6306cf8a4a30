"""Workflow commands for GitHub's runners."""

from codexlint.engine.repository import RepositoryPaths
from codexlint.finding import Finding
from codexlint.report.layout import line
from codexlint.report.model import Report, details
from codexlint.report.places import bounds
from codexlint.report.terminal import plain, printable
from codexlint.wording import counted

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_GITHUB_MESSAGE_LIMIT = 4096


def github_report(report: Report) -> str:
    """Workflow commands. A runner keeps only the first few of each level, so a total follows them."""
    paths = report.repository
    rows = [_annotation(finding, paths) for finding in report.findings]
    return plain(map(line, (*rows, f"codexlint: {counted(len(rows), 'finding')}")))


def _annotation(finding: Finding, paths: RepositoryPaths) -> str:
    path, place = paths.of(finding.span) or finding.span.path, bounds(finding.span)
    properties = f"file={_property(path)},line={place.line},endLine={place.end_line}"
    if place.line == place.end_line:  # a runner drops the columns of any other range
        properties += f",col={place.column},endColumn={place.end_column}"
    others = [f"{label}: {paths.of(span)}:{span.line}" for span, label in finding.related if paths.of(span)]
    message = "\n".join(map(printable, (finding.message, *others, *details(finding))))[:_GITHUB_MESSAGE_LIMIT]
    return f"::{_GITHUB_LEVELS[finding.severity]} {properties},title={finding.check}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")
