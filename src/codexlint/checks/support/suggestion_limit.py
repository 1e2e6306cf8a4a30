"""A limit on the work that goes into advice, so that a file with thousands of faults is still checked quickly."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
MAX_SUGGESTIONS = 200


def with_suggestions(faults: Iterable[T]) -> Iterator[tuple[T, bool]]:
    """Each fault, and whether to search for what was meant and for a fix. The rest get theirs once these are fixed."""
    return ((fault, index < MAX_SUGGESTIONS) for index, fault in enumerate(faults))
