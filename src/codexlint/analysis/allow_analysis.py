"""How far an allow rule reaches: the worst commands, by the catalogue of programs, that it lets through.

A pattern is read one position at a time. Two ways through its alternatives are the same from there on if they leave the
catalogue in the same state and the same stricter rules in play, so only one is kept and nothing is multiplied out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from codexlint.analysis.programs import LEVELS, Risk, State, after, risks
from codexlint.codex.release import Release
from codexlint.codex.rules.index import Numbers, RuleIndex
from codexlint.codex.rules.notation import Pattern
from codexlint.codex.rules.rule import Rule, RulesFile
from codexlint.codex.rules.ruleset import Ruleset, distinct_rules, per_ruleset
from codexlint.codex.rules.scripts import can_be_program

_MOST_GUARDED_READINGS = 256
_MOST_REMEMBERED = 10_000
_FORBIDS = r"(?i)^(?:block|deny|forbid|prevent)\b|\b(?:is|are) (?:not allowed|forbidden|prohibited|blocked)\b"
_ASKS = r"(?i)^(?:ask|confirm)\b|\b(?:requires?|needs?)\b[\w ]{0,30}\b(?:approval|confirmation)\b"
_NEGATES = r"(?i)\b(?:no|not|without|never)\b|n't\b|;|\b(?:allow|safe|but|other)"


class AllowedCommand(NamedTuple):
    risk: Risk
    prefix: tuple[str, ...]  # the rule's own part of the witness

    @property
    def witness(self) -> tuple[str, ...]:
        return (*self.prefix, *self.risk.ending)


class AllowAnalysis(NamedTuple):
    commands: list[AllowedCommand]  # worst first
    is_complete: bool  # false if there were too many readings to follow them all
    escape: AllowedCommand | None = None  # one through which any other program can be run

    @property
    def broad(self) -> list[AllowedCommand]:
        """Those that are reported without `--audit`."""
        return [allowed for allowed in self.commands if allowed.risk.level != "audit"]


class _Trail(NamedTuple):
    """Words as a linked list, which readings share."""

    before: _Trail | None
    word: str


_Readings = dict[tuple[State, Numbers], _Trail | None]


def reads_like_a_guard(rule: Rule) -> bool:
    """Whether a rule is an allow only by default, and its justification says the opposite."""
    if rule.decision_span or not (why := rule.justification):
        return False
    if forbids := re.search(_FORBIDS, why):
        return not re.search(_NEGATES, why.replace(forbids[0], ""))
    return bool(re.search(_ASKS, why)) and not re.search(_NEGATES, why)


@per_ruleset
def guard_index(ruleset: Ruleset) -> RuleIndex:
    return RuleIndex(ruleset.guards)


@per_ruleset
def risky_allows(ruleset: Ruleset, file: RulesFile, release: Release) -> list[tuple[Rule, AllowAnalysis]]:
    """Each of a file's distinct allows that the catalogue has something to say about."""
    known = _analysed_under(tuple((rule.pattern, rule.decision, rule.canonical) for rule in ruleset.guards), release)
    if len(known) > _MOST_REMEMBERED:
        known.clear()
    risky = []
    for rule in (rule for rule in distinct_rules(file) if rule.decision == "allow"):
        if (analysis := known.get(key := (rule.pattern, rule.canonical))) is None:
            analysis = known[key] = analyse_allow(*key, guard_index(ruleset), release)
        if analysis.commands or not analysis.is_complete:
            risky.append((rule, analysis))
    return risky


@lru_cache(maxsize=4)
def _analysed_under(guards: object, release: Release) -> dict[tuple[Pattern, bool], AllowAnalysis]:
    """An edit or a fix seldom changes the guards, and then the other allows need no second look."""
    return {}


def analyse_allow(pattern: Pattern, is_canonical: bool, stricter: RuleIndex, release: Release) -> AllowAnalysis:
    """What gets through an allow, given the `prompt` and `forbidden` rules."""
    readings: _Readings = {(State(), stricter.all): None}
    is_complete = True
    for position, tokens in enumerate(pattern):
        words = _in_any_case(tokens) if is_canonical else tokens
        if position == 0:
            words = tuple(word for word in words if can_be_program(word, release))
        readings = _advance(readings, position, words, stricter)
        if not readings:
            break
        guarded = sorted((key for key in readings if key[1]), key=lambda key: len(key[1]))
        for key in guarded[_MOST_GUARDED_READINGS:]:
            del readings[key]
            is_complete = False
    found = _allowed_commands(readings, stricter, release)
    worst: dict[tuple[str, ...], AllowedCommand] = {}
    for allowed in found:
        worst.setdefault(allowed.prefix, allowed)
    escape = next((allowed for allowed in found if allowed.risk.runs_anything), None)
    return AllowAnalysis(list(worst.values()), is_complete, escape)


def _in_any_case(tokens: Sequence[str]) -> tuple[str, ...]:
    return (*tokens, *(case(token) for token in tokens if token.isascii() for case in (str.lower, str.upper)))


def _advance(readings: _Readings, position: int, words: Sequence[str], stricter: RuleIndex) -> _Readings:
    advanced: _Readings = {}
    for (state, guards), trail in readings.items():
        for word in words:
            states = after(state, word)
            if states and (left := _get_past(guards, position, [word], stricter)) is not None:
                for reached in states:
                    advanced.setdefault((reached, left), _Trail(trail, word))
    return advanced


def _get_past(guards: Numbers, start: int, words: Iterable[str], stricter: RuleIndex) -> Numbers | None:
    """The stricter rules that are still in play after some more words, or None if one of them has matched."""
    for position, word in enumerate(words, start):
        if not guards:
            break
        guards = stricter.accepting(guards, position, word)
        if stricter.ending(guards, position):
            return None
    return guards


def _allowed_commands(readings: _Readings, stricter: RuleIndex, release: Release) -> list[AllowedCommand]:
    """Worst first."""
    found: list[AllowedCommand] = []
    for (state, guards), trail in readings.items():
        prefix = _words(trail)
        possible = risks(state, release.platform)
        unguarded = (risk for risk in possible if _get_past(guards, len(prefix), risk.ending, stricter) is not None)
        found += (AllowedCommand(risk, prefix) for risk in unguarded)
    return sorted(found, key=lambda allowed: (LEVELS.index(allowed.risk.level), allowed.risk.rank))


def _words(trail: _Trail | None) -> tuple[str, ...]:
    words = []
    while trail:
        trail, word = trail
        words.append(word)
    return tuple(reversed(words))
