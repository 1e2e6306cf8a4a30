"""Fixes that take a rule away or give it another pattern, also where a loop or a function makes the rule."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from codexlint.codex.rules.notation import Pattern, starlark_call
from codexlint.codex.rules.policy import Matcher
from codexlint.codex.rules.rule import Rule, RulesFile
from codexlint.fixes import rules_editor, text
from codexlint.fixes.builders import combine, from_edits
from codexlint.fixes.model import Fix, Intent
from codexlint.syntax.source import Edit, Span, per_source, whole_lines
from codexlint.wording import code, listing

_GAP = r"(?:\s|#[^\n]*\n)*+"


def delete(rule: Rule, file: RulesFile) -> Fix | None:
    """Delete the statement that makes only this rule, or else the item of a list that it is made from."""
    uses = _uses(file)
    if rule.statement and uses[rule.statement] == 1:
        return rules_editor.remove_rule(rule._replace(call=rule.statement))
    sources = (rule.pattern_span, *(spans[0] for spans in rule.token_spans if len(spans) == 1))
    item = next((span for span in sources if uses[span] == 1 and _is_item(span)), None)
    if item is None or (item != rule.pattern_span and _is_within(item, rule.pattern_span)):
        return None
    return from_edits("Delete this rule", [text.remove_item([item], 0)], _removal(rule))


def delete_all(rules: Sequence[Rule], title: str, *, evident: bool = False) -> Fix | None:
    """Delete those of a file's rules that are statements of their own."""
    plain = [rule for rule in rules if rule.call == rule.statement and text.stands_alone(rule.call)]
    edits = text.remove_statements([rule.call for rule in plain])
    return from_edits(title, edits, *map(_removal, plain), evident=evident)


def is_bare_line(rule: Rule) -> bool:
    """Whether the rule has its lines to itself, with no comment on or above them, such as a suppression."""
    is_alone = rule.call == rule.statement and text.stands_alone(rule.call)
    return is_alone and "#" not in text.with_comments_above(whole_lines(rule.call)).text


def drop_alternatives(rule: Rule, file: RulesFile, index: int, dropped: Collection[str]) -> Fix | None:
    tokens, spans = rule.pattern[index], rule.token_spans[index]
    kept = tuple(token for token in tokens if token not in dropped)
    gone = {span for token, span in zip(tokens, spans, strict=True) if token in dropped}
    if not kept or not _is_list(spans) or any(_uses(file)[span] > 1 for span in gone):
        return None
    pattern = (*rule.pattern[:index], kept, *rule.pattern[index + 1 :])
    title = f"Drop {listing(code(token) for token in dict.fromkeys(tokens) if token in dropped)} from this rule"
    fix = rules_editor.edit_patterns(_remove_items(spans, gone), [(rule, pattern)], title)
    return _without_failing_examples(fix, rule, pattern)


def rewrite(rule: Rule, pattern: Pattern, *, evident: bool = False) -> Fix | None:
    """Give a rule another pattern, and drop the examples that would then make Codex refuse the file."""
    is_written_in_call = _is_within(rule.pattern_span, rule.call)
    fix = rules_editor.set_pattern(rule, pattern, evident=evident) if is_written_in_call else None
    return _without_failing_examples(fix, rule, pattern)


def split_up(rule: Rule, patterns: Sequence[Pattern]) -> Fix | None:
    """Make one rule into several."""
    title = "Write a rule for each command"
    calls = "".join(starlark_call(pattern, rule.decision, rule.justification) for pattern in patterns[1:])
    return combine(title, rewrite(rule, patterns[0]), rules_editor.add_rules(rule, calls, title))


def drop_example(example: Span) -> Fix | None:
    if not _is_item(example):
        return None
    intent = Intent(example.path, "rules", "repair")
    return from_edits("Delete this example", [text.remove_item([example], 0)], intent)


def _removal(rule: Rule) -> Intent:
    return Intent(rule.call.path, "rules", "remove", value=(rule.pattern, rule.decision))


def _without_failing_examples(fix: Fix | None, rule: Rule, pattern: Pattern) -> Fix | None:
    if fix is None or not rule.examples:
        return fix
    matcher = Matcher([rule._replace(pattern=pattern)])
    edits = list(fix.edits)
    for must_match, group in groupby(rule.examples, lambda example: example.must_match):
        examples = list(group)
        spans = [example.span for example in examples]
        failing = {
            span
            for argv, _, span in examples
            if bool(matcher.matches(argv) or matcher.matches((argv[0].rpartition("/")[2], *argv[1:]))) != must_match
        }
        if failing and not (_is_list(spans) and _is_within(spans[0], rule.call)):
            return None
        edits += _remove_items(spans, failing)
    return fix._replace(edits=tuple(edits), is_evident=fix.is_evident and len(edits) == len(fix.edits))


def _remove_items(items: Sequence[Span], gone: Collection[Span]) -> list[Edit]:
    """Neighbours go as one, so that they do not both claim the comma between them."""
    runs = [(is_gone, list(run)) for is_gone, run in groupby(items, gone.__contains__)]
    spans = [run[0]._replace(end=run[-1].end) for _, run in runs]
    return [text.remove_item(spans, index) for index, (is_gone, _) in enumerate(runs) if is_gone]


def _is_list(items: Sequence[Span]) -> bool:
    """Whether these are written one after the other, with only commas between them."""
    between = re.compile(f"{_GAP},{_GAP}")
    return _is_item(items[-1]) and all(between.fullmatch(a.source.text, a.end, b.start) for a, b in pairwise(items))


def _is_item(span: Span) -> bool:
    """Whether it is one of the items within square brackets, and not an argument or a variable's whole value."""
    if not re.compile(rf"{_GAP}[,\]]").match(span.source.text, span.end):
        return False
    before = span.source.text[max(span.start - 20, 0) : span.start]
    return text.indentation(span) is not None or before.rstrip().endswith(("[", ","))


def _is_within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


@per_source
def _uses(file: RulesFile) -> Counter[Span | None]:
    """How many rules each statement, pattern and token has a part in."""
    uses = Counter(span for rule in file.rules for span in (rule.statement, rule.pattern_span))
    uses.update(span for rule in file.rules for spans in rule.token_spans for span in spans)
    return uses
