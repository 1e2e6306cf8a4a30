"""The report for people: each finding with its excerpt, worst first, and then what was read."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from codexlint.codex.release import releases_for
from codexlint.finding import SEVERITIES, Finding
from codexlint.redaction import redact_span
from codexlint.report.model import Report, details
from codexlint.report.places import bounds
from codexlint.report.terminal import Line, line, printable
from codexlint.syntax.source import Span
from codexlint.wording import counted, listing

COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_FRAME = "bold blue"
_IN_FULL = 5  # of one check at one severity; the rest get a line each
_EXCERPT_WIDTH = 74
_FOLDERS_NAMED = 4


def text_report(report: Report) -> Iterator[Line]:
    for (severity, check), group in groupby(report.findings, key=lambda finding: (finding.severity, finding.check)):
        findings = list(group)
        for finding in findings[:_IN_FULL]:
            yield from _in_full(finding, report)
        if rest := findings[_IN_FULL:]:
            yield line((f"{severity}[{check}]", COLOURS[severity]), (f": {len(rest):,} more", "bold"))
            yield from (line((" --> ", _FRAME), f"{report.place(f.span)}: {f.message}", indent=5) for f in rest)
            yield line()
    yield from _what_was_read(report)
    yield _totals(report)


def excerpt(span: Span, colour: str) -> Iterator[Line]:
    """The span's first line, masked and cut to width, with the span underlined."""
    whole = span.source.line(span.line)
    start = max(span.start, whole.start)
    left = whole.start if min(span.end, whole.end) - whole.start <= _EXCERPT_WIDTH else max(whole.start, start - 16)
    right = min(whole.end, left + _EXCERPT_WIDTH)
    before = "..." * (left > whole.start) + printable(redact_span(span._replace(start=left, end=start)))
    end = min(span.end, right)
    marked = printable(redact_span(span._replace(start=start, end=end)))
    after = printable(redact_span(span._replace(start=max(end, start), end=right))) + "..." * (right < whole.end)
    gutter = " " * len(str(span.line))
    yield line((f"{gutter} |", _FRAME))
    yield line((f"{span.line} | ", _FRAME), before + marked + after)
    yield line((f"{gutter} | ", _FRAME), " " * _cells(before), ("^" * max(_cells(marked), 1), colour))


def _in_full(finding: Finding, report: Report) -> Iterator[Line]:
    span, colour = finding.span, COLOURS[finding.severity]
    gutter = " " * len(str(span.line))
    position = ":{}:{}".format(*bounds(span)) if span.source.text else ""
    yield line((f"{finding.severity}[{finding.check}]", colour), (f": {finding.message}", "bold"), indent=2)
    yield line((f"{gutter}--> ", _FRAME), report.path(span.path) + position)
    yield from excerpt(span, colour) if span.source.text else ()
    remarks = [f"{other.label}: {report.place(other.span)}" for other in finding.related] + details(finding)
    if finding.fix and finding.fix.unsafe:
        remarks.append(f"`--fix --unsafe-fixes` fixes this; it is unsafe because {finding.fix.unsafe}")
    yield from (line((f"{gutter} = ", _FRAME), remark, indent=len(gutter) + 3) for remark in remarks)
    yield line()


def _what_was_read(report: Report) -> Iterator[Line]:
    read = report.result.read
    checked = {entry.folder: entry.role for entry in read if not entry.is_context}
    context = {entry.folder: entry.role for entry in read if entry.folder not in checked}
    if len(checked) > _FOLDERS_NAMED:
        what = listing(f"{count:,} as {role}" for role, count in Counter(checked.values()).items())
        what = f"{len(checked):,} folders ({what})"
    else:
        what = listing(f"{report.path(folder)} ({role})" for folder, role in checked.items())
    around = f", with {listing(map(report.path, context))} as context" if context else ""
    versions = listing(
        f"{number} ({origin}{', not known to this codexlint' * (not releases_for(number)[0].is_supported)})"
        for number, origin in dict.fromkeys(entry.version for entry in read)
    )
    yield line(f"Read {counted(len(report.result.files), 'file')} in {what}{around}, for Codex {versions}.", indent=2)
    if not any("home" in entry.role for entry in read):
        yield line("There is no Codex home in sight, so projects are taken as trusted.", indent=2)


def _totals(report: Report) -> Line:
    counts = Counter(finding.severity for finding in report.findings)
    worst = next((severity for severity in SEVERITIES if counts[severity]), None)
    total = ", ".join(counted(counts[severity], severity) for severity in SEVERITIES if counts[severity])
    fixable = sum(1 for finding in report.findings if finding.fix and not finding.fix.unsafe)
    asides = {"fixed": report.fixed, "fixable with --fix": fixable, "silenced": report.result.suppressed}
    aside = ", ".join(
        f"{count:,} {what}" for what, count in (*asides.items(), ("in the baseline", report.baselined)) if count
    )
    return line(
        (total or "No findings", COLOURS[worst] if worst else "bold green"), f" ({aside})." if aside else ".", indent=2
    )


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
