"""`codexlint check`."""

import argparse
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from codexlint.checks import is_check, no_such_check
from codexlint.codex.disk import MAX_FILE_BYTES, Disk
from codexlint.commands import COMMANDS
from codexlint.commands.common import add_setup_arguments, host_of, options_of, user_path
from codexlint.engine.host import Host
from codexlint.engine.repository import RepositoryPaths
from codexlint.engine.result import Result
from codexlint.engine.run import check_all, require_configuration
from codexlint.engine.targets import Target, find_targets
from codexlint.errors import CannotRunError
from codexlint.finding import SEVERITIES
from codexlint.report.formats import FORMATS, render, show_report
from codexlint.report.layout import line
from codexlint.report.model import Report
from codexlint.report.terminal import console, show
from codexlint.spelling import nearest

_FORMATS_WITH_VERDICTS = ("json", "sarif")  # verifying fixes is a third of a run, and only these say which are safe
_PATIENCE = 0.5  # seconds before a progress bar appears


def add_arguments(parser: argparse.ArgumentParser) -> None:
    purpose = "a Codex home, a project or a file; default: what Codex loads here"
    parser.add_argument("paths", nargs="*", metavar="PATH", help=purpose)
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to check").add_argument
    add("--all-projects", action="store_true", help="also check every project that the home trusts")
    add("--stdin-filename", metavar="PATH", help="check standard input as if it were saved at PATH")
    add("--allow-empty", action="store_true", help="pass where there is no Codex configuration")
    add("--base", metavar="REV|FOLDER", help="report only what is new or looser since a git revision or a copy")
    add("--baseline", metavar="FILE", type=user_path, help="report only findings that are not in FILE")
    add("--update-baseline", action="store_true", help="record the current findings in the baseline")
    add_selection_arguments(parser)
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, default="text")
    add("--output", metavar="FILE", type=user_path, help="write the format to FILE, and text to the terminal")
    add("--statistics", action="store_true", help="count the findings by check and by project")
    add("--fail-on", choices=(*SEVERITIES, "never"), default="warning", help="default: %(default)s")
    add = parser.add_argument_group("fixes").add_argument
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff: the others too")
    add("--interactive", action="store_true", help="with --fix: ask about each cause")
    add("--diff", action="store_true", help="show the fixes, and write nothing")
    add_setup_arguments(parser)


def add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("which findings").add_argument
    add("--audit", action="store_true", help="also show what only a security review needs")
    add("--select", metavar="ID", type=_check_ids, action="extend", default=[], help="run only these checks")
    add("--ignore", metavar="ID", type=_check_ids, action="extend", default=[], help="leave these checks out")
    add("--no-ignores", action="store_true", help="disregard the tree's ignore comments, settings and .gitignore")


def _check_ids(text: str) -> list[str]:
    ids = text.replace(",", " ").split()
    if unknown := [check_id for check_id in ids if not is_check(check_id)]:
        raise argparse.ArgumentTypeError(no_such_check(unknown[0]))
    return ids


def run(arguments: argparse.Namespace) -> int:
    _refuse_conflicts(arguments)
    host, disk = host_of(arguments), Disk()
    options = options_of(arguments, disk)._replace(baseline="" if arguments.update_baseline else arguments.baseline)
    if arguments.base is None:  # a change may have deleted the folder
        _refuse_misspelt_command(arguments.paths, host, disk)
    if arguments.stdin_filename:
        disk = _with_standard_input(arguments.stdin_filename, host)
    paths = [arguments.stdin_filename] if arguments.stdin_filename else arguments.paths
    if arguments.base is not None:
        from codexlint.engine.base import base_disk

        options = options._replace(base=base_disk(arguments.base, paths, host, disk))
    find = partial(_targets, paths, host, options.base, all_projects=arguments.all_projects)

    fixed, failures = 0, list[str]()
    if arguments.fix or arguments.diff:
        from codexlint.commands import fixing

        unfixed = disk.with_overlay({})
        fixed, failures = fixing.run(find(unfixed), options, unfixed, arguments)
        disk = unfixed.with_overlay({})  # a fix may have made files
    targets = find(disk)
    options = options._replace(verifies_fixes=arguments.format in _FORMATS_WITH_VERDICTS)
    result = check_all(targets, options, disk, partial(_with_progress, total=len(targets)))
    if not arguments.allow_empty:
        require_configuration(result, paths, host)
    write = partial(_write, paths=paths, targets=targets, host=host, disk=disk, result=result)
    if arguments.update_baseline:
        from codexlint.commands.baselining import update_baseline

        result = update_baseline(result, arguments.baseline, targets, options, disk, write)
    repository = RepositoryPaths(result, host.cwd, disk)
    report = Report(
        result, host.cwd, host.user_home, repository, host.platform, len(result.baselined), fixed, result.known
    )
    if arguments.output:
        write(arguments.output, render(report, arguments.format))
    if not arguments.diff:
        _print(report, arguments)
    if failures or result.crashes:
        show((line(f"codexlint: {failure}") for failure in (*failures, *result.crashes)), sys.stderr)
        return 2
    failing = SEVERITIES[: SEVERITIES.index(arguments.fail_on) + 1] if arguments.fail_on != "never" else ()
    return int(any(finding.severity in failing for finding in report.findings))


