"""Rules files that Codex refuses."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import WILL_NOT_START
from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.rules.rule import RulesFile
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.source import EncodingError, ParseError
from codexlint.wording import counted


@check("rules-refused", "error", security=8.0, has_fix=True)
def rules_refused(setup: Setup) -> Iterator[Finding]:
    rules = load_ruleset(setup)
    total = sum(len(file.rules) for file in rules.files)
    for file in rules.refused:
        unsafe = "it brings this file's allows into force" if _may_allow(file) else ""
        for error in refusals(file.errors):
            yield with_error_details(_rules_lost(error, total - len(file.rules)), error, unsafe)


def _rules_lost(error: ParseError, in_other_files: int) -> Finding:
    if isinstance(error, EncodingError):
        return Finding(error.span, "error", "fatal", f"{error.message}, so {WILL_NOT_START} a session")
    note = "a session runs on without them, and `codex exec` exits 1"
    if in_other_files:
        note = f"that includes {counted(in_other_files, 'rule')} in other files; {note}"
    message = f"{error.message}, so Codex drops every rule of every layer"
    return Finding(error.span, "error", "dropped", message, notes=(note,))


def _may_allow(file: RulesFile) -> bool:
    if file.rules:
        return any(rule.decision == "allow" for rule in file.rules)
    text = file.source.text  # it did not even parse, and a rule without a decision is an allow
    return text.count("prefix_rule") > len(re.findall(r"[\"'](?:forbidden|prompt)[\"']", text))
