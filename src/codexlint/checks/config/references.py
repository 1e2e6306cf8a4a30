"""Settings that name a file, a program or a variable which is not there when Codex looks."""

import os
import re
from collections.abc import Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import refusal
from codexlint.codex.config.config_file import ConfigFile, is_certain, is_readable, refuses
from codexlint.codex.config.constraints import REQUIRED_FILES, violations
from codexlint.codex.config.schema import fits_pattern, mismatches
from codexlint.codex.paths import is_absolute, is_anchored, is_for_another_system
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import LimitError, trim
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, short_path

_VARIABLE = r"\$\{(?:env:)?[A-Za-z_][^{}\s]*\}|\$[A-Z][A-Z0-9_]+"
# Programs that may expand variables in their arguments themselves, and options that take a script.
_EXPANDERS = (
    r"(?m)(?:^|[\\/])(?:(?:ba|z|da|fi)?sh|cmd|pwsh|powershell|wsl|ssh)(?:\.exe)?$|mcp-remote|^-l?c$"
    r"|(?:node|bun|perl|ruby)(?:\.exe)?\n-e$"
)
# Settings that Codex makes absolute as it reads their file.
_PATH_SETTINGS = (
    *REQUIRED_FILES,
    *("log_dir", "sqlite_home", "sandbox_workspace_write.writable_roots.*", "skills.config.*.path"),
    *("agents.*.config_file", "model_providers.*.auth.cwd"),
)
_SMALL_FILE = 4096  # bytes; a larger one is taken not to be blank


@check("missing-file", "error")
def missing_file(setup: Setup) -> Iterator[Finding]:
    stranded = [node for file in config_files(setup) for node in _stranded_paths(file, setup)]
    for relative in stranded:
        problem = "this file is not valid on its own, which keeps its relative paths from working"
        advice = "make the path absolute, or complete the file, such as an MCP server that lacks its `command`"
        yield refusal("config", relative.span, problem, advice)._replace(schema_dependent=True)
    for key in REQUIRED_FILES:
        node = setup.config.get(key)
        if node and node.string is not None and node not in stranded:
            yield from _required_file(key, node, setup)
    for server in setup.config.table_at("mcp_servers").values():
        yield from _server_program(server, setup)
    if (notifier := setup.config.get("notify", 0)) and (absence := _absent_program(notifier, setup)):
        yield Finding(notifier.span, "warning", "ignored", f"{absence}, so nothing is notified", _path_advice(notifier))


@check("unexpanded-variable", "warning")
def unexpanded_variable(setup: Setup) -> Iterator[Finding]:
    for file in config_files(setup):
        if "$" in file.document.source.text:
            yield from _variables(file, setup)


def _stranded_paths(file: ConfigFile, setup: Setup) -> Iterator[Node]:
    """The relative paths in force from a file that is valid only together with the other layers."""
    if not setup.is_intact or is_readable(file, setup.release) or _is_refused_once_merged(file, setup):
        return
    for path, node in file.root.walk():
        is_relative = node.string is not None and not is_absolute(node.string)
        if is_relative and setup.config.get(*path) is node and any(fits_pattern(path, key) for key in _PATH_SETTINGS):
            yield node


def _is_refused_once_merged(file: ConfigFile, setup: Setup) -> bool:
    """With no home in sight, the user's config may hold what is absent."""
    if any(refuses(found) and is_certain(found) for found in mismatches(setup.config, file.schema)):
        return True
    return any(setup.invocation.codex_home or not found.is_absence for found in violations(setup.config, setup.release))


def _required_file(key: str, node: Node, setup: Setup) -> Iterator[Finding]:
    path = setup.resolve(node)
    if not setup.can_look_up(path) or (not setup.is_live and is_for_another_system(node.value)):
        return
    shown = code(short_path(path, setup))
    if not setup.disk.is_file(path):
        yield refusal("config", node.span, f"there is no file {shown}", _file_advice(node.value))
    elif setup.is_foreign(path) and setup.in_project(node.span.path):
        return
    elif key == "model_catalog_json":
        if fault := _catalogue_fault(path, setup):
            yield refusal("config", node.span, f"{shown} {fault}", "correct the file, or delete this line")
    elif setup.disk.size(path) < _SMALL_FILE and not trim(setup.disk.text(path)):
        yield refusal("config", node.span, f"{shown} is blank", "fill it in, or delete this line")


