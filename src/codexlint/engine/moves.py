"""Projects and copied homes that a change has moved. A wrong guess hides nothing: their contents are still compared."""

import os
from functools import partial

from codexlint.codex.disk import Disk, is_within
from codexlint.engine.host import Host
from codexlint.engine.targets import find_targets


def moved_folders(top: str, host: Host, base: Disk, disk: Disk) -> dict[str, str]:
    """The old path of each, by its new one. All of its names must have come along, not only the configuration."""
    disk = disk.with_overlay({})  # what this search skips is not ours to report
    gone = _folders_only_in(base, disk, top, host)
    come = _folders_only_in(disk, base, top, host) if gone else {}
    moves: dict[str, str] = {}
    for old, is_home in gone.items():
        names = _names(old, base)
        alike = (new for new in come if come[new] == is_home and names <= _names(new, disk))
        fitting = [new for new in alike if not _is_among(new, list(moves))]
        if fitting and not _is_among(old, list(moves.values())):
            moves[max(fitting, key=partial(_likeness, old=old, base=base, disk=disk))] = old
    return moves


def _folders_only_in(disk: Disk, other: Disk, top: str, host: Host) -> dict[str, bool]:
    """Each with whether it is itself a copied home, and not the folder around a `.codex` or an AGENTS.md."""
    starts = (target.invocations[0] for target in find_targets([top], host._replace(allows_empty=True), disk))
    folders = {}
    for start in starts:
        folder = (start.cwd or start.codex_home or top).removesuffix(f"{os.sep}.codex")
        folders[folder] = folder == start.codex_home
    return {folder: folders[folder] for folder in sorted(folders) if not other.exists(folder)}


def _names(folder: str, disk: Disk) -> set[str]:
    return {entry.name for entry in disk.entries(folder)}


def _is_among(path: str, folders: list[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


def _likeness(new: str, *, old: str, base: Disk, disk: Disk) -> tuple[bool, bool]:
    config = os.path.join(".codex", "config.toml")
    has_same_config = base.text(os.path.join(old, config)) == disk.text(os.path.join(new, config))
    return os.path.basename(old) == os.path.basename(new), has_same_config
