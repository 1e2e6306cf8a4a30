"""`codexlint completion`."""

import argparse
from importlib import import_module

import shtab

from codexlint.checks import all_checks
from codexlint.commands import COMMANDS, check
from codexlint.report.terminal import show_text

# shtab has either subcommands or paths in the first place, so the shell's own completion is left to offer the paths.
_PATCHES = {
    "bash": {"complete -o ": "complete -o default -o "},
    "fish": {"codexlint -f\n": "codexlint -f -n 'not _shtab_codexlint_using'\n"},
    "zsh": {
        ": :_shtab_codexlint_commands'": ": :{_shtab_codexlint_commands; _files}'",
        "      esac\n  esac": "        *) _arguments -C -s $_shtab_codexlint_check_options ;;\n      esac\n  esac",
    },
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(arguments: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser(prog="codexlint")
    check.add_options(parser)
    subcommands = parser.add_subparsers()
    for name, purpose in COMMANDS.items():
        import_module(f"codexlint.commands.{name}").add_arguments(subcommands.add_parser(name, help=purpose))
    for command in (parser, *subcommands.choices.values()):
        for action in command._actions:
            if action.metavar in ("PATH", "FILE", "DIR"):
                action.complete = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE  # type: ignore[attr-defined]
            elif action.metavar == "ID":
                action.choices = sorted(all_checks())
    script = shtab.complete(parser, arguments.shell)
    for old, new in _PATCHES.get(arguments.shell, {}).items():
        script = script.replace(old, new)
    show_text(script)
    return 0
