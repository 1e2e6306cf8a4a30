"""`codexlint lsp`."""

import argparse
import sys

from codexlint.codex.disk import Disk
from codexlint.commands.check import add_selection_arguments
from codexlint.commands.common import add_setup_arguments, host_of, options_of
from codexlint.lsp.server import Server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted for clients that pass it; there is no other way")
    add_selection_arguments(parser)
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    server = Server(host_of(arguments), options_of(arguments, Disk()))
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes the stream that it is given
        server.start_io(stdout=output)
    return 0 if server.was_shut_down else 1  # as the protocol asks
