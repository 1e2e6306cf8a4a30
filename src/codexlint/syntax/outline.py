"""The key path of each word in TOML, JSON, Starlark or YAML, also in half-typed text that does not parse."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.syntax.source import MAX_NESTING, Source, Span
from codexlint.syntax.tree import KeyPath

Language = Literal["toml", "json", "starlark", "yaml"]

_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\r\n]* )
    | (?P<string>  "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3,5}|\\?\Z) | '{3}.*?(?:'{3,5}|\Z)
                 | "(?:[^"\\\r\n]++|\\[^\r\n])*+"? | '[^'\r\n]*'? )
    | (?P<mark>    [\[\]{}(),:=\n] )
    | (?P<bare>    [^\s\ufeff\[\]{}(),:="'\#]+ )
    """,
    re.VERBOSE | re.DOTALL,
)
_YAML_LINE = re.compile(
    r"(?m)^\ufeff? *(?P<dash>- +)?(?P<key>[^\s:#]+)(?: *:(?: +(?P<value>[^\s#](?:[^\r\n#]*[^\s#])?))?)?"
)
# At a line's start in TOML, these show that a bracket above was left open.
_HEADER_START = re.compile(r"\[\[?(?!true\b|false\b|inf\b|nan\b)[A-Za-z_\0]")
_KEY_START = re.compile(r"\0?(?!true\b|false\b|inf\b|nan\b)[A-Za-z_]")
_CARET = "\0"  # stands in at the cursor, so that there is a word there even before its first letter is typed


class Word(NamedTuple):
    """A key, a part of a table's header, or a scalar. In Starlark, functions and named arguments are keys."""

    kind: Literal["key", "header", "value"]
    path: KeyPath  # a key's own name is its last step
    span: Span  # with any quotes
    text: str  # without them
    scope: int  # where the section, brackets or call around it start


class Cursor(NamedTuple):
    offset: int
    word: Word  # empty if nothing is typed yet
    siblings: dict[str, str]  # the other keys of the same table or call, each with its value if that is a scalar
    words: list[Word]  # of the whole text, with the caret in it

    def names_in(self, table: KeyPath) -> dict[str, Span]:
        """The keys of a table, apart from the one at the cursor, each where it is first written."""
        names: dict[str, Span] = {}
        for word in self.words:
            if word.kind != "value" and word.path[:-1] == table and _CARET not in word.text:
                shift = word.span.start > self.offset
                names.setdefault(word.text, self.word.span.source.span(word.span.start - shift, word.span.end - shift))
        return names


def cursor_at(source: Source, offset: int, language: Language) -> Cursor | None:
    """None within a comment."""
    marked = Source(source.path, source.text[:offset] + _CARET + source.text[offset:])
    words = list(_yaml_words(marked) if language == "yaml" else _Scanner(marked, language).words())
    word = next((word for word in words if word.span.start <= offset < word.span.end), None)
    if word is None:
        return None
    if word.span.start == offset and source.text.startswith(('"', "'"), offset):  # on a string's opening quote
        return cursor_at(source, offset + 1, language)
    siblings = {
        str(other.path[-1]): other.text if other.kind == "value" else ""
        for other in words
        if other.scope == word.scope and other.path and other.path[:-1] == word.path[:-1] and other.path != word.path
    }
    path = tuple(step.replace(_CARET, "") if isinstance(step, str) else step for step in word.path)
    span = source.span(word.span.start, word.span.end - 1)
    return Cursor(offset, word._replace(path=path, span=span, text=word.text.replace(_CARET, "")), siblings, words)


class _Scope:
    """A section, or a bracket that is still open."""

    def __init__(self, kind: Literal["table", "array", "call", "header"], path: KeyPath, start: int) -> None:
        self.kind = kind
        self.path = path
        self.start = start
        self.key: KeyPath = ()
        self.expects_value = False
        self.index = 0

    @property
    def value_path(self) -> KeyPath:
        return (*self.path, *self.key) if self.expects_value or self.kind == "table" else (*self.path, self.index)

    def end_entry(self) -> None:
        self.key, self.expects_value = (), False


