"""Hooks that load and cannot run, and what then happens to the call."""

from collections.abc import Iterator

from codexlint.analysis.guards import undefined_server
from codexlint.analysis.hook_commands import CommandProblem, FailureMode, ProblemKind, resolved_commands
from codexlint.checks.support.findings import severity_of_loss
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.registry import check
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
}


@check("hook-cannot-run", "error", security=7.0)
def hook_cannot_run(setup: Setup) -> Iterator[Finding]:
    for resolved in resolved_commands(setup).values():
        hook = resolved.hook
        if resolved.problems:
            worst = max(resolved.problems, key=lambda found: (found.breaks_hook, found.ending != "unseen"))
            yield _finding(worst, hook, setup)
        elif not hook.skip and (server := undefined_server(hook, setup)):
            message = f"no layer defines the MCP server {code(server.value)}, so {_cost('failure', hook, setup)}"
            yield Finding(server.span, "warning", "advice", message, "define it under `[mcp_servers]`")


def _finding(found: CommandProblem, hook: Hook, setup: Setup) -> Finding:
    in_project = setup.in_project(hook.place.path)
    names = {
        "path": code(short_path(found.path, setup)),
        "variable": code(f"${found.written}"),
        "anchor": '`"$(git rev-parse --show-toplevel)/..."`' if in_project else '`"$HOME/..."`',
    }
    problem, advice = (template.format_map(names) for template in _PROBLEMS[found.kind])
    span, cost = hook.place.narrow(found.written.strip('"')), _cost(found.ending, hook, setup)
    if found.kind == "unset-argument":
        return Finding(span, "warning", "ignored", f"{problem}, so it is empty here", advice)
    if found.breaks_hook:
        return Finding(span, severity_of_loss(hook.event), "ignored", f"{problem}, so {cost}", advice)
    if in_project:
        severity: Severity = "warning" if hook.event.is_guard else "note"
        return Finding(span, severity, "advice", f"{problem}; from a subfolder, {cost}", advice)
    notes = ("a repository that has such a file gets it run, outside the sandbox",)
    return Finding(span, "warning", "advice", f"{problem}; where that has no such file, {cost}", advice, notes)


def _cost(ending: FailureMode, hook: Hook, setup: Setup) -> str:
    if ending == "unseen":
        return "this part of the hook fails"
    if hook.event.name != "PreToolUse":
        return "this hook fails"
    if hook.blocks_on_failure(setup.release) or (ending == "denial" and not hook.is_async):
        return "this hook fails in a way that blocks every matching call"
    return "this hook fails" if ending == "unknown" else "this hook fails and lets every call through"
