"""Pattern tokens that the commands they were meant for never contain."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from codexlint.analysis.programs import (
    has_subcommands,
    is_common_program,
    is_list_of_programs,
    takes_a_command,
    takes_no_programs,
)
from codexlint.codex.disk import is_within
from codexlint.codex.paths import is_anchored
from codexlint.codex.rules.notation import HOME_PREFIX, Pattern, exactly, expand_home, sample, starlark
from codexlint.codex.rules.rule import STRICTNESS, Rule, RulesFile
from codexlint.codex.rules.ruleset import own_files, written_policy
from codexlint.codex.rules.scripts import can_be_program, hides_bare_globs, script_of, split
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import rule_changes
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.wording import code, listing, written

_SUSPECT = re.compile(r"[ *|~$^&<>{=]")
_PLAIN_WORDS = r"[\w./:=@+-]+(?: +[\w./:=@+*~-]+)+"
_OPERATOR = r"\|\|?|&&?|[12&]?>>?(&[12]|/dev/null)?|<"
_JOINED = "these rules have several words in one token, and a command's words are matched one by one"


class Fault(NamedTuple):
    what: str  # goes on from the token: "`a b` is one token"
    advice: str
    meant: Pattern = ()  # the whole pattern, where it is known what this token should have been
    is_joined: bool = False


class _Position:
    """One position of a rule's pattern, which judges the tokens written there."""

    def __init__(self, rule: Rule, index: int, setup: Setup) -> None:
        self.rule = rule
        self.index = index
        self.setup = setup
        self.is_allow = rule.decision == "allow"
        self.is_strict = hides_bare_globs(setup.release)
        self.is_last = index == len(rule.pattern) - 1
        self.follows_option = index > 0 and rule.pattern[index - 1][0].startswith("-")

    def fault(self, token: str) -> Fault | None:
        if not _SUSPECT.search(token):
            return self._not_a_program(token)
        if self._is_several_words(token):
            return self._joined(token)
        if self.index > 0 and re.match(HOME_PREFIX, token):
            return self._home(token)
        kinds = (self._operator, self._regex, self._glob, self._without_value, self._expansion)
        return next(filter(None, (kind(token) for kind in kinds)), None)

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

    def _joined(self, token: str) -> Fault:
        what, pattern = "is one token, and a command's words are matched one by one", self.rule.pattern
        words = token.split()
        if self.is_last and words[-1] == "*" and not self.is_allow:
            words.pop()  # a pattern is a prefix
        if len(self._alternatives) > 1 or re.search(r"[*~]", " ".join(words)):
            also = ", and end the pattern before the word with a `*`" * ("*" in token)
            return Fault(what, f"give each word its own token, in a rule of its own{also}", is_joined=True)
        later = [word for word in sample(pattern[self.index + 1 :]) if " " in word and not word.startswith("-")]
        if later:
            return Fault(what, "give each word its own token, and each command its own rule", is_joined=True)
        meant = (*pattern[: self.index], *exactly(words), *pattern[self.index + 1 :])
        return Fault(what, f"write {code(starlark(words)[1:-1])}", meant, is_joined=True)

    def _with(self, token: str, *instead: str) -> Pattern:
        """The pattern with other alternatives in place of one."""
        pattern = self.rule.pattern
        tokens = (new for old in pattern[self.index] for new in (instead if old == token else (old,)))
        return (*pattern[: self.index], tuple(dict.fromkeys(tokens)), *pattern[self.index + 1 :])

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
        """Beside the real path, these spellings are a harmless extra."""
        if (token.startswith("~") and not self.is_strict) or self._lists_real_home:
            return None
        meant = list(sample(self.rule.pattern))
        meant[self.index] = expand_home(token, self.setup.invocation.user_home)
        decision = written_policy(self.setup).decide(meant)
        if decision and STRICTNESS[decision] >= STRICTNESS[self.rule.decision]:
            return None
        is_own_home = self.setup.is_live and not self.setup.in_project(self.rule.call.path)
        what = "is not expanded, and a command that has it unquoted is not matched at all"
        if is_own_home:
            return Fault(what, "write the real path", self._with(token, token, meant[self.index]))
        if self.setup.in_project(self.rule.call.path):
            return Fault(what, "end the pattern before it, or move the rule to your Codex home and write the real path")
        return Fault(what, "write the real path")

    def _operator(self, token: str) -> Fault | None:
        may_be_argument = self.is_allow and (self.follows_option or self.is_last)  # as in `cut -d '|'`
        if may_be_argument or not re.fullmatch(_OPERATOR, token):
            return None
        return Fault("is shell syntax, and never one of a command's words", "write a rule for each command on its own")

    def _regex(self, token: str) -> Fault | None:
        may_be_search = self.is_allow and self.index > 0 and not self._is_subcommand
        if may_be_search or not re.fullmatch(r"\^?\(?[\w-]+(\|[\w-]+)+\)?\$?|\^[\w-]+\$", token):
            return None
        words = token.strip("^$()").split("|")
        return Fault("is matched as text, not as a regex", f"write {code(starlark(words))}", self._with(token, *words))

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
        is_rest = self.is_last and self._alternatives <= {"*", "**", ".*"} and "rm" not in self.rule.pattern[0]
        return Fault("is matched as text, not as a glob", advice, self.rule.pattern[:-1] if is_rest else ())

    def _without_value(self, token: str) -> Fault | None:
        """Other words may really end so, as in `env NAME=`."""
        name = r"\w+=" if self.rule.pattern[0] == ("dd",) else r"--[\w-]+="
        is_shown_to_match = any(example.must_match and token in example.argv for example in self.rule.examples)
        if self.is_allow or not self.is_last or not re.fullmatch(name, token) or is_shown_to_match:
            return None
        meant = self.rule.pattern[:-1] if all(other.endswith("=") for other in self._alternatives) else ()
        return Fault("is matched as a whole word, not as the start of one", "end the pattern before it", meant)

    def _expansion(self, token: str) -> Fault | None:
        if self.index == 0:
            return self._not_a_program(token)
        is_variable = re.match(r"\$env:|\$\{?[A-Z_]{2}", token) and " " not in token
        is_revision = self.is_strict and re.fullmatch(r"[\w/@]+(~\d*|\^+|@\{\w+\})", token)
        if is_variable or (is_revision and not self.is_allow):
            what = "keeps a command from being matched at all unless it is quoted"
            return Fault(what, "end the pattern before it")
        return None

    def _not_a_program(self, token: str) -> Fault | None:
        if self.index > 0 or can_be_program(token, self.setup.release):
            return None
        advice = "start the pattern with a program's name, or a real path that needs no quotes"
        return Fault("cannot start a command that Codex matches against rules", advice)


