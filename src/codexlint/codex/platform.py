"""The operating systems that Codex runs on, and what differs between them."""

import ntpath
import os
import posixpath
import re
import sys
from enum import StrEnum

PROGRAM_SUFFIXES = (".exe", ".cmd", ".bat", ".com")
"""What Windows adds to a program's name to find its file."""


class Platform(StrEnum):
    LINUX = "linux"
    MACOS = "macos"
    WINDOWS = "windows"

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def is_host(self) -> bool:
        """If not, this machine's programs and absolute paths say nothing about the one that Codex runs on."""
        return self is host_platform()

    @property
    def ignores_case(self) -> bool:
        """Whether its disks do, as they are formatted by default."""
        return self is not Platform.LINUX

    @property
    def shell(self) -> tuple[str, str]:
        """What Codex usually puts before the model's script. The path depends on the machine."""
        return _SHELLS[self]


_LABELS = {Platform.LINUX: "Linux", Platform.MACOS: "macOS", Platform.WINDOWS: "Windows"}
_SHELLS = {
    Platform.LINUX: ("/bin/bash", "-lc"),
    Platform.MACOS: ("/bin/zsh", "-lc"),
    Platform.WINDOWS: (r"C:\Program Files\PowerShell\7\pwsh.exe", "-Command"),
}


def host_platform() -> Platform:
    return {"win32": Platform.WINDOWS, "darwin": Platform.MACOS}.get(sys.platform, Platform.LINUX)


def system_folder() -> str:
    """Where this machine's administrator keeps Codex's configuration."""
    if host_platform() is Platform.WINDOWS:
        return os.path.join(os.environ.get("PROGRAMDATA", r"C:\ProgramData"), "OpenAI", "Codex")
    return "/etc/codex"


def program_name(written: str, platform: Platform) -> str:
    """The name by which rules know a program: on Windows, its file's name in lower case and without `.exe`."""
    if platform is not Platform.WINDOWS:
        return posixpath.basename(written)
    name = ascii_lower(ntpath.basename(written))
    return name[:-4] if name.endswith(PROGRAM_SUFFIXES) else name


def program_files(path: str, platform: Platform) -> tuple[str, ...]:
    """The files that a program's path may stand for."""
    return (path, *(path + suffix for suffix in PROGRAM_SUFFIXES)) if platform is Platform.WINDOWS else (path,)


def ascii_lower(text: str) -> str:
    """Where Codex ignores case on Windows, `É` is still not `é`."""
    return text.lower() if text.isascii() else re.sub("[A-Z]+", lambda letters: letters[0].lower(), text)
