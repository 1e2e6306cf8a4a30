"""The phrases that findings are made of. Users' text is masked and shortened on its way in."""

import json
import os
import re
from collections.abc import Iterable, Sequence

from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup
from codexlint.masking import mask, mask_words, masked
from codexlint.syntax.source import Span
from codexlint.syntax.tree import KeyPath

_LONGEST_QUOTE = 70
_MOST_LISTED = 6


def code(text: str) -> str:
    return _ticked(mask(text))


def written(span: Span) -> str:
    """Source text, on one line."""
    return _ticked(" ".join(masked(span).split()))


def command(argv: Sequence[str]) -> str:
    return _ticked(" ".join(mask_words(argv)))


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
        return os.path.relpath(path, setup.boundary)
    home = setup.invocation.user_home
    return "~" + path[len(home.rstrip(os.sep)) :] if is_within(path, home) else path


def _ticked(text: str) -> str:
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"
