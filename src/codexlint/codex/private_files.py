"""Codex's credentials, transcripts and logs, which codexlint never opens."""

import os
from collections.abc import Iterator

CREDENTIALS = ("auth.json", ".credentials.json")
PRIVATE_FOLDERS = ("sessions", "archived_sessions", "log", "logs", "shell_snapshots")
"""Private in a Codex home. Elsewhere these are ordinary names."""
_PRIVATE_SUFFIXES = (".jsonl", ".jsonl.zst", ".log", ".sqlite", ".sqlite-wal")


def is_private(real_path: str, status: os.stat_result) -> bool:
    """By any letter case, and through a hard link too."""
    if _is_private_name(os.path.basename(real_path)) or is_in_private_folder(real_path):
        return True
    if status.st_nlink < 2:
        return False
    homes = {*_live_homes(), os.path.dirname(real_path)}
    twins = (entry for home in homes for entry in _private_entries(home) if entry.inode() == status.st_ino)
    return any(os.path.samestat(os.stat(twin), status) for twin in twins)


def is_in_private_folder(real_path: str) -> bool:
    names = real_path.split(os.sep)
    folders = (os.sep.join(names[:end]) for end, name in enumerate(names[:-1], 1) if name.lower() in PRIVATE_FOLDERS)
    return any(map(_is_home, map(os.path.dirname, folders)))


def _is_private_name(name: str) -> bool:
    return name.lower().startswith(CREDENTIALS) or name.lower().endswith(_PRIVATE_SUFFIXES)


def _live_homes() -> list[str]:
    return [os.path.realpath(home) for home in (os.environ.get("CODEX_HOME"), os.path.expanduser("~/.codex")) if home]


def _is_home(folder: str) -> bool:
    if os.path.basename(folder).lower() == ".codex" or folder.lower() in map(str.lower, _live_homes()):
        return True
    return any(os.path.lexists(os.path.join(folder, name)) for name in ("auth.json", "history.jsonl"))


def _private_entries(folder: str, *, is_all_private: bool = False) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            entries = list(scan)
    except OSError:
        return
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            if is_all_private or _is_private_name(entry.name):
                yield entry
        elif is_all_private or (entry.name.lower() in PRIVATE_FOLDERS and _is_home(folder)):
            yield from _private_entries(entry.path, is_all_private=True)
