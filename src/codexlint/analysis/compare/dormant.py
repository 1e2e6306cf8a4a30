"""Changes to what a file defines but does not use, such as a disabled server. One switch puts them in force."""

from collections.abc import Iterator

from codexlint.analysis.compare.change import Change
from codexlint.analysis.compare.directions import meaning_of
from codexlint.analysis.compare.settings import changes_between
from codexlint.analysis.snapshot.model import Settings
from codexlint.analysis.snapshot.settings import flatten
from codexlint.codex.config.origins import Key
from codexlint.codex.config.posture import selected_profiles
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import Node
from codexlint.wording import code, dotted

_DEFINITIONS = ("mcp_servers", "model_providers", "permissions", "plugins", "profiles")
_GRANTING_NOTHING = (None, False, "deny", "none", "read-only", "on-request")


def dormant_changes(before: Node, after: Node, setup: Setup) -> Iterator[Change]:
    """Between two versions of a config file. The selected permission profiles are left to the sandbox's comparison."""
    in_use = {("permissions", profile.key.text) for profile in selected_profiles(setup) if profile.key}
    for table in _DEFINITIONS:
        for name in {**before.table_at(table), **after.table_at(table)}:
            old, new = before.get(table, name), after.get(table, name)
            if (table, name) not in in_use and not (old and new and old.plain() == new.plain()):
                key = () if table == "profiles" else (table, name)  # a legacy profile holds top-level settings
                yield from _changes(_settings(old, setup, key), _settings(new, setup, key), key)


def ignored_changes(before: Node, after: Node, setup: Setup) -> Iterator[Change]:
    """What a project or an agent newly asks for, although this release of Codex does not take it from there."""
    path = after.span.path
    layer = next((layer for layer in setup.all_layers if layer.path == path), None)
    names = {key[0] for key in layer.refused} if layer else after.table.keys() - set(_DEFINITIONS)
    old, new = ({name: root.table[name] for name in names if name in root.table} for root in (before, after))
    sides = _settings(before.with_members(old), setup, ()), _settings(after.with_members(new), setup, ())
    return (change for change in _changes(*sides, ()) if not change.is_loss)


def _settings(table: Node | None, setup: Setup, key: Key) -> Settings:
    return flatten(table, setup, key) if table and table.type == "table" else {}


def _changes(before: Settings, after: Settings, table: Key) -> Iterator[Change]:
    yield from changes_between(before, after, table)
    # These are judged by their effect, which cannot be seen here.
    for key, new in after.items():
        is_changed = key not in before or before[key].value != new.value
        is_unjudged = meaning_of((*table, *key)).kind == "elsewhere" and key != ("enabled",)
        if is_changed and is_unjudged and new.value not in _GRANTING_NOTHING:
            yield Change("looser", f"{code(dotted((*table, *key)))} may grant more once it is in use", new.place)