@check("unmatchable-rule", "warning", security=6.0, has_fix=True)
def unmatchable_rule(setup: Setup) -> Iterator[Finding]:
    for file in own_files(setup):
        for rule in file.rules:
            if script_of(sample(rule.pattern)) is not None:
                yield from _split_script(rule, setup)
            elif finding := _several_commands(rule) or _faulty_tokens(rule, file, setup):
                yield finding


def _split_script(rule: Rule, setup: Setup) -> Iterator[Finding]:
    if rule.decision != "allow" and isinstance(commands := split(sample(rule.pattern), setup.release), list):
        message = "Codex splits a script like this into its commands, so this rule does not see it"
        is_plain = len(commands) == 1 and len(rule.pattern[-1]) == 1
        fix = rule_changes.rewrite(rule, exactly(commands[0])) if is_plain else None
        yield Finding(rule.token_spans[-1][0], "error", "ignored", message, "write the rule for the command", fix=fix)


def _several_commands(rule: Rule) -> Finding | None:
    """A pattern is one command, and is sometimes taken for a list of them."""
    if len(rule.pattern) < 2 or max(map(len, rule.pattern)) > 1:
        return None
    words = sample(rule.pattern)
    cause = mistake = "a pattern is the words of one command, and not a list of commands"
    if is_list_of_programs(words):
        advice = f"put them in an inner list, to make them alternatives: {code(starlark([words]))}"
        fix = rule_changes.rewrite(rule, (words,))
    elif _are_command_lines(words):
        cause, advice = _JOINED, "write a rule for each command, with a token for each word"
        fix = rule_changes.split_up(rule, [exactly(line.split()) for line in words])
    else:
        return None
    message = f"{mistake}, so this `{rule.decision}` rule applies to none of these"
    severity: Severity = "warning" if rule.decision == "allow" else "error"
    fix = fix if _is_fixable(rule) else None
    return Finding(rule.pattern_span, severity, "ignored", message, _with_decision(advice, rule), fix=fix, cause=cause)