def _file_advice(written: str) -> str:
    if "$" in written:
        return "variables are not expanded here; `~/` is"
    return "correct the path" if is_anchored(written) else "a relative path starts at this file's folder"


def _catalogue_fault(path: str, setup: Setup) -> str | None:
    catalogue = setup.disk.document(path, parse_json)
    if catalogue is None or any(isinstance(error, LimitError) for error in catalogue.errors):
        return None
    if catalogue.errors:
        return "is not JSON"
    return None if catalogue.root.array_at("models") else "lists no `models`"


def _server_program(server: Node, setup: Setup) -> Iterator[Finding]:
    program = server.get("command")
    if program is None or server.value_at("enabled") is False or not (absence := _absent_program(program, setup)):
        return
    if server.value_at("required") is True:
        yield refusal("config", program.span, f"{absence} and the server is `required`", _path_advice(program))
    else:
        yield Finding(program.span, "warning", "dropped", f"{absence}, so this MCP server fails", _path_advice(program))


def _absent_program(node: Node, setup: Setup) -> str | None:
    """A bare name depends on PATH, and a relative path on where Codex starts, so neither is judged."""
    path = node.string or ""
    is_judged = path.startswith("~/") or (setup.is_live and os.path.isabs(path))
    if not is_judged or "$" in path or setup.disk.exists(path):
        return None
    return f"there is no program {code(path)}"


def _path_advice(program: Node) -> str:
    return "write the path out; `~` is not expanded here" if program.value.startswith("~") else "correct the path"


def _variables(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    command_lines = _command_lines(setup.config)
    expanding = {owner for owner, words in command_lines.items() if re.search(_EXPANDERS, words)}
    for path, node in file.root.walk():
        variable = re.search(_VARIABLE, node.string or "")
        owner = path[:2] if path[:1] == ("mcp_servers",) else path[:1]
        if variable is None or (owner in expanding and _is_for_the_program(path, command_lines[owner])):
            continue
        if advice := _instead_of_variable(path):
            message = f"Codex expands no variables here, so it passes on {code(variable[0])} as it is written"
            yield Finding(node.span.narrow(variable[0]), "warning", "ignored", message, advice)


def _command_lines(config: Node) -> dict[KeyPath, str]:
    """Each program that Codex starts, a word a line, by the path of its setting."""
    words: dict[KeyPath, list[Node]] = {("notify",): config.array_at("notify")}
    for name, server in config.table_at("mcp_servers").items():
        words["mcp_servers", name] = [server.get("command") or server, *server.array_at("args")]
    return {owner: "\n".join(word.string or "" for word in nodes) for owner, nodes in words.items()}


def _is_for_the_program(path: KeyPath, command_line: str) -> bool:
    """Whether a program that expands variables gets to see this value. Only mcp-remote expands those in `env`."""
    return path[0] == "notify" or path[2:3] == ("args",) or (path[2:3] == ("env",) and "mcp-remote" in command_line)


def _instead_of_variable(path: KeyPath) -> str | None:
    """What works instead, if Codex expands no variable at this path."""
    match path:
        case ("mcp_servers", _, "args", _) | ("notify", _):
            return "write the value out, or run the program through `sh -c`"
        case ("mcp_servers", _, "env", _):
            return 'pass the variable on with `env_vars = ["NAME"]`'
        case ("mcp_servers" | "model_providers", _, "http_headers", _):
            return "name the variable in `env_http_headers`"
        case ("mcp_servers" | "model_providers", _, "bearer_token_env_var" | "env_key" | "env_vars", *_):
            return "write the variable's name alone, without `$`"
        case ("mcp_servers" | "model_providers", _, "env_http_headers", _):
            return "write the variable's name alone, without `$`"
        case ("model_providers", _, "experimental_bearer_token"):
            return "name the variable in `env_key`"
        case ("mcp_servers" | "model_providers", _, "command" | "url" | "cwd" | "base_url"):
            return "write the value out"
        case ("shell_environment_policy", "set", _) | ("openai_base_url",):
            return "write the value out"
        case ("sandbox_workspace_write", "writable_roots", _) | ("log_dir" | "sqlite_home",) | ("skills", _, _, "path"):
            return "write the path out; `~/` works"
    return None
