"""Make fixes in memory, in rounds: one fix may uncover, or have to wait for, another."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from codexlint.codex.config.layers import PROFILE_SUFFIX
from codexlint.codex.disk import Disk, ancestors, is_within
from codexlint.engine.checking import run_checks
from codexlint.engine.loading import setups_of
from codexlint.engine.options import Options
from codexlint.engine.run import check_all
from codexlint.engine.targets import MAX_PROFILES, Target
from codexlint.finding import Finding
from codexlint.fixes.applying import Change, apply, with_changes
from codexlint.fixes.dry_run import Tree
from codexlint.fixes.links import Trees
from codexlint.fixes.model import Fix
from codexlint.fixes.verification import verify_together

MAX_ROUNDS = 25
_LARGE_FILE = 150_000  # characters; a round counts once more for each so many in the files that it changes


class Declined(NamedTuple):
    finding: Finding
    reason: str


class Plan:
    """The fixes that have been made so far, none of them yet written."""

    def __init__(self, options: Options, disk: Disk) -> None:
        self._options = options
        self._base = disk
        self._changes: dict[str, dict[str, Change]] = {}  # by the tree that holds the file, or under "" for the home
        self._target: Target | None = None
        self._disk = disk
        self.trees: dict[str, Trees] = {}  # for each changed file
        self.made: list[Fix] = []
        self.declined: list[Declined] = []

    @property
    def changes(self) -> list[Change]:
        """New files first, so that what moves into one is never lost."""
        changes = (change for in_tree in self._changes.values() for change in in_tree.values())
        return sorted(changes, key=lambda change: (not change.is_new, change.after.path))

    def findings(self, target: Target, *, with_verdicts: bool = True) -> list[Finding]:
        options = self._options._replace(verifies_fixes=with_verdicts)
        return check_all([target], options, self._disk_for(target)).findings

    def tree(self, target: Target) -> Tree:
        return Tree(setups_of(target, self._options, self._disk_for(target)), run_checks)

    def fix_all(self, target: Target, *, unsafe: bool) -> None:
        rounds_left = MAX_ROUNDS
        while rounds_left > 0:
            findings = self.findings(target, with_verdicts=not unsafe)
            fixable = [finding for finding in findings if finding.fix and (unsafe or finding.fix.is_safe)]
            made = self.make(fixable, target, safe_only=not unsafe) if fixable else []
            if not made:
                break
            size = sum(map(self._disk.size, {path for fix in made for path in fix.paths}))
            rounds_left -= 1 + size // _LARGE_FILE
            target = _with_profiles(target, [path for fix in made for path in fix.creates])
        for finding in () if unsafe else findings:
            if finding.fix and finding.fix.is_evident and not finding.fix.is_safe:
                self.declined.append(Declined(finding, f"it needs --unsafe-fixes, since {finding.fix.unsafe}"))

    def make(self, findings: list[Finding], target: Target, *, safe_only: bool) -> list[Fix]:
        """Make those of the findings' fixes that pass and go together, and return them."""
        tree = self.tree(target)
        verdicts = verify_together(findings, tree, safe_only=safe_only)
        by_edits = {finding.fix.edits: (finding, finding.fix) for finding in findings if finding.fix}
        fixes = [by_edits[edits][1] for edits, objection in verdicts.items() if objection is None]
        if not fixes:
            self.declined += [Declined(by_edits[edits][0], why.reason) for edits, why in verdicts.items() if why]
        changes = apply(fixes, tree.platform) or []
        for change in changes:
            self._record(change, Trees.of(tree.setups[-1]))
        self._disk = with_changes(self._disk, changes)
        self.made += fixes
        return fixes

    def _record(self, change: Change, trees: Trees) -> None:
        path = change.after.path
        is_home = trees.live_home is not None and is_within(path, trees.live_home)
        holder = next((tree for tree in trees.checked if is_within(path, tree) and not is_home), "")
        in_tree = next((one for one in self._around(path) if path in one), None) or self._changes.setdefault(holder, {})
        in_tree[path] = in_tree.get(path, change)._replace(after=change.after)
        self.trees[path] = trees

    def _around(self, path: str) -> list[dict[str, Change]]:
        return [self._changes[folder] for folder in ("", *ancestors(path)) if folder in self._changes]

    def _disk_for(self, target: Target) -> Disk:
        """With only the changes that the target can see, so that many trees cost no more than their sum."""
        if target is not self._target:
            invocation = target.invocations[0]
            visible = self._around(invocation.cwd or invocation.codex_home or invocation.system_dir)
            self._target = target
            self._disk = with_changes(self._base, [change for in_tree in visible for change in in_tree.values()])
        return self._disk


def _with_profiles(target: Target, created: list[str]) -> Target:
    """A profile that a fix has moved to its own file is one more way of starting Codex."""
    names = [os.path.basename(path).removesuffix(PROFILE_SUFFIX) for path in created if path.endswith(PROFILE_SUFFIX)]
    more = (target.invocations[0]._replace(profile=name) for name in names)
    invocations = tuple(dict.fromkeys((*target.invocations, *more)))[: MAX_PROFILES + 1]
    return target._replace(invocations=invocations) if names else target


def plan(targets: Sequence[Target], options: Options, disk: Disk, *, unsafe: bool) -> list[Change]:
    """What each file becomes once no more fixes apply."""
    planned = Plan(options, disk)
    for target in targets:
        planned.fix_all(target, unsafe=unsafe)
    return planned.changes
