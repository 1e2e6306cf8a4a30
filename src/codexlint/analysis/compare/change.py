"""One difference in effect between two snapshots."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeVar

from codexlint.syntax.source import Span

Direction = Literal["looser", "stricter", "neutral"]
DIRECTIONS: tuple[Direction, ...] = ("looser", "stricter", "neutral")

_Name = TypeVar("_Name")
_Thing = TypeVar("_Thing")


class Change(NamedTuple):
    direction: Direction
    message: str  # a clause that says what holds afterwards
    place: Span | None  # where it is written afterwards, or else where it was
    witness: tuple[str, ...] | None = None  # a command that is decided otherwise
    notes: tuple[str, ...] = ()
    replaces: Span | None = None  # what held before
    kind: str = ""  # the same for changes that differ only in their subject
    is_loss: bool = False  # something that worked, or was trusted, no longer is
    is_grave: bool = False  # it defeats a whole defence, or turns something of the user's against them
    runs_code: bool = False  # it starts a program outside the sandbox


def towards(*, is_looser: bool) -> Direction:
    return "looser" if is_looser else "stricter"


def paired(
    before: Mapping[_Name, _Thing], after: Mapping[_Name, _Thing]
) -> Iterator[tuple[_Name, _Thing | None, _Thing | None]]:
    """Each name of either side, with what it stands for on both."""
    return ((name, before.get(name), after.get(name)) for name in {**before, **after})
