"""The ways to fix an allow that is too broad."""

from collections.abc import Iterator

from codexlint.analysis.allow_analysis import analyse_allow, guard_index
from codexlint.analysis.programs import narrower
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.rule import Rule, RulesFile
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.fixes import rule_changes, rules_editor
from codexlint.fixes.model import Fix
from codexlint.syntax.source import per_source

_MOST_ALTERNATIVES = 400  # in a rule whose alternatives are judged one by one, to keep the good ones


def stricter_allows(rule: Rule, file: RulesFile, setup: Setup) -> Iterator[Fix | None]:
    """The one that keeps the most comes first. None stands for one that cannot be made."""
    yield _without_bad_alternatives(rule, file, setup) or _narrowed(rule, file, setup)
    yield rule_changes.delete(rule, file)
    yield rules_editor.set_decision(rule, "prompt")


def _is_broad(rule: Rule, setup: Setup) -> bool:
    analysis = analyse_allow(rule.pattern, rule.canonical, guard_index(load_ruleset(setup)), setup.release)
    return bool(analysis.broad) or not analysis.is_complete


def _without_bad_alternatives(rule: Rule, file: RulesFile, setup: Setup) -> Fix | None:
    pattern = rule.pattern
    if sum(map(len, pattern)) > _MOST_ALTERNATIVES:
        return None
    choices = []
    for index, tokens in enumerate(pattern):
        if len(tokens) > 1:
            alone = {token: (*pattern[:index], (token,), *pattern[index + 1 :]) for token in tokens}
            bad = {token for token in alone if _is_broad(rule._replace(pattern=alone[token]), setup)}
            choices.append((len(bad) / len(alone), index, bad))
    if not choices:
        return None
    _, index, bad = min(choices, key=lambda choice: choice[0])
    return rule_changes.drop_alternatives(rule, file, index, bad)


def _narrowed(rule: Rule, file: RulesFile, setup: Setup) -> Fix | None:
    """Narrower allows in the file already say what is needed, so then the broad one only has to go."""
    more = narrower(sample(rule.pattern)) if all(len(tokens) == 1 for tokens in rule.pattern) else ()
    if not more or sample(rule.pattern) in _extended_prefixes(file):
        return None
    pattern = (*rule.pattern, *more)
    return None if _is_broad(rule._replace(pattern=pattern), setup) else rule_changes.rewrite(rule, pattern)


@per_source
def _extended_prefixes(file: RulesFile) -> set[tuple[str, ...]]:
    """The one or two words that a longer allow starts with."""
    allows = (sample(rule.pattern[:3]) for rule in file.rules if rule.decision == "allow")
    return {words[:length] for words in allows for length in range(1, len(words))}
