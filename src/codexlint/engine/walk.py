"""Find what Codex could load below a folder. What git tracks is found, whatever `.gitignore` says."""

import os
from functools import cached_property
from typing import NamedTuple

from codexlint.codex import chezmoi
from codexlint.codex.disk import Disk, Entry, ancestors, is_within
from codexlint.codex.instructions import NAMES
from codexlint.codex.plugins.markers import ships_plugins
from codexlint.codex.private_files import PRIVATE_FOLDERS
from codexlint.engine.homes import holds_a_home, is_layer_name, is_loose_config, is_policy_file, is_shared_name
from codexlint.engine.host import POLICY_FILES
from codexlint.syntax.source import LimitError, Skipped

_STATE_FOLDERS = (*PRIVATE_FOLDERS, ".tmp", "tmp", "plugins", "worktrees", "vendor_imports")
_HOME_FOLDERS = (*_STATE_FOLDERS, "skills", "agents", "rules")
_FOLDERS_BEFORE_ASKING = 250  # walking so many costs about as much as starting git


class Found(NamedTuple):
    layers: list[str]  # folders called `.codex`, and copies of a home
    projects: list[str]  # folders with instructions, skills or plugins
    policies: list[str]  # an administrator's files
    shared: list[str]  # copies of `~/.agents`


class _Checkout:
    """The part of a repository that is being walked. git is asked only once its answer matters."""

    def __init__(self, repository: str | None, top: str) -> None:
        self.repository = repository
        self.top = top
        self.folders_seen = 0

    def ignores(self, path: str) -> bool:
        if path == self.top:
            return False
        if self._ignored is None:
            return "node_modules" in path[len(self.top) :].split(os.sep)
        return not self._ignored.isdisjoint(ancestors(path))

    @cached_property
    def _ignored(self) -> set[str] | None:
        """None without git, when nothing tells a tracked file from an ignored one."""
        if self.repository is None:
            return None
        from codexlint.git import GitError, ignored_paths

        try:
            return ignored_paths(self.repository, self.top)
        except GitError:
            return None


