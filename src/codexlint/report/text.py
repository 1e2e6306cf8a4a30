"""The report for people: each cause once with its places, worst first, and then what was read."""

import os
import posixpath
import sys
from collections.abc import Iterator
from itertools import groupby

from codexlint.finding import Finding
from codexlint.report.excerpt import FRAME, excerpt
from codexlint.report.folding import Cause, fold
from codexlint.report.layout import Line, line
from codexlint.report.model import Report, details
from codexlint.report.places import Places, bounds, is_whole_file
from codexlint.report.summary import COLOURS, summary
from codexlint.syntax.source import Span
from codexlint.wording import written

_IN_FULL = {"error": 3, "warning": 2, "note": 1}  # causes of one check; the rest get a line each
_SPELT_OUT = 3  # further places of one cause that get a line each; more are listed by file
_LISTED = 15  # places in one file


def text_report(report: Report, columns: int = sys.maxsize) -> Iterator[Line]:
    for (severity, check), group in groupby(fold(report.findings), lambda one: (one.first.severity, one.first.check)):
        causes = list(group)
        in_full = _IN_FULL[severity] + (len(causes) == _IN_FULL[severity] + 1)  # one more needs no heading of its own
        for cause in causes[:in_full]:
            yield from cause_in_full(cause, report.places, columns)
        if rest := causes[in_full:]:
            yield line((f"{severity}[{check}]", COLOURS[severity]), (f": {len(rest):,} more", "bold"))
            helps = {"", *(cause.first.help for cause in causes[:in_full])}
            for cause in rest:
                yield from _in_brief(cause, report.places, with_help=cause.first.help not in helps)
                helps.add(cause.first.help)
            yield line()
    yield from summary(report)


def cause_in_full(cause: Cause, places: Places, columns: int) -> Iterator[Line]:
    finding, span = cause.first, cause.first.span
    colour, gutter = COLOURS[finding.severity], " " * len(str(span.line))
    position = "" if is_whole_file(span) else ":{}:{}".format(*bounds(span))
    yield line((f"{finding.severity}[{finding.check}]", colour), (f": {cause.headline}", "bold"), indent=2)
    yield line((f"{gutter}--> ", FRAME), places.path(span.path) + position)
    own_message = finding.message if finding.message != cause.headline else ""
    if position and finding.severity != "note":
        yield from excerpt(span, colour, columns, own_message)
        own_message = ""
    related = [f"{other.label}: {places.place(other.span)}" for other in finding.related]
    remarks = [own_message, *related, *details(finding), _fix(finding), *_other_places(cause, places)]
    yield from (line((f"{gutter} = ", FRAME), remark, indent=len(gutter) + 3) for remark in remarks if remark)
    yield line()


def _in_brief(cause: Cause, places: Places, *, with_help: bool) -> Iterator[Line]:
    advice = f"; help: {cause.first.help}" if with_help else ""
    yield line((" --> ", FRAME), f"{places.place(cause.first.span)}: {cause.headline}", (advice, "dim"), indent=5)
    yield from (line(f"     {others}", indent=7) for others in _other_places(cause, places))


def _fix(finding: Finding) -> str:
    """An evident fix does what the help says, and the totals count it."""
    fix = finding.fix
    if fix is None or fix.is_evident or finding.severity == "note":
        return ""
    return f"unsafe fix: {fix.title}" + (f"; {fix.still_holds}" if fix.still_holds else "")


def _other_places(cause: Cause, places: Places) -> Iterator[str]:
    others = cause.findings[1:]
    is_varied = any(other.message != cause.first.message for other in others)
    if is_varied and len(others) <= _SPELT_OUT:
        yield from (f"also at {places.place(other.span)}: {other.message}" for other in others)
        return
    is_quoted = is_varied and any(other.span.text != cause.first.span.text for other in others)
    folders: dict[str, dict[str, list[Span]]] = {}
    for span in (other.span for other in others):
        folder, name = os.path.split(places.path(span.path))
        folders.setdefault(folder, {}).setdefault(name, []).append(span)
    alone = []
    for folder, files in folders.items():
        listed = [f"{name}:{_spots(spans, is_quoted)}".removesuffix(":") for name, spans in files.items()]
        if len(listed) == 1:
            alone.append(posixpath.join(folder, listed[0]))
        else:
            yield f"also in {folder or os.curdir}: {'; '.join(listed)}"
    yield from (f"also at {spots}" for spots in (["; ".join(alone)] if len(alone) > _SPELT_OUT else alone))


def _spots(spans: list[Span], is_quoted: bool) -> str:
    """The lines of one file. Many are given as ranges, and without their text."""
    spans = [span for span in spans if not is_whole_file(span)]
    if len(spans) <= _LISTED:
        return ", ".join(dict.fromkeys(f"{one.line} {written(one)}" if is_quoted else str(one.line) for one in spans))
    lines = sorted({span.line for span in spans})
    runs = ([number for _, number in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
