"""Questions to git. None of them runs anything that a repository's own configuration names."""

import os
import shutil
import subprocess

_TIMEOUT = 30  # seconds
# A partial clone fetches what it lacks, through a program of its own choice.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}


class GitError(Exception):
    """git is missing, failed or took too long."""


def git(repository: str, *arguments: str, cwd: str | None = None) -> bytes:
    # Windows would look in the working folder first, and that is the repository's.
    places = (os.path.join(folder, "git") for folder in os.get_exec_path() if os.path.isabs(folder))
    program = next(filter(None, (shutil.which(place + ".exe" * (os.name == "nt")) for place in places)), None)
    if program is None:
        raise GitError("git is not installed")
    options = [f"--git-dir={os.path.join(repository, '.git')}", f"--work-tree={repository}", "-c", "core.fsmonitor="]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            [program, "--no-pager", *options, *arguments],
            cwd=cwd or repository,
            env=inherited | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT,
            check=True,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError):
        raise GitError(f"git {arguments[0]} failed") from None


def ignored_paths(repository: str, folder: str) -> set[str]:
    """What `.gitignore` covers below a folder. A folder is named only if git tracks nothing in it."""
    query = ("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-per-directory=.gitignore")
    names = os.fsdecode(git(repository, *query, cwd=folder)).split("\0")
    return {os.path.normpath(os.path.join(folder, name)) for name in names} - {folder}


def is_tracked(repository: str, path: str) -> bool:
    name = f":(literal){os.path.relpath(path, repository)}"
    return bool(git(repository, "ls-files", "-z", "--recurse-submodules", "--", name))
