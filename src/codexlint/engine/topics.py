"""Which topics of `checks.MODULES` a setup has. Loading the checks of the others would be much of a small run.

A check that is wrongly left out is a silent miss, so each answer errs towards yes.
"""

import os

from codexlint.checks.support.files import checked_files
from codexlint.codex.config.access import sandbox_access
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.constraints import REQUIRED_FILES
from codexlint.codex.config.features import flag
from codexlint.codex.config.posture import TEMPORARY_FOLDERS, posture
from codexlint.codex.config.requirements import requirements
from codexlint.codex.disk import is_within
from codexlint.codex.hooks.sources import all_hook_sources
from codexlint.codex.instructions import instructions
from codexlint.codex.invocation import Arguments
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.shipped import marketplaces, shipped_plugins
from codexlint.codex.rules.ruleset import own_files
from codexlint.codex.setup import Setup
from codexlint.codex.skills import skill_roots
from codexlint.settings import FILE_NAME
from codexlint.syntax.placeholders import may_hold_any

_FEATURE_KEYS = {"experimental_use_unified_exec_tool", "features", "tools"}
_PROGRAM_KEYS = {"mcp_servers", "model_providers", "notify"}
_PATH_KEYS = {*REQUIRED_FILES, *_PROGRAM_KEYS, "agents", "log_dir", "sandbox_workspace_write", "skills", "sqlite_home"}


def topics_of(setup: Setup) -> set[str]:
    invocation, files = setup.invocation, checked_files(setup)
    keys, entries = _top_level_keys(setup), _names_in_layers(setup)
    names = keys | entries
    managed = setup.layer("managed")
    is_managed = bool(requirements(setup).root.table or (managed and managed.document.root.table))
    has_plugins = bool("plugins" in names or marketplaces(setup) or shipped_plugins(setup))
    has_proxy = setup.config.get("features", "network_proxy")
    texts = [*(file.document.source.text for file in files), *(file.source.text for file in own_files(setup))]
    present = {
        "any tree": True,
        "agents": "agents" in names,
        "arguments": setup.layer("overrides") or invocation.arguments.is_strict,
        "features": keys & _FEATURE_KEYS or any(map(_has_flags_or_old_policy, files)),
        "filters": keys & {"mcp_servers", "shell_environment_policy"},
        "full access": not posture(setup).is_sandboxed,
        "grants": _may_show_grants(setup),
        "hooks": names & {"hooks", "hooks.json", "codexlint.lock"} or is_managed or all_hook_sources(setup),
        "instructions": instructions(setup).files or "project_doc_fallback_filenames" in keys,
        "paths": keys & _PATH_KEYS or is_managed,
        "permissions": keys & {"default_permissions", "permissions"} or is_managed or has_proxy,
        "placeholders": any(map(may_hold_any, texts)),
        "plugins": has_plugins or "marketplaces" in names,
        "programs": keys & _PROGRAM_KEYS or ".env" in entries or is_managed,
        "providers": keys & {"model_provider", "model_providers", "openai_base_url"} or is_managed,
        "requirements": is_managed,
        "rules": names & {"rules", FILE_NAME} or is_managed or _has_other_reason_for_rules(setup),
        "skills": has_plugins or "skills" in names or any(setup.disk.exists(root.path) for root in skill_roots(setup)),
        "start-up files": names & {"model_catalog_json", "environments.toml", "tui"} or is_managed,
        "syntax": any(file.document.errors for file in files) or any("\\" in text for text in texts),
        "unknown keys": any(one.kind == "unknown" for file in files for one in file.mismatches),
        "variables": any("$" in text or "%" in text for text in texts),
        "windows": setup.release.platform is Platform.WINDOWS,
    }
    return {topic for topic, is_present in present.items() if is_present}


def _top_level_keys(setup: Setup) -> set[str]:
    documents = (layer.document.root for layer in setup.all_layers)
    tables = (setup.config, *documents, *(file.root for file in checked_files(setup) if file.role == "agent"))
    return {key for table in tables for key in table.table}


def _names_in_layers(setup: Setup) -> set[str]:
    folders = (layer.folder for layer in setup.all_layers if layer.owns_folder)
    return {entry.name.lower() for folder in folders for entry in setup.disk.entries(folder)}


def _has_flags_or_old_policy(file: ConfigFile) -> bool:
    return "features" in file.root.table or file.root.value_at("approval_policy") == "on-failure"


def _may_show_grants(setup: Setup) -> bool:
    """A project that stands alone counts as trusted, so only an audit shows more than its grave grants.

    It has nothing of a user's to redirect or disable. All that it can defeat is the sandbox, or hooks as a whole.
    """
    if setup.layer("project") is None:
        return False
    invocation = setup.invocation
    has_others = invocation.codex_home or invocation.requirements_file or setup.disk.exists(invocation.system_dir)
    if setup.scope.is_audit or has_others or invocation.arguments != Arguments():
        return True
    if not posture(setup).is_sandboxed or not flag(setup, "hooks").is_on:
        return True
    writable = (rule for rule in sandbox_access(setup).rules.values() if rule.access == "write")
    lasting = (rule for rule in writable if rule.path not in TEMPORARY_FOLDERS)
    home, usual = invocation.user_home, os.path.join(invocation.user_home, ".codex")
    return any(rule.node or is_within(home, rule.path) or is_within(rule.path, usual) for rule in lasting)


def _has_other_reason_for_rules(setup: Setup) -> bool:
    """A home without rules is worth a finding, and the linter's settings may expect some."""
    home = setup.invocation.codex_home
    return bool(
        setup.invocation.rules_files or setup.scope.config_file or setup.scope.base or (home and setup.in_scope(home))
    )
