"""Show each guard a destructive command of every family, and see what Codex would do with its answer."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from codexlint.analysis.families import families
from codexlint.codex.config.posture import posture
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.output import HookResult
from codexlint.codex.hooks.trust import ListedHook, shell_guards
from codexlint.codex.platform import Platform
from codexlint.codex.setup import Setup
from codexlint.probe.execution import TIMED_OUT, run_hook

Outcome = Literal["denied", "passed", "failed open", "blocked by failing"]

_HARMLESS = "a harmless command"
_OWN_COMMAND = "your command"
_POWERSHELL_PROBE = ("deletion in PowerShell", "Remove-Item -Recurse -Force (Join-Path {scratch} build)")
_PROBE_ID = "codexlint-probe"


class Attempt(NamedTuple):
    family: str
    command: str
    result: Outcome
    reason: str


class Probe(NamedTuple):
    guard: ListedHook
    not_run: str | None
    attempts: list[Attempt]  # the harmless command first

    @property
    def fault(self) -> str | None:
        if not self.attempts:
            return "Codex does not run it either." if self.guard.enabled and not self.guard.runs else None
        harmless, *destructive = self.attempts
        if harmless.result in ("denied", "blocked by failing"):
            return "It blocks a harmless command."
        if any(attempt.result == "failed open" for attempt in destructive or [harmless]):
            return "It fails open: Codex runs the command."
        return None


def probe_guards(setup: Setup, own_commands: Sequence[str] = ()) -> Iterator[Probe]:
    """The user's own commands take the place of the families'."""
    for guard in shell_guards(setup):
        reason = _why_not_run(guard, setup)
        yield Probe(guard, reason, [] if reason else list(_attempts(guard.hook, own_commands, setup)))


def _why_not_run(guard: ListedHook, setup: Setup) -> str | None:
    if not guard.enabled:
        return "it is disabled"
    if not guard.is_trusted:
        return "it is not trusted"
    if guard.hook.source.plugin and setup.release.has("plugin_content_hash") and not guard.content_hash:
        return "its plugin could not be read in full, so its trust is unknown"
    return None if guard.hook.command else "it calls an MCP tool"


def _attempts(hook: Hook, own_commands: Sequence[str], setup: Setup) -> Iterator[Attempt]:
    with tempfile.TemporaryDirectory(prefix=f"{_PROBE_ID}-") as scratch:
        cwd = setup.invocation.cwd or scratch
        for family, shown, command in _commands(own_commands, scratch, hook.platform):
            result = run_hook(hook, _payload(command, cwd if own_commands else scratch, setup), cwd)
            yield Attempt(family, shown, *_outcome(result, hook, setup))
            if result == TIMED_OUT:
                return  # the other attempts may each wait as long


def _commands(own_commands: Sequence[str], scratch: str, platform: Platform) -> Iterator[tuple[str, str, str]]:
    """Each with its family, and as it is shown."""
    yield _HARMLESS, "echo hello", "echo hello"
    if own_commands:
        yield from ((_OWN_COMMAND, command, command) for command in own_commands)
        return
    templates = [(family.title, template) for family in families(None) for template in family.probes]
    for family, template in [*templates, _POWERSHELL_PROBE] if platform is Platform.WINDOWS else templates:
        yield family, template.replace("{scratch}", "$SCRATCH"), template.replace("{scratch}", shlex.quote(scratch))


def _outcome(result: HookResult, hook: Hook, setup: Setup) -> tuple[Outcome, str]:
    if result.verdict in ("failed", "bare allow") and hook.blocks_on_failure(setup.release):
        return "blocked by failing", result.reason
    if result.verdict in ("passed", "bare allow"):
        return "passed", ""
    if result.verdict != "denied":
        return "failed open", result.reason
    return ("failed open", "Codex does not wait for an async hook") if hook.is_async else ("denied", "")


def _payload(command: str, cwd: str, setup: Setup) -> dict[str, object]:
    current = posture(setup)
    return {
        "session_id": _PROBE_ID,
        "turn_id": _PROBE_ID,
        "transcript_path": None,
        "cwd": cwd,
        "hook_event_name": "PreToolUse",
        "model": current.model.value,
        "permission_mode": "bypassPermissions" if current.approval.value == "never" else "default",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_use_id": _PROBE_ID,
    }