def _targets(paths: Sequence[str], host: Host, base: Disk | None, disk: Disk, *, all_projects: bool) -> list[Target]:
    if base is None:
        return find_targets(paths, host, disk, all_projects=all_projects)
    from codexlint.engine.base import targets_with_base

    return targets_with_base(paths, host, disk, base, all_projects=all_projects)


def _refuse_conflicts(arguments: argparse.Namespace) -> None:
    is_text = arguments.format == "text" or arguments.output
    conflicts = {
        "--unsafe-fixes needs --fix or --diff": arguments.unsafe_fixes and not (arguments.fix or arguments.diff),
        "--interactive needs --fix": arguments.interactive and not arguments.fix,
        "--interactive asks on standard output: give --output for another format": arguments.interactive
        and not is_text,
        "--statistics is text: give --output for another format": arguments.statistics and not is_text,
        "--update-baseline records every finding: leave out --base": arguments.update_baseline and arguments.base,
        "--stdin-filename writes no file: use --diff": arguments.stdin_filename and arguments.fix,
        "--stdin-filename takes no other path": arguments.stdin_filename and set(arguments.paths) - {"-"},
        "--output would replace the baseline": arguments.output and arguments.output == arguments.baseline,
        "--diff has no other format": arguments.diff and (arguments.output or arguments.format != "text"),
        "--diff prints no findings: leave out --statistics": arguments.diff and arguments.statistics,
    }
    for message, holds in conflicts.items():
        if holds:
            raise CannotRunError(message)


def _refuse_misspelt_command(paths: Sequence[str], host: Host, disk: Disk) -> None:
    if paths and paths[0].isalpha() and not disk.exists(host.locate(paths[0], disk)):
        if paths[0] in COMMANDS:
            raise CannotRunError(f"`codexlint {paths[0]}` does not take the options before it")
        guess = nearest(paths[0], COMMANDS)
        advice = f"did you mean `codexlint {guess.word}`?" if guess else "`codexlint --help` lists the commands"
        raise CannotRunError(f"{paths[0]}: no such file, folder or command; {advice}")


def _with_standard_input(name: str, host: Host) -> Disk:
    """The text lies at the path as it was written, and at the one under which Codex reads it."""
    text = sys.stdin.buffer.read(MAX_FILE_BYTES + 1).decode(errors="surrogateescape")  # the disk judges it as a file
    disk = Disk({host.locate(name, Disk()): text})
    return disk.with_overlay({target.only: text for target in find_targets([name], host, disk) if target.only})


def _with_progress(results: Iterator[Result], total: int) -> Iterable[Result]:
    started = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if done < total and time.monotonic() - started > _PATIENCE and sys.stderr.isatty():
            from rich.progress import track

            yield from track(results, "Checking", total, completed=done, console=console(sys.stderr), transient=True)


def _write(
    path: str, text: str, *, paths: Sequence[str], targets: Sequence[Target], host: Host, disk: Disk, result: Result
) -> None:
    """No link is followed that a checked tree, or the repository around the working folder, holds."""
    from codexlint.fixes.links import Trees
    from codexlint.fixes.writing import write_report

    files_named = disk.looked_at - set(result.baselines)
    starts = (target.invocations[0] for target in targets)
    folders = {start.cwd or (os.path.dirname(start.codex_home or "") if start.is_copy else None) for start in starts}
    folders |= {folder for named in paths if disk.is_folder(folder := host.locate(named, disk))}
    checked = {disk.repository(folder) or folder for folder in folders if folder} | {disk.repository(host.cwd)}
    trees = Trees(tuple(filter(None, checked)), host.codex_home)
    write_report(path, text, trees, {*result.files, *disk.sources}, files_named)


def _print(report: Report, arguments: argparse.Namespace) -> None:
    if arguments.statistics:
        from codexlint.report.statistics import statistics_report

        show(statistics_report(report), sys.stdout)
    else:
        show_report(report, "text" if arguments.output else arguments.format)
