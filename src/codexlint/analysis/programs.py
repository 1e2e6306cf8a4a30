"""The catalogue of risky programs, as a state machine that reads a command one word at a time."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Any, Literal, NamedTuple

from codexlint import catalogue
from codexlint.codex.paths import is_anchored
from codexlint.codex.platform import PROGRAM_SUFFIXES
from codexlint.codex.rules.notation import Pattern, parse_pattern, parse_words

Level = Literal["error", "warning", "audit"]
LEVELS: tuple[Level, ...] = ("error", "warning", "audit")

_VALUE = "_"
_REMEMBERED = 2048  # steps; most allows start with the same few words
_LAST = 1000  # a rank after that of every entry
_INERT = ("--help", "--version", "-version", "-h", "-V")
_OPTION_WITH_VALUE = (
    r"--(?!no-)[\w-]*(?:dir|directory|cwd|root|path|file|config|name|namespace|url|host|server|registry|context|cluster"
    r"|profile|project|region|zone|user|repo|output|format|level|progress|timeout|endpoint|reporter|proxy|signal|shell"
    r"|work-tree|target|mode|toolchain|exts?|cert|token|(?<=--)cache)"
)
_NO_COMMAND = r"[\d.]+[smh]?|[A-Z]+|[%,{]\S*|\w+=\S*|\S*\.(?:json|ya?ml|toml|xml|csv|txt|log|out|md|env|conf|cfg|ini)"
_INSTALLED = r"(?i)(?:bin|env[/\\]Scripts)[/\\][^/\\]+$|(?:gradlew|mvnw)(?:\.\w+)?$"
_SCRIPT = r"[^\s=-]\S*(?:[/\\]\S+|\.(?:[bz]?a?sh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|R|jl|swift|go))"


class Risk(NamedTuple):
    level: Level
    rank: int  # its place in the catalogue, which has the clearest examples first
    lets: str
    instead: str
    ending: tuple[str, ...]  # the words that do it, after those already read
    runs_anything: bool = False  # so that no rule for another program holds


class Entry:
    """One prefix of one entry of the catalogue, which describes its fields."""

    def __init__(self, rank: int, rest: str, data: dict[str, Any]) -> None:
        self.rest = parse_pattern(rest)
        runs_anything = data.get("escapes", data["level"] == "error")
        self.risk = Risk(data["level"], rank, data["lets"], data.get("instead", ""), (), runs_anything)
        self.then: list[str] = data["then"]
        self.options: list[str] = data.get("options", [])
        self.anything: bool = data.get("anything", False)
        self.wraps: bool = data.get("wraps", False)
        self.scripts: bool = data.get("scripts", False)
        self.interleaved: bool = data.get("interleaved", False)
        self.between: list[str] = data.get("between", [])
        self.needs: str = data.get("needs", "")
        self.platform: str | None = data.get("platform")


class State(NamedTuple):
    """What the words so far amount to. The default is the start of a command."""

    program: str = ""
    entry: Entry | None = None  # None until the first word after the program's leading options
    read: int = 0  # how many words of the entry's `rest`
    owed: str = ""  # an option whose value comes next
    may_owe: bool = False  # the last word was an option that the catalogue does not know
    has_needed: bool = False  # a word has matched the entry's `needs`


def program_name(token: str) -> str:
    """`/usr/bin/python3.12` and `Python.exe` are both `python`."""
    name = token.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith(PROGRAM_SUFFIXES):
        name = name[:-4]
    return name if name in _prefixes() else name.rstrip("0123456789.-") or name


def has_subcommands(program: str) -> bool:
    return any(entry.rest and entry.rest[0][0].isalpha() for entry in _entries(program_name(program)))


def is_catalogued(program: str) -> bool:
    return program_name(program) in _prefixes() or program_name(program) in _names("readers")


def is_common_program(word: str) -> bool:
    return is_catalogued(word) or takes_no_programs(word)


def takes_no_programs(program: str) -> bool:
    return program_name(program) in _names("take_no_programs")


@lru_cache(maxsize=_REMEMBERED)
def is_list_of_programs(words: tuple[str, ...]) -> bool:
    """Whether words that read as one command, such as `ls cat grep`, can only have been meant as several."""
    if len(set(words)) < max(len(words), 2) or not all(word.isalnum() for word in words):
        return False
    first, *rest = names = [program_name(word) for word in words]
    if not all(map(is_common_program, names)):
        return False
    if takes_no_programs(first):
        return len(rest) > 1 or takes_no_programs(rest[0])  # one word, such as `test` or `docker`, may be a folder
    if first in _names("readers") or takes_a_command(words[:1]):
        return len(rest) > 3
    return len(rest) > 2 or (len(rest) == 2 and all(map(has_subcommands, rest)))


def takes_a_command(words: Sequence[str]) -> bool:
    """Whether what follows these words is another command, as after `sudo` or `uv run`."""
    states = [State()]
    for word in words:
        states = list({reached for state in states for reached in after(state, word)})
    reached = (
        (entry, state.read) for state in states for entry in ([state.entry] if state.entry else _entries(state.program))
    )
    return any(entry.wraps and read == len(entry.rest) for entry, read in reached)


def narrower(prefix: tuple[str, ...]) -> Pattern:
    """What an allow for these words can go on with, so that it keeps their everyday uses. Empty if none is known."""
    key = " ".join((program_name(prefix[0]), *prefix[1:]))
    return parse_pattern(catalogue.table("programs")["narrower"].get(key, ""))


def leading_options(program: str) -> Iterator[tuple[str, ...]]:
    """Words that can stand between a program and its subcommand, where they hide it from the subcommand's rules."""
    for option in _by_program("leading").get(program, ()):
        name, _, value = option.partition(" ")
        yield (name, _value_for(name)) if value else (name,)


