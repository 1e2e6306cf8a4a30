"""`--fix` and `--diff`: plan the fixes, and write or show them."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence

from codexlint.codex.disk import Disk
from codexlint.engine.fixing import Plan
from codexlint.engine.options import Options
from codexlint.engine.targets import Target
from codexlint.errors import CannotRunError
from codexlint.fixes.applying import Change
from codexlint.fixes.writing import create_file, replace_file
from codexlint.report.fix_diff import diff_lines
from codexlint.report.layout import Line, line
from codexlint.report.places import Places, relative
from codexlint.report.terminal import show
from codexlint.wording import listing

_MOST_DECLINED = 10


def run(
    targets: Sequence[Target], options: Options, disk: Disk, arguments: argparse.Namespace
) -> tuple[int, list[str]]:
    """Returns how many fixes were written, and why any file was not."""
    plan = Plan(options._replace(offers_choices=arguments.interactive), disk)
    places = Places(os.getcwd(), targets[0].invocations[0].user_home if targets else "")
    if arguments.interactive:
        from codexlint.commands.interactive import Walk

        Walk(plan, places).run(targets)
    else:
        for target in targets:
            plan.fix_all(target, unsafe=arguments.unsafe_fixes)
    if arguments.diff:
        for change in plan.changes:
            show(diff_lines(change, relative(change.before.path, places.cwd)), sys.stdout)
        show(_declined(plan, places), sys.stderr)
        return 0, []
    failures = _write(plan)
    show([*_what_still_holds(plan, places, failures), *_declined(plan, places)], sys.stderr)
    return sum(failures.keys().isdisjoint(fix.paths) for fix in plan.made), list(failures.values())


def _write(plan: Plan) -> dict[str, str]:
    """Why each file that was not written was not. A fix in several files stops at the first that fails."""
    failures: dict[str, str] = {}
    partners: dict[str, dict[str, None]] = {}
    for fix in plan.made:
        for path in fix.paths:
            partners.setdefault(path, {}).update(dict.fromkeys(fix.paths))
    for change in plan.changes:
        path = change.after.path
        if failed := next((other for other in partners[path] if other in failures), None):
            failures[path] = f"{path} was not written: its fix also needs {failed}"
            continue
        try:
            _write_file(change, plan, origin=next((other for other in partners[path] if os.path.isfile(other)), None))
        except CannotRunError as error:
            failures[path] = str(error)
    return failures


def _write_file(change: Change, plan: Plan, origin: str | None) -> None:
    if change.is_new:
        create_file(change.after.path, change.text, plan.trees[change.after.path], like=origin)
    else:
        replace_file(change.after.path, change.text, plan.trees[change.after.path], expected=change.before.text)


def _what_still_holds(plan: Plan, places: Places, failures: dict[str, str]) -> Iterator[Line]:
    """A finding that a fix takes away must not pass for a problem solved."""
    files: dict[str, dict[str, None]] = {}
    for fix in plan.made:
        if fix.still_holds and failures.keys().isdisjoint(fix.paths):
            files.setdefault(fix.still_holds, {})[places.path(fix.paths[0])] = None
    for still_holds, paths in files.items():
        yield line(("Fixed, but ", "bold"), f"{still_holds}: {listing(paths)}", indent=2)


def _declined(plan: Plan, places: Places) -> Iterator[Line]:
    for finding, reason in plan.declined[:_MOST_DECLINED]:
        yield line(("Not fixed: ", "bold"), f"{places.place(finding.span)}: {reason}", indent=2)
    if more := plan.declined[_MOST_DECLINED:]:
        yield line(("Not fixed: ", "bold"), f"{len(more):,} more")
