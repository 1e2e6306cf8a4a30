"""What is known of a key in a kind of file: its schema, its description and its releases."""

from collections.abc import Mapping
from typing import NamedTuple

from codexlint import catalogue
from codexlint.codex.config.schema import Schema
from codexlint.codex.release import Feature, Release, releases_for, table_versions
from codexlint.lsp.formats import Format
from codexlint.syntax.tree import KeyPath

CURRENT_STAGES = ("stable", "experimental", "under development")  # of a feature; the others are old names


class Key(NamedTuple):
    """A place in a schema. In `names`, `*` stands for a name that the user chose, and array indices are left out."""

    format: Format
    release: Release
    schema: Schema
    names: tuple[str, ...] = ()

    @property
    def pattern(self) -> str:
        is_in_event = self.names[:1] == ("hooks",) and len(self.names) > 2 and self.names[1] != "state"
        return ".".join(("hooks", "*", *self.names[2:]) if is_in_event else self.names)

    @property
    def description(self) -> str:
        sections = catalogue.table("descriptions")
        borrowed = sections.get(self.format.borrows_from or "", {})
        as_in_config = self.pattern.replace("mcpServers", "mcp_servers")
        return str(sections[self.format.name].get(self.pattern) or borrowed.get(as_in_config, ""))

    @property
    def feature(self) -> Feature | None:
        is_feature = len(self.names) == 2 and self.names[0] == "features"
        return self.release.table.features.get(self.names[1]) if is_feature else None

    @property
    def type(self) -> str:
        items = self.schema.items.types if self.schema.items else ()
        array = f"array of {items[0]}s" if len(items) == 1 and items[0] != "any" else "array"
        return " or ".join(
            array if name == "array" else name for name in self.schema.types if name not in ("null", "any")
        )

    def members(self, siblings: Mapping[str, str]) -> dict[str, "Key"]:
        """The keys of this table. Which those are may depend on one that is already written, such as `type`."""
        schema = self.schema
        members = {**schema.keys, **schema.variants}
        if schema.tag:
            chosen = schema.variants.get(siblings.get(schema.tag, ""))
            members = {schema.tag: Schema(["string"], [name for name, one in schema.variants.items() if one.keys])}
            for variant in [chosen] if chosen else schema.variants.values():
                members |= variant.keys
        return {name: self._below(member, name) for name, member in members.items()}

    def at(self, path: KeyPath, siblings: Mapping[str, str]) -> "Key | None":
        """`siblings` are those of the path's last step."""
        key: Key | None = self
        for depth, step in enumerate(path, 1):
            key = key and key._step(step, siblings if depth == len(path) else {})
        return key

    def _step(self, step: str | int, siblings: Mapping[str, str]) -> "Key | None":
        schema = self.schema
        if isinstance(step, str):
            return self.members(siblings).get(step) or (self._below(schema.values, "*") if schema.values else None)
        if schema.items:
            return self._replace(schema=schema.items)
        return self._step(schema.order[step], siblings) if step < len(schema.order) else None

    def _below(self, schema: Schema, name: str) -> "Key":
        return Key(self.format, self.release, schema, (*self.names, name))


def top_level(file_format: Format, release: Release) -> Key:
    return Key(file_format, release, file_format.schema_of(release))


def releases_with(key: Key, path: KeyPath, siblings: Mapping[str, str]) -> list[str]:
    """The releases with a key table that know this key, oldest first."""
    releases = (releases_for(version, key.release.platform)[0] for version in table_versions())
    found = (top_level(key.format, release).at(path, siblings) for release in releases)
    return [other.release.version for other in found if other and other.names == key.names]
