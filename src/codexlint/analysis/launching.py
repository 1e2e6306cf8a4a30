"""Why a program that Codex starts without a shell, such as an MCP server, would not run."""

import os
import re
import shlex
from itertools import dropwhile, pairwise
from typing import Literal, NamedTuple

from codexlint.codex import paths
from codexlint.codex.config.variables import dotenv, dotenv_variables, runs_here
from codexlint.codex.platform import Platform, program_files, program_name
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import Node
from codexlint.wording import code, short_path, written

VARIABLE = r"\$\{(?:env:)?[A-Za-z_][^{}\s]*\}|\$env:[A-Za-z_]\w*|\$[A-Z][A-Z0-9_]+|%[A-Z][A-Za-z_]{2}\w*%"

_INTERPRETERS = r"(ba|z|da)?sh|node|bun|deno|tsx|python[\d.]*|py|ruby|perl|php|uv"
_LAUNCHERS = rf"{_INTERPRETERS}|npx|pnpm|yarn|bunx|uvx|pipx|docker|podman|java|dotnet|go|cargo"
_SCRIPT = r"[^-].*\.(py|(ba|z)?sh|[cm]?[jt]s|rb|pl|php|jar)"
_BEFORE_SCRIPT = r"run|-u|-B|-jar|-Xm\w+|--no-warnings|--enable-source-maps|--experimental-strip-types"
_SEVERAL_WORDS = r"(--?(?![ce] )[\w-]+|run|dlx|exec) +\S.*|[@\w][^\s=]* +--?\w.*"
_WINDOWS_PROGRAM = r"(?i)cmd|powershell|wsl|.*\.(exe|cmd|bat)"

Kind = Literal["path", "command", "doubt"]
"""A program's full path leads nowhere; anything else that fails; or what works only from certain folders."""


class Launch(NamedTuple):
    words: list[Node]  # the program and its arguments
    cwd: Node | None = None
    search_path: Node | None = None  # a PATH of its own
    is_server: bool = True  # Codex talks to it through its stdin


class Problem(NamedTuple):
    kind: Kind
    node: Node
    problem: str
    advice: str
    meant: tuple[str, ...] = ()  # the words that should stand in the node's place


def launch_problem(launch: Launch, setup: Setup) -> Problem | None:
    """The first thing that goes wrong. A word with a variable in it has a finding of its own."""
    if not launch.words or any(re.search(VARIABLE, node.value) for node in (launch.words[0], launch.cwd) if node):
        return None
    return (
        _folder_problem(launch.cwd, setup)
        or _program_problem(launch, setup)
        or _script_problem(launch, setup)
        or _argument_problem(launch, setup)
        or _path_argument_problem(launch, setup)
        or _problem_behind_env(launch, setup)
    )


def variable_problem(launch: Launch, setup: Setup) -> Problem | None:
    """A variable in a path without which nothing starts."""
    if not launch.words:
        return None
    needed = filter(None, (launch.words[0], launch.cwd, _script_of(launch, setup)))
    node = next((node for node in needed if re.search(VARIABLE, node.value)), None)
    return _unexpanded(node) if node else None


def portable_problem(launch: Launch, setup: Setup) -> Problem | None:
    """What goes wrong on every machine."""
    if not launch.words or re.search(VARIABLE, launch.words[0].value):
        return None
    node = launch.words[0]
    return _not_a_program(node) or _command_line_problem(node, is_absent=False) or _argument_problem(launch, setup)


def _folder_problem(cwd: Node | None, setup: Setup) -> Problem | None:
    if cwd is None:
        return None
    if cwd.is_blank:
        return Problem("command", cwd, "`cwd` is blank", "name a folder, or delete it")
    if cwd.value.startswith("~"):
        return _tilde("command", cwd, setup)
    folder = _locate(cwd.value, Launch([]), setup)
    if folder and runs_here(cwd, setup) and not setup.disk.is_folder(folder):
        advice = "correct the path" if paths.is_absolute(cwd.value) else "a relative `cwd` starts where Codex does"
        return Problem("command", cwd, f"there is no folder {code(short_path(folder, setup))}", advice)
    return None


