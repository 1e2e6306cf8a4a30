"""What trusting a project grants it: every looser change from "home" to "home and project"."""

from codexlint.analysis.compare import Change, compare
from codexlint.analysis.snapshot import snapshot
from codexlint.codex.setup import Setup, derived

# What Codex or codexlint cannot read is a fault, and has a finding of its own.
_FAULTS = ("unknown", "refused")


@derived
def grants(setup: Setup) -> list[Change]:
    """One for each place in the project, the gravest first."""
    by_place: dict[object, Change] = {}
    changes = compare(snapshot(setup.without_project()), snapshot(setup))
    for change in sorted(changes, key=lambda change: not change.is_grave):
        if change.direction == "looser" and change.kind not in _FAULTS:
            by_place.setdefault((change.place, change.witness), change)
    return list(by_place.values())
