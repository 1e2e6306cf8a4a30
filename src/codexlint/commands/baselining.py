"""`--update-baseline`: record a run's findings, and keep the entries that it did not look for."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from codexlint.codex.disk import Disk, ancestors
from codexlint.engine.baseline import Baseline, Entries, can_be_recorded, format_baseline
from codexlint.engine.options import Options
from codexlint.engine.result import Result
from codexlint.engine.targets import Target
from codexlint.errors import CannotRunError


class Coverage(NamedTuple):
    """What a run was asked to check."""

    paths: list[str]
    targets: Sequence[Target]
    options: Options

    def places(self, result: Result) -> set[str]:
        """The files and folders in which it would have reported a finding."""
        if parts := [target.only for target in self.targets if target.only]:
            return {*self.paths, *parts}
        return {*self.paths, *result.files, *(finding.span.path for finding in result.findings)}


def update_baseline(
    result: Result, given: str | None, coverage: Coverage, disk: Disk, write: Callable[[str, str], None]
) -> Result:
    paths = [given] if given else result.baselines
    if len(paths) != 1:
        where = "one `baseline` in the codexlint.toml of your home or of a project that it trusts"
        raise CannotRunError(f"--update-baseline needs --baseline FILE, or {where}")
    was_checked = partial(_was_checked, places=coverage.places(result), options=coverage.options, disk=disk)
    earlier = _earlier(paths[0], disk, is_named_by_user=bool(given))
    kept: Entries = earlier.entries_outside(was_checked) if earlier else Counter()
    recorded = tuple(filter(can_be_recorded, result.findings))
    write(paths[0], format_baseline(recorded, paths[0], kept))
    return result._replace(findings=[one for one in result.findings if not can_be_recorded(one)], baselined=recorded)


def _earlier(path: str, disk: Disk, *, is_named_by_user: bool) -> Baseline | None:
    try:
        return Baseline(path, disk) if disk.size(path) else None
    except CannotRunError:
        if is_named_by_user:  # as after a merge conflict
            return None
        raise  # on a tree's say-so, nothing but a baseline is replaced


def _was_checked(check_id: str, path: str, *, places: set[str], options: Options, disk: Disk) -> bool:
    return not disk.exists(path) or (options.wants(check_id) and not places.isdisjoint(ancestors(path)))
