"""The config layers of one start of Codex, lowest precedence first."""

import os
import re
from typing import Literal, NamedTuple

from codexlint.codex.config.merge import merge_all, without
from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.project import Project, find_project
from codexlint.codex.release import Release
from codexlint.syntax.source import Source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node

LAYER_CONTENTS = ("config.toml", "hooks.json", "rules", "agents")
PROFILE_SUFFIX = ".config.toml"
_KEPT_FROM_PROJECTS_BY_BROKER = (
    ["features", "shell_snapshot"],
    ["shell_environment_policy", "experimental_use_profile"],
    *(["shell_environment_policy", "set", name] for name in ("ZDOTDIR", "BASH_ENV", "GH_TOKEN")),
)

Kind = Literal["system", "home", "profile", "project", "overrides", "managed", "flags"]
"""`overrides` holds the `-c` options of Codex's command line, and `flags` those such as `--sandbox`."""


class Layer(NamedTuple):
    kind: Kind
    folder: str
    document: Document  # its config file; empty if there is none
    settings: Node  # the part of the document that Codex takes
    refused: tuple[list[str], ...] = ()  # the keys in it that a project may not set
    is_trusted: bool = True

    @property
    def path(self) -> str:
        return self.document.source.path

    @property
    def owns_folder(self) -> bool:
        """Whether Codex also reads rules, agents and hooks.json from the folder."""
        return self.kind in ("system", "home", "project")


def load_layers(invocation: Invocation, disk: Disk, release: Release) -> tuple[list[Layer], Project | None]:
    """Every layer, the untrusted ones included."""
    layers = [_layer("system", invocation.system_dir, "config.toml", disk)]
    if invocation.codex_home:
        layers.append(_layer("home", invocation.codex_home, "config.toml", disk))
        if invocation.profile:
            layers.append(_layer("profile", invocation.codex_home, invocation.profile + PROFILE_SUFFIX, disk))
    managed = _layer("managed", invocation.system_dir, "managed_config.toml", disk)
    if invocation.cwd is None:
        return [*layers, managed], None
    outside = merge_all([layer.settings for layer in (*layers, managed)], release)
    project = find_project(invocation.cwd, outside, disk, release)
    home = invocation.codex_home
    for folder in project.folders:
        own = os.path.join(folder, ".codex")
        if disk.is_folder(own) and not (home and disk.is_same(own, home)):
            layer = _restricted(_layer("project", own, "config.toml", disk), outside, release)
            layers.append(layer._replace(is_trusted=home is None or project.trust(folder) == "trusted"))
    return [*layers, managed], project


def profile_names(codex_home: str, disk: Disk) -> list[str]:
    """The profiles that `--profile` can select."""
    names = (entry.name for entry in disk.entries(codex_home) if entry.name.endswith(PROFILE_SUFFIX))
    return list(filter(is_profile_name, (name.removesuffix(PROFILE_SUFFIX) for name in names)))


def is_profile_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_-]+", name))


def _layer(kind: Kind, folder: str, name: str, disk: Disk) -> Layer:
    path = os.path.join(folder, name)
    document = disk.document(path, parse_toml) or Document.empty(Source(path))
    return Layer(kind, folder, document, document.root)


def _restricted(layer: Layer, outside: Node, release: Release) -> Layer:
    forbidden = list(release.table.project_dropped)
    if outside.value_at("features", "network_proxy", "credential_broker") is True:
        forbidden += _KEPT_FROM_PROJECTS_BY_BROKER
    refused = tuple(path for path in forbidden if layer.settings.get(*path))
    settings = layer.settings
    for path in refused:
        settings = without(settings, path)
    return layer._replace(settings=settings, refused=refused)
