"""The plugins that a session loads: those that the config enables and the cache holds."""

import os
import re
from functools import reduce
from typing import NamedTuple

from codexlint.codex.config.features import flag
from codexlint.codex.config.requirements import requirements
from codexlint.codex.plugins.manifest import VERSION_PATTERN, Manifest, read_manifest
from codexlint.codex.plugins.markers import below
from codexlint.codex.plugins.marketplace import NAME_PATTERN, OPENAI_MARKETPLACES, is_plugin_name
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node

ROOT_VARIABLES = ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT")
DATA_VARIABLES = ("PLUGIN_DATA", "CLAUDE_PLUGIN_DATA")

_SEMANTIC_VERSION = r"(\d{1,19})\.(\d{1,19})\.(\d{1,19})(?:-([\w.-]+))?(?:\+([\w.-]+))?"


class Request(NamedTuple):
    """A plugin that the config enables, and how far Codex gets with it."""

    id: str
    entry: Node
    is_valid_id: bool
    restriction: Node | None = None  # the requirement that rules out its marketplace
    folder: str | None = None  # the cached copy
    manifest: Manifest | None = None

    @property
    def marketplace(self) -> str:
        return self.id.rpartition("@")[2]


@derived
def requested_plugins(setup: Setup) -> list[Request]:
    entries = dict(setup.config.table_at("plugins"))
    if not entries or not flag(setup, "plugins").is_on:
        return []
    defaults = entries.pop("_default", None)
    has_defaults = defaults and "_default" in setup.release.table.root.keys["plugins"].keys
    default = defaults.value_at("enabled") is not False if defaults and has_defaults else True
    switches = {name: entry.value_at("enabled") for name, entry in entries.items()}
    return [_request(name, entries[name], setup) for name, on in switches.items() if (default if on is None else on)]


@derived
def enabled_plugins(setup: Setup) -> list[Plugin]:
    """The plugins in force."""
    return [
        Plugin(request.id, request.folder, request.manifest, request.entry)
        for request in requested_plugins(setup)
        if request.folder and request.manifest and not request.manifest.errors
    ]


def hook_variables(plugin: Plugin) -> dict[str, str]:
    """What Codex sets for a plugin's hooks. A plugin has no data folder until it is installed."""
    variables = dict.fromkeys(ROOT_VARIABLES, plugin.folder)
    if plugin.is_installed:
        data = below(plugin.folder, f"../../../../data/{plugin.id.replace('@', '-')}")
        variables |= dict.fromkeys(DATA_VARIABLES, data)
    return variables


def _request(plugin_id: str, entry: Node, setup: Setup) -> Request:
    name, _, marketplace = plugin_id.rpartition("@")
    is_valid = is_plugin_name(name, setup.release) and bool(re.fullmatch(NAME_PATTERN, marketplace))
    request = Request(plugin_id, entry, is_valid, _restriction(marketplace, setup))
    if not is_valid or request.restriction or not setup.invocation.codex_home:
        return request
    cached = os.path.join(setup.invocation.codex_home, "plugins", "cache", marketplace, name)
    versions = [
        one.name for one in setup.disk.entries(cached) if one.is_folder and re.fullmatch(VERSION_PATTERN, one.name)
    ]
    if not versions:
        return request
    folder = os.path.join(cached, "local" if "local" in versions else reduce(_higher, versions))
    return request._replace(folder=folder, manifest=read_manifest(folder, setup.disk, setup.release))


def _higher(first: str, second: str) -> str:
    """Two semantic versions compare as such, and any other pair as text."""
    is_semantic = all(re.fullmatch(_SEMANTIC_VERSION, version) for version in (first, second))
    return max(first, second, key=_precedence) if is_semantic else max(first, second)


def _precedence(version: str) -> tuple[object, ...]:
    def identifiers(text: str | None) -> list[tuple[bool, str]]:
        return [(not one.isdigit(), one.zfill(255) if one.isdigit() else one) for one in (text or "").split(".") if one]

    parts = re.fullmatch(_SEMANTIC_VERSION, version)
    assert parts
    return *map(int, parts.group(1, 2, 3)), parts[4] is None, identifiers(parts[4]), identifiers(parts[5])


def _restriction(marketplace: str, setup: Setup) -> Node | None:
    """A git source counts as allowed if any git source is: Codex's matching of addresses is not modelled."""
    policy = requirements(setup).root
    restriction = policy.get("marketplaces", "restrict_to_allowed_sources")
    if restriction is None or restriction.value is not True or marketplace in OPENAI_MARKETPLACES:
        return None
    allowed = policy.table_at("marketplaces", "allowed_sources").values()
    folders = [str(one.value_at("path")) for one in allowed if one.value_at("source") == "local"]
    configured = setup.config.table_at("marketplaces").get(marketplace)
    if configured is None:
        return restriction
    if configured.value_at("source_type") != "local":
        return None if len(allowed) > len(folders) else restriction
    return None if setup.disk.real(str(configured.value_at("source"))) in map(setup.disk.real, folders) else restriction
