"""What a path on the command line stands for."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codexlint.codex import chezmoi
from codexlint.codex.config.layers import LAYER_CONTENTS, PROFILE_SUFFIX, profile_names
from codexlint.codex.disk import Disk, ancestors, is_within
from codexlint.codex.instructions import NAMES
from codexlint.codex.invocation import Invocation
from codexlint.codex.plugins.markers import ships_plugins
from codexlint.codex.release import releases_for, table_versions
from codexlint.codex.setup import Setup
from codexlint.engine.homes import (
    config_in,
    has_home_contents,
    holds_a_home,
    is_among_dotfiles,
    is_layer_name,
    is_policy_file,
)
from codexlint.engine.host import POLICY_FILES, Host
from codexlint.engine.walk import walk
from codexlint.errors import CannotRunError
from codexlint.finding import Effect
from codexlint.syntax.source import LimitError, Skipped
from codexlint.syntax.toml import parse_toml

NO_HOME_ADVICE = "Start Codex once to create its home, set CODEX_HOME if it is elsewhere, or name a folder to check"
MAX_PROFILES = 100  # each is one more check of the whole home


class Target(NamedTuple):
    """One tree to check, under each way of starting Codex that concerns it."""

    invocations: tuple[Invocation, ...]
    only: str | None = None  # show findings in this file or folder alone
    context: tuple[str, ...] = ()  # folders that shape the tree, but are not themselves being checked
    limited: tuple[str, tuple[Effect, ...]] | None = None  # a folder, and the only effects that are reported in it
    is_policy: bool = False  # only whether Codex accepts the system folder is asked, and nothing suppresses the answer


def find_targets(paths: Sequence[str], host: Host, disk: Disk, *, all_projects: bool = False) -> list[Target]:
    """What the search has to skip is reported to the disk. So is a path that holds no configuration."""
    look = disk.with_overlay({})  # it also looks around the paths, where nothing is ours to report
    targets = [] if paths else _here_with_copies(host, look)
    places = []
    for written in paths:
        path = look.as_listed(host.locate(written, look))
        if not look.exists(path) and not look.is_link(path):
            advice = f". {NO_HOME_ADVICE}" if path == host.codex_home else ""
            raise CannotRunError(f"{written}: no such file or folder{advice}")
        found = _of_path(path, host, look)
        if not found and not host.allows_empty:
            advice = "" if look.is_folder(path) else "`--as home` reads any TOML file as a config"
            disk.report_unchecked(Skipped.of(path, "there is no Codex configuration there", advice))
        targets += found
        places.append(look.real(path))
    for folder in _trusted_folders(host, look) if all_projects else ():
        targets += [_project(folder, host, look), *_below(folder, host, look, projects_only=True)]
        places.append(look.real(folder))
    disk.sources.update(look.sources)
    for error in look.unchecked.values():
        if any(is_within(error.span.path, place) for place in places):
            disk.report_unchecked(error)
    if targets and look.entries(host.system_dir) and all(host.system_dir in target.context for target in targets):
        targets.append(_system_policy(host, look))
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
    if base.codex_home and len(profiles) > MAX_PROFILES:
        reason = f"it has more than {MAX_PROFILES} profiles; check the others with `--profile`"
        disk.report_unchecked(LimitError.of(base.codex_home, reason))
    invocations = (base, *(base._replace(profile=name) for name in profiles[:MAX_PROFILES]))
    return Target(invocations, context=(host.system_dir,) if copy else ())


def tree_around(path: str, host: Host, disk: Disk) -> Target | None:
    """The tree that a file belongs to, if it is in a place where Codex looks."""
    return next(iter(_trees_around(path, host, disk.with_overlay({}))), None)


def policy_around(path: str, host: Host, disk: Disk) -> Target | None:
    """For an administrator's file outside any tree, the folder that it is to be installed from."""
    is_policy = os.path.basename(path) in POLICY_FILES and is_policy_file(path, disk)
    return _loose_file(path, host, disk)[0] if is_policy else None


def _trees_around(path: str, host: Host, disk: Disk) -> list[Target]:
    layer = next((folder for folder in ancestors(path)[1:] if _is_layer(folder, host, disk)), None)
    if layer and not is_within(path, os.path.join(layer, "worktrees")):
        is_live = _is_live_home(layer, host, disk)
        spelt = host.codex_home if is_live else layer if layer == host.system_dir else _real_parent(layer, disk)
        only = os.path.join(spelt, os.path.relpath(path, layer))
        return [target._replace(only=only) for target in _of_layer(layer, host, disk, was_named=True)]
    for folder in ancestors(path)[1:]:
        inner = os.path.relpath(path, folder)
        first = inner.split(os.sep)[0]
        if folder == host.user_home and first == ".agents":
            return [home(host, disk)._replace(only=path)]
        names = {entry.name for entry in disk.entries(folder)}
        is_layer_file = first in LAYER_CONTENTS or first in NAMES or first.endswith(PROFILE_SUFFIX)
        only = os.path.join(disk.real(folder), inner)
        if is_layer_file and host.role != "project" and holds_a_home(folder, names, disk):
            return [home(host, disk, copy=disk.real(folder))._replace(only=only)]
        if first == ".codex" and layer:
            return [_project(folder, host, disk)._replace(only=only)]
        if inner in NAMES or first == ".agents" or (_is_plugin_file(inner) and ships_plugins(folder, names, disk)):
            return [_project(folder, host, disk)._replace(only=only)]
        if ".git" in names:
            break
    return []


