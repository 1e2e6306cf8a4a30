"""A plugin's MCP servers that Codex drops, or starts otherwise than they say."""

import os
import re
from collections.abc import Iterator

from codexlint.analysis.checked_plugins import checked_plugins
from codexlint.analysis.launching import Launch, launch_problem, portable_problem
from codexlint.checks.plugins.findings import about, dropped
from codexlint.checks.support.findings import related
from codexlint.checks.support.programs import unforwarded_variables
from codexlint.codex.config.variables import state_of
from codexlint.codex.plugins.markers import below
from codexlint.codex.plugins.servers import PluginServer, ServerFile, as_configured, plugin_servers, server_file
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code, one_of

_WRONG_WRAPPERS = ("mcp_servers", "servers", "mcpservers", "mcp")
_OTHER_TOOLS_KEYS = {
    "headers": ("the server is sent none of them", "use `http_headers`, `env_http_headers` or `bearer_token_env_var`"),
    "disabled": ("the server stays on", 'write `"enabled": false`'),
}
_PLUGIN_VARIABLE = r"\$\{?(?:CLAUDE_|CODEX_)?PLUGIN_(?:ROOT|DATA)\b"
_FALLBACK = r":-|\|\||\b(?:if|for|test) |\[ "  # shell code that does not rely on the variable
_VARIABLE = r"\$\{[A-Za-z_][^}]*\}"
_EXPANDS_ARGUMENTS = r"(?i)^(?:-[a-z]*[ce]|/c|-command|--eval)$|mcp-remote"
_SCRIPT = r"\.(?:[cm]?js|ts|py|sh)$"
_FROM_PLUGIN_ROOT = 'add `"cwd": "."` to start the server in the plugin\'s folder'


@check("invalid-plugin-server", "warning", has_fix=True)
def invalid_plugin_server(setup: Setup) -> Iterator[Finding]:
    for plugin in {plugin.folder: plugin for plugin in checked_plugins(setup)}.values():
        if file := server_file(plugin, setup):
            yield from about(plugin, _findings(file, setup))
            if plugin.is_installed and not file.errors:
                yield from _users_part(file, setup)


def _users_part(file: ServerFile, setup: Setup) -> Iterator[Finding]:
    """What the user's own settings and machine do to a sound server."""
    names = [server.name for server in file.servers]
    for name, settings in file.servers[0].plugin.entry.table_at("mcp_servers").items() if names else ():
        if name not in names:
            message = f"this plugin has no MCP server {code(name)}, so these settings do nothing"
            yield Finding(settings.place, "warning", "ignored", message, f"use {one_of(names)}")
    for server in (server for server in file.servers if not server.errors):
        configured, name, place = as_configured(server, setup), code(server.name), server.plugin.entry.place
        token = server.node.get("bearer_token_env_var")
        if configured.disabled_by == "requirements":
            message = f"the requirements do not allow this plugin's MCP server {name}, so Codex turns it off"
            allowed = related(configured.disabled_at, "what is allowed")
            yield Finding(place, "warning", "dropped", message, "ask your administrator", related=allowed)
        elif token and server.name in _names_in_force(setup) and state_of(token.value, token, setup) == "unset":
            message = f"{code(token.value)} is not set here, so this plugin's MCP server {name} fails"
            yield Finding(place, "warning", "dropped", message, "export it, or put it in `.env` in the Codex home")


def _findings(file: ServerFile, setup: Setup) -> Iterator[Finding]:
    yield from dropped(file.errors, "warning", "Codex silently loads none of these MCP servers")
    for server in file.servers:
        if server.errors and server.name in _WRONG_WRAPPERS:
            message = "Codex takes this key for a server's name, so it silently loads none of the servers below"
            is_whole_file = file.document.source is not server.plugin.manifest.document.source
            fix = at_node.rename(server.node, "mcpServers") if is_whole_file else None
            yield Finding(
                server.node.place, "warning", "dropped", message, "write `mcpServers`", fix=fix, cause=message
            )
        elif server.errors:
            yield from dropped(server.errors, "warning", "Codex silently drops this MCP server")
        elif not server.plugin.manifest.is_portable and server.node.value_at("enabled") is not False:
            yield from _other_tools_keys(server.node)
            yield from _variables(server.node)
            for name, word in unforwarded_variables(as_configured(server, setup), setup).items():
                message = f"Codex does not pass {code(name)} on to MCP servers, so this one never gets it"
                yield Finding(word.span, "warning", "ignored", message, "list it in `env_vars`")
            yield from filter(None, [_relative_path(server, setup) or _cannot_start(server, setup)])


