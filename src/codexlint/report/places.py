"""Spans as lines and columns, and paths as each format wants them."""

import os
from functools import lru_cache
from typing import NamedTuple

from codexlint.codex.disk import is_within
from codexlint.syntax.source import Source, Span

_BYTES_PER_UNIT = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


class Bounds(NamedTuple):
    """Counted from 1. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class Places(NamedTuple):
    """Paths and places as people read them."""

    cwd: str
    user_home: str

    def path(self, path: str) -> str:
        return friendly(path, self.cwd, self.user_home)

    def place(self, span: Span) -> str:
        return self.path(span.path) + ("" if is_whole_file(span) else f":{span.line}")


def bounds(span: Span, encoding: str = "utf-32") -> Bounds:
    """Columns count the encoding's code units; for UTF-32, characters."""
    return Bounds(*_position(span.source, span.start, encoding), *_position(span.source, span.end, encoding))


def is_whole_file(span: Span) -> bool:
    """Whether there is no line to point at."""
    return not span.source.text or span.end == 0


def relative(path: str, folder: str) -> str:
    """From the folder, if the path is within it: with forward slashes, which Windows takes too."""
    return os.path.relpath(path, folder).replace(os.sep, "/") if is_within(path, folder) else path


@lru_cache(maxsize=1024)
def friendly(path: str, cwd: str, user_home: str) -> str:
    """The shortest spelling that a shell understands."""
    if is_within(path, user_home) and user_home != os.sep and (is_within(user_home, cwd) or not is_within(path, cwd)):
        return f"~/{relative(path, user_home)}".removesuffix("/.")
    return relative(path, cwd) if cwd != os.sep else path


def _position(source: Source, offset: int, encoding: str) -> tuple[int, int]:
    line, column = source.position(offset)
    if encoding == "utf-32" or source.text.isascii():
        return line, column
    codec = encoding if encoding == "utf-8" else f"{encoding}-le"
    before = source.text[offset - column + 1 : offset].encode(codec, "replace")
    return line, len(before) // _BYTES_PER_UNIT[encoding] + 1
