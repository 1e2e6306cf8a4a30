"""Allow rules that let more out of the sandbox than they look like."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.analysis.allow_analysis import (
    AllowAnalysis,
    AllowedCommand,
    guard_index,
    reads_like_a_guard,
    risky_allows,
)
from codexlint.analysis.programs import LEVELS, is_catalogued, narrower
from codexlint.checks.support.findings import related
from codexlint.codex.config.posture import posture
from codexlint.codex.disk import is_within
from codexlint.codex.platform import program_name
from codexlint.codex.rules.index import RuleIndex
from codexlint.codex.rules.notation import covers, exactly, starlark_pattern
from codexlint.codex.rules.outcome import Verdict, outcome, why_allows_stay_sandboxed
from codexlint.codex.rules.policy import fold
from codexlint.codex.rules.rule import Rule, RulesFile
from codexlint.codex.rules.ruleset import distinct_rules, load_ruleset, own_files
from codexlint.codex.rules.scripts import can_be_program
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding, Related
from codexlint.fixes.allows import stricter_allows
from codexlint.registry import check
from codexlint.syntax.source import Span, per_source
from codexlint.wording import code, command, listing

_LONGEST_NEAR_MISS = 8  # words after the program
_CAUSES = {
    "error": "these allows let a whole tool or any program run",
    "warning": "these allows let a destructive command run",
}


class _Allow(NamedTuple):
    rule: Rule
    analysis: AllowAnalysis
    file: RulesFile


@check("overbroad-allow", "error", security=8.5, has_fix=True)
def overbroad_allow(setup: Setup) -> Iterator[Finding]:
    ruleset, files = load_ruleset(setup), own_files(setup)
    allows = [_Allow(*pair, file) for file in files for pair in risky_allows(ruleset, file, setup.release)]
    broad = {id(allow.rule): allow for allow in allows if allow.analysis.broad}
    broader = RuleIndex(allow.rule for allow in broad.values())
    caveats = ("it takes effect once Codex accepts every rules file",) if allows and ruleset.refused else ()
    for allow in allows:
        rule, (commands, is_complete, _) = allow.rule, allow.analysis
        rivals = (broad[id(other)] for same_length in broader.covering(rule.pattern) for other in same_length)
        is_wanted = commands and (allow.analysis.broad or setup.scope.is_audit)
        if is_wanted and not any(_is_reported_by(allow, rival, setup) for rival in rivals):
            finding = _finding(allow, setup) if allow.analysis.broad else _for_an_audit(rule, commands[0], setup)
            yield finding._replace(notes=finding.notes + caveats)
        if not is_complete and not any(allowed.risk.level == "error" for allowed in commands):
            message = "this allow overlaps stricter rules in too many ways to tell all that it lets through"
            yield Finding(rule.pattern_span, "warning", "risk", message, "split it into rules with fewer alternatives")
    for file in files if setup.scope.is_audit else ():
        yield from _unjudged(file, {id(allow.rule) for allow in allows}, setup)


def _is_reported_by(allow: _Allow, rival: _Allow, setup: Setup) -> bool:
    """For a rival that covers the allow. Of two that say the same, the first is reported."""
    mine, theirs = allow.rule, rival.rule
    level, rival_level = (LEVELS.index(one.analysis.commands[0].risk.level) for one in (allow, rival))
    if theirs is mine or level < rival_level or (mine.canonical and not theirs.canonical):
        return False
    if allow.file is not rival.file and setup.layer_of(mine.call.path) is not setup.layer_of(theirs.call.path):
        return False
    is_earlier = (mine.call.path, mine.pattern_span.start) < (theirs.call.path, theirs.pattern_span.start)
    return not (is_earlier and covers(mine.pattern, theirs.pattern))


def _finding(allow: _Allow, setup: Setup) -> Finding:
    rule, (worst, *others) = allow.rule, allow.analysis.broad
    notes = [] if rule.decision_span else ["this rule has no `decision`, and the default is allow"]
    if others:
        notes.append(f"also too broad here: {listing(command(allowed.prefix) for allowed in others)}")
    fixes = filter(None, stricter_allows(rule, allow.file, setup))
    finding = Finding(
        _place(rule, worst),
        "error" if worst.risk.level == "error" else "warning",
        "risk",
        f"{command(worst.prefix)} lets {worst.risk.lets} {_how(setup)}",
        _advice(worst),
        tuple(notes),
        _near_miss(guard_index(load_ruleset(setup)), worst.witness),
        worst.witness,
        fix=next(fixes, None),
        other_fixes=tuple(fixes) if setup.scope.offers_choices else (),
        explains=_explained(rule, setup),
        cause=f"{_CAUSES[worst.risk.level]} {_how(setup)}",
    )
    with_it, without_it = (outcome([Verdict(list(worst.witness), rules)], setup).fate for rules in ([rule], []))
    return finding if with_it != without_it else _while_it_lifts_nothing(finding, allow, setup)


def _for_an_audit(rule: Rule, worst: AllowedCommand, setup: Setup) -> Finding:
    return Finding(
        _place(rule, worst),
        "note",
        "risk",
        f"this allow lets {worst.risk.lets} {_how(setup)}",
        worst.risk.instead or 'if that is too much, delete it or make it "prompt"',
        witness=worst.witness,
        audit=True,
        explains=_explained(rule, setup),
        cause=f"these allows let {worst.risk.lets} {_how(setup)}",
    )


@derived
def _how(setup: Setup) -> str:
    leaves_sandbox = posture(setup).is_sandboxed and not why_allows_stay_sandboxed(setup)
    return "outside the sandbox, unasked" if leaves_sandbox else "unasked"


def _explained(rule: Rule, setup: Setup) -> tuple[Span, ...]:
    """Other checks have more to say about a guard that lacks its decision, and about a path that evades a guard."""
    guards = guard_index(load_ruleset(setup))
    names = {program_name(token, setup.release.platform) for token in rule.pattern[0]}.difference(rule.pattern[0])
    if reads_like_a_guard(rule) or any(guards.accepting(guards.all, 0, name) for name in names):
        return ()
    return (rule.call if rule.call == rule.statement else rule.pattern_span,)


def _advice(allowed: AllowedCommand) -> str:
    if more := narrower(allowed.prefix):
        return f"allow only what you need, such as {code(starlark_pattern((*exactly(allowed.prefix), *more)))}"
    return allowed.risk.instead or 'name the arguments that you need as well, or make it "prompt"'


def _while_it_lifts_nothing(finding: Finding, allow: _Allow, setup: Setup) -> Finding:
    """With no sandbox to leave, all that an allow can take away is Codex's own question about a forced `rm`."""
    worst = allow.analysis.commands[0]
    for ending in (("-rf", "/home"), ("rm", "-rf", "/home"), ("rm -rf $HOME",)):
        argv = [*worst.prefix, *ending]
        is_allowed = load_ruleset(setup).as_written().decide(argv) == "allow"
        if is_allowed and outcome([Verdict(argv, [])], setup).fate in ("asks", "refused"):
            cause = "these allows turn off Codex's own check for a forced `rm`"
            message = f"{command(worst.prefix)} turns off Codex's own check for a forced `rm`"
            return finding._replace(severity="warning", message=message, witness=tuple(argv), cause=cause)
    later = (
        "outside any sandbox that you turn on" if not posture(setup).is_sandboxed else "once allows lift the sandbox"
    )
    message = f"{command(worst.prefix)} changes nothing now, but would let {worst.risk.lets} {later}"
    return finding._replace(
        severity="note", message=message, cause="these allows are too broad, but change nothing now"
    )


