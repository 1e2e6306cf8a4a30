"""The span pass: where each key and value of a TOML text is. It judges nothing but duplicates and depth."""

import re

import tomli

from codexlint.syntax.source import MAX_NESTING, LimitError, ParseError, Source, Span
from codexlint.syntax.tree import Node, Style

_GAP = re.compile(r"[ \t\r\n]*+(?:#[^\n]*+[ \t\r\n]*+)*+(.?)")
_ONE_LINE_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*'"""
_KEY_PART = re.compile(rf"[ \t]*([A-Za-z0-9_-]+|{_ONE_LINE_STRING})[ \t]*")
_SCALAR = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}'
    r"|'''.*?'{3,5}"
    rf"|{_ONE_LINE_STRING}"
    r"|[^\s,\]}#]+(?: \d\d:[^\s,\]}#]+)?",  # a space may part a date from its time
    re.DOTALL,
)
_HEADER_END = re.compile(r"\]\]?")
_MAX_DEPTH = 2 * MAX_NESTING  # keys and brackets together; it keeps every walk of the tree within Python's stack

Key = list[tuple[str, Span]]


class DuplicateError(ParseError):
    """A key or table that was already defined. `entry` is the whole second definition."""

    def __init__(self, key: Span, earlier: Node, entry: Span) -> None:
        kind = "table" if earlier.style != "inline" or entry.text.startswith("[") else "key"
        super().__init__(key, f"the {kind} `{key.text}` is defined twice", first=earlier.place)
        self.earlier = earlier
        self.entry = entry


class Locator:
    """Builds the tree of a text, with every scalar still None."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._at = 0

    def document(self) -> Node:
        root = Node({}, self._source.span())
        self._statements(root, None, 0)
        while self._at < len(self._text):
            self._section(root)
        return root

    def _section(self, root: Node) -> None:
        start = self._at
        brackets = 2 if self._text.startswith("[[", start) else 1
        self._at += brackets
        key = self._key(0)
        self._take(_HEADER_END)
        header = Span(self._source, start, self._at)
        table = Node({}, header, key[-1][1], "header")
        earlier = _attach_section(root, key, table, in_array=brackets == 2)
        target = earlier if earlier and earlier.span == header else table
        try:
            end = self._statements(target, header, len(key))
        except ParseError:
            if earlier is None or earlier is target:
                raise
            end = len(self._text)  # the repeated header is the first error, and where its section ends is unknown
        target.entry = Span(self._source, start, end)
        if earlier and earlier is not target:
            raise DuplicateError(_whole(key), earlier, target.entry)

    def _statements(self, table: Node, section: Span | None, depth: int) -> int:
        """Read up to the next header, and return where the last statement ends."""
        end = self._at
        while self._next() not in ("", "["):
            self._statement(table, section, depth, 0)
            end = self._at
        return end

    def _statement(self, table: Node, section: Span | None, depth: int, brackets: int) -> None:
        start = self._at
        key = self._key(depth)
        if not self._text.startswith("=", self._at):
            raise self._not_toml()
        self._at += 1
        node = self._value(depth + len(key), brackets)
        node.key, node.entry = key[-1][1], Span(self._source, start, self._at)
        for name, place in key[:-1]:
            table = _enter(table, name, place, "dotted")
            if table.style != "dotted":
                raise DuplicateError(place, table, node.entry)
            table.section, section = table.section or section, None
        node.section = section
        earlier = table.value.setdefault(key[-1][0], node)
        if earlier is not node:
            raise DuplicateError(_whole(key), earlier, node.entry)

    def _key(self, depth: int) -> Key:
        key: Key = []
        while True:
            part = self._take(_KEY_PART)
            start, end = part.span(1)
            key.append((_key_name(part[1]), Span(self._source, start, end)))
            if depth + len(key) > _MAX_DEPTH:
                raise LimitError(key[-1][1], f"keys nest more than {_MAX_DEPTH} deep")
            if not self._text.startswith(".", self._at):
                return key
            self._at += 1

    def _value(self, depth: int, brackets: int) -> Node:
        opener = self._next()
        start = self._at
        if opener not in ("[", "{"):
            return Node(None, Span(self._source, start, self._take(_SCALAR).end()))
        if brackets == MAX_NESTING:
            raise ParseError(self._source.span(start, start + 1), f"brackets nest more than {MAX_NESTING} deep")
        node = Node([] if opener == "[" else {}, self._source.span(start))
        self._at += 1
        while self._next() not in ("]", "}"):
            if opener == "[":
                node.value.append(self._value(depth + 1, brackets + 1))
            else:
                self._statement(node, None, depth, brackets + 1)
            if self._next() == ",":
                self._at += 1
        self._at += 1
        node.span = Span(self._source, start, self._at)
        return node

    def _next(self) -> str:
        """Skip blanks and comments, and peek at the character after them."""
        found = _GAP.match(self._text, self._at)
        assert found
        self._at = found.start(1)
        return found[1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self._text, self._at)
        if not found:
            raise self._not_toml()
        self._at = found.end()
        return found

    def _not_toml(self) -> ParseError:
        return ParseError(self._source.span(min(self._at, len(self._text))), "this is not TOML")


def _attach_section(root: Node, key: Key, table: Node, *, in_array: bool) -> Node | None:
    """Hang a header's table in the tree. Returns what is already in its place, if anything."""
    parent = root
    for name, place in key[:-1]:
        parent = _enter(parent, name, place, "implied")
        if parent.style == "inline":
            return parent
        parent = parent.array[-1] if parent.array else parent
    name, place = key[-1]
    if not in_array and name not in parent.value:
        parent.value[name] = table
        return None
    if in_array and name not in parent.value:
        parent.value[name] = Node([table], table.span, place, "header")
        return None
    earlier = _enter(parent, name, place, "implied")
    if in_array and earlier.array and earlier.style == "header":
        earlier.value.append(table)
        return None
    if not in_array and earlier.style == "implied":
        earlier.span, earlier.style = table.span, "header"
    return earlier


def _enter(table: Node, name: str, place: Span, style: Style) -> Node:
    child: Node | None = table.value.get(name)
    if child is None:
        child = table.value[name] = Node({}, place, place, style)
    elif child.mentions is None:
        child.mentions = [place]
    else:
        child.mentions.append(place)
    return child


def _whole(key: Key) -> Span:
    return key[0][1]._replace(end=key[-1][1].end)


def _key_name(written: str) -> str:
    if written[0] == '"' and "\\" in written:
        return str(next(iter(tomli.loads(f"{written} = 0"))))
    return written[1:-1] if written[0] in "\"'" else written
