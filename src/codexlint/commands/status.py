"""`codexlint status`."""

import argparse
import os
import sys

from codexlint.commands.common import add_setup_arguments, options_of, setup_at_path
from codexlint.engine.status import status_of
from codexlint.report.status import WIDTH, StatusScreen, status_json
from codexlint.report.terminal import show, show_json, width_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a home or a project; default: what Codex loads here")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    setup = setup_at_path(arguments)
    status = status_of(setup, options_of(arguments, setup.disk))
    if arguments.format == "json":
        show_json(status_json(status))
    else:
        show(StatusScreen(status, os.getcwd(), width_of(sys.stdout)).lines(), sys.stdout, pipe_width=WIDTH)
    return int(not status.starts)
