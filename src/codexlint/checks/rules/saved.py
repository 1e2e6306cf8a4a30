"""Whole scripts that Codex saved as allows."""

from collections.abc import Iterator

from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.ruleset import own_files
from codexlint.codex.rules.scripts import script_of
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import rule_changes
from codexlint.registry import check
from codexlint.wording import counted


@check("saved-script", "note", has_fix=True)
def saved_script(setup: Setup) -> Iterator[Finding]:
    for file in own_files(setup):
        saved = [rule for rule in file.rules if rule.decision == "allow" and script_of(sample(rule.pattern))]
        if saved:
            scripts = counted(len(saved), "whole script")
            message = f"this file allows {scripts}, and such a rule matches only the very same script"
            notes = ("Codex sends every allow pattern to the model with each request",)
            advice = "delete those that were one-offs"
            fix = rule_changes.delete_all(saved, f"Delete {counted(len(saved), 'saved script')}")
            yield Finding(saved[0].token_spans[-1][0], "note", "advice", message, advice, notes, fix=fix)
