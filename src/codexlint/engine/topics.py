"""Which packages of checks a setup needs. Loading the others would be much of a small run."""

import os

from codexlint.codex.plugins.markers import ships_plugins
from codexlint.codex.setup import Setup
from codexlint.settings import FILE_NAME

_ALWAYS = ("config", "project")
# A topic is needed if a layer's folder holds one of these names, or its config one of these keys.
_SIGNS = {
    "agents": {"agents"},
    "hooks": {"hooks", "hooks.json", "plugins", "requirements.toml"},
    "plugins": {"plugins", "marketplaces", "skills"},
    "rules": {"rules", "requirements.toml", FILE_NAME},
}
_SHIPPING_NAMES = (".agents", ".codex-plugin", ".claude-plugin", ".cursor-plugin", "plugin.json")


def topics_of(setup: Setup) -> set[str]:
    invocation, project, disk = setup.invocation, setup.project, setup.disk
    found = {key for layer in setup.all_layers for key in layer.document.root.table}
    found |= {entry.name for layer in setup.all_layers if layer.owns_folder for entry in disk.entries(layer.folder)}
    if invocation.requirements_file:
        found.add("requirements.toml")
    home = invocation.codex_home
    if invocation.rules_files or setup.scope.config_file or setup.scope.base or (home and setup.in_scope(home)):
        found.add("rules")  # a home without rules is worth a finding too
    if project and project.main_checkout != project.repository:
        found.add("hooks")  # a linked worktree gets those of the main checkout
    if setup.config.get("features", "hooks") or setup.config.get("features", "codex_hooks"):
        found.add("hooks")
    for folder in filter(
        None, (*(project.folders if project else ()), project and project.repository, setup.live_home)
    ):
        names = {name for name in _SHIPPING_NAMES if disk.exists(os.path.join(folder, name))}
        if ".agents" in names:
            found.add("skills")
        if ships_plugins(folder, names, disk):
            found.add("plugins")
    return {*_ALWAYS, *(topic for topic, signs in _SIGNS.items() if signs & found)}
