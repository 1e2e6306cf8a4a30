"""Changes to settings, judged by the catalogue's table of directions."""

import json
from collections.abc import Iterator
from typing import Any

from codexlint import catalogue
from codexlint.analysis.compare.change import Change, paired
from codexlint.analysis.compare.directions import meaning_of
from codexlint.analysis.snapshot import Snapshot
from codexlint.analysis.snapshot.model import InForce, Settings
from codexlint.codex.config.origins import Key
from codexlint.codex.release import releases_for
from codexlint.redaction import redact_value
from codexlint.wording import code, dotted

_NOT_SET = InForce(None)
_LONGEST_VALUE = 200  # of a harmless setting; any other is shown whole


def setting_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    yield from changes_between(*with_feature_defaults(before.settings, after.settings, before, after))
    if not after.has_home:
        yield from _undoing_defaults(before, after)
        yield from _disabled_plugins(before, after)
        yield from _users_profiles(before, after)


def _undoing_defaults(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for name, value in catalogue.table("directions")["undoing_defaults"].items():
        key = tuple(name.split("."))
        if key not in before.settings and (new := after.settings.get(key)) and new.value == value:
            message = f"{code(name)} is {shown(key, value)}, in place of any stricter value that a user has set"
            yield Change("looser", message, new.place, kind=name)


def _disabled_plugins(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for key, new in after.settings.items():
        is_off = key[0] == "plugins" and key[2:] == ("enabled",) and new.value is False
        if is_off and key not in before.settings:
            message = f"the plugin {code(key[1])} is off, with any guard that a user has from it"
            yield Change("looser", message, new.place, kind="plugin off")


def _users_profiles(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    """What a project adds to a permission profile that it does not select. The sandbox's comparison cannot see it."""
    for key, new in after.settings.items():
        is_unseen = key[0] == "permissions" and key[1:2] != ("selected",) and meaning_of(key).kind == "elsewhere"
        if is_unseen and new.value not in (before.value(*key), False, "deny", "none", ":read-only"):
            message = f"`{dotted(key)}` is {shown(key, new.value)}, for any user who selects that profile"
            yield Change("looser", message, new.place, kind="profile")


def with_feature_defaults(old: Settings, new: Settings, before: Snapshot, after: Snapshot) -> tuple[Settings, Settings]:
    """Each side with its release's default for every flag that may differ."""
    tables = [releases_for(side.version, side.platform)[0].table.features for side in (before, after)]
    names = {key[1] for key in (*old, *new) if key[0] == "features" and len(key) == 2}
    if tables[0] is not tables[1]:
        shared = (name for name in tables[0].keys() & tables[1].keys() if tables[1][name].stage != "removed")
        names.update(name for name in shared if meaning_of(("features", name)).kind != "neutral")
    defaults: list[Settings] = [
        {("features", name): InForce(name in table and table[name].default) for name in sorted(names)}
        for table in tables
    ]
    return defaults[0] | old, defaults[1] | new


def changes_between(before: Settings, after: Settings, table: Key = ()) -> Iterator[Change]:
    """`table` is the key below which both sides lie."""
    for key, old, new in paired(before, after):
        old, new = old or _NOT_SET, new or _NOT_SET
        if old.value != new.value and (change := _change((*table, *key), old, new)):
            yield change


def _change(key: Key, old: InForce, new: InForce) -> Change | None:
    meaning = meaning_of(key)
    direction = meaning.direction(key, old.value, new.value)
    if direction is None:
        return None
    # The key is never cut: the end of a long one, such as a tool's name, says what has changed.
    message = f"`{dotted(key)}` is {'no longer set' if new.value is None else shown(key, new.value)}"
    if direction == "looser" and new.value is not None:
        message += f", {meaning.effect or 'and codexlint cannot tell that this is harmless'}"
    return Change(
        direction,
        message,
        new.place or old.place,
        notes=() if old.value is None else (f"it was {shown(key, old.value)}",),
        replaces=new.place and old.place,
        kind=".".join(key),
        is_loss=old.place is not None and new.place is None,
        runs_code=meaning.runs_code,
    )


def shown(key: Key, value: Any) -> str:
    if (length := len(json.dumps(value, ensure_ascii=False))) > _LONGEST_VALUE and meaning_of(key).kind == "neutral":
        return f"a text of {length:,} characters"
    return f"`{json.dumps(redact_value(key, value), ensure_ascii=False)}`"
