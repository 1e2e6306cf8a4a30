"""Give each finding's fix its verdict. A tree without an evident fix pays nothing for the dry runs."""

from collections.abc import Callable, Sequence

from codexlint.codex.setup import Setup
from codexlint.finding import Finding


def bounded(findings: list[Finding], setups: Sequence[Setup]) -> list[Finding]:
    """For a report that calls no fix safe, but should not offer one that is never made."""
    if not any(finding.fix or finding.other_fixes for finding in findings):
        return findings
    from codexlint.fixes.bounds import within_bounds

    return within_bounds(findings, setups)


def verified(
    findings: list[Finding],
    setups: Sequence[Setup],
    run_checks: Callable[[Setup, Callable[[str], bool], list[str]], list[Finding]],
    unfiltered: list[Finding] | None = None,
) -> list[Finding]:
    """`unfiltered` is what every check found in these setups, if all of them have run."""
    findings = bounded(findings, setups)
    if not any(finding.fix and finding.fix.is_evident for finding in findings):
        return findings
    from codexlint.fixes.dry_run import Tree
    from codexlint.fixes.verification import with_verdicts

    return with_verdicts(findings, Tree(setups, run_checks, unfiltered))
