"""The files below a folder, found as Codex finds agents and skills: through links, and up to a limit."""

import os
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from codexlint.codex.disk import Disk, Entry
from codexlint.syntax.source import LimitError

MAX_FOLDERS = 2000


class Listing(NamedTuple):
    files: list[Entry]  # everything but folders, in Codex's order: bytewise for each part of the path
    second_ways: list[Entry]  # links to a folder that is also reached another way
    errors: list[LimitError]


def list_below(root: str, disk: Disk, enters: Callable[[Entry], bool] = lambda _: True) -> Listing:
    """Each folder is listed once, the shallowest first, so that the limit costs the deepest."""
    listing = Listing([], [], [])
    if not disk.is_folder(root):
        return listing
    first_ways = {disk.real(root): Entry("", root, is_file=False, is_folder=True)}
    pending = deque([(root, disk.real(root))])
    for _ in range(MAX_FOLDERS):
        if not pending:
            break
        folder, real_folder = pending.popleft()
        entries = disk.entries(folder)
        listing.files.extend(entry for entry in entries if not entry.is_folder)
        for entry in (entry for entry in entries if entry.is_folder and enters(entry)):
            real = disk.real(entry.path) if entry.is_link else os.path.join(real_folder, entry.name)
            first = first_ways.setdefault(real, entry)
            if first is entry:
                pending.append((entry.path, real))
            else:
                listing.second_ways.append(entry if entry.is_link else first)
    if pending:
        listing.errors.append(LimitError.of(root, f"it holds more than the limit of {MAX_FOLDERS:,} folders"))
        disk.report_unchecked(listing.errors[0])
    listing.files.sort(key=lambda entry: os.fsencode(entry.path).split(os.fsencode(os.sep)))
    return listing