def _program_problem(launch: Launch, setup: Setup) -> Problem | None:
    node, platform = launch.words[0], setup.release.platform
    program: str = node.value
    if problem := _not_a_program(node):
        return problem
    if program.startswith("~"):
        return _tilde("path", node, setup)
    is_found = _is_found(program, launch, setup)
    if is_found:
        return _unrunnable(launch, setup)
    if problem := _command_line_problem(node, is_absent=is_found is False):
        return problem
    is_for_windows = platform is not Platform.WINDOWS and re.fullmatch(_WINDOWS_PROGRAM, program)
    if (is_for_windows or paths.is_for_another_system(program, platform)) and (
        is_found is False or not platform.is_host
    ):
        advice = "start the program itself, by a name that every system knows"
        return Problem("command", node, f"{written(node.span)} does not exist on {platform.label}", advice)
    if _has_folder(program) and not paths.is_absolute(program):
        return _relative_problem(node, launch, setup)
    return None if is_found is None else _absent_program(launch, setup)


def _not_a_program(node: Node) -> Problem | None:
    if node.is_blank:
        return Problem("command", node, "the program's name is blank", "name the program")
    if re.match(r"\s*https?://", node.value):
        return Problem("command", node, "this is an address, not a program", "a server at an address takes `url`")
    return None


def _command_line_problem(node: Node, *, is_absent: bool) -> Problem | None:
    if not _is_command_line(node.value, is_absent=is_absent):
        return None
    advice = "name only the program here, and give each other word as an item of `args`"
    return Problem("command", node, "Codex takes all of this for one program's name", advice, _split(node.value))


def _absent_program(launch: Launch, setup: Setup) -> Problem:
    node, *arguments = launch.words
    if _has_folder(node.value):
        return Problem("path", node, f"there is no program {code(node.value)}", "correct the path")
    where = "the PATH in its `env`" if launch.search_path else "PATH"
    problem = f"{code(node.value)} is not on {where}"
    if arguments and re.fullmatch(_LAUNCHERS, arguments[0].value):
        advice = f"if it is only a label, make {code(arguments[0].value)} the `command`"
        return Problem("command", node, problem, advice)
    return Problem("command", node, problem, "install it, or give its full path")


def _unrunnable(launch: Launch, setup: Setup) -> Problem | None:
    node = launch.words[0]
    path = _locate(node.value, launch, setup) if _has_folder(node.value) else None
    is_judged = runs_here(node, setup) and setup.release.platform is not Platform.WINDOWS
    if path is None or not is_judged:
        return None
    if setup.disk.is_executable(path):
        is_off_limits = setup.in_project(node.span.path) and setup.is_foreign(path)
        return None if is_off_limits else _interpreter_problem(setup.disk.head(path), launch, setup)
    advice = "name a program in it" if setup.disk.is_folder(path) else "run `chmod +x` on it"
    return Problem("command", node, f"{code(short_path(path, setup))} is not executable", advice)


def _interpreter_problem(head: bytes, launch: Launch, setup: Setup) -> Problem | None:
    node = launch.words[0]
    if re.match(rb"#![^\n]*\r\n", head):
        return Problem("command", node, "this script's `#!` line ends in CRLF", "save it with LF line ends")
    found = re.match(rb"#! ?/usr/bin/env (\w[\w.]{0,30})\n", head)
    if found and _is_found(name := found[1].decode(), launch, setup) is False:
        advice = "give the interpreter's full path as the program, and this script as its argument"
        return Problem("command", node, f"this script needs {code(name)}, which is not on PATH", advice)
    return None


def _script_of(launch: Launch, setup: Setup) -> Node | None:
    program, *arguments = launch.words
    is_interpreter = re.fullmatch(f"{_INTERPRETERS}|java", program_name(program.value, setup.release.platform))
    script = next((word for word in arguments if not re.fullmatch(_BEFORE_SCRIPT, word.value)), None)
    return script if is_interpreter and script and re.fullmatch(_SCRIPT, script.value) else None


