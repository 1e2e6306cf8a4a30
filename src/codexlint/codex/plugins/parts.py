"""A plugin, and where Codex looks for each of its parts."""

from typing import Literal, NamedTuple

from codexlint.codex.plugins.manifest import Manifest
from codexlint.codex.plugins.markers import below
from codexlint.syntax.tree import Node

Part = Literal["skills", "mcpServers", "hooks", "apps"]

DEFAULT_PATHS: dict[Part, str] = {
    "skills": "skills",
    "mcpServers": ".mcp.json",
    "hooks": "hooks/hooks.json",
    "apps": ".app.json",
}
PORTABLE_PATHS: dict[Part, str] = {"skills": "skills", "mcpServers": "mcp.json"}
"""The portable format fixes these two, and has no default for hooks."""

_TAKES_LISTS = ("skills", "hooks")


class Plugin(NamedTuple):
    id: str  # NAME@MARKETPLACE, or the name alone if no marketplace lists it
    folder: str
    manifest: Manifest
    entry: Node  # what names it: its table in the config, or else its entry in a marketplace, or else its manifest
    is_installed: bool = True  # False for the source of a plugin, as in the repository that ships it

    @property
    def marketplace(self) -> str:
        return self.id.partition("@")[2]


class Location(NamedTuple):
    name: str  # within the plugin
    path: str
    node: Node | None = None  # None for the default


def declaration(plugin: Plugin, part: Part) -> Node | None:
    """What the manifest says of a part, if Codex asks it."""
    node = plugin.manifest.fields.get(part)
    is_fixed = plugin.manifest.is_portable and part in PORTABLE_PATHS
    return None if is_fixed or node is None or node.value in (None, []) else node


def written_paths(plugin: Plugin, part: Part) -> list[Node]:
    """The strings that Codex tries as paths. It reads none from a list that holds anything else."""
    node = declaration(plugin, part)
    if node is None:
        return []
    items = node.array if node.type == "array" and part in _TAKES_LISTS else [node]
    return items if all(item.string is not None for item in items) else []


def is_valid_path(written: str) -> bool:
    return (
        written.startswith("./")
        and written != "./"
        and not written.startswith(".//")
        and ".." not in written.split("/")
    )


def locations(plugin: Plugin, part: Part) -> list[Location]:
    """Valid paths replace the default. So does a part that is written inline, which is the caller's to look for."""
    nodes = {_name(node.value): node for node in written_paths(plugin, part) if is_valid_path(node.value)}
    if nodes:
        return [Location(name, below(plugin.folder, name), node) for name, node in nodes.items()]
    default = (PORTABLE_PATHS if plugin.manifest.is_portable else DEFAULT_PATHS).get(part)
    return [Location(default, below(plugin.folder, default))] if default else []


def _name(written: str) -> str:
    return "/".join(step for step in written.split("/") if step not in ("", "."))
