"""The snapshots that `pin` records, and the changes that `diff` shows."""

import os
from typing import Any

from codexlint.analysis.compare import Change, compare
from codexlint.analysis.compare.change import DIRECTIONS
from codexlint.analysis.pins import Lock, lock_path, read_lock
from codexlint.analysis.snapshot import Snapshot, snapshot
from codexlint.analysis.snapshot.model import InForce
from codexlint.analysis.snapshot.sealing import Sealer
from codexlint.analysis.snapshot.stored import from_data, to_data
from codexlint.codex.config.layers import profile_names
from codexlint.codex.setup import Setup
from codexlint.engine.run import startup_errors
from codexlint.errors import CannotRunError
from codexlint.redaction import watch
from codexlint.syntax.source import ParseError


def whole_snapshot(setup: Setup) -> Snapshot:
    """With the reasons why Codex does not start, which take the checks to find."""
    crashes: list[str] = []
    refusals = [InForce(finding.message, finding.span) for finding in startup_errors(setup, crashes)]
    if crashes:
        raise CannotRunError(crashes[0])
    return snapshot(setup)._replace(refusals=refusals)


def changes_between(before: Setup, after: Setup) -> list[Change]:
    return compare(whole_snapshot(before), whole_snapshot(after))


def open_lock(setup: Setup) -> Lock:
    if not setup.is_live:
        raise CannotRunError("pins are kept in the Codex home, and this is not one")
    try:
        return read_lock(setup)
    except ParseError as error:
        raise CannotRunError(f"{lock_path(setup)} cannot be used, and is left as it is: {error.message}") from None


def snapshots_to_pin(setup: Setup, lock: Lock) -> dict[str, Any]:
    snapshots = {name: whole_snapshot(part) for name, part in (_parts(setup) | _profiles(setup)).items()}
    for reason, place in (one for taken in snapshots.values() for one in taken.unknown):
        raise CannotRunError(f"{place and place.path} cannot be pinned: {reason}")
    return {name: to_data(taken, Sealer(lock.salt)) for name, taken in snapshots.items()}


def changes_since_pin(setup: Setup) -> list[Change]:
    """A project or a profile that was never pinned is new, and so all that it adds to the home is a change."""
    lock = open_lock(setup)
    (home_folder, home), *project = _parts(setup).items()
    pinned = [(folder, part) for folder, part in project if folder in lock.snapshots]
    if not pinned and home_folder not in lock.snapshots:
        raise CannotRunError("there is nothing to compare with: run `codexlint pin` first, or give --base")
    changes = _since(lock, *(pinned[0] if pinned else (home_folder, home)))
    for _, part in () if pinned else project:
        changes += changes_between(part.without_project(), part)
    shown = {change.message for change in changes}
    for name, part in _profiles(setup).items():
        own = _since(lock, name, part) if name in lock.snapshots else changes_between(home, part)
        note = f"with `--profile {part.invocation.profile}`"
        changes += (one._replace(notes=(*one.notes, note)) for one in own if one.message not in shown)
    return sorted(changes, key=lambda change: DIRECTIONS.index(change.direction))


def _profiles(setup: Setup) -> dict[str, Setup]:
    """The home under each of its profiles, unless one was asked for."""
    home = setup.invocation._replace(is_here=False, cwd=None)
    names = [] if home.profile or not home.codex_home else profile_names(home.codex_home, setup.disk)
    return {
        f"{home.codex_home} --profile {name}": watch(setup.replace(invocation=home._replace(profile=name)))
        for name in names
    }


def _parts(setup: Setup) -> dict[str, Setup]:
    """The home alone, and the home with the project that loads. Neither depends on the folder that we are in."""
    invocation = setup.invocation._replace(is_here=False)
    suffix = f" --profile {invocation.profile}" if invocation.profile else ""
    parts = {f"{invocation.codex_home}{suffix}": invocation._replace(cwd=None)}
    if project := setup.layer("project"):
        folder = os.path.dirname(project.folder)
        parts[f"{folder}{suffix}"] = invocation._replace(cwd=folder)
    return {name: watch(setup.replace(invocation=part)) for name, part in parts.items()}


def _since(lock: Lock, folder: str, setup: Setup) -> list[Change]:
    now, sealer = whole_snapshot(setup), Sealer(lock.salt)
    to_data(now, sealer)  # so that it can open what is still in use
    try:
        return compare(from_data(sealer.opened(lock.snapshots[folder])), now)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise CannotRunError(f"{lock_path(setup)} is damaged: delete it, and run `codexlint pin`") from None
