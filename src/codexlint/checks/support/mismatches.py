"""The words for a value that does not fit its schema."""

import re

from codexlint.codex.config.schema import Mismatch, Schema, schema_at
from codexlint.wording import code, dotted, listing, one_of, written

_TYPE_WORDS = {
    "string": "a string",
    "integer": "a whole number",
    "float": "a decimal number",
    "boolean": "a boolean",
    "array": "a list",
    "table": "a table",
    "null": "null",
}
_HANDLER = '{"type": "command", "command": "..."}'
# An event's groups, one group, and one handler, by the length of the path.
_HOOK_SHAPES = {2: f'[{{"hooks": [{_HANDLER}]}}]', 3: f'{{"hooks": [{_HANDLER}]}}', 5: _HANDLER}
_JSON_KEY, _TOML_KEY = r'"(\w+)":', r"\1 ="


def complaint(found: Mismatch, root: Schema) -> tuple[str, str]:
    """What is wrong, and the plain way out. `root` is the schema of the whole file."""
    name, node, schema = _name(found), found.node, found.schema
    if found.kind == "missing":
        return f"{name} is missing", f"add `{found.path[-1]}`"
    if found.kind == "repeated":
        return f"{name} is given twice", "keep one"
    if schema.enum:
        return f"{name} cannot be {written(node.span)}", f"use {one_of(schema.offered)}"
    if schema.variants and not schema.tag:
        return f"{name} cannot be {written(node.span)}", f"give it one key: {one_of(schema.variants)}"
    if found.kind == "value":
        bounds = {"at least": schema.min, "at most": schema.max}
        limits = (f"{words} {number:,}" for words, number in bounds.items() if number is not None)
        return f"{name} is out of range", f"it must be {listing(limits)}"
    wanted = listing((_TYPE_WORDS[kind] for kind in schema.types if kind != "null"), "or")
    return f"{name} takes {wanted}, not {_TYPE_WORDS[node.type]}", _type_advice(found, root)


def _name(found: Mismatch) -> str:
    if not found.path:
        return "the file"
    is_hook_field = found.path[0] == "hooks" and isinstance(found.path[-1], str)
    name = code(dotted(found.path[-1:] if is_hook_field else found.path))
    return f"an item of {name}" if isinstance(found.path[-1], int) and found.kind == "type" else name


def _type_advice(found: Mismatch, root: Schema) -> str:
    node, path = found.node, found.path
    if node.style == "header" and "boolean" in found.schema.types:
        return f"write {code(f'{path[-1]} = true')} or `false`"
    if node.style == "header" and node.type == "array" and "table" in found.schema.types:
        if _holds_named_tables(found.schema):
            return f"give each one a header of its own, {code(f'[{dotted(path)}.NAME]')}, in place of its `name`"
        return f"write {code(f'[{dotted(path)}]')}"
    if node.style == "header" and found.schema.items and "table" in found.schema.items.types:
        return f"write {code(f'[[{dotted(path)}]]')}"
    if path[:1] == ("hooks",) and path[1:2] != ("state",) and (shape := _HOOK_SHAPES.get(len(path))):
        is_json = node.span.path.endswith(".json")
        return f"write it as `{shape if is_json else re.sub(_JSON_KEY, _TOML_KEY, shape)}`"
    outer = schema_at(root, path[:-2]) if node.section and len(path) > 2 else None
    if outer and path[-1] in outer.keys:
        return f"move it up, directly below {code(f'[{dotted(path[:-2])}]')}"
    parent = schema_at(root, path[:-1]) if node.section and len(path) > 1 else None
    if parent and _holds_named_tables(parent) and path[-1] in found.schema.keys:
        return f"name what it belongs to in the header above it: {code(f'[{dotted(path[:-1])}.NAME]')}"
    wanted = _TYPE_WORDS[found.schema.types[0]]
    if node.style in ("header", "implied") and len(path) == 1:
        return f"delete the table, and set {code(dotted(path))} to {wanted} above the first header"
    return f"write it as {wanted}"


def _holds_named_tables(schema: Schema) -> bool:
    return schema.values is not None and "table" in schema.values.types
