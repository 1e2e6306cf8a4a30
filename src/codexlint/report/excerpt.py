"""A line of a user's file, redacted, with a part of it underlined."""

from collections.abc import Iterator

from codexlint.redaction import redact_span
from codexlint.report.layout import Line, cell_width, line
from codexlint.report.terminal import printable
from codexlint.syntax.source import Span

FRAME = "bold blue"
_WIDTH = 74
_LEAD = 16  # characters shown before the span where the line is cut


def excerpt(span: Span, colour: str, label: str = "") -> Iterator[Line]:
    """The span's first line, cut to width."""
    whole = span.source.line(span.line)
    start = max(span.start, whole.start)
    left = whole.start if min(span.end, whole.end) - whole.start <= _WIDTH else max(whole.start, start - _LEAD)
    right = min(whole.end, left + _WIDTH)
    end = max(min(span.end, right), start)
    before = "..." * (left > whole.start) + _shown(span, left, start)
    marked = _shown(span, start, end)
    after = _shown(span, end, right) + "..." * (right < whole.end)
    gutter = " " * len(str(span.line))
    yield line((f"{span.line} | ", FRAME), before + marked + after)
    underline = " " * cell_width(before) + "^" * max(cell_width(marked), 1)
    if label:
        yield line((f"{gutter} | ", FRAME), (underline, colour), f" {label}", indent=len(gutter) + 3)
    else:
        yield line((f"{gutter} | ", FRAME), (underline, colour))


def _shown(span: Span, start: int, end: int) -> str:
    return printable(redact_span(span._replace(start=start, end=end)))
