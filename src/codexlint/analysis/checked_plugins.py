"""The plugins and skills that a run was asked about. Those of its context are not even read."""

from codexlint.codex.plugins.installed import enabled_plugins
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.plugins.shipped import shipped_plugins
from codexlint.codex.setup import Setup, derived
from codexlint.codex.skills import Found, find_skills, plugin_roots, skill_roots


@derived
def checked_plugins(setup: Setup) -> list[Plugin]:
    """The installed ones and the tree's own, each once."""
    plugins = (*shipped_plugins(setup), *enabled_plugins(setup))
    return list({plugin.manifest.root: plugin for plugin in plugins if setup.in_scope(plugin.folder)}.values())


@derived
def checked_skills(setup: Setup) -> list[Found]:
    shipped = (root for plugin in shipped_plugins(setup) for root in plugin_roots(plugin))
    roots = {root.path: root for root in (*shipped, *skill_roots(setup)) if setup.in_scope(root.path)}
    return [find_skills(root, setup.disk) for root in roots.values()]
