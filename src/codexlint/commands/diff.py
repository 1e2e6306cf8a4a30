"""`codexlint diff`."""

import argparse
import os
import sys

from codexlint.analysis.compare import Change
from codexlint.codex.disk import Disk
from codexlint.codex.release import releases_for
from codexlint.commands.common import add_setup_arguments, host_of, options_of, release_number, setup_at_path
from codexlint.engine.base import pairs_with_base
from codexlint.engine.changes import changes_between, changes_since_pin
from codexlint.errors import CannotRunError
from codexlint.report.changes import ChangeReport
from codexlint.report.terminal import show, show_json, show_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a home or a project; default: what Codex loads here")
    base = parser.add_argument_group(
        "what to compare with; default: what `pin` recorded"
    ).add_mutually_exclusive_group()
    base.add_argument("--base", metavar="REV|FOLDER", help="a git revision, or another copy of the tree")
    base.add_argument("--base-version", metavar="X", type=release_number, help="the same files under another release")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    parser.add_argument("--allow-empty", action="store_true", help="with --base: pass where there is no configuration")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    report = ChangeReport(_changes(arguments), os.getcwd(), host_of(arguments).user_home)
    if arguments.format == "json":
        show_json(report.data())
    elif arguments.format == "markdown":
        show_text(report.markdown())
    else:
        show(report.lines(), sys.stdout)
    return int(any(change.direction == "looser" for change in report.changes))


def _changes(arguments: argparse.Namespace) -> list[Change]:
    disk = Disk()
    if arguments.base:
        pairs = pairs_with_base(arguments.path, arguments.base, host_of(arguments), options_of(arguments, disk), disk)
        if not pairs and not arguments.allow_empty:
            raise CannotRunError("no Codex configuration here, nor in the base")
        return [change for before, after in pairs for change in changes_between(before, after)]
    setup = setup_at_path(arguments, disk)
    if arguments.base_version:
        base = releases_for(arguments.base_version, setup.release.platform)[0]
        return changes_between(setup.replace(release=base), setup)
    return changes_since_pin(setup)
