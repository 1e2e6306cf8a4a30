"""The settings that take effect, each under one spelling."""

from collections.abc import Iterator

from codexlint.analysis.snapshot.model import Definition, InForce, Settings
from codexlint.codex.agents import SANDBOX_KEYS, Agent, ignored_settings
from codexlint.codex.config import features, merge
from codexlint.codex.config.environments import environments_file
from codexlint.codex.config.origins import Key, leaves
from codexlint.codex.config.posture import selected_profiles
from codexlint.codex.config.providers import active_provider, provider_choice
from codexlint.codex.config.requirements import requirements
from codexlint.codex.config.schema import choice, known_part, schema_at
from codexlint.codex.setup import Setup
from codexlint.settings import read_settings
from codexlint.syntax.tree import Node
from codexlint.wording import short_path

# Other parts of the snapshot stand for these.
_TAKEN_APART = (*SANDBOX_KEYS, "hooks", "mcp_servers", "model_providers", "plugins", "projects", "project_root_markers")


def settings_in_force(setup: Setup) -> Settings:
    config = setup.config
    members = {name: node for name, node in config.table.items() if name not in _TAKEN_APART}
    outside = merge.merge_all([layer.settings for layer in setup.layers if layer.kind != "project"], setup.release)
    if markers := outside.get("project_root_markers"):
        members["project_root_markers"] = markers
    if chosen := provider_choice(setup):
        members["model_provider"] = chosen
        if active := active_provider(setup) or config.get("model_providers", chosen.value):
            members["model_providers"] = active.with_members({chosen.value: active})
    if profiles := selected_profiles(setup):
        members["permissions"] = profiles[0].with_members({"selected": merge.merge_all(profiles[::-1], setup.release)})
    elif setup.invocation.codex_home is None and config.get("permissions") and not _chooses_sandbox(config):
        members["permissions"] = config.table["permissions"]  # a user's config may select any of them
    settings = flatten(config.with_members(members), setup) | dict(_plugins(setup))
    settings |= _as_written(requirements(setup).root, "requirements")
    if environments := environments_file(setup):
        settings |= _as_written(environments.root, "environments")
    for key in [key for key in settings if key[0] == "features" and len(key) == 2]:
        is_on, node = features.flag(setup, key[1])
        settings[key] = InForce.of(is_on, node)
    return settings


def _chooses_sandbox(config: Node) -> bool:
    return "sandbox_mode" in config.table or "default_permissions" in config.table


def trust_entries(setup: Setup) -> Settings:
    """A project cannot set these."""
    tables = [layer.settings.get("projects") for layer in setup.layers if layer.kind != "project"]
    entries = (flatten(table, setup, ("projects",)) for table in filter(None, tables))
    return {("projects", *key): one for settings in entries for key, one in settings.items()}


def own_settings(setup: Setup) -> Settings:
    """Each `codexlint.toml`, since one change could weaken the checks that the next has to pass."""
    found: Settings = {}
    for layer in setup.folders:
        if own := read_settings(layer.folder, setup.disk):
            found |= _as_written(own.document.root, "codexlint", short_path(layer.folder, setup))
    return found


def _as_written(table: Node, *name: str) -> Settings:
    return {key: InForce.of(plain_value(node), node) for key, node in leaves(table, name) if node.value != {}}


def agent_definition(agent: Agent, setup: Setup) -> Definition:
    settings = flatten(agent.file.root, setup) if agent.file else {}
    ignored = [path for path, _ in ignored_settings(agent.file, setup.release)] if agent.file else []
    ignored += [(key,) for key in SANDBOX_KEYS]
    applied = {key: one for key, one in settings.items() if all(key[: len(path)] != path for path in ignored)}
    return Definition(applied, agent.place)


def flatten(table: Node, setup: Setup, key: Key = ()) -> Settings:
    """The table at `key`, without what Codex ignores. A release that we do not know may ignore nothing."""
    schema = schema_at(setup.release.table.root, key)
    if schema and setup.release.is_supported:
        table = known_part(table, schema)
    settings = {}
    for inner, node in leaves(table):
        if node.value != {} and (name := _real_name((*key, *inner), setup)):
            settings[name[len(key) :]] = InForce.of(plain_value(node), node)
        elif (parent := schema and schema_at(schema, inner[:-1])) and parent.enum:  # `{ live = {} }` is `"live"`
            settings[inner[:-1]] = InForce.of(choice(table.get(*inner[:-1])), node)
    return settings


def plain_value(node: Node) -> object:
    """As JSON holds it: Codex takes a date as text, and NaN is not equal to itself."""
    if node.type == "table":
        return {name: plain_value(member) for name, member in node.table.items()}
    if node.type == "array":
        return list(map(plain_value, node.array))
    return str(node.value) if node.type == "string" or node.value != node.value else node.value


def _real_name(key: Key, setup: Setup) -> Key | None:
    """None for a feature flag that no longer does anything."""
    if key[0] != "features" or len(key) == 1:
        return (key[0], merge.ALIASES[key[0], key[1]]) if key in merge.ALIASES else key
    name = features.ALIASES.get(key[1], key[1])
    feature = setup.release.table.features.get(name)
    if setup.release.is_supported and (feature is None or feature.stage == "removed"):
        return None
    return ("features", name) if key[2:] == ("enabled",) else ("features", name, *key[2:])


def _plugins(setup: Setup) -> Iterator[tuple[Key, InForce]]:
    """A plugin that is turned on counts before it is installed: Codex may install it without a question."""
    is_on_by_default = setup.config.value_at("plugins", "_default", "enabled") is not False
    for name, entry in setup.config.table_at("plugins").items():
        switch = entry.get("enabled")
        is_on = name != "_default" and (switch.value is True if switch else is_on_by_default)
        if is_on:
            yield from ((("plugins", name, *key), one) for key, one in flatten(entry, setup, ("plugins", name)).items())
        yield ("plugins", name, "enabled"), InForce.of(is_on, switch or entry)
