"""What is hidden in a file. Ordinary keys and a few harmless values are shown, and the rest must be plain.

Only the lines that are shown are judged word by word.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from codexlint.redaction.known import KnownSecrets
from codexlint.redaction.patterns import find_tokens
from codexlint.redaction.ranges import Range, blanked, shifted
from codexlint.redaction.settings import is_key_shown, is_secret, is_shown
from codexlint.redaction.words import hidden_in, named_in, unplain_in
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import Edit, Portable, Source, Span, per_source, whole_lines
from codexlint.syntax.toml import parse_toml

_PARSERS = {".toml": parse_toml, ".json": parse_json}


def redact_source(source: Source) -> str:
    return _redacted(source, 0, len(source.text))


def redact_in_place(span: Span) -> str:
    lines = whole_lines(span)
    start = min(lines.start, span.start)  # a byte-order mark is on no line
    return _redacted(span.source, start, lines.end)[span.start - start : span.end - start]


def hiding(sources: Iterable[Source]) -> Callable[[str], str]:
    """Masks the secrets of these files wherever they turn up, and tokens of a vendor's format."""
    files = list(map(_secrets_of, sources))
    named = [file.named for file in files if file.named]

    @cache
    def all_known() -> list[KnownSecrets]:
        return [*named, *(file.unplain for file in files if file.unplain)]

    def hide(text: str) -> str:
        hidden = list(find_tokens(text))
        for secrets in all_known() if files and unplain_in(text) else named:
            hidden += secrets.find(text)
        return blanked(text, hidden) if hidden else text

    return hide


def reveals_secret(edits: Iterable[Edit]) -> bool:
    """Whether the new text of a fix holds anything that is masked, by itself or where it was taken from."""
    edits = list(edits)
    taken = {piece for span, _ in edits for piece in _hidden_within(span)}
    hide = hiding({span.source for span, _ in edits})
    return any(hidden_in(new) or hide(new) != new or any(piece in new for piece in taken) for _, new in edits)


class _Places(Portable):
    """What a file's syntax, and the names in it, say about its text."""

    def __init__(self, source: Source) -> None:
        self.shown: list[Range] = []
        self.named = list(named_in(source.text))
        self.tokens = find_tokens(source.text)
        parse = _PARSERS.get(os.path.splitext(source.path)[1])
        for path, node in parse(source).root.walk() if parse else ():
            if path and is_key_shown(path):
                self.shown += [(key.start, key.end) for key in (node.key, *(node.mentions or ())) if key]
            if isinstance(node.value, dict | list):
                continue
            if is_secret(path, node.value):
                self.named.append(_within_quotes(node.span))
            elif is_shown(path, node.value):
                self.shown.append(_within_quotes(node.span))


class _FileSecrets:
    def __init__(self, text: str, places: _Places) -> None:
        self._text = text
        self._shown = places.shown
        self._is_shown = self._marks(self._shown)
        named = list(self._outside_shown(places.named))
        self._is_hidden = self._marks([*named, *places.tokens])
        self.named = self._known(named)

    @cached_property
    def unplain(self) -> KnownSecrets:
        return self._known(self._outside_shown(unplain_in(self._text)))

    def hidden_between(self, start: int, end: int) -> list[Range]:
        """A named secret is also hidden where it comes again with nothing to mark it."""
        text = self._text[start:end]
        found = shifted([*unplain_in(text), *self.named.find(text)], start)
        marked = (run.span() for run in re.compile(b"\1+").finditer(self._is_hidden, start, end))
        return [*self._outside_shown(found), *marked]

    def _marks(self, ranges: Iterable[Range]) -> bytearray:
        marks = bytearray(len(self._text))
        for start, end in ranges:
            marks[start:end] = b"\1" * (end - start)
        return marks

    def _outside_shown(self, ranges: Iterable[Range]) -> Iterator[Range]:
        for whole in ranges:
            parts = (run.span() for run in re.compile(b"\0+").finditer(self._is_shown, *whole))
            yield from (part for part in parts if part == whole or re.compile(r"\w").search(self._text, *part))

    def _known(self, ranges: Iterable[Range]) -> KnownSecrets:
        text = self._text
        return KnownSecrets((text[start:end] for start, end in ranges), (text[start:end] for start, end in self._shown))


@per_source
def _places_in(source: Source) -> _Places:
    return _Places(source)


@per_source
def _secrets_of(source: Source) -> _FileSecrets:
    return _FileSecrets(source.text, _places_in(source))


@per_source
def _redacted(source: Source, start: int, end: int) -> str:
    return blanked(source.text[start:end], shifted(_secrets_of(source).hidden_between(start, end), -start))


def _hidden_within(span: Span) -> Iterator[str]:
    masks = re.finditer(r"\*+", redact_in_place(span))
    return (text for mask in masks if (text := span.text[mask.start() : mask.end()]) != mask[0])


def _within_quotes(span: Span) -> Range:
    written = span.text
    quotes = 3 if written.startswith(('"""', "'''")) else int(written.startswith(('"', "'")))
    return span.start + quotes, span.end - quotes
