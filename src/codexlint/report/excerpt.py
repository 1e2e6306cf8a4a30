"""A line of a user's file, redacted, with a part of it underlined."""

from collections.abc import Iterator

from codexlint.redaction import redact_span
from codexlint.report.layout import Line, cell_width, line
from codexlint.report.terminal import printable
from codexlint.syntax.source import Span

FRAME = "bold blue"
_WIDEST = 74
_NARROWEST = 20
_LEAD = 16  # characters shown before the span where the line is cut


def excerpt(span: Span, colour: str, columns: int, label: str = "") -> Iterator[Line]:
    """The span's first line, cut to fit so many columns."""
    whole, room = span.source.line(span.line), columns - len(f"{span.line} | ......")
    width = max(min(_WIDEST, room), _NARROWEST)
    start, end = max(span.start, whole.start), min(span.end, whole.end)
    is_in_sight = end - whole.start <= width and cell_width(_shown(span, whole.start, end)) <= width
    left = whole.start if is_in_sight else max(whole.start, start - min(_LEAD, width // 4))
    right = min(whole.end, left + width)
    while right > start + 1 and cell_width(_shown(span, left, right)) > width:
        right -= 1
    end = max(min(end, right), start)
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
