"""The shape of hook declarations. Probing config.toml shows neither JSON's nulls nor the order of fields."""

from collections.abc import Iterator
from functools import cache

from codexlint.codex.config.schema import Mismatch, Schema, as_table
from codexlint.codex.hooks.events import events_of
from codexlint.codex.release import Release
from codexlint.syntax.tree import KeyPath, Node

_STRING = Schema(["string"])
_OPTIONAL_STRING = Schema(["string", "null"])
_OPTIONAL_COUNT = Schema(["integer", "null"], min=0, max=2**64 - 1)


def _struct(keys: dict[str, Schema], *required: str, first: tuple[str, ...] = ()) -> Schema:
    return Schema(["table"], keys=keys, required=required, order=[*first, *keys])


@cache
def handler_schema(release: Release) -> Schema:
    ending = {"statusMessage": _OPTIONAL_STRING}
    if release.has("hook_on_failure"):
        ending["onFailure"] = Schema(["string", "null"], enum=["continue", "block"])
    if release.has("hook_context_limit"):
        ending["additionalContextLimit"] = _OPTIONAL_COUNT
    own = {
        "command": _STRING,
        "commandWindows": _OPTIONAL_STRING,
        "timeout": _OPTIONAL_COUNT,
        "async": Schema(["boolean"]),
    }
    command = _struct(own | ending, "command", first=("type",))
    variants = {"command": command._replace(keys={**command.keys, "command_windows": _OPTIONAL_STRING})}
    if release.has("hook_mcp_tool"):
        tool = {"server": _STRING, "tool": _STRING, "input": Schema(["table"], values=Schema(["any"]))}
        tool |= {"timeout": _OPTIONAL_COUNT} | ending
        if not release.has("hook_mcp_tool_context_limit"):
            tool.pop("additionalContextLimit", None)
        variants["mcp_tool"] = _struct(tool, "server", "tool", first=("type",))
    # Codex skips these two types whatever they hold, which is the one thing to say about them.
    variants |= dict.fromkeys(("prompt", "agent"), Schema(["table"], values=Schema(["any"]), order=["type"]))
    return Schema(["table"], tag="type", variants=variants)


def has_field(handler: Node, name: str, release: Release) -> bool:
    """Whether the release knows a field on handlers of this one's type."""
    variant = handler_schema(release).variants.get(str(handler.value_at("type")))
    return variant is not None and name in variant.keys


def written_events(root: Node, release: Release) -> Node:
    return as_table(root.get("hooks") or root.with_members({}), events_schema(release))


def written_groups(root: Node, release: Release) -> Iterator[tuple[KeyPath, Node]]:
    """The groups below a file's `hooks` key, for the events that the release knows."""
    events = written_events(root, release)
    for name in events_schema(release).keys:
        for index, group in enumerate(events.array_at(name)):
            yield ("hooks", name, index), as_table(group, group_schema(release))


def written_handlers(root: Node, release: Release) -> Iterator[tuple[KeyPath, Node]]:
    for path, group in written_groups(root, release):
        for index, handler in enumerate(group.array_at("hooks")):
            yield (*path, "hooks", index), as_table(handler, handler_schema(release))


def doubled_windows_commands(root: Node, release: Release) -> Iterator[Mismatch]:
    """`command_windows` beside `commandWindows`, which Codex refuses as one field given twice."""
    for path, handler in written_handlers(root, release) if root.get("hooks") else ():
        is_first_given = handler.value_at("type") == "command" and handler.get("commandWindows")
        if is_first_given and (second := handler.get("command_windows")):
            yield Mismatch("repeated", (*path, "commandWindows"), second, Schema())


@cache
def group_schema(release: Release) -> Schema:
    return _struct({"matcher": _OPTIONAL_STRING, "hooks": Schema(["array"], items=handler_schema(release))})


@cache
def events_schema(release: Release) -> Schema:
    return _struct(dict.fromkeys(events_of(release), Schema(["array"], items=group_schema(release))))


@cache
def hooks_file_schema(release: Release) -> Schema:
    return _struct({"description": _OPTIONAL_STRING, "hooks": events_schema(release)})._replace(unknown="fatal")
