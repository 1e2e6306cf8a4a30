"""Signs, in the text of a hook's script, that it gives an answer or reads an input that Codex does not have."""

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.analysis.hook_commands import resolve_command
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.matchers import selects_all
from codexlint.codex.hooks.output import read_output
from codexlint.codex.setup import Setup, derived

Kind = Literal["ask", "allow", "malformed", "file_path"]

_LONGEST_LINE = 2000  # a longer one is bundled code, which tells nothing
_COMMENT = r"\s*(?:#|//|/?\*)"
_ASK = r"""["']ask\\?["']"""
_ALLOW = r"""permissionDecision[\\"']*\s*[:=]\s*\\?["']allow\b"""
_NAMES_DECISIONS = r"(?=.*\ballow\b)(?=.*\bdeny\b)"  # a type or a list of names, not an answer
_PRINTED_JSON = r"""(?<![(`])\b(?:echo|printf '%s(?:\\n)?') '(\{[^']*\})'\s*(?:$|;|&&|\|\|)"""
_TESTS_FOR_CODEX = r"(?im)is_?codex|turn_id|(?:==|!=|\s=)\s*[\"']?codex\b|^[ \t]*codex\)"
_READS_PATCHES = r"(?i)(?:Add|Update|Delete)[^\n]{0,40}File|(?<![a-z])patch"
_READS_COMMAND = r"""[."']command\b"""
_DENIES = r"""exit\W{1,2}2\b|return 2\b|["'](?:deny|block)\\?["']"""


class Mismatch(NamedTuple):
    kind: Kind
    script: str | None  # None for the command line itself
    line: int
    reason: str = ""  # why an answer is malformed


class _Duty(NamedTuple):
    """What a hook is asked to do."""

    decides: bool
    sees_edits: bool
    sees_shell: bool
    sees_everything: bool


def script_mismatches(hook: Hook, setup: Setup) -> Iterator[Mismatch]:
    group = hook.group
    decides = hook.event.name == "PreToolUse" and not hook.is_async
    sees_edits = hook.event.subject == "tool" and group.selects("apply_patch")
    if hook.command is None or hook.skip or not (decides or sees_edits):
        return
    duty, searched = _Duty(decides, sees_edits, group.selects("Bash"), selects_all(group.matcher)), _searched(setup)
    yield from _search(hook.command.value, None, duty)
    for script in dict.fromkeys(resolve_command(hook, setup).scripts):
        if not _is_off_limits(script, hook, setup):
            if (script, duty) not in searched:
                searched[script, duty] = _search(setup.disk.text(script), script, duty)
            yield from searched[script, duty]


@derived
def _searched(_: Setup) -> dict[tuple[str, _Duty], list[Mismatch]]:
    """Many hooks may share one script."""
    return {}


def _search(text: str, script: str | None, duty: _Duty) -> list[Mismatch]:
    """The first of each kind. A script that shows any sign of knowing about Codex is left alone."""
    lines = ["" if len(line) > _LONGEST_LINE or re.match(_COMMENT, line) else line for line in text.splitlines()]
    code = "\n".join(lines)
    if re.search(_TESTS_FOR_CODEX, code):
        return []
    found = list(_rejected_answers(script, lines, code)) if duty.decides else []
    if duty.sees_edits and "tool_input" in code and _needs_file_path(code, duty):
        found += [Mismatch("file_path", script, number) for number, line in enumerate(lines, 1) if "file_path" in line]
    return list({one.kind: one for one in reversed(found)}.values())


def _rejected_answers(script: str | None, lines: list[str], code: str) -> Iterator[Mismatch]:
    has_decision, rewrites_input = "permissionDecision" in code, "updatedInput" in code
    for number, line in enumerate(lines, 1):
        is_answer = has_decision and not re.match(_NAMES_DECISIONS, line)
        if is_answer and re.search(_ASK, line):
            yield Mismatch("ask", script, number)
        elif is_answer and not rewrites_input and re.search(_ALLOW, line):
            yield Mismatch("allow", script, number)
        elif (printed := re.search(_PRINTED_JSON, line)) and _is_denial(printed[1]):
            result = read_output(0, printed[1], "")
            if result.verdict == "failed":
                yield Mismatch("malformed", script, number, result.reason)


def _is_denial(text: str) -> bool:
    """Other JSON may be for another event, in a script that serves several."""
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return "permissionDecision" in text or str(answer.get("decision")).lower() == "deny"


def _needs_file_path(code: str, duty: _Duty) -> bool:
    # In a hook that also sees the shell, `command` is most likely read for the shell alone.
    reads_command = re.search(_READS_COMMAND, code) and not duty.sees_shell
    only_watches = duty.sees_everything and not re.search(_DENIES, code)
    return not (re.search(_READS_PATCHES, code) or reads_command or only_watches)


def _is_off_limits(script: str, hook: Hook, setup: Setup) -> bool:
    """A project does not get a file outside itself searched."""
    return (setup.in_project(hook.place.path) or hook.source.is_shipped) and setup.is_foreign(script)
