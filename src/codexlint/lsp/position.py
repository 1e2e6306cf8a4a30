"""A cursor in an open file, with all that completion, hover and go to definition need to know about it."""

from typing import NamedTuple

from codexlint.codex.setup import Setup
from codexlint.lsp.formats import CONFIG, Format, format_of
from codexlint.lsp.keys import Key, top_level
from codexlint.syntax.outline import Cursor, Word, cursor_at
from codexlint.syntax.source import Source, Span
from codexlint.syntax.tree import KeyPath


class Position(NamedTuple):
    cursor: Cursor
    format: Format
    setups: list[Setup]  # those that load the file; the first is that of its own tree

    @property
    def word(self) -> Word:
        return self.cursor.word

    @property
    def setup(self) -> Setup:
        return self.setups[0]

    def names_written(self, table: KeyPath) -> dict[str, Span]:
        """Those in this file, which is in no layer while it does not parse."""
        return self.cursor.names_in(table) if self.format is CONFIG else {}

    def key(self, path: KeyPath) -> Key | None:
        return top_level(self.format, self.setup.release).at(path, self.cursor.siblings)


def position_in(source: Source, offset: int, setups: list[Setup]) -> Position | None:
    """None in a comment, and in a file that has no schema."""
    formats = {setup: found for setup in setups if (found := format_of(source.path, setup))}
    if not formats:
        return None
    file_format = next(iter(formats.values()))
    cursor = cursor_at(source, offset, file_format.language)
    return Position(cursor, file_format, list(formats)) if cursor else None
