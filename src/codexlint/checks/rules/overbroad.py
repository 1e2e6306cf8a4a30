"""Allow rules that let more out of the sandbox than they look like."""

from collections.abc import Iterator
from functools import lru_cache

from codexlint.analysis.allow_analysis import AllowedCommand, analyse_allow
from codexlint.checks.support.findings import related
from codexlint.codex.config.posture import denies_paths, posture
from codexlint.codex.rules.index import RuleIndex, index_of
from codexlint.codex.rules.policy import fold
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import load_ruleset, own_rules, written_policy
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Related
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.wording import command, listing

_LONGEST_NEAR_MISS = 8  # words after the program


@check("overbroad-allow", "error", security=8.5)
def overbroad_allow(setup: Setup) -> Iterator[Finding]:
    allows = [rule for rule in own_rules(setup) if rule.decision == "allow"]
    if not allows:
        return
    stricter = index_of(tuple(rule for rule in written_policy(setup).rules if rule.decision != "allow"))
    is_sandboxed = posture(setup).is_sandboxed and not denies_paths(setup)
    how = "outside the sandbox, unasked" if is_sandboxed else "unasked"
    caveats = ("it takes effect once Codex accepts every rules file",) if load_ruleset(setup).refused else ()
    for rule in allows:
        commands, is_complete = analyse_allow(rule.pattern, rule.canonical, stricter, setup.release)
        if commands:
            finding = _finding(rule, commands, how)
            yield finding._replace(notes=finding.notes + caveats, related=_near_miss(stricter, commands[0].witness))
        if not is_complete and not any(allowed.risk.level == "error" for allowed in commands):
            message = "this allow overlaps stricter rules in too many ways to tell all that it lets through"
            yield Finding(rule.pattern_span, "warning", "risk", message, "split it into rules with fewer alternatives")


def _finding(rule: Rule, commands: list[AllowedCommand], how: str) -> Finding:
    worst, risk = commands[0], commands[0].risk
    notes = []
    if rule.decision_span is None:
        notes.append("this rule has no `decision`, and the default is allow")
    if others := [command(allowed.prefix) for allowed in commands[1:] if allowed.risk.level != "audit"]:
        notes.append(f"also too broad here: {listing(others)}")
    return Finding(
        _place(rule, worst),
        "note" if risk.level == "audit" else risk.level,
        "risk",
        f"{command(worst.prefix)} lets {risk.lets} {how}",
        risk.instead or 'name the subcommands that you need, or make it "prompt"',
        tuple(notes),
        witness=worst.witness,
        audit=risk.level == "audit",
    )


def _place(rule: Rule, allowed: AllowedCommand) -> Span:
    """The alternative that is to blame, or else the whole pattern."""
    for position, tokens in reversed(list(enumerate(rule.pattern))):
        if len(tokens) > 1 or len(rule.pattern) == 1:
            word = allowed.prefix[position]
            index = tokens.index(word) if word in tokens else list(map(fold, tokens)).index(fold(word))
            return rule.token_spans[position][index]
    first, last = rule.token_spans[0][0], rule.token_spans[-1][0]
    is_written_out = rule.pattern_span.start <= first.start < last.end <= rule.pattern_span.end
    return first._replace(end=last.end) if is_written_out else rule.pattern_span


@lru_cache(maxsize=1024)
def _near_miss(stricter: RuleIndex, witness: tuple[str, ...]) -> tuple[Related, ...]:
    """A stricter rule that was evidently meant to stop the witness: it has the same words in another order."""
    words = tuple(dict.fromkeys(witness[1:]))
    longest = min(len(words), _LONGEST_NEAR_MISS)
    for rule in stricter.overlapping((witness[:1], *[words] * longest)):
        if len(rule.pattern) <= longest + 1:
            return related(rule.call, "a stricter rule, which holds only for its own order of words")
    return ()
