"""The hash of a plugin's files, which trust in its hooks covers."""

import os
from collections.abc import Iterator

from codexlint.codex.disk import Disk
from codexlint.codex.hooks.digest import sha256
from codexlint.codex.paths import spelt_for
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.parts import Plugin
from codexlint.syntax.source import LimitError, ParseError

MAX_PLUGIN_BYTES = 64 * 1024 * 1024


class LinkInPluginError(Exception):
    """Codex does not hash a plugin that holds a link or a special file, and skips its hooks."""


def content_hash(folder: str, disk: Disk, platform: Platform) -> str | None:
    """The hash of all that a plugin holds, or None if that is more than we read."""
    try:
        return sha256(_content(folder, disk, platform))
    except ParseError:
        return None


def first_seen_content(plugin: Plugin, config_path: str, disk: Disk) -> str:
    """For trust that names no content hash, Codex pins the first one that it sees. Empty until it has."""
    name = sha256(_sized(os.fsencode(part)) for part in (config_path, plugin.id)).removeprefix("sha256:")
    return disk.text(os.path.join(os.path.dirname(config_path), ".hook-trust", name)).strip()


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(8, "little") + data


def _content(folder: str, disk: Disk, platform: Platform) -> Iterator[bytes]:
    yield b"codex-plugin-bundle-v1"
    budget = MAX_PLUGIN_BYTES
    pending = [("", True)]
    while pending:
        relative, is_folder = pending.pop()
        path = os.path.join(folder, relative)
        yield _sized(os.fsencode(spelt_for(relative, platform)))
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
