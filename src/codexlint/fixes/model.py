"""What a fix is."""

from typing import Literal, NamedTuple

from codexlint.syntax.source import Edit
from codexlint.syntax.tree import KeyPath

Format = Literal["toml", "json", "rules"]
Action = Literal["put", "append", "remove", "keep", "repair"]
"""`keep` changes no data. After a `repair`, all that could be read before is still there."""


class Intent(NamedTuple):
    """The change of data that some edits stand for. Only builders make these."""

    file: str
    format: Format
    action: Action
    path: KeyPath = ()
    value: object = None


class Fix(NamedTuple):
    """Text edits to one file or several, which are made together or not at all. Make one with a builder."""

    title: str
    edits: tuple[Edit, ...]
    intents: tuple[Intent, ...] = ()  # nothing is written unless the edited text parses to exactly this
    is_evident: bool = False  # it only restores what was evidently meant
    still_holds: str = ""  # what it does not cure, as a clause: "this agent can still write"
    creates: tuple[str, ...] = ()  # the files that do not exist yet; their edits insert into an empty source
    unsafe: str = "it may not be what was meant"  # why, as a clause; only verification clears it

    @property
    def is_safe(self) -> bool:
        return not self.unsafe

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(edit.span.path for edit in self.edits))
