"""The command line. Only the chosen command's module is imported."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from codexlint import __version__, redaction
from codexlint.commands import COMMANDS
from codexlint.errors import CannotRunError
from codexlint.report.layout import line
from codexlint.report.terminal import printable, show

_CODEX_ARGS = "--codex-args"
_INTERRUPTED = 130
_CLOSED_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str | None, words: Sequence[str]) -> None:
        listing = "".join(f"\n  {command:12}{purpose}" for command, purpose in COMMANDS.items())
        super().__init__(
            prog=f"codexlint {name}" if name else "codexlint",
            description=COMMANDS[name] if name else "A linter and auditor for OpenAI Codex configuration.",
            epilog=None if name else f"commands:{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self._words = words
        self.add_argument("--version", action="version", version=f"codexlint {__version__}")
        self.command = import_module(f"codexlint.commands.{name or 'check'}")
        self.command.add_arguments(self)

    def error(self, message: str) -> NoReturn:
        super().error(_printable(message, self._words))

    def takes_value(self, word: str) -> bool:
        is_switch = self.get_default(word.lstrip("-").replace("-", "_")) is False
        return word.startswith("--") and "=" not in word and not is_switch


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file its legacy code page.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    with redaction.gate():
        try:
            code = _run(words)
            sys.stdout.flush()
        except KeyboardInterrupt:
            return _INTERRUPTED
        except (CannotRunError, OSError) as error:
            if not _is_closed_pipe(error):
                return _fail(str(error), words)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
            return _CLOSED_PIPE
        except Exception as error:
            if os.environ.get("CODEXLINT_DEBUG"):
                raise
            # The error's text may quote the user's files.
            return _fail(f"internal error ({type(error).__name__}); set CODEXLINT_DEBUG=1 for the traceback", words)
    return code


def _run(words: list[str]) -> int:
    parser, own = _parser_for(words)
    own, codex_args = _split_off_codex_args(own, ends_at_dashes=parser.prog == "codexlint decide")
    arguments, left_over = parser.parse_known_args(own)
    if left_over:  # paths on both sides of an option, or a mistake
        arguments = parser.parse_intermixed_args(own)
    if codex_args is not None:
        if "codex_args" not in arguments:
            parser.error(f"this command takes no {_CODEX_ARGS}")
        arguments.codex_args = codex_args
    code: int = parser.command.run(arguments)
    return code


def _parser_for(words: list[str]) -> tuple[_Parser, list[str]]:
    """The command is the first word that is neither an option nor its value. Also returns the other words."""
    for at, word in enumerate(words):
        if word in ("--", _CODEX_ARGS):
            break
        if word in COMMANDS:
            parser, before = _Parser(word, words), words[:at]
            is_value = [False, *map(parser.takes_value, before)]
            if not is_value[-1] and all(is_value[index] or one.startswith("-") for index, one in enumerate(before)):
                return parser, before + words[at + 1 :]
    return _Parser(None, words), words


def _split_off_codex_args(words: list[str], *, ends_at_dashes: bool) -> tuple[list[str], list[str] | None]:
    """argparse would take Codex's options for ours. `decide` needs `--` for its own command."""
    dashes = words.index("--") if "--" in words else len(words)
    if _CODEX_ARGS not in words[:dashes]:
        return words, None
    start, end = words.index(_CODEX_ARGS), dashes if ends_at_dashes else len(words)
    return words[:start] + words[end:], words[start + 1 : end]


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and sys.platform == "win32")


def _printable(message: str, words: Sequence[str]) -> str:
    return printable(redaction.redact_message(message, words))


def _fail(message: str, words: Sequence[str]) -> int:
    show([line(f"codexlint: {_printable(message, words)}")], sys.stderr)
    return 2
