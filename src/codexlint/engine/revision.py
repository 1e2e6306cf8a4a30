"""A git revision or another folder, laid over a tree at the same paths."""

import errno
import os
import stat
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol, TypeVar

from codexlint.codex.disk import ancestors, is_within
from codexlint.codex.file_system import Entry, FileSystem
from codexlint.git import Blobs, GitError, git

_MAX_LINKS = 40
_SUBMODULE = 0o160000

_Answer = TypeVar("_Answer")


class Tree(Protocol):
    """Paths are those of the tree that this stands in for. No link is followed, and failures raise OSError."""

    def status(self, path: str) -> os.stat_result: ...
    def size(self, path: str) -> int: ...
    def names(self, folder: str) -> list[str]: ...
    def read(self, path: str, most: int) -> bytes: ...
    def link_target(self, path: str) -> str: ...


class FolderTree(NamedTuple):
    root: str
    folder: str  # what is shown at `root`

    def status(self, path: str) -> os.stat_result:
        return os.lstat(self._stored(path))

    def size(self, path: str) -> int:
        return self.status(path).st_size

    def names(self, folder: str) -> list[str]:
        return os.listdir(self._stored(folder))

    def read(self, path: str, most: int) -> bytes:
        return FileSystem().read(self._stored(path), most)

    def link_target(self, path: str) -> str:
        return os.readlink(self._stored(path))

    def _stored(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.relpath(path, self.root)))


class MovedTree:
    """A tree with some folders under new paths. The old paths are not listed, but what names one still finds it."""

    def __init__(self, tree: Tree, moves: dict[str, str]) -> None:
        self.tree = tree
        self.moves = moves  # the old path of each, by its new one
        self._gone = _by_folder(moves.values())
        self._come = _by_folder(up for new in moves for up in ancestors(new)[:-1])

    def status(self, path: str) -> os.stat_result:
        if self._is_new_parent(path):
            return os.stat_result((stat.S_IFDIR, hash(path), -2, 1, 0, 0, 0, 0, 0, 0))
        return self.tree.status(self._stored(path))

    def size(self, path: str) -> int:
        return 0 if self._is_new_parent(path) else self.tree.size(self._stored(path))

    def names(self, folder: str) -> list[str]:
        stored = self._stored(folder)
        names = {*self._come.get(folder, ()), *(() if self._is_new_parent(folder) else self.tree.names(stored))}
        return [*names.difference(self._gone.get(stored, ()))]

    def read(self, path: str, most: int) -> bytes:
        return self.tree.read(self._stored(path), most)

    def link_target(self, path: str) -> str:
        return self.tree.link_target(self._stored(path))

    def _stored(self, path: str) -> str:
        new = next((folder for folder in ancestors(path) if folder in self.moves), None)
        return path if new is None else self.moves[new] + path[len(new) :]

    def _is_new_parent(self, path: str) -> bool:
        if path not in self._come:
            return False
        try:
            self.tree.status(path)
        except OSError:
            return True
        return False


def _by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {}
    for folder, name in map(os.path.split, paths):
        names.setdefault(folder, set()).add(name)
    return names


class _Object(NamedTuple):
    blobs: Blobs
    name: str
    mode: int
    number: int  # stands in for an inode


class RevisionTree:
    """Raises GitError if there is no such revision. Files are fetched from git as they are read."""

    def __init__(self, repository: str, revision: str) -> None:
        self._objects: dict[str, _Object] = {repository: _Object(Blobs(repository), "", stat.S_IFDIR, 0)}
        self._names: dict[str, list[str]] = {}
        self._contents: dict[str, bytes] = {}
        name = git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        self._add(repository, name.decode().strip())

    def status(self, path: str) -> os.stat_result:
        found = self._object(path)
        return os.stat_result((found.mode, found.number, -1, 1, 0, 0, 0, 0, 0, 0))

    def size(self, path: str) -> int:
        found = self._object(path)
        return 0 if stat.S_ISDIR(found.mode) else _ask(found.blobs.size, found.name)

    def names(self, folder: str) -> list[str]:
        self._object(folder)
        return self._names.get(folder, [])

    def read(self, path: str, most: int) -> bytes:
        if path not in self._contents:
            found = self._object(path)
            self._contents[path] = _ask(found.blobs.read, found.name)
        data = self._contents[path][:most]
        # git writes CRLF as it checks these out: on Windows by default, and elsewhere by a usual `.gitattributes`.
        may_differ = os.name == "nt" or path.endswith((".ps1", ".cmd", ".bat"))
        if may_differ and os.path.isfile(path) and not os.path.islink(path):
            checked_out = FileSystem().read(path, most)
            return checked_out if checked_out.replace(b"\r\n", b"\n") == data else data
        return data

    def link_target(self, path: str) -> str:
        return os.fsdecode(self.read(path, 4096))

    def _add(self, repository: str, tree: str) -> None:
        blobs = Blobs(repository)
        for row in os.fsdecode(git(repository, "ls-tree", "-r", "-t", "-z", tree)).split("\0")[:-1]:
            fields, _, inner = row.partition("\t")
            mode, name = int(fields.split()[0], 8), fields.split()[2]
            path = os.path.join(repository, *inner.split("/"))
            shown = stat.S_IFDIR if mode == _SUBMODULE else mode
            self._objects[path] = _Object(blobs, name, shown, len(self._objects))
            self._names.setdefault(os.path.dirname(path), []).append(os.path.basename(path))
            if mode == _SUBMODULE:
                try:
                    self._add(path, name)
                except GitError:  # it is not checked out; if it is, all that it holds now counts as new
                    continue

    def _object(self, path: str) -> _Object:
        if path not in self._objects:
            raise FileNotFoundError(errno.ENOENT, "the base has no such file", path)
        return self._objects[path]


