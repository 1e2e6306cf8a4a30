"""Edits to JSON. The same functions as in `toml_editor`; both write lists and `{...}` alike."""

import json
from functools import reduce

from codexlint.fixes import text
from codexlint.syntax.source import Edit, Span
from codexlint.syntax.tree import KeyPath, Node


def format_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def format_key(name: str, like: Span | None = None) -> str:
    return format_value(name)


def items(container: Node) -> list[Span]:
    """Each item of an array, or each `"key": value` of an object, in the order of the text."""
    members = [*container.array, *container.table.values(), *(node for _, node in container.repeats or ())]
    return sorted((member.entry or member.span for member in members), key=lambda span: span.start)


def remove(root: Node, path: KeyPath) -> list[Edit] | None:
    parent, node = root.get(*path[:-1]), root.get(*path)
    if parent is None or node is None:
        return None
    siblings = items(parent)
    return [text.remove_item(siblings, siblings.index(node.entry or node.span))]


def insert(root: Node, table: KeyPath, names: tuple[str, ...], value: object) -> list[Edit] | None:
    """Put a value at `names`, none of which exists yet, below a table that does."""
    parent = root.get(*table)
    if parent is None:
        return None
    nested = reduce(lambda inner, name: {name: inner}, reversed(names[1:]), value)
    return text.append_item(parent.span, items(parent), f"{format_key(names[0])}: {format_value(nested)}")
