"""The catalogue of risky programs, as a machine that reads a command one word at a time."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, Literal, NamedTuple

from codexlint import catalogue
from codexlint.codex.rules.notation import parse_pattern, parse_words

Level = Literal["error", "warning", "audit"]
LEVELS: tuple[Level, ...] = ("error", "warning", "audit")

_VALUE = "_"


class Risk(NamedTuple):
    level: Level
    rank: int  # its place in the catalogue, which has the most telling first
    lets: str
    instead: str
    ending: tuple[str, ...]  # the words that do it, after those already read


class Entry:
    """One prefix of one entry of the catalogue, which describes its fields."""

    def __init__(self, rank: int, prefix: str, data: dict[str, Any]) -> None:
        self.programs, *self.rest = parse_pattern(prefix)
        self.risk = Risk(data["level"], rank, data["lets"], data.get("instead", ""), ())
        self.then: list[str] = data["then"]
        self.options: list[str] = data.get("options", [])
        self.anything: bool = data.get("anything", False)
        self.wraps: bool = data.get("wraps", False)


class State(NamedTuple):
    """What the words so far amount to. The default is the start of a command."""

    program: str = ""
    entry: Entry | None = None  # None until the first word after the program's leading options
    read: int = 0  # how many words of the entry's `rest`
    owed: str = ""  # an option whose value comes next


def program_name(token: str) -> str:
    """`/usr/bin/python3.12` and `python.exe` are both `python`."""
    name = token.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith((".exe", ".cmd")):
        name = name[:-4].lower()
    return name.rstrip("0123456789.") or name


def has_subcommands(program: str) -> bool:
    return any(entry.rest and entry.rest[0][0].isalpha() for entry in _entries().get(program_name(program), ()))


def after(state: State, word: str) -> Iterator[State]:
    """Each way to read one more word that leaves some harm within reach."""
    if not state.program:
        if program_name(word) in _entries():
            yield State(program_name(word))
    elif state.owed:
        yield state._replace(owed="")
    elif state.entry:
        yield from _within(state.entry, state, word)
    else:
        yield from _option(state, word, _leading_options().get(state.program, []))
        for entry in _entries()[state.program]:
            if not entry.rest or _fits(word, entry.rest[0]):
                yield from _within(entry, State(state.program, entry), word)


def risks(state: State) -> Iterator[Risk]:
    """What more words could do."""
    data = catalogue.table("programs")
    owed = (_value_for(state.owed),) if state.owed else ()
    is_whole_tool = state.entry is None and state.program in data["whole_tools"]
    for entry in [state.entry] if state.entry else _entries()[state.program]:
        risk = entry.risk
        if is_whole_tool and risk.level == "warning":
            instead = data["narrower"].get(state.program, "")
            risk = risk._replace(level="error", lets=f"every {state.program} command run", instead=instead)
        for words, then in product(product(*entry.rest[state.read :]), entry.then):
            unwritten = (_value_for(state.program) if word == _VALUE else word for word in words)
            yield risk._replace(ending=(*owed, *unwritten, *parse_words(then)))


def _within(entry: Entry, state: State, word: str) -> Iterator[State]:
    if state.read < len(entry.rest):
        if _fits(word, entry.rest[state.read]):
            yield state._replace(read=state.read + 1)
    elif entry.anything or (entry.wraps and re.match(r"\w+=", word)):
        yield state
    else:
        yield from _option(state, word, entry.options)
        if entry.wraps:
            yield from after(State(), word)


def _fits(word: str, wanted: tuple[str, ...]) -> bool:
    return not word.startswith("-") if wanted == (_VALUE,) else word in wanted


def _option(state: State, word: str, options: list[str]) -> Iterator[State]:
    if word in options:
        yield state
    elif f"{word} {_VALUE}" in options:
        yield state._replace(owed=word)


def _value_for(word: str) -> str:
    values: dict[str, str] = catalogue.table("programs")["values"]
    return values.get(word, "example")


@cache
def _leading_options() -> dict[str, list[str]]:
    leading = catalogue.table("programs")["leading"]
    return {program: options for programs, options in leading.items() for program in programs.split("|")}


@cache
def _entries() -> dict[str, list[Entry]]:
    """By program."""
    index: dict[str, list[Entry]] = {}
    for rank, data in enumerate(catalogue.table("programs")["entry"]):
        for entry in (Entry(rank, prefix, data) for prefix in data["prefixes"]):
            for program in entry.programs:
                index.setdefault(program, []).append(entry)
    return index
