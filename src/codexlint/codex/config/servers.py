"""The MCP servers that the settings define, and which of them Codex starts."""

from typing import Literal, NamedTuple

from codexlint.codex.config.requirements import requirements
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node

DisabledBy = Literal["setting", "requirements"]


class Server(NamedTuple):
    name: str
    settings: Node  # merged over all layers; each value's span tells where it came from
    disabled_by: DisabledBy | None = None
    disabled_at: Node | None = None

    @property
    def is_enabled(self) -> bool:
        return self.disabled_by is None

    @property
    def is_required(self) -> bool:
        return self.settings.value_at("required") is True

    @property
    def command_line(self) -> list[Node]:
        """The program and its arguments. Empty for a server that is reached by `url`."""
        program = self.settings.get("command")
        if program is None or program.string is None:
            return []
        return [program, *(word for word in self.settings.array_at("args") if word.string is not None)]


@derived
def mcp_servers(setup: Setup) -> list[Server]:
    allowed = requirements(setup).root.get("mcp_servers")
    tables = setup.config.table_at("mcp_servers").items()
    return [server_in_force(name, settings, allowed) for name, settings in tables if settings.type == "table"]


def enabled_servers(setup: Setup) -> list[Server]:
    return [server for server in mcp_servers(setup) if server.is_enabled]


def server_in_force(name: str, settings: Node, allowed: Node | None) -> Server:
    """`allowed` is a table of the requirements that lists servers. Where there is one, all others are off."""
    server = Server(name, settings)
    if (switch := settings.get("enabled")) and switch.value is False:
        return server._replace(disabled_by="setting", disabled_at=switch)
    if allowed is None or allowed.type != "table":
        return server
    identity = allowed.get(name, "identity")
    if identity and _has_identity(server, identity):
        return server
    return server._replace(disabled_by="requirements", disabled_at=identity or allowed)


def _has_identity(server: Server, identity: Node) -> bool:
    words, command = server.command_line, identity.get("command")
    if command is None:
        return _matches(identity.get("url"), server.settings.get("url"))
    if not words or command.string is not None:
        return _matches(command, server.settings.get("command"))
    matchers = [command.get("executable"), *command.array_at("args")]
    return len(matchers) == len(words) and all(map(_matches, matchers, words))


def _matches(matcher: Node | None, value: Node | None) -> bool:
    if matcher is None or value is None or value.string is None:
        return False
    match matcher.plain():
        case {"match": "prefix", "value": str(prefix)}:
            return value.string.startswith(prefix)
        case {"match": "regex", "expression": str(expression)}:
            return _matches_whole(expression, value.string)
        case {"match": "exact", "value": str(exact)} | str(exact):
            return value.string == exact
    return False


def _matches_whole(expression: str, text: str) -> bool:
    """An expression that cannot be judged is taken to match, so that the server is still checked."""
    from codexlint.syntax.regex import RegexError, RegexLimitError, compile_regex

    try:
        return compile_regex(rf"\A(?:{expression})\z").search(text)
    except (RegexError, RegexLimitError):
        return True
