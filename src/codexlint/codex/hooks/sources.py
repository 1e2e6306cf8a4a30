"""The files and tables that declare hooks. They add up: no layer replaces another's."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.config_file import ConfigFile, config_file, refuses
from codexlint.codex.config.layers import Layer
from codexlint.codex.config.requirements import requirements_file
from codexlint.codex.config.schema import as_table
from codexlint.codex.hooks.json_file import hooks_file
from codexlint.codex.hooks.schemas import events_schema
from codexlint.codex.plugins.installed import enabled_plugins
from codexlint.codex.plugins.parts import Plugin, declaration, locations, written_paths
from codexlint.codex.plugins.shipped import is_meant_for_codex, shipped_plugins
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import per_source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node


class HookSource(NamedTuple):
    prefix: str  # how its hooks' trust keys begin
    file: ConfigFile
    events: Node | None
    layer: Layer | None = None
    plugin: Plugin | None = None

    @property
    def is_managed(self) -> bool:
        """Whether an administrator put it there, so that it needs no trust."""
        return self.plugin is None and (self.layer is None or self.layer.kind in ("system", "managed"))

    @property
    def is_shipped(self) -> bool:
        """Whether it is in a plugin's source, from which nothing loads."""
        return self.plugin is not None and not self.plugin.is_installed

    @property
    def is_refused(self) -> bool:
        if self.file.role == "hooks":
            return self.file.is_refused
        own = (found for found in self.file.mismatches if found.path[:1] == ("hooks",))
        return bool(self.file.document.errors) or any(map(refuses, own))


@derived
def hook_sources(setup: Setup) -> list[HookSource]:
    of_layers = (source for layer in setup.layers for source in _of_layer(layer, setup))
    of_plugins = (source for plugin in enabled_plugins(setup) for source in plugin_sources(plugin, setup))
    return [*_required(setup), *of_layers, *of_plugins]


@derived
def all_hook_sources(setup: Setup) -> list[HookSource]:
    """With those of the plugins that the tree ships, which load only once they are installed."""
    shipped = {plugin.folder: plugin for plugin in shipped_plugins(setup) if is_meant_for_codex(plugin)}
    return [*hook_sources(setup), *(source for plugin in shipped.values() for source in plugin_sources(plugin, setup))]


def plugin_sources(plugin: Plugin, setup: Setup) -> Iterator[HookSource]:
    inline = _inline_sources(plugin, setup.release)
    refused = [source for source in inline if source.is_refused]
    yield from refused or inline
    if refused or not inline:  # one that is refused takes the others with it, and Codex reads the default file
        for location in locations(plugin, "hooks"):
            if document := setup.disk.document(location.path, parse_json):
                yield _json_source(document, f"{plugin.id}:{location.name}", setup.release)._replace(plugin=plugin)


def _required(setup: Setup) -> Iterator[HookSource]:
    file = requirements_file(setup)
    if events := file.root.get("hooks"):
        yield HookSource(str(events.value_at("managed_dir") or file.path), file, events)


def _of_layer(layer: Layer, setup: Setup) -> Iterator[HookSource]:
    folder = setup.project.in_main_checkout(layer.folder) if setup.project and layer.kind == "project" else layer.folder
    json_path = os.path.join(folder, "hooks.json")
    has_json = layer.owns_folder and not setup.disk.is_folder(json_path)
    if has_json and (document := setup.disk.document(json_path, parse_json)):
        yield _json_source(document, json_path, setup.release)._replace(layer=layer)
    config, settings = layer.document, layer.settings
    if folder != layer.folder:
        config = setup.disk.document(os.path.join(folder, "config.toml"), parse_toml) or Document.empty(config.source)
        settings = config.root
    if events := settings.get("hooks"):
        yield HookSource(config.source.path, config_file(config, settings, setup.release), events, layer)


def _inline_sources(plugin: Plugin, release: Release) -> list[HookSource]:
    node = declaration(plugin, "hooks")
    if node is None or node.type not in ("table", "array") or written_paths(plugin, "hooks"):
        return []
    tables = node.array if {item.type for item in node.array} == {"table"} else [node]
    documents = (Document(plugin.manifest.document.source, table) for table in tables)
    return [
        _json_source(document, f"{plugin.id}:plugin.json#hooks[{index}]", release)._replace(plugin=plugin)
        for index, document in enumerate(documents)
    ]


@per_source
def _json_source(document: Document, prefix: str, release: Release) -> HookSource:
    file = hooks_file(document, release)
    events = file.root.get("hooks")
    return HookSource(prefix, file, events and as_table(events, events_schema(release)))
