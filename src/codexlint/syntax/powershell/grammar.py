"""The parser, and the quoting that splitting and reading share."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

SINGLE_QUOTED = r"'(?:[^']|'')*+'"
COMMENT = r"(?<![^\s;])(?:#[^\r\n]*+|<#(?s:.*?)#>)"
_ESCAPES = dict(zip("0abfnrtv", "\0\a\b\f\n\r\t\v", strict=True))


class Tree:
    """The parse of `stand_in`: a script in which what the grammar trips over was replaced, byte for byte."""

    def __init__(self, script: str, stand_in: str) -> None:
        self.root = _parser().parse(stand_in.encode(errors="replace")).root_node
        self._script = script
        self._offsets = [at for at, character in enumerate(script) for _ in character.encode(errors="replace")]
        self._offsets.append(len(script))

    def place(self, node: Node) -> tuple[int, int]:
        """In characters, where the grammar counts bytes."""
        return self._offsets[node.start_byte], self._offsets[node.end_byte]

    def text(self, node: Node) -> str:
        return self._script[slice(*self.place(node))]

    def nodes(self) -> list[Node]:
        """In the order of the text, each before those within it."""
        found, pending = [], [self.root]
        while pending:
            found.append(pending.pop())
            pending += reversed(found[-1].named_children)
        return found


def unescaped(text: str) -> str:
    return re.sub(r"(?s)`(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)


@cache
def _parser() -> Parser:
    from tree_sitter import Language, Parser
    from tree_sitter_powershell import language

    return Parser(Language(language()))
