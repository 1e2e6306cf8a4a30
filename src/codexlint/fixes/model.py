"""What a fix is."""

from typing import NamedTuple

from codexlint.syntax.source import Edit
from codexlint.syntax.tree import KeyPath


class Fix(NamedTuple):
    """Text edits within one file, and the change of data that they stand for.

    The fixer applies `removes` and `puts` to the file's data and writes nothing unless the edited text parses to
    exactly that. A fix with neither fixes a syntax error: all that could be read before must then still be there.
    """

    title: str
    edits: tuple[Edit, ...]
    removes: tuple[KeyPath, ...] = ()
    puts: tuple[tuple[KeyPath, object], ...] = ()
    unsafe: str = ""  # why it needs --unsafe-fixes, as a clause: "it widens the sandbox"
