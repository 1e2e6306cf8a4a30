"""What a hook's command would run, and what would keep it from running. What cannot be resolved is left alone."""

import os
import re
from typing import Literal, NamedTuple

from codexlint.codex.disk import is_within
from codexlint.codex.hooks.command_line import Launch, has_open_quote, launch_of
from codexlint.codex.hooks.declared import Hook, declared_hooks
from codexlint.codex.hooks.variables import is_never_set
from codexlint.codex.hooks.windows_shell import cmd_variable, other_shells_syntax
from codexlint.codex.paths import is_absolute_on
from codexlint.codex.platform import Platform, program_files
from codexlint.codex.plugins.installed import ROOT_VARIABLES
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.placeholders import is_home
from codexlint.syntax.shell import Command, Part, Script, Word, read_script

_POSIX_FOLDERS = ("/bin/", "/usr/", "/opt/", "/home/", "/Users/")
_CODEX_HOME_WITH_DEFAULT = ("${CODEX_HOME:-$HOME/.codex}", "${CODEX_HOME:-${HOME}/.codex}")
_GENERATED_FOLDERS = {"node_modules", ".venv", "venv", "dist", "build", "target"}
_EXIT_2_WITHOUT_SCRIPT = ("py", "dash", "uv", "perl")
_MAX_NESTING = 3
_MOST_SPACES_IN_A_PATH = 4

ProblemKind = Literal[
    "missing", "not-executable", "crlf", "relative", "unset", "unset-argument", "space", "quoted-tilde", "syntax",
    "not-called", "other-shell", "cmd-variable", "not-environment", "powershell",
]  # fmt: skip
FailureMode = Literal["denial", "failure", "unknown", "unseen"]
"""How the hook then ends: with exit 2 and a message, with another error, with one of those, or by a later command."""


class CommandProblem(NamedTuple):
    kind: ProblemKind
    written: str  # the part of the command to point at
    path: str = ""
    ending: FailureMode = "failure"

    @property
    def breaks_hook(self) -> bool:
        return self.kind not in ("relative", "unset-argument")


class ResolvedCommand(NamedTuple):
    hook: Hook
    scripts: list[str]  # the files that it may run, as far as they resolve
    borrowed: list[str]  # those of them that a hook from outside the project finds in the project
    problems: list[CommandProblem]

    @property
    def is_broken(self) -> bool:
        return any(problem.breaks_hook and problem.ending != "unseen" for problem in self.problems)


@derived
def resolved_commands(setup: Setup) -> dict[str, ResolvedCommand]:
    """By hook key."""
    return {hook.key: resolve_command(hook, setup) for hook in declared_hooks(setup)}


def resolve_command(hook: Hook, setup: Setup) -> ResolvedCommand:
    resolved, identity = _resolved_so_far(setup), (hook.key, hook.node)
    if identity not in resolved:
        resolved[identity] = _Resolver(hook, setup).resolve()
    return resolved[identity]


@derived
def _resolved_so_far(_: Setup) -> dict[object, ResolvedCommand]:
    return {}


def project_folder(hook: Hook) -> str | None:
    """A project's hooks are written for the folder that holds `.codex`. All others run wherever Codex starts."""
    layer = hook.source.layer
    return os.path.dirname(layer.folder) if layer and layer.kind == "project" else None


