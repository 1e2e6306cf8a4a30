"""MCP servers that load, and then fail or do not do what the settings say."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.checks.support.programs import launch_findings, server_failure
from codexlint.checks.support.violations import violation_findings
from codexlint.codex.config.posture import posture
from codexlint.codex.config.servers import Server, enabled_servers
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code

_SHORTEST_START_MS = 200


@check("invalid-mcp-server", "error")
def invalid_mcp_server(setup: Setup) -> Iterator[Finding]:
    yield from violation_findings(setup)["mcp"]
    for server in enabled_servers(setup):
        yield from _name(server, setup)
        yield from _start_up_time(server)
        if (url := server.settings.get("url")) and url.string is not None and "$" not in url.string:
            yield from _address(url, server)


@check("program-cannot-start", "warning", has_fix=True)
def program_cannot_start(setup: Setup) -> Iterator[Finding]:
    return (finding for kind, finding in launch_findings(setup) if kind != "path")


@check("tool-not-asked", "warning", security=6.0)
def tool_not_asked(setup: Setup) -> Iterator[Finding]:
    for server in enabled_servers(setup):
        tools = server.settings.table_at("tools").values()
        modes = (server.settings.get("default_tools_approval_mode"), *(tool.get("approval_mode") for tool in tools))
        for mode in filter(None, modes):
            yield from _approval_mode(mode, setup)


def _name(server: Server, setup: Setup) -> Iterator[Finding]:
    punctuation = ":@/." if setup.release.has("server_name_punctuation") else ""
    if not re.fullmatch(f"[A-Za-z0-9_{punctuation}-]+", server.name):
        problem = f"{code(server.name)} is not a valid server name"
        yield server_failure(server, server.settings.place, problem, "use only letters, digits, `_` and `-`")


def _start_up_time(server: Server) -> Iterator[Finding]:
    seconds, milliseconds = (server.settings.get(f"startup_timeout_{unit}") for unit in ("sec", "ms"))
    limit = seconds or milliseconds
    if limit and limit.value == 0:
        yield server_failure(server, limit.span, "0 means no time to start, not no limit", "write 30 or more seconds")
    elif limit and limit is milliseconds and limit.value in range(_SHORTEST_START_MS):
        message = "this is in milliseconds, and few servers start that fast"
        yield Finding(limit.span, "warning", "advice", message, "use `startup_timeout_sec`")


def _address(url: Node, server: Server) -> Iterator[Finding]:
    if not re.match(r"(?i)\s*https?:", url.value):
        yield server_failure(server, url.span, "this is not an HTTP address", "start it with `https://`")
    elif re.match(r"[^?#]*/sse/?($|[?#])", url.value):
        message = "Codex speaks only streamable HTTP, so a server that offers only SSE at this address fails"
        yield Finding(
            url.span, "note", "advice", message, "use its streamable HTTP address, which often ends in `/mcp`"
        )


def _approval_mode(mode: Node, setup: Setup) -> Iterator[Finding]:
    current = posture(setup)
    if mode.value == "approve":
        message = "`approve` means approved in advance: such tools run unasked, even in a read-only sandbox"
        yield Finding(mode.span, "note", "risk", message, "write `prompt` to be asked", audit=True)
    if mode.value not in ("prompt", "writes") or current.approval.value != "never":
        return
    off = related(current.approval.node, "approvals are off")
    advice = "use the approval policy `on-request`, or list the tools in `disabled_tools`"
    if current.is_sandboxed:
        message = "approvals are off, so Codex refuses the tools that it would ask about"
        yield Finding(mode.span, "note", "advice", message, advice, related=off)
    else:
        message = "with full access and approvals off, Codex runs the tools that it would ask about"
        yield Finding(mode.span, "warning", "risk", message, advice, related=off)
