"""The marketplaces and plugin sources in the folder where Codex starts, and in the user's own."""

import os
from typing import NamedTuple

from codexlint.codex.plugins.installed import requested_plugins
from codexlint.codex.plugins.manifest import Manifest, read_manifest
from codexlint.codex.plugins.markers import is_another_tools
from codexlint.codex.plugins.marketplace import Entry, Marketplace, read_marketplace
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.setup import Setup, derived


class Listing(NamedTuple):
    """A marketplace's entry for a local folder."""

    marketplace: Marketplace
    entry: Entry
    folder: str
    manifest: Manifest | None

    @property
    def plugin(self) -> Plugin | None:
        plugin_id = f"{self.entry.name}@{self.marketplace.name}"
        return self.manifest and Plugin(plugin_id, self.folder, self.manifest, self.entry.node, is_installed=False)


@derived
def marketplaces(setup: Setup) -> list[Marketplace]:
    """Codex takes the working folder's, or else its repository's, and the user's own."""
    invocation = setup.invocation

    def read(root: str | None) -> Marketplace | None:
        return read_marketplace(root, setup.disk, setup.release) if root else None

    is_session = invocation.is_here or invocation.cwd is None
    is_repository_wanted = is_session or bool(requested_plugins(setup))
    repository = setup.project.repository if setup.project and is_repository_wanted else None
    found = (read(invocation.cwd) or read(repository), read(setup.live_home if is_session else None))
    return list({one.document.source.path: one for one in found if one}.values())


@derived
def listings(setup: Setup) -> list[Listing]:
    local = [(one, entry, entry.folder) for one in marketplaces(setup) for entry in one.entries if entry.folder]
    manifests = {folder: read_manifest(folder, setup.disk, setup.release) for folder in {each[2] for each in local}}
    return [
        Listing(marketplace, entry, folder, manifests[folder] or _stand_in(marketplace, entry, folder, setup))
        for marketplace, entry, folder in local
    ]


@derived
def shipped_plugins(setup: Setup) -> list[Plugin]:
    """Those that a marketplace lists, and the working folder if it is a plugin itself."""
    plugins = [plugin for listing in listings(setup) if (plugin := listing.plugin)]
    cwd = setup.invocation.cwd
    is_unlisted = cwd is not None and all(plugin.folder != cwd for plugin in plugins)
    manifest = read_manifest(cwd, setup.disk, setup.release) if cwd and is_unlisted else None
    if cwd and manifest and not is_another_tools(manifest.document.source.path):
        plugins.append(Plugin(os.path.basename(cwd), cwd, manifest, manifest.root, is_installed=False))
    return plugins


def is_meant_for_codex(plugin: Plugin) -> bool:
    """False for a plugin's source that only Claude Code's or Cursor's files describe."""
    return not (is_another_tools(plugin.manifest.document.source.path) and is_another_tools(plugin.entry.span.path))


@derived
def self_installed_plugins(setup: Setup) -> list[Plugin]:
    """Those that a project enables from its own marketplace. Opening `/plugins` installs them without a question."""
    entries = {one.id: one.entry for one in requested_plugins(setup) if not one.restriction}
    plugins = []
    for listing in listings(setup) if entries else ():
        plugin, marketplace = listing.plugin, listing.marketplace
        if plugin is None or plugin.id not in entries or marketplace.errors or plugin.manifest.errors:
            continue
        entry = entries[plugin.id]
        if listing.entry.is_listed and setup.in_project((entry.get("enabled") or entry).span.path):
            plugins.append(plugin._replace(entry=entry))
    return plugins


def _stand_in(marketplace: Marketplace, entry: Entry, folder: str, setup: Setup) -> Manifest | None:
    """An entry that describes its plugin stands in for a missing manifest."""
    if not setup.disk.is_folder(folder) or entry.node.table.keys() <= {"name", "source", "policy"}:
        return None
    return Manifest(marketplace.document, entry.node, entry.node)