class _Walk:
    def __init__(self, disk: Disk, live_home: str, fallback_names: set[str], honours_gitignore: bool) -> None:
        self._fallback_names = fallback_names
        self.found = Found([], [], [], [])
        self._disk = disk
        self._live_home = live_home
        self._honours_gitignore = honours_gitignore

    def run(self, top: str) -> None:
        pending = [(top, _Checkout(self._disk.repository(top), top), False)]
        while pending:
            folder, checkout, seeks_layers_only = pending.pop()
            checkout.folders_seen += 1
            if checkout.folders_seen > _FOLDERS_BEFORE_ASKING and self._is_ignored(folder, checkout):
                self._name_ignored(os.path.join(folder, ".codex"), checkout)
                continue
            entries = self._scan(folder, checkout)
            names = {entry.name for entry in entries}
            if ".git" in names and folder != top:
                if self._is_ignored(folder, checkout):
                    continue
                checkout, seeks_layers_only = _Checkout(folder, folder), False
            if "SKILL.md" in names and "skills" in folder[len(top) :].split(os.sep):
                seeks_layers_only = True  # an AGENTS.md here is the skill's own material
            is_layer = is_layer_name(os.path.basename(folder))
            # A repository that is a home may be a project too, and so may a folder that only looks like one.
            seeks_layers_only = seeks_layers_only or (is_layer and ".git" not in names)
            if not is_layer and not seeks_layers_only:
                is_layer = self._look_at(folder, names, checkout, was_named=folder == top)
            state = _STATE_FOLDERS if is_layer and ".git" not in names else ()
            folders = [one for one in entries if one.is_folder]
            inner = [one for one in folders if not self._is_state(one, state, checkout) and self._enters(one, checkout)]
            pending += (
                (one.path, checkout, seeks_layers_only or (is_layer and one.name in _HOME_FOLDERS)) for one in inner
            )

    def _look_at(self, folder: str, names: set[str], checkout: _Checkout, *, was_named: bool) -> bool:
        """Record what a folder is, and tell whether it is a home."""
        is_home = holds_a_home(folder, names, self._disk, was_named=was_named)
        if is_home and chezmoi.TEMPLATES in folder[len(checkout.top) :].split(os.sep):
            reason, advice = "it holds chezmoi's templates", "check the files that are made from them"
            self._disk.report_unchecked(Skipped.of(folder, reason, advice))
            return True
        # A wrong letter case loads on some disks and is worth a finding on the others, but docs/agents.md is a page.
        lowered = set(map(str.lower, names - {".codex"}))
        has_instructions = any(name in names or (folder == checkout.top and name.lower() in lowered) for name in NAMES)
        has_instructions = has_instructions or not self._fallback_names.isdisjoint(names)
        is_project = (has_instructions and not is_home) or ".agents" in names or ".codex" in lowered
        is_project = is_project or ships_plugins(folder, names, self._disk)
        if (is_home or is_project) and not self._is_ignored(folder, checkout):
            self.found.layers.extend([folder] * is_home)
            self.found.projects.extend([folder] * is_project)
        if not is_home:
            self._look_at_files(folder, names, checkout)
        self._look_for_policies(folder, names, checkout)
        return is_home

    def _look_at_files(self, folder: str, names: set[str], checkout: _Checkout) -> None:
        for path in (os.path.join(folder, name) for name in sorted(filter(is_loose_config, names))):
            if not self._is_ignored(path, checkout):
                advice = "name it on the command line, with `--as home`"
                self._disk.report_unchecked(Skipped.of(path, "Codex does not read a file of this name", advice))

    def _look_for_policies(self, folder: str, names: set[str], checkout: _Checkout) -> None:
        paths = (os.path.join(folder, name) for name in POLICY_FILES if name in names)
        self.found.policies.extend(
            path for path in paths if is_policy_file(path, self._disk) and not self._is_ignored(path, checkout)
        )

    def _is_state(self, entry: Entry, names: tuple[str, ...], checkout: _Checkout) -> bool:
        """What Codex keeps in a home is not searched, unless it may have been committed."""
        return entry.name in names and (checkout.repository is None or checkout.ignores(entry.path))

    def _enters(self, entry: Entry, checkout: _Checkout) -> bool:
        if entry.name == ".git":
            return False
        stored_name = os.path.basename(entry.path)
        if is_layer_name(stored_name):
            # The `.codex` of a repository is checked even where its owner keeps it out of git.
            if os.path.dirname(entry.path) == checkout.top or not self._is_ignored(entry.path, checkout):
                self.found.layers.append(entry.path)
            else:
                self._name_ignored(entry.path, checkout)
            return not entry.is_link and not self._disk.is_same(entry.path, self._live_home)
        if is_shared_name(stored_name) and not self._is_ignored(entry.path, checkout):
            self.found.shared.append(entry.path)
        if entry.is_link:
            self._name_link(entry.path, checkout)
        return not entry.is_link and entry.path != self._live_home

    def _name_ignored(self, layer: str, checkout: _Checkout) -> None:
        """Those that lie deeper in an ignored folder belong to dependencies and worktrees."""
        if self._disk.is_folder(layer) and not self._is_ignored(os.path.dirname(os.path.dirname(layer)), checkout):
            advice = "name it on the command line, or use `--no-ignores`"
            self._disk.report_unchecked(Skipped.of(layer, "`.gitignore` covers it", advice))

    def _name_link(self, link: str, checkout: _Checkout) -> None:
        disk = self._disk
        is_project = any(disk.exists(os.path.join(link, name)) for name in (".codex", *NAMES))
        if is_project and not is_within(disk.real(link), checkout.top) and not self._is_ignored(link, checkout):
            disk.report_unchecked(Skipped.of(link, "it is a link to a folder elsewhere", "name it on the command line"))

    def _scan(self, folder: str, checkout: _Checkout) -> list[Entry]:
        try:
            return self._disk.scan(folder)
        except LimitError as error:
            if not self._is_ignored(folder, checkout):
                self._disk.report_unchecked(error)
            return []

    def _is_ignored(self, path: str, checkout: _Checkout) -> bool:
        return self._honours_gitignore and checkout.ignores(path)


def walk(top: str, disk: Disk, live_home: str, fallback_names: set[str], *, honour_gitignore: bool = True) -> Found:
    """In the order of their paths. Links are not followed, and the live home is not entered."""
    state = _Walk(disk, live_home, fallback_names, honour_gitignore)
    state.run(top)
    return Found(*map(sorted, state.found))
