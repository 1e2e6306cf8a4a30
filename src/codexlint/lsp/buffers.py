"""What a file that is open in an editor is to Codex."""

import codecs
import os
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.disk import Disk
from codexlint.engine.host import Host
from codexlint.engine.targets import Target, policy_around, tree_around
from codexlint.syntax.source import BOM

_SUFFIXES = (".toml", ".json", ".rules", ".md", ".yaml")
_ENCODINGS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Buffer(NamedTuple):
    path: str  # the one under which Codex reads it
    tree: Target | None  # None outside the places where Codex looks; a tree may still refer to the file
    mark: bytes  # the byte-order mark of the saved file, if it has one

    def as_saved(self, text: str) -> str:
        """Editors hide the encoding and write it again, and Codex minds it."""
        if not self.mark:
            return text
        return (self.mark + text.removeprefix(BOM).encode(_ENCODINGS[self.mark])).decode(errors="surrogateescape")


def open_buffer(path: str, text: str, host: Host) -> Buffer | None:
    """None for a kind of file that is never configuration."""
    if not path.endswith(_SUFFIXES):
        return None
    drive, rest = os.path.splitdrive(os.path.normpath(path))
    path = (drive.upper() if drive.endswith(":") else drive) + rest  # URIs have `c:` where Windows has `C:`
    disk = Disk({path: ""})  # it may never have been saved
    mark = next(filter(disk.head(path).startswith, _ENCODINGS), b"")
    for name in _names(path, host, disk):
        tree = tree_around(name, host, disk) or policy_around(name, host, Disk({name: text}))
        if tree and tree.only:
            return Buffer(tree.only, tree._replace(only=None), mark)
    return Buffer(disk.real(path), None, mark)


def _names(path: str, host: Host, disk: Disk) -> Iterator[str]:
    """The path, the file that it leads to, and the links to that file which a dotfile manager puts in the home."""
    real = disk.real(path)
    yield from (path, real)
    for depth in (1, 2):
        link = os.path.join(host.codex_home, *real.split(os.sep)[-depth:])
        if disk.real(link) == real:
            yield link
