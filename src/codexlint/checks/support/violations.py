"""Findings for the settings that Codex refuses although each has the right type."""

from codexlint.checks.support.findings import refusal, related, unless_home_supplies
from codexlint.codex.agents import agent_files
from codexlint.codex.config.config_file import Role
from codexlint.codex.config.constraints import Topic, Violation, violations
from codexlint.codex.config.startup import startup_violations
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding


@derived
def violation_findings(setup: Setup) -> dict[Topic, list[Finding]]:
    """Config is judged once merged, and each agent file on its own."""
    findings: dict[Topic, list[Finding]] = {"mcp": [], "provider": [], "value": []}
    for found in (*violations(setup.config, setup.release), *startup_violations(setup)):
        if not found.is_absence:
            findings[found.topic].append(refusal_for(found, "config", setup))
        elif setup.is_intact:
            findings[found.topic].append(unless_home_supplies(refusal_for(found, "config", setup), setup))
    for file in agent_files(setup):
        for found in violations(file.root, setup.release):
            if not (found.is_absence and file.document.errors):
                findings[found.topic].append(refusal_for(found, "agent", setup))
    return findings


def refusal_for(violation: Violation, role: Role, setup: Setup) -> Finding:
    here, there = violation.span, violation.other
    if there and not setup.in_scope(here.path):
        here, there = there, here
    finding = refusal(role, here, violation.problem, violation.help)
    return finding._replace(related=related(there, "the other setting"), schema_dependent=True)
