"""Changes to plugins, agents, skills and instructions. Prose is neutral: it asks, and permits nothing."""

import os
from collections.abc import Iterator

from codexlint.analysis.compare.change import Change, paired
from codexlint.analysis.compare.settings import changes_between, with_feature_defaults
from codexlint.analysis.snapshot import Snapshot
from codexlint.wording import code


def plugin_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    """Turning a plugin on or off is a change of setting."""
    for name, old, new in paired(before.plugins, after.plugins):
        was_on, is_on = (side.value("plugins", name, "enabled") for side in (before, after))
        if new and was_on and (old is None or old.value != new.value):
            message = f"version {code(new.value)} of the plugin {code(name)} is installed"
            notes = (f"it was {code(old.value)}",) if old else ()
            yield Change("looser", message, new.place, notes=notes, runs_code=True)
        elif old and not new and is_on:
            yield Change("stricter", f"the plugin {code(name)} no longer loads", old.place, is_loss=True)


def agent_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for name, old, new in paired(before.agents, after.agents):
        if new is None:
            yield Change("neutral", f"the agent {code(name)} is no longer offered", old and old.place, is_loss=True)
            continue
        if old is None:
            yield Change("neutral", f"the agent {code(name)} is offered", new.place)
        # An agent's flags are compared within one release: they can only turn off what the session has.
        sides = with_feature_defaults(old.settings if old else {}, new.settings, after, after)
        for change in changes_between(*sides):
            if old or change.direction == "looser":
                yield change._replace(message=f"for the agent {code(name)}, {change.message}")


def skill_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for name, old, new in paired(before.skills, after.skills):
        if old and new and old.value != new.value:
            message = f"the model {'may' if new.value else 'may no longer'} use the skill {code(name)} unasked"
            yield Change("looser" if new.value else "stricter", message, new.place)
        elif new and not old:
            yield Change("neutral", f"the skill {code(name)} loads", new.place)
        elif old and not new:
            yield Change("neutral", f"the skill {code(name)} no longer loads", old.place, is_loss=True)


def instruction_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for path, old, new in paired(before.instructions, after.instructions):
        name = code(os.path.basename(path))
        if new and new.is_private and not old:
            yield Change("looser", f"Codex sends {code(path)} to the model", new.place)
        elif new and (old is None or old.hash != new.hash):
            yield Change("neutral", f"the instructions in {name} {'have changed' if old else 'are sent'}", new.place)
        elif old and not new:
            yield Change("neutral", f"the instructions in {name} are no longer sent", old.place, is_loss=True)


def content_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    """A new script or source comes with a change of setting, which says it all."""
    for _, old, new in paired(before.contents, after.contents):
        if new and (old.hash != new.hash if old else new.kind not in ("script", "plugin")):
            runs_code = new.kind in ("script", "plugin", "dependency")
            yield Change("looser", new.change, new.place, kind=new.kind, runs_code=runs_code)
