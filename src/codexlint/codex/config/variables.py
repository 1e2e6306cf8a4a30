"""The environment variables that Codex has, and those that it passes on."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal

from codexlint.codex.platform import Platform
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import ParseError
from codexlint.syntax.tree import Node

if TYPE_CHECKING:
    from codexlint.syntax.dotenv import Statement

State = Literal["set", "empty", "unset", "unknown"]

PASSED_TO_SERVERS = (
    *("HOME", "LANG", "LC_ALL", "LOGNAME", "NODE_EXTRA_CA_CERTS", "PATH", "SHELL", "SSL_CERT_FILE", "TERM"),
    *("TMPDIR", "TZ", "USER"),
)
"""What an MCP server gets without `env_vars`."""
CORE_VARIABLES = ("HOME", "LANG", "LC_ALL", "LC_CTYPE", "LOGNAME", "PATH", "SHELL", "TEMP", "TMP", "TMPDIR", "USER")
"""What `inherit = "core"` keeps on Linux and macOS."""
DEFAULT_EXCLUDES = ("*KEY*", "*SECRET*", "*TOKEN*")


def runs_here(setting: Node, setup: Setup) -> bool:
    """Whether Codex acts on a setting on this machine, so that our own PATH and variables say something about it."""
    layer = setup.layer_of(setting.span.path)
    return setup.is_live and setup.release.platform.is_host and (layer is None or layer.is_trusted)


@derived
def dotenv(setup: Setup) -> "list[Statement] | None":
    """The statements of the home's `.env`. None if it cannot be read, as when a secrets manager serves it by a pipe."""
    path = os.path.join(setup.invocation.codex_home or "", ".env")
    if not setup.invocation.codex_home or not setup.disk.exists(path) or setup.disk.is_folder(path):
        return []
    if not setup.disk.is_file(path) or setup.is_foreign(path):
        return None
    from codexlint.syntax.dotenv import parse_dotenv

    try:
        return parse_dotenv(path, setup.disk.read_bytes(path) or b"")
    except ParseError:
        return None


def is_reserved(name: str) -> bool:
    """Whether Codex refuses to take this variable from `.env`."""
    return name.upper().startswith("CODEX_")


@derived
def dotenv_variables(setup: Setup) -> "dict[str, Statement]":
    return {line.name: line for line in dotenv(setup) or () if not line.fault and not is_reserved(line.name)}


def state_of(name: str, setting: Node, setup: Setup) -> State:
    """Whether Codex has the variable that a setting names."""
    lines = dotenv(setup) if runs_here(setting, setup) else None
    if lines is None or (lines and lines[0].fault == "line end"):  # then one variable has the whole file as its value
        return "unknown"
    if line := dotenv_variables(setup).get(name):
        return "empty" if line.is_empty else "set"
    value = os.environ.get(name)
    return "unset" if value is None else "set" if value.strip() else "empty"


def named_for_server(server: Node) -> set[str]:
    """The variables that a server's `env` and `env_vars` give it."""
    return {*server.table_at("env"), *(node.value for node in forwarded_names(server))}


def forwarded_names(server: Node) -> Iterator[Node]:
    names = (entry.get("name") or entry for entry in server.array_at("env_vars"))
    return (name for name in names if name.string is not None)


def matches_filter(pattern: str, name: str) -> bool:
    """A filter of `shell_environment_policy` ignores case, and has no syntax but `*` and `?`."""
    return fnmatchcase(name.upper(), pattern.upper().replace("[", "[[]"))


def inherited_names(inherit: str | None, platform: Platform) -> tuple[str, ...] | None:
    """All that commands can inherit, where that is known."""
    if inherit == "core" and platform is not Platform.WINDOWS:
        return CORE_VARIABLES
    return () if inherit == "none" else None


def is_variable_name(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][\w.-]*", text, re.ASCII))
