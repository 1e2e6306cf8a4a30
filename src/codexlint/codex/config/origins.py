"""Which layer a setting in force comes from, and what it overrides."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import KeyPath, Node

Key = tuple[str, ...]


def overrider(file: ConfigFile, path: KeyPath, setup: Setup) -> Node | None:
    """The higher layer's value that replaces the one at `path`, or one around it."""
    own: Node | None = file.root
    merged: Node | None = setup.config
    for step in path if file.role == "config" else ():
        own, merged = own and own.get(step), merged and merged.get(step)
        if own is None or merged is None or own is merged:
            return None
        if own.type != "table" or merged.type != "table":
            return merged
    return None


class Origin(NamedTuple):
    """A setting in force, with the values of lower layers that it replaces, highest first."""

    key: Key
    node: Node
    overridden: list[Node]


def origins(setup: Setup) -> Iterator[Origin]:
    """Tables merge key by key, so only their leaves have one origin."""
    for key, node in leaves(setup.config):
        written = (layer.settings.get(*key) for layer in reversed(setup.layers))
        yield Origin(key, node, [lower for lower in written if lower and lower.span != node.span])


def leaves(node: Node, key: Key = ()) -> Iterator[tuple[Key, Node]]:
    """Every value below a table that is not itself a table with members."""
    for name, member in node.table.items():
        if member.table:
            yield from leaves(member, (*key, name))
        else:
            yield (*key, name), member
