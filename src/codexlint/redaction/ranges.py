"""Stretches of text to hide."""

import re
from collections.abc import Iterable, Iterator

Range = tuple[int, int]


def blanked(text: str, ranges: Iterable[Range]) -> str:
    pieces, done = [], 0
    for start, end in sorted(ranges):
        start = max(start, done)
        if start < end:
            pieces += [text[done:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def shifted(ranges: Iterable[Range], by: int) -> Iterator[Range]:
    return ((start + by, end + by) for start, end in ranges)
