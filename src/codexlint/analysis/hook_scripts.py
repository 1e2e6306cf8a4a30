"""Signs, in the text of a hook's script, that it gives an answer or reads an input that Codex does not have."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.analysis.hook_commands import resolve_command
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.matchers import selects_all
from codexlint.codex.hooks.output import json_object, read_output, rejection
from codexlint.codex.hooks.variables import PROJECT_FOLDER
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import BOM

Kind = Literal["ask", "allow", "malformed", "exit 1", "no reason", "rejected", "edit field", "variable", "input"]

_LONGEST_LINE = 2000  # a longer one is bundled code, which tells nothing
_COMMENT = r"\s*(?:#|//|/?\*)"
_ASK = r"""["']ask\\?["']|(?i:decision)\W{1,3}`ask`|^\s*\w*(?i:decision)=ask\b"""
_ALLOW = r"""permissionDecision[\\"']*\s*[:=]\s*\\?["']allow\b"""
_NAMES_DECISIONS = r"(?=.*\ballow\b)(?=.*\bdeny\b)"  # a type or a list of names, not an answer
_PRINTS = r"\b(?:echo|printf?|cat|jq|stringify|stdout)\b"
_OPENS_JSON = r"""\s*(?:\{|\[\s*(?:$|["{]))"""
_DECIDING_FIELD = r'"(?:continue|suppressOutput|hookSpecificOutput|hookEventName|decision|permissionDecision)"'
_IS_DENIAL = r'(?i)permissionDecision|"decision": *"deny"'
_IS_ALLOW = r'"decision": *"allow"'
# It picks its answer by event, tool, argument or terminal, or changes its own stdout.
_SERVES_OTHERS = (
    r"(?i)hook_event_name|cursor_|copilot_|gemini_|\$\{?[1#]|argv|argparse|-t [01]\b|isatty"
    r"|redirect_stdout|sys\.stdout *="
)
_EXIT_1 = r"exit\W{1,2}1\b"
_EXIT_2 = r"exit\W{1,2}2\b"
_SAYS_NO = r"""(?i)\b(?:echo|printf?|error|write)\b.{0,80}\b(?:blocked|blocking|denied|forbidden|refus|not allowed)"""
_WRITES_STDERR = r"(?i)>& ?2|/fd/2|stderr|logging|console\.(?:error|warn|trace)|set -\w*[xv]"
_EDIT_FIELD = r"file_path|\b(?:new|old)_string\b"
_EXPANDS_VARIABLE = rf"""\$({PROJECT_FOLDER})"?/|\$\{{({PROJECT_FOLDER})\}}"?/"""
_LOOKS_UP_VARIABLE = rf"""environ\[["']({PROJECT_FOLDER})["']\]"""
_HAS_FALLBACK = rf"""{PROJECT_FOLDER}(?::?[-=+]|["']\)|["'](?:,| in))|-[nzd] +"?\$\{{?{PROJECT_FOLDER}|KeyError"""
_INPUT_NAME = r"CLAUDE_(?:TOOL_INPUT\w*|FILE_PATHS)|TOOL_INPUT\w*"
_READS_INPUT = rf"""(?:\$\{{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)({_INPUT_NAME})\b"""
_READS_STDIN = rf"(?i)stdin|\b(?:cat|jq|read|readFileSync)\b|(?:{_INPUT_NAME})\s*="
_TESTS_FOR_CODEX = r"(?im)is_?codex|turn_id|(?:==|!=|\s=)\s*[\"']?codex\b|^[ \t]*codex\)"
_READS_PATCHES = r"(?:Add|Update|Delete)[^\n]{0,40}File|(?i:(?:add|update|delete)\W{1,8}file|(?<![a-z])patch)"
_READS_COMMAND = r"""[."']command\b"""
_DENIES = rf"""{_EXIT_2}|return 2\b|["'](?:deny|block)\\?["']"""


class Mismatch(NamedTuple):
    kind: Kind
    script: str | None  # None for the command line itself
    line: int
    reason: str = ""  # why an answer is rejected, or the name that the script reads


class _Duty(NamedTuple):
    """What a hook is asked to do."""

    event: str
    is_heard: bool  # Codex waits for its answer
    sees_edits: bool
    sees_shell: bool
    sees_everything: bool


def script_mismatches(hook: Hook, setup: Setup) -> Iterator[Mismatch]:
    if hook.command is None or hook.skip:
        return
    group, searched = hook.group, _searched(setup)
    sees_edits = hook.event.subject == "tool" and group.selects("apply_patch")
    duty = _Duty(hook.event.name, not hook.is_async, sees_edits, group.selects("Bash"), selects_all(group.matcher))
    yield from _search(hook.command.value, None, duty)
    for script in dict.fromkeys(resolve_command(hook, setup).scripts):
        if not _is_off_limits(script, hook, setup):
            if (script, duty) not in searched:
                searched[script, duty] = _search(setup.disk.text(script).removeprefix(BOM), script, duty)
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
    found = list(_failed_decisions(script, lines, code)) if duty.is_heard and duty.event == "PreToolUse" else []
    if duty.is_heard and re.search(_PRINTS, code):
        explained = {one.kind for one in found}
        found += _rejected_output(text, code, script, duty.event) if explained.isdisjoint(("ask", "allow")) else ()
    if duty.is_heard and duty.event == "PreToolUse" and not found:
        found += _silent_exits(text, code, script)
    if duty.sees_edits and "tool_input" in code and _needs_file_path(code, duty):
        found += _uses("edit field", _EDIT_FIELD, script, lines)
    if script and ("_PROJECT_" in code or "_WORKSPACE_" in code) and not re.search(_HAS_FALLBACK, code):
        is_python = script.endswith(".py")  # where `$NAME` is only text
        needs = _LOOKS_UP_VARIABLE if is_python else f"{_EXPANDS_VARIABLE}|{_LOOKS_UP_VARIABLE}"
        found += _uses("variable", needs, script, lines)
    if script and re.search(_INPUT_NAME, code) and not re.search(_READS_STDIN, code):
        found += _uses("input", _READS_INPUT, script, lines)
    return list({one.kind: one for one in reversed(found)}.values())


def _uses(kind: Kind, pattern: str, script: str | None, lines: list[str]) -> Iterator[Mismatch]:
    for number, line in enumerate(lines, 1):
        if found := re.search(pattern, line):
            yield Mismatch(kind, script, number, found[found.lastindex or 0])


def _failed_decisions(script: str | None, lines: list[str], code: str) -> Iterator[Mismatch]:
    has_decision, rewrites_input = "permissionDecision" in code, "updatedInput" in code
    can_deny = re.search(_DENIES, code)
    for number, line in enumerate(lines, 1):
        is_answer = has_decision and not re.match(_NAMES_DECISIONS, line)
        if is_answer and re.search(_ASK, line):
            yield Mismatch("ask", script, number)
        elif is_answer and not rewrites_input and re.search(_ALLOW, line):
            yield Mismatch("allow", script, number)
        elif (
            not can_deny
            and re.search(_EXIT_1, line)
            and re.search(_SAYS_NO, "\n".join(lines[max(number - 3, 0) : number]))
        ):
            yield Mismatch("exit 1", script, number)


def _rejected_output(text: str, code: str, script: str | None, event: str) -> Iterator[Mismatch]:
    from codexlint.analysis.printed_text import UNKNOWN, printed_texts

    printed, serves_others = printed_texts(text, script), re.search(_SERVES_OTHERS, code)
    is_piecemeal = any(re.match(_OPENS_JSON, one.text) and json_object(one.text) is None for one in printed)
    for one in printed:
        if json_object(one.text) is None:
            # What starts with a bracket is taken for JSON only if it comes first.
            is_known = not is_piecemeal and UNKNOWN not in one.text[:2] and (one is printed[0] or event == "Stop")
        else:
            is_known = not re.search(f'{UNKNOWN}[^"]*":|{_DECIDING_FIELD}: *"[^"]*{UNKNOWN}', one.text)
        is_for_event = not serves_others or (event == "PreToolUse" and re.search(_IS_DENIAL, one.text))
        if one.exit_code == 2 and event == "PreToolUse" and not re.search(_WRITES_STDERR, code):
            yield Mismatch("no reason", script, one.line)
        elif is_known and is_for_event and not one.exit_code and (reason := rejection(event, one.text)):
            is_allow = read_output(0, one.text, "").verdict == "bare allow" or re.search(_IS_ALLOW, one.text)
            kind: Kind = "allow" if is_allow else "malformed"
            yield Mismatch(kind if event == "PreToolUse" else "rejected", script, one.line, reason)


def _silent_exits(text: str, code: str, script: str | None) -> list[Mismatch]:
    if not re.search(_EXIT_2, code.lower()) or re.search(_WRITES_STDERR, code):
        return []
    from codexlint.analysis.silent_exit import silent_exits

    return [Mismatch("no reason", script, line) for line in silent_exits(text, script)]


def _needs_file_path(code: str, duty: _Duty) -> bool:
    # In a hook that also sees the shell, `command` is most likely read for the shell alone.
    reads_command = re.search(_READS_COMMAND, code) and not duty.sees_shell
    only_watches = duty.sees_everything and not re.search(_DENIES, code)
    return not (re.search(_READS_PATCHES, code) or reads_command or only_watches)


def _is_off_limits(script: str, hook: Hook, setup: Setup) -> bool:
    """A project or a copied home does not get a file outside itself searched."""
    is_shared = setup.in_project(hook.place.path) or hook.source.is_shipped or setup.invocation.is_copy
    return is_shared and setup.is_foreign(script)
