"""The programs that the settings make Codex start, and the findings about those that cannot run."""

from collections.abc import Iterator

from codexlint.analysis.launching import Kind, Launch, Problem, launch_problem
from codexlint.checks.support.editing import layer_with, replacement
from codexlint.checks.support.findings import refusal
from codexlint.codex.config.servers import Server, enabled_servers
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


@derived
def launch_findings(setup: Setup) -> list[tuple[Kind, Finding]]:
    return [*_servers(setup), *_notifier(setup)]


def _servers(setup: Setup) -> Iterator[tuple[Kind, Finding]]:
    for server in local_servers(setup):
        cwd, search_path = (_text(server.settings.get(*key)) for key in (("cwd",), ("env", "PATH")))
        launch = Launch(server.command_line, cwd, search_path)
        if found := launch_problem(launch, setup):
            finding = server_failure(server, found.node.span, found.problem, found.advice)
            yield _completed(finding, found, launch, ("mcp_servers", server.name), setup)


def _notifier(setup: Setup) -> Iterator[tuple[Kind, Finding]]:
    launch = Launch([word for word in setup.config.array_at("notify") if word.string is not None])
    if found := launch_problem(launch, setup):
        advice = "give each word as an item of its own" if len(found.meant) > 1 else found.advice
        finding = Finding(found.node.span, "warning", "ignored", f"{found.problem}, so nothing is notified", advice)
        yield _completed(finding, found, launch, ("notify",), setup)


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
