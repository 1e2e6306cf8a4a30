"""Where a project starts, and whether the user trusts it."""

import os
from typing import NamedTuple

from codexlint.codex.config.schema import choice
from codexlint.codex.disk import Disk, ancestors
from codexlint.codex.paths import by_trust_key, trust_key
from codexlint.codex.platform import Platform
from codexlint.codex.release import Release
from codexlint.syntax.tree import Node


class Project(NamedTuple):
    folders: list[str]  # from the root down to the working folder
    repository: str | None  # the git checkout around the working folder
    main_checkout: str | None  # the same, unless that is a linked worktree
    trust_entries: dict[str, Node]  # by trust key
    platform: Platform

    @property
    def root(self) -> str:
        return self.folders[0]

    def trust_entry(self, folder: str) -> Node | None:
        """The `trust_level` that holds for a folder: its own, else the root's, else the main checkout's."""
        for place in filter(None, (folder, self.root, self.main_checkout)):
            entry = self.trust_entries.get(trust_key(place, self.platform))
            if entry and (level := entry.get("trust_level")):
                return level
        return None

    def trust(self, folder: str) -> str | None:
        return choice(self.trust_entry(folder))

    @property
    def default_trust(self) -> str | None:
        """The trust that decides the default sandbox and approvals: the working folder's entry, else the checkout's."""
        places = filter(None, (self.folders[-1], self.main_checkout))
        entry = next(filter(None, (self.trust_entries.get(trust_key(place, self.platform)) for place in places)), None)
        return choice(entry.get("trust_level")) if entry else None

    def in_main_checkout(self, path: str) -> str:
        """The same place in the main checkout, which is where a linked worktree gets its hooks."""
        if self.repository and self.main_checkout and self.main_checkout != self.repository:
            return os.path.normpath(os.path.join(self.main_checkout, os.path.relpath(path, self.repository)))
        return path


def find_project(cwd: str, settings: Node, disk: Disk, release: Release) -> Project:
    """`settings` must come from outside the project: it can neither move its own root nor trust itself."""
    upwards = ancestors(cwd)
    repository = next((folder for folder in upwards if _has_marker(folder, ".git", disk, release)), None)
    root = repository
    if configured := settings.get("project_root_markers"):
        markers = [marker.string for marker in configured.array if marker.string]
        root = next((up for up in upwards if any(_has_marker(up, name, disk, release) for name in markers)), None)
    return Project(
        folders=upwards[upwards.index(root or cwd) :: -1],
        repository=repository,
        main_checkout=_main_checkout(repository, disk, release) if repository else None,
        trust_entries=by_trust_key(settings.table_at("projects"), release.platform),
        platform=release.platform,
    )


def _has_marker(folder: str, name: str, disk: Disk, release: Release) -> bool:
    marker = os.path.join(folder, name)
    if name == ".git" and disk.is_folder(marker):
        return release.has("empty_git_folder_is_root") or disk.exists(os.path.join(marker, "HEAD"))
    return disk.exists(marker)


def _main_checkout(repository: str, disk: Disk, release: Release) -> str:
    pointer = os.path.join(repository, ".git")
    if not disk.is_file(pointer):
        return repository
    git_folder = git_folder_of(repository, disk)
    worktrees = os.path.dirname(git_folder)
    back_link = os.path.join(git_folder, disk.text(os.path.join(git_folder, "gitdir")).strip())
    vouched_for = disk.real(back_link) == disk.real(pointer) or not release.has("worktree_needs_backlink")
    if os.path.basename(worktrees) != "worktrees" or not vouched_for:
        return repository
    shared = os.path.dirname(worktrees)
    main = os.path.dirname(shared)
    # The folder around a bare repository is no checkout, unless its own `.git` leads there.
    is_checkout = disk.is_same(git_folder_of(main, disk), shared)
    return main if is_checkout or not release.has("worktree_needs_backlink") else repository


def git_folder_of(checkout: str, disk: Disk) -> str:
    marker = os.path.join(checkout, ".git")
    if not disk.is_file(marker):
        return marker
    return os.path.normpath(os.path.join(checkout, disk.text(marker).removeprefix("gitdir:").strip()))