def _unexpanded(node: Node) -> Problem:
    return Problem("command", node, f"nothing expands the variable in {code(node.value)}", "write the path out")


def _script_problem(launch: Launch, setup: Setup) -> Problem | None:
    if (script := _script_of(launch, setup)) is None:
        return None
    is_shell = program_name(launch.words[0].value, setup.release.platform).endswith("sh")
    if is_shell and re.match(VARIABLE, script.value):  # unexpanded-variable leaves shells alone
        return _unexpanded(script)
    if re.search(f"{VARIABLE}|^\\w\\w+:", script.value):
        return None
    if script.value.startswith("~"):
        return _tilde("command", script, setup)
    if not paths.is_absolute(script.value):
        return _relative_problem(script, launch, setup)
    if runs_here(script, setup) and not setup.disk.exists(script.value):
        return Problem("command", script, f"there is no script {code(script.value)}", "correct the path")
    return None


def _argument_problem(launch: Launch, setup: Setup) -> Problem | None:
    program, *arguments = launch.words
    name = program_name(program.value, setup.release.platform)
    first = next((word for word in arguments if word.value not in ("-y", "--yes")), None)
    if first is None or not re.fullmatch(_LAUNCHERS, name):
        return None
    if re.fullmatch(_SEVERAL_WORDS, first.value):
        advice = "give each word as an item of its own"
        return Problem("command", first, "Codex passes all of this on as one argument", advice)
    if first.value == name and name not in ("npx", "bunx", "pnpm", "yarn"):  # those can start themselves
        return Problem("command", first, f"{code(name)} is given its own name as an argument", "delete this item")
    rest = [word.value for word in arguments[1:]]
    if name.endswith("sh") and first.value in ("-c", "-lc") and rest[1:] and re.fullmatch(_LAUNCHERS, rest[0]):
        problem = f"the shell runs only the one item after `{first.value}`, and {code(rest[0])} gets no arguments"
        return Problem("command", arguments[1], problem, "join this item and those after it into one")
    if name in ("npx", "bunx") and re.fullmatch(r"@[^/]+", first.value):
        advice = "write `@scope/name`, or drop the first `@`"
        return Problem("command", first, f"{code(first.value)} is not the name of a package", advice)
    is_container = launch.is_server and name in ("docker", "podman") and first.value in ("run", "exec")
    if is_container and not any(re.match(r"-[a-z]*[ia]|--interactive|--attach", word.value) for word in arguments):
        return Problem("command", first, "without `-i` the container has no stdin to hear Codex on", "add `-i`")
    terminal = next((word for word in arguments if word.value in ("-it", "-ti")), None)
    if is_container and terminal and name == "docker":
        return Problem("command", terminal, "`-t` needs a terminal, and Codex gives a pipe", "write `-i`")
    return None


def _path_argument_problem(launch: Launch, setup: Setup) -> Problem | None:
    """Many servers and scripts expand a `~` themselves. `uv` and the system's own programs do not."""
    program, *arguments = launch.words
    name = program_name(program.value, setup.release.platform)
    for option, value in pairwise(arguments) if name == "uv" else ():
        if option.value == "--directory" and value.value.startswith(("/", "~")) and "$" not in value.value:
            return _folder_problem(value, setup)
    if launch.is_server or _has_folder(program.value) or re.fullmatch(_LAUNCHERS, name):
        return None
    return next((_tilde("command", word, setup) for word in arguments if re.fullmatch(r"~/\S+", word.value)), None)


def _problem_behind_env(launch: Launch, setup: Setup) -> Problem | None:
    """`env NAME=value PROGRAM` starts a program as Codex itself would, unless it is given options or a PATH."""
    program, *arguments = launch.words
    words = list(dropwhile(lambda word: re.match(r"(?!PATH=)\w+=", word.value), arguments))
    if program.value not in ("env", "/usr/bin/env") or not words or re.match(r"-|PATH=", words[0].value):
        return None
    found = launch_problem(launch._replace(words=words), setup)
    if found and len(found.meant) > 1:
        return found._replace(advice="give each word as an item of its own", meant=())
    return found


