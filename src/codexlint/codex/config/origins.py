"""Which layer a setting in force comes from, and what it overrides."""

from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import KeyPath, Node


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
