"""Pattern tokens that the commands they were meant for never contain."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codexlint.analysis.programs import has_subcommands
from codexlint.codex.disk import is_within
from codexlint.codex.paths import is_anchored
from codexlint.codex.rules.notation import HOME_PREFIX, expand_home, sample, starlark
from codexlint.codex.rules.outcome import can_be_program, script_of, split
from codexlint.codex.rules.rule import STRICTNESS, Rule
from codexlint.codex.rules.ruleset import own_files, written_policy
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Edit, Span
from codexlint.wording import code, counted, listing, written

_SUSPECT = re.compile(r"[ *|~$^&<>{]")
_PLAIN_WORDS = r"[\w./:=@+-]+(?: +[\w./:=@+*~-]+)+"
_OPERATOR = r"\|\|?|&&?|[12&]?>>?(&[12]|/dev/null)?|<"

_JOINED = "is one token, and a command's words are matched one by one"


class Fault(NamedTuple):
    what: str  # goes on from the token: "`a b` is one token"
    advice: str


class _Position:
    """One position of a rule's pattern, which judges the tokens written there."""

    def __init__(self, rule: Rule, index: int, setup: Setup) -> None:
        self.rule = rule
        self.index = index
        self.setup = setup
        self.is_allow = rule.decision == "allow"
        self.is_strict = setup.release.has("strict_script_splitting")
        self.is_last = index == len(rule.pattern) - 1
        self.follows_option = index > 0 and rule.pattern[index - 1][0].startswith("-")

    def fault(self, token: str) -> Fault | None:
        if not _SUSPECT.search(token):
            return self._not_a_program(token)
        if self._is_several_words(token):
            return Fault(_JOINED, f"write {code(starlark(token.split())[1:-1])}")
        if self.index > 0 and re.match(HOME_PREFIX, token):
            return self._home(token)
        return self._operator(token) or self._regex(token) or self._glob(token) or self._expansion(token)

    @cached_property
    def _is_subcommand(self) -> bool:
        return self.index == 1 and has_subcommands(self.rule.pattern[0][0])

    @cached_property
    def _alternatives(self) -> frozenset[str]:
        return frozenset(self.rule.pattern[self.index])

    @cached_property
    def _lists_real_home(self) -> bool:
        home = self.setup.invocation.user_home
        return any(is_within(token, home) or re.match(r"/(Users|home)/", token) for token in self._alternatives)

    def _is_several_words(self, token: str) -> bool:
        """A space is fine in a path, a message or a search, so only what reads as a command line counts."""
        if not re.fullmatch(_PLAIN_WORDS, token):
            return False
        if self.index == 0:
            return not is_anchored(token) and "/" not in token.split()[0]
        if self.follows_option and not token.startswith("-"):
            return False
        return self._is_subcommand or bool(re.match(r"-[\w-]+ ", token)) or (" -" in token and not self.is_allow)

    def _home(self, token: str) -> Fault | None:
        """Whoever also has the real path has added the other spellings knowingly."""
        if (token.startswith("~") and not self.is_strict) or self._lists_real_home:
            return None
        meant = list(sample(self.rule.pattern))
        meant[self.index] = expand_home(token, self.setup.invocation.user_home)
        decision = written_policy(self.setup).decide(meant)
        if decision and STRICTNESS[decision] >= STRICTNESS[self.rule.decision]:
            return None
        return Fault("is not expanded, and a command that has it unquoted is not matched at all", "write the real path")

    def _operator(self, token: str) -> Fault | None:
        may_be_argument = self.is_allow and (self.follows_option or self.is_last)  # as in `cut -d '|'`
        if may_be_argument or not re.fullmatch(_OPERATOR, token):
            return None
        return Fault("is shell syntax, and never one of a command's words", "write a rule for each command on its own")

    def _regex(self, token: str) -> Fault | None:
        may_be_search = self.is_allow and self.index > 0 and not self._is_subcommand
        if may_be_search or not re.fullmatch(r"\^?\(?[\w-]+(\|[\w-]+)+\)?\$?|\^[\w-]+\$", token):
            return None
        return Fault("is matched as text, not as a regex", f"write {code(starlark(token.strip('^$()').split('|')))}")

    def _glob(self, token: str) -> Fault | None:
        if "*" not in token or (token.endswith("/*") and token[:-1] in self._alternatives):
            return None
        is_wildcard = token in ("*", "**", ".*") or token.endswith(":*") or re.fullmatch(r"-[\w=-]+\*", token)
        if self.index > 0:
            may_be_quoted = self.is_allow and (self.follows_option or not is_wildcard)
            is_typed_so = not is_wildcard or (token == "*" and "rm" in self.rule.pattern[0])
            if may_be_quoted or (is_typed_so and not self.is_strict):
                return None
        advice = "a pattern is a prefix: leave the rest out, or list alternatives"
        return Fault("is matched as text, not as a glob", advice)

    def _expansion(self, token: str) -> Fault | None:
        if self.index == 0:
            return self._not_a_program(token)
        is_variable = re.match(r"\$env:|\$\{?[A-Z_]{2}", token) and " " not in token
        is_revision = self.is_strict and re.fullmatch(r"[\w/@]+(~\d*|\^+|@\{\w+\})", token)
        if is_variable or (is_revision and not self.is_allow):
            return Fault("keeps a command from being matched at all unless it is quoted", "end the pattern before it")
        return None

    def _not_a_program(self, token: str) -> Fault | None:
        if self.index > 0 or can_be_program(token, self.setup.release):
            return None
        advice = "start the pattern with a program's name, or a real path that needs no quotes"
        return Fault("cannot start a command that Codex matches against rules", advice)


