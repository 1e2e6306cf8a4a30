"""Fixes that anchor the paths in a hook's command."""

import os
import re

from codexlint.analysis.hook_commands import CommandProblem, ResolvedCommand, project_folder
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.variables import PLUGIN_FOLDER, PROJECT_FOLDER
from codexlint.codex.platform import Platform
from codexlint.codex.setup import Setup
from codexlint.fixes import at_node
from codexlint.fixes.model import Fix

REPOSITORY_ROOT = "$(git rev-parse --show-toplevel)"
PLUGIN_ROOT = "${PLUGIN_ROOT}"

_PLAIN_PATH = r"[\w./-]+"


def anchored(resolved: ResolvedCommand, setup: Setup) -> Fix | None:
    """None unless it cures all of the command's problems."""
    hook = resolved.hook
    if hook.command is None or hook.platform is Platform.WINDOWS:
        return None
    text: str = hook.command.value
    for problem in dict.fromkeys(one._replace(ending="failure") for one in resolved.problems):
        before, text = text, _rewritten(text, problem, hook, setup)
        if text == before:
            return None
    fix = at_node.replace(hook.command, text)
    return fix and fix._replace(title="Anchor the path")


def _rewritten(text: str, problem: CommandProblem, hook: Hook, setup: Setup) -> str:
    written = problem.written
    if problem.kind == "quoted-tilde" and "$" not in written:
        return text.replace(written, f'"$HOME{written[2:-1]}"') if written[0] == written[-1] else text
    if problem.kind == "relative" and (path := _from_root(written.strip("\"'"), hook, setup)):
        return re.sub(rf"(?<!\S){re.escape(written)}(?![^\s;|&])", lambda _: f'"{path}"', text)
    if problem.kind not in ("unset", "unset-argument") or "'" in text:
        return text
    if re.fullmatch(PROJECT_FOLDER, written):
        return _with_value(text, written, REPOSITORY_ROOT)
    return (
        _with_value(text, written, PLUGIN_ROOT) if hook.source.plugin and re.fullmatch(PLUGIN_FOLDER, written) else text
    )


def _with_value(text: str, name: str, value: str) -> str:
    def quoted(use: re.Match[str]) -> str:
        is_within_quotes = text.count('"', 0, use.start()) % 2 == 1
        return value if is_within_quotes else f'"{value}"'

    return re.sub(rf"\$(?:{name}\b|\{{{name}\}})", quoted, text)


def _from_root(relative: str, hook: Hook, setup: Setup) -> str | None:
    plugin, start = hook.source.plugin, project_folder(hook)
    if plugin:
        start, root, anchor = plugin.folder, plugin.folder, PLUGIN_ROOT
    elif start and setup.project and setup.project.repository:
        root, anchor = setup.project.repository, REPOSITORY_ROOT
    else:
        return None
    path = os.path.join(start, relative)
    inner = os.path.relpath(path, root).replace(os.sep, "/")
    return f"{anchor}/{inner}" if re.fullmatch(_PLAIN_PATH, inner) and setup.disk.is_file(path) else None
