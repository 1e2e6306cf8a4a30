"""Hooks that load and cannot run, and what then happens to the call."""

import os
import re
from collections.abc import Iterator

from codexlint.analysis.guards import undefined_server
from codexlint.analysis.hook_commands import CommandProblem, FailureMode, ProblemKind, resolve_command
from codexlint.checks.hooks.command_fixes import PLUGIN_ROOT, REPOSITORY_ROOT, anchored
from codexlint.checks.support.findings import severity_of_loss
from codexlint.codex.hooks.declared import Hook, all_hooks
from codexlint.codex.platform import Platform
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.wording import code, short_path

_PROBLEMS: dict[ProblemKind, tuple[str, str]] = {
    "missing": ("there is no file {path}", "correct the path"),
    "not-executable": ("{path} is not executable", "run `chmod +x` on it"),
    "crlf": ("the `#!` line of {path} ends in CRLF", "save the script with LF line ends"),
    "relative": ("this path is relative to the folder in which Codex starts", "start it with {anchor}"),
    "unset": ("Codex does not set {variable}", "use {anchor}"),
    "unset-argument": ("Codex does not set {variable}", "use {anchor}, or read the JSON on stdin"),
    "space": ("the path {path} holds a space and is not quoted", "put it in double quotes"),
    "quoted-tilde": ("`~` does not expand inside quotes", 'write `"$HOME/..."`'),
    "syntax": ("a quote in this command is never closed", "close it"),
    "not-called": ("to PowerShell this is a string, not a command", "put `&` before it"),
    "other-shell": (
        "on Windows, hooks run in PowerShell, which stops at {written}",
        "write PowerShell in `commandWindows`",
    ),
    "powershell": ("only PowerShell starts a command with `&`", "move this to `commandWindows`"),
    "cmd-variable": ("PowerShell does not expand {written}", "write {from_environment}"),
    "not-environment": ("in PowerShell, {variable} is not read from the environment", "write {from_environment}"),
}


@check("hook-cannot-run", "error", security=7.0, has_fix=True)
def hook_cannot_run(setup: Setup) -> Iterator[Finding]:
    for hook in (hook for hook in all_hooks(setup) if setup.in_scope(hook.place.path)):
        resolved = resolve_command(hook, setup)
        if resolved.problems:
            worst = max(resolved.problems, key=lambda found: (found.breaks_hook, found.ending != "unseen"))
            yield _finding(worst, hook, setup)._replace(fix=anchored(resolved, setup))
        elif not hook.skip and not hook.source.is_shipped and (server := undefined_server(hook, setup)):
            message = f"no layer defines the MCP server {code(server.value)}, so {_cost('failure', hook, setup)}"
            yield Finding(server.span, "warning", "advice", message, "define it under `[mcp_servers]`")


def _finding(found: CommandProblem, hook: Hook, setup: Setup) -> Finding:
    in_project = setup.in_project(hook.place.path)
    if hook.platform is Platform.WINDOWS and (spelt := re.search(f"(?i){re.escape(found.written)}", hook.place.text)):
        found = found._replace(written=spelt[0])  # the names of PowerShell's variables have no case
    anchor = PLUGIN_ROOT if hook.source.plugin else REPOSITORY_ROOT if in_project else "$HOME"
    names = {
        "path": code(short_path(found.path, setup)),
        "variable": code(f"${found.written}"),
        "written": code(found.written),
        "from_environment": code(f"$env:{found.written.strip('%')}"),
        "anchor": f'`"{anchor}/..."`',
    }
    problem, advice = (template.format_map(names) for template in _PROBLEMS[found.kind])
    span, cost = hook.place.narrow(found.written.strip('"')), _cost(found.ending, hook, setup)
    if found.kind == "unset-argument":
        return Finding(span, "warning", "ignored", f"{problem}, so it is empty here", advice)
    if found.kind == "missing" and _may_come_from_elsewhere(found.path, setup):
        message = f"this copy has no {names['path']}; unless an installer brings it, the hook fails"
        return Finding(span, "note", "advice", message, cause="these hooks' scripts are not in this copy of a home")
    if found.breaks_hook:
        cause = f"{problem}, so {'these guards' if hook.event.is_guard else 'these hooks'} fail"
        return Finding(span, severity_of_loss(hook.event), "ignored", f"{problem}, so {cost}", advice, cause=cause)
    if in_project:
        severity: Severity = "warning" if hook.event.is_guard else "note"
        return Finding(span, severity, "advice", f"{problem}; from a subfolder, {cost}", advice)
    notes = ("a repository that has such a file gets it run, outside the sandbox",)
    return Finding(span, "warning", "advice", f"{problem}; where that has no such file, {cost}", advice, notes)


def _may_come_from_elsewhere(path: str, setup: Setup) -> bool:
    """Tools install their own hooks into a home, and dotfiles keep only the declaration. A typo is still a typo."""
    if not setup.invocation.is_copy:
        return False
    folder, name = os.path.split(path)
    guess = nearest(name, [entry.name for entry in setup.disk.entries(folder)])
    return guess is None or not guess.is_sure


def _cost(ending: FailureMode, hook: Hook, setup: Setup) -> str:
    if ending == "unseen":
        return "this part of the hook fails"
    if hook.event.name != "PreToolUse":
        return "this hook fails"
    if hook.blocks_on_failure(setup.release) or (ending == "denial" and not hook.is_async):
        return "this hook fails in a way that blocks every matching call"
    return "this hook fails" if ending == "unknown" else "this hook fails and lets every call through"
