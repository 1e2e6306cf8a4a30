"""Which way each setting points: the catalogue's `directions.toml`, which describes its fields."""

import re
from functools import cache
from typing import Any, NamedTuple

from codexlint import catalogue
from codexlint.analysis.compare.change import Direction, towards
from codexlint.codex.config.origins import Key


class Meaning(NamedTuple):
    kind: str = "unknown"
    effect: str = ""
    order: tuple[Any, ...] = ()
    default: Any = None
    runs_code: bool = False

    def direction(self, key: Key, old: Any, new: Any) -> Direction | None:
        """Either value may be None for "not set". The result is None if the effect is the same."""
        old, new = (self.default if value is None else value for value in (old, new))
        if old == new or self.kind == "elsewhere":
            return None
        if self.kind == "neutral" or (self.kind == "variable" and _is_inert(key[-1], old, new)):
            return "neutral"
        if self.kind == "ordered" and old in self.order and new in self.order:
            return towards(is_looser=self.order.index(new) > self.order.index(old))
        if self.kind == "grant" and new is None:
            return "stricter"
        if self.kind in ("limit", "only") and None in (old, new):
            return towards(is_looser=new is None)
        if self.kind in ("only", "except") and isinstance(old, list) and isinstance(new, list):
            return _list_direction(old, new) if self.kind == "only" else _list_direction(new, old)
        return "looser"


def meaning_of(key: Key) -> Meaning:
    """The entry that names the most of a key wins, and a name beats `*`."""
    found, tables = Meaning(), [_tree()]
    for step in key:
        tables = [table[name] for table in tables for name in (step, "*") if name in table]
        found = next((table[None] for table in tables if None in table), found)
    return _as_requirement(meaning_of(key[1:])) if found.kind == "unknown" and key[:1] == ("requirements",) else found


def _as_requirement(meaning: Meaning) -> Meaning:
    """To require a setting's strictest value is stricter than to leave it open. To require any other is looser."""
    if meaning.kind == "ordered":
        return meaning._replace(order=(meaning.order[0], "open", *meaning.order[1:]), default="open")
    return meaning if meaning.kind == "neutral" else Meaning()


def _list_direction(old: list[Any], new: list[Any]) -> Direction | None:
    before, after = set(map(repr, old)), set(map(repr, new))
    return None if before == after else towards(is_looser=not after <= before)


def _is_inert(name: str, *values: Any) -> bool:
    """Only if neither its name nor its value suggests a program, a file or an address."""
    is_plain = all(value is None or re.fullmatch(r"[\w,:+-]*|[\d.]+|\w+\.UTF-8", str(value)) for value in values)
    return name == "TZ" or (is_plain and not is_active_variable(name))


def is_active_variable(name: str) -> bool:
    return bool(re.search(catalogue.table("directions")["active_variables"], name, re.VERBOSE | re.IGNORECASE))


@cache
def _tree() -> dict[str | None, Any]:
    """The entries by the steps of their keys. Each is stored under None."""
    tree: dict[str | None, Any] = {}
    for entry in catalogue.table("directions")["setting"]:
        order = tuple(entry.get("order", ()))
        meaning = Meaning(entry["kind"], entry.get("effect", ""), order, entry.get("default"), "runs_code" in entry)
        for key in entry["keys"].split():
            table = tree
            for step in [*entry.get("table", "").split("."), *key.split(".")]:
                table = table.setdefault(step, {}) if step else table
            table[None] = meaning
    return tree
