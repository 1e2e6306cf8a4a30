"""What a run is asked to report."""

from typing import NamedTuple

from codexlint.checks.project.own_settings import SCHEMA
from codexlint.codex.config.schema import mismatches
from codexlint.codex.disk import Disk
from codexlint.engine.version import Version
from codexlint.errors import CannotRunError
from codexlint.registry import NOT_CHECKED
from codexlint.syntax.toml import parse_toml
from codexlint.wording import dotted


class Options(NamedTuple):
    version: Version  # unless it was given, a tree's own settings may override it
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    audit: bool = False
    honour_ignores: bool = True
    config_file: str | None = None  # settings that no tree overrides
    baseline: str | None = None  # None for those that the trees' settings name, and "" for none at all
    verifies_fixes: bool = True  # False where no verdict is shown or used; every fix then stays unsafe
    offers_choices: bool = False  # whether someone picks among a finding's fixes
    base: Disk | None = None  # the trees before a change; what they already had is not reported

    def wants(self, check_id: str) -> bool:
        is_selected = not self.select or check_id in self.select or check_id == NOT_CHECKED
        return is_selected and check_id not in self.ignore


def usable_config(path: str, disk: Disk) -> str:
    """A policy that cannot be read must pass nothing, so this raises CannotRunError."""
    document = disk.document(path, parse_toml)
    if document is None:
        raise CannotRunError(f"--config {path}: no such file")
    if document.errors:
        raise CannotRunError(f"--config {path}: line {document.errors[0].span.line}: {document.errors[0].message}")
    if found := next(mismatches(document.root, SCHEMA), None):
        problem = (
            "is no setting of codexlint" if found.kind == "unknown" else "has a value that codexlint does not take"
        )
        raise CannotRunError(f"--config {path}: line {found.node.place.line}: `{dotted(found.path)}` {problem}")
    return path
