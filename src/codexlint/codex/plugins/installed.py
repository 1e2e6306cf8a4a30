"""Installed plugins, as far as their hooks go."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.features import flag
from codexlint.codex.disk import Disk
from codexlint.codex.hooks.digest import sha256
from codexlint.codex.setup import Setup
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import LimitError, ParseError
from codexlint.syntax.tree import Document, Node

MAX_PLUGIN_BYTES = 64 * 1024 * 1024
ROOT_VARIABLES = ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT")
_MANIFESTS = (".codex-plugin", ".claude-plugin")


class Plugin(NamedTuple):
    id: str
    folder: str
    manifest: Document
    entry: Node  # its table in the config


class LinkInPluginError(Exception):
    """Codex does not hash a plugin that holds a link or a special file, and skips its hooks."""


def enabled_plugins(setup: Setup) -> Iterator[Plugin]:
    entries = setup.config.table_at("plugins")
    if not entries or not setup.invocation.codex_home or not flag(setup, "plugins").is_on:
        return
    for plugin_id, entry in entries.items():
        folder = _installed_folder(plugin_id, setup.invocation.codex_home, setup.disk)
        if folder is None or entry.value_at("enabled") is False:
            continue
        manifests = (setup.disk.document(os.path.join(folder, name, "plugin.json"), parse_json) for name in _MANIFESTS)
        if manifest := next(filter(None, manifests), None):
            yield Plugin(plugin_id, folder, manifest, entry)


def hook_documents(plugin: Plugin, disk: Disk) -> Iterator[tuple[str, Document]]:
    """Each hooks file of a plugin, with the name it has in trust keys."""
    declared = plugin.manifest.root.get("hooks")
    items = (declared.array or [declared]) if declared else []
    inline = [item for item in items if item.type == "table"]
    for index, table in enumerate(inline):
        yield f"plugin.json#hooks[{index}]", Document(plugin.manifest.source, table)
    names = [item.value[2:] for item in items if (item.string or "").startswith("./") and ".." not in item.value]
    if not names and not inline:
        names = ["hooks/hooks.json"]
    for name in names:
        if document := disk.document(os.path.join(plugin.folder, *name.split("/")), parse_json):
            yield name, document


def content_hash(folder: str, disk: Disk) -> str | None:
    """The hash of all that a plugin holds, or None if that is more than we read."""
    try:
        return sha256(_content(folder, disk))
    except ParseError:
        return None


def first_seen_content(plugin: Plugin, config_path: str, disk: Disk) -> str:
    """For trust that names no content hash, Codex pins the first one that it sees. Empty until it has."""
    name = sha256(_sized(os.fsencode(part)) for part in (config_path, plugin.id)).removeprefix("sha256:")
    return disk.text(os.path.join(os.path.dirname(config_path), ".hook-trust", name)).strip()


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(8, "little") + data


def _content(folder: str, disk: Disk) -> Iterator[bytes]:
    yield b"codex-plugin-bundle-v1"
    budget = MAX_PLUGIN_BYTES
    pending = [("", True)]
    while pending:
        relative, is_folder = pending.pop()
        path = os.path.join(folder, relative)
        yield _sized(os.fsencode(relative))
        if not is_folder:
            data = disk.read_bytes(path, limit=budget) or b""
            budget -= len(data)
            yield b"file" + _sized(data)
            continue
        if disk.is_locked(path):
            raise LimitError.of(path, "it cannot be listed")
        yield b"directory"
        for entry in reversed(disk.entries(path)):
            if entry.name in ("__pycache__", ".venv") or entry.name.endswith((".pyc", ".egg-info")):
                continue
            if entry.is_link or not (entry.is_file or entry.is_folder):
                raise LinkInPluginError(entry.path)
            pending.append((f"{relative}/{entry.name}".lstrip("/"), entry.is_folder))


def _installed_folder(plugin_id: str, codex_home: str, disk: Disk) -> str | None:
    parts = re.fullmatch(r"(?P<name>\w[\w.-]*)@(?P<marketplace>\w[\w.-]*)", plugin_id)
    if parts is None:
        return None
    installed = os.path.join(codex_home, "plugins", "cache", parts["marketplace"], parts["name"])
    versions = [entry.name for entry in disk.entries(installed) if entry.is_folder]
    return os.path.join(installed, max(versions, key=_preference)) if versions else None


def _preference(version: str) -> tuple[bool, list[str]]:
    """`local` wins, and then the highest version."""
    return version == "local", [part.zfill(12) if part.isdigit() else part for part in re.split(r"[.-]", version)]
