"""The programs that the settings make Codex start, and the findings about those that cannot run."""

import re
from collections.abc import Iterator
from itertools import pairwise

from codexlint.analysis.launching import Kind, Launch, Problem, launch_problem, variable_problem
from codexlint.checks.support.editing import layer_with, replacement
from codexlint.checks.support.findings import refusal
from codexlint.codex.config.providers import active_provider, provider_choice
from codexlint.codex.config.servers import Server, enabled_servers
from codexlint.codex.config.variables import PASSED_TO_SERVERS, named_for_server
from codexlint.codex.platform import program_name
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.syntax.source import Span
from codexlint.syntax.tree import KeyPath, Node


def server_failure(server: Server, span: Span, problem: str, advice: str) -> Finding:
    if server.is_required:
        return refusal("config", span, f"{problem} and the server is `required`", advice)
    return Finding(span, "warning", "dropped", f"{problem}, so this MCP server fails", advice)


def local_servers(setup: Setup) -> list[Server]:
    """The enabled servers that run where Codex does."""
    return [
        server for server in enabled_servers(setup) if server.settings.value_at("environment_id") in (None, "local")
    ]


def unforwarded_variables(server: Server, setup: Setup) -> dict[str, Node]:
    given = {*PASSED_TO_SERVERS, *named_for_server(server.settings)}
    return {name: word for name, word in _wanted(server.command_line, setup).items() if name not in given}


def _wanted(words: list[Node], setup: Setup) -> dict[str, Node]:
    """The variables that a command line takes from its environment, where that is plain to see."""
    texts = [word.value for word in words]
    if any("mcp-remote" in text for text in texts):
        return {name: word for word in words for name in re.findall(r"\$\{([A-Z_][A-Z0-9_]*)\}", word.value)}
    if not words or program_name(texts[0], setup.release.platform) not in ("docker", "podman"):
        return {}
    options = (
        (re.fullmatch(r"(?s:.*)\n(?:-e\n?|--env[=\n])([A-Z_][A-Z0-9_]*)", f"\n{before.value}\n{word.value}"), word)
        for before, word in pairwise(words)
    )
    return {found[1]: word for found, word in options if found}


@derived
def launch_findings(setup: Setup) -> list[tuple[Kind, Finding]]:
    return [*_servers(setup), *_notifier(setup), *_key_program(setup)]


def _servers(setup: Setup) -> Iterator[tuple[Kind, Finding]]:
    for server in local_servers(setup):
        cwd, search_path = (_text(server.settings.get(*key)) for key in (("cwd",), ("env", "PATH")))
        launch = Launch(server.command_line, cwd, search_path)
        if found := launch_problem(launch, setup):
            finding = server_failure(server, found.node.span, found.problem, found.advice)
            yield _completed(finding, found, launch, ("mcp_servers", server.name), setup)
        elif server.is_required and (found := variable_problem(launch, setup)):
            finding = server_failure(server, found.node.span, found.problem, found.advice)
            yield found.kind, finding._replace(explains=(found.node.span,))


def _notifier(setup: Setup) -> Iterator[tuple[Kind, Finding]]:
    launch = Launch([word for word in setup.config.array_at("notify") if word.string is not None], is_server=False)
    if found := launch_problem(launch, setup):
        advice = "give each word as an item of its own" if len(found.meant) > 1 else found.advice
        finding = Finding(found.node.span, "warning", "ignored", f"{found.problem}, so nothing is notified", advice)
        yield _completed(finding, found, launch, ("notify",), setup)


def _key_program(setup: Setup) -> Iterator[tuple[Kind, Finding]]:
    provider, chosen = active_provider(setup), provider_choice(setup)
    auth = provider.get("auth") if provider else None
    if chosen is None or auth is None or (program := _text(auth.get("command"))) is None:
        return
    cwd = _text(auth.get("cwd"))
    words = [program, *filter(_text, auth.array_at("args"))]
    launch = Launch(words, cwd and Node(setup.resolve(cwd), cwd.span), is_server=False)
    if found := launch_problem(launch, setup):
        message = f"{found.problem}, so this provider gets no key"
        finding = Finding(found.node.span, "warning", "dropped", message, found.advice)
        yield _completed(finding, found, launch, ("model_providers", chosen.value, "auth"), setup)


def _completed(finding: Finding, found: Problem, launch: Launch, path: KeyPath, setup: Setup) -> tuple[Kind, Finding]:
    if found.kind == "doubt":
        return found.kind, finding._replace(severity="note", effect="advice", message=found.problem, audit=True)
    return found.kind, finding._replace(fix=_fix(found, launch, path, setup))


def _fix(found: Problem, launch: Launch, path: KeyPath, setup: Setup) -> Fix | None:
    layer = layer_with(found.node, setup)
    if len(found.meant) < 2 or layer is None:
        return replacement(found.node, found.meant[0], setup) if found.meant else None
    if any(layer_with(word, setup) is not layer for word in launch.words):
        return None
    program, arguments = found.meant[0], [*found.meant[1:], *(word.value for word in launch.words[1:])]
    if path == ("notify",):
        parts = [builders.set_value(layer, path, [program, *arguments])]
    else:
        parts = [replacement(found.node, program, setup), builders.set_value(layer, (*path, "args"), arguments)]
    return builders.combine("Split it into words", *parts)


def _text(node: Node | None) -> Node | None:
    return node if node and node.string is not None else None
