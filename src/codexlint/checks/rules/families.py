"""Destructive commands that no rule stops, above all those that a rule was meant to stop."""

import os
import shlex
from collections.abc import Iterator

from codexlint.analysis.families import Bypass, Coverage, Family, Spelling, with_bypasses, written_coverage
from codexlint.analysis.hardening import NewRule, closing_rules, format_rules
from codexlint.analysis.programs import has_subcommands, takes_a_command
from codexlint.checks.support.findings import anchor
from codexlint.codex.config.layers import Layer
from codexlint.codex.config.posture import posture
from codexlint.codex.disk import is_within
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.rules.notation import sample, starlark_pattern
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import Ruleset, guards_in, load_ruleset, own_files, per_ruleset
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding, Severity
from codexlint.fixes import rules_editor
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.wording import code, command, counted, listing

_EXAMPLES = 2
_OTHER_SPELLINGS = "these rules stop one spelling of a destructive command, and miss others"
_OTHER_COMMANDS = "these rules stop one destructive command, and leave others of its kind open"

_Attempts = dict[Rule, list[Spelling]]
"""The rules that stop some spelling of a family, with those spellings."""


@check("uncovered-family", "warning", security=7.0, has_fix=True)
def uncovered_family(setup: Setup) -> Iterator[Finding]:
    home = next((layer for layer in setup.layers if layer.kind == "home" and setup.in_scope(layer.path)), None)
    if home is None and not any(map(guards_in, own_files(setup))):
        return
    ruleset = load_ruleset(setup)
    covered = written_coverage(ruleset, setup.live_home)
    attempts = {found.family.id: _attempts(found) for found in covered}
    missed = {}
    for found in covered:
        own = _own_attempts(found.family, attempts, setup)
        if own and (gaps := _answerable(found.gaps, own, setup)):
            missed[found.family.id] = _missed(found.family, gaps, own, setup)
    yield from _with_advice(missed, setup)
    if home is None:
        return
    covered = with_bypasses(covered, ruleset, setup.release)
    untried = [found for found in covered if not attempts[found.family.id] and found.gaps]
    if untried:
        place = _cause_of_exposure(setup) or anchor(home, setup).source.span()
        yield _untried(untried, place, setup, len(untried) == len(covered))
    undone = [found for found in covered if found.bypass and attempts[found.family.id]]
    if undone and (bypass := undone[0].bypass):
        yield _bypassed(bypass, [found.family for found in undone if found.bypass and found.bypass.rule is bypass.rule])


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
        if rule not in inherited and setup.in_scope(rule.call.path) and not _is_about_a_tool(rule, stopped[0])
    }


def _is_about_a_tool(rule: Rule, stopped: Spelling) -> bool:
    """A rule for all of `npm` or `npx` says which tools to use, and is no attempt at one thing that they can do."""
    program, needed = stopped.argv[0], stopped.suggested.pattern
    return len(rule.pattern) == 1 < len(needed) and (has_subcommands(program) or takes_a_command([program]))


def _answerable(gaps: list[Spelling], attempts: _Attempts, setup: Setup) -> list[Spelling]:
    """A project's rules are shared, so they cannot be expected to name one user's home folder."""
    if not all(setup.in_project(rule.call.path) for rule in attempts):
        return gaps
    home = setup.live_home
    return [gap for gap in gaps if not any(is_within(word, home) for word in gap.argv)] if home else gaps


def _missed(family: Family, gaps: list[Spelling], attempts: _Attempts, setup: Setup) -> Finding:
    tried = {spelling.operation_key: rule for rule, stopped in reversed(attempts.items()) for spelling in stopped}
    programs = {program for rule in attempts for program in rule.pattern[0]}
    lowered = {program.lower() for program in programs} - programs  # models write cmdlets with their capitals

    def is_slip(gap: Spelling) -> bool:
        """The very thing that a rule stops, spelt another way, and not one that Codex itself asks about."""
        is_likely = gap.is_direct and (gap.argv[0] not in lowered or _is_exposed(setup))
        return is_likely and gap.operation_key in tried and not gap.is_caught_anyway(setup.release.platform)

    slips = list(filter(is_slip, gaps))
    gap = max(slips or gaps, key=lambda gap: (not gap.is_caught_anyway(setup.release.platform), gap.is_direct))
    rule = tried.get(gap.operation_key, next(iter(attempts)))
    stopped = min(
        attempts[rule], key=lambda spelling: (spelling.operation_key != gap.operation_key, len(spelling.argv))
    )
    severity: Severity = "note"
    if slips:
        severity = "error" if _is_exposed(setup) else "warning"
    verb = "forbids" if rule.decision == "forbidden" else "asks about"
    but = f"an allow lets {command(gap.argv)} run" if gap.rules else f"no rule stops {command(gap.argv)}"
    others = [other for other in slips or gaps if other is not gap]
    closing = _closing_rules(family, rule, setup)
    return Finding(
        rule.pattern_span,
        severity,
        "risk",
        f"{family.title}: this rule {verb} {command(stopped.argv)}, but {but}",
        _rule_to_add(closing[0]) if len(closing) == 1 else "",
        _also_open(others),
        witness=gap.argv,
        fix=_adding(closing, rule, family, setup),
        cause=_OTHER_SPELLINGS if slips else _OTHER_COMMANDS,
    )


def _adding(closing: list[NewRule], attempt: Rule, family: Family, setup: Setup) -> Fix | None:
    if not closing or attempt.statement is None:
        return None
    title = f"Add {counted(len(closing), 'rule')} for {family.title}"
    fix = rules_editor.add_rules(attempt.call.source, format_rules(closing), title)
    asking = [new.suggested.pattern for new in closing if new.suggested.decision == "prompt"]
    if fix and asking and not posture(setup).asks("rules"):
        broadest = command(sample(min(asking, key=len)))
        return fix._replace(still_holds=f"with approvals off, Codex then refuses every {broadest}")
    return fix


