"""Families of destructive commands, and how far a policy covers each."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from codexlint import catalogue
from codexlint.analysis.allow_analysis import risky_allows
from codexlint.analysis.programs import leading_options, program_name
from codexlint.codex.platform import Platform
from codexlint.codex.release import Release
from codexlint.codex.rules.forced_deletion import is_forced_deletion
from codexlint.codex.rules.notation import Pattern, parse_pattern, parse_words, starts_with
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Decision, Rule, decision_of
from codexlint.codex.rules.ruleset import Ruleset, load_ruleset, per_ruleset
from codexlint.codex.setup import Setup

_HOME = "{home}"
_ALSO_POSIX = ("rm", "rmdir", "format")

CoverageLevel = Literal["forbidden", "asked", "partly", "open", "allowed"]
_WholeTools = dict[str, list[tuple[Rule, tuple[str, ...]]]]
"""For each program, the allows for all of it, with their words."""


class SuggestedRule(NamedTuple):
    """A rule that the catalogue offers."""

    pattern: Pattern
    decision: Decision
    why: str


class Operation:
    """One thing that a family's commands do, as an entry of the catalogue describes it."""

    def __init__(self, data: dict[str, Any], decision: Decision, why: str, home: str | None) -> None:
        self.platform: str | None = data.get("platform")
        self._data, self._decision, self._why, self._home = data, decision, why, home

    @cached_property
    def spellings(self) -> list["Spelling"]:
        return [
            Spelling(argv, self, is_direct)
            for key, is_direct in (("spellings", True), ("indirect", False))
            for argv in _commands(self._data.get(key, []), self._home)
        ]

    @cached_property
    def programs(self) -> set[str]:
        return {spelling.argv[0] for spelling in self.spellings}

    @cached_property
    def _own_programs(self) -> set[str]:
        return {line.partition(" ")[0] for line in self._data["spellings"]}.difference(_ALSO_POSIX)

    def is_named_by(self, policy: Policy) -> bool:
        """Whether a rule stops a command of another platform, so that the rules are evidently used there too."""
        programs = self._own_programs
        spellings = _spellings(self, policy) if policy.may_match(programs) else ()
        return any(spelling.is_stopped and spelling.argv[0] in programs for spelling in spellings)

    @cached_property
    def suggested_rules(self) -> list[SuggestedRule]:
        own = (SuggestedRule(_pattern(rule, self._home), self._decision, self._why) for rule in self._data["rules"])
        return [*own, *_wrappers()]

    @property
    def spared(self) -> list[tuple[str, ...]]:
        return _commands(self._data.get("spared", []), self._home)


class Family(NamedTuple):
    id: str
    title: str
    decision: Decision  # what `harden` gives it
    narrows: str | None  # the family that this one is a part of
    operations: list[Operation]
    probes: list[str]


class Spelling(NamedTuple):
    """One way to write a destructive command, and what a policy makes of it."""

    argv: tuple[str, ...]
    operation: Operation
    is_direct: bool
    rules: Sequence[Rule] = ()
    is_stopped: bool = False

    def is_caught_anyway(self, platform: Platform) -> bool:
        """Whether Codex's own check stops it, which a rule of any kind turns off."""
        return not self.rules and is_forced_deletion(self.argv, platform)

    @property
    def decision(self) -> Decision | None:
        return decision_of(self.rules)

    @property
    def operation_key(self) -> tuple[Operation, str]:
        """The same for all spellings that make the same program do the same thing."""
        return self.operation, self.argv[0].lower()

    @property
    def suggested(self) -> SuggestedRule:
        return _suggested(self.operation, self.argv)


class Bypass(NamedTuple):
    """An allow through which a family's commands can be run, whatever the rules for them say."""

    rule: Rule
    prefix: tuple[str, ...]
    witness: tuple[str, ...]


class Coverage(NamedTuple):
    family: Family
    spellings: list[Spelling]
    bypass: Bypass | None = None

    @property
    def gaps(self) -> list[Spelling]:
        return [spelling for spelling in self.spellings if not spelling.is_stopped]

    @property
    def level(self) -> CoverageLevel:
        decisions = {spelling.decision for spelling in self.spellings}
        if self.bypass or "allow" in decisions:
            return "allowed"
        if None in decisions:
            return "partly" if any(one.is_stopped and one.is_direct for one in self.spellings) else "open"
        return "asked" if "prompt" in decisions else "forbidden"