class _Scanner:
    def __init__(self, source: Source, language: Language) -> None:
        self._source = source
        self._language = language
        self._scopes = [_Scope("table", (), 0)]
        self._array_lengths: dict[KeyPath, int] = {}  # of TOML's arrays of tables

    def words(self) -> Iterator[Word]:
        previous = ""
        for token in _TOKEN.finditer(self._source.text):
            span = self._source.span(*token.span())
            if previous == "\n" and len(self._scopes) > 1 and self._starts_statement(span.start):
                del self._scopes[1:]
            if token.lastgroup == "mark":
                self._mark(token[0], span.start, previous)
            elif token.lastgroup != "comment":
                yield from self._word(span, is_string=token.lastgroup == "string")
            if len(self._scopes) > MAX_NESTING:
                return
            previous = token[0]

    def _starts_statement(self, at: int) -> bool:
        text = self._source.text
        if self._language != "toml" or text[at - 1] != "\n":
            return False
        return bool(_HEADER_START.match(text, at) or (self._scopes[-1].kind == "array" and _KEY_START.match(text, at)))

    def _word(self, span: Span, *, is_string: bool) -> Iterator[Word]:
        scope = self._scopes[-1]
        if scope.expects_value or scope.kind == "array" or (is_string and self._language == "starlark"):
            yield Word("value", scope.value_path, span, _unquoted(span.text), scope.start)
            scope.end_entry()
            return
        for part in [span] if is_string or self._language != "toml" else _between_dots(span):
            name = _unquoted(part.text)
            scope.key = (*self._entered(scope)[: 2 * MAX_NESTING], name) if self._language == "toml" else (name,)
            yield Word("header" if scope.kind == "header" else "key", scope.path + scope.key, part, name, scope.start)

    def _entered(self, scope: _Scope) -> KeyPath:
        """In a header, the name of an array of tables stands for its latest table."""
        length = self._array_lengths.get(scope.key) if scope.kind == "header" else None
        return (*scope.key, length - 1) if length else scope.key

    def _mark(self, mark: str, at: int, previous: str) -> None:
        scope = self._scopes[-1]
        if scope.kind == "header":
            if mark in "]\n":
                self._end_header(scope)
        elif mark in "[{(":
            self._open(mark, at, previous)
        elif mark in "]})" and len(self._scopes) > 1:
            self._scopes.pop()
        elif mark == (":" if self._language == "json" else "="):
            scope.expects_value = bool(scope.key)
        elif mark == ",":
            scope.index += 1
            scope.end_entry()
        elif mark == "\n" and (len(self._scopes) == 1 or not scope.expects_value):
            scope.end_entry()

    def _open(self, bracket: str, at: int, previous: str) -> None:
        scope = self._scopes[-1]
        if self._language == "toml" and bracket == "[" and len(self._scopes) == 1 and not scope.expects_value:
            self._scopes = [_Scope("header", (), at)]
        elif bracket == "(":
            self._scopes.append(_Scope("call", (previous,), at))
        else:
            self._scopes.append(_Scope("array" if bracket == "[" else "table", scope.value_path, at))
        scope.end_entry()

    def _end_header(self, header: _Scope) -> None:
        if self._source.text.startswith("[[", header.start):
            self._array_lengths[header.key] = self._array_lengths.get(header.key, 0) + 1
        self._scopes = [_Scope("table", self._entered(header), header.start)]


def _yaml_words(source: Source) -> Iterator[Word]:
    """The block style only. Each item of a list counts as its first."""
    around: list[tuple[int, KeyPath, int]] = [(-1, (), 0)]  # the column, path and start of each open key or item
    for line in _YAML_LINE.finditer(source.text):
        column = source.position(line.start("key"))[1]
        outer = column - 1 if line["dash"] else column
        while around[-1][0] >= outer or len(around) > MAX_NESTING:
            around.pop()
        if line["dash"]:
            around.append((outer, (*around[-1][1], 0), line.start()))
        _, parent, scope = around[-1]
        path = (*parent, _unquoted(line["key"]))
        yield Word("key", path, source.span(*line.span("key")), str(path[-1]), scope)
        if line["value"]:
            yield Word("value", path, source.span(*line.span("value")), _unquoted(line["value"]), scope)
        around.append((column, path, line.start()))


def _between_dots(span: Span) -> list[Span]:
    parts = re.compile(r"[^.]+").finditer(span.source.text, span.start, span.end)
    return [span.source.span(*part.span()) for part in parts]


def _unquoted(written: str) -> str:
    quote = written[0]
    if quote not in "\"'":
        return written
    text = written[1:].removesuffix(quote)
    return re.sub(r'\\([\\"])', r"\1", text) if quote == '"' else text
