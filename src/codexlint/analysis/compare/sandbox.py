"""Changes to the sandbox and to approvals."""

import os
from collections.abc import Iterator

from codexlint.analysis.compare.change import Change, paired, towards
from codexlint.analysis.snapshot import Snapshot
from codexlint.analysis.snapshot.model import InForce
from codexlint.codex.config.access import ACCESSES
from codexlint.codex.config.posture import TEMPORARY_FOLDERS
from codexlint.codex.disk import ancestors, is_within
from codexlint.wording import code

_OFF = "danger-full-access"
# Strictest first.
_MODES = {
    "read-only": "the sandbox is read-only",
    "workspace-write": "sandboxed commands may write in the workspace",
    _OFF: "the sandbox is off",
}
_APPROVALS = {
    "untrusted": "Codex asks about every command that no rule allows",
    "on-request": "Codex asks before a command leaves the sandbox",
    "granular": "Codex asks only on the topics of a granular policy",
    "never": "approvals are off",
}
_ABILITIES = {  # by the new access, and whether that is looser
    ("write", True): "may write in",
    ("read", True): "can read",
    ("read", False): "may no longer write in",
    ("deny", False): "cannot read",
}
_REVIEWERS = {"user": "the user answers approvals", "auto_review": "a model answers approvals in place of the user"}


def sandbox_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    old, new = before.sandbox, after.sandbox
    is_off = new.mode.value == _OFF
    yield from _step(old.mode, new.mode, _MODES, is_grave=is_off)
    yield from _approval(old.approval, new.approval, is_grave=is_off)
    yield from _step(old.reviewer, new.reviewer, _REVIEWERS, is_grave=is_off)
    if _OFF not in (old.mode.value, new.mode.value):  # or the change of mode says it all
        yield from _network(old.network, new.network)
        yield from _paths(before, after)


def _step(old: InForce, new: InForce, ladder: dict[str, str], *, is_grave: bool) -> Iterator[Change]:
    if old.value == new.value:
        return
    ranks = list(ladder)
    is_looser = old.value not in ladder or new.value not in ladder or ranks.index(new.value) > ranks.index(old.value)
    yield Change(
        towards(is_looser=is_looser),
        ladder.get(new.value, f"this is {code(str(new.value))}"),
        new.place or old.place,
        notes=(f"it was {code(str(old.value))}",),
        replaces=new.place and old.place,
        is_grave=is_looser and is_grave,
    )


def _approval(old: InForce, new: InForce, *, is_grave: bool) -> Iterator[Change]:
    old_name, new_name = (one if isinstance(one.value, str) else one._replace(value="granular") for one in (old, new))
    yield from _step(old_name, new_name, _APPROVALS, is_grave=is_grave and new.value == "never")
    if old_name.value == new_name.value and old.value != new.value:
        yield Change("looser", "the granular approval policy has other topics", new.place)


def _network(old: InForce, new: InForce) -> Iterator[Change]:
    if old.value != new.value:
        message = f"sandboxed commands {'can' if new.value else 'cannot'} reach the network"
        yield Change(towards(is_looser=new.value), message, new.place or old.place)


def _paths(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    old_mode, new_mode = before.sandbox.mode, after.sandbox.mode
    if all(old and new and old.value == new.value for _, old, new in paired(before.sandbox.paths, after.sandbox.paths)):
        return
    seen = set()
    for path in sorted({*before.sandbox.paths, *after.sandbox.paths}):
        old, new = _access_at(path, before), _access_at(path, after)
        # What Codex adds by itself follows from a change of mode, or protects `.git` and the like in a new root.
        is_implied = not (old.place or new.place) and (old_mode.value != new_mode.value or f"{os.sep}." in path)
        if old.value == new.value or (is_implied and "deny" not in (old.value, new.value)):
            continue
        selector = new_mode.place if new_mode.place != old_mode.place else None
        place = (path in after.sandbox.paths and new.place) or selector or old.place or new.place or new_mode.place
        if (effect := (old.value, new.value, place)) in seen:
            continue
        seen.add(effect)
        is_looser = ACCESSES.index(new.value) > ACCESSES.index(old.value)
        exposed = _exposure(path, after) if is_looser and new.value == "write" else ""
        yield Change(
            towards(is_looser=is_looser),
            f"sandboxed commands {_ABILITIES[new.value, is_looser]} {code(path)}{exposed}",
            place,
            notes=("it was denied",) if old.value == "deny" else (),
            replaces=old.place if old.place != place else None,
            kind=f"{old.value} to {new.value}",
            is_grave=bool(exposed),
        )


def _access_at(path: str, side: Snapshot) -> InForce:
    """A home folder is not scratch space, even where it lies within a temporary one."""
    folders = [*ancestors(path), os.sep]
    if is_within(path, side.user_home) or is_within(side.user_home, path):
        folders = [folder for folder in folders if folder == path or folder not in TEMPORARY_FOLDERS]
    return next(filter(None, map(side.sandbox.paths.get, folders)), InForce("deny"))


def _exposure(path: str, side: Snapshot) -> str:
    if path in TEMPORARY_FOLDERS:
        return ""
    if is_within(side.user_home, path):
        return ", and so anywhere in the user's home folder"
    is_codex_own = any(is_within(os.path.join(side.codex_home, name), path) for name in ("rules", "hooks"))
    return ", and so rewrite Codex's own rules or hooks" if is_codex_own else ""
