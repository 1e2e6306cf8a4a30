"""Profiles, project trust, and the keys that a layer may not set."""

import os
import re
from collections.abc import Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import anchor, refusal, related
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.layers import LAYER_CONTENTS, PROFILE_SUFFIX, Layer, is_profile_name
from codexlint.codex.disk import is_within
from codexlint.codex.paths import is_anchored, is_for_another_system, normalise, resolve, trust_key
from codexlint.codex.platform import Platform
from codexlint.codex.project import Project
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.redaction.words import is_readable_name
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.wording import code, dotted, listing, short_path

_ONLY_FROM_OUTSIDE = {
    ("projects",): "a project cannot grant or withdraw trust",
    ("project_root_markers",): "the root is found before a project's config is read",
    ("hooks", "state"): "a project can neither trust nor disable a hook",
}
_DEFAULTS = {"model_provider": "openai", "notify": [], "project_root_markers": [".git"]}
_ADVICE = {
    "profile": "delete it, and start Codex with `--profile NAME`",
    "profiles": f"make each a `NAME{PROFILE_SUFFIX}` in the Codex home",
}
_MOVE_HOME = "move it to the user's config.toml"


@check("legacy-profile", "warning", has_fix=True)
def legacy_profile(setup: Setup) -> Iterator[Finding]:
    return (finding._replace(schema_dependent=True) for finding in _old_profiles(setup))


@check("missing-profile", "warning")
def missing_profile(setup: Setup) -> Iterator[Finding]:
    for layer in setup.layers:
        if layer.kind == "profile" and not setup.disk.exists(layer.path):
            message = f"there is no {code(os.path.basename(layer.path))}, so Codex silently starts without it"
            advice = "check the name, or create the file"
            yield Finding(layer.document.source.span(), "warning", "ignored", message, advice)


@check("project-key-ignored", "warning", has_fix=True)
def project_key_ignored(setup: Setup) -> Iterator[Finding]:
    for layer in setup.layers:
        if layer.kind != "project":
            continue
        yield from _dropped_keys(layer)
        xaa = layer.settings.get("features", "use_xaa")
        if xaa and xaa.value is True and "use_xaa" in setup.release.table.features:
            finding = refusal("config", xaa.place, "a project may not turn `use_xaa` on", _MOVE_HOME)
            yield finding._replace(fix=builders.remove(layer, ("features", "use_xaa")), schema_dependent=True)


@check("project-untrusted", "warning")
def project_untrusted(setup: Setup) -> Iterator[Finding]:
    for layer in setup.all_layers:
        if setup.project and not layer.is_trusted:
            yield from _untrusted(layer, setup.project, setup)


@check("trust-entry-mismatch", "note")
def trust_entry_mismatch(setup: Setup) -> Iterator[Finding]:
    for file in config_files(setup):
        if setup.in_project(file.path):
            continue
        entries = file.root.table_at("projects")
        for key, entry in entries.items():
            meant = _meant_folder(key, setup)
            reason = _why_it_cannot_match(key, meant, setup)
            if reason is None or (meant != key and meant in entries):
                continue
            is_plain = meant != key and is_anchored(key) and "*" not in key
            advice = f"write {code(meant)}" if is_plain else "write each project's exact real path"
            message, cause = f"this entry matches no folder: {reason}", "these trust entries match no folder"
            yield Finding(entry.place, "note", "ignored", message, advice, cause=cause)


def _old_profiles(setup: Setup) -> Iterator[Finding]:
    if (selector := setup.config.get("profile")) and selector.string is not None:
        option = code(f"--profile {selector.string}")
        problem, advice = "the `profile` setting is no longer supported", f"delete it, and start Codex with {option}"
        layer = next(layer for layer in reversed(setup.layers) if layer.settings.get("profile"))
        fix = builders.remove(layer, ("profile",), still_holds=f"that profile's settings apply only with {option}")
        yield refusal("config", selector.place, problem, advice)._replace(fix=fix)
    for file in config_files(setup):
        for name, table in file.root.table_at("profiles").items():
            header = code(f"[{dotted(('profiles', name))}]")
            advice, fix = _to_own_file(file, name, setup)
            if name == setup.invocation.profile and not file.path.endswith(PROFILE_SUFFIX):
                finding = refusal("config", table.place, f"{header} clashes with {code('--profile ' + name)}", advice)
            else:
                message, cause = f"Codex no longer applies {header}", "Codex no longer applies `[profiles.NAME]` tables"
                finding = Finding(table.place, "warning", "ignored", message, advice, cause=cause)
            yield finding._replace(fix=fix)


