"""What a run is asked to report."""

from typing import NamedTuple

from codexlint.engine.version import Version
from codexlint.registry import NOT_CHECKED


class Options(NamedTuple):
    version: Version  # unless it was given, a tree's own settings may override it
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    audit: bool = False
    honour_ignores: bool = True

    def wants(self, check_id: str) -> bool:
        is_selected = not self.select or check_id in self.select or check_id == NOT_CHECKED
        return is_selected and check_id not in self.ignore