@lru_cache(maxsize=_REMEMBERED)
def after(state: State, word: str) -> tuple[State, ...]:
    """Each way to read one more word that leaves some harm within reach."""
    return tuple(_after(state, word))


def _after(state: State, word: str) -> Iterator[State]:
    if state.entry and state.entry.needs and state.read < len(state.entry.rest):
        state = state._replace(has_needed=state.has_needed or bool(re.fullmatch(state.entry.needs, word)))
    if not state.program:
        yield from _start(word)
    elif state.owed:
        yield state._replace(owed="")
    elif not _is_inert(state, word):
        if state.may_owe:
            state = state._replace(may_owe=False)
            if _is_value(state, word):
                yield state
        yield from _within(state.entry, state, word) if state.entry else _after_program(state, word)


@lru_cache(maxsize=_REMEMBERED)
def risks(state: State, platform: str) -> tuple[Risk, ...]:
    """What more words could do."""
    owed = (_value_for(state.owed),) if state.owed else ()
    found = _listed_risks(state, platform)
    if state.entry is None and state.program in catalogue.table("programs")["whole_tools"]:
        found = _whole_tool_risks(state.program, list(found))
    return tuple(risk._replace(ending=(*owed, *risk.ending)) if owed else risk for risk in found)


def _whole_tool_risks(program: str, listed: list[Risk]) -> Iterator[Risk]:
    """No set of rules for its subcommands closes a whole tool: an option in front gets past them, or another one."""
    whole = Risk("error", 2 * _LAST, f"every {program} command run", "", ("any-subcommand",))
    for risk in listed:
        if risk.level == "warning":
            risk = risk._replace(level="error", lets=whole.lets, instead="")
        yield risk
        if risk.level == "error":
            yield from _behind_options(risk, program)
    yield whole


def _listed_risks(state: State, platform: str) -> Iterator[Risk]:
    for entry in [state.entry] if state.entry else _entries(state.program):
        if entry.platform in (None, platform) and (state.has_needed or not entry.needs):
            for words, then in product(product(*entry.rest[state.read :]), entry.then):
                unwritten = (_value_for(state.program) if word == _VALUE else word for word in words)
                risk = entry.risk._replace(ending=(*unwritten, *parse_words(then)))
                yield risk
                if entry.interleaved and state.read and words:
                    yield from _behind_options(risk, state.program)
                for option in entry.between if len(words) == 1 and state.read else ():
                    yield risk._replace(rank=risk.rank + _LAST, ending=(option, *risk.ending))


def _behind_options(risk: Risk, program: str) -> Iterator[Risk]:
    for options in leading_options(program):
        yield risk._replace(rank=risk.rank + _LAST, ending=(*options, *risk.ending))


def _start(word: str) -> Iterator[State]:
    """In a project, `scripts/watch` is the project's own, and `.venv/bin/python` or `./gradlew` is the program."""
    is_own = bool(re.search(r"[/\\]", word)) and not is_anchored(word) and not re.search(_INSTALLED, word)
    if is_own or program_name(word) not in _prefixes():
        yield from _script(word) if re.search(r"[/\\]", word) else ()
    else:
        yield State(program_name(word))


