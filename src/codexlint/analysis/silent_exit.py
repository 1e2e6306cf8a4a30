"""Whether a script exits 2, with nothing in it that could write to stderr."""

import re

from codexlint.analysis.printed_text import language_of
from codexlint.syntax.shell import read_script

_QUIET_PROGRAMS = "[ basename cat cut dirname echo exit grep head jq printf read return sed set test tr true"
_QUIET_MODULES = "__future__ fnmatch fs json os path pathlib process re shlex sys typing"
_PYTHON_IMPORT = r"(?m)(?:^|;)[ \t]*(?:from ([\w.]+) import|import ([\w., ]+))"
_JAVASCRIPT_IMPORT = r"""(?:\bfrom|\bimport ?\(?|\brequire\() *["']?(?:node:)?([^\s"'{*]*)["')]"""
_OTHER_STREAMS = r"\b(?:system|popen|spawn|exec|eval|fdopen|__import__)\w*\(|write\w*\(\s*2\b"


def exits_2_silently(text: str, path: str | None) -> bool:
    """For a script that does not itself name stderr. What it loads or starts might write there."""
    language = language_of(text, path)
    if language == "shell":
        script = read_script(text)
        commands = [[word.text for word in command.words] for command in script.commands if command.words]
        quiet = {*_QUIET_PROGRAMS.split(), *re.findall(r"(\w+) *\(\)", text)}
        return script.is_valid and ["exit", "2"] in commands and all(words[0] in quiet for words in commands)
    if language is None or not re.search(r"[Ee]xit\(2\)", text) or re.search(_OTHER_STREAMS, text):
        return False
    imports = re.finditer(_PYTHON_IMPORT if language == "python" else _JAVASCRIPT_IMPORT, text)
    modules = {name for found in imports for name in re.findall(r"[^, ]+", found[found.lastindex or 0])}
    return modules.issubset(_QUIET_MODULES.split())
