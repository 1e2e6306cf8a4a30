"""`# codexlint: ignore[id] reason` comments, which TOML and Starlark write alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.syntax.source import Source, Span

MARK = "codexlint:"
_TOKEN = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|"(?:[^"\\\n]++|\\.)*+"?|\'[^\'\n]*\'?'
    r"|#[^\r\n]*|[\[({\])}\n]|[^\s#\"'\[({\])}]+"
)
_DIRECTIVE = r"#\s*codexlint:\s*(?:ignore\[(?P<ids>[^\]]*)\])?"


class IgnoreComment(NamedTuple):
    span: Span
    ids: list[str]  # empty if the comment is malformed
    first_line: int
    last_line: int


def comments_in(span: Span) -> list[str]:
    return [token for token in re.findall(_TOKEN, span.text, re.DOTALL) if token[0] == "#"]


def ignore_comments(source: Source) -> Iterator[IgnoreComment]:
    """A comment covers the statement on its own line, or else the next one, up to where its brackets close."""
    waiting: list[re.Match[str]] = []
    open_ended: list[tuple[re.Match[str], int, int]] = []  # with the line and the depth at which each began
    depth = depth_at_line_start = 0
    first_code: int | None = None
    for token in re.finditer(_TOKEN, source.text + "\n", re.DOTALL):
        character = token[0][0]
        if character == "#":
            waiting += filter(None, [re.compile(_DIRECTIVE).search(source.text, token.start(), token.end())])
        elif character != "\n":
            first_code = token.start() if first_code is None and token[0] != "\ufeff" else first_code
            depth += (character in "[({") - (character in "])}")
        elif first_code is not None:
            open_ended += [(directive, source.line_at(first_code), depth_at_line_start) for directive in waiting]
            while open_ended and depth <= open_ended[-1][2]:
                directive, first_line, _ = open_ended.pop()
                yield _comment(source, directive, first_line, source.line_at(token.start()))
            waiting, first_code, depth_at_line_start = [], None, depth
    last_line = len(source.line_starts)
    yield from (_comment(source, directive, first_line, last_line) for directive, first_line, _ in open_ended)
    yield from (_comment(source, directive, 0, 0) for directive in waiting)


def _comment(source: Source, directive: re.Match[str], first_line: int, last_line: int) -> IgnoreComment:
    ids = (directive["ids"] or "").replace(",", " ").split()
    return IgnoreComment(source.span(*directive.span()), ids, first_line, last_line)
