"""Why a program that Codex starts without a shell, such as an MCP server, would not run."""

import os
import re
import shlex
from typing import Literal, NamedTuple

from codexlint.codex import paths
from codexlint.codex.config.variables import dotenv, dotenv_variables, runs_here
from codexlint.codex.platform import Platform, program_files, program_name
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import Node
from codexlint.wording import code, short_path, written

VARIABLE = r"\$\{(?:env:)?[A-Za-z_][^{}\s]*\}|\$[A-Z][A-Z0-9_]+|%[A-Z][A-Za-z_]{2}\w*%"

_INTERPRETERS = r"(ba|z|da)?sh|node|bun|deno|tsx|python[\d.]*|py|ruby|perl|php|uv"
_LAUNCHERS = rf"{_INTERPRETERS}|npx|pnpm|yarn|bunx|uvx|pipx|docker|podman|java|dotnet|go|cargo"
_SCRIPT = r"[^-].*\.(py|(ba|z)?sh|[cm]?[jt]s|rb|pl|php)"
_WINDOWS_PROGRAM = r"(?i)cmd|powershell|wsl|.*\.(exe|cmd|bat)"

Kind = Literal["path", "command", "doubt"]
"""A program's full path leads nowhere; anything else that fails; or what works only from certain folders."""


class Launch(NamedTuple):
    words: list[Node]  # the program and its arguments
    cwd: Node | None = None
    search_path: Node | None = None  # a PATH of its own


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
        or _package_problem(launch, setup)
    )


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
    if node.is_blank:
        return Problem("command", node, "the program's name is blank", "name the program")
    if re.match(r"\s*https?://", program):
        return Problem("command", node, "this is an address, not a program", "a server at an address takes `url`")
    if program.startswith("~"):
        return _tilde("path", node, setup)
    is_found = _is_found(program, launch, setup)
    if is_found:
        return _unrunnable(launch, setup)
    if _is_command_line(program, is_absent=is_found is False):
        advice = "name only the program here, and give each other word as an item of `args`"
        return Problem("command", node, "Codex takes all of this for one program's name", advice, _split(program))
    is_for_windows = platform is not Platform.WINDOWS and re.fullmatch(_WINDOWS_PROGRAM, program)
    if (is_for_windows or paths.is_for_another_system(program, platform)) and (
        is_found is False or not platform.is_host
    ):
        advice = "start the program itself, by a name that every system knows"
        return Problem("command", node, f"{written(node.span)} does not exist on {platform.label}", advice)
    if _has_folder(program) and not paths.is_absolute(program):
        return _relative_problem(node, launch, setup)
    return None if is_found is None else _absent_program(launch, setup)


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
    if path is None or not is_judged or setup.disk.is_executable(path):
        return None
    advice = "name a program in it" if setup.disk.is_folder(path) else "run `chmod +x` on it"
    return Problem("command", node, f"{code(short_path(path, setup))} is not executable", advice)


def _script_problem(launch: Launch, setup: Setup) -> Problem | None:
    program, *arguments = launch.words
    if not re.fullmatch(_INTERPRETERS, program_name(program.value, setup.release.platform)):
        return None
    script = next((word for word in arguments if word.value != "run"), None)
    if script is None or not re.fullmatch(_SCRIPT, script.value) or re.search(f"{VARIABLE}|^\\w\\w+:", script.value):
        return None
    if script.value.startswith("~"):
        return _tilde("command", script, setup)
    if not paths.is_absolute(script.value):
        return _relative_problem(script, launch, setup)
    if runs_here(script, setup) and not setup.disk.exists(script.value):
        return Problem("command", script, f"there is no script {code(script.value)}", "correct the path")
    return None


def _package_problem(launch: Launch, setup: Setup) -> Problem | None:
    program, *arguments = launch.words
    package = next((word for word in arguments if word.value not in ("-y", "--yes")), None)
    if package is None or program_name(program.value, setup.release.platform) not in ("npx", "bunx"):
        return None
    if re.match(r"(-y|--yes) ", package.value):
        advice = "give each word as an item of its own"
        return Problem("command", package, "Codex passes all of this on as one argument", advice)
    if re.fullmatch(r"@[^/]+", package.value):
        advice = "write `@scope/name`, or drop the first `@`"
        return Problem("command", package, f"{code(package.value)} is not the name of a package", advice)
    return None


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
