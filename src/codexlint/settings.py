"""`codexlint.toml`: the linter's own settings, kept in a layer's folder."""

import os
from typing import NamedTuple

from codexlint.codex.config.schema import Schema
from codexlint.codex.disk import Disk
from codexlint.codex.release import is_version
from codexlint.codex.setup import Setup, derived
from codexlint.finding import SEVERITIES
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node

FILE_NAME = "codexlint.toml"
EXPECTATIONS = ("allow", "prompt", "forbidden", "none")

_IDS = Schema(["array"], items=Schema(["string"]))
SCHEMA = Schema(
    ["table"],
    keys={
        "codex-version": Schema(["string"]),
        "select": _IDS,
        "ignore": _IDS,
        "ignore-paths": Schema(["table"], values=_IDS),
        "severity": Schema(["table"], values=Schema(["string"], enum=SEVERITIES)),
        "expect": Schema(["table"], values=Schema(["string"], enum=EXPECTATIONS)),
    },
)


class Settings(NamedTuple):
    folder: str
    document: Document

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


def read_settings(folder: str, disk: Disk) -> Settings | None:
    document = disk.document(os.path.join(folder, FILE_NAME), parse_toml)
    return Settings(folder, document) if document else None


@derived
def all_settings(setup: Setup) -> list[Settings]:
    """Lowest precedence first."""
    found = (read_settings(layer.folder, setup.disk) for layer in setup.all_layers if layer.owns_folder)
    return [settings for settings in found if settings]