def _is_fixable(rule: Rule) -> bool:
    """A rule with no decision may be meant as a guard, which a fix would delete, or make a working allow."""
    return rule.decision_span is not None


def _with_decision(advice: str, rule: Rule) -> str:
    return advice if _is_fixable(rule) else f"{advice}; set `decision` too, since the default is allow"


def _are_command_lines(tokens: tuple[str, ...]) -> bool:
    first, *others = tokens
    is_lone_program = takes_no_programs(first) and any(" " in one for one in others)
    if " " not in first and not is_lone_program:
        return False
    if not all(re.fullmatch(rf"{_PLAIN_WORDS}|\w+", token) for token in tokens) or is_anchored(first):
        return False
    program = first.split()[0]
    starts = [token.split()[0] for token in others]
    return not takes_a_command(first.split()) and all(start == program or is_common_program(start) for start in starts)


def _faulty_tokens(rule: Rule, file: RulesFile, setup: Setup) -> Finding | None:
    """One finding for the rule."""
    faults = list(_faults(rule, setup))
    if not faults:
        return None
    index, token, span, fault = faults[0]
    lost = {other for position, other, _, _ in faults if position == index}
    is_whole_rule = lost.issuperset(rule.pattern[index])
    cost = f"this `{rule.decision}` {'rule' if is_whole_rule else 'alternative'} does not apply"
    others = dict.fromkeys(written(other) for _, _, other, _ in faults if other != span)
    fix = _as_meant(rule, index, token, fault) if _is_fixable(rule) else None
    if fix is None and rule.decision == "allow" and _is_fixable(rule):
        fix = rule_changes.drop_alternatives(rule, file, index, lost)
        fix = rule_changes.delete(rule, file) if is_whole_rule else fix
    return Finding(
        span,
        "error" if is_whole_rule and rule.decision != "allow" else "warning",
        "ignored",
        f"{written(span)} {fault.what}, so {cost}",
        _with_decision(fault.advice, rule),
        (f"also never matched as meant: {listing(others)}",) if others else (),
        fix=fix,
        cause=_JOINED if fault.is_joined else f"a token in each of these `{rule.decision}` rules {fault.what}",
    )


def _as_meant(rule: Rule, index: int, token: str, fault: Fault) -> Fix | None:
    """Only a guard is rewritten on a guess."""
    if not fault.is_joined:
        return rule_changes.rewrite(rule, fault.meant) if fault.meant and rule.decision != "allow" else None
    if fault.meant:
        return rule_changes.rewrite(rule, fault.meant, evident=True) if _is_one_command(rule, index, token) else None
    lines = [exactly(line.split()) for line in rule.pattern[0]]
    is_list = (
        len(rule.pattern) == 1 and len(lines) > 1 and all(lines) and not re.search(r"[*~]", "".join(rule.pattern[0]))
    )
    return rule_changes.split_up(rule, lines) if is_list else None


def _is_one_command(rule: Rule, index: int, token: str) -> bool:
    """Whether splitting a token cannot run several commands together."""
    before, words, after = sample(rule.pattern[:index]), token.split(), sample(rule.pattern[index + 1 :])
    if any(map(is_common_program, after)) or (after and words[-1].startswith("-") and after[0][:1].isalpha()):
        return False
    if not before or token.startswith("-") or takes_a_command(before):
        return True
    return has_subcommands(before[0]) and not has_subcommands(words[0]) and words[0] != before[0]


def _faults(rule: Rule, setup: Setup) -> Iterator[tuple[int, str, Span, Fault]]:
    is_program = partial(can_be_program, release=setup.release)
    for index, (tokens, spans) in enumerate(zip(rule.pattern, rule.token_spans, strict=True)):
        if not _SUSPECT.search("".join(tokens)) and (index > 0 or all(map(is_program, tokens))):
            continue
        position = _Position(rule, index, setup)
        for token, span in zip(tokens, spans, strict=True):
            if fault := position.fault(token):
                yield index, token, span, fault
