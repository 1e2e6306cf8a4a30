"""YAML as Codex reads it: only a plain `true` or `false` is a boolean, and any scalar will do for text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codexlint.syntax.source import BOM, MAX_NESTING, LimitError, ParseError, Source, Span, per_source
from codexlint.syntax.tree import Document, Node

if TYPE_CHECKING:
    import yaml

MAX_CHARACTERS = 64 * 1024
MAX_COLLECTIONS = 1000  # libyaml recurses on the C stack, and only these can nest

_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}


def is_past_limit(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or len(re.findall(r"[\[{]|[-?:]\s", text)) > MAX_COLLECTIONS


@per_source
def parse_yaml(source: Source) -> Document:
    """A key with nothing after it is left out, since Codex takes that for an empty value of any type."""
    import yaml

    if is_past_limit(source.text):
        return Document.empty(source, LimitError(source.span(), "it is larger than the YAML that codexlint reads"))
    try:
        root = yaml.compose(source.text.removeprefix(BOM), yaml.CSafeLoader)
        return Document(source, _node(root, source, {}, 0)) if root and root.value else Document.empty(source)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = source.line(source.line_at(_offset(mark, source)) if mark else 1)
        advice = "put a value that holds `: ` or starts with punctuation in quotes, and indent with spaces"
        return Document.empty(source, ParseError(place, "this is not valid YAML", advice=advice))
    except LimitError as error:
        return Document.empty(source, error)


def _node(parsed: yaml.Node, source: Source, seen: dict[yaml.Node, Node], depth: int) -> Node:
    """Aliases share their anchor's members, so that they cannot multiply the work."""
    import yaml

    span = Span(source, _offset(parsed.start_mark, source), _offset(parsed.end_mark, source))
    if isinstance(parsed, yaml.ScalarNode):
        value = parsed.value if parsed.style else _BOOLEANS.get(parsed.value, parsed.value)
        return Node(None if parsed.tag.endswith(":null") else value, span)
    if parsed in seen:
        return Node(seen[parsed].value, span)
    if depth == MAX_NESTING:
        raise LimitError(span, f"values nest more than {MAX_NESTING} deep")
    if isinstance(parsed, yaml.SequenceNode):
        node = Node([_node(item, source, seen, depth + 1) for item in parsed.value], span)
    else:
        node = Node({}, span)
        for pair in parsed.value:
            key, member = (_node(part, source, seen, depth + 1) for part in pair)
            member.key, name = key.span, key.string or key.span.text
            is_empty = member.value is None and not pair[1].value
            if not is_empty and node.value.setdefault(name, member) is not member:
                node.repeats = node.repeats or []
                node.repeats.append((name, member))
    return seen.setdefault(parsed, node)


def _offset(mark: yaml.Mark, source: Source) -> int:
    starts = source.line_starts
    end = len(source.text)
    return min(starts[mark.line] + mark.column, end) if mark.line < len(starts) else end
