"""Keys that Codex does not know, or no longer knows."""

from collections.abc import Iterator

from codexlint.checks.config.key_advice import Unknown, migration, suggestion
from codexlint.checks.support.files import checked_files
from codexlint.checks.support.findings import refusal
from codexlint.checks.support.suggestion_limit import with_suggestions
from codexlint.codex.config.config_file import is_certain, refuses
from codexlint.codex.history import older_tables
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.wording import code, dotted

_FLAT_HANDLER_KEYS = {"type", "timeout", "async", "statusMessage", "onFailure"}
_OLD_NETWORK_TABLE = ("permissions", "network")


@check("unknown-key", "warning", has_fix=True)
def unknown_key(setup: Setup) -> Iterator[Finding]:
    for key, should_suggest in with_suggestions(key for key, removal in _unknown_keys(setup) if removal is None):
        advice, fix = suggestion(key, setup) if should_suggest else ("", None)
        yield _finding(key, _what_it_is_not(key), setup)._replace(help=advice, fix=fix)
    yield from _old_network_tables(setup)


@check("removed-setting", "warning", has_fix=True)
def removed_setting(setup: Setup) -> Iterator[Finding]:
    for key, removal in _unknown_keys(setup):
        if removal is not None:
            advice, fix = migration(key, removal, setup)
            finding = _finding(key, f"{code(dotted(key.path))} is no longer a setting", setup)
            if finding.effect == "ignored" and _restates_a_default(key, removal.get("renamed", ""), setup):
                finding = finding._replace(severity="note")
            yield finding._replace(help=advice, fix=fix)


def _restates_a_default(key: Unknown, successor: str, setup: Setup) -> bool:
    table, _, name = successor.partition(".")
    feature = setup.release.table.features.get(name) if table == "features" else None
    is_unset = setup.config.get(table, name) is None
    return feature is not None and is_unset and key.node.value is feature.default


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
        unknown = [one for one in file.mismatches if one.kind == "unknown" and one.path[:-1] == _OLD_NETWORK_TABLE]
        if unknown and (table := file.root.get(*_OLD_NETWORK_TABLE)):
            message = "Codex takes `[permissions.network]` for a profile called `network`, and ignores these settings"
            advice = "move them to `[permissions.NAME.network]`, and select that profile with `default_permissions`"
            paths = [_OLD_NETWORK_TABLE] if len(unknown) == len(table.table) else [one.path for one in unknown]
            removals = (builders.remove(file, path) for path in paths)
            fix = builders.combine("Delete them", *removals, still_holds="these network settings are not in force")
            yield Finding(table.place, "warning", "ignored", message, advice, fix=fix, schema_dependent=True)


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
    severity: Severity = "note" if key.is_label or key.hint("needless") else "warning"
    return Finding(node.place, severity, "ignored", f"{problem}, so Codex {fate}", schema_dependent=True)


def _what_it_is_not(key: Unknown) -> str:
    name = code(key.name)
    if key.hook_level == "event":
        return f"{name} is not a hook event"
    if key.hook_level:
        return f"{name} is not a field of a hook {key.hook_level}"
    if len(key.path) > 1:
        return f"{name} is not a key of {code(f'[{dotted(key.path[:-1])}]')}"
    return f"{name} is not a setting" if key.file.role == "config" else f"{name} is not a key of {key.file.role} files"
