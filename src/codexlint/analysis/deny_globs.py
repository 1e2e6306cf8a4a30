"""The files that a `deny` of the sandbox names within a given folder."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile

from codexlint.codex.disk import Disk, Entry, ancestors
from codexlint.syntax.source import LimitError

_MOST_FOLDERS = 200  # the shallowest; a denied folder may hold all of someone's documents


def named_below(folder: str, path_or_glob: str, max_depth: int | None, disk: Disk) -> Iterator[str]:
    """`max_depth` counts from a glob's first wildcard. One with several `**` is not followed."""
    steps = path_or_glob.split(os.sep)
    fixed = list(takewhile(lambda step: not re.search(r"[*?\[]", step), steps))
    if fixed == steps:
        if folder in ancestors(path_or_glob)[1:] and disk.exists(path_or_glob):
            yield path_or_glob
        return
    head, tail = (steps[: steps.index("**")], steps[steps.index("**") + 1 :]) if "**" in steps else (steps, None)
    if steps.count("**") > 1 or not all(map(fnmatchcase, folder.split(os.sep), head)):
        return
    for file in _files_below(max(folder, os.sep.join(fixed), key=len), disk):
        names = file.path.split(os.sep)
        if _matches(names, head, tail) and (max_depth is None or len(names) - len(fixed) <= max_depth):
            yield file.path


def _files_below(folder: str, disk: Disk) -> Iterator[Entry]:
    pending = deque([folder])
    for _ in range(_MOST_FOLDERS):
        if not pending:
            return
        with suppress(LimitError):
            entries = [entry for entry in disk.scan(pending.popleft()) if not entry.is_link]
            yield from (entry for entry in entries if entry.is_file)
            pending += (entry.path for entry in entries if entry.is_folder)


def _matches(names: list[str], head: list[str], tail: list[str] | None) -> bool:
    """`tail` is what follows `**`, if there is one."""
    has_length = len(names) == len(head) if tail is None else len(names) >= len(head) + len(tail)
    return has_length and all(map(fnmatchcase, names, head)) and all(map(fnmatchcase, names[::-1], (tail or [])[::-1]))
