"""`--statistics`: how many findings each check and each project has."""

import os
from collections import Counter
from collections.abc import Iterator

from codexlint.codex.disk import ancestors
from codexlint.finding import SEVERITIES, Finding
from codexlint.report.layout import Line, line
from codexlint.report.model import Report
from codexlint.report.summary import COLOURS, summary

_COLUMN = 9


def statistics_report(report: Report) -> Iterator[Line]:
    roots = {_root(read.folder, read.role) for read in report.result.read}
    by_check: dict[str, list[Finding]] = {}
    by_project: dict[str, list[Finding]] = {}
    for finding in report.findings:
        folders = ancestors(finding.span.path)
        project = next((folder for folder in folders if folder in roots), folders[min(len(folders) - 1, 1)])
        by_check.setdefault(finding.check, []).append(finding)
        by_project.setdefault(report.places.path(project), []).append(finding)
    yield from _table("check", by_check)
    yield from _table("project", by_project)
    yield from summary(report)


def _root(folder: str, role: str) -> str:
    return os.path.dirname(folder) if role == "project" and os.path.basename(folder) == ".codex" else folder


def _table(title: str, groups: dict[str, list[Finding]]) -> Iterator[Line]:
    """Worst first. Every place counts."""
    if not groups:
        return
    counts = {name: Counter(finding.severity for finding in findings) for name, findings in groups.items()}
    headings = (*(f"{severity}s" for severity in SEVERITIES), "fixable")
    yield line(("".join(heading.rjust(_COLUMN) for heading in headings) + f"  {title}", "bold"))
    for name in sorted(groups, key=lambda name: ([-counts[name][severity] for severity in SEVERITIES], name)):
        cells = [(_cell(counts[name][severity]), COLOURS[severity]) for severity in SEVERITIES]
        yield line(*cells, _cell(sum(finding.fix is not None for finding in groups[name])), f"  {name}")
    yield line()


def _cell(count: int) -> str:
    return (f"{count:,}" if count else "-").rjust(_COLUMN)
