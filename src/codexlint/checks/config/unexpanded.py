"""Variables written into settings, which Codex does not expand."""

import re
from collections.abc import Iterator

from codexlint.analysis.launching import VARIABLE
from codexlint.checks.support.files import config_files
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code

# Programs that may expand variables in their arguments themselves, and options that take a script.
_EXPANDERS = (
    r"(?m)(?:^|[\\/])(?:(?:ba|z|da|fi)?sh|cmd|pwsh|powershell|wsl|ssh)(?:\.exe)?$|mcp-remote|^-l?c$"
    r"|(?:node|bun|perl|ruby)(?:\.exe)?\n-e$"
)
_NESTED_SHELL = r"\b(?:ba|z|da)?sh\W{1,8}-l?c\b"


@check("unexpanded-variable", "warning", has_fix=True)
def unexpanded_variable(setup: Setup) -> Iterator[Finding]:
    for file in config_files(setup):
        if "$" in file.document.source.text or "%" in file.document.source.text:
            yield from _variables(file, setup)


def _variables(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    command_lines = _command_lines(setup.config)
    expanding = {owner for owner, words in command_lines.items() if re.search(_EXPANDERS, words)}
    for path, node in file.root.walk():
        variable = re.search(VARIABLE, node.string or "")
        owner = path[:2] if path[:1] == ("mcp_servers",) else path[:1]
        if (
            variable is None
            or _is_not_for_codex(variable, path)
            or (owner in expanding and _is_for_the_program(path, command_lines[owner]))
        ):
            continue
        if advice := _instead_of_variable(path, node.value):
            message = f"Codex expands no variables here, so it passes on {code(variable[0])} as it is written"
            yield Finding(
                node.span.narrow(variable[0]),
                "warning",
                "ignored",
                message,
                advice,
                fix=_by_name(file, path, node.value),
            )


def _is_not_for_codex(variable: re.Match[str], path: KeyPath) -> bool:
    """Whether it is in a shell's command line within the value, or is the percent escapes of an address."""
    if variable[0].startswith("%"):
        return not {"command", "args", "cwd", "env", "notify", "writable_roots"} & set(path)
    return bool(re.search(_NESTED_SHELL, variable.string[: variable.start()]))


def _by_name(file: ConfigFile, path: KeyPath, value: str) -> Fix | None:
    """For a value that is one variable and nothing else."""
    whole = re.fullmatch(r"(Bearer )?(?:\$\{(?:env:)?(\w+)\}|\$(\w+))", value)
    if whole is None:
        return None
    name, owner = whole[2] or whole[3], path[:2]
    match path[2:], whole[1]:
        case ("bearer_token_env_var" | "env_key" | "env_vars" | "env_http_headers", *_), None:
            return builders.set_value(file, path, name)
        case ("env", key), None if key == name:
            named = builders.append(file, (*owner, "env_vars"), name)
        case ("http_headers", header), None:
            named = builders.set_value(file, (*owner, "env_http_headers", header), name)
        case ("http_headers", "Authorization"), _ if path[0] == "mcp_servers":
            named = builders.set_value(file, (*owner, "bearer_token_env_var"), name)
        case _:
            return None
    return builders.combine(f"Pass {code(name)} on by name", builders.remove(file, path), named)


def _command_lines(config: Node) -> dict[KeyPath, str]:
    """Each program that Codex starts, a word a line, by the path of its setting."""
    words: dict[KeyPath, list[Node]] = {("notify",): config.array_at("notify")}
    for name, server in config.table_at("mcp_servers").items():
        words["mcp_servers", name] = [server.get("command") or server, *server.array_at("args")]
    return {owner: "\n".join(word.string or "" for word in nodes) for owner, nodes in words.items()}


def _is_for_the_program(path: KeyPath, command_line: str) -> bool:
    """Whether a program that expands variables gets to see this value. Only mcp-remote expands those in `env`."""
    return path[0] == "notify" or path[2:3] == ("args",) or (path[2:3] == ("env",) and "mcp-remote" in command_line)


def _instead_of_variable(path: KeyPath, value: str) -> str | None:
    """What works instead, if Codex expands no variable at this path."""
    match path:
        case ("mcp_servers", _, "args", _) | ("notify", _):
            return "write the value out, or run the program through `sh -c`"
        case ("mcp_servers", _, "env", name):
            return f"delete it, set {code(str(name))} before Codex starts, and list that name in `env_vars`"
        case ("mcp_servers", _, "http_headers", "Authorization") if value.startswith("Bearer "):
            return "delete it, and name the variable in `bearer_token_env_var`"
        case ("mcp_servers" | "model_providers", _, "http_headers", _):
            return "delete it, and name a variable that holds the whole value in `env_http_headers`"
        case ("mcp_servers" | "model_providers", _, "bearer_token_env_var" | "env_key" | "env_vars", *_):
            return "write the variable's name alone"
        case ("mcp_servers" | "model_providers", _, "env_http_headers", _):
            return "write the variable's name alone"
        case ("model_providers", _, "experimental_bearer_token"):
            return "name the variable in `env_key`"
        case ("mcp_servers" | "model_providers", _, "command" | "url" | "cwd" | "base_url"):
            return "write the value out"
        case ("shell_environment_policy", "set", _) | ("openai_base_url",):
            return "write the value out"
        case ("sandbox_workspace_write", "writable_roots", _) | ("log_dir" | "sqlite_home",) | ("skills", _, _, "path"):
            return "write the path out; `~/` works"
    return None