def _relative_problem(node: Node, launch: Launch, setup: Setup) -> Problem | None:
    """A relative path starts at `cwd`, which itself starts in the folder where Codex was started."""
    path, name = _locate(node.value, launch, setup), code(node.value)
    advice = "give its full path, or a full path as `cwd`"
    if path is None or (_exists(path, setup) and not _has_fixed_folder(launch)):
        return Problem("doubt", node, f"{name} is looked for in whichever folder Codex starts in", advice)
    if _exists(path, setup) or not setup.can_look_up(path):
        return None
    nearby = [os.path.dirname(node.span.path), *(setup.project.folders if setup.project else ())]
    is_elsewhere = any(_exists(_resolve(node.value, folder, setup), setup) for folder in nearby)
    if not is_elsewhere and not runs_here(node, setup):
        return None  # a build may make it
    folder = "its `cwd`" if _has_fixed_folder(launch) else "the folder where Codex starts"
    return Problem("command", node, f"{name} is relative, and is not in {folder}", advice)


def _tilde(kind: Kind, node: Node, setup: Setup) -> Problem:
    is_own = setup.release.platform.is_host and setup.live_home and not setup.in_project(node.span.path)
    meant = (_resolve(node.value, "", setup),) if is_own and re.match(r"~(/\S*)?$", node.value) else ()
    return Problem(kind, node, f"Codex does not expand the `~` in {code(node.value)}", "write the path out", meant)


def _is_found(program: str, launch: Launch, setup: Setup) -> bool | None:
    """None where that depends on a machine that is not this one."""
    if _has_folder(program):
        path = _locate(program, launch, setup)
        if path and setup.can_look_up(path) and _exists(path, setup):
            return True
        return False if path and runs_here(launch.words[0], setup) else None
    if launch.search_path:
        search_path = launch.search_path.value
    else:
        is_replaced = dotenv(setup) is None or "PATH" in dotenv_variables(setup)
        search_path = None if is_replaced else os.environ.get("PATH")
    if not search_path or "\0" in program + search_path or not runs_here(launch.words[0], setup):
        return None
    return setup.disk.program(program, search_path) is not None


def _is_command_line(program: str, *, is_absent: bool) -> bool:
    """A path may hold spaces, so one counts only if an option follows, or if nothing is there and it starts a line."""
    first, *rest = program.split()
    if not rest:
        return False
    starts_a_line = is_absent and re.fullmatch(_LAUNCHERS, os.path.basename(first))
    return bool(not _has_folder(first) or starts_a_line or any(re.match(r"--?\w", word) for word in rest))


def _split(line: str) -> tuple[str, ...]:
    """Its words, if it needs no shell."""
    try:
        return () if re.search(r"[\\$`|&;<>*~]|^\s*\w+=", line) else tuple(shlex.split(line))
    except ValueError:
        return ()


def _locate(path: str, launch: Launch, setup: Setup) -> str | None:
    """None if it depends on a working folder, and there is none."""
    if paths.is_absolute(path):
        return _resolve(path, "", setup)
    folder = _locate(launch.cwd.value, Launch([]), setup) if launch.cwd else setup.invocation.cwd
    return _resolve(path, folder, setup) if folder else None


def _resolve(path: str, folder: str, setup: Setup) -> str:
    return paths.resolve(path, folder, setup.invocation.user_home, setup.release.platform)


def _exists(path: str, setup: Setup) -> bool:
    return any(map(setup.disk.exists, program_files(path, setup.release.platform)))


def _has_folder(program: str) -> bool:
    return bool(re.search(r"[\\/]", program))


def _has_fixed_folder(launch: Launch) -> bool:
    return launch.cwd is not None and paths.is_absolute(launch.cwd.value)
