"""`codexlint explain`."""

import argparse
import shutil
import sys

from codexlint import catalogue
from codexlint.checks import all_checks, no_such_check
from codexlint.errors import CannotRunError
from codexlint.report.layout import line
from codexlint.report.terminal import show, show_markdown

_WIDEST = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a check; default: list them all")


def run(arguments: argparse.Namespace) -> int:
    checks = all_checks()
    if arguments.id is None:
        width = max(map(len, checks)) + 2
        rows = (line((f"{name:{width}}", "bold"), catalogue.summary(name), indent=width) for name in sorted(checks))
        show(rows, sys.stdout)
        return 0
    check_id = arguments.id
    if check_id not in checks:
        raise CannotRunError(no_such_check(check_id))
    show_markdown(catalogue.page(check_id), min(shutil.get_terminal_size().columns, _WIDEST))
    return 0
