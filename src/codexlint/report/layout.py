"""Styled lines, and how they are wrapped and coloured. Loading rich for this would add a third to a run."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

Piece = tuple[str, str]
"""Text and its style: a colour, `bold` or `dim`, or several of them with spaces between."""

_ATTRIBUTES = {"bold": "bold", "dim": "dark"}
_NARROWEST = 20
_FIRST_CELL = "\0"  # precedes each wide character while textwrap counts; printable text has none of its own


class Line(NamedTuple):
    pieces: list[Piece]
    indent: int | None = None  # of its continuation lines on a narrow terminal; None if it must not wrap

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces).rstrip()


def line(*pieces: str | Piece, indent: int | None = None) -> Line:
    return Line([(piece, "") if isinstance(piece, str) else piece for piece in pieces], indent)


def cell_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrapped(whole: Line, width: int) -> Iterator[Line]:
    text = whole.text
    if whole.indent is None or cell_width(text) <= width:
        yield whole
        return
    margin, end = " " * min(whole.indent, max(width - _NARROWEST, 0)), 0
    for row in _rows(text, width, margin):
        # A GitHub runner would obey `::` at the start of a row.
        lead = margin + "\u2026" * row.startswith("::") if end else ""
        start = text.index(row, end)
        end = start + len(row)
        yield line(lead, *_between(whole, start, end))


def coloured(whole: Line) -> str:
    return "".join(_styled(*piece) for piece in _between(whole, 0, len(whole.text)))


def enable_colour() -> None:
    """Windows' older console prints escape sequences until it is told to obey them."""
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()


def _rows(text: str, width: int, margin: str) -> list[str]:
    import textwrap

    cells = "".join(character.rjust(cell_width(character), _FIRST_CELL) for character in text)
    # A cut between the two cells moves the character to the next row, so that needs one to spare.
    room = width if cells == text else max(width - 1, 1)
    first, *others = textwrap.wrap(cells, room, subsequent_indent=margin, break_on_hyphens=False)
    return [row.replace(_FIRST_CELL, "") for row in (first, *map(str.lstrip, others))]


def _between(whole: Line, start: int, end: int) -> Iterator[Piece]:
    for text, style in whole.pieces:
        if part := text[max(start, 0) : max(end, 0)]:
            yield part, style
        start, end = start - len(text), end - len(text)


def _styled(text: str, style: str) -> str:
    from termcolor import colored

    colour = next((word for word in style.split() if word not in _ATTRIBUTES), None)
    attributes = [_ATTRIBUTES[word] for word in style.split() if word in _ATTRIBUTES]
    return colored(text, colour, attrs=attributes, force_color=True) if style else text
