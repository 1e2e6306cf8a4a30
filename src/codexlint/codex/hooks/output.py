"""What Codex makes of a PreToolUse hook's answer."""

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


def _read_json(text: str) -> HookResult:
    try:
        answer = json.loads(text)
        json.dumps(answer, allow_nan=False, ensure_ascii=False).encode()  # Codex refuses NaN and lone surrogates
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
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
        return '`decision` is not "block", the only value that Codex acts on'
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
