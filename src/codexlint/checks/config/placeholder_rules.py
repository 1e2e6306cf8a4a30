"""The part of placeholder-path that reads rules, where one string may serve many rules and their examples."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.analysis.foreign_paths import ForeignPath, find_foreign_path, runs_elsewhere
from codexlint.codex.disk import is_within
from codexlint.codex.rules.rule import Rule, RulesFile
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders, rules_editor
from codexlint.fixes.model import Fix
from codexlint.syntax.placeholders import homes, may_hold_any, occurrences, replaced
from codexlint.syntax.source import Edit, Source, Span, per_source
from codexlint.wording import code


class Use(NamedTuple):
    """A rule that names a foreign path, with the places where the path is written."""

    rule: Rule
    literals: list[Span]

    @property
    def is_allow(self) -> bool:
        return self.rule.decision == "allow"


def placeholders_in_rules(file: RulesFile, setup: Setup) -> Iterator[Finding]:
    for foreign, uses in _uses(file, setup).items():
        # Fixing an allow widens something, so those strings get a fix apart from the rest.
        in_allows = {literal for use in uses if use.is_allow for literal in use.literals}
        widening = [use for use in uses if not in_allows.isdisjoint(use.literals)]
        harmless = [use for use in uses if in_allows.isdisjoint(use.literals)]
        for group in filter(None, (harmless, widening)):
            fix = _fix(foreign, group, setup) or _without_allows(group)
            yield from (finding._replace(fix=fix) for finding in _findings(foreign, group, setup))
    yield from _in_executables(file, setup)


def _in_executables(file: RulesFile, setup: Setup) -> Iterator[Finding]:
    for executable in file.executables:
        for path, span in zip(executable.paths, executable.path_spans, strict=True):
            foreign = find_foreign_path(path, span.path, setup)
            if foreign and foreign.kind == "template":
                message = f"{foreign.problem}, so rules for {code(executable.name)} miss it when it is run by its path"
                yield Finding(span, "warning", "ignored", message, foreign.advice(span.path, setup))


def _uses(file: RulesFile, setup: Setup) -> dict[ForeignPath, list[Use]]:
    uses: dict[ForeignPath, list[Use]] = {}
    written = {(rule.pattern, rule.decision) for rule in file.rules}
    for rule in file.rules:
        literals: dict[ForeignPath, list[Span]] = {}
        for foreign, token in _foreign_paths(rule, setup):
            literals.setdefault(foreign, []).append(_literal(foreign, token))
        for foreign, spans in literals.items():
            # A file that two machines share has the same rule for each one's home.
            twin = _pattern_with(rule, foreign, setup.invocation.user_home), rule.decision
            if foreign.kind != "other" or twin not in written:
                uses.setdefault(foreign, []).append(Use(rule, spans))
    return uses


def _foreign_paths(rule: Rule, setup: Setup) -> Iterator[tuple[ForeignPath, Span]]:
    for tokens, spans in zip(rule.pattern, rule.token_spans, strict=True):
        if not may_hold_any("\n".join(tokens)):
            continue
        is_remote = runs_elsewhere(rule.pattern[0])
        covers_own_home = any(is_within(token, setup.invocation.user_home) for token in tokens)
        for token, span in zip(tokens, spans, strict=True):
            foreign = find_foreign_path(token, span.path, setup, is_remote=is_remote)
            if foreign and not (foreign.kind == "other" and covers_own_home):
                yield foreign, span


def _literal(foreign: ForeignPath, token: Span) -> Span:
    """Where the path is written: in the token itself, or in a string that the token is built from."""
    if foreign.text in token.text:
        return token.narrow(foreign.text)
    return _homes_that_start_strings(token.source).get(foreign.text, token)


@per_source
def _homes_that_start_strings(source: Source) -> dict[str, Span]:
    quoted = (home for home in homes(source.text) if source.text.endswith(("'", '"'), 0, home.start))
    return {home.text: source.span(home.start, home.start + len(home.text)) for home in reversed(list(quoted))}


def _pattern_with(rule: Rule, foreign: ForeignPath, home: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(replaced(token, foreign.text, home) for token in tokens) for tokens in rule.pattern)


def _findings(foreign: ForeignPath, uses: list[Use], setup: Setup) -> Iterator[Finding]:
    """One for each string, by the strictest rule that it serves."""
    guarding = dict.fromkeys(use.literals[0] for use in uses if not use.is_allow)
    allowing = list(dict.fromkeys(use.literals[0] for use in uses if use.literals[0] not in guarding))
    yield from (_finding(foreign, span, setup, is_allow=False) for span in guarding)
    if foreign.kind != "template" and len(allowing) > 1:  # approvals that Codex saved, which run into hundreds
        finding = _finding(foreign, allowing[0], setup, is_allow=True)
        yield finding._replace(notes=(f"{len(allowing):,} allows in this file name it",))
    else:
        yield from (_finding(foreign, span, setup, is_allow=True) for span in allowing)


def _finding(foreign: ForeignPath, span: Span, setup: Setup, *, is_allow: bool) -> Finding:
    advice = foreign.advice(span.path, setup)
    if foreign.kind == "personal":
        return Finding(
            span,
            "warning",
            "advice",
            f"{foreign.problem}, so this rule works for nobody else",
            advice,
            cause=foreign.cause,
        )
    if is_allow:
        return Finding(
            span, "warning", "ignored", f"{foreign.problem}, so this rule never applies", advice, cause=foreign.cause
        )
    cost = "does not protect your home folder" if foreign.is_home else "protects nothing"
    return Finding(span, "error", "ignored", f"{foreign.problem}, so this rule {cost}", advice)


def _fix(foreign: ForeignPath, uses: list[Use], setup: Setup) -> Fix | None:
    source = uses[0].rule.call.source
    home = foreign.real_home(source.path, setup)
    places = {literal for use in uses for literal in use.literals}
    if home is None or re.search(r"[\\\"'{}%\s]", home) or any(place.text != foreign.text for place in places):
        return None
    for call in {use.rule.call for use in uses}:  # the rule's examples must go on matching it
        starts = (call.start + offset for offset in occurrences(foreign.text, call.text))
        places.update(source.span(start, start + len(foreign.text)) for start in starts)
    edits = tuple(Edit(place, home) for place in sorted(places, key=lambda place: place.start))
    patterns = [(use.rule, _pattern_with(use.rule, foreign, home)) for use in uses]
    return rules_editor.edit_patterns(edits, patterns, f"Write {code(home)}", evident=foreign.kind == "template")


def _without_allows(uses: list[Use]) -> Fix | None:
    """Where the real path is not known, an allow can only go."""
    if not all(use.is_allow and all(len(tokens) == 1 for tokens in use.rule.pattern) for use in uses):
        return None
    return builders.combine("Delete the allows that name it", *(rules_editor.remove_rule(use.rule) for use in uses))
