"""`codexlint check`."""

import argparse
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from codexlint.codex.disk import MAX_FILE_BYTES, Disk
from codexlint.commands.common import add_setup_arguments, host_of
from codexlint.commands.common import options_of as options_of
from codexlint.engine.run import Options, Result, check_all
from codexlint.engine.targets import Target, find_targets
from codexlint.errors import CannotRunError
from codexlint.finding import SEVERITIES
from codexlint.registry import CHECKS
from codexlint.report.model import Report
from codexlint.report.terminal import console, line, plain, show
from codexlint.report.text import text_report

_FORMATS = ("text", "concise", "json", "sarif", "github")
_PATIENCE = 0.5  # seconds before a progress bar appears


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a Codex home, a project or a file; default: what Codex loads here")
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--all-projects", action="store_true", help="also check every project that the home trusts")
    add("--stdin-filename", metavar="PATH", help="check standard input as if it were saved at PATH")
    add("--format", choices=_FORMATS, default="text")
    add("--output", metavar="FILE", help="write the format to FILE, and the text report to the terminal")
    add("--fail-on", choices=(*SEVERITIES, "never"), default="warning", help="default: %(default)s")
    add_selection_arguments(parser)
    add("--baseline", metavar="FILE", help="report only findings that are not in FILE")
    add("--update-baseline", action="store_true", help="record the current findings in the baseline")
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff: the others too")
    add("--diff", action="store_true", help="show the fixes, and write nothing")
    add_setup_arguments(parser)


def add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--audit", action="store_true", help="also show what only a security review needs")
    add("--select", metavar="ID", type=_check_ids, action="extend", default=[], help="run only these checks")
    add("--ignore", metavar="ID", type=_check_ids, action="extend", default=[], help="leave these checks out")
    add("--no-ignores", action="store_true", help="disregard the tree's ignore comments, settings and .gitignore")


def _check_ids(text: str) -> list[str]:
    ids = text.replace(",", " ").split()
    if unknown := [check_id for check_id in ids if check_id not in CHECKS]:
        raise argparse.ArgumentTypeError(f"there is no check {unknown[0]!r}; `codexlint explain` lists them")
    return ids


def run(arguments: argparse.Namespace) -> int:
    _refuse_conflicts(arguments)
    host = host_of(arguments)._replace(honour_gitignore=not arguments.no_ignores)
    paths = arguments.paths
    overlay: dict[str, str] = {}
    if arguments.stdin_filename:
        paths, overlay = [arguments.stdin_filename], {os.path.abspath(arguments.stdin_filename): _standard_input()}
    disk = Disk(overlay)
    targets = find_targets(paths, host, disk, all_projects=arguments.all_projects)
    overlay = {target.only: text for target in targets for text in overlay.values() if target.only}
    options = options_of(arguments, disk)

    fixed, failures = _fix(targets, options, overlay, arguments)
    result = check_all(targets, options, disk.with_overlay(overlay), partial(_with_progress, total=len(targets)))
    if not result.read:
        raise CannotRunError(f"no Codex configuration here: there is no {host.codex_home}, and no `.codex` folder")
    report = _after_baseline(Report(result, host.cwd, host.user_home, fixed=fixed), arguments)
    if not arguments.diff:
        _print(report, arguments)
    if failures or result.crashes:
        show((line(f"codexlint: {failure}") for failure in (*failures, *result.crashes)), sys.stderr)
        return 2
    failing = SEVERITIES[: SEVERITIES.index(arguments.fail_on) + 1] if arguments.fail_on != "never" else ()
    return int(any(finding.severity in failing for finding in report.findings))


def _refuse_conflicts(arguments: argparse.Namespace) -> None:
    conflicts = {
        "--unsafe-fixes needs --fix or --diff": arguments.unsafe_fixes and not (arguments.fix or arguments.diff),
        "--update-baseline needs --baseline FILE": arguments.update_baseline and not arguments.baseline,
        "--stdin-filename writes no file: use --diff": arguments.stdin_filename and arguments.fix,
        "--stdin-filename takes no other path": arguments.stdin_filename and set(arguments.paths) - {"-"},
        "--diff has no other format": arguments.diff and (arguments.output or arguments.format != "text"),
    }
    for message, holds in conflicts.items():
        if holds:
            raise CannotRunError(message)


def _standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    return data.decode(errors="surrogateescape")  # the disk judges its size and encoding as it would a file's


def _fix(
    targets: Sequence[Target], options: Options, overlay: dict[str, str], arguments: argparse.Namespace
) -> tuple[int, list[str]]:
    """How many fixes were written, and why any file was not."""
    if not arguments.fix and not arguments.diff:
        return 0, []
    from codexlint.engine.fixing import plan
    from codexlint.fixes.writing import replace_file
    from codexlint.report.fix_diff import diff_lines
    from codexlint.report.places import relative

    fixed, failures = 0, []
    for change in plan(targets, options, overlay, unsafe=arguments.unsafe_fixes):
        if arguments.diff:
            show(diff_lines(change, relative(change.before.path, os.getcwd())), sys.stdout)
            continue
        try:
            replace_file(change.before.path, change.text, expected=change.before.text)
        except CannotRunError as error:
            failures.append(str(error))
        else:
            fixed += change.fixes
    return fixed, failures


def _with_progress(results: Iterator[Result], total: int) -> Iterable[Result]:
    started = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if done < total and time.monotonic() - started > _PATIENCE and sys.stderr.isatty():
            from rich.progress import track

            yield from track(results, "Checking", total, completed=done, console=console(sys.stderr), transient=True)


def _after_baseline(report: Report, arguments: argparse.Namespace) -> Report:
    if not arguments.baseline:
        return report
    from codexlint.engine.baseline import format_baseline, new_findings
    from codexlint.fixes.writing import replace_file

    path = os.path.abspath(arguments.baseline)
    if arguments.update_baseline:
        replace_file(path, format_baseline(report.findings, path))
    new = list(new_findings(report.findings, path))
    return report._replace(result=report.result._replace(findings=new), baselined=len(report.findings) - len(new))


def _print(report: Report, arguments: argparse.Namespace) -> None:
    if arguments.output:
        with open(arguments.output, "w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(_formatted(report, arguments.format))
    if arguments.output or arguments.format == "text":
        show(text_report(report), sys.stdout)
    else:
        sys.stdout.write(_formatted(report, arguments.format))


def _formatted(report: Report, name: str) -> str:
    if name == "text":
        return plain(text_report(report))
    if name == "sarif":
        from codexlint.report.sarif import sarif_report

        return sarif_report(report)
    from codexlint.report.concise import concise_report
    from codexlint.report.github import github_report
    from codexlint.report.json import json_report

    return {"concise": concise_report, "json": json_report, "github": github_report}[name](report)
