"""What a file that is open in an editor is to Codex."""

import codecs
import os
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.disk import Disk, is_within
from codexlint.engine.targets import Host, Target, tree_around
from codexlint.syntax.source import BOM

_SUFFIXES = (".toml", ".json", ".rules", ".md")


class Buffer(NamedTuple):
    path: str  # the one under which Codex reads it
    tree: Target | None  # None outside the places where Codex looks; a tree may still refer to the file
    has_bom: bool

    def as_saved(self, text: str) -> str:
        """Editors hide a byte-order mark and write it again, and Codex minds it."""
        text = text.encode(errors="replace").decode()  # half of an emoji can be sent, but not saved
        return BOM + text.removeprefix(BOM) if self.has_bom else text


def open_buffer(path: str, host: Host) -> Buffer | None:
    """None for a kind of file that is never configuration."""
    if not path.endswith(_SUFFIXES):
        return None
    path = os.path.normpath(path)
    disk = Disk({path: ""})  # it may never have been saved
    has_bom = disk.head(path).startswith(codecs.BOM_UTF8)
    for name in _names(path, host, disk):
        tree = tree_around(name, host, disk)
        if tree and tree.only and not _is_worktree_file(tree, host):
            return Buffer(tree.only, tree._replace(only=None), has_bom)
    return Buffer(disk.real(path), None, has_bom)


def _names(path: str, host: Host, disk: Disk) -> Iterator[str]:
    """The path, the file that it leads to, and the links to that file which a dotfile manager puts in the home."""
    real = disk.real(path)
    yield from (path, real)
    for depth in (1, 2):
        link = os.path.join(host.codex_home, *real.split(os.sep)[-depth:])
        if disk.real(link) == real:
            yield link


def _is_worktree_file(tree: Target, host: Host) -> bool:
    """Codex keeps whole checkouts inside its home, and their files are not the home's."""
    return tree.invocations[0].cwd is None and is_within(tree.only or "", os.path.join(host.codex_home, "worktrees"))