def _unjudged(file: RulesFile, judged: set[int], setup: Setup) -> Iterator[Finding]:
    """For an audit: the first allow of each program that the catalogue does not know."""
    for program, (rule, span) in _unknown_programs(file).items():
        if id(rule) in judged or not can_be_program(program, setup.release):
            continue
        if setup.project and is_within(program, setup.project.root):
            cause = message = "this allow is for a file in the project, which the model can edit"
        else:
            cause = "codexlint does not know these programs, so it cannot judge their allows"
            message = f"codexlint does not know {code(program)}, so it cannot judge what this allow lets it do"
        advice = "make sure that no further argument makes it run other programs or change files"
        yield Finding(span, "note", "risk", message, advice, audit=True, cause=cause)


@per_source
def _unknown_programs(file: RulesFile) -> dict[str, tuple[Rule, Span]]:
    first: dict[str, tuple[Rule, Span]] = {}
    for rule in distinct_rules(file):
        if rule.decision == "allow":
            for program, span in zip(rule.pattern[0], rule.token_spans[0], strict=True):
                first.setdefault(program, (rule, span))
    return {program: place for program, place in first.items() if not is_catalogued(program)}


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


def _near_miss(stricter: RuleIndex, witness: tuple[str, ...]) -> tuple[Related, ...]:
    """A stricter rule that was evidently meant to stop the witness: it has the same words in another order."""
    words = tuple(dict.fromkeys(witness[1:]))
    longest = min(len(words), _LONGEST_NEAR_MISS)
    for rule in stricter.overlapping((witness[:1], *[words] * longest)):
        if len(rule.pattern) <= longest + 1:
            return related(rule.call, "a stricter rule, which holds only for its own order of words")
    return ()
