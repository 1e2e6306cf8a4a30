"""The only way out: styled lines and JSON, for a terminal or a pipe. All is redacted, and users' text stays text."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from codexlint.redaction import redact_data, redact_output
from codexlint.report.layout import Line, coloured, enable_colour, wrapped

if TYPE_CHECKING:
    from rich.console import Console


def printable(text: str) -> str:
    """Without escape sequences, line breaks, bidirectional controls, or the start of a GitHub runner's command."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " if c in "\t\xa0" else f"<U+{ord(c):04X}>" for c in text)
    return text.replace("##[", "## [")


def plain(lines: Iterable[Line]) -> str:
    return "".join(f"{one.text}\n" for one in _safe(lines))


def show(lines: Iterable[Line], stream: TextIO, *, pipe_width: int = sys.maxsize) -> None:
    width = width_of(stream, pipe_width)
    rows = [row for one in _safe(lines) for row in wrapped(one, width)]
    if has_colour := _has_colour(stream):
        enable_colour()
    stream.write("".join(f"{coloured(row) if has_colour else row.text}\n" for row in rows))


def width_of(stream: TextIO, pipe_width: int = sys.maxsize) -> int:
    return shutil.get_terminal_size().columns if _is_terminal(stream) else pipe_width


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


def console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(
        file=stream, color_system="auto" if _has_colour(stream) else None, markup=False, highlight=False, emoji=False
    )


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() or bool(os.environ.get("FORCE_COLOR"))


def _has_colour(stream: TextIO) -> bool:
    """NO_COLOR turns off bold too, which would still leave escape codes in a log."""
    return _is_terminal(stream) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _safe(lines: Iterable[Line]) -> list[Line]:
    lines = list(lines)  # making them may read more files, whose secrets the gate must know
    redact = redact_output()
    return [Line([(printable(redact(text)), style) for text, style in one.pieces], one.indent) for one in lines]
