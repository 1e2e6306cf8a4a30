"""`codexlint status`."""

import argparse
import json
import os
import sys

from codexlint.commands.common import add_setup_arguments, setup_at_path
from codexlint.engine.status import status_of
from codexlint.errors import CannotRunError
from codexlint.report.status import StatusScreen, status_json
from codexlint.report.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a home or a project; default: what Codex loads here")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    status = status_of(setup_at_path(arguments))
    if arguments.format == "json":
        print(json.dumps(status_json(status)))
    else:
        show(StatusScreen(status, os.getcwd()).lines(), sys.stdout, pipe_width=80)
    if status.crashes:
        raise CannotRunError(status.crashes[0])
    return int(bool(status.fatal))
