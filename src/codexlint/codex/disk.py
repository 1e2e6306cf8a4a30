"""The one place that reads the disk. Unsaved buffers and unwritten fixes lie over it."""

import codecs
import os
import shutil
import stat
from collections.abc import Callable, Mapping
from functools import lru_cache

from codexlint.codex import chezmoi
from codexlint.codex.file_system import Entry as Entry
from codexlint.codex.file_system import FileSystem
from codexlint.codex.private_files import is_private
from codexlint.syntax.source import EncodingError, LimitError, ParseError, Source
from codexlint.syntax.tree import Document

MAX_FILE_BYTES = 1024 * 1024
_ABSENT = (FileNotFoundError, NotADirectoryError, ValueError)  # a path from a config file may hold a NUL


@lru_cache(maxsize=4096)
def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


@lru_cache(maxsize=4096)
def _parent(path: str) -> str:
    return os.path.dirname(path)


def ancestors(folder: str) -> list[str]:
    """A folder and all above it, nearest first."""
    found = [folder]
    while (parent := _parent(found[-1])) != found[-1]:
        found.append(parent)
    return found


class Disk:
    """One look at the file system. Make a new one to see changes.

    `overlay` holds texts that stand in for files. A file that is as `earlier` read it is not parsed again.
    In chezmoi's copy of a home, files answer to the names that they will have.
    """

    def __init__(
        self,
        overlay: Mapping[str, str] | None = None,
        *,
        earlier: "Disk | None" = None,
        files: FileSystem | None = None,
    ) -> None:
        self.overlay = dict(overlay or {})
        self.sources: dict[str, Source] = {}  # every file read as text so far
        self.unchecked: dict[tuple[str, str], LimitError] = {}  # what could not be read or listed in full
        self.looked_at: set[str] = set()  # every path that was asked about, missing ones too
        self._files = files or FileSystem()
        self._reusable = dict(earlier.sources) if earlier else {}
        # A buffer may never have been saved, and its folders never made.
        self._unsaved = {place for path in self.overlay for place in ancestors(path)}
        self._listings: dict[str, list[Entry]] = {}
        self._statuses: dict[str, os.stat_result | None] = {}
        self._real_paths: dict[str, str] = {}
        self._refusals: dict[str, ParseError] = {}

    @property
    def mounted_at(self) -> str | None:
        """The folder whose files come from a git revision or from another folder."""
        return self._files.root

    def with_overlay(self, overlay: Mapping[str, str]) -> "Disk":
        """A fresh look, with more texts laid over it."""
        disk = Disk({**self.overlay, **overlay}, files=self._files)
        disk._reusable = {**self._reusable, **self.sources}
        return disk

    def ignore_case(self) -> None:
        """From now on, find files as a disk on Windows or macOS would."""
        from codexlint.codex.caseless import Caseless

        if not isinstance(self._files, Caseless):
            self._files = Caseless(self._files)
            for answers in (self._listings, self._statuses, self._real_paths):
                answers.clear()

    def report_unchecked(self, error: LimitError) -> None:
        """Have `file-not-checked` report something. `read`, `document` and `entries` do this by themselves."""
        self.unchecked.setdefault((error.span.path, error.message), error)

    def read(self, path: str, *, lossy: bool = False, limit: int = MAX_FILE_BYTES) -> Source | None:
        """A file's text, or None if nothing is there. Raises ParseError for what is not UTF-8 text, unless `lossy`."""
        path = self._stored(path)
        if path in self._refusals and not lossy:
            raise self._refusals[path].with_traceback(None)
        if path not in self.sources:
            try:
                if (data := self.read_bytes(path, limit)) is None:
                    return None
                text, known = _decoded(path, data, lossy=lossy), self._reusable.get(path)
                self.sources[path] = known if known and known.text == text else Source(path, text)
            except ParseError as error:
                self._refusals[path] = error
                if isinstance(error, LimitError):
                    self.report_unchecked(error)
                raise
        return self.sources[path]

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """Raises LimitError for whatever cannot or must not be read."""
        data = self._first_bytes(self._stored(path), limit + 1)
        if data and len(data) > limit:
            raise LimitError.of(path, f"it is larger than the limit of {limit // 1024**2} MiB")
        return data

    def document(self, path: str, parse: Callable[[Source], Document], limit: int = MAX_FILE_BYTES) -> Document | None:
        try:
            source = self.read(path, limit=limit)
        except ParseError as error:
            return Document.empty(error.span.source, error)
        document = parse(source) if source else None
        for found in document.errors if document else ():
            if isinstance(found, LimitError):
                self.report_unchecked(found)
        return document

    def text(self, path: str) -> str:
        """The text of a small file whose faults are not ours to report, such as `.git`."""
        try:
            return (self.read_bytes(path) or b"").decode(errors="replace")
        except ParseError:
            return ""

    def head(self, path: str) -> bytes:
        """The first bytes of a file as it is saved. It may be of any size."""
        try:
            return self._saved_bytes(self._stored(path), 256) or b""
        except ParseError:
            return b""

    def entries(self, folder: str) -> list[Entry]:
        """What a folder holds, in the byte order of the names. Empty if it is missing or cannot be listed."""
        folder = self._stored(folder)
        if folder not in self._listings:
            self.looked_at.add(folder)
            try:
                found = self.scan(folder)
            except LimitError as error:
                self.report_unchecked(error)
                found = []
            self._listings[folder] = sorted(found, key=lambda entry: os.fsencode(entry.name))
        return self._listings[folder]

    def scan(self, folder: str) -> list[Entry]:
        """`entries` in any order and not remembered, for walking a large tree. Raises LimitError."""
        try:
            found = self._files.scan(folder)
        except _ABSENT:
            found = []
        except OSError as error:
            raise LimitError.of(folder, f"it cannot be listed ({error.strerror})") from None
        if folder in self._unsaved:
            saved = {entry.path for entry in found}
            inner = (path for path in self._unsaved - saved if os.path.dirname(path) == folder != path)
            found += (Entry(os.path.basename(at), at, at in self.overlay, at not in self.overlay) for at in inner)
        if chezmoi.source_folder(folder):
            return [entry._replace(name=chezmoi.target_name(entry.name)) for entry in found]
        return found

    def status(self, path: str) -> os.stat_result | None:
        if path not in self._statuses:
            self.looked_at.add(path)
            try:
                self._statuses[path] = self._files.status(self._stored(path))
            except (OSError, ValueError):
                self._statuses[path] = None
        return self._statuses[path]

    def size(self, path: str) -> int:
        path = self._stored(path)
        if path in self.overlay:
            return len(self.overlay[path].encode(errors="surrogateescape"))
        return self._files.size(path) if self.status(path) else 0

    def exists(self, path: str) -> bool:
        return path in self._unsaved or self.status(path) is not None

    def is_file(self, path: str) -> bool:
        return path in self.overlay or stat.S_ISREG(self._mode(path))

    def is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path)) or (path in self._unsaved and path not in self.overlay)

    def is_link(self, path: str) -> bool:
        return self._files.is_link(self._stored(path))

    def is_executable(self, path: str) -> bool:
        path = self._stored(path)
        is_marked = chezmoi.source_folder(path) is not None and chezmoi.is_executable(os.path.basename(path))
        return self.is_file(path) and (is_marked or self._files.is_executable(path))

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
            self._real_paths[path] = self._files.real(self._stored(path))
        return self._real_paths[path]

    def as_listed(self, path: str) -> str:
        """A path in the letter case that its folders list. On a disk that ignores case, any other also opens it."""
        folder, name = os.path.split(path)
        if not name:
            return path
        if name != name.swapcase() and self.is_same(path, os.path.join(folder, name.swapcase())):
            listed = [entry.name for entry in self.entries(folder) if entry.name.casefold() == name.casefold()]
            name = listed[0] if len(listed) == 1 else name
        return os.path.join(self.as_listed(folder), name)

    def repository(self, folder: str) -> str | None:
        """The git checkout that a folder is in."""
        markers = (os.path.join(up, ".git") for up in ancestors(folder))
        # Codex's sandbox leaves an empty `.git` in each writable folder while a command runs.
        found = (one for one in markers if self.is_file(one) or self.is_file(os.path.join(one, "HEAD")))
        return next(map(os.path.dirname, found), None)

    def program(self, name: str, search_path: str | None = None) -> str | None:
        """Where PATH finds a program."""
        return shutil.which(name, path=search_path)

    def _mode(self, path: str) -> int:
        status = self.status(path)
        return status.st_mode if status else 0

    def _stored(self, path: str) -> str:
        """Where a file really is: in chezmoi's copy of a home, its name may carry attributes."""
        if chezmoi.source_folder(path) in (None, path) or path in self.overlay:
            return path
        folder, name = os.path.split(path)
        named = (entry.path for entry in self.entries(folder) if entry.name == name)
        return next(named, os.path.join(self._stored(folder), name))

    def _first_bytes(self, path: str, most: int) -> bytes | None:
        if path in self.overlay:
            return self.overlay[path].encode(errors="surrogateescape")
        return self._saved_bytes(path, most)

    def _saved_bytes(self, path: str, most: int) -> bytes | None:
        self.looked_at.add(path)
        try:
            status = self._files.status(path)
            if stat.S_ISDIR(status.st_mode):
                raise ParseError(Source(path).span(), "this is a folder, not a file")
            if not stat.S_ISREG(status.st_mode):
                raise LimitError.of(path, "it is a pipe, socket or device, not a regular file")
            if is_private(self.real(path), status):
                raise LimitError.of(path, "it leads to credentials, a transcript or a log, which codexlint never opens")
            return self._files.read(path, most)
        except _ABSENT:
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
