"""Changes to hooks, which are known by their declarations and not by their positions."""

import os
from collections.abc import Iterator

from codexlint.analysis.compare.change import Change, paired, towards
from codexlint.analysis.compare.command_lines import download_warnings, quoted_script
from codexlint.analysis.snapshot import Snapshot
from codexlint.analysis.snapshot.model import CANNOT_RUN, HookState
from codexlint.codex.config.origins import Key
from codexlint.syntax.source import Span
from codexlint.wording import code, listing

_GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "UserPromptSubmit")
_SCRIPT_LOST = {None: "is gone", CANNOT_RUN: "is no longer executable"}
_SCRIPT_GAINED = {None: "is new", CANNOT_RUN: "is now executable"}


def hook_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    old, new = ({hook.hash: hook for hook in side.hooks if hook.is_active} for side in (before, after))
    gone = {hook.key: hook for digest, hook in old.items() if digest not in new}
    for digest, hook in new.items():
        if digest in old:
            yield from _same_declaration(old[digest], hook)
        else:
            yield _added(hook, gone.pop(hook.key, None))
    yield from _script_changes([(old[digest], hook) for digest, hook in new.items() if digest in old])
    listed = {hook.key: hook for hook in after.hooks if not hook.is_active}
    yield from (_stopped(hook, listed.get(key), _switch(hook, after)) for key, hook in gone.items())
    known = {hook.hash for hook in before.hooks}
    for key, hook in listed.items():
        if hook.hash not in known and key not in gone:
            yield Change("neutral", f"{_name(hook)} is declared, and does not run until it is trusted", hook.place)


def _name(hook: HookState) -> str:
    return f"the {hook.event} hook {quoted_script(hook.command)}"


def _added(hook: HookState, replaced: HookState | None) -> Change:
    notes = download_warnings(f"{hook.command}\n{hook.windows_command}")
    notes += (f"on Windows it runs {quoted_script(hook.windows_command)}",) if hook.windows_command else ()
    if replaced is None:
        return Change("looser", f"{_name(hook)} runs outside the sandbox", hook.place, notes=notes, runs_code=True)
    was = (
        f"it ran {quoted_script(replaced.command)}"
        if replaced.command != hook.command
        else "its matcher or options differ"
    )
    message = f"{_name(hook)} has changed"
    return Change("looser", message, hook.place, notes=(was, *notes), is_loss=replaced.is_trusted, runs_code=True)


def _switch(hook: HookState, after: Snapshot) -> Span | None:
    """The setting that turns a hook off, if one does."""
    keys: list[Key] = [("features", "hooks")]
    if hook.plugin:
        keys += [("features", "plugins"), ("plugins", hook.plugin, "enabled")]
    return next((after.settings[key].place for key in keys if after.value(*key) is False), None)


def _stopped(hook: HookState, successor: HookState | None, switch: Span | None = None) -> Change:
    is_guard = hook.event in _GUARD_EVENTS
    return Change(
        towards(is_looser=is_guard),
        f"{_name(hook)} no longer {'guards' if is_guard else 'runs'}",
        switch or (successor or hook).place,
        notes=("it is still declared, but disabled or no longer trusted",) if successor else (),
        replaces=hook.place if switch else None,
        kind="hook lost",
        is_loss=True,
        is_grave=is_guard,
    )


def _same_declaration(old: HookState, new: HookState) -> Iterator[Change]:
    if old.is_trusted and not new.is_trusted:
        yield _stopped(old, new)
    if new.windows_command and old.windows_command != new.windows_command:
        message = f"on Windows, {_name(new)} runs {quoted_script(new.windows_command)}"
        yield Change("looser", message, new.place, notes=download_warnings(new.windows_command), runs_code=True)


def _script_changes(hooks: list[tuple[HookState, HookState]]) -> Iterator[Change]:
    """One for each script, however many hooks of one file run it."""
    runners: dict[tuple[str, str, str | None, str | None], list[HookState]] = {}
    for old, new in hooks:
        for path, before, after in paired(old.scripts, new.scripts):
            if before != after:
                runners.setdefault((new.place.path, path, before, after), []).append(new)
    for (_, path, before, after), found in runners.items():
        events = dict.fromkeys(hook.event for hook in found)
        is_lost = after in (None, CANNOT_RUN)
        what = _SCRIPT_LOST.get(after) or _SCRIPT_GAINED.get(before, "was rewritten")
        direction = towards(is_looser=not is_lost or any(event in _GUARD_EVENTS for event in events))
        whose = f"{listing(events)} hooks" if found[1:] else f"a {found[0].event} hook"
        message = f"{code(os.path.basename(path))}, the script of {whose}, {what}"
        yield Change(direction, message, found[0].place, is_loss=is_lost, runs_code=not is_lost)
