"""A file's text, places in it, and the errors that parsers raise about them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, Self, TypeVar

BOM = "\ufeff"
COMMAND_LINE = "<codex arguments>"
"""The path of a source that spells out Codex's own command line, and is no file."""
MAX_NESTING = 80
"""How deep brackets and blocks may nest in any syntax. Codex's own TOML parser stops here too."""

# Unicode White_Space, as Rust trims it. Python's bare strip() also removes U+001C to U+001F.
_WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def trim(text: str) -> str:
    """Strip white space as Codex does."""
    return text.strip(_WHITE_SPACE)


class Portable:
    """What is `per_source`, small, and needed by reports. It comes back from a worker with its source."""


class Source:
    """One version of one file, exactly as saved: a BOM and CRLF stay in `text`.

    Sources compare by identity, so that whatever is derived from one can be cached against it.
    """

    def __init__(self, path: str, text: str = "") -> None:
        self.path = path
        self.text = text
        self.derived: dict[object, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "text": self.text, "derived": self._portable()}

    def release(self) -> None:
        """Drop what was derived. It points back at this source, and the cycle collector is slow to free it."""
        self.derived = self._portable()

    def _portable(self) -> dict[object, Any]:
        return {key: value for key, value in self.derived.items() if isinstance(value, Portable)}

    def __repr__(self) -> str:
        return f"Source({self.path!r})"

    @property
    def is_file(self) -> bool:
        return self.path != COMMAND_LINE

    @property
    def identity(self) -> str:
        """The same for each reading of one file. Codex's command line is several texts under one path."""
        return self.path if self.is_file else self.path + self.text

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line. Editors do not show a BOM, so line 1 starts after it."""
        line_end = r"\r\n?|\n" if "\r" in self.text else r"\n"  # `re` finds a single character far sooner
        return [int(self.text.startswith(BOM)), *map(re.Match.end, re.finditer(line_end, self.text))]

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def span(self, start: int = 0, end: int | None = None) -> Span:
        return Span(self, start, start if end is None else end)

    def line(self, number: int) -> Span:
        """A line without its line end, counted from 1."""
        start = self.line_starts[number - 1]
        if number == len(self.line_starts):
            return Span(self, start, len(self.text))
        following = self.line_starts[number]
        return Span(self, start, following - (2 if self.text.endswith("\r\n", start, following) else 1))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1, counted in characters."""
        line = self.line_at(offset)
        return line, max(offset - self.line_starts[line - 1], 0) + 1

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) or 1


class _OfSource(Protocol):
    @property
    def source(self) -> Source: ...


_Owner = TypeVar("_Owner", bound=Source | _OfSource)
_Parameters = ParamSpec("_Parameters")
_Value = TypeVar("_Value")


def per_source(
    compute: Callable[Concatenate[_Owner, _Parameters], _Value],
) -> Callable[Concatenate[_Owner, _Parameters], _Value]:
    """Cache a function of a source, or of a document made from one, for as long as that source lives."""

    @wraps(compute)
    def cached(owner: _Owner, /, *arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Value:
        derived = (owner if isinstance(owner, Source) else owner.source).derived
        key = (cached, owner, arguments, *options.items())
        if key not in derived:
            derived[key] = compute(owner, *arguments, **options)
        value: _Value = derived[key]
        return value

    return cached


class Span(NamedTuple):
    """A stretch of a source, as offsets into its text. The end is exclusive."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    def narrow(self, part: str) -> Span:
        """The first place within this span where `part` is written, or the whole span if escapes hide it."""
        at = self.source.text.find(part, self.start, self.end)
        return self if at < 0 or not part else Span(self.source, at, at + len(part))


def whole_lines(span: Span) -> Span:
    """The lines that a span touches, with the last one's line end."""
    source = span.source
    starts = source.line_starts
    last = source.line_at(span.end)
    return Span(source, starts[span.line - 1], starts[last] if last < len(starts) else len(source.text))


class Edit(NamedTuple):
    """Replace a span's text."""

    span: Span
    text: str


class ParseError(Exception):
    """Text that Codex refuses. `repair` holds the edits that correct it, where the meaning is beyond doubt."""

    def __init__(
        self, span: Span, message: str, *, advice: str = "", first: Span | None = None, repair: tuple[Edit, ...] = ()
    ) -> None:
        super().__init__(message)
        self.span = span
        self.message = message
        self.advice = advice
        self.first = first  # where a duplicate was first defined
        self.repair = repair

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.span, self.message), self.__dict__


class LimitError(ParseError):
    """Input past one of codexlint's own limits. It says nothing about what Codex would do."""

    @classmethod
    def of(cls, path: str, message: str, advice: str = "") -> Self:
        """For a file that was not even read."""
        return cls(Source(path).span(), message, advice=advice)


class Skipped(LimitError):  # noqa: N818  (it is named, but it is no error)
    """Input that Codex does not load as it stands, such as a template, or that the user asked to leave out."""


class EncodingError(ParseError):
    """Bytes that are not UTF-8."""
