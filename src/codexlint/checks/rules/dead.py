"""Rules that load, and can never decide anything."""

import re
from collections.abc import Iterator

from codexlint.analysis.allow_analysis import risky_allows
from codexlint.analysis.hardening import is_generated
from codexlint.checks.support.findings import related
from codexlint.codex.rules.index import RuleIndex
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.rule import STRICTNESS, Rule, RulesFile
from codexlint.codex.rules.ruleset import Ruleset, distinct_rules, guards_in, load_ruleset, own_files, per_ruleset
from codexlint.codex.rules.scripts import can_be_program
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import rule_changes
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.wording import command, counted

_HIDDEN_CALL = r"(?m)^[ \ufeff]*#[^\n]*?\r *(prefix_rule|network_rule|host_executable)\("
_CODE = r"(?m)^[^#\s][^\r\n]*"


@check("dead-rule", "warning", has_fix=True)
def dead_rule(setup: Setup) -> Iterator[Finding]:
    ruleset, files = load_ruleset(setup), own_files(setup)
    if not files:
        return
    layers = {id(setup.layer_of(file.source.path)) for file in files}
    beside = frozenset(file for file in ruleset.files if id(setup.layer_of(file.source.path)) in layers)
    index = _possible_rivals(ruleset, beside)
    risky = (pair for file in beside for pair in risky_allows(ruleset, file, setup.release))
    too_broad = {id(rule) for rule, analysis in risky if analysis.broad}
    for file in files:
        # A rule that no command can start like is dead for another reason, which `unmatchable-rule` gives.
        live = (rule for rule in file.rules if can_be_program(rule.pattern[0][0], setup.release))
        dead = [(rule, rival) for rule in live if (rival := _rival(rule, index, too_broad, setup))]
        # Copies share one fix, since each safe fix has to be tried on its own.
        copies = {id(rule): rule for rule, rival in dead if _is_copy(rule, rival)}
        title = f"Delete {counted(len(copies), 'repeated rule')}"
        shared = rule_changes.delete_all(list(copies.values()), title, evident=True)
        for rule, rival in dead:
            yield _dead(rule, rival, shared if id(rule) in copies else rule_changes.delete(rule, file))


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
            advice = "write each rule as a call of `prefix_rule(pattern=[...], decision=...)` that really runs"
            yield Finding(source.span(*code.span()), "warning", "ignored", "this file defines no rule", advice)


@per_ruleset
def _possible_rivals(ruleset: Ruleset, beside: frozenset[RulesFile]) -> RuleIndex:
    """All rules of the layers that are checked. Of the other layers, only guards can leave a rule dead."""
    rules = (rule for file in ruleset.files for rule in (distinct_rules(file) if file in beside else guards_in(file)))
    return RuleIndex((*rules, *ruleset.required))


def _rival(rule: Rule, index: RuleIndex, too_broad: set[int], setup: Setup) -> Rule | None:
    """The strictest rule that matches all that this one does, and leaves it nothing to say."""
    rivals = []
    for same_length in index.covering(rule.pattern):
        for other in same_length:
            if STRICTNESS[other.decision] < STRICTNESS[rule.decision]:
                break
            # It is the broad allow that should go, and then the narrow ones are needed.
            if _overrules(other, rule, setup) and (id(other) not in too_broad or _is_twin(rule, other)):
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


def _is_copy(rule: Rule, rival: Rule) -> bool:
    is_same = rival.call.source is rule.call.source and rival.call.text == rule.call.text and rival[:4] == rule[:4]
    return is_same and rule_changes.is_bare_line(rule)


def _dead(rule: Rule, rival: Rule, fix: Fix | None) -> Finding:
    example, is_repeat = sample(rule.pattern), rival.decision == rule.decision
    if is_repeat:
        message = f"another rule already gives {command(example)} the same decision, so this one adds nothing"
        advice, cause = "delete it", "these rules only repeat what others already decide"
    else:
        message = (
            f"a stricter rule gives {command(example)} `{rival.decision}`, so this `{rule.decision}` never applies"
        )
        advice, cause = "narrow the stricter rule, or delete this one", "stricter rules leave these nothing to decide"
    # `harden` says which allows its rules overrule as it writes them.
    if is_chosen := not is_repeat and is_generated(rival.call.source) and not is_generated(rule.call.source):
        cause = "the rules from `codexlint harden` overrule these"
    return Finding(
        rule.pattern_span,
        "note" if is_repeat or is_chosen else "warning",
        "ignored",
        message,
        advice,
        related=related(rival.call, f"the `{rival.decision}` rule"),
        witness=example,
        fix=fix,
        cause=cause,
    )
