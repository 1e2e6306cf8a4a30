"""`requirements.toml`: an administrator's limits on what the layers may set."""

import os
from fnmatch import fnmatchcase
from functools import cache

from codexlint.codex.config.config_file import ConfigFile, validate
from codexlint.codex.config.schema import Schema
from codexlint.codex.hooks.schemas import events_schema
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import Source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node

LIMITED_KEYS = {
    "approval_policy": "allowed_approval_policies",
    "approvals_reviewer": "allowed_approvals_reviewers",
    "sandbox_mode": "allowed_sandbox_modes",
    "web_search": "allowed_web_search_modes",
}
_STRING, _FLAG = Schema(["string"]), Schema(["boolean"])
_UNCHECKED_KEYS = """
    additional_developer_instructions allow_appshots allow_browser_and_computer_use allow_local allow_login_shell
    allow_remote_control allowed_chatgpt_workspaces allowed_login_methods allowed_model_providers
    allowed_permission_profiles application apps auto_review browser_use chatgpt_base_url check_for_update_on_startup
    cli_auth_credentials_store computer_use config_server default_permissions enforce_residency experimental_network
    feature_requirements feedback guardian_extra_policy guardian_policy_config in_app_browser log_dir marketplaces
    mcp_servers model_catalog_json model_provider model_providers models otel permissions plugins
    remote_sandbox_config sqlite_home unsafe_enforce_sqlite_journal_mode windows
"""


@derived
def requirements(setup: Setup) -> Document:
    path = os.path.join(setup.invocation.system_dir, "requirements.toml")
    return setup.disk.document(path, parse_toml) or Document.empty(Source(path))


@derived
def requirements_file(setup: Setup) -> ConfigFile:
    document = requirements(setup)
    return validate("requirements", document, document.root, _schema(setup.release), setup.release)


def limit(setup: Setup, key: str) -> Node | None:
    """The list of values that are allowed for a key. An entry for this host replaces the general list."""
    root = requirements(setup).root
    for_hosts = root.array_at("remote_sandbox_config") if key == "sandbox_mode" else []
    return next((entry for entry in for_hosts if _is_for_this_host(entry, setup)), root).get(LIMITED_KEYS[key])


def allowed_values(setup: Setup, key: str) -> list[Node]:
    values = limit(setup, key)
    return values.array if values else []


def managed_profiles(setup: Setup) -> dict[str, Node]:
    """The permission profiles that the administrator defines."""
    tables = requirements(setup).root.table_at("permissions")
    return {name: profile for name, profile in tables.items() if name != "filesystem"}


def required_denials(setup: Setup) -> list[Node]:
    """The paths and globs that no sandbox may read."""
    return [path for path in requirements(setup).root.array_at("permissions", "filesystem", "deny_read") if path.string]


def _is_for_this_host(entry: Node, setup: Setup) -> bool:
    """Another machine's name is unknown, so only a pattern for every host is taken to match it."""
    from platform import node

    host = node().lower().rstrip(".") if setup.is_live else ""
    patterns = (
        pattern.string.strip().lower().rstrip(".") for pattern in entry.array_at("hostname_patterns") if pattern.string
    )
    return any(fnmatchcase(host, pattern.replace("[", "[[]")) for pattern in patterns if pattern)


@cache
def _schema(release: Release) -> Schema:
    events = events_schema(release)
    keys = {
        **dict.fromkeys(_UNCHECKED_KEYS.split(), Schema(["any"])),
        **{name: _limit_schema(key, release) for key, name in LIMITED_KEYS.items()},
        "allow_managed_hooks_only": _FLAG,
        "features": Schema(["table"], values=_FLAG),
        "hooks": events._replace(keys={**events.keys, "managed_dir": _STRING, "windows_managed_dir": _STRING}),
        "rules": Schema(["table"], keys={"prefix_rules": _list_of(_rule_schema(release))}, required=["prefix_rules"]),
    }
    return Schema(["table"], keys=keys, unknown=release.table.root.unknown)


def _limit_schema(key: str, release: Release) -> Schema:
    value = release.table.root.keys[key]
    return _list_of(value._replace(enum=[*value.enum, "external-sandbox"]) if key == "sandbox_mode" else value)


def _rule_schema(release: Release) -> Schema:
    decisions = ["prompt", "forbidden"]
    if release.has("requirements_prompt_user"):
        decisions.append("prompt-user")
    token = Schema(["table"], keys={"token": _STRING, "any_of": _list_of(_STRING)})
    keys = {"pattern": _list_of(token), "decision": Schema(["string"], decisions), "justification": _STRING}
    if release.has("canonical_matching"):
        keys["canonical_matching"] = _FLAG
    return Schema(["table"], keys=keys, required=["pattern", "decision"])


def _list_of(item: Schema) -> Schema:
    return Schema(["array"], items=item)
