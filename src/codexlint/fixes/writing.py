"""The one place that writes files. Whatever it will not or cannot write raises CannotRunError."""

import contextlib
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator

from codexlint.codex.disk import ancestors
from codexlint.codex.private_files import is_in_private_folder
from codexlint.errors import CannotRunError
from codexlint.fixes.links import Trees

_CONFIGURATION = (
    r"(?i).*\.(toml|rules)|(hooks|auth|plugin|marketplace|\.mcp|\.app|\.credentials)\.json|history\.jsonl"
    r"|AGENTS(\.override)?\.md|SKILL\.md|openai\.yaml|\.env|codexlint\.lock"
)
_CODEX_FOLDERS = (".codex", ".agents", ".codex-plugin")
_REPORT_SUFFIXES = (".json", ".sarif", ".txt", ".log")


def replace_file(path: str, text: str, trees: Trees, *, expected: str | None = None) -> None:
    """Write a file, keeping its mode, owner and attributes. With `expected`, only if that is what it holds."""
    with _reporting(path):
        real = _destination(path, trees)
        if not os.path.exists(real):
            if expected:
                raise _refusal(path, "it changed after it was read; run again")
            _create(real, text, 0o666)
            return
        _require_writable(path, real)
        with _staged(real, text) as staged:
            with open(real, "rb") as current:
                if expected is not None and current.read() not in (expected.encode(), text.encode()):
                    raise _refusal(path, "it changed after it was read; run again")
            _put_in_place(staged, real, text)


def create_file(path: str, text: str, trees: Trees, *, like: str | None = None) -> None:
    """Make a new file and its folders. Text that comes from the file `like` is no more readable than it was."""
    with _reporting(path):
        folder = _destination(os.path.dirname(path), trees)
        os.makedirs(folder, exist_ok=True)
        mode = os.stat(like).st_mode & 0o666 if like else 0o666
        _create(os.path.join(folder, os.path.basename(path)), text, mode)


def write_report(path: str, text: str, trees: Trees, files_read: Iterable[str], files_named: Iterable[str]) -> None:
    """Write a report or a baseline where the command line says, but never in place of configuration.

    `files_named` are those that the configuration only refers to, such as a hook's script or a prompt.
    """
    text = text.encode(errors="backslashreplace").decode()
    with _reporting(path):
        real = _destination(path, trees)
        if os.path.exists(path) and not os.path.isfile(path):  # /dev/stdout, or a pipe
            with open(path, "w", encoding="utf-8") as stream:
                stream.write(text)
            return
        in_use = files_read if real.endswith(_REPORT_SUFFIXES) else (*files_read, *files_named)
        is_in_use = os.path.exists(real) and real in map(os.path.realpath, filter(os.path.exists, in_use))
        if is_in_use or _is_configuration(path, trees) or _is_configuration(real, trees):
            raise _refusal(path, "it is configuration; name another file")
        if os.path.exists(real) and is_in_private_folder(real):
            raise _refusal(path, "it is one of Codex's transcripts or logs; name another file")
    replace_file(path, text, trees)


def _is_configuration(path: str, trees: Trees) -> bool:
    """By its name, or because it is in one of Codex's folders and is no earlier report: it may be a hook's script."""
    if re.fullmatch(_CONFIGURATION, os.path.basename(path)):
        return True
    nearby = ancestors(os.path.dirname(os.path.abspath(path)))[:2]
    is_codexs = any(folder == trees.live_home or os.path.basename(folder) in _CODEX_FOLDERS for folder in nearby)
    return is_codexs and os.path.exists(path) and not path.endswith(_REPORT_SUFFIXES)


def _destination(path: str, trees: Trees) -> str:
    if link := trees.link_on(path):
        raise _refusal(path, f"the checked tree holds the link {link}, which could lead anywhere")
    return os.path.realpath(path)


def _require_writable(path: str, real: str) -> None:
    status = os.stat(real)
    if not stat.S_ISREG(status.st_mode):
        raise _refusal(path, "it is not a regular file")
    if not status.st_mode & stat.S_IWUSR or not os.access(real, os.W_OK):
        raise _refusal(path, "it is read-only")
    if status.st_nlink > 1:
        raise _refusal(path, "that would cut its hard link")


def _create(path: str, text: str, mode: int) -> None:
    """It fails if the name is taken, even by a link, and leaves no half-written file."""
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        _fill(handle, text)
    except OSError:
        os.unlink(path)
        raise


@contextlib.contextmanager
def _staged(real: str, text: str) -> Iterator[str]:
    """A complete copy beside the file, under a name that Codex does not load."""
    import tempfile

    handle, staged = tempfile.mkstemp(dir=os.path.dirname(real), prefix=".codexlint-", suffix=".tmp")
    try:
        _fill(handle, text)
        yield staged
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(staged)


def _put_in_place(staged: str, real: str, text: str) -> None:
    if sys.platform == "linux":
        _copy_attributes(real, staged)
        os.replace(staged, real)
    else:  # Python cannot copy an access list here, so the file itself is rewritten, in the room that the copy took
        os.unlink(staged)
        _fill(os.open(real, os.O_WRONLY | getattr(os, "O_BINARY", 0)), text)


if sys.platform == "linux":

    def _copy_attributes(real: str, staged: str) -> None:
        """Linux keeps an access list as an extended attribute. The copy may have inherited one from its folder."""
        status, own = os.stat(real), os.stat(staged)
        if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
            os.chown(staged, status.st_uid, status.st_gid)
        wanted, inherited = _attributes(real), _attributes(staged)
        for name in inherited.keys() - wanted.keys():
            os.removexattr(staged, name)
        for name, value in wanted.items() - inherited.items():
            os.setxattr(staged, name, value)
        os.chmod(staged, stat.S_IMODE(status.st_mode))

    def _attributes(path: str) -> dict[str, bytes]:
        try:
            names = os.listxattr(path)
        except OSError:  # this disk has none
            return {}
        return {name: os.getxattr(path, name) for name in names}


def _fill(handle: int, text: str) -> None:
    with open(handle, "wb") as file:
        file.write(text.encode())
        file.truncate()
        file.flush()
        os.fsync(handle)


@contextlib.contextmanager
def _reporting(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(path, error.strerror or "it cannot be written") from None


def _refusal(path: str, reason: str) -> CannotRunError:
    return CannotRunError(f"{path} was not written: {reason}")
