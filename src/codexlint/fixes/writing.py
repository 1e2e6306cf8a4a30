"""The one place that writes files: atomically, and never over something that we have not seen."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator

from codexlint.errors import CannotRunError


def replace_file(path: str, text: str, *, expected: str | None = None) -> None:
    """Write through any link, keeping the mode and owner. With `expected`, only if that is what the file holds."""
    real = os.path.realpath(path)
    with _staged(path, real, text) as staged:
        if os.path.exists(real):
            _take_over(path, real, staged)
        if expected is not None:
            with open(real, "rb") as current:
                if current.read() not in (expected.encode(), text.encode()):
                    raise CannotRunError(f"{path} was not written: it changed after it was read; run again")
        os.replace(staged, real)


def create_file(path: str, text: str) -> None:
    """Make a new file, whole or not at all. It fails if the name is taken."""
    with _staged(path, path, text, make_folder=True) as staged:
        os.link(staged, path)


@contextlib.contextmanager
def _staged(path: str, real: str, text: str, *, make_folder: bool = False) -> Iterator[str]:
    """A complete copy beside the file, under a name that Codex does not load."""
    staged = None
    try:
        if make_folder:
            os.makedirs(os.path.dirname(real), exist_ok=True)
        handle, staged = tempfile.mkstemp(dir=os.path.dirname(real), prefix=".codexlint-", suffix=".tmp")
        with open(handle, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(handle)
        umask = os.umask(0)
        os.umask(umask)
        os.chmod(staged, 0o666 & ~umask if not os.path.exists(real) else 0o600)
        yield staged
    except OSError as error:
        raise CannotRunError(f"{path} was not written: {error.strerror}") from None
    finally:
        if staged and os.path.exists(staged):
            os.unlink(staged)


def _take_over(path: str, real: str, staged: str) -> None:
    status = os.stat(real)
    if not stat.S_ISREG(status.st_mode):
        raise CannotRunError(f"{path} was not written: it is not a regular file")
    if not status.st_mode & stat.S_IWUSR or not os.access(real, os.W_OK):
        raise CannotRunError(f"{path} was not written: it is read-only")
    if status.st_nlink > 1:
        raise CannotRunError(f"{path} was not written: that would cut its hard link")
    own = os.stat(staged)
    if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
        os.chown(staged, status.st_uid, status.st_gid)
    os.chmod(staged, stat.S_IMODE(status.st_mode))
