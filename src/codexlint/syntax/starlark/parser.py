"""Text to a tree, with recovery after a syntax error."""

import re
from itertools import islice

from codexlint.syntax.source import LimitError, ParseError, Source
from codexlint.syntax.starlark.automaton import Automaton
from codexlint.syntax.starlark.lexer import END, Lexer
from codexlint.syntax.starlark.limits import MAX_ERRORS, MAX_TOKENS, ExhaustedError
from codexlint.syntax.starlark.tree import Node

# Only lines that can hardly be the middle of something else, so that one mistake is not reported twice.
_FRESH_START = r"(?m)^(?:\w+\(|(?:def|for|if) .*:\s*$|[A-Z_][A-Z0-9_]* *=)"


def parse(source: Source) -> tuple[list[Node], list[ParseError]]:
    """The top-level statements, with a `broken` node for each stretch that a syntax error spoils."""
    parser = _Parser(source)
    errors: list[ParseError] = []
    position = 0
    while position < len(source.text):
        try:
            parser.read(position)
            break
        except ParseError as error:
            errors.append(error.with_traceback(None))
            position = len(source.text) if len(errors) == MAX_ERRORS else parser.next_start(error)
            parser.statements.append(Node("broken", parser.statement_start, position, ()))
    return parser.statements, [*errors, *parser.lexer.errors()]


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lexer = Lexer(source)
        self.statements: list[Node] = []
        self.statement_start = 0
        self._reached = 0
        self._tokens_left = MAX_TOKENS

    def read(self, position: int) -> None:
        """Add statements up to the end of the file, or raise the first syntax error."""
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
                previous = token
        finally:
            self._tokens_left -= count
            self._reached = token.start
        if not self._tokens_left:
            raise ExhaustedError(f"{MAX_TOKENS:,} tokens").at(token.span(self.source))

    def next_start(self, error: ParseError) -> int:
        """Where reading can go on after an error."""
        text = self.source.text
        if isinstance(error, LimitError) or error.span.text.endswith(('"""', "'''")):
            return len(text)
        found = re.compile(_FRESH_START).search(text, max(self._reached, error.span.start, self.statement_start + 1))
        return found.start() if found else len(text)
