"""The one answer to "is this fix safe?".

It is if it only restores what was evidently meant, and dry runs show nothing looser, nothing lost and no new error,
both apart from the other fixes and together with them. What could not be tried is unsafe.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codexlint.finding import Finding
from codexlint.fixes.applying import compatible
from codexlint.fixes.dry_run import DryRun, Objection, Tree
from codexlint.fixes.model import Fix
from codexlint.syntax.source import Edit

MAX_DRY_RUNS = 24
"""For one tree in one round, so that the work does not grow with the number of fixes."""
_LARGE_FILE = 40_000  # characters; a dry run counts once more for each so many that it has to parse
_UNTRIED = Objection("there are too many fixes that may be unsafe to try each of them")

Verdicts = dict[tuple[Edit, ...], Objection | None]


class _Unit(NamedTuple):
    """Fixes that get one verdict, because only together do they make Codex load a file."""

    check: str
    fixes: list[Fix]


def with_verdicts(findings: list[Finding], tree: Tree) -> list[Finding]:
    """The findings with their evident fixes marked safe or unsafe, or taken away if they may not be made at all."""
    verdicts: Verdicts = {}
    search = _Search(tree, safe_only=True)
    waiting = [finding for finding in findings if finding.fix and finding.fix.is_evident]
    while waiting and search.runs_left:
        verdicts |= search.run(waiting)
        waiting = [finding for finding in waiting if finding.fix and finding.fix.edits not in verdicts]

    def judged(fix: Fix | None) -> Fix | None:
        if fix is None or not fix.is_evident:
            return fix
        objection = verdicts.get(fix.edits, _UNTRIED)
        return None if objection and objection.is_final else fix._replace(unsafe=objection.reason if objection else "")

    return [finding._replace(fix=judged(finding.fix)) for finding in findings]


def verify_together(findings: list[Finding], tree: Tree, *, safe_only: bool) -> Verdicts:
    """The fixes without an objection can be made at once. Those that are left out have to wait for another round."""
    return _Search(tree, safe_only=safe_only).run(findings)


class _Search:
    """Tries all fixes at once, and on an objection each check's and then each half, until the cause is found."""

    def __init__(self, tree: Tree, *, safe_only: bool) -> None:
        self._tree = tree
        self._safe_only = safe_only
        self.runs_left = MAX_DRY_RUNS

    def run(self, findings: list[Finding]) -> Verdicts:
        verdicts: Verdicts = {}
        accepted: list[_Unit] = []
        pending = deque([_units(findings)])
        while pending and self.runs_left:
            batch = pending.popleft()
            objection = self._objection(batch, accepted)
            if objection and (parts := _split(batch, objection)):
                pending += parts
                continue
            verdicts |= {fix.edits: objection for fix in _fixes(batch)}
            accepted += [] if objection else batch
        return verdicts

    def _objection(self, batch: list[_Unit], accepted: list[_Unit]) -> Objection | None:
        together = DryRun(self._tree, _fixes([*accepted, *batch]))
        size = sum(len(change.text) for change in together.changes) if self._safe_only else 0
        self.runs_left = max(self.runs_left - 1 - size // _LARGE_FILE, 0)
        if not self._safe_only:
            return together.refusal()
        if len(batch) > 1 and (loosening := together.loosening()):
            return loosening  # the batch will be split, so the checks need not run on it
        apart = (DryRun(self._tree, part).loosening() for part in _separated(batch, has_company=bool(accepted)))
        return together.objection() or next(filter(None, apart), None)


def _units(findings: list[Finding]) -> list[_Unit]:
    """The fixes that can be made at once, repairs of syntax first."""
    by_edits = {finding.fix.edits: finding for finding in sorted(findings, key=_order) if finding.fix}
    units: dict[object, _Unit] = {}
    for fix in compatible(finding.fix for finding in by_edits.values() if finding.fix):
        finding = by_edits[fix.edits]
        path = finding.span.path
        file = "rules" if path.endswith(".rules") else path  # one refused rules file drops them all
        key = file if finding.effect in ("fatal", "dropped") else fix.edits
        units.setdefault(key, _Unit(finding.check, [])).fixes.append(fix)
    return list(units.values())


def _order(finding: Finding) -> tuple[bool, bool, str, int]:
    """Deletions come last: the text that one would take along may be what another fix moves to its right place."""
    actions = {intent.action for intent in finding.fix.intents} if finding.fix else set()
    return "repair" not in actions, actions == {"remove"}, finding.span.path, finding.span.start


def _fixes(units: Iterable[_Unit]) -> list[Fix]:
    return [fix for unit in units for fix in unit.fixes]


def _split(batch: list[_Unit], objection: Objection) -> list[list[_Unit]]:
    checks = dict.fromkeys(unit.check for unit in batch)
    if len(checks) > 1:
        return [[unit for unit in batch if unit.check == check] for check in checks]
    if len(batch) > 1:
        return [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    check, fixes = batch[0]
    if objection.is_final and len(fixes) > 1:
        return [[_Unit(check, fixes[: len(fixes) // 2])], [_Unit(check, fixes[len(fixes) // 2 :])]]
    return []


def _separated(batch: list[_Unit], *, has_company: bool) -> Iterator[list[Fix]]:
    """Parts of a batch in which each unit is once without each other one, so that none can hide what another does.

    Splitting by each bit of the index takes 2 log n parts. One deleted rule cannot make up for another, since the
    strictest rule decides, so those stay together.
    """
    deletions = _fixes(filter(_only_deletes_rules, batch))
    parts = [unit.fixes for unit in batch if not _only_deletes_rules(unit)] + [deletions] * bool(deletions)
    if len(parts) == 1 and has_company:
        yield parts[0]
    for bit in range((len(parts) - 1).bit_length()):
        for side in (0, 1):
            yield [fix for index, part in enumerate(parts) if index >> bit & 1 == side for fix in part]


def _only_deletes_rules(unit: _Unit) -> bool:
    actions = {(intent.format, intent.action) for fix in unit.fixes for intent in fix.intents}
    return actions == {("rules", "remove")}
