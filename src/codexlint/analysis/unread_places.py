"""Files in places that other tools or older releases read, and this Codex does not."""

import os
from collections.abc import Iterator

from codexlint.analysis.unread_files import UnreadFile
from codexlint.codex.config.layers import Layer
from codexlint.codex.disk import Entry
from codexlint.codex.instructions import NAMES
from codexlint.codex.plugins.markers import CODEX_MANIFEST, CODEX_MARKETPLACE, below
from codexlint.codex.plugins.shipped import marketplaces, shipped_plugins
from codexlint.codex.setup import Setup
from codexlint.syntax.json import parse_json

_AS_SKILLS = "Codex has no custom prompts or slash commands", "make each a skill: `skills/NAME/SKILL.md`"
_MARKDOWN_FOLDERS = {
    "commands": _AS_SKILLS,
    "prompts": _AS_SKILLS,
    "rules": ("this folder is for `.rules` files, not for instructions", "move the text into AGENTS.md"),
}
_MARKETPLACE_FOLDERS = (".", ".agents", ".agent/plugins", ".codex", ".codex/plugins", ".codex-plugin")


def unread_places(setup: Setup) -> Iterator[UnreadFile]:
    for layer in setup.folders:
        for entry in setup.disk.entries(layer.folder) if setup.in_scope(layer.folder) else ():
            yield from _in_layer(entry, layer, setup)
    home = setup.invocation.codex_home
    user = setup.live_home if home and setup.in_scope(home) else None
    for root in dict.fromkeys(filter(None, (setup.invocation.cwd, user))):
        yield from _marketplace(root, setup)
    if home and user:
        yield from _beside_home(user, home, setup)


def _in_layer(entry: Entry, layer: Layer, setup: Setup) -> Iterator[UnreadFile]:
    if entry.name in ("mcp.json", ".mcp.json", "mcp_servers.json") and not shipped_plugins(setup):
        yield from _server_list(entry.path, setup)
    elif entry.name in _MARKDOWN_FOLDERS and _holds_unused_markdown(entry, layer, setup):
        reason, advice = _MARKDOWN_FOLDERS[entry.name]
        yield UnreadFile(_first_file(entry, ".md", setup) or entry.path, "leftover", reason, advice)
    elif entry.name == "profiles" and (profile := _first_file(entry, ".toml", setup)):
        yield UnreadFile(profile, "leftover", "a profile is NAME.config.toml in the Codex home", "move it there")
    elif entry.name == "plugins" and layer.kind == "home" and setup.is_live:
        yield from _copied_plugins(entry.path, setup)


def _server_list(path: str, setup: Setup) -> Iterator[UnreadFile]:
    """One whose servers are all in the config is only their source."""
    document = None if setup.is_foreign(path) else setup.disk.document(path, parse_json)
    listed = document.root.table_at("mcpServers") or document.root.table_at("mcp_servers") if document else {}
    if listed.keys() - setup.config.table_at("mcp_servers").keys():
        yield UnreadFile(path, "setting", "MCP servers go in config.toml", "write each as `[mcp_servers.NAME]`")


def _first_file(folder: Entry, suffix: str, setup: Setup) -> str | None:
    entries = setup.disk.entries(folder.path)
    return next((one.path for one in entries if one.name.endswith(suffix) and one.name != "README.md"), None)


def _holds_unused_markdown(folder: Entry, layer: Layer, setup: Setup) -> bool:
    """The instructions or the config may send the model there."""
    if not _first_file(folder, ".md", setup):
        return False
    beside = os.path.dirname(layer.folder) if layer.kind == "project" else layer.folder
    texts = (layer.document.source.text, *(setup.disk.text(os.path.join(beside, name)) for name in NAMES))
    return not any(f"{folder.name}/" in text for text in texts)


def _copied_plugins(folder: str, setup: Setup) -> Iterator[UnreadFile]:
    known = {name.partition("@")[0] for name in setup.config.table_at("plugins")}
    for entry in setup.disk.entries(folder) if not marketplaces(setup) else ():
        if entry.name not in known and setup.disk.is_file(manifest := below(entry.path, CODEX_MANIFEST)):
            advice = f"list it in `~/{CODEX_MARKETPLACE}`, then run `codex plugin add`"
            yield UnreadFile(manifest, "setting", "a plugin loads only once it is installed from a marketplace", advice)


def _marketplace(root: str, setup: Setup) -> Iterator[UnreadFile]:
    for folder in _MARKETPLACE_FOLDERS:
        path = below(root, f"{folder}/marketplace.json")
        if setup.disk.is_file(path) and not any(one.root == root for one in marketplaces(setup)):
            document = setup.disk.document(path, parse_json)
            if document and document.root.get("plugins", 0, "source"):
                advice = f"move it to `{CODEX_MARKETPLACE}`"
                yield UnreadFile(path, "setting", "it does not look for a marketplace there", advice)


def _beside_home(user: str, home: str, setup: Setup) -> Iterator[UnreadFile]:
    for written in (".config/codex/config.toml", ".agents/AGENTS.md"):
        path, real = below(user, written), os.path.join(home, os.path.basename(written))
        if setup.disk.is_file(path) and not setup.disk.size(real):
            yield UnreadFile(path, "leftover", "it counts only in the Codex home", "move it there, or link to it")
