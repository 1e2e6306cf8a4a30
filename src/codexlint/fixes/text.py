"""Edits to lines and lists, which TOML, JSON and Starlark write alike. They keep the user's comments."""

from collections.abc import Iterable, Sequence

from codexlint.syntax.comments import MARK, comments_in
from codexlint.syntax.source import BOM, Edit, Source, Span, whole_lines


def indentation(span: Span) -> str | None:
    """The blanks before a span, or None if something else comes first on its line."""
    before = span.source.text[whole_lines(span).start : span.start]
    return None if before.strip() else before


def leading_blanks(lines: Span) -> str:
    return lines.text[: len(lines.text) - len(lines.text.lstrip(" \t"))]


def stands_alone(span: Span) -> bool:
    """Whether its lines hold nothing else but a comment."""
    after = span.source.text[span.end : whole_lines(span).end]
    return indentation(span) is not None and after.strip()[:1] in ("", "#")


def with_comments_above(lines: Span) -> Span:
    source, first = lines.source, lines.line
    while first > 1 and source.line(first - 1).text.lstrip().startswith("#"):
        first -= 1
    return lines._replace(start=source.line_starts[first - 1])


def replace(span: Span, text: str) -> Edit:
    """Replace a value. If it is a list with comments inside, they start the new list."""
    comments = _comments(span) if text.startswith("[") else ""
    return Edit(span, f"[ {comments}{text[1:]}" if comments else text)


def remove_statements(statements: Sequence[Span]) -> list[Edit]:
    """Remove the lines of spans that stand alone. Their comments stay, each on a line of its own."""
    return list(map(_remove_lines, _joined(map(whole_lines, statements))))


def cut_blocks(blocks: Sequence[Span]) -> list[Edit]:
    """Remove whole lines, comments and all, which go elsewhere."""
    return list(map(_cut, _joined(blocks)))


def remove_item(items: Sequence[Span], index: int) -> Edit:
    """Remove one of the comma-separated items within brackets, and one comma."""
    item = items[index]
    source, text = item.source, item.source.text
    comma = _comma_after(item)
    if comma is None:
        before = _comma_after(items[index - 1]) if index else None
        gone = item if before is None else item._replace(start=before)
        comments = _comments(gone)
        return Edit(gone, f" {comments}" if comments else "")
    gone = item._replace(end=comma + 1)
    if stands_alone(gone):
        return _remove_lines(whole_lines(gone))
    rest = text[gone.end : source.line(source.line_at(gone.end)).end]
    return Edit(gone._replace(end=gone.end + len(rest) - len(rest.lstrip())), _comments(gone))


def append_item(brackets: Span, items: Sequence[Span], text: str) -> list[Edit]:
    """Add a last item to a comma-separated list, on a line of its own if the others have one."""
    source = brackets.source
    if not items:
        return [Edit(source.span(brackets.start + 1), text)]
    last = items[-1]
    comma, indent = _comma_after(last), indentation(last)
    written = last if comma is None else last._replace(end=comma + 1)
    if indent is None or not stands_alone(written):
        return [Edit(source.span(last.end), f", {text}")]
    end_of_line = source.span(source.line(source.line_at(written.end)).end)
    if comma is not None:
        return [Edit(end_of_line, f"{source.newline}{indent}{text},")]
    return [Edit(source.span(last.end), ","), Edit(end_of_line, f"{source.newline}{indent}{text}")]


def insert_lines(source: Source, offset: int, lines: str) -> Edit:
    """Insert whole lines at the start of a line or at the end of the file, with the file's line ends."""
    is_mid_line = offset > 0 and source.text[offset - 1] not in f"\r\n{BOM}"
    text = "\n" * is_mid_line + lines.replace("\r\n", "\n").removesuffix("\n") + "\n"
    return Edit(source.span(offset), text.replace("\n", source.newline))


def append_block(source: Source, lines: str) -> Edit:
    """Add lines at the end of a file, after a blank one."""
    is_set_apart = not source.text.strip(f"{BOM} \r\n") or source.text.endswith(source.newline * 2)
    return insert_lines(source, len(source.text), lines if is_set_apart else f"\n{lines}")


def _joined(blocks: Iterable[Span]) -> list[Span]:
    """Blocks of lines, with those that only blank lines separate as one."""
    joined: list[Span] = []
    for lines in sorted(blocks, key=lambda lines: lines.start):
        if joined and not lines.source.text[joined[-1].end : lines.start].strip():
            joined[-1] = joined[-1]._replace(end=lines.end)
        else:
            joined.append(lines)
    return joined


def _remove_lines(lines: Span) -> Edit:
    comments = _comments(lines, indent=leading_blanks(lines))
    return Edit(lines, comments) if comments else _cut(lines)


def _cut(lines: Span) -> Edit:
    """Remove lines, and leave no doubled blank line where they were."""
    source = lines.source
    follows_blank = lines.line == 1 or not source.line(lines.line - 1).text.strip()
    if follows_blank and source.text.startswith(source.newline, lines.end):
        return Edit(lines._replace(end=lines.end + len(source.newline)), "")
    if follows_blank and lines.line > 1 and lines.end == len(source.text):
        return Edit(lines._replace(start=source.line_starts[lines.line - 2]), "")
    return Edit(lines, "")


def _comments(span: Span, indent: str = "") -> str:
    """The comments within a span, as lines. A suppression goes, or it would cover the next statement."""
    kept = (comment for comment in comments_in(span) if MARK not in comment)
    return "".join(f"{indent}{comment}{span.source.newline}" for comment in kept)


def _comma_after(item: Span) -> int | None:
    text, at = item.source.text, item.end
    while at < len(text) and text[at] in " \t\r\n#":
        at = whole_lines(item.source.span(at)).end if text[at] == "#" else at + 1
    return at if text.startswith(",", at) else None
