"""Keys and variables that never arrive where they are needed."""

import re
from collections.abc import Iterator

from codexlint.checks.support.editing import layer_with
from codexlint.checks.support.programs import local_servers, server_failure, unforwarded_variables
from codexlint.codex.config.providers import active_provider
from codexlint.codex.config.servers import Server
from codexlint.codex.config.variables import (
    dotenv,
    forwarded_names,
    is_reserved,
    is_variable_name,
    state_of,
)
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.redaction.patterns import find_tokens, is_secret_name
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code

_SET_IT = "export it before Codex starts, or put it in `.env` in the Codex home"
_GENERATED = r"(?=.*[a-z])(?=(?:.*?\d){4}).{20}"
_LOST_LINES = {
    "bom": ("the file starts with a byte order mark", "save it as UTF-8 without one"),
    "encoding": ("it is not UTF-8", "save the file as UTF-8"),
    "line end": ("a lone carriage return does not end a line", "save the file with LF line ends"),
    "name": ("it is not of the form `NAME=value`", "use only letters, digits and `_` in the name"),
    "space": ("it has a space outside quotes", "put the value in single quotes"),
    "escape": ("its value has a backslash", "put the value in single quotes"),
    "variable": ("Codex cannot tell where a `$` in its value ends", "write `${NAME}`, or use single quotes"),
    "open quote": ("a quote in it is never closed", "close the quote"),
}


@check("missing-variable", "warning", has_fix=True)
def missing_variable(setup: Setup) -> Iterator[Finding]:
    # A key that is written where its variable's name belongs is also a secret in the file.
    return (finding._replace(explains=(finding.span,)) for finding in _missing(setup))


def _missing(setup: Setup) -> Iterator[Finding]:
    if provider := active_provider(setup):
        for name, problem, advice in _faults([provider.get("env_key")], "env_key", setup):
            yield Finding(name.span, "warning", "dropped", f"{problem}, so every request to the model fails", advice)
        yield from _headers(provider, setup)
    for server in local_servers(setup):
        settings = server.settings
        token = settings.get("bearer_token_env_var") if settings.get("url") else None
        for name, problem, advice in _faults([token], "bearer_token_env_var", setup):
            yield server_failure(server, name.span, problem, advice)
        yield from _headers(settings, setup)
        for name, problem, advice in _faults(list(forwarded_names(settings)), "env_vars", setup):
            yield _optional(name, f"{problem}, so this MCP server does not get it", advice)
        yield from _not_forwarded(server, setup)
        for source in filter(None, (entry.get("source") for entry in settings.array_at("env_vars"))):
            if source.value == "remote" and settings.get("command"):
                problem = "a server on this machine cannot take a variable from a remote one"
                yield server_failure(server, source.span, problem, 'write "local", or set `environment_id`')


@check("lost-env-line", "warning")
def lost_env_line(setup: Setup) -> Iterator[Finding]:
    for line in dotenv(setup) or ():
        if line.fault:
            reason, advice = _LOST_LINES[line.fault]
            lost = "this line and all after it" if line.fault in ("open quote", "line end") else "this line"
            yield Finding(line.span, "warning", "ignored", f"Codex silently drops {lost}: {reason}", advice)
        elif is_reserved(line.name):
            message = "Codex silently drops this line: it takes no `CODEX_` variable from `.env`"
            yield Finding(line.span, "warning", "ignored", message, "export it before Codex starts")


def _faults(names: list[Node | None], key: str, setup: Setup) -> Iterator[tuple[Node, str, str]]:
    """Each setting that should name a variable and gives Codex no value, with the problem and the way out."""
    for name in names:
        if name is None or name.string is None or "$" in name.string:  # unexpanded-variable has the last
            continue
        if not _is_name(name.string):
            advice = "put the value in a variable, and write only that variable's name here"
            yield name, f"`{key}` takes the name of a variable, and this is not one", advice
        elif (state := state_of(name.string, name, setup)) in ("unset", "empty"):
            yield name, f"{code(name.string)} is {'empty' if state == 'empty' else 'not set'} here", _SET_IT


def _is_name(text: str) -> bool:
    return is_variable_name(text) and not any(find_tokens(text)) and not re.match(_GENERATED, text[:200])


def _headers(settings: Node, setup: Setup) -> Iterator[Finding]:
    for name, problem, advice in _faults(
        list(settings.table_at("env_http_headers").values()), "env_http_headers", setup
    ):
        yield _optional(name, f"{problem}, so Codex leaves this header out", advice)


def _optional(name: Node, message: str, advice: str) -> Finding:
    """Settings often list variables that only some users set. A key is seldom one of those."""
    if is_secret_name(name.value) or not _is_name(name.value):
        return Finding(name.span, "warning", "ignored", message, advice)
    return Finding(name.span, "note", "advice", message, advice, audit=True)


def _not_forwarded(server: Server, setup: Setup) -> Iterator[Finding]:
    listed = server.settings.get("env_vars")
    for name, word in unforwarded_variables(server, setup).items():
        layer = layer_with(listed or word, setup)
        fix = builders.append(layer, ("mcp_servers", server.name, "env_vars"), name) if layer else None
        message = f"Codex does not pass {code(name)} on to MCP servers, so this one never gets it"
        yield Finding(word.span.narrow(name), "warning", "ignored", message, "list it in `env_vars`", fix=fix)
