"""Rules that load, and can never decide anything."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.rules.index import RuleIndex, index_of
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.outcome import can_be_program
from codexlint.codex.rules.rule import STRICTNESS, Rule
from codexlint.codex.rules.ruleset import own_files, own_rules, written_policy
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.wording import command

_HIDDEN_CALL = r"(?m)^[ \ufeff]*#[^\n]*?\r *(prefix_rule|network_rule|host_executable)\("
_CODE = r"(?m)^[^#\s][^\r\n]*"


@check("dead-rule", "warning")
def dead_rule(setup: Setup) -> Iterator[Finding]:
    rules = own_rules(setup)
    if not rules:
        return
    index = index_of(written_policy(setup).rules)
    for rule in rules:
        # A rule that no command can start like is dead for another reason, which `unmatchable-rule` gives.
        if can_be_program(rule.pattern[0][0], setup.release) and (rival := _rival(rule, index, setup)):
            yield _dead(rule, rival)


@check("empty-rules-file", "warning")
def empty_rules_file(setup: Setup) -> Iterator[Finding]:
    for file in own_files(setup):
        if file.errors:
            continue
        source = file.source
        if "\r" in source.text and (hidden := re.search(_HIDDEN_CALL, source.text)):
            message = "this call is part of a comment, since a lone carriage return does not end one"
            yield Finding(source.span(*hidden.span(1)), "error", "ignored", message, "save the file with LF line ends")
        elif not (file.rules or file.executables or file.network) and (code := re.search(_CODE, source.text)):
            advice = "a rule is a call of `prefix_rule(pattern=[...], decision=...)` that really runs"
            yield Finding(source.span(*code.span()), "warning", "ignored", "this file defines no rule", advice)


def _rival(rule: Rule, index: RuleIndex, setup: Setup) -> Rule | None:
    """The strictest rule that matches all that this one does, and leaves it nothing to say."""
    rivals = []
    for same_length in index.covering(rule.pattern):
        for other in same_length:
            if STRICTNESS[other.decision] < STRICTNESS[rule.decision]:
                break
            if _overrules(other, rule, setup):
                rivals.append(other)
                break
    return max(rivals, key=lambda other: STRICTNESS[other.decision], default=None)


def _overrules(other: Rule, rule: Rule, setup: Setup) -> bool:
    """For an `other` that covers the rule and is at least as strict."""
    if other is rule or (rule.canonical and not other.canonical):
        return False
    if other.call.path != rule.call.path and setup.layer_of(other.call.path) is not setup.layer_of(rule.call.path):
        # Layers are also used apart, so each may have its own guards. A project may well be stricter than its user.
        return rule.decision == "allow" and other.decision != "allow" and not setup.in_project(other.call.path)
    if other.decision != rule.decision:
        return True
    has_own_reason = rule.decision != "allow" and rule.justification not in (None, other.justification)
    is_earlier = (rule.call.path, rule.call.start) <= (other.call.path, other.call.start)
    return not has_own_reason and not (is_earlier and _is_twin(rule, other))


def _is_twin(rule: Rule, other: Rule) -> bool:
    if rule.canonical != other.canonical or list(map(len, rule.pattern)) != list(map(len, other.pattern)):
        return False
    return list(map(set, rule.pattern)) == list(map(set, other.pattern))


def _dead(rule: Rule, rival: Rule) -> Finding:
    example, place = sample(rule.pattern), related(rival.call, f"the `{rival.decision}` rule")
    if rival.decision == rule.decision:
        message = f"another rule already gives {command(example)} the same decision, so this one adds nothing"
        return Finding(rule.pattern_span, "note", "ignored", message, "delete it", related=place, witness=example)
    message = f"a stricter rule gives {command(example)} `{rival.decision}`, so this `{rule.decision}` never applies"
    advice = "narrow the stricter rule, or delete this one"
    return Finding(rule.pattern_span, "warning", "ignored", message, advice, related=place, witness=example)
