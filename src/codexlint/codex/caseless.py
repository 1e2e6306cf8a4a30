"""A disk that ignores letter case, as on Windows and macOS, laid over one that does not."""

import contextlib
import os

from codexlint.codex.file_system import Entry, FileSystem

_MOST_FOLDERS = 100


class Caseless(FileSystem):
    """A missing name is looked for in any case. As on such a disk, paths keep the spelling that was asked for."""

    def __init__(self, files: FileSystem) -> None:
        self.root = files.root
        self._files = files
        self._names: dict[str, dict[str, str]] = {}

    def status(self, path: str) -> os.stat_result:
        return self._files.status(self._stored(path))

    def size(self, path: str) -> int:
        return self._files.size(self._stored(path))

    def scan(self, folder: str) -> list[Entry]:
        entries = self._files.scan(self._stored(folder))
        return [entry._replace(path=os.path.join(folder, entry.name)) for entry in entries]

    def read(self, path: str, most: int) -> bytes:
        return self._files.read(self._stored(path), most)

    def real(self, path: str) -> str:
        return self._files.real(self._stored(path))

    def is_link(self, path: str) -> bool:
        return self._files.is_link(self._stored(path))

    def is_executable(self, path: str) -> bool:
        return self._files.is_executable(self._stored(path))

    def _stored(self, path: str) -> str:
        folder, name = os.path.split(path)
        if not name or self._exists(path) or path.count(os.sep) > _MOST_FOLDERS:
            return path
        folder = self._stored(folder)
        exact = os.path.join(folder, name)
        return exact if self._exists(exact) else os.path.join(folder, self._listed(folder).get(name.lower(), name))

    def _exists(self, path: str) -> bool:
        try:
            self._files.status(path)
        except (OSError, ValueError):
            return False
        return True

    def _listed(self, folder: str) -> dict[str, str]:
        if folder not in self._names:
            self._names[folder] = {}
            with contextlib.suppress(OSError, ValueError):
                names = sorted(entry.name for entry in self._files.scan(folder))
                self._names[folder] = {name.lower(): name for name in names}
        return self._names[folder]
