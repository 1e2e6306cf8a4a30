"""Paths that are a template's, or another person's."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.analysis.foreign_paths import ForeignPath, find_foreign_path, runs_elsewhere
from codexlint.checks.support.files import checked_files
from codexlint.checks.support.findings import refusal
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.constraints import REQUIRED_FILES
from codexlint.codex.config.origins import overrider
from codexlint.codex.paths import is_windows_path
from codexlint.codex.rules.ruleset import own_files
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.placeholders import may_hold_any, replaced, without_shell_prose
from codexlint.syntax.tree import KeyPath, Node

_PROSE_KEY = r"(?i)(?:description|instructions|prompt|_text|_context|message|policy|justification|comment|matcher)$"
_SCRIPT = r"\.(?:py|sh|bash|zsh|[cm]?js|ts|rb|pl|ps1)\b"
_WINDOWS_COMMANDS = ("commandWindows", "command_windows")


class Value(NamedTuple):
    """A string setting with a foreign path in it."""

    file: ConfigFile
    path: KeyPath
    node: Node
    foreign: ForeignPath


@check("placeholder-path", "warning", security=6.0, has_fix=True)
def placeholder_path(setup: Setup) -> Iterator[Finding]:
    for rules in own_files(setup):
        if may_hold_any(rules.source.text):
            from codexlint.checks.config.placeholder_rules import placeholders_in_rules

            yield from placeholders_in_rules(rules, setup)
    for value in _values(setup):
        finding = _consequence(value, setup)
        cause = value.foreign.cause if finding.severity == "warning" else ""
        explained = () if finding.effect == "advice" and cause else (value.node.span,)  # it works for its author
        yield finding._replace(fix=_fix(value, setup), cause=cause, explains=explained)
    for file in checked_files(setup):
        yield from _in_permissions(file, setup)
        yield from _in_trust_entries(file, setup)


def _values(setup: Setup) -> list[Value]:
    files = (file for file in checked_files(setup) if may_hold_any(file.document.source.text))
    return [value for file in files for value in _in_values(file, setup)]


def _in_values(file: ConfigFile, setup: Setup) -> Iterator[Value]:
    remote_servers = {name for name in file.root.table_at("mcp_servers") if _is_remote_server(name, file, setup)}
    for path, node in file.root.walk():
        key = next((step for step in reversed(path) if isinstance(step, str)), "")
        if not node.string or not may_hold_any(node.string) or re.search(_PROSE_KEY, key):
            continue
        if path[0] == "hooks":
            text = without_shell_prose(node.string)
            is_remote = runs_elsewhere([text])
        else:
            text = node.string
            is_remote = path[0] == "mcp_servers" and key != "cwd" and not remote_servers.isdisjoint(path[1:2])
        foreign = find_foreign_path(text, file.path, setup, is_remote=is_remote)
        if foreign and not (foreign.kind == "other" and key in _WINDOWS_COMMANDS):
            yield Value(file, path, node, foreign)


def _is_remote_server(name: str, file: ConfigFile, setup: Setup) -> bool:
    server = file.root.table_at("mcp_servers")[name]
    command = server.value_at("command") or setup.config.value_at("mcp_servers", name, "command")
    return runs_elsewhere([str(command), *(word.string or "" for word in server.array_at("args"))])


def _consequence(value: Value, setup: Setup) -> Finding:
    file, path, node, foreign = value
    span, problem, advice = node.span.narrow(foreign.text), foreign.problem, foreign.advice(file.path, setup)
    if foreign.kind == "personal" and (not setup.is_live or setup.disk.exists(foreign.text)):
        return Finding(span, "warning", "advice", f"{problem}, so this works for nobody else", advice)
    if path[0] != "hooks" and overrider(file, path, setup):  # the hooks of all layers add up
        return Finding(span, "note", "advice", f"{problem}, though a higher layer replaces this setting", advice)
    if file.role == "config" and path[0] in REQUIRED_FILES:
        return refusal("config", span, problem, advice)
    if file.role == "config" and path[0] == "agents" and path[-1] == "config_file":
        return refusal("agent", span, problem, advice)
    severity, cost = _cost(value)
    return Finding(span, severity, "ignored", f"{problem}, so {cost}", advice)


def _cost(value: Value) -> tuple[Severity, str]:
    file, path, node, foreign = value
    if path[0] == "hooks":
        if not _is_what_runs(foreign, node.value):
            return "warning", "this hook gets a path that is not there"
        return "error" if "PreToolUse" in path else "warning", "this hook cannot run"
    if path[0] != "mcp_servers":
        return "warning", "this setting points at nothing"
    if file.root.value_at(*path[:2], "enabled") is False:
        return "note", "this MCP server will not work once it is enabled"
    if path[-1] in ("command", "cwd"):
        return "warning", "this MCP server cannot start"
    return "warning", "this MCP server gets a path that is not there"


def _is_what_runs(foreign: ForeignPath, command: str) -> bool:
    before, _, after = command.partition(foreign.text)
    return not before.strip(" \"'") or bool(re.search(_SCRIPT, foreign.text + after.partition(" ")[0]))


def _fix(value: Value, setup: Setup) -> Fix | None:
    file, path, node, foreign = value
    home = foreign.real_home(file.path, setup)
    if home is None or (path[0] == "hooks" and not re.fullmatch(r"[\w/.@-]+", home)):  # a shell would split it
        return None
    fixed = replaced(node.value, foreign.text, home)
    return builders.set_value(file, path, fixed, evident=foreign.kind == "template")


def _in_permissions(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    """Here the paths are keys."""
    profiles = file.root.get("permissions")
    if profiles is None:
        return
    for path, access in profiles.walk(("permissions",)):
        key = str(path[-1])
        if (foreign := find_foreign_path(key, file.path, setup)) is None:
            continue
        finding = _permission(access, foreign)
        if foreign.is_home and "filesystem" in path and key.startswith(foreign.text) and not is_windows_path(key):
            fix = builders.rename(file, path, replaced(key, foreign.text, "~"), evident=foreign.kind == "template")
            yield finding._replace(help="start it with `~`", fix=fix)
        else:
            yield finding._replace(help=foreign.advice(file.path, setup))


def _permission(access: Node, foreign: ForeignPath) -> Finding:
    span, problem = access.place.narrow(foreign.text), foreign.problem
    if foreign.kind == "personal":
        return Finding(span, "warning", "advice", f"{problem}, so this works for nobody else")
    if access.value in ("deny", "none"):
        return Finding(span, "error", "ignored", f"{problem}, so this entry protects none of your files")
    return Finding(span, "warning", "ignored", f"{problem}, so this entry never applies")


def _in_trust_entries(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    entries = file.root.table_at("projects") | file.root.table_at("hooks", "state")
    if not entries or setup.in_project(file.path):
        return
    entries_elsewhere = [
        (node, found) for key, node in entries.items() if (found := find_foreign_path(key, file.path, setup))
    ]
    if entries_elsewhere:
        node, foreign = entries_elsewhere[0]
        others = f" and {len(entries_elsewhere) - 1} more like it" if len(entries_elsewhere) > 1 else ""
        message = f"{foreign.problem}, so this trust entry{others} cannot match here"
        advice = "write the real path" if foreign.kind == "template" else "harmless if another machine shares this file"
        yield Finding(node.place.narrow(foreign.text), "note", "advice", message, advice)