def _after_program(state: State, word: str) -> Iterator[State]:
    entries = _entries(state.program)
    if alias := _aliases().get((state.program, word)):
        yield State(alias)
        return
    is_expected = any(entry.rest and word in entry.rest[0] for entry in entries)
    yield from _option(state, word, _by_program("leading").get(state.program, []), any_option=not is_expected)
    for entry in entries:
        takes_any_word = not entry.rest or entry.rest[0] == (_VALUE,)
        if (not is_expected or not word.startswith("-")) if takes_any_word else word in entry.rest[0]:
            yield from _within(entry, State(state.program, entry), word)


def _within(entry: Entry, state: State, word: str) -> Iterator[State]:
    if state.read < len(entry.rest):
        if entry.rest[state.read] == (_VALUE,) and word.startswith("-"):
            yield from _option(state, word, entry.options, any_option=True)
        elif entry.rest[state.read] == (_VALUE,) or word in entry.rest[state.read]:
            yield state._replace(read=state.read + 1)
    elif entry.needs and not state.has_needed:
        return
    elif entry.anything or (entry.wraps and re.match(r"\w+=", word)):
        yield state
    else:
        yield from _option(state, word, entry.options, any_option=entry.wraps or entry.risk.level == "error")
        if entry.wraps:
            yield from _start(word)
        elif entry.scripts:
            yield from _script(word)


def _option(state: State, word: str, known: list[str], *, any_option: bool) -> Iterator[State]:
    if word in known:
        yield state
    elif f"{word} {_VALUE}" in known:
        yield state._replace(owed=word)
    elif any_option and (word.startswith("-") or (word.startswith("+") and state.program == "cargo")):
        if re.fullmatch(_OPTION_WITH_VALUE, word):
            yield state._replace(owed=word)
        else:
            yield state._replace(may_owe="=" not in word and word != "--")


def _is_value(state: State, word: str) -> bool:
    """After an unknown option, a word that names no command is its value. So is a path in place of a subcommand."""
    if re.fullmatch(_NO_COMMAND, word):
        return True
    takes_subcommand = state.entry is None and has_subcommands(state.program)
    takes_path = any(entry.scripts and not entry.rest for entry in _entries(state.program))
    return takes_subcommand and not takes_path and bool(re.search(r"[/.=~]", word))


def _is_inert(state: State, word: str) -> bool:
    if state.read:
        return word == "--help"
    if word in _INERT:
        return f"{word} {_VALUE}" not in _by_program("leading").get(state.program, ())
    return word in _by_program("inert").get(state.program, ())


def _script(word: str) -> Iterator[State]:
    if not is_anchored(word) and re.fullmatch(_SCRIPT, word):
        yield State("script", _script_entry())


def _value_for(word: str) -> str:
    values: dict[str, str] = catalogue.table("programs")["values"]
    return values.get(word, "example")


@cache
def _script_entry() -> Entry:
    return Entry(_LAST, "", catalogue.table("programs")["script"])


@cache
def _names(key: str) -> frozenset[str]:
    return frozenset(map(program_name, catalogue.table("programs")[key].split()))


@cache
def _by_program(key: str) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for programs, options in catalogue.table("programs")[key].items():
        for program in programs.split("|"):
            index.setdefault(program, []).extend(options)
    return index


@cache
def _aliases() -> dict[tuple[str, ...], str]:
    aliases = catalogue.table("programs")["aliases"]
    return {words: name for line, name in aliases.items() for words in product(*parse_pattern(line))}


@cache
def _prefixes() -> dict[str, list[tuple[int, str]]]:
    """For each program, the rank of each of its entries and the rest of that prefix."""
    index: dict[str, list[tuple[int, str]]] = {}
    for rank, data in enumerate(catalogue.table("programs")["entry"]):
        for prefix in data["prefixes"]:
            programs, _, rest = prefix.partition(" ")
            for program in programs.lower().split("|"):
                index.setdefault(program, []).append((rank, rest))
    return index


def _entries(program: str) -> list[Entry]:
    return _built_entries(program) if program in _prefixes() else []


@cache
def _built_entries(program: str) -> list[Entry]:
    table = catalogue.table("programs")["entry"]
    return [Entry(rank, rest, table[rank]) for rank, rest in _prefixes()[program]]
