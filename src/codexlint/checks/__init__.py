"""The checks. Importing a module registers its checks, and a run imports only those whose topic the tree has."""

from collections.abc import Collection
from functools import cache
from importlib import import_module

from codexlint.registry import CHECKS, Check
from codexlint.spelling import nearest

MODULES = {
    "any tree": """
        config.cancelled config.layers config.misplaced config.models config.sandbox config.secrets config.values
        project.credentials project.hidden_text project.loosened project.not_checked project.own_settings
        project.unread_files
    """,
    "agents": "agents.definitions agents.settings",
    "arguments": "project.arguments",
    "features": "config.features",
    "filters": "config.filters",
    "full access": "config.posture",
    "grants": "project.grants",
    "hooks": "hooks.commands hooks.disabled hooks.guards hooks.handlers hooks.matchers hooks.trust",
    "instructions": "project.instructions",
    "paths": "config.references",
    "permissions": "config.permissions",
    "placeholders": "config.placeholders",
    "plugins": "plugins.enabled plugins.manifests plugins.marketplaces plugins.parts plugins.servers",
    "programs": "config.servers config.variables",
    "providers": "config.providers",
    "requirements": "config.overruled config.requirements",
    "rules": """
        rules.dead rules.decisions rules.expectations rules.families rules.narrowed rules.overbroad rules.prompts
        rules.refused rules.saved rules.unmatchable
    """,
    "skills": "plugins.skill_settings plugins.skills",
    "start-up files": "config.start_up",
    "syntax": "config.syntax",
    "unknown keys": "config.keys",
    "variables": "config.unexpanded",
    "windows": "config.windows",
}
"""The modules by the topic without which they find nothing. `engine.topics` says which topics a setup has."""


def checks_of(topics: Collection[str]) -> list[Check]:
    modules = {module for topic in sorted(topics) for module in _imported(topic)}
    return [check for check in CHECKS.values() if check.module in modules]


@cache
def _imported(topic: str) -> list[str]:
    return [import_module(f"{__name__}.{name}").__name__ for name in MODULES[topic].split()]


def all_checks() -> dict[str, Check]:
    """Every check by its id."""
    checks_of(MODULES)
    return CHECKS


def no_such_check(check_id: str) -> str:
    guess = nearest(check_id, all_checks())
    advice = f"did you mean {guess.word}?" if guess else "`codexlint explain` lists them"
    return f"there is no check {check_id!r}; {advice}"


def is_check(check_id: str) -> bool:
    return check_id in CHECKS or check_id in all_checks()
