"""The rules that would close a policy's gaps, as text for a `.rules` file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from codexlint.analysis.families import Coverage, SuggestedRule
from codexlint.codex.rules.notation import starlark, starlark_call, wrapped
from codexlint.codex.rules.rule import STRICTNESS
from codexlint.syntax.source import Source

HEADER = """\
# Written by `codexlint harden`, and yours to edit. Later runs only add to the end.
# Rules match the first words of plain commands. They catch accidents, and are no substitute for the sandbox.
"""
_ABOUT_EXPANSIONS = "# `~`, `$HOME` and `*` are plain text here: it is the real paths that these rules reliably stop.\n"
_REMEMBERED = 256  # most projects leave the same few gaps


class NewRule(NamedTuple):
    suggested: SuggestedRule
    heading: str = ""


def closing_rules(covered: Iterable[Coverage]) -> list[NewRule]:
    """A rule for every spelling that gets less than its family calls for."""
    rules: dict[SuggestedRule, NewRule] = {}
    for found in covered:
        for spelling in found.spellings:
            suggested = spelling.suggested
            if STRICTNESS[spelling.decision or "allow"] < STRICTNESS[suggested.decision]:
                rules.setdefault(suggested, NewRule(suggested, found.family.title))
    return list(_merged(tuple(rules.values())))


def format_rules(rules: Iterable[NewRule]) -> str:
    sections = groupby(rules, key=lambda rule: rule.heading)
    return "\n".join(_section(heading, tuple(rule.suggested for rule in group)) for heading, group in sections)


@lru_cache(maxsize=_REMEMBERED)
def _section(heading: str, rules: tuple[SuggestedRule, ...]) -> str:
    comment = f"# {heading[0].upper()}{heading[1:]}\n" if heading else ""
    if heading and any("/*" in rule.pattern[-1] for rule in rules):
        comment += _ABOUT_EXPANSIONS
    variables = _variables(rules) if heading else {}
    assignments = (wrapped(f"{name} = {starlark(value)}") for value, name in variables.items())
    return "".join((comment, *assignments, *(starlark_call(*rule, variables) for rule in rules)))


def is_generated(source: Source) -> bool:
    return source.text.startswith(HEADER.partition("\n")[0])


def _variables(section: Sequence[SuggestedRule]) -> dict[Any, str]:
    """Names for the justification and the long lists that a section's rules repeat."""
    uses = Counter(value for rule in section for value in (rule.why, *rule.pattern))
    named: dict[str, Sequence[str]] = {}
    for value, count in uses.most_common():
        if count > 1 and len(value) > 5:
            named.setdefault("why" if isinstance(value, str) else "options" if value[0][0] == "-" else "words", value)
    return {value: name for name, value in named.items()}


@lru_cache(maxsize=_REMEMBERED)
def _merged(rules: tuple[NewRule, ...]) -> list[NewRule]:
    merged: list[NewRule] = []
    for rule in rules:
        for index, earlier in enumerate(merged):
            if both := _as_one(earlier.suggested, rule.suggested):
                merged[index] = earlier._replace(suggested=both)
                break
        else:
            merged.append(rule)
    return merged


def _as_one(one: SuggestedRule, other: SuggestedRule) -> SuggestedRule | None:
    """One rule that says exactly what two do: they must differ in nothing but one position of the pattern."""
    if (one.decision, one.why, len(one.pattern)) != (other.decision, other.why, len(other.pattern)):
        return None
    pairs = list(zip(one.pattern, other.pattern, strict=True))
    if sum(mine != theirs for mine, theirs in pairs) > 1:
        return None
    return one._replace(pattern=tuple(tuple(dict.fromkeys(mine + theirs)) for mine, theirs in pairs))
