"""A file together with the shape that Codex reads it into."""

from functools import cache
from typing import Literal, NamedTuple

from codexlint.codex.config.constraints import violations
from codexlint.codex.config.schema import Mismatch, Schema, mismatches, replaced
from codexlint.codex.hooks.schemas import doubled_windows_commands, events_schema
from codexlint.codex.release import Release
from codexlint.syntax.source import per_source
from codexlint.syntax.tree import Document, Node

Role = Literal["config", "agent", "hooks", "requirements", "environments", "worktree"]
AGENT_KEYS = ("name", "description", "nickname_candidates")

# A feature's table names no keys in its errors. In these, probing may have missed some.
_PARTLY_KNOWN_FEATURES = ("guardianv2", "guardianv3", "runtime_agent_instances")


class ConfigFile(NamedTuple):
    role: Role
    document: Document
    root: Node
    schema: Schema
    mismatches: tuple[Mismatch, ...]

    @property
    def path(self) -> str:
        return self.document.source.path

    @property
    def is_refused(self) -> bool:
        """Whether Codex fails to read the file, taken on its own."""
        return bool(self.document.errors) or any(refuses(found) and is_certain(found) for found in self.mismatches)


def validate(role: Role, document: Document, root: Node, schema: Schema, release: Release) -> ConfigFile:
    found = (*mismatches(root, schema), *doubled_windows_commands(root, release))
    return ConfigFile(role, document, root, schema, found)


@per_source
def config_file(document: Document, settings: Node, release: Release) -> ConfigFile:
    return validate("config", document, settings, config_schema(release), release)


@per_source
def agent_file(document: Document, release: Release) -> ConfigFile:
    config = config_schema(release)
    string = Schema(["string"])
    own = dict(zip(AGENT_KEYS, (string, string, Schema(["array"], items=string)), strict=True))
    schema = config._replace(keys={**config.keys, **own}, unknown="fatal")
    return validate("agent", document, document.root, schema, release)


@cache
def config_schema(release: Release) -> Schema:
    """The probed shape of config.toml, with the hooks' own schema, and a provider's name optional."""
    root = release.table.root
    events = events_schema(release)
    hooks = events._replace(keys={**events.keys, "state": root.keys["hooks"].keys["state"]}, order=())
    if release.has("plugin_server_ema_auth"):
        root = replaced(root, ("plugins", "*", "mcp_servers", "*", "ema_auth"), Schema(["any"]))
    providers = with_optional_name(root.keys["model_providers"])
    return root._replace(keys={**root.keys, "hooks": hooks, "model_providers": providers})


def with_optional_name(providers: Schema) -> Schema:
    """Whether a provider needs a name depends on its id: see `constraints`."""
    return providers._replace(values=(providers.values or Schema())._replace(required=()))


def refuses(mismatch: Mismatch) -> bool:
    return mismatch.kind != "unknown" or mismatch.schema.unknown == "fatal"


def is_certain(mismatch: Mismatch) -> bool:
    """Whether the key table can be trusted on this."""
    path, schema = mismatch.path, mismatch.schema
    if path[:1] == ("features",) and len(path) > 2:
        return _is_certain_in_feature_table(mismatch)
    if mismatch.kind != "unknown":
        return True
    is_open = schema.uncertain or (schema.unknown == "fatal" and not schema.keys)
    return not is_open


def is_readable(file: ConfigFile, release: Release) -> bool:
    """Whether a config or agent file deserialises on its own."""
    return not file.is_refused and not any(violations(file.root, release))


def _is_certain_in_feature_table(mismatch: Mismatch) -> bool:
    is_nested, is_partly_known = len(mismatch.path) > 3, mismatch.path[1] in _PARTLY_KNOWN_FEATURES
    if mismatch.kind == "unknown":
        return not is_nested and not is_partly_known
    if is_nested and is_partly_known:
        return False
    return mismatch.kind == "type" or not mismatch.schema.uncertain
