"""Plugins that the config enables and Codex does not load."""

from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.config.features import flag
from codexlint.codex.plugins.installed import Request, enabled_plugins, requested_plugins
from codexlint.codex.plugins.marketplace import OPENAI_MARKETPLACES
from codexlint.codex.plugins.parts import Plugin, locations
from codexlint.codex.plugins.shipped import self_installed_plugins, shipped_plugins
from codexlint.codex.setup import Setup
from codexlint.codex.skills import find_skills, plugin_roots
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.wording import code, short_path


@check("plugin-not-loaded", "warning")
def plugin_not_loaded(setup: Setup) -> Iterator[Finding]:
    for request in requested_plugins(setup):
        if reason := _reason(request, setup):
            problem, advice = reason
            message = f"{problem}, so Codex silently loads nothing for it"
            requirement = related(request.restriction, "required here")
            yield Finding(
                request.entry.place, "warning", "ignored", message, advice, related=requirement, cause=message
            )
    is_on = flag(setup, "plugins")
    wanted = [entry for entry in setup.config.table_at("plugins").values() if entry.value_at("enabled") is True]
    if wanted and is_on.node and not is_on.is_on:
        message = "plugins are off, so Codex loads none of those that the config enables"
        yield Finding(is_on.node.place, "note", "ignored", message, "delete this line to use them")
    yield from _outdated_copies(setup)


def _outdated_copies(setup: Setup) -> Iterator[Finding]:
    sources = {plugin.id: plugin for plugin in shipped_plugins(setup)}
    for plugin in enabled_plugins(setup):
        source = sources.get(plugin.id)
        if source is None or source.manifest.root.value_at("version") != plugin.manifest.root.value_at("version"):
            continue
        if _texts(source, setup) != _texts(plugin, setup):
            message = "sessions use the installed copy of this plugin, which differs from its source"
            yield Finding(plugin.entry.place, "note", "advice", message, "remove the plugin and add it again")


def _texts(plugin: Plugin, setup: Setup) -> list[str]:
    """Of the files that Codex itself reads."""
    skills = (file.path for root in plugin_roots(plugin) for file in find_skills(root, setup.disk).files)
    others = (one.path for part in ("hooks", "mcpServers") for one in locations(plugin, part))
    own = (path for path in (*skills, *others) if "source-command-" not in path)  # those are made at install
    return sorted(map(setup.disk.text, own))


def _reason(request: Request, setup: Setup) -> tuple[str, str] | None:
    if not request.is_valid_id:
        return "this is not a plugin's id", "write `NAME@MARKETPLACE`, as `codex plugin list` shows it"
    if request.restriction and setup.invocation.codex_home:
        return "the requirements do not allow this plugin's marketplace", "ask your administrator, or delete this table"
    install = f"run {code(f'codex plugin add {request.id}')}, or delete this table"
    if request.folder and not request.manifest:
        return f"{code(short_path(request.folder, setup))} has no manifest", install
    # What OpenAI's marketplaces bring depends on the account, and a copy of a home has no cache.
    if request.folder or not setup.is_live or request.marketplace in OPENAI_MARKETPLACES:
        return None
    if any(plugin.id == request.id for plugin in self_installed_plugins(setup)):
        return None
    return "this plugin is enabled but not installed", install
