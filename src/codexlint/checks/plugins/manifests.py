"""Plugins that Codex will not install, or drops as a whole."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from codexlint.checks.plugins.findings import about, dropped
from codexlint.checks.support.findings import related
from codexlint.codex.plugins.installed import requested_plugins
from codexlint.codex.plugins.manifest import VERSION_PATTERN
from codexlint.codex.plugins.parts import Plugin
from codexlint.codex.plugins.shipped import shipped_plugins
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.registry import check
from codexlint.syntax.source import trim
from codexlint.wording import code

_REFUSED = "Codex will not install this plugin"


@check("plugin-dropped", "error", has_fix=True)
def plugin_dropped(setup: Setup) -> Iterator[Finding]:
    for request in requested_plugins(setup):
        if request.manifest:
            yield from dropped(request.manifest.errors, "error", "Codex silently drops this whole plugin")
    entries = Counter(plugin.folder for plugin in shipped_plugins(setup))
    for plugin in shipped_plugins(setup):
        yield from about(plugin, dropped(plugin.manifest.errors, "error", _REFUSED))
        other_name = _other_name(plugin, is_listed_once=entries[plugin.folder] == 1)
        yield from about(plugin, filter(None, (other_name, _bad_version(plugin), _link(plugin, setup))))


def _other_name(plugin: Plugin, *, is_listed_once: bool) -> Finding | None:
    manifest, listed = plugin.manifest, plugin.entry.get("name")
    if plugin.entry is manifest.root or listed is None or manifest.errors:
        return None
    name = manifest.root.get("name")
    actual = name.value if name and not name.is_blank else os.path.basename(plugin.folder)
    if actual == listed.value:
        return None
    if name is None:
        message = f"this plugin has no `name`, and its folder has another, so {_REFUSED}"
        return Finding(listed.span, "error", "dropped", message, f"put {code(listed.value)} as `name` in its manifest")
    message = f"the marketplace calls this plugin {code(listed.value)}, so {_REFUSED}"
    finding = Finding(name.span, "error", "dropped", message, "use one name in both files")
    fix = at_node.replace(name, listed.value) if is_listed_once else None  # it would break another entry
    return finding._replace(related=related(listed, "listed here"), fix=fix)


def _bad_version(plugin: Plugin) -> Finding | None:
    version = plugin.manifest.root.get("version")
    if version is None or version.string is None or plugin.manifest.is_portable:
        return None
    if re.fullmatch(VERSION_PATTERN, trim(version.string)):
        return None
    message = f"this `version` cannot name a folder in the cache, so {_REFUSED}"
    return Finding(version.span, "error", "dropped", message, "use only ASCII letters, digits and `.+_-`")


def _link(plugin: Plugin, setup: Setup) -> Finding | None:
    source = plugin.manifest.document.source
    if plugin.entry is plugin.manifest.root and plugin.entry.get("source"):
        return None  # the marketplace's entry is the manifest
    if not any(setup.disk.is_link(path) for path in {source.path, os.path.dirname(source.path)} - {plugin.folder}):
        return None
    message = f"the manifest is reached through a link, so {_REFUSED}"
    return Finding(source.span(), "error", "dropped", message, "replace the link with a copy")
