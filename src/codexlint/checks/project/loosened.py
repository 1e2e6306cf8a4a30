"""Changes that loosen a setup, as findings for `--base`."""

from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import CHECKS, Check
from codexlint.syntax.source import Source

LOOSENED = "loosened"
CHECKS[LOOSENED] = Check(LOOSENED, "warning", 7.0, None)  # it takes two setups, so the engine runs it


def loosened(before: Setup, after: Setup) -> Iterator[Finding]:
    from codexlint.analysis.compare import compare
    from codexlint.analysis.snapshot import snapshot

    for change in compare(snapshot(before), snapshot(after)):
        if change.direction != "looser" or change.kind == "invisible":  # `invisible-text` reports that
            continue
        # Where an outer layer's value takes over from a deleted one, the deleted one is the place.
        own = (one for one in (change.place, change.replaces) if one and after.in_scope(one.path))
        place = next(own, change.place) or Source(after.boundary or after.invocation.codex_home or "").span()
        is_removed = after.disk.text(place.path) != place.source.text
        yield Finding(
            place,
            "error" if change.is_grave else "warning",
            "risk",
            f"with this change, {change.message}",
            "undo it, or have a maintainer accept it",
            notes=(*change.notes, *(["this is the line as it was in the base"] if is_removed else [])),
            related=related(change.replaces if change.replaces != place else None, "in place of this"),
            witness=change.witness,
            check=LOOSENED,
        )
