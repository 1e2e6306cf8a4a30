"""The scripts that a command line may run. Any word may name one, since no parser follows every wrapper."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup
from codexlint.syntax.source import Span

_PATH = r"[\w@+./\\-]+"
_SUFFIXES = tuple(f".{suffix}" for suffix in "sh bash zsh py js mjs cjs ts mts rb pl php lua ps1 cmd bat jq".split())  # noqa: SIM905
_COMMENT = r"(?m)^[ \t]*(?:#|//).*"
_IMPORT = r"(?m)^.{0,200}\b(?:import|require|require_relative|from)\b.{0,200}"
_MODULE_SUFFIXES = (".py", "/__init__.py", ".js", ".ts", ".rb")
_INSTALLED_FOLDERS = {"node_modules", ".venv", "venv", "dist", "build", "target"}
_MOST_SCRIPTS = 200  # of one hook


def scripts_named(words: Iterable[str], place: Span, setup: Setup, folders: Sequence[str] = ()) -> list[str]:
    """`place` is where the words are written, and `folders` are where a relative one may start, beside the usual."""
    layer, home = setup.layer_of(place.path), setup.invocation.codex_home
    if layer and layer.kind == "project":
        folders = [*folders, os.path.dirname(layer.folder), setup.boundary or layer.folder]
    elif layer and home:
        folders = [*folders, home, *filter(None, [setup.live_home])]
    names = (name for word in words for name in (word, *re.findall(_PATH, word)) if re.search(r"[./\\]", name))
    tails = (tail for name in names for tail in _tails(name))
    return [path for path in _paths(tails, folders) if _is_script(path, place, setup)]


def with_helpers(scripts: Iterable[str], place: Span, setup: Setup) -> list[str]:
    """With the scripts that these name or import from their own folders, and so on."""
    found = list(dict.fromkeys(scripts))
    for script in found:
        if len(found) < _MOST_SCRIPTS and _is_script(script, place, setup):
            folder = os.path.dirname(script)
            paths = _paths(_helper_names(setup.disk.text(script)), [folder])
            found += (one for one in paths if is_within(one, folder) and one not in found and setup.disk.is_file(one))
    return [script for script in found if _is_script(script, place, setup)]


def _tails(name: str) -> tuple[str, ...]:
    """What comes before the first slash may be a variable, a `~` or the output of a command."""
    tail = name.replace("\\", "/").partition("/")[2]
    return name, tail, tail.removeprefix(".codex/")


def _helper_names(text: str) -> Iterator[str]:
    text = re.sub(_COMMENT, "", text)
    for name in re.findall(_PATH, text):
        if name.endswith(_SUFFIXES):
            yield from _tails(name)
    for name in re.findall(_PATH, " ".join(re.findall(_IMPORT, text))):
        module = name if "/" in name else name.strip(".").replace(".", "/")
        yield from (module + suffix for suffix in _MODULE_SUFFIXES)


def _paths(names: Iterable[str], folders: Sequence[str]) -> list[str]:
    paths = (os.path.join(folder, name.replace("\\", "/")) for name in dict.fromkeys(names) for folder in folders)
    return list(dict.fromkeys(map(os.path.normpath, paths)))


def _is_script(path: str, place: Span, setup: Setup) -> bool:
    """Only the tree's or the user's own: what a package manager installs changes with each update."""
    is_users = setup.live_home is not None and not setup.in_project(place.path) and setup.layer_of(place.path)
    owners = [setup.live_home, setup.invocation.codex_home] if is_users else [setup.boundary]
    owner = next((folder for folder in owners if folder and is_within(path, folder)), None)
    if owner is None or not _INSTALLED_FOLDERS.isdisjoint(path[len(owner) :].split(os.sep)):
        return False
    if not setup.disk.is_file(path) or (not is_users and setup.is_foreign(path)):
        return False
    return path.endswith(_SUFFIXES) or ("." not in os.path.basename(path) and setup.disk.head(path).startswith(b"#!"))
