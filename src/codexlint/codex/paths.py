"""Paths as configuration spells them: by the rules of the modelled platform, whichever machine this is."""

import ntpath
import os
import posixpath
import re
from typing import TypeVar

from codexlint.codex.platform import Platform, ascii_lower

T = TypeVar("T")


def resolve(written: str, folder: str, user_home: str, platform: Platform) -> str:
    """Where a path in a config file leads: `~` expands, variables do not, and the rest starts at the file's folder.

    The result is a path on this machine, unless it was written in full for another platform.
    """
    if is_absolute_on(written, platform) and not os.path.isabs(written):
        return normalise(written, platform)
    path = written.replace("\\", "/") if platform is Platform.WINDOWS else written
    if path == "~" or path.startswith("~/"):
        path = user_home + path[1:]
    return os.path.normpath(os.path.join(folder, path))


def normalise(path: str, platform: Platform) -> str:
    """Collapse `.`, `..` and doubled separators as text. Unlike POSIX, Codex gives two leading slashes no meaning."""
    return ntpath.normpath(path) if platform is Platform.WINDOWS else posixpath.normpath(path).replace("//", "/")


def spelt_for(path: str, platform: Platform) -> str:
    """A path that has forward slashes, with the separators that the platform would give it."""
    return path.replace("/", "\\") if platform is Platform.WINDOWS else path


def trust_key(path: str, platform: Platform) -> str:
    """The form in which a `[projects]` key is compared with a folder: exact, but on Windows without case."""
    return ascii_lower(path) if platform is Platform.WINDOWS else path


def by_trust_key(entries: dict[str, T], platform: Platform) -> dict[str, T]:
    """Of keys that differ only in case, the one in lower case wins on Windows, and else the first in byte order."""
    if platform is not Platform.WINDOWS:
        return entries
    winners_last = sorted(entries, key=lambda key: (key != trust_key(key, platform), key), reverse=True)
    return {trust_key(key, platform): entries[key] for key in winners_last}


def is_windows_path(written: str) -> bool:
    return bool(re.match(r"[A-Za-z]:[\\/]|\\\\", written))


def is_absolute_on(written: str, platform: Platform) -> bool:
    if platform is Platform.WINDOWS:
        return is_windows_path(written) or bool(re.match(r"//[^/\\]+[/\\][^/\\]", written))
    return written.startswith("/")


def is_absolute(written: str) -> bool:
    """Whether a path is absolute on some system."""
    return written.startswith("/") or is_windows_path(written)


def is_for_another_system(written: str, platform: Platform) -> bool:
    """Whether a path is absolute, but not on this platform."""
    return is_absolute(written) and not is_absolute_on(written, platform)


def is_anchored(written: str) -> bool:
    """Whether a path means the same from any folder, on some system."""
    return written == "~" or written.startswith(("~/", "~\\")) or is_absolute(written)
