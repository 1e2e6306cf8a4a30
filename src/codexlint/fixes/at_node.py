"""The builders, for a value that is known by its node and not by its key path."""

from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import Source, Span, per_source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, KeyPath, Node


def replace(node: Node, value: object, *, evident: bool = False) -> Fix | None:
    place = _places(node.span.source).get(node.span)
    return builders.set_value(*place, value, evident=evident) if place else None


def add(sibling: Node, name: str, value: object) -> Fix | None:
    """Set a key in the table that holds `sibling`."""
    place = _places(sibling.span.source).get(sibling.span)
    return builders.set_value(place[0], (*place[1][:-1], name), value) if place else None


def rename(node: Node, name: str) -> Fix | None:
    place = _places(node.span.source).get(node.span)
    return builders.rename(*place, name) if place else None


def remove(node: Node, *, evident: bool = False, still_holds: str = "") -> Fix | None:
    place = _places(node.span.source).get(node.span)
    return builders.remove(*place, evident=evident, still_holds=still_holds) if place else None


@per_source
def _places(source: Source) -> dict[Span, tuple[Document, KeyPath]]:
    document = parse_json(source) if source.path.endswith(".json") else parse_toml(source)
    return {node.span: (document, path) for path, node in document.root.walk() if path}
