"""Rules files that Codex refuses."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import WILL_NOT_START
from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.rules.rule import ExampleError, RulesFile
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import rule_changes
from codexlint.registry import check
from codexlint.syntax.source import EncodingError, ParseError
from codexlint.wording import counted

_CALL = r"""(?m)\b(?:\w+_rule|host_executable) *\(|^[ \t]*\w+\(\s*(?:[\["']|\w+ *=)"""
_OTHER_FORMAT = (
    r'\[\[?[\w.]+\]\]?\s*\n\s*\w+ *=|\{\s*"'  # TOML and JSON
    r"|(?:rules|permissions|commands|allow|deny|ask|prompt|forbid(?:den)?):\s*\n"  # YAML
    r"|(?:allow|deny|forbid|forbidden|prompt):? +[a-z]|(?:- +)?Bash\("
)
_WORDS = r"[^\W\d] [^\W\d]|[^\W\x00-\x7f]{4}"  # some languages put no space between them
_DATA = r"""[{\[]|[\w"]+ *=|def """


@check("rules-refused", "error", security=8.0, has_fix=True)
def rules_refused(setup: Setup) -> Iterator[Finding]:
    rules = load_ruleset(setup)
    total = sum(len(file.rules) for file in rules.files)
    for file in rules.refused:
        for error in _as_another_kind_of_file(file) or refusals(file.errors):
            finding = with_error_details(_rules_lost(error, total - len(file.rules)), error, "rules")
            if isinstance(error, ExampleError):
                finding = finding._replace(fix=rule_changes.drop_example(error.span))
            yield finding


def _as_another_kind_of_file(file: RulesFile) -> list[ParseError]:
    """One error in place of one for each line, for a file that is not even an attempt at Starlark."""
    source = file.source
    first = re.search(r"(?m)^[ \t\ufeff]*+([^#\s][^\r\n]*)", source.text)
    if not first or isinstance(file.errors[0], EncodingError) or re.search(_CALL, source.text):
        return []
    if not source.text.strip("\0 \r\n"):
        advice = "a write to it was cut short: restore it from a backup, or delete it"
        return [ParseError(source.span(), "this file holds only NUL bytes", advice=advice)]
    if re.match(_OTHER_FORMAT, source.text[first.start(1) :]):
        advice = 'write each rule as a call, such as `prefix_rule(pattern=["git", "push"], decision="prompt")`'
        return [ParseError(source.span(*first.span(1)), "this file lists rules in another format", advice=advice)]
    if re.match(_DATA, first[1]) or not re.search(_WORDS, source.text) or "\0" in source.text:
        return []
    advice = "move instructions for the model to AGENTS.md; a `.rules` file holds only calls such as `prefix_rule(...)`"
    return [ParseError(source.span(*first.span(1)), "this file holds prose and no rules", advice=advice)]


def _rules_lost(error: ParseError, in_other_files: int) -> Finding:
    if isinstance(error, EncodingError):
        return Finding(error.span, "error", "fatal", f"{error.message}, so {WILL_NOT_START} a session")
    note = "a session runs on without them, and `codex exec` exits 1"
    if in_other_files:
        note = f"that includes {counted(in_other_files, 'rule')} in other files; {note}"
    message = f"{error.message}, so Codex drops every rule of every layer"
    return Finding(error.span, "error", "dropped", message, notes=(note,), cause=message)
