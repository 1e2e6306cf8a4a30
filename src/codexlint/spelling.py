"""The known word that a misspelt one stands for."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

_LONGEST_WORD = 70


class Guess(NamedTuple):
    word: str
    is_sure: bool  # nothing else can have been meant


def nearest(word: str, known: Collection[str]) -> Guess | None:
    """The known word that `word` is most likely a slip for."""
    bare = _by_bare_form(tuple(known))
    if _bare(word) in bare:
        return Guess(bare[_bare(word)], is_sure=True)
    if len(word) > _LONGEST_WORD:
        return None
    from difflib import get_close_matches

    close = get_close_matches(_bare(word), bare, n=3, cutoff=0.75)
    slips = [candidate for candidate in close if _is_one_slip(_bare(word), candidate)]
    return Guess(bare[(slips or close)[0]], is_sure=len(slips) == 1) if close else None


@lru_cache(maxsize=32)
def _by_bare_form(words: tuple[str, ...]) -> dict[str, str]:
    return {_bare(word): word for word in words}


def _bare(word: str) -> str:
    return re.sub(r"[-_ ]", "", word).lower()


def _is_one_slip(typed: str, meant: str) -> bool:
    """One letter added, left out or swapped with the next."""
    same = len(list(takewhile(bool, map(str.__eq__, typed, meant))))
    typed, meant = typed[same:], meant[same:]
    return typed[1:] == meant or typed == meant[1:] or typed[1:2] + typed[:1] + typed[2:] == meant