def _is_plugin_file(inner: str) -> bool:
    return inner.endswith((".json", "SKILL.md", "openai.yaml"))


def _here_with_copies(host: Host, disk: Disk) -> list[Target]:
    """With no path, the working folder is read as the same thing as with `.`, unless Codex is about to start."""
    target = here(host, disk)
    cwd = target.invocations[0].cwd or host.cwd
    own = os.path.join(cwd, ".codex")
    if host.arguments or host.role == "project" or disk.is_same(cwd, host.codex_home):
        return [target]
    if disk.is_folder(own):
        if _is_live_home(own, host, disk) or not _is_copy(own, host, disk):
            return [target]
        effects: tuple[Effect, ...] = ("risk", "fatal") if _is_audited(host, disk) else ()
        return [home(host, disk, copy=own), target._replace(limited=(own, effects))]
    names = {entry.name for entry in disk.entries(cwd)}
    is_layer = os.path.basename(cwd) != ".codex" and is_layer_name(os.path.basename(cwd))
    if cwd != host.system_dir and (is_layer or host.role == "home" or holds_a_home(cwd, names, disk, was_named=True)):
        return [home(host, disk, copy=cwd), target._replace(limited=(cwd, ("risk", "fatal", "advice")))]
    return [target]


def _of_path(path: str, host: Host, disk: Disk) -> list[Target]:
    if not disk.is_folder(path):
        if host.role == "home" and _is_other_toml(path):
            return [_as_config(path, host, disk)]
        return _trees_around(path, host, disk) or _loose_file(path, host, disk)
    if _is_layer(path, host, disk):
        return _of_layer(path, host, disk, was_named=True)
    if os.path.basename(path) in ("rules", "agents", "skills", ".agents") and (
        found := _trees_around(path, host, disk)
    ):
        return found
    names = {entry.name for entry in disk.entries(path)}
    if host.role == "home" and not any(map(is_layer_name, names)):
        return [home(host, disk, copy=disk.real(path))]
    if _is_policy_folder(names):
        return [policy(path, host, disk), *_below(path, host, disk, projects_only=True)]
    return _below(path, host, disk)


def _below(top: str, host: Host, disk: Disk, *, projects_only: bool = False) -> list[Target]:
    names, live_home = _fallback_names(top, host, disk), disk.real(host.codex_home)
    found = walk(disk.real(top), disk, live_home, names, honour_gitignore=host.honour_gitignore)
    targets = []
    for folder in found.layers:
        parent, is_dot_codex = os.path.dirname(folder), os.path.basename(folder) == ".codex"
        # A clone must not get the user's home quoted or fixed by linking to it.
        is_borrowed = disk.is_link(folder) and not disk.is_same(parent, host.user_home)
        if is_dot_codex and (projects_only or (is_borrowed and _is_live_home(folder, host, disk))):
            targets.append(_project(parent, host, disk))
        elif is_dot_codex:
            targets += _of_layer(folder, host, disk, was_named=False)
        elif not projects_only and host.role != "project":
            targets.append(home(host, disk, copy=folder))
    covered, layers = {target.invocations[0].cwd for target in targets}, set(found.layers)
    for folder in found.projects:
        own = os.path.join(folder, ".codex")
        if folder not in covered and not _is_live_home(own, host, disk):
            target = _project(folder, host, disk)
            targets.append(target._replace(limited=(own, ())) if own in layers else target)
    if not projects_only and host.role is None:
        targets += (policy(os.path.dirname(path), host, disk)._replace(only=path) for path in found.policies)
        # Of `~/.agents`, Codex reads the skills as it reads those of its home.
        skills = (entry.path for folder in found.shared for entry in disk.entries(folder) if entry.name == "skills")
        targets += (home(host, disk, copy=os.path.dirname(path))._replace(only=path) for path in skills)
    return targets


def _fallback_names(top: str, host: Host, disk: Disk) -> set[str]:
    """The other names under which the user or the project has Codex look for instructions."""
    configs = (config_in(folder, disk) for folder in (host.codex_home, os.path.join(top, ".codex")))
    return {node.string or "" for config in configs for node in config.array_at("project_doc_fallback_filenames")}


def _is_layer(folder: str, host: Host, disk: Disk) -> bool:
    return is_layer_name(os.path.basename(folder)) or folder == host.system_dir or _is_live_home(folder, host, disk)


def _is_live_home(folder: str, host: Host, disk: Disk) -> bool:
    return host.role != "project" and disk.is_same(folder, host.codex_home)


