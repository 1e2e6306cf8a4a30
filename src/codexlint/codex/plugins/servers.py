"""The MCP servers that a plugin brings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.constraints import violations
from codexlint.codex.config.requirements import requirements
from codexlint.codex.config.schema import Schema
from codexlint.codex.config.servers import Server, server_in_force
from codexlint.codex.plugins.installed import enabled_plugins
from codexlint.codex.plugins.markers import PORTABLE_SCHEMAS
from codexlint.codex.plugins.parts import Plugin, declaration, locations
from codexlint.codex.plugins.validation import STRING, STRINGS, last_wins, type_errors
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import ParseError
from codexlint.syntax.tree import Document, Node

_STRING_MAP = Schema(["table"], values=STRING)
_STDIO = {"command": STRING, "args": STRINGS, "env": _STRING_MAP, "cwd": STRING}
PORTABLE_SERVER_SCHEMA = Schema(
    ["table"],
    tag="type",
    variants={
        "stdio": Schema(["table"], keys=_STDIO, required=["command"], unknown="fatal"),
        "streamable-http": Schema(
            ["table"], keys={"url": STRING, "headers": _STRING_MAP}, required=["url"], unknown="fatal"
        ),
    },
)
PORTABLE_FILE_SCHEMA = Schema(
    ["table"],
    keys={
        "$schema": Schema(["string"], enum=[f"{PORTABLE_SCHEMAS}1.0.0/mcp.schema.json"]),
        "mcpServers": Schema(["table"]),
    },
    required=["$schema", "mcpServers"],
    unknown="fatal",
)
_NO_PARENT = r"(?!(?:.*/)?\.\.(?:/|$))"
_LOOPBACK = r"(?:localhost|127\.[\d.]+|\[::1\])(?::\d+)?"
_PORTABLE_VALUES = {
    "command": (rf"{_NO_PARENT}\./.+|[^/\\]+", "give a program's bare name, or a `./` path within the plugin"),
    "cwd": (rf"{_NO_PARENT}(?:\./.*|\$\{{PLUGIN_(?:ROOT|DATA)\}}(?:/.*)?)", "start it with `./` or `${PLUGIN_ROOT}`"),
    "url": (
        rf"(?i)(?:https://[^/?#@]+|http://{_LOOPBACK})(?:[/?][^#]*)?",
        "give an `https://` address with no user name and no `#`",
    ),
}


class PluginServer(NamedTuple):
    name: str
    plugin: Plugin
    node: Node  # with the keys of `[mcp_servers.NAME]`
    errors: tuple[ParseError, ...] = ()  # each makes Codex drop this server


class ServerFile(NamedTuple):
    document: Document
    errors: tuple[ParseError, ...]  # each makes Codex drop all the servers
    servers: tuple[PluginServer, ...]


@derived
def plugin_servers(setup: Setup) -> list[PluginServer]:
    """Those of the plugins in force. One of the same name in the config wins."""
    configured = setup.config.table_at("mcp_servers")
    servers = (server for plugin in enabled_plugins(setup) for server in servers_of(plugin, setup))
    return [server for server in servers if server.name not in configured]


def servers_of(plugin: Plugin, setup: Setup) -> list[PluginServer]:
    """Those that Codex keeps, that are enabled, and that the requirements allow."""
    file = server_file(plugin, setup)
    kept = (one for one in file.servers if not one.errors) if file and not file.errors else ()
    return [one for one in kept if as_configured(one, setup).is_enabled]


def as_configured(server: PluginServer, setup: Setup) -> Server:
    """With the user's switch and the requirements applied."""
    switch = server.plugin.entry.get("mcp_servers", server.name, "enabled")
    settings = server.node.with_members(server.node.table | ({"enabled": switch} if switch else {}))
    return server_in_force(server.name, settings, _allowed_servers(server.plugin, requirements(setup).root))


def _allowed_servers(plugin: Plugin, policy: Node) -> Node | None:
    """An empty `[mcp_servers]` allows none at all. A list for any one plugin rules out all that are not listed."""
    nothing = policy.with_members({})
    if policy.value_at("mcp_servers") == {}:
        return nothing
    if any(rules.table_at("mcp_servers") for rules in policy.table_at("plugins").values()):
        return policy.get("plugins", plugin.id, "mcp_servers") or nothing
    return None


def server_file(plugin: Plugin, setup: Setup) -> ServerFile | None:
    inline = declaration(plugin, "mcpServers")
    if inline and inline.type == "table":
        document: Document | None = Document(plugin.manifest.document.source, inline)
    else:
        document = setup.disk.document(locations(plugin, "mcpServers")[0].path, parse_json)
    if document is None:
        return None
    root, is_portable = document.root, plugin.manifest.is_portable
    errors = document.errors or tuple(type_errors(root, PORTABLE_FILE_SCHEMA if is_portable else Schema(["table"])))
    wrapper = root.get("mcpServers")
    is_wrapped = wrapper is not None and wrapper.type == "table"
    entries = last_wins(wrapper if wrapper and is_wrapped else root).table if is_wrapped or not is_portable else {}
    servers = (
        _server(name, last_wins(node), plugin, setup.release)
        for name, node in entries.items()
        if is_wrapped or node.type != "string"  # such as `$schema`
    )
    return ServerFile(document, errors, tuple(servers))


def _server(name: str, node: Node, plugin: Plugin, release: Release) -> PluginServer:
    if plugin.manifest.is_portable:
        errors = tuple(type_errors(node, PORTABLE_SERVER_SCHEMA, "this server")) or tuple(_portable_errors(node))
        return PluginServer(name, plugin, node, errors)
    if node.type == "table":  # Codex rewrites `oauth` before it reads it
        members = node.table.items()
        node = node.with_members({key: value for key, value in members if value.type != "null" and key != "oauth"})
    schema = release.table.root.keys["mcp_servers"].values or Schema()
    broken_rules = violations(node.with_members({"mcp_servers": node.with_members({name: node})}), release)
    errors = (
        *type_errors(node, schema, "this server"),
        *(ParseError(found.span, found.problem, advice=found.help) for found in broken_rules),
    )
    return PluginServer(name, plugin, node, errors)


def _portable_errors(server: Node) -> Iterator[ParseError]:
    for key, (pattern, advice) in _PORTABLE_VALUES.items():
        if (node := server.get(key)) and not re.fullmatch(pattern, node.value):
            yield ParseError(node.span, f"the portable format does not allow this `{key}`", advice=advice)
    for name in ("PLUGIN_ROOT", "PLUGIN_DATA"):
        if node := server.get("env", name):
            yield ParseError(node.place, f"Codex sets `{name}` itself", advice="delete it")
