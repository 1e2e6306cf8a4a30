"""Codex's verdict on one argv, given a set of rules."""

from __future__ import annotations

import ntpath
import posixpath
from collections.abc import Iterable, Sequence, Set
from functools import cached_property

from codexlint.codex.paths import normalise
from codexlint.codex.platform import Platform, program_name
from codexlint.codex.rules.rule import Decision, HostExecutable, Rule, decision_of


def fold(token: str) -> str:
    """The form in which `canonical_matching` compares tokens."""
    if token.isascii():
        return token.lower()
    import unicodedata

    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", token).casefold())


class _Node:
    """A trie whose edges are sets of tokens, so that alternatives are never multiplied out."""

    __slots__ = ("by_token", "edges", "ending")

    def __init__(self) -> None:
        self.ending: list[int] = []
        self.edges: dict[tuple[str, ...], _Node] = {}
        self.by_token: dict[str, list[_Node]] = {}

    def add(self, pattern: Iterable[tuple[str, ...]], number: int) -> None:
        node = self
        for tokens in pattern:
            child = node.edges.get(tokens)
            if child is None:
                child = node.edges[tokens] = _Node()
                for token in set(tokens):
                    node.by_token.setdefault(token, []).append(child)
            node = child
        node.ending.append(number)

    def prefixes_of(self, argv: Iterable[str]) -> list[int]:
        """The number of each pattern that `argv` starts with."""
        numbers: list[int] = []
        reached = [self]
        for token in argv:
            earlier, reached = reached, []
            for node in earlier:
                reached += node.by_token.get(token, ())
            if not reached:
                break
            for node in reached:
                numbers += node.ending
        return numbers


class Matcher:
    """Some rules, ready to be matched against a command as it is spelt."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = tuple(rules)
        self._exact = _Node()
        self._folded = _Node()
        for number, rule in enumerate(self.rules):
            if rule.canonical:
                self._folded.add((tuple(map(fold, tokens)) for tokens in rule.pattern), number)
            else:
                self._exact.add(rule.pattern, number)

    def may_match(self, programs: Set[str]) -> bool:
        return not self._exact.by_token.keys().isdisjoint(programs) or bool(self._folded.edges)

    def matches(self, argv: Sequence[str]) -> list[Rule]:
        numbers = self._exact.prefixes_of(argv)
        if self._folded.edges:
            numbers += self._folded.prefixes_of(map(fold, argv))
        return list(map(self.rules.__getitem__, sorted(numbers))) if numbers else []


class Policy:
    """Rules from any number of files, in load order. `cwd` and `user_home` complete a relative program path."""

    def __init__(
        self,
        rules: Iterable[Rule],
        executables: Iterable[HostExecutable],
        *,
        cwd: str,
        user_home: str,
        platform: Platform = Platform.LINUX,
    ) -> None:
        self.executables = {executable.name: executable for executable in executables}
        self._listed = {name: frozenset(executable.paths) for name, executable in self.executables.items()}
        self.cwd = cwd
        self.user_home = user_home
        self.platform = platform
        self._matchers = [Matcher(rules)]

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for matcher in self._matchers for rule in matcher.rules)

    def with_rules(self, *matchers: Matcher) -> Policy:
        """Other rules in the same surroundings, in time that grows with neither the rules nor the executables."""
        policy = Policy((), (), cwd=self.cwd, user_home=self.user_home, platform=self.platform)
        policy.executables, policy._listed = self.executables, self._listed
        policy._matchers = [matcher for matcher in matchers if matcher.rules]
        return policy

    def may_match(self, programs: Set[str]) -> bool:
        """A quick test, which is false only if no command that starts with one of these bare names can match."""
        return self.platform is Platform.WINDOWS or any(matcher.may_match(programs) for matcher in self._matchers)

    def matches(self, argv: Sequence[str]) -> list[Rule]:
        """The rules that apply, in load order. A program's bare name is tried only if its spelling matches none."""
        if not argv:
            return []
        return self._as_spelled(argv) or self._by_program_name(argv)

    def decide(self, argv: Sequence[str]) -> Decision | None:
        return decision_of(self.matches(argv))

    def _as_spelled(self, argv: Sequence[str]) -> list[Rule]:
        return [rule for matcher in self._matchers for rule in matcher.matches(argv)]

    def _by_program_name(self, argv: Sequence[str]) -> list[Rule]:
        program, is_windows = argv[0], self.platform is Platform.WINDOWS
        if program.isalnum() and (program.islower() or not is_windows):
            return []  # it is its own bare name
        if program == "~" or program.startswith(("~/", "~\\") if is_windows else "~/"):
            program = self.user_home + program[1:]
        path = normalise((ntpath if is_windows else posixpath).join(self.cwd, program), self.platform)
        name = program_name(path, self.platform)
        if name in ("", argv[0]) or not self._may_live_at(name, path):
            return []
        return [
            rule
            for rule in self._as_spelled([name, *argv[1:]])
            if not rule.canonical
            or any(fold(first) == fold(name) and self._may_live_at(first, path) for first in rule.pattern[0])
        ]

    def _may_live_at(self, name: str, path: str) -> bool:
        return name not in self._listed or path in self._listed[name]
