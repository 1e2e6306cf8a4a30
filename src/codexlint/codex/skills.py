"""Skills: which SKILL.md files Codex finds, which of them load, and which it offers to the model."""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.codex.disk import Disk, Entry, ancestors
from codexlint.codex.folders import list_below
from codexlint.codex.plugins.installed import enabled_plugins
from codexlint.codex.plugins.parts import Plugin, locations
from codexlint.codex.setup import Setup, derived
from codexlint.codex.skill_file import SkillFile, read_skill
from codexlint.codex.skill_metadata import read_metadata
from codexlint.syntax.source import ParseError, trim
from codexlint.syntax.tree import Node

FILE_NAME = "SKILL.md"
MAX_DEPTH = 6
SWITCHING_LAYERS = ("home", "profile", "overrides")
"""The layers whose `[[skills.config]]` counts."""

Miss = Literal["name", "link", "dangling", "depth"]


class Root(NamedTuple):
    """A folder that Codex searches for skills."""

    path: str
    plugin: Plugin | None = None


class Found(NamedTuple):
    root: Root
    files: list[SkillFile]
    errors: list[ParseError]
    unread: list[tuple[str, Miss]]  # files that were meant as skills


class Skill(NamedTuple):
    name: str  # a plugin's start with its name and a colon
    path: str
    is_offered: bool  # the model is told of it, and may use it unasked


@derived
def skill_roots(setup: Setup) -> list[Root]:
    """A project's skills load even when it is not trusted."""
    around = list(setup.project.folders) if setup.project else []
    if setup.is_live:
        around.append(setup.invocation.user_home)
    owners = [layer.folder for layer in setup.all_layers if layer.owns_folder]
    owners += [os.path.join(folder, ".agents") for folder in around]
    own = (Root(os.path.join(owner, "skills")) for owner in dict.fromkeys(owners))
    return [*own, *(root for plugin in enabled_plugins(setup) for root in plugin_roots(plugin))]


def plugin_roots(plugin: Plugin) -> list[Root]:
    return [Root(location.path, plugin) for location in locations(plugin, "skills")]


@derived
def loaded_skills(setup: Setup) -> list[Skill]:
    """Those that parse and that `[[skills.config]]` leaves on. Codex's bundled skills are left out."""
    disk, switches = setup.disk, list(_switches(setup))
    positions = {selector: index for index, (selector, _) in enumerate(switches)}
    is_listed = setup.config.value_at("skills", "include_instructions") is not False
    skills: dict[str, Skill] = {}
    for root in skill_roots(setup):
        for file in find_skills(root, disk).files:
            name, real, metadata = full_name(file, root), disk.real(file.path), read_metadata(file.path, disk)
            last = max(positions.get(("name", name), -1), positions.get(("path", real), -1))
            if (last < 0 or switches[last][1]) and not (metadata and metadata.is_for_other_products):
                skills.setdefault(
                    real, Skill(name, file.path, is_listed and not (metadata and metadata.hides_from_model))
                )
    return list(skills.values())


def full_name(file: SkillFile, root: Root) -> str:
    if root.plugin is None:
        return file.name
    written = root.plugin.manifest.root.value_at("name")
    return f"{written if trim(str(written or '')) else os.path.basename(root.plugin.folder)}:{file.name}"


def selector(entry: Node, setup: Setup) -> tuple[str, str] | None:
    """What an entry of `[[skills.config]]` selects by. It needs exactly one of the two keys."""
    name, path = entry.get("name"), entry.get("path")
    if name and not path:
        return "name", trim(str(name.value))
    return ("path", setup.disk.real(setup.resolve(path))) if path and not name else None


def _switches(setup: Setup) -> Iterator[tuple[tuple[str, str] | None, bool]]:
    """In order: the last that selects a skill decides."""
    for layer in setup.layers:
        for entry in layer.settings.array_at("skills", "config") if layer.kind in SWITCHING_LAYERS else ():
            yield selector(entry, setup), entry.value_at("enabled") is not False


def find_skills(root: Root, disk: Disk) -> Found:
    depths = range(1, 2) if root.plugin and root.plugin.manifest.is_portable else range(MAX_DEPTH + 1)

    def depth(entry: Entry) -> int:
        return entry.path.count(os.sep, len(root.path) + 1)

    def enters(folder: Entry) -> bool:
        # One level past Codex, to see what it just misses. Installed packages are not the user's to fix.
        return depth(folder) < depths.stop and not folder.name.startswith(".") and folder.name != "node_modules"

    listing = list_below(root.path, disk, enters)
    misses = {
        entry.path: _miss(entry, depth(entry) in depths)
        for entry in listing.files
        if re.fullmatch(r"(?i)skills?\.md(?:\.txt)?", entry.name) and (entry.is_file or entry.is_link)
    }
    paths = [path for path, miss in misses.items() if miss is None]
    read = [read_skill(path, disk) for path in paths]
    files = [one for one in read if isinstance(one, SkillFile)]
    found = Found(root, files, [*listing.errors, *(one for one in read if isinstance(one, ParseError))], [])
    # Whatever lies within a skill is its material, and a SKILLS.md beside the skills is their index.
    skill_folders = set(map(os.path.dirname, paths))
    for path, miss in misses.items():
        is_index = miss == "name" and not disk.head(path).startswith(b"---")
        if miss and not is_index and skill_folders.isdisjoint(ancestors(path)):
            found.unread.append((path, miss))
    for entry in listing.files:
        if entry.path in misses or depth(entry) > 1:
            continue
        if entry.is_dangling and depth(entry) == 0:
            found.unread.append((entry.path, "dangling"))
        elif skill_folders.isdisjoint(ancestors(entry.path)) and _reads_like_a_skill(entry, disk):
            found.unread.append((entry.path, "name"))
    return found


def _reads_like_a_skill(entry: Entry, disk: Disk) -> bool:
    is_candidate = entry.name.endswith(".md") and not re.match(r"(?i)_|readme|index|template", entry.name)
    return is_candidate and bool(re.match(rb"---\r?\nname:.*\ndescription:", disk.head(entry.path)))


def _miss(entry: Entry, is_within_reach: bool) -> Miss | None:
    if entry.name != FILE_NAME:
        return "name"
    if entry.is_link:
        return "link"
    return None if is_within_reach else "depth"