@check("unmatchable-rule", "warning", security=6.0, has_fix=True)
def unmatchable_rule(setup: Setup) -> Iterator[Finding]:
    for file in own_files(setup):
        for number, rule in enumerate(file.rules):
            script = script_of(sample(rule.pattern))
            if script is None:
                yield from _faulty_tokens(number, rule, setup)
            elif rule.decision != "allow" and isinstance(split(script, setup.release), list):
                message = "Codex splits a script like this into its commands, so this rule does not see it"
                advice = "write the rule for the command itself"
                yield Finding(rule.token_spans[2][0], "error", "ignored", message, advice)


@check("saved-script", "note")
def saved_script(setup: Setup) -> Iterator[Finding]:
    for file in own_files(setup):
        saved = [rule for rule in file.rules if rule.decision == "allow" and script_of(sample(rule.pattern))]
        if saved:
            scripts = counted(len(saved), "whole script")
            message = f"this file allows {scripts}, which must come again to the letter to match"
            notes = ("Codex sends every allow pattern to the model with each request",)
            advice = "delete those that were one-offs"
            yield Finding(saved[0].token_spans[2][0], "note", "advice", message, advice, notes)


def _faulty_tokens(number: int, rule: Rule, setup: Setup) -> Iterator[Finding]:
    """One finding for the rule. `number` is its place among the file's rules."""
    faults = list(_faults(rule, setup))
    if not faults:
        return
    index, span, fault = faults[0]
    is_whole_rule = sum(position == index for position, _, _ in faults) == len(rule.pattern[index])
    cost = f"this `{rule.decision}` {'rule' if is_whole_rule else 'alternative'} does not apply"
    others = dict.fromkeys(written(other) for _, other, _ in faults if other != span)
    yield Finding(
        span,
        "error" if is_whole_rule and rule.decision != "allow" else "warning",
        "ignored",
        f"{written(span)} {fault.what}, so {cost}",
        fault.advice,
        (f"also never matched as meant: {listing(others)}",) if others else (),
        fix=_split_fix(number, rule, index) if fault.what == _JOINED else None,
    )


def _faults(rule: Rule, setup: Setup) -> Iterator[tuple[int, Span, Fault]]:
    for index, (tokens, spans) in enumerate(zip(rule.pattern, rule.token_spans, strict=True)):
        if index > 0 and not any(map(_SUSPECT.search, tokens)):
            continue
        position = _Position(rule, index, setup)
        for token, span in zip(tokens, spans, strict=True):
            if fault := position.fault(token):
                yield index, span, fault


def _split_fix(number: int, rule: Rule, index: int) -> Fix | None:
    (token, *others), span = rule.pattern[index], rule.token_spans[index][0]
    if others or re.search(r"[*~]", token) or span.text[1:-1] != token or not _is_plain_item(span, rule.pattern_span):
        return None
    words, quote = token.split(), span.text[0]
    pattern = (*rule.pattern[:index], *((word,) for word in words), *rule.pattern[index + 1 :])
    edit = Edit(span, ", ".join(f"{quote}{word}{quote}" for word in words))
    unsafe = "it makes an allow take effect" if rule.decision == "allow" else ""
    return Fix("Split it into words", (edit,), puts=(((number, "pattern"), list(map(list, pattern))),), unsafe=unsafe)


def _is_plain_item(token: Span, pattern: Span) -> bool:
    """Whether a token is written directly in the pattern. In an inner list, its words would become alternatives."""
    before = token.source.text[pattern.start : token.start]
    return pattern.start < token.start < pattern.end and before.count("[") - before.count("]") == 1
