"""`codexlint pin`."""

import argparse
import sys
from collections.abc import Iterator

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.analysis.pins import format_lock, lock_path, script_hash
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, setup_at_path
from codexlint.engine.changes import open_lock, snapshots_to_pin
from codexlint.fixes.links import Trees
from codexlint.fixes.writing import replace_file
from codexlint.report.layout import Line, line
from codexlint.report.terminal import show
from codexlint.wording import counted, written

_STATE_WIDTH = 11


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a project; default: what Codex loads here")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    setup = setup_at_path(arguments)
    lock, path = open_lock(setup), lock_path(setup)
    scripts = dict.fromkeys(script for resolved in resolved_commands(setup).values() for script in resolved.scripts)
    hashes = {script: digest for script in scripts if (digest := script_hash(script, setup.disk))}
    snapshots = snapshots_to_pin(setup, lock)
    # Other projects' pins stay.
    text = format_lock(lock._replace(scripts=lock.scripts | hashes, snapshots=lock.snapshots | snapshots))
    if text != lock.text:
        replace_file(path, text, Trees.of(setup), expected=lock.text)
    what = "this home and project" if setup.layer("project") else "this home"
    total = f"Pinned {what}, with {counted(len(hashes), 'hook script')}, in {path}."
    show([*_pinned(hashes, lock.scripts), *_left_out(hashes, setup), line(total, indent=2)], sys.stdout)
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
        if hook.command and not resolved.scripts:
            yield _row("no script", "yellow", written(hook.place))


def _row(state: str, colour: str, subject: str) -> Line:
    return line((state.ljust(_STATE_WIDTH), colour), subject, indent=_STATE_WIDTH)
