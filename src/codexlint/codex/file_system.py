"""The few questions that `Disk` puts to a file system, answered by this machine's."""

import os
from typing import NamedTuple

_LONGEST_PATH = 4096


class Entry(NamedTuple):
    """A name in a folder. `is_file` and `is_folder` follow links."""

    name: str
    path: str
    is_file: bool
    is_folder: bool
    is_link: bool = False
    is_dangling: bool = False


class FileSystem:
    """`status`, `scan` and `read` raise OSError, or ValueError for a path that holds a NUL."""

    root: str | None = None  # where another tree is shown in place of this machine's

    def status(self, path: str) -> os.stat_result:
        return os.stat(path)

    def size(self, path: str) -> int:
        return os.stat(path).st_size

    def scan(self, folder: str) -> list[Entry]:
        with os.scandir(folder) as entries:
            return list(map(_entry, entries))

    def read(self, path: str, most: int) -> bytes:
        # Files under /proc claim to be empty, and some never end: so read no more than the claim.
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, most))

    def real(self, path: str) -> str:
        return path if "\0" in path or len(path) > _LONGEST_PATH else os.path.realpath(path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)

    def is_executable(self, path: str) -> bool:
        return os.access(path, os.X_OK)


def _entry(found: os.DirEntry[str]) -> Entry:
    if not found.is_symlink():
        return Entry(found.name, found.path, found.is_file(), found.is_dir())
    is_file, is_folder = os.path.isfile(found), os.path.isdir(found)
    is_dangling = not is_file and not is_folder and not os.path.lexists(os.path.realpath(found))
    return Entry(found.name, found.path, is_file, is_folder, True, is_dangling)
