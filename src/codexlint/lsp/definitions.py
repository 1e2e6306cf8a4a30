"""The names that a value can refer to, and where each is defined."""

import os
import re
from collections.abc import Iterator

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.codex.config.constraints import REQUIRED_FILES
from codexlint.codex.config.layers import PROFILE_SUFFIX, profile_names
from codexlint.codex.paths import resolve
from codexlint.codex.plugins.markers import CODEX_MANIFEST, below
from codexlint.codex.setup import Setup
from codexlint.lsp.formats import CONFIG
from codexlint.lsp.position import Position
from codexlint.syntax.outline import Word
from codexlint.syntax.source import Source, Span

_REFERENCES = {  # a key, and the table whose names it takes
    "default_permissions": "permissions",
    "hooks.*.hooks.server": "mcp_servers",
    "model_provider": "model_providers",
    "oss_provider": "model_providers",
    "permissions.*.extends": "permissions",
    "profile": "profiles",
    "profiles.*.model_provider": "model_providers",
}
_FILE_SETTINGS = (*REQUIRED_FILES, "agents.*.config_file", "skills.config.path")
_COMMAND_WORDS = ("notify", "mcp_servers.*.command", "mcp_servers.*.args")  # a relative one depends on the session


def defined_names(pattern: str, position: Position) -> dict[str, list[Span]]:
    """The user's own names that a key may take, each with its definitions, highest layer first."""
    setup = position.setup
    names: dict[str, list[Span]] = {}
    if table := _REFERENCES.get(pattern):
        for layer in reversed(setup.layers):
            for name, node in layer.settings.table_at(table).items():
                names.setdefault(name, []).append(node.place)
        for name, span in position.names_written((table,)).items():
            names.setdefault(name, [span])
    if pattern == "profile" and (home := setup.invocation.codex_home):
        for name in profile_names(home, setup.disk):
            names.setdefault(name, []).append(Source(os.path.join(home, name + PROFILE_SUFFIX)).span())
    return names


def definitions(position: Position) -> list[Span]:
    """For a value, what it names. For a key, the same key in the other layers."""
    word, setup = position.word, position.setup
    key = position.key(word.path)
    if key is None:
        return []
    if word.kind != "value":
        return _in_other_layers(position) if position.format is CONFIG else []
    is_of_plugin = position.format.name in ("manifest", "marketplace")
    paths = _plugin_files(word) if is_of_plugin else _files_named(key.pattern, word, setup)
    files = [Source(path).span() for path in paths if setup.disk.is_file(path)]
    return files or defined_names(key.pattern, position).get(word.text, [])


def _files_named(pattern: str, word: Word, setup: Setup) -> Iterator[str]:
    if pattern in _FILE_SETTINGS or (pattern in _COMMAND_WORDS and os.path.isabs(word.text)):
        yield resolve(word.text, os.path.dirname(word.span.path), setup.invocation.user_home, setup.release.platform)
    elif pattern == "hooks.*.hooks.command":
        for resolved in resolved_commands(setup).values():
            handler = resolved.hook.node
            if handler.span.path == word.span.path and handler.value_at("command") == word.text:
                yield from resolved.scripts


def _plugin_files(word: Word) -> list[str]:
    """Paths start above the hidden folder that the file is in. One that names a plugin leads to its manifest."""
    root = re.sub(r"[\\/](?:\.\w+-plugin|\.agents[\\/]plugins)$", "", os.path.dirname(word.span.path))
    path = below(root, word.text)
    return [path, below(path, CODEX_MANIFEST)] if word.text.startswith("./") else []


def _in_other_layers(position: Position) -> list[Span]:
    word = position.word
    nodes = (layer.settings.get(*word.path) for setup in position.setups for layer in reversed(setup.layers))
    places = (node.place for node in nodes if node and node.span.source.is_file and node.span.path != word.span.path)
    return list(dict.fromkeys(places))
