"""Fixes to a setting in force, made in whichever layer's file it came from."""

from codexlint.codex.config.layers import Layer
from codexlint.codex.setup import Setup, derived
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.syntax.tree import KeyPath, Node


def replacement(node: Node, value: object, setup: Setup) -> Fix | None:
    place = _places(setup).get(node)
    return builders.set_value(*place, value) if place else None


def removal(node: Node, setup: Setup, still_holds: str = "") -> Fix | None:
    place = _places(setup).get(node)
    return builders.remove(*place, still_holds=still_holds) if place else None


def layer_with(node: Node, setup: Setup) -> Layer | None:
    """The layer whose file holds a value."""
    place = _places(setup).get(node)
    return place[0] if place else None


@derived
def _places(setup: Setup) -> dict[Node, tuple[Layer, KeyPath]]:
    """Merging keeps the identity of every value but a table."""
    files = (layer for layer in setup.layers if layer.document.source.is_file)
    return {node: (layer, path) for layer in files for path, node in layer.settings.walk()}
