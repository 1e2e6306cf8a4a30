"""Which rules accept which tokens: for questions about whole patterns, which one argv cannot answer."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial

from codexlint.codex.rules.notation import Pattern
from codexlint.codex.rules.policy import fold
from codexlint.codex.rules.rule import STRICTNESS, Decision, Rule

Numbers = frozenset[int]
"""Some of an index's rules, by their place in it."""

_ByToken = dict[tuple[int, str], set[int]]  # the rules that accept a token at a position

_REMEMBERED = 512


class RuleIndex:
    """Compares tokens as they are spelt: a program's path is not tried as its bare name."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = sorted(rules, key=lambda rule: -STRICTNESS[rule.decision])
        self.all: Numbers = frozenset(range(len(self.rules)))
        self._exact: _ByToken = {}
        self._folded: _ByToken = {}
        self._by_last_position: dict[int, set[int]] = {}
        for number, rule in enumerate(self.rules):
            self._add(number, rule)
        # Thousands of saved allows start with the same words. Those steps are taken once.
        self.accepting = lru_cache(_REMEMBERED)(partial(_accepting, self._exact, self._folded))
        self.ending = lru_cache(_REMEMBERED)(partial(_ending, self.rules, self._by_last_position))

    @cached_property
    def at_least(self) -> dict[Decision, Numbers]:
        """For each decision, the rules that are at least as strict."""
        ranks = [STRICTNESS[rule.decision] for rule in self.rules]
        return {
            decision: frozenset(number for number, rank in enumerate(ranks) if rank >= least)
            for decision, least in STRICTNESS.items()
        }

    def covering(self, pattern: Pattern) -> Iterator[list[Rule]]:
        """The rules that match every command that `pattern` does: a list for each length, strictest first."""
        among = self.all
        for position, tokens in enumerate(pattern):
            for token in tokens:
                among = self.accepting(among, position, token)
            yield self.ending(among, position)

    def overlapping(self, pattern: Pattern, among: Numbers | None = None) -> Iterator[Rule]:
        """The rules that match some command that `pattern` does."""
        among = self.all if among is None else among
        for position, tokens in enumerate(pattern):
            each = [self.accepting(among, position, token) for token in tokens]
            among = each[0].union(*each[1:]) if len(each) > 1 else each[0]
            if not among:
                return
            yield from self.ending(among, position)
        longer = (self.rules[number] for number in sorted(among))
        yield from (rule for rule in longer if len(rule.pattern) > len(pattern))

    def _add(self, number: int, rule: Rule) -> None:
        self._by_last_position.setdefault(len(rule.pattern) - 1, set()).add(number)
        for position, tokens in enumerate(rule.pattern):
            for token in tokens:
                if rule.canonical:
                    self._folded.setdefault((position, fold(token)), set()).add(number)
                else:
                    self._exact.setdefault((position, token), set()).add(number)


def _accepting(exact: _ByToken, folded: _ByToken, among: Numbers, position: int, token: str) -> Numbers:
    as_spelt = among.intersection(exact.get((position, token), ()))
    return as_spelt | among.intersection(folded.get((position, fold(token)), ())) if folded else as_spelt


def _ending(rules: list[Rule], by_last_position: dict[int, set[int]], among: Numbers, position: int) -> list[Rule]:
    return [rules[number] for number in sorted(among.intersection(by_last_position.get(position, ())))]