def _of_layer(folder: str, host: Host, disk: Disk, *, was_named: bool) -> list[Target]:
    if _is_live_home(folder, host, disk) or folder == host.system_dir:
        return [home(host, disk)]
    own = _real_parent(folder, disk)
    project = _project(os.path.dirname(folder), host, disk)
    if not _is_copy(own, host, disk):
        return [project]
    # However much a `.codex` looks like a home, Codex started beside it loads it as a project's.
    is_loadable = os.path.basename(own) == ".codex" and (not was_named or disk.repository(own))
    is_audited = is_loadable and host.role is None and _is_audited(host, disk)
    return [home(host, disk, copy=own), *([project._replace(limited=(own, ("risk",)))] if is_audited else [])]


def _is_audited(host: Host, disk: Disk) -> bool:
    return host.audit or disk.is_folder(host.codex_home)


def _is_copy(folder: str, host: Host, disk: Disk) -> bool:
    if host.role:
        return host.role == "home"
    if os.path.basename(folder) != ".codex" or is_among_dotfiles(folder, disk):
        return True
    return has_home_contents(folder, disk) and not _is_trusted(folder, host, disk)


def _is_trusted(folder: str, host: Host, disk: Disk) -> bool:
    invocation = host.invocation(disk, os.path.dirname(folder))
    setup = Setup(invocation, releases_for(table_versions()[-1], host.platform)[0], disk.with_overlay({}))
    return invocation.codex_home is not None and any(layer.folder == folder for layer in setup.layers)


def _project(folder: str, host: Host, disk: Disk) -> Target:
    cwd = disk.real(folder)
    start = host.invocation(disk, cwd)._replace(assume_trust=True)
    if disk.is_same(os.path.join(cwd, ".codex"), host.codex_home):
        # The home itself is to be read as a project, so it cannot also be the context.
        return Target((start._replace(codex_home=None),), context=(host.system_dir,))
    around = (os.path.join(above, ".codex") for above in ancestors(cwd)[1:])
    outer = tuple(layer for layer in around if not is_within(cwd, layer))
    return Target((start,), context=(*host.own_folders, *outer))


def _system_policy(host: Host, disk: Disk) -> Target:
    """The system folder is only context to a project, but nothing passes under a policy that Codex refuses."""
    others = tuple(folder for folder in host.own_folders if folder != host.system_dir)
    return Target((host.invocation(disk),), context=others, is_policy=True)


def _loose_file(path: str, host: Host, disk: Disk) -> list[Target]:
    """A file outside any tree, such as one to be installed later, is read as part of a copied home."""
    path = _real_parent(path, disk)
    folder, name = os.path.split(path)
    if name in POLICY_FILES:
        return [policy(folder, host, disk)._replace(only=path)]
    if name.endswith("requirements.toml"):
        invocation = host.invocation(disk)._replace(codex_home=None, requirements_file=path)
        return [Target((invocation,), only=path)]
    if os.path.basename(folder) in ("rules", "agents"):
        return [home(host, disk, copy=os.path.dirname(folder))._replace(only=path)]
    target = home(host, disk, copy=folder)._replace(only=path)
    if name.endswith(".rules"):
        return [target._replace(invocations=(target.invocations[0]._replace(rules_files=(path,)),))]
    if name in ("config.toml", "hooks.json") or name.removesuffix(PROFILE_SUFFIX) in profile_names(folder, disk):
        return [target]
    is_config = name.endswith("config.toml") or (host.role is not None and name.endswith(".toml"))
    return [_as_config(path, host, disk)] if is_config else []


def _is_other_toml(path: str) -> bool:
    """A TOML file that Codex would read in no role where it stands."""
    folder, name = os.path.split(path)
    name = chezmoi.target_name(name)
    known = ("config.toml", "requirements.toml", "codexlint.toml", "environments.toml", "environment.toml")
    return name.endswith(".toml") and not name.endswith(known) and "agents" not in folder.split(os.sep)[-2:]


def _as_config(path: str, host: Host, disk: Disk) -> Target:
    path = _real_parent(path, disk)
    target = home(host, disk, copy=os.path.dirname(path))
    return target._replace(invocations=(target.invocations[0]._replace(config_file=path),), only=path)


def _is_policy_folder(names: set[str]) -> bool:
    """A folder that is to become `/etc/codex`. Python projects have a requirements.toml of their own."""
    return not names.isdisjoint(POLICY_FILES) and names <= {*POLICY_FILES, *LAYER_CONTENTS, "skills", "hooks"}


def policy(folder: str, host: Host, disk: Disk) -> Target:
    """A folder as the system's, with no home."""
    return Target((host.invocation(disk)._replace(codex_home=None, system_dir=disk.real(folder)),))


def _real_parent(path: str, disk: Disk) -> str:
    return os.path.join(disk.real(os.path.dirname(path)), os.path.basename(path))


def _trusted_folders(host: Host, disk: Disk) -> Iterator[str]:
    config = disk.document(os.path.join(host.codex_home, "config.toml"), parse_toml)
    for folder, entry in config.root.table_at("projects").items() if config else ():
        is_project = os.path.isabs(folder) and disk.is_folder(folder) and not is_within(host.user_home, folder)
        if entry.value_at("trust_level") == "trusted" and is_project:
            yield folder
