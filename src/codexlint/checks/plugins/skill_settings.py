"""Settings for skills that Codex silently ignores: in agents/openai.yaml, in SKILL.md and in `[[skills.config]]`."""

import os
import posixpath
import re
from collections.abc import Iterator

from codexlint.analysis.checked_plugins import checked_skills
from codexlint.checks.plugins.findings import about, dropped
from codexlint.codex.config.layers import Layer
from codexlint.codex.disk import is_within
from codexlint.codex.plugins.markers import below
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.setup import Setup, derived
from codexlint.codex.skill_file import SkillFile
from codexlint.codex.skill_metadata import Metadata, metadata_path, read_metadata
from codexlint.codex.skills import FILE_NAME, loaded_skills, selector
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Source, Span
from codexlint.syntax.tree import Node
from codexlint.wording import code

_POLICY = "allow_implicit_invocation"
_STILL_OFFERED = "the model may still use this skill unasked"
_WRITE_POLICY = f"write `policy: {{{_POLICY}: false}}` in the skill's `agents/openai.yaml`"
_UNREAD_NAMES = ("agents/openai.yml", "openai.yaml")
_LONGEST = {"display_name": 64, "short_description": 1024, "default_prompt": 1024}


@check("skill-metadata-ignored", "warning", has_fix=True)
def skill_metadata_ignored(setup: Setup) -> Iterator[Finding]:
    for found in checked_skills(setup):
        plugin = found.root.plugin
        for skill in found.files:
            findings = _metadata_findings(skill, plugin, setup)
            # How its skills are shown and offered is the author's choice, and no loss to the user of a plugin.
            is_installed = plugin is not None and plugin.is_installed
            yield from about(plugin, (one._replace(audit=is_installed) for one in findings))


@check("skill-config-ignored", "warning", has_fix=True)
def skill_config_ignored(setup: Setup) -> Iterator[Finding]:
    for layer in setup.layers:
        for index, entry in enumerate(layer.settings.array_at("skills", "config")):
            if entry.type == "table":
                yield from _config_findings(entry, index, layer, setup)


def _metadata_findings(skill: SkillFile, plugin: Plugin | None, setup: Setup) -> Iterator[Finding]:
    metadata = read_metadata(skill.path, setup.disk)
    if metadata is None:
        findings = list(_unread_files(skill, setup))
    else:
        findings = [*_refusals(metadata), *_misplaced_policy(metadata), *_incomplete_tools(metadata)]
        yield from _dropped_fields(metadata, skill, plugin)
    yield from findings
    is_reported = any(finding.severity != "note" for finding in findings)
    if not is_reported and not (metadata and metadata.document.root.get("policy", _POLICY)):
        for field in skill.fields:
            if field.name == "disable-model-invocation" and field.text == "true":
                message = f"Codex ignores `{field.name}`, so {_STILL_OFFERED}"
                fix = _add_policy(skill, metadata)
                yield Finding(field.line, "warning", "ignored", message, _WRITE_POLICY, fix=fix, cause=message)


def _add_policy(skill: SkillFile, metadata: Metadata | None) -> Fix | None:
    title, policy = "Turn off implicit invocation in agents/openai.yaml", f"policy:\n  {_POLICY}: false\n"
    if metadata is None:
        return builders.create_file(metadata_path(skill.path), policy, title)
    source, keys = metadata.document.source, [node.place for node in metadata.document.root.table.values()]
    if not keys or source.position(keys[0].start)[1] > 1 or "policy" in source.text:
        return None  # only a plain block of other keys takes one more at its top
    return builders.replace_text(source.span(keys[0].start), policy.replace("\n", source.newline), title)


def _unread_files(skill: SkillFile, setup: Setup) -> Iterator[Finding]:
    for name in _UNREAD_NAMES:
        if setup.disk.is_file(path := below(os.path.dirname(skill.path), name)):
            message, advice = f"Codex does not read a skill's `{name}`", "move it to `agents/openai.yaml`"
            is_cosmetic = not re.search(r"(?i)policy|invocation|dependencies", setup.disk.text(path))
            yield Finding(Source(path).span(), "note" if is_cosmetic else "warning", "ignored", message, advice)


def _refusals(metadata: Metadata) -> Iterator[Finding]:
    text, cost = metadata.document.source.text, "Codex silently ignores this whole file"
    if re.search(rf"""{_POLICY}\W+(?i:false|no|off|0)""", text):
        cost += f", and {_STILL_OFFERED}"
    policy = metadata.document.root.get("policy", _POLICY)
    for finding in dropped(metadata.errors, "warning", cost):
        if policy and finding.span == policy.span and str(policy.value).lower() in ("false", "no", "off"):
            yield finding._replace(fix=builders.replace_text(policy.span, "false", "Write `false`", evident=True))
        else:
            yield finding


def _misplaced_policy(metadata: Metadata) -> Iterator[Finding]:
    root = metadata.document.root
    for table in (root, *root.table.values()) if root.get("policy", _POLICY) is None else ():
        for name, node in table.table.items():
            if re.sub(r"[-_]", "", name).lower() == _POLICY.replace("_", "") and node.value is False:
                message = f"Codex does not know this key here, so {_STILL_OFFERED}"
                yield Finding(node.place, "warning", "ignored", message, _WRITE_POLICY, cause=message)


