"""Fixes to TOML and JSON files, as edits that leave every other byte alone."""

import json
import re

from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.setup import Setup
from codexlint.fixes.model import Fix
from codexlint.fixes.safety import is_permitted, risk
from codexlint.spelling import Guess
from codexlint.syntax.source import Edit, Span, per_source, whole_lines
from codexlint.syntax.tree import Document, KeyPath, Node
from codexlint.wording import code

GUESS = "what was meant is a guess"


def rename(file: ConfigFile, path: KeyPath, guess: Guess, setup: Setup) -> Fix | None:
    node, new = file.root.get(*path), (*path[:-1], guess.word)
    if node is None or node.key is None or file.root.get(*new) or not is_permitted(file, path, new, node, setup):
        return None
    keys = [node.key, *(node.mentions or ())]
    edits = tuple(Edit(key, _spelt_like(key, guess.word)) for key in keys)
    unsafe = risk(new, node, setup) or ("" if guess.is_sure else GUESS)
    return Fix(f"Rename to {code(guess.word)}", edits, (path,), ((new, node.plain()),), unsafe)


def set_value(file: ConfigFile, path: KeyPath, value: object, setup: Setup, *, is_sure: bool = True) -> Fix | None:
    node = file.root.get(*path)
    if node is None or node.style != "inline":
        return None
    items = [Node(item, node.span) for item in value] if isinstance(value, list) else value
    replacement = Node(items, node.span)
    if not is_permitted(file, path, path, replacement, setup):
        return None
    text = json.dumps(value, ensure_ascii=False) if file.role == "hooks" else _toml(value)
    unsafe = risk(path, replacement, setup) or ("" if is_sure else GUESS)
    return Fix(f"Write {code(text)}", (Edit(node.span, text),), puts=((path, value),), unsafe=unsafe)


def remove(file: ConfigFile, path: KeyPath, unsafe: str = "") -> Fix | None:
    parent, node = file.root.get(*path[:-1]), file.root.get(*path)
    if parent is None or node is None or node.entry is None or node.mentions:
        return None
    if file.role == "hooks":
        gone = _with_comma(node.entry, parent)
    elif _stands_alone(node.entry):
        gone = whole_lines(node.entry)
    else:
        return None
    return Fix(f"Delete {code(str(path[-1]))}", (Edit(gone, ""),), (path,), unsafe=unsafe)


def move_to_top(file: ConfigFile, path: KeyPath, setup: Setup, *, is_sure: bool = True) -> Fix | None:
    """Move a key, with the comments above and beside it, to before the first header."""
    node, new = file.root.get(*path), path[-1:]
    if node is None or file.root.get(*new) or not is_permitted(file, path, new, node, setup):
        return None
    source = file.document.source
    blocks = [_with_comments_above(whole_lines(entry)) for entry in _statements(node)]
    moved = "".join(block.text if block.text.endswith("\n") else block.text + source.newline for block in blocks)
    edits = (Edit(_end_of_top_level(file.document), moved), *(Edit(block, "") for block in blocks))
    unsafe = risk(new, node, setup) or ("" if is_sure else GUESS)
    return Fix(f"Move {code(str(new[0]))} above the first header", edits, (path,), ((new, node.plain()),), unsafe)


def _toml(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[\w ./:@=~-]*", value):
        return f'"{value}"'  # the usual case, not worth tomlkit's import
    import tomlkit

    return tomlkit.item(value).as_string()


def _spelt_like(key: Span, name: str) -> str:
    quote = key.text[0] if key.text[0] in "\"'" else ""
    return f"{quote}{name}{quote}"


def _stands_alone(entry: Span) -> bool:
    lines, text = whole_lines(entry), entry.source.text
    return not text[lines.start : entry.start].strip() and text[entry.end : lines.end].strip()[:1] in ("", "#")


def _with_comma(entry: Span, parent: Node) -> Span:
    siblings = [member.entry for member in parent.table.values() if member.entry]
    index = siblings.index(entry)
    if index + 1 < len(siblings):
        return entry._replace(end=siblings[index + 1].start)
    return entry._replace(start=siblings[index - 1].end) if index else entry


def _statements(node: Node) -> list[Span]:
    """The `key = value` lines that make up a value, or a table of dotted keys."""
    if node.style == "dotted":
        return sorted((span for member in node.table.values() for span in _statements(member)), key=lambda s: s.start)
    return [node.entry] if node.entry and node.style == "inline" else []


def _with_comments_above(lines: Span) -> Span:
    source, first = lines.source, lines.line
    while first > 1 and source.line(first - 1).text.lstrip().startswith("#"):
        first -= 1
    return lines._replace(start=source.line_starts[first - 1])


@per_source  # every key that moves in a file goes to the same place
def _end_of_top_level(document: Document) -> Span:
    source, members = document.source, document.root.table.values()
    if ends := [whole_lines(entry).end for member in members for entry in _statements(member)]:
        return source.span(max(ends))
    first_header = whole_lines(min((member.place for member in members), key=lambda key: key.start))
    block = _with_comments_above(first_header)
    # Comments that start the file, such as `#:schema`, are about the file and stay on top.
    return source.span(first_header.start if block.line == 1 else block.start)
