"""What Codex makes of a hook's answer."""

import json
import re
from types import NoneType
from typing import Any, Literal, NamedTuple

from codexlint.codex.hooks.events import EVENTS
from codexlint.syntax.source import trim

_TEXT = (str, NoneType)
_FIELDS: dict[str, tuple[type, ...]] = {
    "continue": (bool,),
    "suppressOutput": (bool,),
    "stopReason": _TEXT,
    "systemMessage": _TEXT,
    "decision": _TEXT,
    "reason": _TEXT,
    "hookSpecificOutput": (dict, NoneType),
}
_SPECIFIC_FIELDS: dict[str, tuple[type, ...]] = {
    "hookEventName": (str,),
    "permissionDecision": _TEXT,
    "permissionDecisionReason": _TEXT,
    "additionalContext": _TEXT,
    "updatedInput": (object,),
}
_CONTEXT = ("hookEventName", "additionalContext")
# For the other events: whether an answer may have `decision` and `reason`, and the fields of its `hookSpecificOutput`.
_ANSWERS: dict[str, tuple[bool, tuple[str, ...]]] = {
    "PermissionRequest": (False, ("hookEventName", "decision")),
    "PostToolUse": (True, _CONTEXT),
    "SessionStart": (False, _CONTEXT),
    "Stop": (True, ()),
    "UserPromptSubmit": (True, _CONTEXT),
}
_NOT_BLOCK = '`decision` is not "block", the only value that Codex acts on'
_DENIAL = r'(?i)"(?:permissionDecision|decision)"\s*:\s*"(?:deny|block|ask)"'


class HookResult(NamedTuple):
    """`onFailure = "block"` turns `failed` and `bare allow` into a block. Even it lets an `unheard` denial through."""

    verdict: Literal["denied", "passed", "failed", "bare allow", "unheard"]
    reason: str = ""


def read_output(exit_code: int, stdout: str, stderr: str) -> HookResult:
    if exit_code < 0:
        return HookResult("failed", f"signal {-exit_code} killed it")
    if exit_code == 2:
        return HookResult("denied") if trim(stderr) else HookResult("failed", "exit 2 needs a reason on stderr")
    if exit_code:
        return HookResult("failed", f"it exited {exit_code}, and only exit 2 denies")
    answer = trim(stdout)
    if answer.startswith(("{", "[")):
        return _read_json(answer)
    if re.search(_DENIAL, answer):
        return HookResult("unheard", "other text comes before the JSON on stdout")
    if re.search(_DENIAL, stderr):
        return HookResult("unheard", "the JSON went to stderr, not stdout")
    return HookResult("passed")


def rejection(event: str, stdout: str) -> str | None:
    """Why Codex counts a hook that prints this and exits 0 as failed. None too if the event's rules are not known."""
    text = trim(stdout)
    if event == "PreToolUse":
        result = read_output(0, text, "")
        return result.reason if result.verdict in ("failed", "bare allow") else None
    if event not in _ANSWERS or not text:
        return None
    if not text.startswith(("{", "[")):
        return f"a {event} hook may print only JSON" if event == "Stop" else None
    answer = json_object(text)
    if answer is None:
        return f"text that starts with `{text[0]}` must be one JSON object"
    return _misfit_for(event, answer)


def json_object(text: str) -> dict[str, Any] | None:
    try:
        answer = json.loads(text)
        json.dumps(answer, allow_nan=False, ensure_ascii=False).encode()  # Codex refuses NaN and lone surrogates
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None


def _misfit_for(event: str, answer: dict[str, Any]) -> str | None:
    decides, specific_names = _ANSWERS[event]
    absent = [*["decision", "reason"] * (not decides), *["hookSpecificOutput"] * (not specific_names)]
    if problem := _misfit(answer, {name: kinds for name, kinds in _FIELDS.items() if name not in absent}):
        return problem
    if answer.get("decision") not in (None, "block"):
        return _NOT_BLOCK
    if answer.get("suppressOutput") and event in ("PermissionRequest", "PostToolUse"):
        return f"{event} takes no `suppressOutput: true`"
    specific = answer.get("hookSpecificOutput")
    if specific is not None and "hookEventName" not in specific:
        return f'`hookEventName` must be "{event}"'
    return _misfit(specific or {}, dict.fromkeys(specific_names, (object,)))


def _read_json(text: str) -> HookResult:
    answer = json_object(text)
    if answer is None:
        return HookResult("failed", "its output is not one JSON object")
    problem = _malformation(answer)
    return HookResult("failed", problem) if problem else _read_object(answer)


def _read_object(answer: dict[str, Any]) -> HookResult:
    specific = answer.get("hookSpecificOutput") or {}
    if answer.get("continue") is False or answer.get("suppressOutput") or answer.get("stopReason") is not None:
        return HookResult("failed", "PreToolUse takes no `continue: false`, `stopReason` or `suppressOutput: true`")
    decision = specific.get("permissionDecision")
    if specific.get("updatedInput") is not None:
        return (
            HookResult("passed")
            if decision == "allow"
            else HookResult("failed", "`updatedInput` goes only with `allow`")
        )
    if decision == "allow" or (decision is None and answer.get("decision") == "approve"):
        return HookResult("bare allow", "Codex counts an explicit allow as a failure: print nothing instead")
    if decision is not None or specific.get("permissionDecisionReason") is not None:
        return _denial(decision, "deny", specific.get("permissionDecisionReason"), "permissionDecision")
    if answer.get("decision") is not None or answer.get("reason") is not None:
        return _denial(answer.get("decision"), "block", answer.get("reason"), "decision")
    return HookResult("passed")


def _malformation(answer: dict[str, Any]) -> str | None:
    if problem := _misfit(answer, _FIELDS):
        return problem
    if answer.get("decision") not in (None, "approve", "block"):
        return _NOT_BLOCK
    specific = answer.get("hookSpecificOutput")
    if specific is None:
        return None
    if specific.get("hookEventName") not in [event.name for event in EVENTS]:  # any event's name will do
        return '`hookEventName` must be "PreToolUse"'
    return _misfit(specific, _SPECIFIC_FIELDS)


def _misfit(answer: dict[str, Any], fields: dict[str, tuple[type, ...]]) -> str | None:
    for name, value in answer.items():
        if name not in fields:
            return f"`{name[:40]}` is not a field that Codex takes there"
        if not isinstance(value, fields[name]):
            return f"`{name}` has the wrong type"
    return None


def _denial(decision: str | None, wanted: str, reason: str | None, field: str) -> HookResult:
    if decision != wanted:
        return HookResult("failed", f'`{field}` is not "{wanted}", the only value that Codex acts on')
    return HookResult("denied") if trim(reason or "") else HookResult("failed", "the reason is missing or blank")
