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
from codexlint.analysis.templates import settings_templates
from codexlint.codex.config.layers import profile_names
from codexlint.codex.disk import ancestors, is_within
from codexlint.codex.setup import Setup
from codexlint.engine.run import startup_errors
from codexlint.errors import CannotRunError
from codexlint.redaction import watch
from codexlint.syntax.source import ParseError, Source
from codexlint.wording import code


def whole_snapshot(setup: Setup) -> Snapshot:
    """With the reasons why Codex does not start, which take the checks to find."""
    crashes: list[str] = []
    refusals = [InForce(finding.message, finding.span) for finding in startup_errors(setup, crashes)]
    if crashes:
        raise CannotRunError(crashes[0])
    return snapshot(setup)._replace(refusals=refusals)


def snapshot_to_show(setup: Setup) -> Snapshot:
    """For a copy of a home, what its templates will become is unknown too."""
    whole = whole_snapshot(setup)
    settings = settings_templates(setup) if setup.invocation.is_copy else ()
    unknown = [InForce(f"{code(name)} is generated from it", Source(path).span()) for path, name in settings]
    return whole._replace(unknown=[*whole.unknown, *unknown])


def changes_between(before: Setup, after: Setup) -> list[Change]:
    return compare(whole_snapshot(before), whole_snapshot(after))


def open_lock(setup: Setup) -> Lock:
    if not setup.is_live:
        advice = "`diff --base` needs none" if setup.invocation.is_copy else "start Codex once to create it"
        raise CannotRunError(f"pins are kept in your Codex home, and none is in use here; {advice}")
    try:
        return read_lock(setup)
    except ParseError as error:
        raise CannotRunError(f"{lock_path(setup)} cannot be used, and is left as it is: {error.message}") from None


def snapshots_to_pin(setup: Setup, lock: Lock) -> dict[str, Any]:
    parts = _parts(setup, lock) | _profiles(setup, lock)
    snapshots = {name: whole_snapshot(part) for name, part in parts.items()}
    for reason, place in (one for taken in snapshots.values() for one in taken.unknown):
        raise CannotRunError(f"{place and place.path} cannot be pinned: {reason}")
    return {name: to_data(taken, Sealer(lock.salt)) for name, taken in snapshots.items()}


def changes_since_pin(setup: Setup) -> list[Change]:
    """A project or a profile that was never pinned is new, and so all that it adds to the home is a change."""
    lock = open_lock(setup)
    (home_folder, home), *project = _parts(setup, lock).items()
    pinned = [(folder, part) for folder, part in project if folder in lock.snapshots]
    if not pinned and home_folder not in lock.snapshots:
        raise CannotRunError("there is nothing to compare with: run `codexlint pin` first, or give --base")
    changes = _since(lock, *(pinned[0] if pinned else (home_folder, home)))
    for _, part in () if pinned else project:
        changes += changes_between(part.without_project(), part)
    shown = {change.message for change in changes}
    for name, part in _profiles(setup, lock).items():
        own = _since(lock, name, part) if name in lock.snapshots else changes_between(home, part)
        note = f"with `--profile {part.invocation.profile}`"
        changes += (one._replace(notes=(*one.notes, note)) for one in own if one.message not in shown)
    return sorted(changes, key=lambda change: DIRECTIONS.index(change.direction))


def _profiles(setup: Setup, lock: Lock) -> dict[str, Setup]:
    """The home under each of its profiles, unless one was asked for. Codex silently starts without a deleted one."""
    home = setup.invocation._replace(is_here=False, cwd=None)
    if home.profile or not home.codex_home:
        return {}
    prefix = f"{home.codex_home} --profile "
    pinned = (name.removeprefix(prefix) for name in lock.snapshots if name.startswith(prefix))
    names = (*profile_names(home.codex_home, setup.disk), *pinned)
    return {prefix + name: watch(setup.replace(invocation=home._replace(profile=name))) for name in names}


def _parts(setup: Setup, lock: Lock) -> dict[str, Setup]:
    """The home alone, and with the nearest project that loads or once did. Neither depends on where in it we are."""
    invocation = setup.invocation._replace(is_here=False)
    suffix = f" --profile {invocation.profile}" if invocation.profile else ""
    parts = {f"{invocation.codex_home}{suffix}": invocation._replace(cwd=None)}
    loading = [os.path.dirname(layer.folder) for layer in setup.layers if layer.kind == "project"]
    for folder in ancestors(invocation.cwd) if invocation.cwd else ():
        name = f"{folder}{suffix}"
        was_pinned = name in lock.snapshots and name not in parts and is_within(folder, setup.boundary or folder)
        if was_pinned or folder in loading:
            parts[name] = invocation._replace(cwd=folder)
            break
    return {name: watch(setup.replace(invocation=part)) for name, part in parts.items()}


def _since(lock: Lock, folder: str, setup: Setup) -> list[Change]:
    now, sealer = whole_snapshot(setup), Sealer(lock.salt)
    to_data(now, sealer)  # so that it can open what is still in use
    try:
        return compare(from_data(sealer.opened(lock.snapshots[folder])), now)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise CannotRunError(f"{lock_path(setup)} is damaged: delete it, and run `codexlint pin`") from None
