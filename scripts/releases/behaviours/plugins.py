"""Probes for plugins."""

import json

from scripts.releases.behaviours.registry import probe
from tests.real.driver import Codex

CACHED_PLUGIN = "home/plugins/cache/market/demo/local"
PORTABLE_MANIFEST = '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "demo"}'


def _plugin_skills(codex: Codex, files: dict[str, str]) -> list[str]:
    files = {"skills/a/SKILL.md": "---\ndescription: d\n---\n", **files}
    cached = {f"{CACHED_PLUGIN}/{name}": text for name, text in files.items()}
    with codex.app_server(codex.tree({"home/config.toml": '[plugins."demo@market"]', **cached})) as server:
        (listed,) = server.call("skills/list", cwds=[str(server.cwd)])["result"]["data"]
    return [skill["name"] for skill in listed["skills"] if CACHED_PLUGIN in skill["path"]]


def _is_plugin_listed(codex: Codex, marketplace: str, plugin: str) -> bool:
    text = json.dumps({"name": marketplace, "plugins": [{"name": plugin, "source": "./demo"}]})
    with codex.app_server(codex.tree({"project/.agents/plugins/marketplace.json": text})) as server:
        listed = server.call("plugin/list", cwds=[str(server.cwd)])["result"]["marketplaces"]
    return any(one["plugins"] for one in listed)


@probe
def plugin_cursor_format(codex: Codex) -> bool:
    return bool(_plugin_skills(codex, {".cursor-plugin/plugin.json": "{}"}))


@probe
def plugin_portable_format(codex: Codex) -> bool:
    return bool(_plugin_skills(codex, {"plugin.json": PORTABLE_MANIFEST}))


@probe
def plugin_name_may_have_dots(codex: Codex) -> bool:
    return _is_plugin_listed(codex, "market", "a.b")


@probe
def marketplace_names_reserved(codex: Codex) -> bool:
    return not _is_plugin_listed(codex, "openai-curated", "demo")
