"""Under `--base`: which findings a change brings, and which the base already has."""

import os
import re
from collections import Counter

from codexlint.checks.project.loosened import LOOSENED
from codexlint.finding import Finding
from codexlint.registry import NOT_CHECKED

_GRANTS = ("project-weakens", "project-runs-code")


def new_and_known(findings: list[Finding], earlier: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Each earlier finding stands for one: in its own file if there is one, and else in a renamed file beside it."""
    if not earlier:
        return findings, []
    earlier = [one for one in earlier if one.check != NOT_CHECKED or one.severity == "note"]
    files = {(one.span.path, _identity(one)) for one in earlier}
    left = Counter(map(_identity, earlier))
    new: list[Finding] = []
    known: list[Finding] = []
    for finding in sorted(findings, key=lambda one: (one.span.path, _identity(one)) not in files):
        left[key := _identity(finding)] -= 1
        (new if left[key] < 0 else known).append(finding)
    return new, known


def covered_by_comparison(findings: list[Finding], suppressed: list[Finding]) -> list[Finding]:
    """A grant, and a gap beside a new rule: it was there before, or it is `loosened`."""
    is_complete = all(one.check != LOOSENED for one in suppressed)
    looser = {one.span for one in findings if one.check == LOOSENED}
    grants = (one for one in findings if one.check in _GRANTS and one.severity != "error")
    repeated = [one for one in grants if is_complete or one.span in looser]
    return [*repeated, *(one for one in findings if one.check == "uncovered-family")]


def _identity(finding: Finding) -> tuple[str, ...]:
    message = re.sub(r"\d+", "", finding.message)  # line numbers and counts move
    folder, name = os.path.split(finding.span.path)
    folder = os.path.dirname(folder) if name == "SKILL.md" else folder  # a skill is renamed by its folder
    return finding.check, finding.severity, folder, re.sub(r"""[\s'",]""", "", finding.span.text), message
