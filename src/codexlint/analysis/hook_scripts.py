"""Signs, in the text of a hook's script, that it expects something of Codex that only Claude Code does."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.analysis.hook_commands import resolve_command
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.matchers import selects_all
from codexlint.codex.setup import Setup

_COMMENT = r"\s*(?:#|//|/?\*)"
_ASK = r"""["']ask\\?["']"""
_ALL_DECISIONS = r"(?=.*\ballow\b)(?=.*\bdeny\b)"  # a type or a list of names, not an answer
_TESTS_FOR_CODEX = r"(?i)is_?codex|turn_id|(?:==|===|!=|\s=)\s*[\"']?codex\b|^\s*codex\)"
_READS_PATCHES = r"(?i)(?:Add|Update|Delete)[^\n]{0,40}File|patch"
_READS_COMMAND = r"""[."']command\b"""
_DENIES = r"""exit\W{1,2}2\b|return 2\b|["'](?:deny|block)\\?["']"""


class Expectation(NamedTuple):
    kind: Literal["ask", "file_path"]
    script: str | None  # None for the command line itself
    line: int


def unmet_expectations(hook: Hook, setup: Setup) -> Iterator[Expectation]:
    """A script that shows any sign of knowing the difference is left alone."""
    can_ask = hook.event.name == "PreToolUse" and not hook.is_async and not hook.blocks_on_failure(setup.release)
    sees_edits = hook.event.subject == "tool" and hook.group.selects("apply_patch")
    if hook.command is None or hook.skip or not (can_ask or sees_edits):
        return
    scripts = (path for path in resolve_command(hook, setup).scripts if not _is_off_limits(path, hook, setup))
    for script in (None, *scripts):
        text = setup.disk.text(script) if script else hook.command.value
        lines = ["" if re.match(_COMMENT, line) else line for line in text.split("\n")]
        code = "\n".join(lines)
        if re.search(_TESTS_FOR_CODEX, code):
            continue
        if can_ask and "permissionDecision" in code:
            asks = (bool(re.search(_ASK, line)) and not re.match(_ALL_DECISIONS, line) for line in lines)
            yield from _first("ask", script, asks)
        if sees_edits and "tool_input" in code and _needs_file_path(code, hook):
            yield from _first("file_path", script, ("file_path" in line for line in lines))


def _needs_file_path(code: str, hook: Hook) -> bool:
    # In a hook that also sees the shell, `command` is most likely read for the shell alone.
    reads_patch = re.search(_READS_PATCHES, code) or (
        re.search(_READS_COMMAND, code) and not hook.group.selects("Bash")
    )
    only_watches = selects_all(hook.group.matcher) and not re.search(_DENIES, code)
    return not reads_patch and not only_watches


def _is_off_limits(script: str, hook: Hook, setup: Setup) -> bool:
    """A project does not get a file outside itself searched."""
    return (setup.in_project(hook.place.path) or hook.source.is_shipped) and setup.is_foreign(script)


def _first(kind: Literal["ask", "file_path"], script: str | None, hits: Iterator[bool]) -> list[Expectation]:
    return [Expectation(kind, script, number) for number, is_hit in enumerate(hits, 1) if is_hit][:1]
