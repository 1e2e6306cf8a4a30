"""`codexlint.toml`: the linter's own settings, kept in a layer's folder or named by `--config`."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.layers import Layer
from codexlint.codex.disk import Disk
from codexlint.codex.release import is_version
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node

FILE_NAME = "codexlint.toml"
EXPECTATIONS = ("allow", "prompt", "forbidden", "none")


class Settings(NamedTuple):
    document: Document
    layer: Layer | None  # None for the file that `--config` names

    @property
    def folder(self) -> str:
        return os.path.dirname(self.document.source.path)

    @property
    def baseline(self) -> str | None:
        written = self.document.root.value_at("baseline")
        return os.path.normpath(os.path.join(self.folder, written)) if isinstance(written, str) and written else None

    @property
    def codex_version(self) -> str | None:
        version = self.document.root.value_at("codex-version")
        return version if isinstance(version, str) and is_version(version) else None

    def named_checks(self) -> list[tuple[str, Node]]:
        """Every check id in the file, with the node that holds it."""
        root = self.document.root
        listed = [*root.array_at("select"), *root.array_at("ignore")]
        listed += [node for ids in root.table_at("ignore-paths").values() for node in ids.array]
        return [*((node.value, node) for node in listed if node.string is not None), *root.table_at("severity").items()]


def read_settings(folder: str, disk: Disk, layer: Layer | None = None) -> Settings | None:
    document = disk.document(os.path.join(folder, FILE_NAME), parse_toml)
    return Settings(document, layer) if document else None


@derived
def all_settings(setup: Setup) -> list[Settings]:
    """Those that count, lowest precedence first: a project's only once it is trusted, and under `--base` the base's."""
    base = setup.scope.base
    found = _of_layers(setup, base or setup.disk)
    return [*(one for one in found if one.layer and one.layer.is_trusted), *_given(setup, base)]


@derived
def written_settings(setup: Setup) -> list[Settings]:
    """Every file as it is now, whether or not it counts."""
    return [*_of_layers(setup, setup.disk), *_given(setup, None)]


def _of_layers(setup: Setup, disk: Disk) -> Iterator[Settings]:
    return filter(None, (read_settings(layer.folder, disk, layer) for layer in setup.all_layers if layer.owns_folder))


def _given(setup: Setup, base: Disk | None) -> Iterator[Settings]:
    if path := setup.scope.config_file:
        disk = base if base and (base.exists(path) or _came_with_change(path, base, setup.disk)) else setup.disk
        if document := disk.document(path, parse_toml):
            yield Settings(document, None)


def _came_with_change(path: str, base: Disk, disk: Disk) -> bool:
    """A workflow may put its own file into the checkout. git does not track that one."""
    from codexlint.git import GitError, is_tracked

    try:
        return is_tracked(base.mounted_at or "", disk.real(path))
    except GitError:
        return True
