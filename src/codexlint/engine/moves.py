"""Projects and copied homes that a change has moved. A wrong guess hides nothing: their contents are still compared."""

import os
from typing import NamedTuple

from codexlint.codex.disk import Disk, ancestors, is_within
from codexlint.engine.host import Host
from codexlint.engine.targets import find_targets


class _Traits(NamedTuple):
    """What a folder is known by after a move."""

    name: str
    is_home: bool
    names: set[str]
    config: str

    @classmethod
    def of(cls, folder: str, is_home: bool, disk: Disk) -> "_Traits":
        config = disk.text(os.path.join(folder, ".codex", "config.toml"))
        return cls(os.path.basename(folder), is_home, {entry.name for entry in disk.entries(folder)}, config)


def moved_folders(top: str, host: Host, base: Disk, disk: Disk) -> dict[str, str]:
    """The old path of each, by its new one. All of its names must have come along, not only the configuration."""
    disk = disk.with_overlay({})  # what this search skips is not ours to report
    gone = _folders_only_in(base, disk, top, host)
    come = _folders_only_in(disk, base, top, host) if gone else {}
    free = {new: _Traits.of(new, is_home, disk) for new, is_home in come.items()}
    moves: dict[str, str] = {}
    for old, is_home in gone.items():
        was = _Traits.of(old, is_home, base)
        fitting = [new for new, now in free.items() if now.is_home == is_home and was.names <= now.names]
        if fitting and set(moves.values()).isdisjoint(ancestors(old)):
            best = max(fitting, key=lambda new: (free[new].name == was.name, free[new].config == was.config))
            moves[best] = old
            free = {new: now for new, now in free.items() if not is_within(new, best)}
    return moves


def _folders_only_in(disk: Disk, other: Disk, top: str, host: Host) -> dict[str, bool]:
    """Each with whether it is itself a copied home, and not the folder around a `.codex` or an AGENTS.md."""
    starts = (target.invocations[0] for target in find_targets([top], host._replace(allows_empty=True), disk))
    folders = {}
    for start in starts:
        folder = (start.cwd or start.codex_home or top).removesuffix(f"{os.sep}.codex")
        folders[folder] = folder == start.codex_home
    return {folder: folders[folder] for folder in sorted(folders) if not other.exists(folder)}
