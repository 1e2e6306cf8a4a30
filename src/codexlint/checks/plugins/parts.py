"""Skills, hooks, servers and other parts that a plugin has and Codex does not load."""

import os
import posixpath
from collections.abc import Iterator

from codexlint.analysis.checked_plugins import checked_plugins
from codexlint.checks.plugins.findings import about, dropped
from codexlint.codex.disk import ancestors, is_within
from codexlint.codex.plugins.apps import app_errors
from codexlint.codex.plugins.markers import below
from codexlint.codex.plugins.parts import (
    DEFAULT_PATHS,
    Location,
    Part,
    Plugin,
    declaration,
    is_valid_path,
    locations,
    written_paths,
)
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.source import Source
from codexlint.syntax.tree import Node
from codexlint.wording import code

_NOUNS: dict[Part, str] = {"skills": "skills", "mcpServers": "MCP servers", "hooks": "hooks", "apps": "apps"}
_FORMS: dict[Part, str] = {
    "skills": "a `./` path, or a list of them",
    "mcpServers": "one `./` path, or the servers themselves",
    "hooks": "either `./` paths or objects, not both",
    "apps": "one `./` path",
}
_UNREAD_PLACES: dict[Part, tuple[str, ...]] = {
    "skills": (".codex-plugin/skills",),
    "mcpServers": ("mcp.json", ".mcp.json", ".codex-plugin/.mcp.json"),
    "hooks": ("hooks.json", "hooks/hooks.json", ".codex-plugin/hooks.json"),
    "apps": (),
}
_PORTABLE_ADVICE: dict[Part, str] = {
    "mcpServers": "move the servers to `mcp.json`, which needs its own `$schema` and a `type` on each",
    "hooks": 'give its `./` path in `extensions."com.openai".hooks`',
}
_MOST_PROMPTS = 3


@check("plugin-part-ignored", "warning", has_fix=True)
def plugin_part_ignored(setup: Setup) -> Iterator[Finding]:
    for plugin in checked_plugins(setup):
        for part in DEFAULT_PATHS:
            yield from about(plugin, _declared(plugin, part, setup))
            yield from about(plugin, _undeclared(plugin, part, setup))
        yield from about(
            plugin, dropped(app_errors(plugin, setup.disk), "warning", "Codex cannot use this plugin's apps")
        )
        if not plugin.is_installed:
            yield from about(plugin, _links(plugin, setup))
            yield from about(plugin, _interface(plugin))


def _declared(plugin: Plugin, part: Part, setup: Setup) -> Iterator[Finding]:
    node, paths, loaded = declaration(plugin, part), written_paths(plugin, part), locations(plugin, part)
    # A list that holds only the default path comes to the same thing.
    is_default = node is not None and [_folder_path(item, plugin) for item in node.array] == _paths(loaded)
    if node and not paths and not _is_inline(node, part) and not is_default:
        message = f"Codex silently ignores `{part}` in this form"
        yield Finding(node.span, "warning", "ignored", message, f"write {_FORMS[part]}", cause=message)
    read = set(_paths(loaded))
    for path in paths:
        if not is_valid_path(path.value) and _folder_path(path, plugin) not in read:
            yield _invalid_path(path)
    for location in loaded:
        is_there = setup.disk.is_folder(location.path) if part == "skills" else setup.disk.exists(location.path)
        if location.node and not is_there:
            yield _missing(location.node, location, part)


def _missing(path: Node, location: Location, part: Part) -> Finding:
    if location.name == DEFAULT_PATHS["skills"]:  # templates name it, whether or not there are any
        message = "this plugin has no `skills` folder, so it brings no skills"
        return Finding(path.span, "note", "ignored", message, "add the folder, or delete the key", cause=message)
    message = f"this path leads to no {_NOUNS[part]}, so none load from it"
    return Finding(path.span, "warning", "ignored", message, "paths start at the plugin's root", cause=message)


