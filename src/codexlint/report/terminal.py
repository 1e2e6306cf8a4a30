"""The only way out: styled lines and JSON, for a terminal or a pipe. All is redacted, and users' text stays text."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple, TextIO

from codexlint.redaction import redact_data, redact_output

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Piece = tuple[str, str]
"""Text and its rich style."""

_NARROWEST = 20


class Line(NamedTuple):
    pieces: list[Piece]
    indent: int | None = None  # of its continuation lines on a narrow terminal; None if it must not wrap


def line(*pieces: str | Piece, indent: int | None = None) -> Line:
    return Line([(piece, "") if isinstance(piece, str) else piece for piece in pieces], indent)


def printable(text: str) -> str:
    """Without escape sequences, line breaks, bidirectional controls, or the start of a GitHub runner's command."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " if c in "\t\xa0" else f"<U+{ord(c):04X}>" for c in text)
    return text.replace("##[", "## [")


def cell_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def is_styled(stream: TextIO) -> bool:
    return stream.isatty() or bool(os.environ.get("FORCE_COLOR"))


def plain(lines: Iterable[Line]) -> str:
    return _bare(_safe(lines))


def show(lines: Iterable[Line], stream: TextIO, *, pipe_width: int = sys.maxsize) -> None:
    """A pipe in which nothing wraps gets the bare text, which spares it rich's import."""
    safe = _safe(lines)
    widths = (sum(len(text) for text, _ in one.pieces) for one in safe if one.indent is not None)
    if not is_styled(stream) and max(widths, default=0) <= pipe_width:
        stream.write(_bare(safe))
    elif safe:
        from rich.text import Text

        terminal = console(stream)
        width = terminal.width if is_styled(stream) else pipe_width
        terminal.print(Text("\n").join(row for one in safe for row in _wrapped(one, terminal, width)), soft_wrap=True)


def show_json(data: object, stream: TextIO | None = None) -> None:
    (stream or sys.stdout).write(json_text(data))


def json_text(data: object) -> str:
    return json.dumps(redact_data(data)) + "\n"


def show_text(text: str, stream: TextIO | None = None) -> None:
    """Text that is already laid out, such as Markdown or generated rules."""
    rows = redact_output()(text).split("\n")
    (stream or sys.stdout).write("\n".join(map(printable, rows)))


def show_markdown(page: str, width: int) -> None:
    """One of codexlint's own pages, rendered. Without colour, backticks are all that marks code, so they stay."""
    from rich.markdown import Markdown

    terminal = console(sys.stdout)
    markdown = Markdown(page, code_theme="ansi_dark", hyperlinks=False)
    for token in (child for block in markdown.parsed for child in block.children or ()):
        if token.type == "code_inline" and terminal.color_system is None:
            token.content = f"`{token.content}`"
    with terminal.capture() as rendered:
        terminal.print(markdown, width=width)
    sys.stdout.writelines(f"{row.rstrip()}\n" for row in rendered.get().splitlines())


def console(stream: TextIO) -> Console:
    from rich.console import Console

    # NO_COLOR asks for no colour; bold without it would still leave escape codes in a log.
    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, color_system=colours, markup=False, highlight=False, emoji=False)


def _safe(lines: Iterable[Line]) -> list[Line]:
    lines = list(lines)  # making them may read more files, whose secrets the gate must know
    redact = redact_output()
    return [Line([(printable(redact(text)), style) for text, style in one.pieces], one.indent) for one in lines]


def _bare(lines: list[Line]) -> str:
    return "".join("".join(text for text, _ in one.pieces).rstrip() + "\n" for one in lines)


def _wrapped(one: Line, terminal: Console, width: int) -> list[Text]:
    from rich.text import Text

    text = Text.assemble(*one.pieces)
    text.rstrip()
    if one.indent is None or text.cell_len <= width:
        return [text]
    first = text.wrap(terminal, width, overflow="fold")[0]
    rest = text[len(text) - len(text.plain[len(first) :].lstrip()) :]
    following = rest.wrap(terminal, max(width - one.indent, _NARROWEST), overflow="fold")
    # A GitHub runner would obey `::` at the start of a row.
    rows = [first, *(Text(" " * one.indent + "\u2026" * row.plain.startswith("::")) + row for row in following)]
    for row in rows:
        row.rstrip()
    return rows