def _to_own_file(file: ConfigFile, name: str, setup: Setup) -> tuple[str, Fix | None]:
    if not is_profile_name(name):
        return f"move its settings to a `NAME{PROFILE_SUFFIX}`; a name takes only letters, digits, `-` and `_`", None
    file_name, layer = name + PROFILE_SUFFIX, setup.layer_of(file.path)
    advice = f"move its settings to the top level of {code(file_name)} in the Codex home"
    if layer is None or layer.kind != "home" or not is_readable_name(name):  # a path is never masked
        return advice, None
    path = os.path.join(layer.folder, file_name)
    if setup.disk.exists(path):
        return f"{code(file_name)} has taken its place: move what that lacks into it, and delete this table", None
    return advice, builders.move_to_file(file, ("profiles", name), path, f"Move it to {code(file_name)}")


def _dropped_keys(layer: Layer) -> Iterator[Finding]:
    reasons = {tuple(path): "a project may not set it" for path in layer.refused} | _ONLY_FROM_OUTSIDE
    for path, reason in reasons.items():
        node = layer.document.root.get(*path)
        if node is None or node.value == {}:
            continue
        name, is_default = code(dotted(path)), node.plain() == _DEFAULTS.get(path[0])
        message = f"Codex ignores {name} here: {reason}"
        if is_default:
            fix = builders.remove(layer, path, evident=True)
            yield Finding(node.place, "note", "ignored", message, "delete it; it is the default anyway", fix=fix)
        else:
            fix = builders.remove(layer, path, still_holds=f"{name} counts only in the user's own config")
            advice, cause = (
                _ADVICE.get(path[0], _MOVE_HOME),
                "Codex takes these settings only from the user's own config",
            )
            yield Finding(node.place, "warning", "ignored", message, advice, fix=fix, cause=cause)


def _untrusted(layer: Layer, project: Project, setup: Setup) -> Iterator[Finding]:
    lost = listing(code(entry.name) for entry in setup.disk.entries(layer.folder) if entry.name in LAYER_CONTENTS)
    if not lost:
        return
    folder = os.path.dirname(layer.folder)
    if entry := project.trust_entry(folder):
        state, cause = "marked untrusted", related(entry, "its trust entry")
    else:
        state, cause = "not trusted", related(_near_miss(folder, project, setup), "this is not its exact real path")
    yield Finding(
        anchor(layer, setup),
        # Someone who checks a clone by name, or has marked it untrusted, knows.
        "warning" if entry is None and setup.invocation.is_here else "note",
        "dropped",
        f"this project is {state}, so Codex does not load its {lost}",
        help="start Codex here and answer its trust question, once you have read them",
        notes=("`codex exec` says nothing about it; the other findings here are for when it is trusted",),
        related=cause,
    )


def _near_miss(folder: str, project: Project, setup: Setup) -> Span | None:
    """The entry that looks most as if it trusted a folder: one for a folder above it, or spelt otherwise."""
    meant = {
        _meant_folder(key, setup).lower(): entry.place
        for key, entry in project.trust_entries.items()
        if entry.value_at("trust_level") == "trusted" and is_anchored(key)
    }
    around = [path for path in meant if is_within(folder.lower(), path)]
    return meant[max(around, key=len)] if around else None


def _meant_folder(key: str, setup: Setup) -> str:
    platform = setup.release.platform
    if platform is Platform.WINDOWS and re.match(r"(\\\\\?\\)?[A-Za-z]:[\\/]", key):
        key = normalise(key.removeprefix("\\\\?\\"), platform)
    if not setup.is_live or not platform.is_host or is_for_another_system(key, platform):
        return key
    return setup.disk.real(resolve(key, os.sep, setup.invocation.user_home, platform))


def _why_it_cannot_match(key: str, meant: str, setup: Setup) -> str | None:
    if key.startswith(("~", "$", "%")):
        return "`~` and variables are not expanded here"
    if not is_anchored(key):
        return "it is not an absolute path"
    if "*" in key:
        return "globs are not expanded"
    if re.search(r"[^:\\/][\\/]$|[\\/]\.\.?([\\/]|$)", key):
        return "it has a final slash, a `.` or a `..`"
    if trust_key(meant, setup.release.platform) != trust_key(key, setup.release.platform):
        return f"Codex compares the real path, {code(short_path(meant, setup))}"
    return None
