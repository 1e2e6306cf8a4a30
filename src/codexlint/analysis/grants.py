"""What trusting a project grants it: every looser change from "home" to "home and project"."""

from codexlint.analysis.compare import Change, compare
from codexlint.analysis.snapshot.take import partial_snapshot
from codexlint.codex.setup import Setup, derived

# What Codex or codexlint cannot read is a fault, and has a finding of its own.
_FAULTS = ("unknown", "refused")


@derived
def grants(setup: Setup) -> list[Change]:
    """A grave one stands for the others that the same setting brings."""
    changes = compare(partial_snapshot(setup.without_project()), partial_snapshot(setup))
    looser = [change for change in changes if change.direction == "looser" and change.kind not in _FAULTS]
    grave = {change.place: change for change in reversed(looser) if change.is_grave}
    return [change for change in looser if grave.get(change.place, change) is change]
