"""The files by which Codex knows a plugin or a marketplace."""

import os
from collections.abc import Collection

from codexlint.codex.disk import Disk
from codexlint.codex.release import Release
from codexlint.syntax.json import parse_json
from codexlint.syntax.tree import Document

PORTABLE_SCHEMAS = "https://agent-plugins.org/schemas/"
CODEX_MANIFEST = ".codex-plugin/plugin.json"
CODEX_MARKETPLACE = ".agents/plugins/marketplace.json"
_CODEX_MARKETPLACES = (CODEX_MARKETPLACE, ".agents/plugins/api_marketplace.json")
_OTHER_TOOLS = (".claude-plugin", ".cursor-plugin")
_SIGNS = frozenset((".agents", ".codex-plugin", "plugin.json", *_OTHER_TOOLS))


def ships_plugins(folder: str, names: Collection[str], disk: Disk) -> bool:
    """Whether a folder, which holds `names`, is a plugin or the root of a marketplace."""
    if _SIGNS.isdisjoint(names):
        return False
    marketplaces = (*_CODEX_MARKETPLACES, *(f"{tool}/marketplace.json" for tool in _OTHER_TOOLS))
    return (
        ".codex-plugin" in names
        or any(name.partition("/")[0] in names and disk.is_file(below(folder, name)) for name in marketplaces)
        or ("plugin.json" in names and PORTABLE_SCHEMAS in disk.text(below(folder, "plugin.json")))
    )


def manifest_document(folder: str, disk: Disk, release: Release) -> Document | None:
    """The first that exists is read, even if it is broken."""
    names = (CODEX_MANIFEST, *(f"{tool}/plugin.json" for tool in _other_tools(release)))
    return first_document(folder, names, disk)


def marketplace_document(root: str, disk: Disk, release: Release) -> Document | None:
    names = (*_CODEX_MARKETPLACES, *(f"{tool}/marketplace.json" for tool in _other_tools(release)))
    return first_document(root, names, disk)


def first_document(folder: str, names: Collection[str], disk: Disk) -> Document | None:
    return next(filter(None, (disk.document(below(folder, name), parse_json) for name in names)), None)


def is_another_tools(path: str) -> bool:
    """Whether a file was written for Claude Code or Cursor, whose files Codex reads if it has none of its own."""
    return os.path.basename(os.path.dirname(path)) in _OTHER_TOOLS


def below(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name.lstrip("/")))


def _other_tools(release: Release) -> tuple[str, ...]:
    return _OTHER_TOOLS if release.has("plugin_cursor_format") else _OTHER_TOOLS[:1]
