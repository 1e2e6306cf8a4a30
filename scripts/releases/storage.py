"""The files in `codexlint/codex/releases`, and the compact form that a table has there."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

RELEASES = Path(__file__).parents[2] / "src/codexlint/codex/releases"
OTHER_FILES = "other_files"  # the subfolder with the tables of the files beside config.toml

Shape = dict[str, Any]  # what one position in config.toml takes; in memory its children are shapes, on disk indices
Table = dict[str, Any]

FIELDS = (
    *("types", "enum", "removed_values", "min", "max", "items", "values", "keys", "variants"),
    *("tag", "required", "unknown", "positional", "all_defaults", "uncertain"),
)
ONE_CHILD = ("items", "values")
NAMED_CHILDREN = ("keys", "variants")


def minor(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))


def stored_tables(subfolder: str = "") -> list[Table]:
    """Oldest first."""
    paths = sorted((RELEASES / subfolder).glob("*.json"), key=lambda path: minor(path.stem))
    return [_expand(json.loads(path.read_text(encoding="utf-8"))) for path in paths]


def store(table: Table, subfolder: str = "") -> Path:
    """Write the table in place of any other of its minor release: each distinct shape once, one entry a line."""
    indices: dict[str, int] = {}

    def index_of(shape: Shape) -> int:
        return indices.setdefault(json.dumps(_map_children(shape, index_of)), len(indices))

    root = index_of(table["root"])
    compact = {"codex": table["codex"], "root": root, "shapes": list(map(json.loads, indices))}
    compact |= {name: value for name, value in table.items() if name not in compact}
    text = ",\n".join(f' "{name}": {_one_entry_a_line(value)}' for name, value in compact.items())
    for path in (RELEASES / subfolder).glob("*.json"):
        if minor(path.stem) == minor(table["codex"]):
            path.unlink()
    path = RELEASES / subfolder / f"{table['codex']}.json"
    path.write_text(f"{{\n{text}\n}}\n", encoding="utf-8")
    return path


def walk(shape: Shape, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Shape]]:
    """Every position at or below a shape. `*` is any key, `[]` any item, `<name>` the variant that a tag selects."""
    yield path, shape
    for name, child in shape.get("keys", {}).items():
        yield from walk(child, (*path, name))
    for name, child in shape.get("variants", {}).items():
        yield from walk(child, (*path, f"<{name}>" if "tag" in shape else name))
    for field, step in (("values", "*"), ("items", "[]")):
        if field in shape:
            yield from walk(shape[field], (*path, step))


def _expand(compact: Table) -> Table:
    shapes: list[Shape] = []
    for shape in compact.pop("shapes"):  # children come before their parents
        shapes.append(_map_children(shape, shapes.__getitem__))
    return compact | {"root": shapes[compact["root"]]}


def _map_children(shape: Shape, convert: Callable[[Any], Any]) -> Shape:
    result = {field: shape[field] for field in FIELDS if field in shape}
    for field, value in result.items():
        if field in ONE_CHILD:
            result[field] = convert(value)
        elif field in NAMED_CHILDREN:
            result[field] = {name: convert(child) for name, child in sorted(value.items())}
    return result


def _one_entry_a_line(value: object) -> str:
    if isinstance(value, dict):
        return "{\n" + ",\n".join(f'  "{name}": {json.dumps(entry)}' for name, entry in value.items()) + "\n }"
    if isinstance(value, list):
        return "[\n" + ",\n".join(f"  {json.dumps(entry)}" for entry in value) + "\n ]"
    return json.dumps(value)