def _ask(question: Callable[[str], _Answer], name: str) -> _Answer:
    try:
        return question(name)
    except GitError:
        raise OSError(errno.EIO, "this clone lacks the base's version") from None


class Mounted(FileSystem):
    """This machine's files, with a tree in place of those below `root`. `.git` stays as it is."""

    root: str

    def __init__(self, root: str, tree: Tree) -> None:
        self.root = root
        self._tree = tree
        self._resolved: dict[str, str] = {}

    def status(self, path: str) -> os.stat_result:
        real = self._resolve(path)
        return self._tree.status(real) if self._holds(real) else super().status(real)

    def size(self, path: str) -> int:
        real = self._resolve(path)
        return self._tree.size(real) if self._holds(real) else super().size(real)

    def scan(self, folder: str) -> list[Entry]:
        real = self._resolve(folder)
        names = self._tree.names(real) if self._holds(real) else os.listdir(real)
        kept = [".git"] if os.path.lexists(os.path.join(real, ".git")) else []
        return [self._entry(name, folder, real) for name in {*names, *kept}]

    def read(self, path: str, most: int) -> bytes:
        real = self._resolve(path)
        return self._tree.read(real, most) if self._holds(real) else super().read(real, most)

    def real(self, path: str) -> str:
        try:
            return self._resolve(path)
        except OSError:
            return path

    def is_link(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return self._link_target(os.path.join(self.real(folder), name)) is not None

    def is_executable(self, path: str) -> bool:
        real = self.real(path)
        return bool(self._mode(real) & stat.S_IXUSR) if self._holds(real) else super().is_executable(real)

    def _holds(self, path: str) -> bool:
        return is_within(path, self.root) and ".git" not in path[len(self.root) :].split(os.sep)

    def _entry(self, name: str, folder: str, real_folder: str) -> Entry:
        real = os.path.join(real_folder, name)
        is_link = self._link_target(real) is not None
        mode = self._tree.status(real).st_mode if self._holds(real) and not is_link else self._mode(real)
        return Entry(name, os.path.join(folder, name), stat.S_ISREG(mode), stat.S_ISDIR(mode), is_link, not mode)

    def _mode(self, path: str) -> int:
        try:
            return self.status(path).st_mode
        except (OSError, ValueError):
            return 0

    def _link_target(self, path: str) -> str | None:
        try:
            if not self._holds(path):
                return os.readlink(path)
            return self._tree.link_target(path) if stat.S_ISLNK(self._tree.status(path).st_mode) else None
        except (OSError, ValueError):
            return None

    def _resolve(self, path: str) -> str:
        """`os.path.realpath`, with the links that the tree has."""
        folder, name = os.path.split(path)
        real, pending = (self._resolved[folder], [name]) if folder in self._resolved else (os.getcwd(), _steps(path))
        links = 0
        while pending:
            step = os.path.normpath(os.path.join(real, pending.pop()))
            if (target := self._link_target(step)) is None:
                real = step
            elif (links := links + 1) > _MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
            else:
                pending += _steps(target)
        self._resolved[path] = real
        return real


def _steps(path: str) -> list[str]:
    """The parts of a path, last first."""
    steps = []
    while (parts := os.path.split(path))[0] != path:
        path = parts[0]
        steps.append(parts[1])
    return [*steps, path]
