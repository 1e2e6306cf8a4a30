"""Apply fixes in memory, in rounds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from codexlint.engine.options import Options
from codexlint.engine.run import check_all
from codexlint.engine.targets import Target
from codexlint.fixes.applying import apply, compatible
from codexlint.fixes.model import Fix
from codexlint.syntax.source import Source

MAX_ROUNDS = 25


class Change(NamedTuple):
    before: Source
    text: str
    fixes: int


def plan(
    targets: Sequence[Target], options: Options, overlay: Mapping[str, str] | None = None, *, unsafe: bool
) -> list[Change]:
    """What each file becomes once no more fixes apply. One fix may uncover, or have to wait for, another."""
    changes: dict[str, Change] = {}
    for _ in range(MAX_ROUNDS):
        texts = {**(overlay or {}), **{path: change.text for path, change in changes.items()}}
        findings = sorted(check_all(targets, options, texts).findings, key=lambda finding: finding.span.start)
        fixes = compatible({f.fix.edits: f.fix for f in findings if f.fix and (unsafe or f.fix.is_safe)}.values())
        if not (applied := apply(fixes)):
            break
        for change in applied:
            path = change.before.path
            first = changes.get(path, Change(change.before, "", 0))
            changes[path] = Change(
                first.before, change.after.text, first.fixes + sum(f.paths[0] == path for f in fixes)
            )
    return sorted(changes.values(), key=lambda change: change.before.path)


def apply_fixes(fixes: list[Fix]) -> Change | None:
    applied = apply(compatible(fixes))
    return Change(applied[0].before, applied[0].after.text, len(fixes)) if applied else None
