"""TOML and JSON values that remember where they were written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from codexlint.syntax.source import ParseError, Source, Span, trim

KeyPath = tuple[str | int, ...]
Style = Literal["inline", "header", "implied", "dotted"]
"""How a table came to be: `{...}`, `[a]`, as the `a` of `[a.b]`, or as the `a` of `a.b = 1`."""

_TYPE_NAMES = {dict: "table", list: "array", bool: "boolean", int: "integer", float: "float", type(None): "null"}


class Node:
    """A value. Tables hold a dict of nodes and arrays a list of nodes."""

    __slots__ = ("entry", "key", "mentions", "repeats", "section", "span", "style", "value")

    def __init__(self, value: Any, span: Span, key: Span | None = None, style: Style = "inline") -> None:
        self.value = value
        self.span = span
        self.key = key
        self.style = style
        self.entry: Span | None = None  # the whole `key = value`, or a header with the lines below it
        self.section: Span | None = None  # the header that this key is written directly below
        self.mentions: list[Span] | None = None  # later headers and dotted keys that spell this key again
        self.repeats: list[tuple[str, Node]] | None = None  # JSON members whose name the object already had

    def __repr__(self) -> str:
        return f"Node({self.plain()!r})"

    @property
    def type(self) -> str:
        """TOML's name for the type. Codex takes a date wherever it takes a string."""
        return _TYPE_NAMES.get(type(self.value), "string")

    @property
    def place(self) -> Span:
        """Where to point when speaking of the setting as a whole."""
        return self.key or self.span

    @property
    def table(self) -> dict[str, Node]:
        return self.value if type(self.value) is dict else {}

    @property
    def array(self) -> list[Node]:
        return self.value if type(self.value) is list else []

    @property
    def string(self) -> str | None:
        return self.value if type(self.value) is str else None

    @property
    def is_blank(self) -> bool:
        return self.string is not None and not trim(self.string)

    def get(self, *path: str | int) -> Node | None:
        node = self
        for step in path:
            value = node.value
            if type(value) is dict:
                if step not in value:
                    return None
            elif type(value) is not list or type(step) is not int or step >= len(value):
                return None
            node = value[step]
        return node

    def value_at(self, *path: str | int) -> Any:
        node = self.get(*path)
        return node.value if node else None

    def table_at(self, *path: str | int) -> dict[str, Node]:
        node = self.get(*path)
        return node.table if node else {}

    def array_at(self, *path: str | int) -> list[Node]:
        node = self.get(*path)
        return node.array if node else []

    def with_members(self, members: dict[str, Node]) -> Node:
        """A table in this one's place, with other contents."""
        table = Node(members, self.span, self.key, self.style)
        table.entry, table.section, table.mentions = self.entry, self.section, self.mentions
        return table

    def walk(self, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node]]:
        """This node and all below it, each with its path."""
        yield path, self
        if type(self.value) is dict:
            for name, member in self.value.items():
                yield from member.walk((*path, name))
        elif type(self.value) is list:
            for index, item in enumerate(self.value):
                yield from item.walk((*path, index))

    def spans(self) -> tuple[Span, ...]:
        """Every key and value that is written for this node and those below it."""
        return tuple(span for _, node in self.walk() for span in (node.key, node.span) if span)

    def plain(self) -> Any:
        if type(self.value) is dict:
            return {name: member.plain() for name, member in self.value.items()}
        if type(self.value) is list:
            return [item.plain() for item in self.value]
        return self.value


class Document(NamedTuple):
    """A parsed file. With errors, `root` holds what could still be read, so nothing follows from a key's absence."""

    source: Source
    root: Node
    errors: tuple[ParseError, ...] = ()

    @classmethod
    def empty(cls, source: Source, *errors: ParseError) -> Document:
        return cls(source, Node({}, source.span()), errors)
