"""The shapes that Codex deserialises into, and the ways a value can miss its shape."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from codexlint.syntax.tree import KeyPath, Node

OLD_SPELLINGS = {"on-failure": "on-request", "guardian_subagent": "auto_review"}
"""Values that Codex accepts, and reads as others."""


class Schema(NamedTuple):
    types: Sequence[str] = ()
    enum: Sequence[str] = ()
    removed_values: Sequence[str] = ()  # still listed in the enum, but refused later
    min: int | None = None
    max: int | None = None
    items: Schema | None = None
    keys: Mapping[str, Schema] = {}
    values: Schema | None = None  # for any name that is not in `keys`
    variants: Mapping[str, Schema] = {}  # chosen by the `tag` key, or else by the table's only key
    tag: str | None = None
    required: Sequence[str] = ()
    unknown: str = "silent"  # what Codex does with any other key: fatal, warned, strict-only, silent or undetermined
    positional: bool = False  # an array may stand for the table
    all_defaults: bool = False  # and may be shorter than its fields, even empty
    order: Sequence[str] = ()  # the keys that such an array's items stand for, where that is known
    uncertain: bool = False  # Codex may accept keys or values beyond those listed

    @property
    def offered(self) -> list[str]:
        current = (value for value in self.enum if OLD_SPELLINGS.get(value) not in self.enum)
        return [value for value in current if value not in self.removed_values]

    def member(self, name: str) -> Schema | None:
        return self.keys.get(name) or self.values


class Mismatch(NamedTuple):
    """`schema` is the enclosing table's for an unknown or repeated key, and otherwise the node's own."""

    kind: Literal["unknown", "repeated", "missing", "type", "value"]
    path: KeyPath  # for a missing key, the path that it should have
    node: Node
    schema: Schema


def choice(node: Node | None) -> str | None:
    """The variant that an enum value names: `"read-only"` and `{ read-only = {} }` are the same to Codex."""
    if node is None:
        return None
    return next(iter(node.table)) if len(node.table) == 1 else node.string


def as_table(node: Node, schema: Schema) -> Node:
    """The table that a positional array stands for. Anything else is returned as it is."""
    if node.type != "array":
        return node
    order = schema.order
    if schema.tag:
        variant = schema.variants.get(node.array[0].string or "") if node.array else None
        order = variant.order if variant else (schema.tag,)
    if not order or len(node.array) > len(order):
        return node
    return node.with_members(dict(zip(order, node.array, strict=False)))


def schema_at(schema: Schema, path: KeyPath) -> Schema | None:
    for step in path:
        inner = schema.items if isinstance(step, int) else schema.member(step) or schema.variants.get(step)
        if inner is None:
            return None
        schema = inner
    return schema


def replaced(schema: Schema, path: Sequence[str], new: Schema) -> Schema:
    """A schema with another at `path`, where `*` stands for any name."""
    if not path:
        return new
    if path[0] == "*":
        return schema._replace(values=replaced(schema.values or Schema(), path[1:], new))
    return schema._replace(keys={**schema.keys, path[0]: replaced(schema.keys.get(path[0], Schema()), path[1:], new)})


def known_part(node: Node, schema: Schema, only: Collection[str] | None = None) -> Node:
    """A value without the keys that its schema lacks. With `only`, the search goes into no other member."""
    if node.type != "table" or not (schema.keys or schema.values):
        return node
    members = {}
    for name, member in node.table.items():
        if expected := schema.member(name):
            members[name] = known_part(member, expected) if only is None or name in only else member
    return node.with_members(members)


def fits_pattern(path: KeyPath, pattern: str) -> bool:
    """In the dotted `pattern`, `*` stands for any name or index."""
    steps = pattern.split(".")
    return len(steps) == len(path) and all(wanted in ("*", step) for wanted, step in zip(steps, path, strict=True))


def mismatches(node: Node, schema: Schema, path: KeyPath = ()) -> Iterator[Mismatch]:
    if not schema.types or "any" in schema.types:
        return
    node = as_table(node, schema)
    kind = node.type
    if kind == "table" and not schema.tag and (schema.variants or (schema.enum and "table" not in schema.types)):
        yield from _variant_mismatches(node, schema, path)
    elif kind not in schema.types:
        if not _passes_for_table(node, schema):
            yield Mismatch("type", path, node, schema)
    elif kind == "table" and schema.tag:
        yield from _tagged_mismatches(node, schema, path, schema.tag)
    elif kind == "table":
        yield from _table_mismatches(node, schema, path)
    elif kind == "array" and schema.items:
        for index, item in enumerate(node.array):
            yield from mismatches(item, schema.items, (*path, index))
    elif not _in_range(node, schema):
        yield Mismatch("value", path, node, schema)


def _in_range(node: Node, schema: Schema) -> bool:
    if node.type == "integer":
        return (schema.min is None or node.value >= schema.min) and (schema.max is None or node.value <= schema.max)
    return node.type != "string" or not schema.enum or node.value in schema.enum


def _table_mismatches(node: Node, schema: Schema, path: KeyPath, tag: str | None = None) -> Iterator[Mismatch]:
    for name, member in node.table.items():
        if expected := schema.member(name):
            yield from mismatches(member, expected, (*path, name))
        elif name != tag:
            yield Mismatch("unknown", (*path, name), member, schema)
    for name, member in node.repeats or ():
        if name in schema.keys or name == tag:
            yield Mismatch("repeated", (*path, name), member, schema)
    for name in schema.required:
        if name not in node.table:
            yield Mismatch("missing", (*path, name), node, schema)


def _tagged_mismatches(node: Node, schema: Schema, path: KeyPath, tag: str) -> Iterator[Mismatch]:
    chosen = node.get(tag)
    if chosen is None:
        yield Mismatch("missing", (*path, tag), node, schema)
    elif variant := schema.variants.get(chosen.string or ""):
        yield from _table_mismatches(node, variant, path, tag)
    else:
        yield from mismatches(chosen, Schema(["string"], enum=list(schema.variants)), (*path, tag))


def _variant_mismatches(node: Node, schema: Schema, path: KeyPath) -> Iterator[Mismatch]:
    name = choice(node) or ""
    if name in schema.variants:
        yield from mismatches(node.table[name], schema.variants[name], (*path, name))
    elif name not in schema.enum or node.table[name].value not in ({}, [], None):
        yield Mismatch("value" if schema.variants else "type", path, node, schema)


def _passes_for_table(node: Node, schema: Schema) -> bool:
    """Whether an array could be a struct's fields in order. The key tables do not know that order."""
    if node.type != "array" or not schema.positional or len(node.array) > len(schema.keys):
        return False
    fewest = len(schema.required) or len(schema.keys)
    if len(node.array) < fewest and not schema.all_defaults:
        return False
    fields = schema.keys.values()
    return all(item.type != "table" and any(_fits(item, field) for field in fields) for item in node.array)


def _fits(node: Node, schema: Schema) -> bool:
    return node.type in schema.types and _in_range(node, schema)
