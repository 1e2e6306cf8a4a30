"""Text to tokens. Faults that leave the meaning plain, such as tabs, are noted and read past."""

import re
from collections.abc import Generator, Iterator
from sys import intern

from codexlint.syntax.source import BOM, MAX_NESTING, Edit, ParseError, Source, Span
from codexlint.syntax.starlark import literals
from codexlint.syntax.starlark.limits import MAX_ERRORS, MAX_SLIPS, TOO_DEEP, ExhaustedError, RunError
from codexlint.syntax.starlark.literals import Quoting
from codexlint.syntax.starlark.tree import Node
from codexlint.syntax.starlark.values import Text, text_at

END = "$END"
"""Follows each top-level statement."""

_KEYWORDS = "and break continue def elif else for if in lambda not or pass return"
_RESERVED = (
    "as assert async await class del except finally from global import is load nonlocal raise try while with yield"
)
_WORD_TYPES = {word: word for word in _KEYWORDS.split()} | dict.fromkeys(_RESERVED.split(), "RESERVED")

_TOKEN = re.compile(
    r"""[ ]*(?:
      (?P<symbol>   ,|->|\*\*|(?://|<<|>>|[-+*/%&|^<>=!])=?|[:;~]|\.(?![0-9]|\.\.) )
    | (?P<plain>    "[^"\\\r\n]*"(?!")|'[^'\\\r\n]*'(?!') )
    | (?P<quote>    (?:fr|br|rb|[rbf])?(?:"{3}|'{3}|["']) )
    | (?P<word>     [A-Za-z_][A-Za-z0-9_]* )
    | (?P<open>     [(\[{] )
    | (?P<close>    [)\]}] )
    | (?P<newline>  (?:\#[^\r\n]*)?(?:\r?\n|\Z) )
    | (?P<number>   0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? )
    | (?P<other>    \\\r?\n|\.\.\.|\t+|. )
    )""",
    re.VERBOSE,
)
_LINE_START = re.compile(r"(?:[ \t\r\n]*\#[^\n]*)*(?:[ \t\r\n]*\n)?([ \t\r]*)")
_CLAUSE = re.compile(r"el(?:se|if)\b")
_CURLY_STRING = (
    r'[\u201c\u201d][^"\u201c\u201d\\\r\n]*["\u201c\u201d]'
    r"|[\u2018\u2019][^'\"\u2018\u2019\\\r\n]*['\u2018\u2019]"
)
_TAB_WIDTH = 4

_BOM = ("the file starts with a byte-order mark", "save it as UTF-8 without a BOM")
_TABS = ("tabs are not allowed outside strings and comments", "use spaces")
_ODD_SPACE = ("this invisible character is not an ordinary space", "replace it with a space")
_CURLY = ("curly quotes do not make a string", 'use straight quotes: `"`')
_STRAY_INDENT = ("this line is indented, but no block is open", "start it in the first column")


