"""The YAML between the two `---` lines that start a Markdown file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from codexlint.syntax.source import BOM, Edit, LimitError, ParseError, Source, Span, trim
from codexlint.syntax.yaml import is_past_limit

if TYPE_CHECKING:
    import yaml


class Field(NamedTuple):
    name: str
    line: Span
    kind: Literal["text", "mapping", "list", "null", "empty"]
    text: str = ""
    members: tuple[Field, ...] = ()  # of a top-level mapping


def front_matter(source: Source) -> Span:
    """The lines between the two `---`. Raises ParseError if there are none."""
    if source.text.startswith(BOM):
        mark = source.span(0, 1)
        advice = "save it as UTF-8 without a BOM"
        raise ParseError(mark, "a byte-order mark hides the front matter", advice=advice, repair=(Edit(mark, ""),))
    fences = re.finditer(r"(?m)^[^\S\n]*---[^\S\n]*$\n?", source.text)
    opening, closing = next(fences, None), next(fences, None)
    if re.match(r"---\r(?!\n)", source.text):
        raise ParseError(source.line(1), "its lines end in a lone carriage return", advice="save it with LF line ends")
    if opening is None or opening.start() > 0:
        advice = "start the file with `---`, `description: ...` and `---`"
        raise ParseError(source.line(1), "line 1 is not `---`", advice=advice)
    if closing is None:
        raise ParseError(source.line(1), "the front matter is not closed", advice="end it with a line `---`")
    return source.span(opening.end(), closing.start())


def read_fields(block: Span, *, repair: bool = False) -> list[Field]:
    """The top-level fields, repeats included. `repair` first quotes the values that YAML trips over, as Codex does."""
    if is_past_limit(block.text):
        raise LimitError(block.source.line(1), "its front matter is larger than codexlint reads")
    lines = [line.removesuffix("\r") for line in block.text.split("\n")[:-1]]
    return _yaml_fields(block, "\n".join(_repaired(lines) if repair else lines))


def _line(block: Span, index: int) -> Span:
    return block.source.line(min(block.line + index, len(block.source.line_starts)))


def _yaml_fields(block: Span, text: str) -> list[Field]:
    import yaml

    try:
        root = yaml.compose(text, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = _line(block, min(mark.line, text.count("\n")) if mark else 0)
        if ":\xa0" in text:
            raise ParseError(
                block.narrow(":\xa0"), "a no-break space follows this colon", advice="use a space"
            ) from None
        raise ParseError(place, "the front matter is not valid YAML", advice="put the value in quotes") from None
    if root is None:
        return []
    if not _is_mapping(root):
        raise ParseError(_line(block, 0), "the front matter is not made of `key: value` lines")
    return [_field(block, key, value)._replace(members=_members(block, value)) for key, value in root.value]


def _members(block: Span, node: yaml.Node) -> tuple[Field, ...]:
    return tuple(_field(block, *pair) for pair in node.value) if _is_mapping(node) else ()


def _field(block: Span, key: yaml.Node, value: yaml.Node) -> Field:
    name = key.value if isinstance(key.value, str) else ""
    line = _line(block, key.start_mark.line)
    if isinstance(value.value, list):
        return Field(name, line, "mapping" if _is_mapping(value) else "list")
    if value.tag.endswith(":null"):
        return Field(name, line, "null" if value.value else "empty")
    return Field(name, line, "text", value.value)


def _is_mapping(node: yaml.Node) -> bool:
    import yaml

    return isinstance(node, yaml.MappingNode)


def _repaired(lines: list[str]) -> Iterator[str]:
    block_indent = None  # of the key whose `|` or `>` text we are in
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (indent > block_indent or not trim(line)):
            yield line
            continue
        key, colon, rest = line.partition(":")
        value = trim(re.split(r"\s#", rest)[0]) if trim(key) and rest[:1].isspace() else ""
        block_indent = indent if value.startswith(("|", ">")) else None
        if _needs_quotes(value):
            escaped = value.replace("'", "''")
            yield f"{key}{colon} '{escaped}'"
        else:
            yield line


def _needs_quotes(value: str) -> bool:
    if value.startswith(("|", ">", "'", '"')):
        return False
    return bool(re.search(r":\s", value)) or (value.startswith(("[", "{", "@", "`")) and not _is_yaml(value))


def _is_yaml(text: str) -> bool:
    import yaml

    try:
        yaml.compose(text, yaml.CSafeLoader)
    except yaml.YAMLError:
        return False
    return True
