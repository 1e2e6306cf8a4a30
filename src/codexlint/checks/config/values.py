"""Values that Codex refuses: the wrong type, no such variant, or at odds with another key."""

from collections.abc import Iterator

from codexlint.checks.support.files import checked_files
from codexlint.checks.support.suggestion_limit import with_suggestions
from codexlint.checks.support.violations import violation_findings
from codexlint.codex.config.config_file import ConfigFile, is_certain
from codexlint.codex.config.schema import Mismatch
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check


@check("invalid-value", "error", has_fix=True)
def invalid_value(setup: Setup) -> Iterator[Finding]:
    faults = (
        (file, found) for file in checked_files(setup) for found in file.mismatches if _is_fault(file, found, setup)
    )
    for (file, found), should_suggest in with_suggestions(faults):
        from codexlint.checks.config.value_advice import mismatch_finding

        yield mismatch_finding(file, found, setup, should_suggest=should_suggest)
    yield from violation_findings(setup)["value"]


def _is_fault(file: ConfigFile, found: Mismatch, setup: Setup) -> bool:
    if found.kind == "unknown" or not is_certain(found):
        return False
    if found.kind != "missing":
        return True
    if file.role == "config":
        return setup.is_intact and setup.config.get(*found.path) is None
    return not file.document.errors
