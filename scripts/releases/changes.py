"""What differs between two releases' tables, as lines for a person to read."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from scripts.releases.storage import NAMED_CHILDREN, ONE_CHILD, Table, walk

Entries = dict[str, dict[str, Any]]


def table_changes(old: Table, new: Table) -> dict[str, list[str]]:
    parts: dict[str, Callable[[Table], Entries]] = {
        "Keys": _settings,
        "Features": lambda table: table["features"],
        "Dropped from projects": lambda table: {path: {} for path in table["project_dropped"]},
        "Models": lambda table: table["models"] | {"(default)": {"model": table["default_model"]}},
    }
    return {title: list(_changes(entries(old), entries(new))) for title, entries in parts.items()}


def key_changes(old: Table, new: Table) -> list[str]:
    return list(_changes(_settings(old), _settings(new)))


def _settings(table: Table) -> Entries:
    children = (*ONE_CHILD, *NAMED_CHILDREN)
    return {
        ".".join(path) or "(top level)": {field: value for field, value in shape.items() if field not in children}
        for path, shape in walk(table["root"])
    }


def _changes(old: Entries, new: Entries) -> Iterator[str]:
    added_or_removed = old.keys() ^ new.keys()
    for name in sorted(old.keys() | new.keys()):
        if name not in added_or_removed:
            for field in sorted(old[name].keys() | new[name].keys()):
                before, after = old[name].get(field), new[name].get(field)
                if before != after:
                    yield f"~ {name}: {field} {json.dumps(before)} -> {json.dumps(after)}"
        elif name.rpartition(".")[0] not in added_or_removed:  # a table speaks for its keys
            yield f"{'+' if name in new else '-'} {name}"
