"""Searches for secrets are remembered, as the same text is searched many times."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

_Found = TypeVar("_Found")

_LONGEST_PHRASE = 500


def remembered(search: Callable[[str], tuple[_Found, ...]]) -> Callable[[str], tuple[_Found, ...]]:
    """Phrases come up again in every tree. A file does only while its own tree is checked, so few are kept."""
    in_phrase, in_file = lru_cache(maxsize=4096)(search), lru_cache(maxsize=32)(search)

    @wraps(search)
    def cached(text: str) -> tuple[_Found, ...]:
        return in_phrase(text) if len(text) <= _LONGEST_PHRASE else in_file(text)

    return cached
