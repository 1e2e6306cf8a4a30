"""`requirements.toml`: an administrator's limits on what the layers may set."""

import os
from fnmatch import fnmatchcase
from functools import cache

from codexlint.codex.config.config_file import ConfigFile, validate, with_optional_name
from codexlint.codex.config.schema import Schema, replaced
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
ALIASES = {"feature_requirements": "features", "network_proxy": "experimental_network"}

_STRING = Schema(["string"])
_MATCHERS = {
    kind: Schema(["table"], keys={key: _STRING}, required=[key], unknown="fatal")
    for kind, key in (("exact", "value"), ("prefix", "value"), ("regex", "expression"))
}
_MATCHER = Schema(["table"], tag="match", variants=_MATCHERS)
_COMMAND_KEYS = {"executable": _STRING, "args": Schema(["array"], items=_MATCHER)}
# Codex's errors for a server's identity name no key, so probing cannot find these.
_IDENTITY = Schema(
    ["table"],
    keys={
        "command": Schema(["string", "table"], keys=_COMMAND_KEYS, required=list(_COMMAND_KEYS), unknown="fatal"),
        "url": _MATCHER._replace(types=["string", "table"]),
    },
)


@derived
def requirements(setup: Setup) -> Document:
    """The part of the file that this release knows, with each key under its usual name."""
    file = requirements_file(setup)
    known = {ALIASES.get(name, name): node for name, node in file.root.table.items() if name in file.schema.keys}
    return file.document._replace(root=file.root.with_members(known))


@derived
def requirements_file(setup: Setup) -> ConfigFile:
    invocation = setup.invocation
    path = invocation.requirements_file or os.path.join(invocation.system_dir, "requirements.toml")
    document = setup.disk.document(path, parse_toml) or Document.empty(Source(path))
    schema = requirements_schema(setup.release) if document.root.table else Schema()
    return validate("requirements", document, document.root, schema, setup.release)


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
    reserved = requirements_schema(setup.release).keys["permissions"].keys if tables else {}
    return {name: profile for name, profile in tables.items() if name not in reserved}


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
def requirements_schema(release: Release) -> Schema:
    """The probed shape, with the parts that Codex parses by hand."""
    root = release.other_files.root.keys["requirements"]
    events = events_schema(release)
    folders = {name: schema for name, schema in root.keys["hooks"].keys.items() if name.endswith("managed_dir")}
    root = replaced(root, ("hooks",), events._replace(keys={**events.keys, **folders}))
    for servers in (("mcp_servers",), ("plugins", "*", "mcp_servers")):
        root = replaced(root, (*servers, "*", "identity"), _IDENTITY)
    if providers := root.keys.get("model_providers"):
        root = replaced(root, ("model_providers",), with_optional_name(providers))
    return root