@cache
def families(home: str | None) -> list[Family]:
    """Without a `home`, the spellings and alternatives that stand for it are left out."""
    return [_family(family, home) for family in catalogue.table("families")["family"]]


def coverage_in_force(setup: Setup) -> list[Coverage]:
    """How far the rules that Codex goes by cover each family, allowing for what their allows let through."""
    ruleset = load_ruleset(setup).loaded()
    return with_bypasses(written_coverage(ruleset, setup.live_home), ruleset, setup.release)


@per_ruleset
def written_coverage(ruleset: Ruleset, home: str | None) -> list[Coverage]:
    """How far the rules would cover each family once every file loads, before any bypass."""
    policy = ruleset.as_written()
    foreign = (one for family in families(home) for one in family.operations if one.platform == Platform.WINDOWS)
    is_for_windows = policy.platform is Platform.WINDOWS or any(one.is_named_by(policy) for one in foreign)
    platforms = (None, policy.platform, Platform.WINDOWS if is_for_windows else None)
    covered = []
    for family in families(home):
        operations = [operation for operation in family.operations if operation.platform in platforms]
        if operations:
            spellings = [spelling for operation in operations for spelling in _spellings(operation, policy)]
            covered.append(Coverage(family, spellings))
    return covered


def with_bypasses(covered: list[Coverage], ruleset: Ruleset, release: Release) -> list[Coverage]:
    allows = [pair for file in ruleset.files for pair in risky_allows(ruleset, file, release)]
    for rule, analysis in allows:
        if escape := analysis.escape:
            return [found._replace(bypass=Bypass(rule, escape.prefix, escape.witness)) for found in covered]
    by_program: _WholeTools = {}
    for rule, analysis in allows:
        for allowed in analysis.broad:
            if allowed.risk.level == "error":
                by_program.setdefault(program_name(allowed.prefix[0]), []).append((rule, allowed.prefix))
    policy = ruleset.as_written()
    return [found._replace(bypass=next(_bypasses(found, by_program, policy), None)) for found in covered]


def _bypasses(found: Coverage, allows: _WholeTools, policy: Policy) -> Iterator[Bypass]:
    """An allow for a whole tool takes its commands with an option in front, where no prefix rule expects one."""
    for program, *arguments in (spelling.argv for spelling in found.spellings):
        for rule, prefix in allows.get(program.lower(), ()):
            commands = ((*prefix, *options, *arguments) for options in ((), *leading_options(program)))
            yield from (Bypass(rule, prefix, argv) for argv in commands if policy.decide(argv) == "allow")


def _spellings(operation: Operation, policy: Policy) -> list[Spelling]:
    def judged(spelling: Spelling) -> Spelling:
        if rules := policy.matches(spelling.argv):
            return spelling._replace(rules=rules, is_stopped=decision_of(rules) != "allow")
        return spelling

    return list(map(judged, operation.spellings)) if policy.may_match(operation.programs) else operation.spellings


@cache
def _suggested(operation: Operation, argv: tuple[str, ...]) -> SuggestedRule:
    return next(suggested for suggested in operation.suggested_rules if starts_with(argv, suggested.pattern))


def _family(data: dict[str, Any], home: str | None) -> Family:
    decision = data.get("decision", "prompt")
    operations = [Operation(operation, decision, data["why"], home) for operation in data["operation"]]
    return Family(data["id"], data["title"], decision, data.get("narrows"), operations, data["probes"])


@cache
def _wrappers() -> list[SuggestedRule]:
    wrappers = catalogue.table("families")["wrappers"]
    return [SuggestedRule(parse_pattern(wrapper["rule"]), "prompt", wrapper["why"]) for wrapper in wrappers]


def _commands(lines: list[str], home: str | None) -> list[tuple[str, ...]]:
    return [_with_home(parse_words(line), home) for line in lines if home or _HOME not in line]


def _pattern(line: str, home: str | None) -> Pattern:
    for name, alternatives in catalogue.table("families")["lists"].items():
        line = line.replace(f"<{name}>", alternatives)
    return tuple(_with_home(tokens, home) for tokens in parse_pattern(line))


def _with_home(words: tuple[str, ...], home: str | None) -> tuple[str, ...]:
    if home is None:
        return tuple(word for word in words if not word.startswith((_HOME, "~", "$")))
    return tuple(word.replace(_HOME, home) for word in words)
