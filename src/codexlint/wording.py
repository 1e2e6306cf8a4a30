"""The phrases that findings are made of. Users' text is shortened on its way in, and redacted on its way out."""

import json
import os
import re
from collections.abc import Iterable, Sequence

from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup
from codexlint.redaction import redact_command, redact_span
from codexlint.redaction.ranges import blanked
from codexlint.redaction.words import named_in
from codexlint.syntax.source import Span
from codexlint.syntax.tree import KeyPath

_LONGEST_QUOTE = 70
_MOST_LISTED = 6


def code(text: str) -> str:
    """A key, a name or a path."""
    return _ticked(blanked(text, named_in(text)))


def written(span: Span) -> str:
    """Source text, on one line."""
    return _ticked(" ".join(redact_span(span).split()))


def command(argv: Sequence[str], *, whole: bool = False) -> str:
    text = " ".join(redact_command(argv))
    return f"`{text}`" if whole else _ticked(text)


def dotted(path: KeyPath) -> str:
    """A key as TOML spells it. Array indices are left out."""
    names = (step for step in path if isinstance(step, str))
    return ".".join(name if re.fullmatch(r"[\w-]+", name) else json.dumps(name, ensure_ascii=False) for name in names)


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    items = list(words)
    if len(items) > _MOST_LISTED:
        items[_MOST_LISTED - 1 :] = [f"{len(items) - _MOST_LISTED + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def one_of(words: Iterable[str]) -> str:
    return listing(map(code, words), "or")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def short_path(path: str, setup: Setup) -> str:
    """A path as the user thinks of it: within the project, or from `~`."""
    if setup.boundary and is_within(path, setup.boundary):
        return os.path.relpath(path, setup.boundary).replace(os.sep, "/")
    home = setup.invocation.user_home
    return "~" + path[len(home.rstrip(os.sep)) :].replace(os.sep, "/") if is_within(path, home) else path


def _ticked(text: str) -> str:
    if len(text) <= _LONGEST_QUOTE:
        return f"`{text}`"
    # Half a word could be the start of a secret, which the gate would no longer know.
    whole_words = re.sub(r"""[^\s"'/\\]*$""", "", text[: _LONGEST_QUOTE - 3])
    return f"`{whole_words}...`"
