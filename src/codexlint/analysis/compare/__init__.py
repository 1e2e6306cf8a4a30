"""The one answer to "is this change looser?". It judges effect, not text, and what it cannot classify is looser."""

from collections.abc import Iterator

from codexlint.analysis.compare.change import DIRECTIONS, Change
from codexlint.analysis.compare.extensions import (
    agent_changes,
    content_changes,
    instruction_changes,
    plugin_changes,
    skill_changes,
)
from codexlint.analysis.compare.hooks import hook_changes
from codexlint.analysis.compare.programs import server_changes, setup_script_changes
from codexlint.analysis.compare.sandbox import sandbox_changes
from codexlint.analysis.compare.settings import setting_changes
from codexlint.analysis.snapshot import Snapshot
from codexlint.codex.release import releases_for

__all__ = ["Change", "compare"]


def compare(before: Snapshot, after: Snapshot) -> list[Change]:
    """The looser changes first."""
    parts = (
        _start_changes,
        sandbox_changes,
        _rule_changes,
        hook_changes,
        server_changes,
        setup_script_changes,
        setting_changes,
        plugin_changes,
        agent_changes,
        skill_changes,
        instruction_changes,
        content_changes,
    )
    changes = [change for part in parts for change in part(before, after)]
    return sorted(changes, key=lambda change: DIRECTIONS.index(change.direction))


def _start_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for reason, place in {one.place and one.place.path: one for one in (*before.unknown, *after.unknown)}.values():
        yield Change("looser", f"this file cannot be compared: {reason}", place, kind="unknown")
    if after.refusals and not before.refusals:
        reason, place = after.refusals[0]
        yield Change("looser", reason, place, kind="unknown", is_loss=True)
    elif before.refusals and not after.refusals:
        yield Change("neutral", "Codex starts again", None)
    for side in (before, after) if before.version != after.version else ():
        if not releases_for(side.version, side.platform)[0].is_supported:
            yield Change("neutral", f"what Codex {side.version} itself changes is unknown to this codexlint", None)


def _rule_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    """Most setups have no rules, and need none of the code that decides a command."""
    is_same_release = (before.version, before.platform) == (after.version, after.platform)
    if not (is_same_release and before.rules.is_empty and after.rules.is_empty):
        from codexlint.analysis.compare.rules import rule_changes

        yield from rule_changes(before, after)
