"""Guards whose decision was left out, which makes them allows."""

from collections.abc import Iterator

from codexlint.analysis.allow_analysis import reads_like_a_guard
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.ruleset import own_rules
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import rules_editor
from codexlint.registry import check
from codexlint.wording import command


@check("missing-decision", "error", security=8.0, has_fix=True)
def missing_decision(setup: Setup) -> Iterator[Finding]:
    for rule in filter(reads_like_a_guard, own_rules(setup)):
        yield Finding(
            rule.pattern_span,
            "error",
            "risk",
            f"this reads like a guard, but with no `decision` it allows {command(sample(rule.pattern))}",
            'add `decision="prompt"` or `decision="forbidden"`, or `decision="allow"` if that is meant',
            fix=rules_editor.set_decision(rule, "prompt"),
            explains=(rule.call,),
            cause="these rules read like guards, but with no `decision` they are allows",
        )
