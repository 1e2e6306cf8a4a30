"""Skills that Codex drops."""

from collections.abc import Iterator

from codexlint.analysis.checked_plugins import checked_skills
from codexlint.checks.plugins.findings import about, dropped
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check


@check("skill-dropped", "warning", has_fix=True)
def skill_dropped(setup: Setup) -> Iterator[Finding]:
    for found in checked_skills(setup):
        yield from about(found.root.plugin, dropped(found.errors, "warning", "Codex drops this skill"))