def _incomplete_tools(metadata: Metadata) -> Iterator[Finding]:
    for tool in metadata.document.root.array_at("dependencies", "tools"):
        if tool.table and any(tool.value_at(key) in (None, "") for key in ("type", "value")):
            message = "a tool needs both `type` and `value`, so Codex ignores this dependency"
            yield Finding(
                next(iter(tool.table.values())).place, "warning", "ignored", message, "add them", cause=message
            )


def _dropped_fields(metadata: Metadata, skill: SkillFile, plugin: Plugin | None) -> Iterator[Finding]:
    def note(span: Span, problem: str, advice: str) -> Finding:
        message = f"{problem}, so Codex ignores it"
        return Finding(span, "note", "ignored", message, advice, cause=message)

    for name, node in metadata.document.root.table_at("interface").items() if not metadata.errors else ():
        text = " ".join((node.string or "").split())
        if len(text) > _LONGEST.get(name, len(text)):
            yield note(node.span, f"`{name}` is longer than {_LONGEST[name]:,} characters", "shorten it")
        elif name == "brand_color" and text and not re.fullmatch(r"#[0-9A-Fa-f]{6}", text):
            yield note(node.span, "this is not a colour of six hex digits", 'write it like `"#3366CC"`')
        elif name in ("icon_small", "icon_large") and text and not _is_asset(text, skill, plugin):
            yield note(node.span, "this icon is not under `assets/`", "move it there")


def _is_asset(written: str, skill: SkillFile, plugin: Plugin | None) -> bool:
    """A plugin's skills may share the plugin's own assets."""
    if ".." not in written.split("/"):
        return posixpath.normpath(written).startswith("assets/")
    icon = below(os.path.dirname(skill.path), written)
    return plugin is not None and icon.startswith(os.path.join(plugin.folder, "assets", ""))


def _config_findings(entry: Node, index: int, layer: Layer, setup: Setup) -> Iterator[Finding]:
    is_off, chosen, path = entry.value_at("enabled") is False, selector(entry, setup), entry.get("path")
    place = next(iter(entry.table.values()), entry).place
    if layer.kind in ("project", "system"):
        message = f"Codex ignores `[[skills.config]]` in a {layer.kind}'s config"
        message += ", so this skill stays on" if is_off else ""
        advice = "move it to the user's own config.toml" if is_off else "delete it: skills load from `.agents/skills`"
        fix = builders.remove(layer, ("skills", "config", index), still_holds="the skill stays on" if is_off else "")
        yield Finding(place, "warning" if is_off else "note", "ignored", message, advice, fix=fix, cause=message)
    elif not is_off and path and chosen and _is_out_of_reach(chosen[1], setup):
        message = "this only switches a skill that Codex has found, and it does not look for skills there"
        yield Finding(
            path.span, "warning", "ignored", message, "link its folder into `~/.agents/skills`", cause=message
        )
    elif is_off and chosen is None:
        message = "an entry needs either `name` or `path`, and not both, so this one turns no skill off"
        yield Finding(place, "warning", "ignored", message, "give one of the two", cause=message)
    elif is_off and path and path.string and not path.string.endswith(FILE_NAME):
        meant = posixpath.join(path.string, FILE_NAME)
        message = f"`path` must name the `{FILE_NAME}` itself, so this skill stays on"
        fix = builders.set_value(layer, ("skills", "config", index, "path"), meant, evident=True)
        yield Finding(path.span, "warning", "ignored", message, f"write {code(meant)}", fix=fix, cause=message)
    elif is_off and chosen and chosen[0] == "name" and (full := _plugin_skills_left_on(setup).get(chosen[1])):
        message = f"a plugin's skill is named with its plugin, so {code(full)} stays on"
        fix = builders.set_value(layer, ("skills", "config", index, "name"), full)
        yield Finding(entry.table["name"].span, "warning", "ignored", message, f"write {code(full)}", fix=fix)


def _is_out_of_reach(path: str, setup: Setup) -> bool:
    """Another project's skills are found when Codex starts there."""
    if not setup.is_live or not setup.disk.exists(path) or re.search(r"[\\/]\.(?:agents|codex)[\\/]", path):
        return False
    is_in_home = is_within(path, setup.disk.real(setup.invocation.codex_home or path))
    return not is_in_home and _found_paths(setup).isdisjoint((path, os.path.join(path, FILE_NAME)))


@derived
def _found_paths(setup: Setup) -> set[str]:
    return {setup.disk.real(skill.path) for skill in loaded_skills(setup)}


@derived
def _plugin_skills_left_on(setup: Setup) -> dict[str, str]:
    """By the name without the plugin's, where no skill of the user's or the project's has that name."""
    own = {file.name for found in checked_skills(setup) if not found.root.plugin for file in found.files}
    names = (skill.name for skill in loaded_skills(setup) if ":" in skill.name)
    return {short: name for name in names if (short := name.partition(":")[2]) not in own}
