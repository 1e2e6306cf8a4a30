"""Where a script exits 2, with nothing in it that could write to stderr."""

import ast
import re
from collections.abc import Iterable

from codexlint.analysis.printed_text import language_of, parse_python
from codexlint.syntax.shell import read_script

_QUIET_PROGRAMS = "[ basename cat cut dirname echo exit grep head jq printf read return sed set test tr true"
_QUIET_MODULES = "__future__ fnmatch fs json os path pathlib process re shlex sys typing"
_MAY_COMPLAIN = r"(?:\b|halt_)error\b|\b(?:system|popen|spawn|exec|eval|fdopen|__import__)\w*\(|write\w*\(\s*2\b"
# After `||` a program has failed, and may have said why.
_SHELL_EXIT = r"(?m)^[^#\n]*?(?:^|[;{)]|&&|\bthen|\belse)[ \t]*exit 2[ \t]*(?:[;}#]|\r?$)"
_JAVASCRIPT_EXIT = r"(?m)^(?:(?!//|\*).)*?\bprocess\.exit\(2\)"
_JAVASCRIPT_IMPORT = r"""(?:\bfrom|\bimport ?\(?|\brequire\() *["']?(?:node:)?([^\s"'{*]*)["')]"""


def silent_exits(text: str, path: str | None) -> list[int]:
    """The lines, for a script that does not itself name stderr. None count if it loads or starts what might."""
    language = None if re.search(_MAY_COMPLAIN, text) else language_of(text, path)
    if language == "shell":
        script, functions = read_script(text), re.findall(r"(\w+) *\(\)", text)
        programs = {command.words[0].text for command in script.commands if command.words}
        is_quiet = script.is_valid and programs <= {*_QUIET_PROGRAMS.split(), *functions}
        return _lines_with(_SHELL_EXIT, text) if is_quiet else []
    if language == "javascript":
        return _lines_with(_JAVASCRIPT_EXIT, text) if _are_quiet(re.findall(_JAVASCRIPT_IMPORT, text)) else []
    return _in_python(text) if language else []


def _in_python(text: str) -> list[int]:
    modules, lines = [], []
    for node in ast.walk(parse_python(text)):
        match node:
            case ast.Import(names):
                modules += [name.name for name in names]
            case ast.ImportFrom(module, _, level):
                modules.append("." * level + (module or ""))
            case ast.Call(ast.Name("exit" | "SystemExit") | ast.Attribute(_, "exit"), [ast.Constant(2)]):
                lines.append(node.lineno)
    return sorted(lines) if _are_quiet(modules) else []


def _are_quiet(modules: Iterable[str]) -> bool:
    return set(modules).issubset(_QUIET_MODULES.split())


def _lines_with(pattern: str, text: str) -> list[int]:
    return [text.count("\n", 0, found.start()) + 1 for found in re.finditer(pattern, text)]
