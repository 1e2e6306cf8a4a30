"""Fixes to `.rules` files. A builder returns None where it knows no such edit, as for a rule made in a loop.

`evident` is as in `builders`.
"""

from collections.abc import Iterable, Sequence

from codexlint.codex.rules.notation import Pattern, starlark, starlark_pattern
from codexlint.codex.rules.rule import Decision, Rule
from codexlint.fixes import text
from codexlint.fixes.builders import from_edits
from codexlint.fixes.model import Fix, Intent
from codexlint.syntax.source import Edit, Source, whole_lines
from codexlint.wording import code


def remove_rule(rule: Rule, *, evident: bool = False, still_holds: str = "") -> Fix | None:
    """Comments stay."""
    edits = text.remove_statements([rule.call]) if _is_statement(rule) else None
    return from_edits("Delete this rule", edits, _removes(rule), evident=evident, still_holds=still_holds)


def set_pattern(rule: Rule, pattern: Pattern, *, evident: bool = False) -> Fix | None:
    """Rewrite the pattern, or as little of it as will do. The rule's `match` examples must still match."""
    edits = _pattern_edits(rule, pattern) if _is_statement(rule) else None
    title = f"Write {code(starlark_pattern(pattern))}"
    return from_edits(title, edits, _removes(rule), _adds(rule.call.path, pattern, rule.decision), evident=evident)


def set_decision(rule: Rule, decision: Decision, *, evident: bool = False) -> Fix | None:
    if not _is_statement(rule):
        return None
    if rule.decision_span:
        edits = [Edit(rule.decision_span, starlark(decision))]
    else:
        edits = [Edit(rule.call.source.span(rule.pattern_span.end), f", decision={starlark(decision)}")]
    intents = _removes(rule), _adds(rule.call.path, rule.pattern, decision)
    return from_edits(f"Make it {code(decision)}", edits, *intents, evident=evident)


def add_rules(place: Source | Rule | str, calls: str, title: str) -> Fix | None:
    """Add Starlark at the end of a file, after a rule, or as the new file at a path."""
    if isinstance(place, Rule):
        source = place.call.source
        edits = [text.insert_lines(source, whole_lines(place.call).end, calls)] if _is_statement(place) else None
    else:
        source = Source(place) if isinstance(place, str) else place
        edits = [text.append_block(source, calls)]
    fix = from_edits(title, edits, Intent(source.path, "rules", "append", value=calls))
    return fix._replace(creates=(place,)) if fix and isinstance(place, str) else fix


def edit_patterns(
    edits: Iterable[Edit], patterns: Sequence[tuple[Rule, Pattern]], title: str, *, evident: bool = False
) -> Fix | None:
    """Edits that may lie outside the rules, such as in a variable, with the pattern that each rule then has."""
    intents = [
        intent
        for rule, pattern in patterns
        for intent in (_removes(rule), _adds(rule.call.path, pattern, rule.decision))
    ]
    return from_edits(title, list(edits), *intents, evident=evident)


def _removes(rule: Rule) -> Intent:
    return Intent(rule.call.path, "rules", "remove", value=(rule.pattern, rule.decision))


def _adds(path: str, pattern: Pattern, decision: Decision) -> Intent:
    return Intent(path, "rules", "put", value=(pattern, decision))


def _is_statement(rule: Rule) -> bool:
    """Whether the call has lines to itself at the top level, and so makes this one rule."""
    return text.indentation(rule.call) == "" and text.stands_alone(rule.call)


def _pattern_edits(rule: Rule, pattern: Pattern) -> list[Edit]:
    """Where one token goes or changes and the rest are plain strings, only that token is touched."""
    whole = [text.replace(rule.pattern_span, starlark_pattern(pattern))]
    differing = (index for index, pair in enumerate(zip(rule.pattern, pattern, strict=False)) if pair[0] != pair[1])
    index = next(differing, None)
    if index is None or rule.pattern[index + 1 :] != pattern[index + 1 :] or not _is_literal(rule, index):
        return whole
    old, new, spans = rule.pattern[index], pattern[index], rule.token_spans[index]
    for at in range(len(old)):
        if new == old[:at] + old[at + 1 :]:
            return [text.remove_item(spans, at)]
        if len(new) == len(old) and new == (*old[:at], new[at], *old[at + 1 :]):
            return [Edit(spans[at], starlark(new[at]))]
    return whole


def _is_literal(rule: Rule, index: int) -> bool:
    """Whether each token at a position is a plain string within the pattern's own brackets."""
    around = rule.pattern_span
    pairs = zip(rule.pattern[index], rule.token_spans[index], strict=True)
    return all(around.start < span.start < around.end and span.text[1:-1] == token for token, span in pairs)