def _other_tools_keys(server: Node) -> Iterator[Finding]:
    for key, (cost, advice) in _OTHER_TOOLS_KEYS.items():
        is_also_given = key == "headers" and any(
            map(server.get, ("http_headers", "env_http_headers", "bearer_token_env_var"))
        )
        if (node := server.get(key)) and node.value and not is_also_given:
            message = f"Codex ignores `{key}`, so {cost}"
            yield Finding(node.place, "warning", "ignored", message, advice, cause=message)
    if (kind := server.get("type")) and kind.value == "sse" and server.get("url"):
        message = "Codex has no SSE transport, and talks streamable HTTP to this address"
        yield Finding(
            kind.span, "warning", "ignored", message, "use the server's streamable HTTP address", cause=message
        )


def _variables(server: Node) -> Iterator[Finding]:
    """A shell or a relay may expand an argument itself, but not with a variable that it was never given."""
    in_paths = (*map(server.get, ("command", "cwd")), *server.array_at("args"), *server.table_at("env").values())
    uses = (node for node in in_paths if node and re.search(_PLUGIN_VARIABLE, node.value))
    if node := next((node for node in uses if not re.search(_FALLBACK, node.value)), None):
        message = "Codex neither expands nor sets this variable for a plugin's server, so the path leads nowhere"
        yield Finding(
            node.span, "warning", "ignored", message, f"{_FROM_PLUGIN_ROOT}, and write `./` paths", cause=message
        )
    advised = [
        *((server.get(key), "write the value itself") for key in ("command", "cwd", "url")),
        *((word, "have the server read it, and name it in `env_vars`") for word in _plain_arguments(server)),
        *((value, "name the variable in `env_vars`") for value in server.table_at("env").values()),
        *((value, "name the variable in `env_http_headers`") for value in server.table_at("http_headers").values()),
    ]
    for value, advice in advised:
        if value and re.search(_VARIABLE, value.value) and not re.search(_PLUGIN_VARIABLE, value.value):
            message = "Codex expands no variables in a plugin's servers, so this is used as written"
            yield Finding(value.span, "warning", "ignored", message, advice, cause=message)


def _plain_arguments(server: Node) -> list[Node]:
    words = server.array_at("args")
    if any(re.search(_EXPANDS_ARGUMENTS, word.value) for word in words):
        return []
    return [word for word in words if re.fullmatch(rf"(?:--[\w-]+=)?{_VARIABLE}", word.value)]


def _relative_path(server: PluginServer, setup: Setup) -> Finding | None:
    """A path that was written for the plugin's folder, and leads elsewhere in a session."""
    for word in _words(server) if server.node.value_at("cwd") in (".", "./") else ():
        if word.value.startswith("../"):
            message = "this path leads outside the plugin, and installing copies only the plugin's folder"
            return Finding(word.span, "warning", "ignored", message, "move the file into the plugin", cause=message)
    for word in _words(server) if server.node.get("cwd") is None else ():
        path = below(server.plugin.folder, word.value)
        is_file = setup.disk.is_file(path) and ("/" in word.value or (word.key is None and "." in word.value))
        is_own = re.match(r"\./\w", word.value) and (setup.disk.is_folder(path) or re.search(_SCRIPT, word.value))
        if (is_file or is_own) and not os.path.isabs(word.value):
            message = "this server starts in the session's folder, not the plugin's, so this path leads elsewhere"
            fix = at_node.add(server.node.table["command"], "cwd", ".")
            return Finding(word.span, "warning", "ignored", message, _FROM_PLUGIN_ROOT, fix=fix, cause=message)
    return None


def _cannot_start(server: PluginServer, setup: Setup) -> Finding | None:
    """A plugin's source says nothing of the machines that it will run on."""
    plugin, cwd = server.plugin, server.node.get("cwd")
    if plugin.is_installed and server.name not in _names_in_force(setup):
        return None
    folder = cwd and Node(os.path.normpath(os.path.join(plugin.folder, cwd.value)), cwd.span)
    launch = Launch(_words(server), folder, server.node.get("env", "PATH"))
    found = launch_problem(launch, setup) if plugin.is_installed else portable_problem(launch, setup)
    if found is None or found.kind == "doubt":
        return None
    return Finding(found.node.span, "warning", "ignored", f"{found.problem}, so this server cannot start", found.advice)


@derived
def _names_in_force(setup: Setup) -> set[str]:
    return {server.name for server in plugin_servers(setup)}


def _words(server: PluginServer) -> list[Node]:
    command = server.node.get("command")
    return [command, *server.node.array_at("args")] if command else []
