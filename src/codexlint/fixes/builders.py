"""Fixes to TOML and JSON files, and to any text. A builder returns None where it knows no such edit.

`evident` says that the fix only restores what was evidently meant. Whether it is safe is for verification to say.
"""

from typing import NamedTuple, Protocol

from codexlint.fixes import json_editor, text, toml_editor
from codexlint.fixes.model import Action, Fix, Format, Intent
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import BOM, Edit, ParseError, Source, Span
from codexlint.syntax.tree import Document, KeyPath, Node
from codexlint.wording import code, dotted, written


class HasDocument(Protocol):
    @property
    def document(self) -> Document: ...


File = Document | HasDocument


class _Tree(NamedTuple):
    root: Node
    format: Format

    @classmethod
    def of(cls, file: File) -> "_Tree":
        root = (file if isinstance(file, Document) else file.document).root
        return cls(root, "json" if root.span.end else "toml")  # TOML's top level has no brackets to span

    def intent(self, action: Action, path: KeyPath, value: object = None) -> Intent:
        return Intent(self.root.span.path, self.format, action, path, value)


_EDITORS = {"json": json_editor, "toml": toml_editor}


def rename(file: File, path: KeyPath, name: str, *, value: object = None, evident: bool = False) -> Fix | None:
    """Rename a key wherever it is written, and give it another value if one is named."""
    tree, new = _Tree.of(file), (*path[:-1], name)
    editor, node = _EDITORS[tree.format], tree.root.get(*path)
    if node is None or node.key is None or tree.root.get(*new):
        return None
    title, edits = f"Rename to {code(name)}", [Edit(key, editor.format_key(name, key)) for key in _keys(node)]
    if value is not None:
        edits.append(Edit(node.span, editor.format_value(value)))
        title = f"Write {code(f'{name} = {edits[-1].text}')}"
    intents = tree.intent("remove", path), tree.intent("put", new, node.plain() if value is None else value)
    return from_edits(title, edits, *intents, evident=evident)


def join_keys(file: File, path: KeyPath) -> Fix | None:
    """Write the last two keys of a TOML path as one: `mcp.servers` becomes `mcp_servers`."""
    tree, name = _Tree.of(file), f"{path[-2]}_{path[-1]}"
    outer, inner = tree.root.get(*path[:-1]), tree.root.get(*path)
    if outer is None or inner is None or outer.style not in ("implied", "dotted") or len(outer.table) > 1:
        return None
    edits = [Edit(one._replace(end=other.end), name) for one, other in zip(_keys(outer), _keys(inner), strict=False)]
    intents = tree.intent("remove", path[:-1]), tree.intent("put", (*path[:-2], name), inner.plain())
    return from_edits(f"Write {code(name)}", edits, *intents, evident=True)


def move(file: File, path: KeyPath, new: KeyPath, *, evident: bool = False) -> Fix | None:
    """Put a value under another key, in any table."""
    tree = _Tree.of(file)
    node, title = tree.root.get(*path), f"Move it to {code(dotted(new))}"
    if new[:-1] == path[:-1]:
        return rename(file, path, str(new[-1]), evident=evident)
    if node is None or node.entry is None or tree.root.get(*new):
        return None
    if tree.format == "json" and (*new[:-2], new[-1]) == path and not tree.root.get(*new[:-1]):
        wrapped = Edit(node.entry, f"{json_editor.format_key(str(new[-2]))}: {{{node.entry.text}}}")
        intents = tree.intent("remove", path), tree.intent("put", new[:-1], {new[-1]: node.plain()})
        return from_edits(title, [wrapped], *intents, evident=evident)
    return combine(title, remove(file, path, evident=evident), set_value(file, new, node.plain(), evident=evident))


def set_value(file: File, path: KeyPath, value: object, *, evident: bool = False) -> Fix | None:
    """Replace a value, or insert its key and any tables that it needs."""
    tree = _Tree.of(file)
    editor = _EDITORS[tree.format]
    depth = next(depth for depth in range(len(path), -1, -1) if tree.root.get(*path[:depth]))
    node, spelt = tree.root.get(*path[:depth]), editor.format_value(value)
    if node and depth == len(path):
        title, edits = f"Write {code(spelt)}", [text.replace(node.span, spelt)] if node.style == "inline" else None
    elif node and node.type == "table":
        title, edits = (
            f"Set {code(f'{path[-1]} = {spelt}')}",
            editor.insert(tree.root, path[:depth], path[depth:], value),
        )
    else:
        return None
    return from_edits(title, edits, tree.intent("put", path, value), evident=evident)


