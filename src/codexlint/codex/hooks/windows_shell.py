"""How Codex runs a hook on Windows: in PowerShell, whatever shell the command was written for."""

import re

from codexlint.codex.platform import Platform, program_name
from codexlint.syntax.shell import Part, Word

EXIT_CODE_LINES = "\nif ($?) { exit 0 }\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\nexit 1"
"""What Codex adds to the command, since PowerShell alone would turn exit code 2 into 1."""

_CMD_VARIABLE = r"%(\w+)%"
_OTHER_SHELLS_START = r"(?i)if (?:not )?(?:exist|defined)\b|if \[|\[\[? |(?:export|source|test) |\w+=\S*(?= )"
# A launcher's options that do not change which script runs: those that stand alone, and those that take a value.
# PowerShell takes any start of a name that is long enough.
_POWERSHELL_OPTIONS = (r"(?i)-(?:no[pln]\w*|[sm]ta|f|fi|file?)", r"(?i)-(?:ex\w*|ep|w|wi\w*|inp\w*|if|o|of|ou\w*)")
_PYTHON_OPTIONS = (r"-[23](?:\.\d+)?|-V:\S+|-[XW]\S+|-[BEIOSsqu]+", r"-[XW]")
_OPTIONS = {
    **dict.fromkeys(("pwsh", "powershell"), _POWERSHELL_OPTIONS),
    **dict.fromkeys(("py", "python", "python3"), _PYTHON_OPTIONS),
}


def other_shells_syntax(command: str) -> str | None:
    """The start of a command, if it is `sh`'s or `cmd`'s and PowerShell stops at it."""
    found = re.match(_OTHER_SHELLS_START, command)
    return found[0].strip() if found else None


def cmd_variable(word: Word) -> str | None:
    """A `%NAME%` in a word. Only `cmd` expands these."""
    found = re.search(_CMD_VARIABLE, "".join(part.text for part in word.parts if part.kind == "text"))
    return found[0] if found else None


def plain_words(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """A command as it would be in `sh`: with forward slashes, and without `cmd /c` or the options of the launchers."""
    program, *rest = words
    name = program_name(program.parts[-1].text, Platform.WINDOWS) if program.parts else ""
    if name == "cmd":
        while rest and re.fullmatch(r"(?i)/[cdqs]|call", rest[0].written):
            del rest[0]
        is_one_line = bool(rest) and " " in (rest[0].text or "")  # which cmd splits again, by rules of its own
        return plain_words(tuple(map(_as_cmd_reads, rest))) if rest and not is_one_line else ()
    while name in _OPTIONS and rest:
        switch, option_with_value = _OPTIONS[name]
        if re.fullmatch(option_with_value, rest[0].written):
            del rest[:2]
        elif re.fullmatch(switch, rest[0].written):
            del rest[0]
        else:
            break
    program, *rest = map(_with_forward_slashes, (program, *rest))
    if program.text and program.text.startswith("~/"):  # PowerShell expands it in a command's name, even in quotes
        program = program._replace(parts=(Part("tilde", "~"), Part("text", program.text[1:], quoted=True)))
    return (program, *rest)


def _as_cmd_reads(word: Word) -> Word:
    parts: list[Part] = []
    for part in word.parts:
        pieces = re.split(_CMD_VARIABLE, part.text) if part.kind == "text" else [part.text]
        for index, piece in enumerate(pieces):
            parts.append(Part("variable", piece.upper(), quoted=True) if index % 2 else part._replace(text=piece))
    return word._replace(parts=tuple(parts))


def _with_forward_slashes(word: Word) -> Word:
    return word._replace(parts=tuple(part._replace(text=part.text.replace("\\", "/")) for part in word.parts))
