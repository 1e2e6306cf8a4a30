"""Keys that Codex does not know, or no longer knows."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from codexlint import catalogue
from codexlint.checks.support.files import checked_files
from codexlint.checks.support.findings import refusal
from codexlint.checks.support.suggestion_limit import with_suggestions
from codexlint.codex.config.config_file import ConfigFile, is_certain, refuses
from codexlint.codex.config.schema import Mismatch, fits_pattern, schema_at
from codexlint.codex.history import newer_tables, older_tables
from codexlint.codex.hooks.events import EVENTS
from codexlint.codex.release import Table
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.spelling import Guess, nearest
from codexlint.syntax.tree import KeyPath
from codexlint.wording import code, dotted

_FLAT_HANDLER_KEYS = {"type", "timeout", "async", "statusMessage", "onFailure"}
_HOOK_LEVELS = {2: "event", 4: "group", 6: "handler"}  # by the length of a key's path
_OLD_NETWORK_TABLE = ("permissions", "network")


class Unknown(NamedTuple):
    file: ConfigFile
    mismatch: Mismatch

    @property
    def path(self) -> KeyPath:
        return self.mismatch.path

    @property
    def name(self) -> str:
        return str(self.path[-1])

    @property
    def hook_level(self) -> str | None:
        """Whether it stands where an event does, or a field of a group or of a handler."""
        is_state = len(self.path) > 2 and self.path[1] == "state"
        return _HOOK_LEVELS.get(len(self.path)) if self.path[0] == "hooks" and not is_state else None

    def hint(self, section: str) -> Any:
        """The entry of `keys.toml` for this key. Those for agent files only start with `agent.`."""
        for pattern, entry in _hints(section).get(self.name, ()):
            if fits_pattern(self.path, pattern.removeprefix("agent.") if self.file.role == "agent" else pattern):
                return entry
        return None

    def is_known_to(self, table: Table) -> bool:
        parent = schema_at(table.root, self.path[:-1])
        if parent is None or self.file.role == "requirements":
            return False
        return any(self.name in schema.keys for schema in (parent, *parent.variants.values()))


@check("unknown-key", "warning", has_fix=True)
def unknown_key(setup: Setup) -> Iterator[Finding]:
    for key, should_suggest in with_suggestions(key for key, removal in _unknown_keys(setup) if removal is None):
        advice, fix = _suggestion(key, setup) if should_suggest else ("", None)
        yield _finding(key, _what_it_is_not(key), setup)._replace(help=advice, fix=fix)
    yield from _old_network_tables(setup)


@check("removed-setting", "warning", has_fix=True)
def removed_setting(setup: Setup) -> Iterator[Finding]:
    for key, removal in _unknown_keys(setup):
        if removal is not None:
            advice, fix = _migration(key, removal)
            finding = _finding(key, f"{code(dotted(key.path))} is no longer a setting", setup)
            yield finding._replace(help=advice, fix=fix)


@derived
def _unknown_keys(setup: Setup) -> list[tuple[Unknown, dict[str, str] | None]]:
    """Each with what `keys.toml` says of its removal, if Codex once had it."""
    keys = [
        Unknown(file, found) for file in checked_files(setup) for found in file.mismatches if found.kind == "unknown"
    ]
    return [(key, _removal(key, setup)) for key in keys if _is_surely_unknown(key) and not _shares_a_cause(key)]


def _is_surely_unknown(key: Unknown) -> bool:
    if is_certain(key.mismatch):
        return True
    guess = nearest(key.name, key.mismatch.schema.keys)
    return guess is not None and guess.is_sure


def _shares_a_cause(key: Unknown) -> bool:
    """A handler written straight into its group is reported at its `command`, and an old layout at its header."""
    if key.hook_level == "group" and key.name in _FLAT_HANDLER_KEYS:
        return key.file.root.get(*key.path[:-1], "command") is not None
    return key.path[:-1] == _OLD_NETWORK_TABLE


def _old_network_tables(setup: Setup) -> Iterator[Finding]:
    for file in checked_files(setup):
        table = file.root.get(*_OLD_NETWORK_TABLE)
        if table and any(
            found.kind == "unknown" and found.path[:-1] == _OLD_NETWORK_TABLE for found in file.mismatches
        ):
            message = "Codex takes `[permissions.network]` for a profile called `network`, and ignores these settings"
            advice = "move them to `[permissions.NAME.network]`, and select that profile with `default_permissions`"
            yield Finding(table.place, "warning", "ignored", message, advice, schema_dependent=True)


def _removal(key: Unknown, setup: Setup) -> dict[str, str] | None:
    if key.file.role not in ("config", "agent"):
        return None
    listed: dict[str, str] | None = key.hint("removed")
    if listed is None and any(map(key.is_known_to, older_tables(setup.release))):
        return {}
    return listed


def _finding(key: Unknown, problem: str, setup: Setup) -> Finding:
    node = key.mismatch.node
    if refuses(key.mismatch):
        return refusal(key.file.role, node.place, problem)._replace(schema_dependent=True)
    if key.hook_level == "event" and node.type == "array":
        is_guard = "pre" in key.name.lower() and "tool" in key.name.lower()
        message = f"{problem}, so its hooks never run"
        return Finding(node.place, "error" if is_guard else "warning", "ignored", message, schema_dependent=True)
    if key.hook_level == "group" and key.name == "command":
        return Finding(node.place, "error", "ignored", "this handler is not in a `hooks` list, so it never runs")
    is_told = key.mismatch.schema.unknown == "warned" and key.file.role != "agent"
    fate = "ignores it" if is_told and setup.release.has("unknown_key_warning") else "ignores it silently"
    return Finding(node.place, "warning", "ignored", f"{problem}, so Codex {fate}", schema_dependent=True)


def _what_it_is_not(key: Unknown) -> str:
    name = code(key.name)
    if key.hook_level == "event":
        return f"{name} is not a hook event"
    if key.hook_level:
        return f"{name} is not a field of a hook {key.hook_level}"
    if len(key.path) > 1:
        return f"{name} is not a key of {code(f'[{dotted(key.path[:-1])}]')}"
    return f"{name} is not a setting" if key.file.role == "config" else f"{name} is not a key of {key.file.role} files"


def _migration(key: Unknown, removal: dict[str, str]) -> tuple[str, Fix | None]:
    if successor := removal.get("renamed"):
        return f"it is now `{successor}`", builders.rename(key.file, key.path, successor, evident=True)
    if advice := removal.get("advice"):
        return advice, builders.remove(key.file, key.path)
    return "delete it", builders.remove(key.file, key.path, evident=True)


def _suggestion(key: Unknown, setup: Setup) -> tuple[str, Fix | None]:
    if later := next(filter(key.is_known_to, newer_tables(setup.release)), None):
        return f"Codex {later.version} knows it: upgrade, or delete it", None
    if reason := key.hint("needless"):
        return f"delete it: {reason}", builders.remove(key.file, key.path, evident=True)
    if key.file.role == "hooks" and (advice := key.hint("json_advice")):
        return advice, None
    if advice := key.hint("advice"):
        return advice, None
    if key.file.role == "hooks" and any(event.name == key.name for event in EVENTS):
        return 'wrap the events in `{"hooks": {...}}`', None
    renamed = key.hint("renamed")
    guess = Guess(renamed, is_sure=True) if renamed else nearest(key.name, key.mismatch.schema.keys)
    if guess and guess.is_sure:
        return _did_you_mean(key, guess)
    if owner := _owner(key):
        return f"it belongs under `[{owner}]`", None
    if guess:
        return _did_you_mean(key, guess)
    return "delete it" if key.file.role == "hooks" else "delete it, or make it a comment", None


def _did_you_mean(key: Unknown, guess: Guess) -> tuple[str, Fix | None]:
    return f"did you mean `{guess.word}`?", builders.rename(key.file, key.path, guess.word, evident=guess.is_sure)


def _owner(key: Unknown) -> str | None:
    """The one top-level table that has a key of this name."""
    if key.file.role != "config":
        return None
    owners = [name for name, schema in key.file.schema.keys.items() if key.name in schema.keys]
    return owners[0] if len(owners) == 1 else None


@cache
def _hints(section: str) -> dict[str, list[tuple[str, Any]]]:
    """A section of `keys.toml`, by the last name of each path."""
    by_name: dict[str, list[tuple[str, Any]]] = {}
    for pattern, entry in catalogue.table("keys")[section].items():
        by_name.setdefault(pattern.rpartition(".")[2], []).append((pattern, entry))
    return by_name
