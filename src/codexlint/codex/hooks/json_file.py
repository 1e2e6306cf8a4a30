"""Where Codex's reading of hooks.json is stricter, or laxer, than its shape says."""

from bisect import bisect_right
from collections.abc import Iterator

from codexlint.codex.config.config_file import ConfigFile, validate
from codexlint.codex.config.schema import Mismatch, Schema, as_table
from codexlint.codex.hooks.schemas import (
    events_schema,
    group_schema,
    has_field,
    hooks_file_schema,
    written_events,
    written_groups,
    written_handlers,
)
from codexlint.codex.release import Release
from codexlint.syntax.source import ParseError, Span
from codexlint.syntax.tree import Document, KeyPath, Node

_NOT_NULL = Schema(["string", "integer", "boolean", "array", "table"])


def hooks_file(document: Document, release: Release) -> ConfigFile:
    schema = hooks_file_schema(release)
    root = as_table(document.root, schema)
    unread = _unknown_values(written_events(root, release), events_schema(release))
    for _, group in written_groups(root, release):
        unread += _unknown_values(group, group_schema(release))
    errors: list[ParseError] = []
    mismatches: list[Mismatch] = []
    for path, handler in written_handlers(root, release):
        errors += _negative_zeros(handler, release)
        mismatches += _null_arguments(handler, path)
    document = document._replace(errors=(*_noticed(document.errors, unread), *errors))
    file = validate("hooks", document, root, schema, release)
    return file._replace(mismatches=(*file.mismatches, *mismatches))


def _unknown_values(table: Node, schema: Schema) -> list[Span]:
    return [node.span for name, node in (*table.table.items(), *(table.repeats or ())) if name not in schema.keys]


def _noticed(errors: tuple[ParseError, ...], unread: list[Span]) -> Iterator[ParseError]:
    """Codex steps over the value of an unknown event or group field without decoding its strings."""
    edges = sorted(edge for span in unread for edge in (span.start, span.end))
    for error in errors:
        is_unread = bisect_right(edges, error.span.start) % 2 == 1
        if not (is_unread and error.span.text.startswith('"')):
            yield error


def _negative_zeros(handler: Node, release: Release) -> Iterator[ParseError]:
    if not release.has("hook_negative_zero_refused"):
        return
    for name in ("timeout", "additionalContextLimit"):
        if (node := handler.get(name)) and node.span.text == "-0" and has_field(handler, name, release):
            yield ParseError(node.span, f"`{name}` takes no sign", advice="delete the minus")


def _null_arguments(handler: Node, path: KeyPath) -> Iterator[Mismatch]:
    if handler.value_at("type") == "mcp_tool":
        for name, argument in handler.table_at("input").items():
            values = argument.walk((*path, "input", name))
            yield from (Mismatch("type", inner, node, _NOT_NULL) for inner, node in values if node.type == "null")
