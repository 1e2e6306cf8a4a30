"""The simple commands of a hook's command line, and the script that each starts."""

import ntpath
import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from codexlint.codex.hooks.windows_shell import plain_words
from codexlint.codex.platform import Platform
from codexlint.syntax.shell import Word

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_POWERSHELLS = ("pwsh", "powershell")
_INTERPRETERS = (*_SHELLS, *_POWERSHELLS, "fish", "source", ".", "node", "bun", "tsx", "ruby", "perl", "php", "py")
_RUNNERS = ("uv", "deno", "bun", "poetry")  # each is followed by `run`
_WRAPPERS = ("env", "exec", "command", "nohup", "timeout", "npx")
_CODE_OPTIONS = ("-c", "-e", "-m", "-p", "-", "--eval", "--print", "-Command")
# Options that neither take a value nor change where the script is looked for.
_PLAIN_OPTION = r"-[BEIOSequxy]+|--(?:|quiet|script|frozen|locked|no-project|no-sync|no-warnings)|-File|-NoProfile"
_SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1")


class Launch(NamedTuple):
    interpreter: Word | None
    words: tuple[Word, ...]  # the script and its arguments
    is_sure: bool = True  # False behind an option that we do not know, which may change what the words mean
    shell_code: str | None = None  # what `sh -c` is given, or on Windows `pwsh -Command`

    @property
    def interpreter_name(self) -> str | None:
        return _name(self.interpreter) if self.interpreter else None

    @property
    def script(self) -> Word | None:
        """The word that names the file to run, if one does."""
        if not self.is_sure:
            return next((word for word in self.words if self.interpreter and _has_script_suffix(word)), None)
        if not self.words:
            return None
        first = self.words[0]
        has_folder = any("/" in part.text for part in first.parts)
        if "://" in first.written or (not has_folder and re.search(r"\\(?! )", first.written)):
            return None  # an address, or a Windows path in another shell
        return first if has_folder or (self.interpreter and _has_script_suffix(first)) else None


def has_open_quote(text: str) -> bool:
    """The grammar also trips over some valid scripts, so only this plainest of errors is believed."""
    if re.search(r"#|<<|\$[('{]|`", text):
        return False
    return not re.fullmatch(r"""(?:[^'"\\]|\\.?|'[^']*+'|"(?:[^"\\]|\\.)*+")*+""", text, re.DOTALL)


def launch_of(words: tuple[Word, ...], platform: Platform) -> Launch:
    """Look past wrappers, interpreters and their options."""
    if platform is not Platform.WINDOWS:
        return _launch_of(words)
    if _name(words[0]) in _POWERSHELLS and (code := _after_command_option(words)):
        return Launch(words[0], (), shell_code=code.text)
    return _launch_of(plain_words(words))._replace(shell_code=None)


def _after_command_option(words: tuple[Word, ...]) -> Word | None:
    given = takewhile(lambda pair: pair[0].written.lower() != "-file", pairwise(words))
    return next((value for option, value in given if option.written.lower() in ("-command", "-c")), None)


def _launch_of(words: tuple[Word, ...]) -> Launch:
    interpreter: Word | None = None
    is_sure = True
    for index, word in enumerate(words):
        name, previous = _name(word), _name(words[index - 1]) if index else ""
        following = words[index + 1].text if index + 1 < len(words) else None
        is_shell = interpreter is not None and _name(interpreter) in _SHELLS
        if name in _INTERPRETERS or re.fullmatch(r"python[\d.]*", name) or (name in _RUNNERS and following == "run"):
            interpreter = word
        elif is_shell and re.fullmatch(r"-[a-z]*c[a-z]*", word.written):
            return Launch(interpreter, (), shell_code=following)
        elif not is_shell and word.text in _CODE_OPTIONS:
            break
        elif word.written.startswith("-"):
            is_sure = is_sure and bool(re.fullmatch(_PLAIN_OPTION, word.written))
        elif not _is_preamble(word, previous):
            is_package = interpreter is None and _name(words[0]) == "npx"
            return Launch(interpreter, () if is_package else words[index:], is_sure)
    return Launch(interpreter, ())


def _is_preamble(word: Word, previous: str) -> bool:
    if previous in _RUNNERS and word.text == "run":
        return True
    is_operand = previous == "timeout" or word.text == "pipefail"
    return is_operand or _name(word) in _WRAPPERS or bool(re.match(r"\w+=", word.written))


def _name(word: Word) -> str:
    """The program's name, wherever it is installed."""
    last = word.parts[-1] if word.parts else None
    return ntpath.basename(last.text).lower().removesuffix(".exe") if last and last.kind == "text" else ""


def _has_script_suffix(word: Word) -> bool:
    return _name(word).endswith(_SCRIPT_SUFFIXES)
