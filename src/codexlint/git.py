"""Questions to git. None of them runs anything that a repository's own configuration names."""

import os
import shutil
import subprocess
import threading
import weakref
from collections.abc import Sequence

_TIMEOUT = 30  # seconds
# A partial clone fetches what it lacks, through a program of its own choice.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}


class GitError(Exception):
    """git is missing, failed or took too long."""


def git(repository: str, *arguments: str, cwd: str | None = None) -> bytes:
    with _start(repository, arguments, cwd) as process:
        try:
            output, _ = process.communicate(timeout=_TIMEOUT)
        except subprocess.TimeoutExpired:
            process.kill()
            raise GitError(f"git {arguments[0]} took too long") from None
    if process.returncode:
        raise GitError(f"git {arguments[0]} failed")
    return output


class Blobs:
    """The files of a repository by their hashes. git stays running: a start for each file would take seconds."""

    def __init__(self, repository: str) -> None:
        self._repository = repository
        self._running: dict[tuple[int, str], subprocess.Popen[bytes]] = {}  # a worker must not share its parent's

    def __reduce__(self) -> tuple[object, ...]:
        return Blobs, (self._repository,)

    def size(self, name: str) -> int:
        return self._ask("--batch-check", name)[0]

    def read(self, name: str) -> bytes:
        return self._ask("--batch", name)[1]

    def _ask(self, option: str, name: str) -> tuple[int, bytes]:
        key = os.getpid(), option
        if key not in self._running or self._running[key].poll() is not None:
            self._running[key] = _start(self._repository, ("cat-file", f"{option}=%(objectsize)"))
            weakref.finalize(self, _stop, self._running[key])
        process = self._running[key]
        assert process.stdin
        assert process.stdout
        watchdog = threading.Timer(_TIMEOUT, process.kill)
        watchdog.start()
        try:
            os.write(process.stdin.fileno(), f"{name}\n".encode())
            size = int(process.stdout.readline())  # or the name and "missing"
            if option == "--batch-check":
                return size, b""
            content = process.stdout.read(size)
            if process.stdout.read(1) == b"\n":
                return size, content
        except (OSError, ValueError):
            pass
        finally:
            watchdog.cancel()
        raise GitError("git cat-file failed")


def _start(repository: str, arguments: Sequence[str], cwd: str | None = None) -> subprocess.Popen[bytes]:
    # Windows would look in the working folder first, and that is the repository's.
    places = (os.path.join(folder, "git") for folder in os.get_exec_path() if os.path.isabs(folder))
    program = next(filter(None, (shutil.which(place + ".exe" * (os.name == "nt")) for place in places)), None)
    if program is None:
        raise GitError("git is not installed")
    options = [f"--git-dir={os.path.join(repository, '.git')}", f"--work-tree={repository}", "-c", "core.fsmonitor="]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.Popen(
            [program, "--no-pager", *options, *arguments],
            cwd=cwd or repository,
            env=inherited | _ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except (OSError, ValueError):
        raise GitError(f"git {arguments[0]} failed") from None


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def ignored_paths(repository: str, folder: str) -> set[str]:
    """What `.gitignore` covers below a folder. A folder is named only if git tracks nothing in it."""
    query = ("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-per-directory=.gitignore")
    names = os.fsdecode(git(repository, *query, cwd=folder)).split("\0")
    return {os.path.normpath(os.path.join(folder, name)) for name in names} - {folder}


def is_tracked(repository: str, path: str) -> bool:
    name = f":(literal){os.path.relpath(path, repository)}"
    return bool(git(repository, "ls-files", "-z", "--recurse-submodules", "--", name))
