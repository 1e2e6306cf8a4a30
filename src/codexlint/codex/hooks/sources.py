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
from codexlint.codex.plugins.installed import Plugin, enabled_plugins, hook_documents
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
    def is_refused(self) -> bool:
        if self.file.role == "hooks":
            return self.file.is_refused
        own = (found for found in self.file.mismatches if found.path[:1] == ("hooks",))
        return bool(self.file.document.errors) or any(map(refuses, own))


@derived
def hook_sources(setup: Setup) -> list[HookSource]:
    of_layers = (source for layer in setup.layers for source in _of_layer(layer, setup))
    return [*_required(setup), *of_layers, *_of_plugins(setup)]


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


def _of_plugins(setup: Setup) -> Iterator[HookSource]:
    for plugin in enabled_plugins(setup):
        for name, document in hook_documents(plugin, setup.disk):
            yield _json_source(document, f"{plugin.id}:{name}", setup.release)._replace(plugin=plugin)


@per_source
def _json_source(document: Document, prefix: str, release: Release) -> HookSource:
    file = hooks_file(document, release)
    events = file.root.get("hooks")
    return HookSource(prefix, file, events and as_table(events, events_schema(release)))
