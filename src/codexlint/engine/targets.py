"""What a path on the command line stands for."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codexlint.codex.config.layers import LAYER_CONTENTS, profile_names
from codexlint.codex.disk import Disk, ancestors, is_within
from codexlint.codex.invocation import Invocation
from codexlint.codex.setup import Scope
from codexlint.engine.host import Host as Host
from codexlint.engine.walk import LAYER_NAMES, layer_folders
from codexlint.errors import CannotRunError
from codexlint.syntax.source import BOM
from codexlint.syntax.toml import parse_toml

_HOME_CONTENTS = ("auth.json", "history.jsonl", "version.json", "models_cache.json", ".sandbox_migration")
# Tables that Codex writes into the home's config, and into no other.
_HOME_TABLE = r"(?m)^\[(?:notice|marketplaces|tui\.model_availability_nux)[.\]]"


class Target(NamedTuple):
    """One tree to check, under each way of starting Codex that concerns it."""

    invocations: tuple[Invocation, ...]
    only: str | None = None  # show findings in this file or folder alone
    scope: Scope = Scope()


def find_targets(paths: Sequence[str], host: Host, disk: Disk, *, all_projects: bool = False) -> list[Target]:
    targets = [] if paths else [here(host, disk)]
    for written in paths:
        path = os.path.normpath(os.path.join(host.cwd, written))
        if not disk.exists(path) and not disk.is_link(path):
            raise CannotRunError(f"{written}: no such file or folder")
        found = _of_path(path, host, disk)
        if not found:
            raise CannotRunError(f"{written}: no Codex configuration here (looked for `.codex` folders and AGENTS.md)")
        targets += found
    if all_projects:
        targets += [_project(folder, host, disk) for folder in _trusted_folders(host, disk)]
    return list(dict.fromkeys(targets))


def here(host: Host, disk: Disk) -> Target:
    """What Codex started in the working folder would load."""
    folder = os.path.join(host.cwd, (host.arguments and host.arguments.cwd) or "")
    if not disk.is_folder(folder):
        raise CannotRunError(f"{folder}: no such folder, so Codex will not start there")
    return Target((host.invocation(disk, disk.real(folder))._replace(is_here=True),))


def home(host: Host, disk: Disk, copy: str | None = None) -> Target:
    base = host.invocation(disk)
    if copy:
        base = base._replace(codex_home=copy, is_copy=True)
    profiles = [] if host.profile or not base.codex_home else profile_names(base.codex_home, disk)
    scope = Scope(context=(host.system_dir,) if copy else ())
    return Target((base, *(base._replace(profile=name) for name in profiles)), scope=scope)


def tree_around(path: str, host: Host, disk: Disk) -> Target | None:
    """The tree that a file belongs to, if it is in a place where Codex looks."""
    for folder in ancestors(path)[1:]:
        inner = os.path.relpath(path, folder)
        if _is_layer(folder, host, disk):
            target = _of_layer(folder, host, disk)
            own = target.invocations[0].codex_home if _is_live_home(folder, host, disk) else None
            spelt = own or os.path.join(disk.real(os.path.dirname(folder)), os.path.basename(folder))
            return target._replace(only=os.path.join(spelt, inner))
        if re.fullmatch(r"AGENTS(\.override)?\.md|\.agents[\\/]skills[\\/].*", inner):
            is_users = folder == host.user_home and inner.startswith(".agents")
            target = home(host, disk) if is_users else _project(folder, host, disk)
            return target._replace(only=path if is_users else os.path.join(disk.real(folder), inner))
    return None


def _of_path(path: str, host: Host, disk: Disk) -> list[Target]:
    if not disk.is_folder(path):
        target = tree_around(path, host, disk) or _loose_file(path, host, disk)
        return [target] if target else []
    if _is_layer(path, host, disk):
        return [_of_layer(path, host, disk)]
    if os.path.basename(path) in ("rules", "agents", "skills") and (target := tree_around(path, host, disk)):
        return [target]
    return _below(path, host, disk)


def _below(top: str, host: Host, disk: Disk) -> list[Target]:
    folders = layer_folders(top, disk, honour_gitignore=host.honour_gitignore)
    names = {entry.name for entry in disk.entries(top)}
    is_named_home = host.role == "home" and ".codex" not in names
    if is_named_home or (not folders and host.role is None and _looks_like_a_layer(top, names, disk)):
        return [home(host, disk, copy=disk.real(top))]
    targets = []
    for folder in folders:
        parent = os.path.dirname(folder)
        # A clone must not get the user's home quoted or fixed by linking to it.
        is_borrowed = disk.is_link(folder) and parent != host.user_home and _is_live_home(folder, host, disk)
        targets.append(_project(parent, host, disk) if is_borrowed else _of_layer(folder, host, disk))
    if ".codex" not in names and names & {"AGENTS.md", "AGENTS.override.md", ".agents"}:
        targets.append(_project(top, host, disk))
    return targets


def _is_layer(folder: str, host: Host, disk: Disk) -> bool:
    return os.path.basename(folder) in LAYER_NAMES or folder == host.system_dir or _is_live_home(folder, host, disk)


def _is_live_home(folder: str, host: Host, disk: Disk) -> bool:
    return host.role != "project" and disk.is_same(folder, host.codex_home)


def _of_layer(folder: str, host: Host, disk: Disk) -> Target:
    if _is_live_home(folder, host, disk) or folder == host.system_dir:
        return home(host, disk)
    parent = os.path.dirname(folder)
    if host.role == "home" or (host.role is None and _is_plainly_a_home(folder, disk)):
        return home(host, disk, copy=os.path.join(disk.real(parent), os.path.basename(folder)))
    return _project(parent, host, disk)


def _project(folder: str, host: Host, disk: Disk) -> Target:
    cwd = disk.real(folder)
    start = host.invocation(disk, cwd)._replace(assume_trust=True)
    if disk.is_same(os.path.join(cwd, ".codex"), host.codex_home):
        # The home itself is to be read as a project, so it cannot also be the context.
        return Target((start._replace(codex_home=None),), scope=Scope(context=(host.system_dir,)))
    outer = tuple(os.path.join(above, ".codex") for above in ancestors(cwd)[1:])
    return Target((start,), scope=Scope(context=(*host.own_folders, *outer)))


def _loose_file(path: str, host: Host, disk: Disk) -> Target | None:
    """A file outside any tree, such as one to be installed later, is read as part of a copied home."""
    path = os.path.join(disk.real(os.path.dirname(path)), os.path.basename(path))
    folder, name = os.path.split(path)
    if os.path.basename(folder) in ("rules", "agents"):
        return home(host, disk, copy=os.path.dirname(folder))._replace(only=path)
    target = home(host, disk, copy=folder)._replace(only=path)
    if name.endswith(".rules"):
        return target._replace(invocations=(target.invocations[0]._replace(rules_files=(path,)),))
    return target if name.endswith("config.toml") or name == "hooks.json" else None


def _looks_like_a_layer(folder: str, names: set[str], disk: Disk) -> bool:
    """For a folder of any name. Many projects have a config.toml or an `agents` folder of their own."""
    if "codex" in os.path.basename(folder).lower() and ".git" not in names and names.intersection(LAYER_CONTENTS):
        return True
    has_rules = any(entry.name.endswith(".rules") for entry in disk.entries(os.path.join(folder, "rules")))
    marks = r"(?m)^(?:model|approval_policy|sandbox_mode) *=|^\[(?:mcp_servers|projects)\."
    return has_rules or bool(re.search(marks, disk.text(os.path.join(folder, "config.toml"))))


def _is_plainly_a_home(folder: str, disk: Disk) -> bool:
    parent = os.path.dirname(folder)
    if (
        os.path.basename(folder) != ".codex"
        or "dotfiles" in os.path.basename(disk.repository(parent) or parent).lower()
    ):
        return True
    if any(entry.name in _HOME_CONTENTS for entry in disk.entries(folder)):
        return True
    # Not parsed here: with many projects, that is the workers' job.
    config = disk.text(os.path.join(folder, "config.toml")).removeprefix(BOM)
    return bool(re.search(_HOME_TABLE, config)) or len(re.findall(r"(?m)^\[projects\.", config)) > 1


def _trusted_folders(host: Host, disk: Disk) -> Iterator[str]:
    config = disk.document(os.path.join(host.codex_home, "config.toml"), parse_toml)
    for folder, entry in config.root.table_at("projects").items() if config else ():
        is_project = os.path.isabs(folder) and disk.is_folder(folder) and not is_within(host.user_home, folder)
        if entry.value_at("trust_level") == "trusted" and is_project:
            yield folder
