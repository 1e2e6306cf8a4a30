"""Edits to TOML that leave every other byte alone. Each function returns None where it knows no such edit."""

from collections.abc import Iterator

from codexlint.fixes import text
from codexlint.syntax.source import Edit, Span, whole_lines
from codexlint.syntax.tree import KeyPath, Node


def format_value(value: object) -> str:
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return _on_one_line(value)


def format_key(name: str, like: Span | None = None) -> str:
    if like and like.text[0] in "\"'":
        return format_value(name)
    return _statement(name, 0).removesuffix(" = 0")


def items(container: Node) -> list[Span]:
    """Each item of `[...]`, or each `key = value` of `{...}`, in the order of the text."""
    return [item.span for item in container.array] or _own_statements(container)


def statements(node: Node) -> Iterator[Span]:
    """Every header and `key = value` that is written for a node and those below it."""
    if node.style == "inline":
        yield node.entry or node.span
        return
    if node.style == "header" and node.type == "table":
        yield node.span
    for member in (*node.table.values(), *node.array):
        yield from statements(member)


def remove(root: Node, path: KeyPath) -> list[Edit] | None:
    node = root.get(*path)
    if node is None:
        return None
    written = list(statements(node))
    depth, container = _container(root, path[:-1])
    if depth == 0 or container.style != "inline":
        return text.remove_statements(written)
    siblings = items(container)
    return [text.remove_item(siblings, siblings.index(written[0]))] if len(written) == 1 else None


def insert(root: Node, table: KeyPath, names: tuple[str, ...], value: object) -> list[Edit] | None:
    """Put a value at `names`, none of which exists yet, below a table that does."""
    source, path = root.span.source, (*table, *names)
    depth, container = _container(root, table)
    statement = f"{_dotted(path[depth:])} = {format_value(value)}"
    if depth and container.style == "inline":
        return text.append_item(container.span, items(container), statement)
    parent = root.get(*table)
    if parent and parent.style != "dotted" and (len(names) > 1 or parent.style == "implied"):
        if any(isinstance(step, int) for step in path):
            return None  # a new header would belong to the array's last table
        return [text.append_block(source, f"[{_dotted(path[:-1])}]\n{_dotted(path[-1:])} = {format_value(value)}")]
    return [text.insert_lines(source, _end_of_table(container) if depth else _end_of_top_level(root), statement)]


def move_to_top(root: Node, path: KeyPath) -> list[Edit] | None:
    """Move a key, with the comments above and beside it, to before the first header."""
    node = root.get(*path)
    if node is None or node.section is None:
        return None
    source, written = root.span.source, _own_statements(node) if node.style == "dotted" else list(statements(node))
    blocks = [text.with_comments_above(whole_lines(statement)) for statement in written]
    moved = "".join(block.text if block.text.endswith("\n") else block.text + source.newline for block in blocks)
    return [Edit(source.span(_end_of_top_level(root)), moved), *(Edit(block, "") for block in blocks)]


def extract(root: Node, path: KeyPath) -> tuple[list[Edit], str] | None:
    """Cut a table out with its comments. Returns the edits, and the text of a file that has it as its top level."""
    table = root.get(*path)
    if table is None or table.type != "table":
        return None
    newline = root.span.source.newline
    if table.style not in ("header", "implied"):
        lines = (f"{format_key(name)} = {format_value(node.plain())}{newline}" for name, node in table.table.items())
        edits = remove(root, path)
        return (edits, "".join(lines)) if edits else None
    sections = [(inner, node) for inner, node in table.walk() if node.style == "header" and node.entry]
    sections.sort(key=lambda section: (bool(section[0]), section[1].span.start))
    blocks = [text.with_comments_above(whole_lines(node.entry or node.span)) for _, node in sections]
    parts = (_with_header(block, node.span, inner) for block, (inner, node) in zip(blocks, sections, strict=True))
    return text.cut_blocks(blocks), (newline * 2).join(filter(None, parts)) + newline


def _with_header(block: Span, header: Span, path: KeyPath) -> str:
    """A section under the header for another path, or under none."""
    before, after = block.source.text[block.start : header.start], block.source.text[header.end : block.end]
    if not path:
        return (before + after.lstrip()).strip()
    brackets = 2 if isinstance(path[-1], int) else 1
    return f"{before}{'[' * brackets}{_dotted(path)}{']' * brackets}{after}".strip()


def _container(root: Node, path: KeyPath) -> tuple[int, Node]:
    """What a value's keys are written in: itself, or for a table of dotted keys what is around it. With its depth."""
    for depth in range(len(path), 0, -1):
        if (node := root.get(*path[:depth])) and node.style != "dotted":
            return depth, node
    return 0, root


def _own_statements(table: Node) -> list[Span]:
    """The `key = value`s written directly in a table."""
    found = []
    for member in table.table.values():
        if member.style == "dotted":
            found += _own_statements(member)
        elif member.style == "inline" and member.entry:
            found.append(member.entry)
    return sorted(found, key=lambda span: span.start)


def _end_of_table(table: Node) -> int:
    return whole_lines(table.entry or table.span).end


def _end_of_top_level(root: Node) -> int:
    if written := _own_statements(root):
        return whole_lines(written[-1]).end
    if not root.table:
        return len(root.span.source.text)
    first_header = whole_lines(min((member.place for member in root.table.values()), key=lambda key: key.start))
    block = text.with_comments_above(first_header)
    # Comments that start the file, such as `#:schema`, are about the file and stay on top.
    return first_header.start if block.line == 1 else block.start


def _dotted(path: KeyPath) -> str:
    return ".".join(format_key(step) for step in path if isinstance(step, str))


def _on_one_line(value: object) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_on_one_line, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{format_key(name)} = {_on_one_line(one)}" for name, one in value.items()) + "}"
    return _statement("key", value).removeprefix("key = ")


def _statement(name: str, scalar: object) -> str:
    import tomli_w

    return tomli_w.dumps({name: scalar}).removesuffix("\n").replace("\t", "\\t")
