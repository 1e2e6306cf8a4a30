"""Find the `.codex` folders below a folder, honouring `.gitignore`."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from codexlint.codex.config.layers import LAYER_CONTENTS
from codexlint.codex.disk import Disk, Entry, ancestors, is_within

if TYPE_CHECKING:
    from pathspec import PathSpec

LAYER_NAMES = (".codex", "dot_codex", "private_dot_codex", "dot-codex")
"""Codex's own name for the folder, and those that chezmoi and stow give a home."""


class _Ignores(NamedTuple):
    folder: str
    spec: PathSpec[Any]


def layer_folders(top: str, disk: Disk, *, honour_gitignore: bool = True) -> list[str]:
    """In the order of their paths. Links are not followed, and a layer's own folder is not entered."""
    skipped = (".git", "node_modules") if honour_gitignore else (".git",)
    found = []
    pending = [(top, _ignores_above(top, disk) if honour_gitignore else [])]
    while pending:
        folder, ignores = pending.pop()
        entries = disk.scan(folder)
        names = {entry.name for entry in entries}
        below = [entry for entry in entries if entry.is_folder and entry.name not in skipped]
        if ".git" in names:
            ignores = []
        if honour_gitignore and below and ".gitignore" in names:
            ignores = [*ignores, *_read_ignores(folder, disk)]
        for entry in below:
            is_layer = entry.name in LAYER_NAMES or _is_home_in_dotfiles(entry, disk)
            # The folder that the user named is checked even if they keep its `.codex` out of git.
            if not (is_layer and folder == top) and _is_ignored(entry.path, ignores):
                continue
            if is_layer:
                found.append(entry.path)
            elif not entry.is_link:
                pending.append((entry.path, ignores))
    return sorted(found)


def _is_home_in_dotfiles(folder: Entry, disk: Disk) -> bool:
    if folder.name != "codex" or "dotfiles" not in folder.path.lower():
        return False
    names = {entry.name for entry in disk.entries(folder.path)}
    return names.isdisjoint(LAYER_NAMES) and not names.isdisjoint(LAYER_CONTENTS)


def _ignores_above(top: str, disk: Disk) -> list[_Ignores]:
    repository = disk.repository(top)
    above = (folder for folder in reversed(ancestors(top)[1:]) if repository and is_within(folder, repository))
    return [ignores for folder in above for ignores in _read_ignores(folder, disk)]


def _read_ignores(folder: str, disk: Disk) -> list[_Ignores]:
    # Many stars make the translated regex backtrack, and no real pattern has them.
    lines = [line for line in disk.text(os.path.join(folder, ".gitignore")).splitlines() if line.count("*") <= 6]
    if not lines:
        return []
    from pathspec import PathSpec

    try:
        return [_Ignores(folder, PathSpec.from_lines("gitignore", lines))]
    except (ValueError, re.error):
        return []  # checking too much is the safe side


def _is_ignored(folder: str, ignores: list[_Ignores]) -> bool:
    """The deepest `.gitignore` that says anything decides."""
    for base, spec in reversed(ignores):
        verdict = spec.check_file(folder[len(base) :].lstrip(os.sep) + "/").include
        if verdict is not None:
            return bool(verdict)
    return False
