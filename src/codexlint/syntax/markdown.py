"""Which parts of a Markdown file are prose, and which are comments."""

import re
from collections.abc import Iterator
from typing import Literal

from codexlint.syntax.source import Source, Span

_NOT_PROSE = (
    r"(?ms)^\ufeff?[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)"  # a block of code
    r"|`[^`\n]*`"
    r"|(?P<comment><!--.*?(?:-->|\Z))"
)


def parts(source: Source, kind: Literal["prose", "comment"]) -> Iterator[Span]:
    """Code is neither."""
    start = 0
    for found in re.finditer(_NOT_PROSE, source.text):
        if kind == "prose":
            yield source.span(start, found.start())
        elif found["comment"]:
            yield source.span(*found.span())
        start = found.end()
    if kind == "prose":
        yield source.span(start, len(source.text))
