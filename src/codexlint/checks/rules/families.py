"""Destructive commands that no rule stops, above all those that a rule was meant to stop."""

from collections.abc import Iterator

from codexlint.analysis.families import Coverage, Family, Spelling, coverage
from codexlint.analysis.guards import has_working_guard
from codexlint.checks.support.findings import anchor
from codexlint.codex.config.posture import posture
from codexlint.codex.disk import is_within
from codexlint.codex.rules.notation import starlark_pattern
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import own_rules, written_policy
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.wording import command, counted, listing

_EXAMPLES = 2

_Attempts = dict[Rule, list[Spelling]]
"""The rules that stop some spelling of a family, with those spellings."""


@check("uncovered-family", "warning", security=7.0)
def uncovered_family(setup: Setup) -> Iterator[Finding]:
    home = next((layer for layer in setup.layers if layer.kind == "home" and setup.in_scope(layer.path)), None)
    if home is None and all(rule.decision == "allow" for rule in own_rules(setup)):
        return
    covered = coverage(written_policy(setup), setup.live_home)
    attempts = {found.family.id: _attempts(found) for found in covered}
    for found in covered:
        own = _own_attempts(found.family, attempts, setup)
        if own and (gaps := _answerable(found.gaps, own, setup)):
            yield _missed(found.family, gaps, own, setup)
    if home is None:
        return
    untried = [found for found in covered if not attempts[found.family.id] and found.gaps]
    if untried:
        yield _untried(untried, _cause_of_exposure(setup) or anchor(home, setup), setup, len(untried) == len(covered))


def _attempts(found: Coverage) -> _Attempts:
    attempts: _Attempts = {}
    for spelling in found.spellings:
        if not (spelling.is_stopped and spelling.is_direct):
            continue
        for rule in spelling.rules:
            if rule.decision != "allow":
                attempts.setdefault(rule, []).append(spelling)
    return attempts


def _own_attempts(family: Family, attempts: dict[str, _Attempts], setup: Setup) -> _Attempts:
    # A rule against all recursive deletion is not a second, separate attempt at protecting the root.
    inherited = attempts.get(family.narrows or "", {})
    return {
        rule: stopped
        for rule, stopped in attempts[family.id].items()
        if rule not in inherited and setup.in_scope(rule.call.path)
    }


def _answerable(gaps: list[Spelling], attempts: _Attempts, setup: Setup) -> list[Spelling]:
    """A project's rules are shared, so they cannot be expected to name one user's home folder."""
    if not all(setup.in_project(rule.call.path) for rule in attempts):
        return gaps
    return [gap for gap in gaps if not any(is_within(word, setup.invocation.user_home) for word in gap.argv)]


def _missed(family: Family, gaps: list[Spelling], attempts: _Attempts, setup: Setup) -> Finding:
    tried = {spelling.operation_key: rule for rule, stopped in reversed(attempts.items()) for spelling in stopped}

    def is_slip(gap: Spelling) -> bool:
        """The very thing that a rule stops, spelt another way, and not one that Codex itself asks about."""
        return gap.is_direct and not gap.is_caught_anyway and gap.operation_key in tried

    gap = max(gaps, key=lambda gap: (is_slip(gap), not gap.is_caught_anyway, gap.is_direct))
    rule = tried.get(gap.operation_key, next(iter(attempts)))
    stopped = min(
        attempts[rule], key=lambda spelling: (spelling.operation_key != gap.operation_key, len(spelling.argv))
    )
    severity: Severity = "note"
    if is_slip(gap):
        severity = "error" if _is_exposed(setup) else "warning"
    elif gap.is_direct and not gap.is_caught_anyway and _is_exposed(setup) and not setup.in_project(rule.call.path):
        severity = "warning"
    verb = "forbids" if rule.decision == "forbidden" else "asks about"
    message = f"{family.title}: this rule {verb} {command(stopped.argv)}, but no rule stops {command(gap.argv)}"
    others = [other for other in gaps if other is not gap and is_slip(other) == is_slip(gap)]
    return Finding(rule.pattern_span, severity, "risk", message, _closing(gap), _also_open(others), witness=gap.argv)


def _also_open(gaps: list[Spelling]) -> tuple[str, ...]:
    shown = [command(gap.argv) for gap in gaps[:_EXAMPLES]]
    if len(gaps) > _EXAMPLES:
        shown.append(f"{len(gaps) - _EXAMPLES} more")
    return (f"also open: {listing(shown)}",) if gaps else ()


def _untried(untried: list[Coverage], place: Span, setup: Setup, is_all: bool) -> Finding:
    gap = next((gap for found in untried for gap in found.gaps if not gap.is_caught_anyway), untried[0].gaps[0])
    severity: Severity = "note"
    if _is_exposed(setup):
        severity = "error" if is_all else "warning"
    defence = _last_defence(setup) or "with no sandbox, they run unasked"
    message = f"no rule covers {counted(len(untried), 'kind')} of destructive command: {defence}"
    titles = "; ".join(found.family.title for found in untried)
    return Finding(place, severity, "risk", message, _closing(gap), (titles,), witness=gap.argv)


def _last_defence(setup: Setup) -> str | None:
    """What stands in the way of a command that no rule stops."""
    current = posture(setup)
    if current.is_sandboxed:
        return "only the sandbox limits them"
    if current.approval.value == "untrusted":
        return "only the approval policy stands in their way"
    return "only a hook stands in their way" if has_working_guard(setup) else None


def _is_exposed(setup: Setup) -> bool:
    return _last_defence(setup) is None


def _cause_of_exposure(setup: Setup) -> Span | None:
    """The user's own setting that turns the sandbox off."""
    current = posture(setup)
    node = current.sandbox.node
    if current.is_sandboxed or node is None or setup.in_project(node.span.path):
        return None
    return node.span


def _closing(gap: Spelling) -> str:
    rule = f'prefix_rule(pattern={starlark_pattern(gap.suggested.pattern)}, decision="{gap.suggested.decision}")'
    return f"add `{rule}`; `codexlint harden` writes all such rules"