class Lexer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.brackets: list[Node] = []
        """The brackets that were open before the latest token."""
        self._indents = [0]
        self._fields: dict[int, Quoting] = {}  # by the offset of the brace that opens an f-string's field
        self._indent_characters: set[str] = set()
        self._slips: dict[tuple[str, str], list[Edit]] = {}
        self._bad_escapes: list[ParseError] = []

    def errors(self) -> Iterator[ParseError]:
        """What was read past. A slip that is repeated throughout a file is one error, fixed everywhere."""
        yield from self._bad_escapes
        for slip, edits in self._slips.items():
            message, advice = slip
            others = f" (here and in {len(edits) - 1:,} more)" if len(edits) > 1 else ""
            # Where tabs and spaces both mark blocks, the width of a tab decides what the file means.
            doubtful = slip is _TABS and self._indent_characters >= {" ", "\t"}
            yield ParseError(edits[0].span, message + others, advice=advice, repair=() if doubtful else tuple(edits))

    def tokens(self, position: int) -> Iterator[Node]:
        """The tokens from the start of a top-level statement to the end of the file."""
        source, text, match = self.source, self.source.text, _TOKEN.match
        self.brackets, self._indents = [], [0]
        if position == 0 and text.startswith(BOM):
            self._note(_BOM, 0, position := 1, "")
        position = yield from self._indentation(position, opens_block=False)
        symbol_end = 0
        while found := match(text, position):
            kind = found.lastgroup or ""
            start, position = found.span(kind)
            if kind == "symbol":
                symbol_end = position
                yield Node(found[kind], start, position)
            elif kind == "plain":
                value = Text(text[start + 1 : position - 1])
                value.span = Span(source, start, position)
                yield Node("LITERAL", start, position, value)
            elif kind == "word":
                word = intern(found[kind])  # so that even a very long name is looked up at once
                yield Node(_WORD_TYPES.get(word, "NAME"), start, position, word)
            elif kind == "open":
                yield (bracket := Node(text[start], start, position))
                self._open(bracket)
            elif kind == "close":
                yield Node(text[start], start, position)
                if quoting := self._fields.pop(self.brackets.pop().start, None):
                    position = yield from self._fstring(position, quoting)
            elif kind != "newline":
                position = yield from self._rare(kind, start, position)
            elif not self.brackets or position == len(text):
                yield Node("NEWLINE", start, start)
                opens_block = symbol_end > 0 and text[symbol_end - 1 : start].rstrip("\\ \t\r\n") == ":"
                symbol_end = 0
                position = yield from self._indentation(position, opens_block=opens_block)
                if len(self._indents) == 1 and not _CLAUSE.match(text, position):
                    yield Node(END, position, position)
                if position == len(text):
                    return

    def _note(self, slip: tuple[str, str], start: int, end: int, replacement: str) -> None:
        edits = self._slips.setdefault(slip, [])
        edits.append(Edit(self.source.span(start, end), replacement))
        if len(edits) > MAX_SLIPS:
            raise ExhaustedError(f"{MAX_SLIPS:,} stray characters").at(edits[-1].span)

    def _open(self, bracket: Node) -> None:
        self.brackets.append(bracket)
        if len(self.brackets) > MAX_NESTING:
            raise ExhaustedError(TOO_DEEP).at(bracket.span(self.source))

    def _indentation(self, position: int, *, opens_block: bool) -> Generator[Node, None, int]:
        """Skip blank lines and comments, then open or close blocks. Returns where the next line's code starts."""
        found = _LINE_START.match(self.source.text, position)
        assert found
        start, end = found.span(1)
        margin = "" if end == len(self.source.text) else found[1].replace("\r", "")
        if margin and not opens_block and len(self._indents) == 1:
            self._note(_TABS if "\t" in margin else _STRAY_INDENT, start, end, "")
            return end
        width = len(margin.expandtabs(_TAB_WIDTH))
        self._indent_characters.update(margin)
        if "\t" in margin:
            self._note(_TABS, start, end, " " * width)
        clause = _CLAUSE.match(self.source.text, end) if width == self._indents[-1] else None
        if clause and re.search(r"(?m)^[ \t\r]*\n", found[0]):
            advice = "a blank line ends an `if` that is written on one line"
            raise ParseError(self.source.span(*clause.span()), f"this `{clause[0]}` belongs to no `if`", advice=advice)
        if width > self._indents[-1]:
            self._indents.append(width)
            yield Node("INDENT", start, end)
        while width < self._indents[-1]:
            self._indents.pop()
            if width > self._indents[-1]:
                raise ParseError(self.source.span(start, end), "this indentation matches no enclosing block")
            yield Node("DEDENT", end, end)
        return end

    def _rare(self, kind: str, start: int, end: int) -> Generator[Node, None, int]:
        text = self.source.text[start:end]
        if kind == "quote":
            prefix = text.rstrip("'\"")
            return (yield from self._string(end, Quoting(prefix, text[len(prefix) :], start)))
        if kind == "number":
            try:
                value = literals.number(text)
            except RunError as error:
                raise error.at(self.source.span(start, end)) from None
            yield Node("LITERAL", start, end, value)
        elif text == "...":
            yield Node("LITERAL", start, end, ...)
        elif text[0] == "\t":
            self._note(_TABS, start, end, " " * _TAB_WIDTH * len(text))
        elif text.isspace() and text != "\r":
            self._note(_ODD_SPACE, start, end, " ")
        elif curly := re.compile(_CURLY_STRING).match(self.source.text, start):
            end, inner = curly.end(), curly[0][1:-1]
            self._note(_CURLY, start, end, f'"{inner}"')
            yield Node("LITERAL", start, end, text_at(inner, self.source.span(start, end)))
        elif not text.endswith("\n"):
            yield Node("INVALID", start, end)
        return end

    def _string(self, position: int, quoting: Quoting) -> Generator[Node, None, int]:
        if "f" in quoting.prefix:
            yield Node("FSTRING_START", quoting.start, position)
            return (yield from self._fstring(position, quoting))
        text, position = self._body(position, quoting)
        span = self.source.span(quoting.start, position + len(quoting.quote))
        value = text.encode("latin-1") if "b" in quoting.prefix else text_at(text, span)
        yield Node("LITERAL", span.start, span.end, value)
        return span.end

    def _fstring(self, start: int, quoting: Quoting) -> Generator[Node, None, int]:
        """The text of an f-string up to its next field or its end."""
        text, position = self._body(start, quoting)
        yield Node("TEXT", start, position, text)
        if self.source.text[position] == "}":
            raise ParseError(self.source.span(position, position + 1), "a `}` in an f-string must be written twice")
        if self.source.text[position] == "{":
            yield (brace := Node("{", position, position + 1))
            self._open(brace)
            self._fields[position] = quoting
            return brace.end
        yield Node("FSTRING_END", position, position + len(quoting.quote))
        return position + len(quoting.quote)

    def _body(self, start: int, quoting: Quoting) -> tuple[str, int]:
        span = literals.body(self.source, start, quoting)
        text, error = literals.decode(span, quoting)
        if error and len(self._bad_escapes) == MAX_ERRORS:
            raise error
        if error:
            self._bad_escapes.append(error)
        return text, span.end
