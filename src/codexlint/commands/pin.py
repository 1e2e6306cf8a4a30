"""`codexlint pin`."""

import argparse
import sys
from collections.abc import Iterator

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.analysis.pins import format_pins, lock_path, read_pins, script_hash
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, setup_at_path
from codexlint.errors import CannotRunError
from codexlint.fixes.writing import replace_file
from codexlint.report.terminal import Line, line, show
from codexlint.syntax.source import ParseError
from codexlint.wording import counted, written

_STATE_WIDTH = 11


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a project; default: what Codex loads here")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    setup = setup_at_path(arguments)
    if not setup.is_live:
        raise CannotRunError("pins are kept in the Codex home, and this is not one")
    path = lock_path(setup)
    try:
        before = read_pins(setup)
    except ParseError as error:
        raise CannotRunError(f"{path} is left as it is: {error.message}") from None
    scripts = dict.fromkeys(script for resolved in resolved_commands(setup).values() for script in resolved.scripts)
    hashes = {script: digest for script in scripts if (digest := script_hash(script, setup.disk))}
    after = before | hashes  # other projects' pins stay
    if after != before:
        read = setup.disk.sources.get(path)
        replace_file(path, format_pins(after), expected=read.text if read else None)
    total = f"{counted(len(hashes), 'script')} pinned in {path}." if hashes else "No hook script to pin."
    show([*_pinned(hashes, before), *_left_out(hashes, setup), line(total)], sys.stdout)
    return 0


def _pinned(hashes: dict[str, str], before: dict[str, str]) -> Iterator[Line]:
    for script, digest in hashes.items():
        if script not in before:
            yield _row("pinned", "green", script)
        elif before[script] != digest:
            yield _row("updated", "yellow", script)
        else:
            yield _row("unchanged", "green", script)


def _left_out(hashes: dict[str, str], setup: Setup) -> Iterator[Line]:
    for resolved in resolved_commands(setup).values():
        hook = resolved.hook
        yield from (_row("unreadable", "red", script) for script in resolved.scripts if script not in hashes)
        if hook.command and not resolved.scripts and not setup.is_foreign(hook.place.path):
            yield _row("no script", "yellow", written(hook.place))


def _row(state: str, colour: str, subject: str) -> Line:
    return line((state.ljust(_STATE_WIDTH), colour), subject, indent=_STATE_WIDTH)
