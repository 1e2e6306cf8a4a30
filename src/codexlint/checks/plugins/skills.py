"""Skills that Codex drops."""

from collections.abc import Iterator

from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.setup import Setup
from codexlint.codex.skills import skills
from codexlint.finding import Finding
from codexlint.registry import check


@check("skill-dropped", "warning", has_fix=True)
def skill_dropped(setup: Setup) -> Iterator[Finding]:
    for error in refusals(skills(setup).errors):
        message = f"{error.message}, so Codex drops this skill"
        yield with_error_details(Finding(error.span, "warning", "dropped", message), error)
