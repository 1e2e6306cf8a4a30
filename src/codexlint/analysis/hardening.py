"""The rules that would close a policy's gaps, as text for a `.rules` file."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from codexlint.analysis.families import Coverage, SuggestedRule
from codexlint.codex.rules.notation import Pattern, sample, starlark, starlark_pattern
from codexlint.codex.rules.rule import STRICTNESS

_EXAMPLES = 2
_WIDTH = 120
_INDENT = "    "
_ABOUT_EXPANSIONS = (
    "# `~`, `$HOME` and `*` are plain text here. Codex skips every rule for a command with an unquoted variable,\n"
    "# and in current releases with an unquoted `~` or `*`. It is the real paths that these rules reliably stop.\n"
)


class NewRule(NamedTuple):
    suggested: SuggestedRule
    heading: str = ""
    matches: tuple[tuple[str, ...], ...] = ()
    spares: tuple[tuple[str, ...], ...] = ()


def closing_rules(covered: Iterable[Coverage]) -> list[NewRule]:
    """A rule for every spelling that gets less than its family calls for."""
    rules: dict[SuggestedRule, NewRule] = {}
    for family, spellings in covered:
        for spelling in spellings:
            suggested = spelling.suggested
            if STRICTNESS[spelling.decision or "allow"] < STRICTNESS[suggested.decision]:
                spares = tuple(argv for argv in spelling.operation.spared if argv[0] in suggested.pattern[0])
                rule = rules.setdefault(suggested, NewRule(suggested, family.title, spares=spares))
                rules[suggested] = rule._replace(matches=(*rule.matches, spelling.argv))
    return _merged(rules.values())


def format_rules(rules: Iterable[NewRule]) -> str:
    sections = []
    for heading, group in groupby(rules, key=lambda rule: rule.heading):
        section = list(group)
        comment = f"# {heading[0].upper()}{heading[1:]}\n" if heading else ""
        if heading and any("/*" in rule.suggested.pattern[-1] for rule in section):
            comment += _ABOUT_EXPANSIONS
        sections.append(comment + "\n".join(map(_format_rule, section)))
    return "\n".join(sections)


def _merged(rules: Iterable[NewRule]) -> list[NewRule]:
    merged: list[NewRule] = []
    for rule in rules:
        for index, earlier in enumerate(merged):
            if both := _as_one(earlier, rule):
                merged[index] = both
                break
        else:
            merged.append(rule)
    return merged


def _as_one(first: NewRule, second: NewRule) -> NewRule | None:
    """One rule that says exactly what two do: they must differ in nothing but one position of the pattern."""
    one, other = first.suggested, second.suggested
    if (one.decision, one.why, len(one.pattern)) != (other.decision, other.why, len(other.pattern)):
        return None
    pairs = list(zip(one.pattern, other.pattern, strict=True))
    if sum(mine != theirs for mine, theirs in pairs) > 1:
        return None
    pattern = tuple(tuple(dict.fromkeys(mine + theirs)) for mine, theirs in pairs)
    matches = (first.matches[0], *second.matches)
    return NewRule(one._replace(pattern=pattern), first.heading, matches, first.spares + second.spares)


def _format_rule(rule: NewRule) -> str:
    pattern, decision, why = rule.suggested
    lines = [*_pattern_lines(pattern), f"decision = {starlark(decision)},"]
    if why:
        lines.append(f"justification = {starlark(why)},")
    lines += _example_lines("match", rule.matches or [sample(pattern)])
    if rule.spares:
        lines += _example_lines("not_match", rule.spares)
    return "prefix_rule(\n" + "".join(f"{_INDENT}{line}\n" for line in lines) + ")\n"


def _pattern_lines(pattern: Pattern) -> list[str]:
    whole = f"pattern = {starlark_pattern(pattern)},"
    if _fits(whole, depth=1):
        return [whole]
    lines = []
    for tokens in pattern:
        lines += _list_lines("", tokens, depth=2) if len(tokens) > 1 else [f"{starlark(tokens[0])},"]
    return ["pattern = [", *(_INDENT + line for line in lines), "],"]


def _example_lines(name: str, commands: Sequence[tuple[str, ...]]) -> list[str]:
    examples = list(dict.fromkeys(map(shlex.join, commands)))
    return _list_lines(f"{name} = ", examples[:_EXAMPLES], depth=1)


def _list_lines(label: str, items: Sequence[str], depth: int) -> list[str]:
    whole = f"{label}{starlark(items)},"
    if _fits(whole, depth):
        return [whole]
    return [f"{label}[", *(_INDENT + row for row in _rows(items, depth + 1)), "],"]


def _rows(items: Sequence[str], depth: int) -> Iterator[str]:
    row = ""
    for item in (f"{starlark(item)}," for item in items):
        if row and not _fits(f"{row} {item}", depth):
            yield row
            row = ""
        row = f"{row} {item}".lstrip()
    yield row


def _fits(line: str, depth: int) -> bool:
    return len(_INDENT) * depth + len(line) <= _WIDTH