def append(file: File, path: KeyPath, value: object, *, evident: bool = False) -> Fix | None:
    """Add an item to an array, which need not exist yet."""
    tree = _Tree.of(file)
    editor, array = _EDITORS[tree.format], tree.root.get(*path)
    if array is None:
        return set_value(file, path, [value], evident=evident)
    if array.type != "array" or array.style != "inline":
        return None
    spelt = editor.format_value(value)
    edits = text.append_item(array.span, editor.items(array), spelt)
    return from_edits(f"Add {code(spelt)}", edits, tree.intent("append", path, value), evident=evident)


def remove(file: File, path: KeyPath, *, evident: bool = False, still_holds: str = "") -> Fix | None:
    """Remove a key, a whole table or an array's item. Comments stay."""
    tree = _Tree.of(file)
    title = f"Delete {code(path[-1])}" if isinstance(path[-1], str) else "Delete this item"
    edits = _EDITORS[tree.format].remove(tree.root, path)
    return from_edits(title, edits, tree.intent("remove", path), evident=evident, still_holds=still_holds)


def move_to_top(file: File, path: KeyPath, *, evident: bool = False) -> Fix | None:
    """Move a TOML key, with its comments, to before the first header."""
    tree, new = _Tree.of(file), path[-1:]
    node = tree.root.get(*path)
    if node is None or tree.root.get(*new):
        return None
    title, edits = f"Move {code(str(new[0]))} above the first header", toml_editor.move_to_top(tree.root, path)
    return from_edits(title, edits, tree.intent("remove", path), tree.intent("put", new, node.plain()), evident=evident)


def remove_header(file: File, name: str) -> Fix | None:
    """Make the keys below a TOML file's first header its top level."""
    tree = _Tree.of(file)
    table = tree.root.get(name)
    if table is None or table.type != "table" or table.style != "header" or table.mentions:
        return None
    members = (tree.intent("put", (key,), node.plain()) for key, node in table.table.items())
    edits = text.remove_statements([table.span])
    return from_edits(f"Delete {written(table.span)}", edits, tree.intent("remove", (name,)), *members, evident=True)


def move_to_file(file: File, path: KeyPath, new_path: str, title: str) -> Fix | None:
    """Make a TOML table, with its comments, the top level of a new file."""
    tree = _Tree.of(file)
    table, extracted = tree.root.get(*path), toml_editor.extract(tree.root, path)
    if table is None or extracted is None:
        return None
    edits, content = extracted
    intents = (Intent(new_path, "toml", "put", (name,), node.plain()) for name, node in table.table.items())
    moved = from_edits(title, edits, tree.intent("remove", path), *intents)
    return combine(title, moved, create_file(new_path, content, title))


def json_to_toml(source: Source) -> Fix | None:
    import tomli_w

    document = parse_json(Source(source.path, source.text.removeprefix(BOM)))
    if document.errors or any(node.type == "null" or node.repeats for _, node in document.root.walk()):
        return None
    edit = Edit(source.span(0, len(source.text)), tomli_w.dumps(document.root.plain()).replace("\n", source.newline))
    return from_edits("Convert it to TOML", [edit], Intent(source.path, "toml", "repair"))


def create_file(path: str, content: str, title: str) -> Fix:
    return Fix(title, (Edit(Source(path).span(), content),), creates=(path,))


def replace_text(span: Span, new: str, title: str, *, evident: bool = False) -> Fix:
    """For a file that no editor here knows, such as Markdown."""
    return Fix(title, (Edit(span, new),), is_evident=evident)


def repair(error: ParseError, file_format: Format | None) -> Fix | None:
    """The parser's own repair of a syntax error."""
    intents = [Intent(error.span.path, file_format, "repair")] if file_format else []
    return from_edits("Fix the syntax", list(error.repair), *intents, evident=True)


def combine(title: str, *parts: Fix | None, still_holds: str = "") -> Fix | None:
    """One fix that makes all of these, in any number of files. None if any of them is."""
    fixes = [part for part in parts if part]
    if not fixes or len(fixes) < len(parts):
        return None
    return Fix(
        title,
        tuple(edit for fix in fixes for edit in fix.edits),
        tuple(intent for fix in fixes for intent in fix.intents),
        is_evident=all(fix.is_evident for fix in fixes),
        still_holds=still_holds or fixes[0].still_holds,
        creates=tuple(dict.fromkeys(path for fix in fixes for path in fix.creates)),
    )


def from_edits(
    title: str, edits: list[Edit] | None, *intents: Intent, evident: bool = False, still_holds: str = ""
) -> Fix | None:
    """What the other builders end in."""
    return Fix(title, tuple(edits), intents, evident, still_holds) if edits else None


def _keys(node: Node) -> list[Span]:
    """Each place where a node's key is written, in the order of the text."""
    return [node.place, *(node.mentions or ())]
