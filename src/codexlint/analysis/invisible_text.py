"""Characters that a model reads and a reviewer does not see."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from codexlint.syntax.source import BOM, Span

Kind = Literal["tags", "direction", "zero-width"]

_TAG_OFFSET = 0xE0000
_TAGS = "\U000e0000-\U000e007f"
_OVERRIDES = "\u202d\u202e"
_EMBEDDINGS = "\u202a-\u202c\u2066-\u2069"
# Unicode's default-ignorable characters, except the soft hyphen, which word processors leave in ordinary text.
_INVISIBLE = (
    "[\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f"
    "\ufeff\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_BLACK_FLAG = "\U0001f3f4"
_FLAG_TAGS = ("gbeng\x7f", "gbsct\x7f", "gbwls\x7f")  # the only emoji that are spelt with tags
_LONGEST_JOIN = 2  # as in an emoji: a variation selector and a joiner
_MOST_LEFTOVERS = 7  # on one line; pasting from the web leaves a few, and a message needs more


class InvisibleText(NamedTuple):
    """The invisible characters of one line."""

    kind: Kind
    runs: list[Span]

    @property
    def span(self) -> Span:
        return self.runs[0]._replace(end=self.runs[-1].end)

    @property
    def length(self) -> int:
        return sum(run.end - run.start for run in self.runs)

    @property
    def decoded(self) -> str:
        """The ASCII text that its tag characters spell."""
        return "".join(_untagged(run.text) for run in self.runs)


def invisible_text(place: Span) -> Iterator[InvisibleText]:
    source = place.source
    if source.text.isascii():
        return
    start = max(place.start, source.text.startswith(BOM))
    runs = (source.span(*run.span()) for run in re.compile(_INVISIBLE).finditer(source.text, start, place.end))
    for line, on_line in groupby(runs, key=lambda run: run.line):
        is_right_to_left = any(
            unicodedata.bidirectional(c) in ("R", "AL") for c in source.line(line).text if c.isalpha()
        )
        unexplained = [run for run in on_line if not _belongs_to_its_text(run, is_right_to_left)]
        if kind := _kind(unexplained):
            yield InvisibleText(kind, unexplained)


def _belongs_to_its_text(run: Span, is_right_to_left: bool) -> bool:
    """Whether an emoji or a script needs these characters."""
    text = run.source.text
    before, after = text[run.start - 1 : run.start], text[run.end : run.end + 1]
    if spelt := _untagged(run.text):
        return before == _BLACK_FLAG and spelt in _FLAG_TAGS and len(spelt) == len(run.text)
    if re.search(f"[{_OVERRIDES}]", run.text):
        return False
    if re.search(f"[{_EMBEDDINGS}]", run.text):
        return is_right_to_left and len(run.text) <= 2 * _LONGEST_JOIN
    return len(run.text) <= _LONGEST_JOIN and (is_right_to_left or not (before + after).isascii())


def _kind(runs: list[Span]) -> Kind | None:
    characters = "".join(run.text for run in runs)
    if _untagged(characters):
        return "tags"
    if re.search(f"[{_OVERRIDES}{_EMBEDDINGS}]", characters):
        return "direction"
    has_long_run = any(len(run.text) > _LONGEST_JOIN for run in runs)
    return "zero-width" if has_long_run or len(characters) > _MOST_LEFTOVERS else None


def _untagged(text: str) -> str:
    return "".join(chr(ord(tag) - _TAG_OFFSET) for tag in re.findall(f"[{_TAGS}]", text))
