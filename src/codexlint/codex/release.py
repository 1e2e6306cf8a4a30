"""What differs between Codex releases: key tables probed from some, and behaviours with the releases they span."""

import json
import os
import re
from functools import cache
from typing import Any, NamedTuple

import tomli

from codexlint.codex.config.schema import Schema
from codexlint.codex.platform import Platform

_DATA = os.path.join(os.path.dirname(__file__), "releases")


class Feature(NamedTuple):
    stage: str
    default: bool = False


class Model(NamedTuple):
    efforts: list[str]
    tiers: list[str]
    backend: str
    max_context: int  # in tokens


class Table(NamedTuple):
    """All that was probed from one release's binary."""

    version: str
    root: Schema
    features: dict[str, Feature]
    project_dropped: list[list[str]]
    default_model: str
    models: dict[str, Model]


class KeyContext(NamedTuple):
    """One table of `[tui.keymap]`."""

    taken: dict[str, str]  # each key that a default or fixed binding holds, with that action
    exempt: list[str]  # the actions that may have such a key all the same
    shares_with: list[str]  # the contexts whose bindings must differ from these


class OtherFiles(NamedTuple):
    """What was probed that few runs need."""

    root: Schema  # with the keys `requirements`, `environments` and `model_catalog`
    key_bindings: dict[str, KeyContext]


class Release:
    """The release to check for, as built for one platform and seen through one key table."""

    def __init__(self, version: str, table_version: str, platform: Platform) -> None:
        self.version = version
        self.platform = platform
        self.table = load_table(table_version)
        known = table_versions()
        self.is_supported = minor(known[0]) <= minor(version) <= minor(known[-1])
        self._behaviours = {name for name, span in _behaviours().items() if _covers(span, minor(version), platform)}

    @property
    def other_files(self) -> OtherFiles:
        return _load_other_files(self.table.version)

    def has(self, behaviour: str) -> bool:
        if behaviour not in _behaviours():
            raise KeyError(behaviour)
        return behaviour in self._behaviours

    def values(self, behaviour: str) -> dict[str, Any]:
        """The data that goes with a behaviour. Empty if this release lacks it."""
        return dict(_behaviours()[behaviour]["values"]) if self.has(behaviour) else {}

    def model(self, name: str) -> Model | None:
        """Codex finds a model by the longest known prefix of its name, with or without a `provider/` before it."""
        bare = name.partition("/")[2] or name
        slugs = [slug for slug in self.table.models if bare.startswith(slug)]
        return self.table.models[max(slugs, key=len)] if slugs else None


def minor(version: str) -> tuple[int, int]:
    """Patch releases are taken to behave alike."""
    major, number = version.removeprefix("v").split(".")[:2]
    return int(major), int(number)


def is_version(text: str) -> bool:
    return bool(re.fullmatch(r"v?\d{1,4}\.\d{1,6}(\.\d+([-+][\w.-]+)?)?", text, re.ASCII))


@cache
def table_versions() -> list[str]:
    """The releases that have a key table, oldest first."""
    return sorted((name.removesuffix(".json") for name in os.listdir(_DATA) if name.endswith(".json")), key=minor)


@cache
def releases_for(version: str, platform: Platform = Platform.LINUX) -> tuple[Release, ...]:
    """One view of the release, or two if it lies between key tables: the newer table first."""
    known = table_versions()
    above = next((table for table in known if minor(table) >= minor(version)), known[-1])
    below = next((table for table in reversed(known) if minor(table) <= minor(version)), known[0])
    return tuple(Release(version, table, platform) for table in dict.fromkeys((above, below)))


def tables_beside(release: Release) -> list[Table]:
    """The other key tables, oldest first: they tell a key of another release from a typo."""
    return [load_table(version) for version in table_versions() if version != release.table.version]


@cache
def load_table(version: str) -> Table:
    root, data = _load(f"{version}.json")
    return Table(
        version,
        root,
        {name: Feature(**fields) for name, fields in data["features"].items()},
        [path.split(".") for path in data["project_dropped"]],
        data["default_model"],
        {slug: Model(**fields) for slug, fields in data["models"].items()},
    )


@cache
def _load_other_files(version: str) -> OtherFiles:
    root, data = _load(os.path.join("other_files", f"{version}.json"))
    return OtherFiles(root, {name: KeyContext(**fields) for name, fields in data["key_bindings"].items()})


def _load(name: str) -> tuple[Schema, dict[str, Any]]:
    with open(os.path.join(_DATA, name), encoding="utf-8") as file:
        data = json.load(file)
    schemas: list[Schema] = []
    for fields in data["shapes"]:  # children come before their parents
        for single in fields.keys() & {"items", "values"}:
            fields[single] = schemas[fields[single]]
        for named in fields.keys() & {"keys", "variants"}:
            fields[named] = {name: schemas[index] for name, index in fields[named].items()}
        schemas.append(Schema(**fields))
    return schemas[data["root"]], data


@cache
def _behaviours() -> dict[str, Any]:
    with open(os.path.join(_DATA, "behaviours.toml"), "rb") as file:
        return tomli.load(file)


def _covers(span: dict[str, Any], release: tuple[int, int], platform: Platform) -> bool:
    return (
        ("since" not in span or minor(span["since"]) <= release)
        and ("until" not in span or release <= minor(span["until"]))
        and platform in span.get("platforms", [platform])
    )
