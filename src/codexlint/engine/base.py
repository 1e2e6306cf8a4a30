"""`--base`: the tree as it was in a git revision, or as it is in another folder."""

import os
from collections.abc import Sequence

from codexlint.codex.config.layers import LAYER_CONTENTS
from codexlint.codex.disk import Disk, ancestors, is_within
from codexlint.codex.setup import Setup
from codexlint.engine.host import Host
from codexlint.engine.loading import setups_of
from codexlint.engine.moves import moved_folders
from codexlint.engine.options import Options
from codexlint.engine.revision import FolderTree, Mounted, MovedTree, RevisionTree, Tree
from codexlint.engine.targets import Target, find_targets, policy
from codexlint.errors import CannotRunError
from codexlint.git import GitError
from codexlint.redaction import watch


def base_disk(base: str, paths: Sequence[str], host: Host, disk: Disk) -> Disk:
    places = [disk.real(host.locate(path, disk)) for path in paths or ["."]]
    place = next(up for up in ancestors(os.path.commonpath(places)) if disk.is_folder(up))
    root, tree = _base_tree(base, place, paths, host, disk)
    earlier = Disk(files=Mounted(root, tree))
    top = next((up for up in ancestors(place) if paths and is_within(up, root) and earlier.is_folder(up)), root)
    moves = moved_folders(top, host, earlier, disk)
    return Disk(files=Mounted(root, MovedTree(tree, moves) if moves else tree))


def _base_tree(base: str, place: str, paths: Sequence[str], host: Host, disk: Disk) -> tuple[str, Tree]:
    """A revision wins over a folder of its name: a pull request could add one called `origin/main`."""
    repository = disk.repository(place) or (None if paths else disk.repository(disk.real(host.codex_home)))
    reason = "and this is no git repository"
    if repository:
        try:
            return repository, RevisionTree(repository, base)
        except GitError as error:
            reason = f"nor a revision that this clone has ({error}); a shallow clone must fetch it first"
    folder = disk.real(host.locate(base, disk))
    if not disk.is_folder(folder):
        raise CannotRunError(f"--base {base}: there is no such folder, {reason}")
    if repository and is_within(folder, repository) and not base.startswith((".", "~")) and not os.path.isabs(base):
        raise CannotRunError(f"--base {base}: there is no such revision; for the folder, write ./{base}")
    root = _counterpart(folder, place, None if paths else host.codex_home, disk)
    return root, FolderTree(root, folder)


def targets_with_base(
    paths: Sequence[str], host: Host, disk: Disk, base: Disk, *, all_projects: bool = False
) -> list[Target]:
    """Those of both versions, as a change may delete a whole tree. With no path, all that the base stands in for."""
    if not paths and (root := base.mounted_at):
        paths, host = [root], host._replace(allows_empty=True)
    old = [path for path in paths if base.exists(host.locate(path, base))]
    current = [path for path in paths if path not in old or disk.exists(host.locate(path, disk))]
    before = find_targets(old, host._replace(allows_empty=True), base) if old else []
    host = host._replace(allows_empty=host.allows_empty or bool(before))
    after = find_targets(current, host, disk, all_projects=all_projects) if current else []
    targets = [*after, *before]
    if base.mounted_at and is_within(disk.real(host.system_dir), base.mounted_at):  # the change may touch the policy
        targets.append(policy(host.system_dir, host, disk))
    return list(dict.fromkeys(targets))


def pairs_with_base(path: str | None, base: str, host: Host, options: Options, disk: Disk) -> list[tuple[Setup, Setup]]:
    """Each setup that `check --base` compares, before and after. With no path, also the whole repository's."""
    paths = [path] if path else []
    earlier = base_disk(base, paths, host, disk)
    targets = targets_with_base(paths, host, disk, earlier)
    setups = [
        setup
        for target in targets
        if not target.is_policy
        for setup in setups_of(target, options._replace(base=earlier), disk)
    ]
    return [(watch(setup.replace(disk=earlier)), watch(setup)) for setup in setups]


def _counterpart(folder: str, place: str, live_home: str | None, disk: Disk) -> str:
    """The folder that a base folder is another version of: a checkout, a project, or a layer's own folder."""
    names = {entry.name for entry in disk.entries(folder)}
    if ".git" in names and (repository := disk.repository(place)):
        return repository
    layer = next((up for up in ancestors(place)[:3] if os.path.basename(up) == ".codex"), None)
    if ".codex" in names or names.isdisjoint(LAYER_CONTENTS):
        return os.path.dirname(layer) if layer and ".codex" in names else layer or place
    own = (up for up in (layer, live_home, os.path.join(place, ".codex")) if up and disk.is_folder(up))
    return disk.real(next(own, place))
