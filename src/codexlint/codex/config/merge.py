"""How one layer's settings go over another's."""

from collections.abc import Iterable, Sequence

from codexlint.codex.release import Release
from codexlint.syntax.tree import KeyPath, Node

ALIASES = {
    ("agents", "max_threads"): "max_concurrent_threads_per_session",
    ("memories", "no_memories_if_mcp_or_web_search"): "disable_on_external_context",
}
_FLAGS_WITH_TABLES = {("features", name) for name in ("multi_agent_v2", "code_mode", "network_proxy", "sleep_tool")}


def merge_all(layers: Sequence[Node], release: Release) -> Node:
    """Tables merge key by key; anything else is replaced. Nodes that come through unchanged keep their identity."""
    filled = [layer for layer in layers if layer.table] or layers[:1]
    merged = filled[0]
    for layer in filled[1:]:
        merged = _merge(merged, layer, (), release)
    return merged


def without(node: Node, path: Sequence[str]) -> Node:
    """A copy of a table that lacks the key at `path`."""
    members = dict(node.table)
    if len(path) == 1:
        members.pop(path[0], None)
    elif path[0] in members and members[path[0]].table:
        members[path[0]] = without(members[path[0]], path[1:])
    return node.with_members(members)


def _merge(lower: Node, higher: Node, path: KeyPath, release: Release) -> Node:
    if path in _FLAGS_WITH_TABLES and release.has("feature_flag_keeps_table") and lower.type != higher.type:
        lower, higher = _flag_as_table(lower), _flag_as_table(higher)
    if lower.type != "table" or higher.type != "table":
        return higher
    members = dict(lower.table)
    for evicted in _evicted_by(higher, path):
        members.pop(evicted, None)
    for name, member in higher.table.items():
        members[name] = _merge(members[name], member, (*path, name), release) if name in members else member
    return higher.with_members(members)


def _flag_as_table(node: Node) -> Node:
    return node.with_members({"enabled": node}) if node.type == "boolean" else node


def _evicted_by(higher: Node, path: KeyPath) -> Iterable[str]:
    """The lower layer's keys that are another spelling of something in `higher`."""
    rivals = [(old, new) for (table, old), new in ALIASES.items() if (table,) == path]
    if path == ("shell_environment_policy",):
        rivals = [("filters", "exclude"), ("filters", "include_only")]
    both_ways = [*rivals, *((second, first) for first, second in rivals)]
    return [loser for winner, loser in both_ways if winner in higher.table]
