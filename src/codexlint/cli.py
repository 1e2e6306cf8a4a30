"""The command line. Only the chosen command's module is imported."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from codexlint import __version__
from codexlint.errors import CannotRunError

COMMANDS = {
    "check": "find what Codex refuses, drops or ignores (the default)",
    "status": "show what Codex will load at its next start",
    "config": "show each setting in force, and where it comes from",
    "diff": "show what a change does in effect",
    "decide": "show what Codex would do with a command",
    "harden": "write the rules that close this setup's gaps",
    "pin": "record the setup, for `diff` to compare with",
    "probe": "prove that guard hooks deny",
    "explain": "show a check's page, or list the checks",
    "lsp": "serve diagnostics to an editor",
}
_INTERRUPTED = 130
_CLOSED_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return _CLOSED_PIPE
    except (CannotRunError, OSError) as error:
        return _fail(str(error))
    except Exception as error:
        if os.environ.get("CODEXLINT_DEBUG"):
            raise
        # The error's text may quote the user's files.
        return _fail(f"internal error ({type(error).__name__}); set CODEXLINT_DEBUG=1 for the traceback")
    return code


def _run(arguments: list[str]) -> int:
    is_named = bool(arguments) and arguments[0] in COMMANDS
    name = arguments.pop(0) if is_named else "check"
    parser = argparse.ArgumentParser(
        prog=f"codexlint {name}" if is_named else "codexlint",
        description=COMMANDS[name] if is_named else "A linter and auditor for OpenAI Codex configuration.",
        epilog=None if is_named else "commands:\n" + "\n".join(f"  {key:9}{what}" for key, what in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"codexlint {__version__}")
    command = import_module(f"codexlint.commands.{name}")
    command.add_arguments(parser)
    parsed, left_over = parser.parse_known_args(arguments)
    if left_over:  # paths on both sides of an option, or a mistake
        parsed = parser.parse_intermixed_args(arguments)
    code: int = command.run(parsed)
    return code


def _fail(message: str) -> int:
    from codexlint.report.terminal import printable

    print(f"codexlint: {printable(message)}", file=sys.stderr)
    return 2
