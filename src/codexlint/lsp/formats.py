"""The kinds of file that the editor helps to write, and the schema of each."""

import os
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from codexlint import settings
from codexlint.checks.project.own_settings import SCHEMA as SETTINGS_SCHEMA
from codexlint.codex.agents import agent_files
from codexlint.codex.config.config_file import agent_file, config_schema
from codexlint.codex.config.environments import environments_schema
from codexlint.codex.config.requirements import requirements_schema
from codexlint.codex.config.schema import Schema
from codexlint.codex.hooks.schemas import hooks_file_schema
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.plugins.apps import APPS_SCHEMA
from codexlint.codex.plugins.manifest import MANIFEST_SCHEMA, PORTABLE_MANIFEST_SCHEMA
from codexlint.codex.plugins.marketplace import MARKETPLACE_SCHEMA, SOURCE_SCHEMA
from codexlint.codex.plugins.servers import PORTABLE_FILE_SCHEMA, PORTABLE_SERVER_SCHEMA
from codexlint.codex.release import Release
from codexlint.codex.rules.definitions import CHOICES, signatures
from codexlint.codex.setup import Setup
from codexlint.codex.skill_metadata import METADATA_SCHEMA
from codexlint.syntax.outline import Language
from codexlint.syntax.source import Source
from codexlint.syntax.tree import Document


class Format(NamedTuple):
    name: str  # its section in descriptions.toml
    language: Language
    schema: Schema | Callable[[Release], Schema]
    borrows_from: str | None = None  # the section that describes the keys which its own does not

    @property
    def differs_by_release(self) -> bool:
        return not isinstance(self.schema, Schema)

    def schema_of(self, release: Release) -> Schema:
        return self.schema if isinstance(self.schema, Schema) else self.schema(release)


def format_of(path: str, setup: Setup) -> Format | None:
    if path.endswith(".rules"):
        return RULES
    if any(layer.path == path for layer in setup.all_layers):
        return CONFIG
    if any(file.path == path for file in agent_files(setup)):
        return AGENT
    if any(source.file.path == path and source.file.role == "hooks" for source in hook_sources(setup)):
        return HOOKS
    folder, name = os.path.split(path)
    return PORTABLE_MANIFEST if name == "plugin.json" and not folder.endswith("-plugin") else BY_NAME.get(name)


def _with(schema: Schema, name: str, member: Schema) -> Schema:
    return schema._replace(keys={**schema.keys, name: member})


def _with_features(schema: Schema, release: Release) -> Schema:
    """A key table lists as keys only the features that may be tables."""
    features = schema.keys["features"]
    flags = dict.fromkeys(release.table.features, Schema(["boolean"]))
    return _with(schema, "features", features._replace(keys={**flags, **features.keys}, values=None))


@cache
def _config_schema(release: Release) -> Schema:
    return _with_features(config_schema(release), release)


@cache
def _agent_schema(release: Release) -> Schema:
    return _with_features(agent_file(Document.empty(Source("")), release).schema, release)


@cache
def _rules_schema(release: Release) -> Schema:
    """Each function as a table of its arguments."""
    types = dict.fromkeys(("pattern", "match", "not_match", "paths"), "array") | {"canonical_matching": "boolean"}
    functions = {
        name: Schema(
            ["function"],
            keys={
                key: Schema([types.get(key, "string")], CHOICES.get((name, key), ())) for key in signature.positional
            },
            required=signature.required,
            order=signature.positional,
        )
        for name, signature in signatures(release.has("canonical_matching")).items()
    }
    return Schema(["table"], keys=functions)


def _servers_schema(release: Release) -> Schema:
    return Schema(["table"], keys={"mcpServers": config_schema(release).keys["mcp_servers"]})


def _marketplace_schema() -> Schema:
    """Codex parses each entry's source on its own, after the rest."""
    plugins = MARKETPLACE_SCHEMA.keys["plugins"]
    entry = _with(plugins.items or Schema(), "source", SOURCE_SCHEMA)
    return _with(MARKETPLACE_SCHEMA, "plugins", plugins._replace(items=entry))


_PORTABLE_SERVERS = _with(PORTABLE_FILE_SCHEMA, "mcpServers", Schema(["table"], values=PORTABLE_SERVER_SCHEMA))

CONFIG = Format("config", "toml", _config_schema)
AGENT = Format("agent", "toml", _agent_schema, "config")
HOOKS = Format("hooks", "json", hooks_file_schema, "config")
RULES = Format("rules", "starlark", _rules_schema)
SETTINGS = Format("codexlint", "toml", SETTINGS_SCHEMA)
PORTABLE_MANIFEST = Format("manifest", "json", PORTABLE_MANIFEST_SCHEMA)
BY_NAME = {
    settings.FILE_NAME: SETTINGS,
    "hooks.json": HOOKS,
    "plugin.json": Format("manifest", "json", MANIFEST_SCHEMA),
    "marketplace.json": Format("marketplace", "json", _marketplace_schema()),
    ".mcp.json": Format("servers", "json", _servers_schema, "config"),
    "mcp.json": Format("servers", "json", _PORTABLE_SERVERS, "config"),
    ".app.json": Format("apps", "json", APPS_SCHEMA),
    "requirements.toml": Format("requirements", "toml", requirements_schema, "config"),
    "environments.toml": Format("environments", "toml", environments_schema),
    "openai.yaml": Format("skill", "yaml", METADATA_SCHEMA),
}
