"""Which topics of `checks.MODULES` a setup has. Loading the checks of the others would be much of a small run.

A check that is wrongly left out is a silent miss, so each answer errs towards yes.
"""

from codexlint.checks.support.files import checked_files
from codexlint.codex.config.posture import posture
from codexlint.codex.config.requirements import requirements
from codexlint.codex.hooks.sources import all_hook_sources
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.shipped import marketplaces, shipped_plugins
from codexlint.codex.setup import Setup
from codexlint.codex.skills import skill_roots
from codexlint.settings import FILE_NAME


def topics_of(setup: Setup) -> set[str]:
    invocation, names = setup.invocation, _names_in_layers(setup)
    managed = setup.layer("managed")
    is_managed = bool(requirements(setup).root.table or (managed and managed.document.root.table))
    has_plugins = bool("plugins" in names or marketplaces(setup) or shipped_plugins(setup))
    present = {
        "any tree": True,
        "agents": "agents" in names,
        "arguments": setup.layer("overrides") or invocation.arguments.is_strict,
        "filters": names & {"mcp_servers", "shell_environment_policy"},
        "full access": not posture(setup).is_sandboxed,
        "hooks": names & {"hooks", "hooks.json", "codexlint.lock"} or is_managed or all_hook_sources(setup),
        "plugins": has_plugins or "marketplaces" in names,
        "requirements": is_managed,
        "rules": names & {"rules", FILE_NAME} or is_managed or _has_other_reason_for_rules(setup),
        "skills": has_plugins or "skills" in names or any(setup.disk.exists(root.path) for root in skill_roots(setup)),
        "start-up files": names & {"model_catalog_json", "environments.toml", "tui"} or is_managed,
        "unknown keys": any(one.kind == "unknown" for file in checked_files(setup) for one in file.mismatches),
        "windows": setup.release.platform is Platform.WINDOWS,
    }
    return {topic for topic, is_present in present.items() if is_present}


def _names_in_layers(setup: Setup) -> set[str]:
    """The top-level keys of each config, and what lies beside it."""
    tables = (setup.config, *(layer.document.root for layer in setup.all_layers))
    entries = (entry for layer in setup.all_layers if layer.owns_folder for entry in setup.disk.entries(layer.folder))
    return {*(key for table in tables for key in table.table), *(entry.name.lower() for entry in entries)}


def _has_other_reason_for_rules(setup: Setup) -> bool:
    """A home without rules is worth a finding, and the linter's settings may expect some."""
    home = setup.invocation.codex_home
    return bool(
        setup.invocation.rules_files or setup.scope.config_file or setup.scope.base or (home and setup.in_scope(home))
    )
