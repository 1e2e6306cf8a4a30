"""`codexlint config`."""

import argparse
import os
import sys

from codexlint.codex.platform import Platform
from codexlint.commands.common import add_setup_arguments, setup_at_path
from codexlint.engine.config import parse_key, setting_report
from codexlint.report.config import config_data, config_lines
from codexlint.report.layout import line
from codexlint.report.model import MANAGED_PREFERENCES
from codexlint.report.terminal import show, show_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", nargs="?", metavar="KEY", help="a dotted key or table; default: all that is set")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    setup = setup_at_path(arguments)
    report = setting_report(parse_key(arguments.key) if arguments.key else (), setup)
    if arguments.format == "json":
        show_json(config_data(report))
    else:
        show(config_lines(report, os.getcwd(), setup.invocation.user_home), sys.stdout)
        caveats = [*report.caveats, *[MANAGED_PREFERENCES] * (setup.release.platform is Platform.MACOS)]
        show((line(("note: ", "bold yellow"), caveat, indent=2) for caveat in caveats), sys.stderr)
    return int(not report.is_known)
