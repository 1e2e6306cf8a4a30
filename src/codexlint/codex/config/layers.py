"""The config layers of one start of Codex, lowest precedence first."""

import os
import re
from collections.abc import Iterator
from functools import reduce
from typing import Literal, NamedTuple

from codexlint.codex.config.merge import merge_all, without
from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.paths import trust_key
from codexlint.codex.platform import Platform
from codexlint.codex.project import Project, find_project
from codexlint.codex.release import Release
from codexlint.syntax.source import COMMAND_LINE, LimitError, Source, per_source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node

LAYER_CONTENTS = ("config.toml", "hooks.json", "rules", "agents")
PROFILE_SUFFIX = ".config.toml"
_WRITABLE_ROOTS = ("sandbox_workspace_write", "writable_roots")
_KEPT_FROM_PROJECTS_BY_BROKER = (
    ["features", "shell_snapshot"],
    ["shell_environment_policy", "experimental_use_profile"],
    *(["shell_environment_policy", "set", name] for name in ("ZDOTDIR", "BASH_ENV", "GH_TOKEN")),
)

Kind = Literal["system", "home", "profile", "project", "overrides", "flags", "managed"]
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
    below = [_file_layer("system", invocation.system_dir, "config.toml", disk), *_home_layers(invocation, disk)]
    overrides = _command_line_layers("overrides", invocation.arguments.overrides, invocation)
    managed = _managed_layers(invocation, disk, release)
    project = None
    if invocation.cwd is not None:
        outside = merge_all([layer.settings for layer in (*below, *overrides, *managed)], release)
        project = find_project(invocation.cwd, outside, disk, release)
        if invocation.arguments.trusts_project and project.trust(invocation.cwd) is None:
            project = _trusted(project, release)
        below += _project_layers(project, outside, invocation, disk, release) if invocation.has_project_layers else []
    return _with_flags([*below, *overrides], managed, invocation), project


def managed_config_folder(invocation: Invocation, release: Release) -> str | None:
    """Where Codex looks for `managed_config.toml`, if it does."""
    if release.platform is not Platform.WINDOWS:
        return invocation.system_dir
    return invocation.codex_home if release.has("managed_config_in_home") else None


def profile_names(codex_home: str, disk: Disk) -> list[str]:
    """The profiles that `--profile` can select."""
    names = (entry.name for entry in disk.entries(codex_home) if entry.name.endswith(PROFILE_SUFFIX))
    return list(filter(is_profile_name, (name.removesuffix(PROFILE_SUFFIX) for name in names)))


def is_profile_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_-]+", name))


def _file_layer(kind: Kind, folder: str, name: str, disk: Disk) -> Layer:
    path = os.path.join(folder, name)
    document = disk.document(path, parse_toml) or Document.empty(Source(path))
    return Layer(kind, folder, document, document.root)


def _home_layers(invocation: Invocation, disk: Disk) -> Iterator[Layer]:
    if not (home := invocation.codex_home):
        return
    if invocation.arguments.ignores_user_config:
        nothing = Document.empty(Source(os.path.join(home, "config.toml")))
        yield Layer("home", home, nothing, nothing.root)
        return
    yield _file_layer("home", home, invocation.config_file or "config.toml", disk)
    if invocation.profile:
        yield _file_layer("profile", home, invocation.profile + PROFILE_SUFFIX, disk)


def _managed_layers(invocation: Invocation, disk: Disk, release: Release) -> list[Layer]:
    folder = managed_config_folder(invocation, release)
    return [_file_layer("managed", folder, "managed_config.toml", disk)] if folder else []


def _project_layers(
    project: Project, outside: Node, invocation: Invocation, disk: Disk, release: Release
) -> Iterator[Layer]:
    home = invocation.codex_home
    for folder in project.folders:
        own = os.path.join(folder, ".codex")
        if disk.is_folder(own) and not (home and disk.is_same(own, home)):
            layer = _restricted(_file_layer("project", own, "config.toml", disk), outside, release)
            yield layer._replace(is_trusted=home is None or project.trust(folder) == "trusted")


def _trusted(project: Project, release: Release) -> Project:
    entry = parse_toml(Source(COMMAND_LINE, 'trust_level = "trusted"')).root
    return project._replace(trust_entries={**project.trust_entries, trust_key(project.root, release.platform): entry})


def _command_line_layers(kind: Kind, text: str, invocation: Invocation) -> list[Layer]:
    unknown = invocation.arguments.unknown if kind == "overrides" else ()
    if not text and not unknown:
        return []
    document = parse_toml(Source(COMMAND_LINE, text))
    advice = "check without it, or accept that with `--ignore file-not-checked`"
    errors = [
        LimitError(Source(COMMAND_LINE).span(), f"codexlint cannot tell what `{option}` does", advice=advice)
        for option in unknown
    ]
    document = document._replace(errors=(*document.errors, *errors))
    return [Layer(kind, invocation.cwd or invocation.user_home, document, document.root)]


def _with_flags(below: list[Layer], managed: list[Layer], invocation: Invocation) -> list[Layer]:
    flags = _command_line_layers("flags", invocation.arguments.flags, invocation)
    layers = [*below, *flags, *managed]
    modes = [layer.settings.value_at("sandbox_mode") for layer in (*flags, *managed)]
    if len(modes) == 2 and all(modes) and modes[0] != modes[1]:  # the managed mode is a limit, and this the fallback
        layers += _command_line_layers("flags", 'sandbox_mode = "read-only"\n', invocation)
    for last in _command_line_layers("flags", invocation.arguments.last_flags, invocation):
        if added := last.settings.get(*_WRITABLE_ROOTS):  # `--add-dir` adds, where a file's list would replace
            loaded = (layer for layer in reversed(layers) if layer.is_trusted or invocation.assume_trust)
            earlier = next(filter(None, (layer.settings.get(*_WRITABLE_ROOTS) for layer in loaded)), None)
            added.value = [*(earlier.array if earlier else ()), *added.array]
        layers.append(last)
    return layers


def _restricted(layer: Layer, outside: Node, release: Release) -> Layer:
    forbidden = list(release.table.project_dropped)
    if outside.value_at("features", "network_proxy", "credential_broker") is True:
        forbidden += _KEPT_FROM_PROJECTS_BY_BROKER
    refused = tuple(path for path in forbidden if layer.settings.get(*path))
    return layer._replace(settings=_without_keys(layer.document, tuple(map(tuple, refused))), refused=refused)


@per_source
def _without_keys(document: Document, paths: tuple[tuple[str, ...], ...]) -> Node:
    """The same node each time, so that what is cached for it is found again."""
    return reduce(without, paths, document.root)
