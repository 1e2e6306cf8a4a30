"""Why Codex refuses a value in the files of a plugin or a skill, which it deserialises whole or not at all."""

from collections.abc import Iterator

from codexlint.codex.config.config_file import refuses
from codexlint.codex.config.schema import Mismatch, Schema, mismatches
from codexlint.syntax.source import ParseError
from codexlint.syntax.tree import Node

ANY = Schema(["any"])
STRING = Schema(["string"])
OPTIONAL_STRING = Schema(["string", "null"])
STRINGS = Schema(["array"], items=STRING)
PRODUCTS = Schema(["array"], items=Schema(["string"], enum=["codex", "chatgpt", "atlas", "CODEX", "CHATGPT", "ATLAS"]))

_TYPE_NAMES = {
    "string": "a string",
    "array": "a list",
    "table": "a mapping",
    "boolean": "true or false",
    "integer": "a whole number",
    "float": "a number",
}


def type_errors(node: Node, schema: Schema, name: str = "the file") -> Iterator[ParseError]:
    """`name` is what to call the node itself."""
    return (_error(found, name) for found in mismatches(node, schema) if refuses(found))


def is_for_codex(products: list[Node]) -> bool:
    return any(product.value in ("codex", "CODEX") for product in products)


def last_wins(node: Node) -> Node:
    """An object as Codex reads it where a repeated key is no error."""
    return node.with_members(node.table | dict(node.repeats)) if node.repeats else node


def _error(found: Mismatch, whole: str) -> ParseError:
    key = next((step for step in reversed(found.path) if isinstance(step, str)), None)
    name = whole if key is None else f"`{key}`" if key.isidentifier() or key == "$schema" else "this value"
    if found.path and isinstance(found.path[-1], int):
        name = f"this item of {name}"
    node, schema = found.node, found.schema
    match found.kind:
        case "missing":
            return ParseError(
                node.key or node.span._replace(end=node.span.start + 1), f"{name} is missing", advice="add it"
            )
        case "repeated":
            return ParseError(node.place, f"{name} is given twice", advice="keep one")
        case "unknown":
            return ParseError(node.place, "this key is not allowed here", advice="delete it")
    if choices := [*schema.enum, *schema.variants]:
        return ParseError(node.span, f"{name} cannot have this value", advice=f"use one of `{'`, `'.join(choices)}`")
    if found.kind == "value":
        return ParseError(node.span, f"{name} is out of range", advice="correct it, or delete it")
    wanted = _TYPE_NAMES[schema.types[0]]
    return ParseError(node.span, f"{name} is not {wanted}", advice=f"write {wanted}, or delete it")
