"""The list of checks."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity

NOT_CHECKED = "file-not-checked"
"""The check that no selection, baseline or tree's setting turns off: what was not checked is not clean."""

CheckFunction = Callable[[Setup], Iterator[Finding]]


class Check(NamedTuple):
    id: str
    severity: Severity  # the usual one; each finding carries its own
    security: float | None  # GitHub's security severity, for checks about a safety control
    run: CheckFunction | None  # None for one that the engine reports itself
    has_fix: bool = False  # whether its findings may come with a fix
    module: str = ""


CHECKS: dict[str, Check] = {}
"""Those that are loaded so far. `checks.all_checks` gives them all."""


def check(
    check_id: str, severity: Severity, *, security: float | None = None, has_fix: bool = False
) -> Callable[[CheckFunction], CheckFunction]:
    """Register a generator of findings. Its page is `checks/<check_id>.md`."""

    def register(function: CheckFunction) -> CheckFunction:
        CHECKS[check_id] = Check(check_id, severity, security, function, has_fix, function.__module__)
        return function

    return register
