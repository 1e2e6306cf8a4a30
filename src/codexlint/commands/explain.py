"""`codexlint explain`."""

import argparse
import shutil
import sys

import codexlint.checks  # noqa: F401  (registers the checks)
from codexlint import catalogue
from codexlint.errors import CannotRunError
from codexlint.registry import CHECKS
from codexlint.report.terminal import line, show, show_markdown
from codexlint.spelling import nearest

_WIDEST = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a check; default: list them all")


def run(arguments: argparse.Namespace) -> int:
    if arguments.id is None:
        width = max(map(len, CHECKS)) + 2
        rows = (line((f"{name:{width}}", "bold"), catalogue.summary(name), indent=width) for name in sorted(CHECKS))
        show(rows, sys.stdout)
        return 0
    check_id = arguments.id
    if check_id not in CHECKS:
        guess = nearest(check_id, CHECKS)
        advice = f"did you mean {guess.word}?" if guess else "`codexlint explain` lists them"
        raise CannotRunError(f"there is no check {check_id!r}; {advice}")
    show_markdown(catalogue.page(check_id), min(shutil.get_terminal_size().columns, _WIDEST))
    return 0
