"""Paths as configuration spells them. `rules` is `ntpath` or `posixpath`, so that both can be tested anywhere."""

import ntpath
import os
import re
from types import ModuleType


def resolve(written: str, folder: str, user_home: str, flavour: ModuleType = os.path) -> str:
    """Where a path in a config file leads: `~` expands, variables do not, and the rest starts at the file's folder."""
    if written == "~" or written.startswith(("~/", "~" + flavour.sep)):
        written = user_home + written[1:]
    return str(flavour.normpath(flavour.join(folder, written)))


def trust_key(path: str, flavour: ModuleType = os.path) -> str:
    """The form in which a `[projects]` key is compared with a folder: exact, but on Windows without case."""
    return path.removeprefix("\\\\?\\").lower() if flavour is ntpath else path


def is_windows_path(written: str) -> bool:
    return bool(re.match(r"[A-Za-z]:[\\/]|\\\\", written))


def is_for_another_system(written: str, flavour: ModuleType = os.path) -> bool:
    """Whether an absolute path is spelt for another kind of system than this one."""
    return written.startswith("/") if flavour is ntpath else is_windows_path(written)


def is_absolute(written: str) -> bool:
    """Whether a path is absolute on some system."""
    return written.startswith("/") or is_windows_path(written)


def is_anchored(written: str) -> bool:
    """Whether a path means the same from any folder, on some system."""
    return written == "~" or written.startswith(("~/", "~\\")) or is_absolute(written)
