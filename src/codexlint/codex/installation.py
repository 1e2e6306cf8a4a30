"""Which release of Codex is installed. It is found from files, and never run."""

import json
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch

from codexlint.codex.disk import Disk, ancestors
from codexlint.syntax.source import LimitError

_PACKAGE = os.path.join("node_modules", "@openai", "codex")
_VERSION = r"\d+\.\d+\.\d+"
_VERSION_IN_PATH = rf"(?:codex|standalone[\\/]releases)[\\/@-](?:rust-)?v?({_VERSION})"
_LARGEST_SHIM = 16 * 1024
_DESKTOP_APPS = ("Codex.app", "ChatGPT.app")
_EDITOR_FOLDERS = (".vscode", ".vscode-server", ".vscode-insiders", ".cursor", ".cursor-server", ".windsurf")


def installed_version(disk: Disk) -> str | None:
    """That of the `codex` on PATH. With none there, that of the desktop app or of an editor's extension."""
    program = disk.program("codex")
    places = _behind(program, disk) if program else _bundled(os.path.expanduser("~"), disk)
    return next(filter(None, (_version_at(place, disk) for place in places)), None)


def installed_folder(disk: Disk) -> str | None:
    """The folder with the native program of the `codex` on PATH. None behind a shim, which may start any."""
    program = disk.program("codex")
    if program is None or not _version_at(real := disk.real(program), disk):
        return None
    scope = next((folder for folder in ancestors(real) if os.path.basename(folder) == "@openai"), None)
    return scope or os.path.dirname(real)  # npm keeps the native program in a package of its own


def _behind(program: str, disk: Disk) -> Iterator[str]:
    """The files that a program may be, or may be a shim for."""
    folder, real = os.path.dirname(program), disk.real(program)
    yield real
    yield os.path.join(folder, _PACKAGE, "package.json")  # npm on Windows
    if os.path.basename(real).startswith("volta"):
        package = os.path.join(os.path.dirname(folder), "tools", "image", "packages", "@openai", "codex")
        yield from (os.path.join(package, lib, _PACKAGE, "package.json") for lib in ("lib", ""))
    elif os.path.basename(folder) == "shims":
        yield from _only_installed(os.path.join(os.path.dirname(folder), "installs"), disk)
    elif disk.size(real) < _LARGEST_SHIM and (
        target := re.search(r"""[^\s"']*@openai[\\/]codex[\\/]""", disk.text(real))
    ):
        path = re.sub(r"^(\$basedir|%~?dp0%?)[\\/]?", "", target[0]).replace("\\", "/")  # pnpm's script
        yield os.path.join(os.path.dirname(real), path, "package.json")


def _only_installed(installs: str, disk: Disk) -> list[str]:
    """Below mise's or asdf's folder. Their own configuration chooses between releases, so several tell nothing."""
    patterns = (["*codex", "*"], ["node*", "*", "lib", "node_modules", "@openai", "codex"])
    folders = (path for pattern in patterns for path in _matching(installs, pattern, disk))
    places = [os.path.join(disk.real(folder), "package.json") for folder in folders]
    return places if len({_version_at(place, disk) for place in places} - {None}) == 1 else []


def _bundled(user_home: str, disk: Disk) -> Iterator[str]:
    for applications in ("/Applications", os.path.join(user_home, "Applications")):
        for app in _DESKTOP_APPS:
            yield from _manifests(os.path.join(applications, app, "Contents", "Resources"), disk)
    for editor in _EDITOR_FOLDERS:
        extensions = _matching(os.path.join(user_home, editor, "extensions"), ["openai.chatgpt-*"], disk)
        if extensions:  # an editor keeps old versions of an extension for a while
            newest = max(extensions, key=lambda path: list(map(int, re.findall(r"\d{1,12}", os.path.basename(path)))))
            yield from _manifests(os.path.join(newest, "bin"), disk)


def _manifests(folder: str, disk: Disk) -> list[str]:
    return [*_matching(folder, ["codex-package.json"], disk), *_matching(folder, ["*", "codex-package.json"], disk)]


def _matching(folder: str, patterns: list[str], disk: Disk) -> list[str]:
    """The paths below a folder whose parts match the patterns."""
    paths = [folder]
    for pattern in patterns:
        try:
            paths = sorted(entry.path for path in paths for entry in disk.scan(path) if fnmatch(entry.name, pattern))
        except LimitError:
            return []
    return paths


def _version_at(path: str, disk: Disk) -> str | None:
    """From a manifest beside or above a file, else from the name of a folder."""
    for folder in ancestors(os.path.dirname(path))[:4]:
        for name in ("codex-package.json", "package.json"):
            match _json(os.path.join(folder, name), disk):
                case {"version": str(version), **rest} if name != "package.json" or _is_codex(rest.get("name")):
                    if number := re.match(_VERSION, version):
                        return number[0]
    in_path = re.search(_VERSION_IN_PATH, path)
    return in_path[1] if in_path else None


def _is_codex(package: object) -> bool:
    return bool(re.fullmatch(r"@openai/codex[\w-]*", str(package)))


def _json(path: str, disk: Disk) -> object:
    try:
        return json.loads(disk.text(path))
    except (ValueError, RecursionError):
        return None
