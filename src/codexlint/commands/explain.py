"""`codexlint explain`."""

import argparse
import sys

import codexlint.checks  # noqa: F401  (registers the checks)
from codexlint import catalogue
from codexlint.errors import CannotRunError
from codexlint.registry import CHECKS
from codexlint.report.terminal import console, is_styled, line, show
from codexlint.spelling import nearest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a check; default: list them all")


def run(arguments: argparse.Namespace) -> int:
    if arguments.id is None:
        width = max(map(len, CHECKS)) + 2
        show(
            (line((f"{name:{width}}", "bold"), catalogue.summary(name), indent=width) for name in sorted(CHECKS)),
            sys.stdout,
        )
    elif arguments.id not in CHECKS:
        guess = nearest(arguments.id, CHECKS)
        raise CannotRunError(f"there is no check {arguments.id!r}" + (f"; did you mean {guess.word}?" if guess else ""))
    elif is_styled(sys.stdout):
        from rich.markdown import Markdown

        console(sys.stdout).print(Markdown(catalogue.page(arguments.id)))
    else:
        sys.stdout.write(catalogue.page(arguments.id))
    return 0
