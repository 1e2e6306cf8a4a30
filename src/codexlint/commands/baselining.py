"""`--update-baseline`: record a run's findings, and keep the entries that it did not look for."""

import os
from collections import Counter
from collections.abc import Callable, Sequence

from codexlint.codex.disk import Disk, ancestors
from codexlint.engine.baseline import Baseline, Entries, can_be_recorded, format_baseline, looks_like_baseline
from codexlint.engine.options import Options
from codexlint.engine.result import Result
from codexlint.engine.targets import Target
from codexlint.errors import CannotRunError


class _Coverage:
    """Where a run would have reported a finding. In doubt an entry is kept: a stale one hides nothing new."""

    def __init__(self, result: Result, targets: Sequence[Target], options: Options, disk: Disk) -> None:
        self._options, self._disk = options, disk
        self._files = {*result.files, *(finding.span.path for finding in result.findings)}
        self._folders = {read.folder for read in result.read if not read.is_context}
        self._parts = {target.only for target in targets if target.only}
        starts = (target.invocations[0] for target in targets if target.only)
        self._checked_in_part = {start.cwd or start.codex_home or start.system_dir for start in starts}

    def includes(self, check_id: str, path: str) -> bool:
        around = ancestors(path)
        if not self._disk.exists(os.path.dirname(path)):
            return True
        if not self._options.wants(check_id):
            return False
        if self._parts.isdisjoint(around) and not self._checked_in_part.isdisjoint(around):
            return False
        return path in self._files or (not self._disk.exists(path) and not self._folders.isdisjoint(around))


def update_baseline(
    result: Result,
    given: str | None,
    targets: Sequence[Target],
    options: Options,
    disk: Disk,
    write: Callable[[str, str], None],
) -> Result:
    paths = [given] if given else result.baselines
    if len(paths) != 1:
        where = "one `baseline` in the codexlint.toml of your home or of a project that it trusts"
        raise CannotRunError(f"--update-baseline needs --baseline FILE, or {where}")
    [path] = paths
    kept: Entries = Counter()
    # Another kind of file is replaced only if the user names it, and never on a tree's say-so.
    if disk.size(path) and (not given or looks_like_baseline(path, disk)):
        earlier = Baseline(path, disk)
        if earlier.is_of_audit and not options.audit:
            raise CannotRunError(f"{path} was recorded with --audit: give that again, or delete the file")
        kept = earlier.entries_outside(_Coverage(result, targets, options, disk).includes)
    recorded = tuple(filter(can_be_recorded, result.findings))
    write(path, format_baseline(recorded, path, kept, is_of_audit=options.audit))
    return result._replace(findings=[one for one in result.findings if not can_be_recorded(one)], baselined=recorded)