class _Resolver:
    """Follows one hook's command line, as the shell would."""

    def __init__(self, hook: Hook, setup: Setup) -> None:
        self._setup = setup
        self._hook = hook
        self._found = ResolvedCommand(hook, [], [], [])
        self._is_projects = project_folder(hook) is not None
        self._start = project_folder(hook) or setup.invocation.cwd
        self._cwd = self._start
        self._has_moved = False
        self._hides_stderr = False
        self._assigned: set[str] = set()
        self._is_windows = hook.platform is Platform.WINDOWS

    def resolve(self) -> ResolvedCommand:
        text = self._hook.command.value if self._hook.command else ""
        if self._is_windows:
            text = self._hook.command_line  # PowerShell would not find `${PLUGIN_ROOT}` by itself
        if self._hook.skip or not re.search(r"[\\/$.'\"`]", text):  # bare names have nothing to resolve
            return self._found
        self._hides_stderr = bool(re.search(r"[2&]>", text))
        problems = self._read(text, depth=0)
        # Where another script stands in for one behind an unset variable, the hook serves two tools on purpose.
        if self._found.scripts:
            problems = [problem for problem in problems if (problem.kind, problem.ending) != ("unset", "unseen")]
        self._found.problems.extend(problems)
        return self._found

    def _read(self, text: str, depth: int) -> list[CommandProblem]:
        if depth > _MAX_NESTING:
            return []
        script = _read_as_powershell(text) if self._is_windows else read_script(text)
        if isinstance(script, CommandProblem):
            return [script]
        if not self._is_windows and text.lstrip().startswith("& "):
            return [CommandProblem("powershell", "&", ending="unknown")]
        if not script.is_valid:
            is_open = not self._is_windows and has_open_quote(text)
            return [CommandProblem("syntax", text, ending="denial")] if is_open else []
        self._assigned |= script.assigned
        commands = [command.with_constants() for command in script.commands if command.words]
        if commands and (rest := _after_leading_cd(text, commands[0])):
            return self._command(commands[0], depth) or self._read(rest, depth + 1)
        last_certain = next((command for command in reversed(commands) if command.is_certain), None)
        problems = []
        for command in commands:
            for problem in self._command(command, depth):
                if command is last_certain:
                    problems.append(problem)
                elif command.is_certain or problem.kind == "unset":
                    problems.append(problem._replace(ending="unseen"))
        return problems

    def _command(self, command: Command, depth: int) -> list[CommandProblem]:
        if command.words[0].text == "cd":
            return self._change_folder(command.words[-1])
        launch = launch_of(command.words, self._hook.platform)
        if launch.shell_code:
            return self._read(launch.shell_code, depth + 1)
        program = self._expand(command.words[0]) or ""
        is_found_here = not self._hook.platform.is_host and self._setup.can_look_up(program)  # as `$HOME` is on Linux
        if self._is_windows and program.startswith(_POSIX_FOLDERS) and not is_found_here:
            return [CommandProblem("other-shell", program)]
        problem = self._script(launch)
        if lost := self._missing_interpreter(launch):
            return [lost]
        if problem and launch.is_sure:
            return [problem._replace(ending=self._ending(launch))]
        names = filter(None, map(self._unset_variable, launch.words))
        return [CommandProblem("unset-argument", name) for name in names]

    def _change_folder(self, target: Word) -> list[CommandProblem]:
        folder = self._expand(target)
        self._cwd = self._absolute(folder) if folder and not self._follows_project(target) else None
        self._has_moved = True
        name = self._unset_variable(target)
        # `cd ""` succeeds, and stays where it is.
        return [CommandProblem("unset" if len(target.parts) > 1 else "unset-argument", name)] if name else []

    def _script(self, launch: Launch) -> CommandProblem | None:
        word = launch.script
        if word is None:
            return None
        if name := self._unset_variable(word):
            is_in_environment = name.upper() in ("USERPROFILE", "CODEX_HOME", *self._hook.variables)
            return CommandProblem("not-environment" if is_in_environment else "unset", name)
        if self._is_windows and (name := cmd_variable(word)):
            return CommandProblem("cmd-variable", name)
        expanded = self._expand(word)
        if expanded is None:
            return None
        if expanded.startswith("~/"):
            return CommandProblem("quoted-tilde", word.written)
        is_relative = not self._is_absolute(expanded) and not self._has_moved
        is_borrowed = self._follows_project(word)
        path = self._absolute(expanded)
        if path and not launch.interpreter:
            path = next(filter(self._setup.disk.is_file, program_files(path, self._hook.platform)), path)
        if path and self._setup.disk.is_file(path):
            self._found.scripts.append(path)
            if is_borrowed:
                self._found.borrowed.append(path)
        elif copy := self._in_this_copy(expanded):
            self._found.scripts.append(copy)
        if path and not is_borrowed and (problem := self._file_problem(path, word, launch)):
            return problem
        return CommandProblem("relative", word.written) if is_relative else None

    def _in_this_copy(self, path: str) -> str | None:
        """For a path on the author's machine, the same file in the `.codex` that is being checked."""
        layer, (_, found, inner) = self._hook.source.layer, path.replace("\\", "/").rpartition("/.codex/")
        if not found or layer is None or self._setup.is_live or self._setup.can_look_up(path):
            return None
        is_in_a_home = is_home(path[: -len(found + inner)])
        own = os.path.normpath(os.path.join(layer.folder, inner))
        is_there = is_within(own, layer.folder) and self._setup.disk.is_file(own) and not self._setup.is_foreign(own)
        return own if is_there and is_in_a_home == (layer.kind == "home") else None

    def _file_problem(self, path: str, word: Word, launch: Launch) -> CommandProblem | None:
        disk = self._setup.disk
        if not self._setup.can_look_up(path):
            return None
        is_final = not self._hook.source.is_shipped  # a plugin's source runs from another folder, once installed
        if not disk.is_file(path):
            if meant := self._with_spaces(path, launch.words[1:]):
                return CommandProblem("space", word.written, meant) if is_final else None
            return None if self._may_be_absent(path, launch) else CommandProblem("missing", word.written, path)
        expansions = (part for part in word.parts if part.kind in ("variable", "output") and not part.quoted)
        if is_final and any(" " in (self._value(part) or "") for part in expansions):
            return CommandProblem("space", word.written, path)
        if launch.interpreter or self._is_windows:
            return None
        if not disk.is_executable(path):
            return CommandProblem("not-executable", word.written, path)
        return CommandProblem("crlf", word.written, path) if re.match(rb"#![^\n]*\r\n", disk.head(path)) else None

    def _may_be_absent(self, path: str, launch: Launch) -> bool:
        """Interpreters also run folders and add suffixes, and a fresh clone has not been built yet."""
        disk = self._setup.disk
        if launch.interpreter and (disk.is_folder(path) or disk.is_file(f"{path}.js")):
            return True
        inner = path.removeprefix(self._setup.boundary or "")
        is_unbuilt = self._hook.source.is_shipped or not self._setup.is_live
        return is_unbuilt and not _GENERATED_FOLDERS.isdisjoint(inner.split(os.sep))

    def _missing_interpreter(self, launch: Launch) -> CommandProblem | None:
        word = launch.interpreter
        if word is None or not self._setup.is_live or self._follows_project(word):
            return None
        path = self._expand(word) or ""
        is_known = os.path.isabs(path) and self._setup.can_look_up(path)
        is_missing = is_known and not any(map(self._setup.disk.exists, program_files(path, self._hook.platform)))
        return CommandProblem("missing", word.written, path) if is_missing else None

    def _with_spaces(self, path: str, following: tuple[Word, ...]) -> str | None:
        """The file that was meant, if the next words are the rest of its path."""
        for word in following[:_MOST_SPACES_IN_A_PATH]:
            path += f" {word.text}"
            if self._setup.disk.is_file(path):
                return path
        return None

    def _ending(self, launch: Launch) -> FailureMode:
        """How a command ends that cannot open its script."""
        name = launch.interpreter_name or ""
        if self._hides_stderr:
            return "failure"
        if name == "sh":
            if not self._setup.can_look_up("/bin/sh"):
                return "unknown"
            name = os.path.basename(self._setup.disk.real("/bin/sh"))
        return "denial" if name.startswith(_EXIT_2_WITHOUT_SCRIPT) else "failure"

    def _unset_variable(self, word: Word) -> str | None:
        names = (part.text for part in word.parts if part.kind == "variable" and part.text not in self._assigned)
        return next((name for name in names if is_never_set(name, self._hook)), None)

    def _follows_project(self, word: Word) -> bool:
        """Whether a hook from outside the project names another file in each project."""
        if self._is_projects:
            return False
        if any(part.kind == "output" or part[:2] == ("variable", "PWD") for part in word.parts):
            return True
        return not self._has_moved and not self._is_absolute(self._expand(word) or "")

    def _is_absolute(self, path: str) -> bool:
        return os.path.isabs(path) or is_absolute_on(path, self._hook.platform)

    def _absolute(self, path: str) -> str | None:
        if self._is_absolute(path) and not os.path.isabs(path):
            return None  # it is on another machine
        if self._cwd is None and not os.path.isabs(path):
            return None
        path = os.path.normpath(os.path.join(self._cwd or "", path))
        invocation = self._setup.invocation
        usual_home = os.path.join(invocation.user_home, ".codex", "")
        if invocation.is_copy and invocation.codex_home and path.startswith(usual_home):  # which is the copy itself
            return os.path.join(invocation.codex_home, path.removeprefix(usual_home))
        return path

    def _expand(self, word: Word) -> str | None:
        values = [value for part in word.parts if (value := self._value(part)) is not None]
        return "".join(values) if len(values) == len(word.parts) else None

    def _value(self, part: Part) -> str | None:
        invocation, project, plugin = self._setup.invocation, self._setup.project, self._hook.source.plugin
        match part.kind, part.text:
            case "text", text:
                return self._hook.substituted(text)
            case ("tilde", _) | ("variable", "HOME"):
                return invocation.user_home
            case "variable", "USERPROFILE" if self._is_windows:
                return invocation.user_home
            case ("variable", "PWD") | ("output", "pwd" | "Get-Location"):
                return self._cwd
            case "variable", "CODEX_HOME":
                return invocation.codex_home
            case "unknown", text if text in _CODEX_HOME_WITH_DEFAULT:
                return invocation.codex_home
            case "variable", name if plugin and name in ROOT_VARIABLES:
                return plugin.folder
            case "output", text if project and text.startswith("git rev-parse --show-toplevel"):
                return project.repository or self._start
        return None


def _read_as_powershell(text: str) -> Script | CommandProblem:
    from codexlint.syntax import powershell

    if program := powershell.uncalled_program(text):
        return CommandProblem("not-called", program)
    start = other_shells_syntax(text)
    return CommandProblem("other-shell", start) if start else powershell.read_script(text)


def _after_leading_cd(text: str, first: Command) -> str | None:
    """The rest of `cd FOLDER && REST`, which is as sure to run as a command on its own."""
    prefix = f"cd {first.words[-1].written} && "
    return text.removeprefix(prefix) if text.startswith(prefix) else None
