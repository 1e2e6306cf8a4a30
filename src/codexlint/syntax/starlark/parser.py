"""Text to a tree, with recovery after a syntax error."""

import re
from collections.abc import Callable
from itertools import islice

from codexlint.syntax.source import LimitError, ParseError, Source
from codexlint.syntax.starlark.automaton import Automaton
from codexlint.syntax.starlark.lexer import END, Lexer
from codexlint.syntax.starlark.limits import MAX_ERRORS, MAX_TOKENS, ExhaustedError
from codexlint.syntax.starlark.tree import Node

# Only lines that can hardly be the middle of something else, so that one mistake is not reported twice.
_FRESH_START = r"(?m)^(?:\w+\(|(?:def|for|if) .*:\s*$|[A-Z_][A-Z0-9_]* *=)"
LONGEST_RECALLED = 1000  # characters; it bounds both the memory and the search
# Where a call seems to end. A wrong guess costs nothing: only the text of a whole statement can be recalled.
_GAP = r"(?:(?:#[^\r\n]*+)?\r?\n)*+"
_LIKELY_CALL = re.compile(rf"{_GAP}(?>(\w++\((?:[^)]{{0,{LONGEST_RECALLED}}}+\)){{1,8}}?)\r?\n){_GAP}(?=(?!el)\w|\Z)")

Recall = Callable[[str], object]
"""What is known of a top-level statement with this text, or None."""


def parse(source: Source, recall: Recall | None = None) -> tuple[list[Node], list[ParseError]]:
    """The top-level statements.

    A `broken` node stands for each stretch that a syntax error spoils, and a `known` one for each that was recalled.
    """
    parser = _Parser(source, recall)
    errors: list[ParseError] = []
    position = 0
    while position < len(source.text):
        try:
            position = parser.read(position)
        except ParseError as error:
            errors.append(error.with_traceback(None))
            position = len(source.text) if len(errors) == MAX_ERRORS else parser.next_start(error)
            parser.statements.append(Node("broken", parser.statement_start, position, ()))
    return parser.statements, [*errors, *parser.lexer.errors()]


class _Parser:
    def __init__(self, source: Source, recall: Recall | None) -> None:
        self.source = source
        self._recall = recall
        self.lexer = Lexer(source)
        self.statements: list[Node] = []
        self.statement_start = 0
        self._reached = 0
        self._tokens_left = MAX_TOKENS

    def read(self, position: int) -> int:
        """Add one statement or more, and return where the next starts. Raises the first syntax error."""
        if (following := self._past_known(position)) > position:
            return following
        self.statement_start = position
        automaton = Automaton()
        token = previous = Node(END, position, position)
        count = 0
        try:
            for count, token in enumerate(islice(self.lexer.tokens(position), self._tokens_left), 1):  # noqa: B007
                if not automaton.feed(token):
                    from codexlint.syntax.starlark.mistakes import explain

                    raise explain(self.source, token, previous, self.lexer.brackets, automaton.expected)
                if token.type == END:
                    self.statements.append(automaton.take_statement())
                    self.statement_start = token.start
                    if (following := self._past_known(token.start)) > token.start:
                        return following
                previous = token
        finally:
            self._tokens_left -= count
            self._reached = token.start
        if not self._tokens_left:
            raise ExhaustedError(f"{MAX_TOKENS:,} tokens").at(token.span(self.source))
        return len(self.source.text)

    def _past_known(self, position: int) -> int:
        while self._recall and (call := _LIKELY_CALL.match(self.source.text, position)):
            if (known := self._recall(call[1])) is None:
                break
            self.statements.append(Node("known", *call.span(1), known))
            position = call.end()
        return position

    def next_start(self, error: ParseError) -> int:
        """Where reading can go on after an error."""
        text = self.source.text
        if isinstance(error, LimitError) or error.span.text.endswith(('"""', "'''")):
            return len(text)
        found = re.compile(_FRESH_START).search(text, max(self._reached, error.span.start, self.statement_start + 1))
        return found.start() if found else len(text)
