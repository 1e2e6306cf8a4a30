"""The one place that reads the disk. An editor's unsaved buffers lie over it."""

import codecs
import os
import shutil
import stat
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from codexlint.syntax.source import EncodingError, LimitError, ParseError, Source
from codexlint.syntax.tree import Document

MAX_FILE_BYTES = 1024 * 1024
_LONGEST_PATH = 4096
_NEVER_OPENED = ("auth.json", ".credentials.json", "history.jsonl")


class Entry(NamedTuple):
    """A name in a folder. `is_file` and `is_folder` follow links."""

    name: str
    path: str
    is_file: bool
    is_folder: bool
    is_link: bool = False
    is_dangling: bool = False


@lru_cache(maxsize=4096)
def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str) -> list[str]:
    """A folder and all above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


class Disk:
    """One look at the file system. Make a new one to see changes.

    `overlay` holds texts that stand in for files. A file that is as `earlier` read it is not parsed again.
    """

    def __init__(self, overlay: Mapping[str, str] | None = None, *, earlier: "Disk | None" = None) -> None:
        self.overlay = dict(overlay or {})
        self._reusable = dict(earlier.sources) if earlier else {}
        self._overlay = {path: text.encode(errors="surrogateescape") for path, text in (overlay or {}).items()}
        # A buffer may never have been saved, and its folders never made.
        self._unsaved = {place for path in self._overlay for place in ancestors(path)}
        self._listings: dict[str, list[Entry]] = {}
        self._real_paths: dict[str, str] = {}
        self._refusals: dict[str, ParseError] = {}
        self.sources: dict[str, Source] = {}  # every file read as text so far

    def with_overlay(self, overlay: Mapping[str, str]) -> "Disk":
        """A fresh look, with more texts laid over it."""
        disk = Disk({**self.overlay, **overlay})
        disk._reusable = {**self._reusable, **self.sources}
        return disk

    def read(self, path: str, *, lossy: bool = False) -> Source | None:
        """A file's text, or None if nothing is there. Raises ParseError for what is not UTF-8 text, unless `lossy`."""
        if path in self._refusals and not lossy:
            raise self._refusals[path].with_traceback(None)
        if path not in self.sources:
            try:
                if (data := self.read_bytes(path)) is None:
                    return None
                text, known = _decoded(path, data, lossy=lossy), self._reusable.get(path)
                self.sources[path] = known if known and known.text == text else Source(path, text)
            except ParseError as error:
                self._refusals[path] = error
                raise
        return self.sources[path]

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """Raises LimitError for whatever cannot or must not be read."""
        data = self._overlay[path] if path in self._overlay else _read_file(path, limit + 1)
        if data and len(data) > limit:
            raise LimitError.of(path, f"it is larger than the limit of {limit // 1024**2} MiB")
        return data

    def document(self, path: str, parse: Callable[[Source], Document]) -> Document | None:
        try:
            source = self.read(path)
        except ParseError as error:
            return Document.empty(error.span.source, error)
        return parse(source) if source else None

    def text(self, path: str) -> str:
        """The text of a small file whose faults are not ours to report, such as `.git`."""
        try:
            return (self.read_bytes(path) or b"").decode(errors="replace")
        except ParseError:
            return ""

    def head(self, path: str) -> bytes:
        """The first bytes of a file that may be of any size."""
        try:
            return _read_file(path, 256) or b""
        except ParseError:
            return b""

    def entries(self, folder: str) -> list[Entry]:
        """What a folder holds, in the byte order of the names. Empty if it is missing or cannot be listed."""
        if folder not in self._listings:
            found = {entry.name: entry for entry in self.scan(folder)}
            for path in self._unsaved:
                parent, name = os.path.split(path)
                if parent == folder and name and name not in found:
                    found[name] = Entry(name, path, is_file=path in self._overlay, is_folder=path not in self._overlay)
            self._listings[folder] = [found[name] for name in sorted(found, key=os.fsencode)]
        return self._listings[folder]

    def scan(self, folder: str) -> list[Entry]:
        """`entries` in any order and not remembered, for walking a large tree."""
        try:
            with os.scandir(folder) as entries:
                return list(map(_entry, entries))
        except (OSError, ValueError):
            return []

    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.stat(path)
        except (OSError, ValueError):
            return None

    def size(self, path: str) -> int:
        if path in self._overlay:
            return len(self._overlay[path])
        status = self.status(path)
        return status.st_size if status else 0

    def exists(self, path: str) -> bool:
        return path in self._unsaved or os.path.exists(path)

    def is_file(self, path: str) -> bool:
        return path in self._overlay or os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path) or (path in self._unsaved and path not in self._overlay)

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)

    def is_executable(self, path: str) -> bool:
        return self.is_file(path) and os.access(path, os.X_OK)

    def is_locked(self, folder: str) -> bool:
        """Whether a folder is there, but closed to us."""
        return os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK)

    def is_same(self, path: str, other: str) -> bool:
        """Also through a link, or on a file system that ignores case."""
        if path == other:
            return True
        first = self.status(other)
        second = first and self.status(path)
        return bool(first and second and os.path.samestat(first, second))

    def real(self, path: str) -> str:
        if path not in self._real_paths:
            self._real_paths[path] = path if "\0" in path or len(path) > _LONGEST_PATH else os.path.realpath(path)
        return self._real_paths[path]

    def repository(self, folder: str) -> str | None:
        """The git checkout that a folder is in."""
        return next((up for up in ancestors(folder) if self.exists(os.path.join(up, ".git"))), None)

    def program(self, name: str) -> str | None:
        """Where PATH finds a program."""
        return shutil.which(name)


def _entry(found: os.DirEntry[str]) -> Entry:
    if not found.is_symlink():
        return Entry(found.name, found.path, found.is_file(), found.is_dir())
    is_dangling = not os.path.lexists(os.path.realpath(found))
    return Entry(found.name, found.path, os.path.isfile(found), os.path.isdir(found), True, is_dangling)


def _read_file(path: str, most: int) -> bytes | None:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            raise ParseError(Source(path).span(), "this is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise LimitError.of(path, "it is a pipe, socket or device, not a regular file")
        if os.path.basename(os.path.realpath(path) if os.path.islink(path) else path) in _NEVER_OPENED:
            raise LimitError.of(path, "it leads to Codex's credentials or history, which codexlint never opens")
        # Files under /proc claim to be empty, and some never end: so read no more than the claim.
        with open(path, "rb") as file:
            return file.read(min(status.st_size, most))
    except (FileNotFoundError, NotADirectoryError, ValueError):  # a path from a config file may hold a NUL
        return None
    except OSError as error:
        raise LimitError.of(path, f"it cannot be read ({error.strerror})") from None


def _decoded(path: str, data: bytes, *, lossy: bool) -> str:
    try:
        return data.decode(errors="replace" if lossy else "strict")
    except UnicodeDecodeError as error:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            place, problem = Source(path).span(), "the file is UTF-16, not UTF-8"
        else:
            at = len(data[: error.start].decode())
            place, problem = Source(path, data.decode(errors="replace")).span(at, at + 1), "the file is not UTF-8"
        raise EncodingError(place, problem, advice="save it as UTF-8") from None
