"""Run the checks on one setup."""

import os
from collections.abc import Callable, Iterator
from itertools import islice

from codexlint.checks import all_checks, checks_of
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Setup
from codexlint.engine.topics import topics_of
from codexlint.finding import Finding
from codexlint.registry import NOT_CHECKED, Check

MAX_FINDINGS = 5000  # of one check on one tree


def run_checks(setup: Setup, wants: Callable[[str], bool], crashes: list[str]) -> list[Finding]:
    """The findings on one setup, under each key table that bears on its release. None is suppressed or redacted."""
    others = releases_for(setup.release.version, setup.release.platform)[1:]
    if setup.release.is_supported and not others:
        return _run_on_table(setup, wants, crashes)
    from codexlint.engine.version_confidence import across_tables

    views = [setup, *(setup.replace(release=release) for release in others)]
    return across_tables([(view, _run_on_table(view, wants, crashes)) for view in views])


def run_check(
    check_id: str, run: Callable[[Setup], Iterator[Finding]], setup: Setup, crashes: list[str]
) -> list[Finding]:
    """A check that crashes is reported, and does not stop the others."""
    try:
        wanted = (one for one in run(setup) if check_id == NOT_CHECKED or setup.in_scope(one.span.path))
        found = list(islice(wanted, MAX_FINDINGS + 1))
    except Exception as error:
        if os.environ.get("CODEXLINT_DEBUG"):
            raise
        # The error's text may quote the user's files, so only its type is passed on.
        tree = setup.invocation.cwd or setup.invocation.codex_home
        crashes.append(f"the check {check_id} crashed with {type(error).__name__} on {tree}")
        return []
    findings = [finding._replace(check=check_id) for finding in found[:MAX_FINDINGS]]
    if found[MAX_FINDINGS:]:
        message = f"`{check_id}` stopped here, at the limit of {MAX_FINDINGS:,} findings"
        findings.append(Finding(found[-1].span, "error", "advice", message, check=NOT_CHECKED))
    return findings


def _run_on_table(setup: Setup, wants: Callable[[str], bool], crashes: list[str]) -> list[Finding]:
    findings: list[Finding] = []
    for check in sorted(_needed_checks(setup), key=lambda check: (check.id == NOT_CHECKED, check.id)):
        if check.run and wants(check.id):
            findings += run_check(check.id, check.run, setup, crashes)
    return findings


def _needed_checks(setup: Setup) -> list[Check]:
    try:
        return checks_of(topics_of(setup))
    except Exception:  # the checks that meet the same fault report it, and the others still run
        return list(all_checks().values())