def _with_advice(missed: dict[str, Finding], setup: Setup) -> Iterator[Finding]:
    """Text shows one help for a cause, so that help has to close every family that shares it."""
    alike: dict[tuple[str, str | None], dict[str, Finding]] = {}
    for family, finding in missed.items():
        layer = _named_layer(finding.span.path, setup)
        alike.setdefault((finding.cause, layer.folder if layer else None), {})[family] = finding
    for findings in alike.values():
        options = f"--family {','.join(findings)} --write"
        for finding in findings.values():
            has_own = finding.help and len(findings) == 1
            yield finding if has_own else finding._replace(help=f"run {_harden(finding.span.path, setup, options)}")


def _named_layer(path: str, setup: Setup) -> Layer | None:
    """A file's layer, unless `harden` writes its rules without being given a path."""
    layer = setup.layer_of(path)
    return layer if layer and (layer.kind == "project" or not setup.is_live) else None


def _closing_rules(family: Family, attempt: Rule, setup: Setup) -> list[NewRule]:
    """All that the family lacks, so that the finding does not come back for the next spelling."""
    home = None if setup.in_project(attempt.call.path) else setup.live_home
    return _closing_rules_of(load_ruleset(setup), family.id, home)


@per_ruleset
def _closing_rules_of(ruleset: Ruleset, family_id: str, home: str | None) -> list[NewRule]:
    return closing_rules(found for found in written_coverage(ruleset, home) if found.family.id == family_id)


def _harden(path: str, setup: Setup, options: str = "--write") -> str:
    """The command that writes rules beside a file. It names no path of this machine."""
    layer = _named_layer(path, setup)
    if layer is None:
        return f"`codexlint harden {options}`"
    if setup.invocation.is_here and setup.invocation.cwd:
        base, where = setup.invocation.cwd, ""
    elif repository := setup.disk.repository(layer.folder):
        base, where = repository, " in the repository's root"
    else:
        base, where = os.path.dirname(layer.folder), f" in the folder that holds {code(os.path.basename(layer.folder))}"
    folder = shlex.quote(os.path.relpath(layer.folder, base).replace(os.sep, "/"))
    return f"`codexlint harden {folder} {'--as home ' * (layer.kind == 'home')}{options}`{where}"


def _rule_to_add(rule: NewRule) -> str:
    pattern, decision, _ = rule.suggested
    return f'add `prefix_rule(pattern={starlark_pattern(pattern)}, decision="{decision}")`'


def _also_open(gaps: list[Spelling]) -> tuple[str, ...]:
    shown = [command(gap.argv) for gap in gaps[:_EXAMPLES]]
    if len(gaps) > _EXAMPLES:
        shown.append(f"{len(gaps) - _EXAMPLES} more")
    return (f"also open: {listing(shown)}",) if gaps else ()


def _untried(untried: list[Coverage], place: Span, setup: Setup, is_all: bool) -> Finding:
    gap = next(
        (gap for found in untried for gap in found.gaps if not gap.is_caught_anyway(setup.release.platform)),
        untried[0].gaps[0],
    )
    severity: Severity = "note"
    if _is_exposed(setup):
        severity = "error" if is_all else "warning"
    defence = _last_defence(setup) or "with no sandbox, they run unasked"
    notes = [] if is_all else ["; ".join(found.family.title for found in untried)]
    bypass = next((found.bypass for found in untried if found.bypass), None)
    if bypass and not _is_exposed(setup):
        which = "them" if all(found.bypass for found in untried) else "some"
        defence = f"the allow for {command(bypass.prefix)} lets {which} run unasked"
        notes.append(f"that allow lets through {command(bypass.witness)}")
    message = f"no rule covers {counted(len(untried), 'kind')} of destructive command"
    message += f": {defence}" if setup.is_intact or bypass or _is_exposed(setup) else ""
    home = setup.layer("home")
    advice = f"{_harden(home.path if home else place.path, setup)} adds rules for them"
    return Finding(
        place, severity, "risk", message, advice, tuple(notes), witness=None if severity == "note" else gap.argv
    )


def _bypassed(bypass: Bypass, undone: list[Family]) -> Finding:
    """`overbroad-allow` says this better, and this gives way wherever that is shown."""
    message = f"this allow gets past the rules for {listing(family.title for family in undone)}"
    return Finding(bypass.rule.pattern_span, "note", "risk", message, "delete or narrow it", witness=bypass.witness)


@derived
def _last_defence(setup: Setup) -> str | None:
    """What stands in the way of a command that no rule stops."""
    current = posture(setup)
    if current.is_sandboxed:
        return "only the sandbox limits them" + ", unless a hook denies them" * _has_guard(setup)
    if current.approval.value == "untrusted":
        return "only the approval policy stands in their way"
    return "only a hook stands in their way" if _has_guard(setup) else None


def _has_guard(setup: Setup) -> bool:
    if not hook_sources(setup):
        return False
    from codexlint.analysis.guards import has_working_guard

    return has_working_guard(setup)


def _is_exposed(setup: Setup) -> bool:
    return _last_defence(setup) is None


def _cause_of_exposure(setup: Setup) -> Span | None:
    """The user's own setting that turns the sandbox off."""
    current = posture(setup)
    node = current.sandbox.node
    if current.is_sandboxed or node is None or setup.in_project(node.span.path):
        return None
    return node.span