def _is_inline(node: Node, part: Part) -> bool:
    """Hooks of any other wrong shape are reported as hooks."""
    if part == "hooks":
        return node.type == "table" or {item.type for item in node.array} == {"table"}
    return part == "apps" or (part == "mcpServers" and node.type == "table")


def _folder_path(node: Node, plugin: Plugin) -> str:
    return below(plugin.folder, str(node.value))


def _paths(loaded: list[Location]) -> list[str]:
    return [location.path for location in loaded]


def _invalid_path(path: Node) -> Finding:
    message = "this is not a `./` path below the plugin's root, so Codex silently ignores it"
    meant = f"./{posixpath.normpath(path.value)}"
    is_fixable = is_valid_path(meant) and meant != "./." and not set(meant) & set("$:\\~")
    fix = at_node.replace(path, meant, evident=True) if is_fixable else None
    advice = "start it with `./`, name something within the plugin, and use no `..`"
    return Finding(path.span, "warning", "ignored", message, advice, fix=fix, cause=message)


def _undeclared(plugin: Plugin, part: Part, setup: Setup) -> Iterator[Finding]:
    """A part that is written where Codex does not look, in a plugin that then has none."""
    manifest, loaded = plugin.manifest, locations(plugin, part)
    if declaration(plugin, part) or any(map(setup.disk.exists, _paths(loaded))):
        return
    for key, node in manifest.fields.table.items() if not manifest.is_portable else ():
        if node.value and (guess := nearest(key, [part])) and guess.is_sure:
            message = f"Codex does not know this key, so these {_NOUNS[part]} do not load"
            yield Finding(node.place, "warning", "ignored", message, f"write `{part}`", fix=at_node.rename(node, part))
            return
    if part == "skills" and setup.disk.is_file(path := below(plugin.folder, "SKILL.md")):
        message = "Codex does not read a `SKILL.md` at a plugin's root, so this plugin brings no skills"
        yield Finding(Source(path).span(), "warning", "ignored", message, "move it to `skills/NAME/`", cause=message)
    for name in _UNREAD_PLACES[part]:
        if setup.disk.exists(path := below(plugin.folder, name)):
            reader = "a portable plugin" if manifest.is_portable else "a plugin"
            message = f"Codex does not read {code(name)} in {reader}, so these {_NOUNS[part]} do not load"
            advice = (manifest.is_portable and _PORTABLE_ADVICE.get(part)) or f"move it to `{DEFAULT_PATHS[part]}`"
            yield Finding(Source(path).span(), "warning", "ignored", message, advice, cause=message)
            return


def _links(plugin: Plugin, setup: Setup) -> Iterator[Finding]:
    for part, noun in _NOUNS.items():
        for location in locations(plugin, part):
            way = [
                path for path in ancestors(location.path) if is_within(path, plugin.folder) and path != plugin.folder
            ]
            links = [path for path in way if setup.disk.is_link(path)][-1:]
            if not links and part == "skills":
                links = [entry.path for entry in setup.disk.entries(location.path) if entry.is_link and entry.is_folder]
            for link in links:
                cause = f"installing a plugin leaves links out, so linked {noun} do not load"
                message = f"{code(os.path.relpath(link, plugin.folder))} is a link: {cause}"
                place = (location.node or plugin.manifest.root.get("name") or plugin.manifest.root).span
                yield Finding(place, "warning", "dropped", message, "replace the link with a copy", cause=cause)


def _interface(plugin: Plugin) -> Iterator[Finding]:
    interface = plugin.manifest.fields.get("interface")
    if interface is None:
        return
    if extra := interface.get("defaultPrompt", _MOST_PROMPTS):
        message = f"Codex shows only the first {_MOST_PROMPTS} default prompts"
        yield Finding(extra.span, "note", "ignored", message, "delete the others", cause=message)
    images = (*map(interface.get, ("composerIcon", "logo", "logoDark")), *interface.array_at("screenshots"))
    for image in images:
        if image and image.string and not is_valid_path(image.string):
            yield _invalid_path(image)._replace(severity="note", cause="Codex ignores these images")
