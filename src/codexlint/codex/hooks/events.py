"""The events that a hook can be attached to."""

import re
from functools import cache
from typing import NamedTuple

from codexlint.codex.release import Release

GUARD_EVENTS = ("PreToolUse", "PermissionRequest")


class Event(NamedTuple):
    name: str
    subject: str | None = None  # what the matcher is compared with; None where it is ignored
    values: tuple[str, ...] = ()  # all that the subject can be, where that is a closed list
    takes_context: bool = False
    can_block: bool = True
    is_brief: bool = False  # its timeout is 1 to 3 seconds
    behaviour: str | None = None  # the release behaviour that brought it

    @property
    def key(self) -> str:
        """The spelling in trust keys and hashes."""
        return re.sub(r"(?<!^)(?=[A-Z])", "_", self.name).lower()

    @property
    def is_guard(self) -> bool:
        """Whether its hooks stand between the model and a tool call."""
        return self.name in GUARD_EVENTS


EVENTS = (
    Event("PreModelRequest", can_block=False, behaviour="hook_model_request"),
    Event("PostModelRequest", can_block=False, behaviour="hook_model_request"),
    Event("PreToolUse", "tool", takes_context=True),
    Event("PermissionRequest", "tool"),
    Event("PostToolUse", "tool", takes_context=True),
    Event("PreCompact", "trigger", ("manual", "auto")),
    Event("PostCompact", "trigger", ("manual", "auto")),
    Event("SessionStart", "source", ("startup", "resume", "clear", "compact", "fork"), takes_context=True),
    Event("SessionEnd", "reason", ("other",), can_block=False, is_brief=True, behaviour="hook_session_end"),
    Event("UserPromptSubmit", takes_context=True),
    Event("SubagentStart", "agent", takes_context=True),
    Event("SubagentStop", "agent"),
    Event("Stop"),
    Event("Interrupt", is_brief=True, behaviour="hook_interrupt"),
)
"""In the order in which Codex lists them."""


@cache
def events_of(release: Release) -> dict[str, Event]:
    return {event.name: event for event in EVENTS if event.behaviour is None or release.has(event.behaviour)}
