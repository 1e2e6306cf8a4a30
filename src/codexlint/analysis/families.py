"""Families of destructive commands, and how far a policy covers each."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from codexlint import catalogue
from codexlint.codex.rules.notation import Pattern, parse_pattern, parse_words, starts_with
from codexlint.codex.rules.outcome import is_forced_rm
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Decision, Rule, decision_of

_HOME = "{home}"
_ALSO_POSIX = ("rmdir", "format")

CoverageLevel = Literal["forbidden", "asked", "partly", "open", "allowed"]


class SuggestedRule(NamedTuple):
    """A rule that the catalogue offers."""

    pattern: Pattern
    decision: Decision
    why: str


class Operation:
    """One thing that a family's commands do, as an entry of the catalogue describes it."""

    def __init__(self, data: dict[str, Any], decision: Decision, why: str, home: str | None) -> None:
        self.is_windows: bool = data.get("windows", False)
        self.spellings = [
            Spelling(argv, self, is_direct, is_forced_rm(argv))
            for key, is_direct in (("spellings", True), ("indirect", False))
            for argv in _commands(data.get(key, []), home)
        ]
        self._data, self._decision, self._why, self._home = data, decision, why, home

    @cached_property
    def suggested_rules(self) -> list[SuggestedRule]:
        own = (SuggestedRule(_pattern(rule, self._home), self._decision, self._why) for rule in self._data["rules"])
        return [*own, *_wrappers()]

    @property
    def spared(self) -> list[tuple[str, ...]]:
        return _commands(self._data.get("spared", []), self._home)


class Family(NamedTuple):
    id: str
    title: str
    decision: Decision  # what `harden` gives it
    narrows: str | None  # the family that this one is a part of
    operations: list[Operation]
    probes: list[str]


class Spelling(NamedTuple):
    """One way to write a destructive command, and what a policy makes of it."""

    argv: tuple[str, ...]
    operation: Operation
    is_direct: bool
    is_forced_rm: bool
    rules: Sequence[Rule] = ()
    is_stopped: bool = False

    @property
    def is_caught_anyway(self) -> bool:
        """Whether Codex's own check stops it, which a rule of any kind turns off."""
        return self.is_forced_rm and not self.rules

    @property
    def decision(self) -> Decision | None:
        return decision_of(self.rules)

    @property
    def operation_key(self) -> tuple[Operation, str]:
        """The same for all spellings that make the same program do the same thing."""
        return self.operation, self.argv[0].lower()

    @property
    def suggested(self) -> SuggestedRule:
        return next(
            suggested for suggested in self.operation.suggested_rules if starts_with(self.argv, suggested.pattern)
        )


class Coverage(NamedTuple):
    family: Family
    spellings: list[Spelling]

    @property
    def gaps(self) -> list[Spelling]:
        return [spelling for spelling in self.spellings if not spelling.is_stopped]

    @property
    def level(self) -> CoverageLevel:
        decisions = {spelling.decision for spelling in self.spellings}
        if "allow" in decisions:
            return "allowed"
        if None in decisions:
            return "partly" if any(one.is_stopped and one.is_direct for one in self.spellings) else "open"
        return "asked" if "prompt" in decisions else "forbidden"


@cache
def families(home: str | None) -> list[Family]:
    """Without a `home`, the spellings and alternatives that stand for it are left out."""
    return [_family(family, home) for family in catalogue.table("families")["family"]]


@lru_cache(maxsize=8)
def coverage(policy: Policy, home: str | None) -> list[Coverage]:
    on_windows = os.name == "nt" or _names_windows_command(policy, home)
    covered = []
    for family in families(home):
        operations = [operation for operation in family.operations if on_windows or not operation.is_windows]
        covered.append(Coverage(family, [one for operation in operations for one in _spellings(operation, policy)]))
    return covered


def _names_windows_command(policy: Policy, home: str | None) -> bool:
    operations = (operation for family in families(home) for operation in family.operations if operation.is_windows)
    spellings = (spelling for operation in operations for spelling in _spellings(operation, policy))
    return any(spelling.is_stopped and spelling.argv[0] not in _ALSO_POSIX for spelling in spellings)


def _spellings(operation: Operation, policy: Policy) -> Iterator[Spelling]:
    for spelling in operation.spellings:
        if policy.may_match(spelling.argv[0]) and (rules := policy.matches(spelling.argv)):
            is_stopped = any(rule.decision != "allow" for rule in rules)
            yield spelling._replace(rules=rules, is_stopped=is_stopped)
        else:
            yield spelling


def _family(data: dict[str, Any], home: str | None) -> Family:
    decision = data.get("decision", "prompt")
    operations = [Operation(operation, decision, data["why"], home) for operation in data["operation"]]
    return Family(data["id"], data["title"], decision, data.get("narrows"), operations, data["probes"])


@cache
def _wrappers() -> list[SuggestedRule]:
    wrappers = catalogue.table("families")["wrappers"]
    return [SuggestedRule(parse_pattern(wrapper["rule"]), "prompt", wrapper["why"]) for wrapper in wrappers]


def _commands(lines: list[str], home: str | None) -> list[tuple[str, ...]]:
    return [_with_home(parse_words(line), home) for line in lines if home or _HOME not in line]


def _pattern(line: str, home: str | None) -> Pattern:
    for name, alternatives in catalogue.table("families")["lists"].items():
        line = line.replace(f"<{name}>", alternatives)
    return tuple(_with_home(tokens, home) for tokens in parse_pattern(line))


def _with_home(words: tuple[str, ...], home: str | None) -> tuple[str, ...]:
    if home is None:
        return tuple(word for word in words if not word.startswith((_HOME, "~", "$")))
    return tuple(word.replace(_HOME, home) for word in words)
