"""The rules that one start of Codex gathers from all its layers."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import NamedTuple, TypeVar, TypeVarTuple

from codexlint.codex.config.requirements import requirements
from codexlint.codex.disk import Entry
from codexlint.codex.platform import Platform
from codexlint.codex.release import Release
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.policy import Matcher, Policy
from codexlint.codex.rules.rule import Decision, Rule, RulesFile
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import LimitError, ParseError, Source, per_source
from codexlint.syntax.tree import Node

MAX_RUNAWAY_FILES = 2

_Arguments = TypeVarTuple("_Arguments")
_Value = TypeVar("_Value")


class Ruleset(NamedTuple):
    files: tuple[RulesFile, ...]
    required: tuple[Rule, ...]  # from requirements.toml
    cwd: str
    user_home: str
    platform: Platform = Platform.LINUX

    @property
    def rules(self) -> list[Rule]:
        return [*(rule for file in self.files for rule in file.rules), *self.required]

    @property
    def refused(self) -> list[RulesFile]:
        return [file for file in self.files if any(not isinstance(error, LimitError) for error in file.errors)]

    @property
    def guards(self) -> list[Rule]:
        """The `prompt` and `forbidden` rules, without repeats within a file."""
        return [*(rule for file in self.files for rule in guards_in(file)), *self.required]

    def loaded(self) -> "Ruleset":
        """One file that Codex refuses takes all the others with it."""
        return self._replace(files=()) if self.refused else self

    def in_force(self) -> Policy:
        """What Codex goes by."""
        kept = self.loaded()
        return kept._policy(map(_all_rules, kept.files))

    def as_written(self) -> Policy:
        """What it will go by once every file loads, without repeats of a rule within a file."""
        return self._policy(map(_distinct_rules, self.files))

    def _policy(self, matchers: Iterable[Matcher]) -> Policy:
        executables = (executable for file in self.files for executable in file.executables)
        surroundings = Policy((), executables, cwd=self.cwd, user_home=self.user_home, platform=self.platform)
        return surroundings.with_rules(*matchers, Matcher(self.required))


def per_ruleset(compute: Callable[[Ruleset, *_Arguments], _Value]) -> Callable[[Ruleset, *_Arguments], _Value]:
    """Cache a function of the rules alone, until one of their files changes. The last file's source holds it."""

    @wraps(compute)
    def cached(ruleset: Ruleset, *arguments: *_Arguments) -> _Value:
        if not ruleset.files:
            return compute(ruleset, *arguments)
        held, inputs = ruleset.files[-1].source.derived, (ruleset.files, ruleset.required, ruleset.platform)
        if compute not in held or held[compute][0] != inputs:
            held[compute] = inputs, {}
        values: dict[object, _Value] = held[compute][1]
        if arguments not in values:
            values[arguments] = compute(ruleset, *arguments)
        return values[arguments]

    return cached


@per_source
def distinct_rules(file: RulesFile) -> tuple[Rule, ...]:
    """The first of each set of rules that say the same."""
    distinct: dict[object, Rule] = {}
    for rule in file.rules:
        distinct.setdefault((rule.pattern, rule.decision, rule.canonical), rule)
    return tuple(distinct.values())


@per_source
def guards_in(file: RulesFile) -> tuple[Rule, ...]:
    return tuple(rule for rule in distinct_rules(file) if rule.decision != "allow")


@per_source
def _all_rules(file: RulesFile) -> Matcher:
    return Matcher(file.rules)


@per_source
def _distinct_rules(file: RulesFile) -> Matcher:
    rules = distinct_rules(file)
    return _all_rules(file) if len(rules) == len(file.rules) else Matcher(rules)


@derived
def load_ruleset(setup: Setup) -> Ruleset:
    ignored = ("home", "project") if setup.invocation.arguments.ignores_rules else ()
    folders = (os.path.join(layer.folder, "rules") for layer in setup.folders if layer.kind not in ignored)
    found = (entry.path for folder in folders for entry in setup.disk.entries(folder) if is_loaded(entry))
    files = _read_all(setup.invocation.rules_files or found, setup)
    required = _required_rules(requirements(setup).root, setup.release)
    home = setup.invocation.user_home
    return Ruleset(tuple(files), tuple(required), setup.invocation.cwd or home, home, setup.release.platform)


@derived
def written_policy(setup: Setup) -> Policy:
    return load_ruleset(setup).as_written()


def own_files(setup: Setup) -> list[RulesFile]:
    """The files in which findings are wanted."""
    return [file for file in load_ruleset(setup).files if setup.in_scope(file.source.path)]


def own_rules(setup: Setup) -> list[Rule]:
    return [rule for file in own_files(setup) for rule in file.rules]


def is_loaded(entry: Entry) -> bool:
    return entry.name.endswith(".rules") and entry.name != ".rules" and entry.is_file and not entry.is_link


def _read_rules(path: str, setup: Setup) -> RulesFile:
    try:
        source = setup.disk.read(path) or Source(path)
    except ParseError as error:
        return RulesFile(error.span.source, (), (), (), (error,))
    release, home = setup.release, setup.invocation.user_home
    return load_rules(
        source, canonical_matching=release.has("canonical_matching"), platform=release.platform, user_home=home
    )


def _read_all(paths: Iterable[str], setup: Setup) -> Iterator[RulesFile]:
    """A file can take a second to reach a limit, so a folder full of such files must not each get their turn."""
    runaways = 0
    for path in paths:
        if runaways == MAX_RUNAWAY_FILES:
            error = LimitError.of(path, f"{MAX_RUNAWAY_FILES} rules files before it passed a limit")
            yield RulesFile(error.span.source, (), (), (), (error,))
        else:
            file = _read_rules(path, setup)
            runaways += any(isinstance(error, LimitError) for error in file.errors)
            yield file


def _required_rules(root: Node, release: Release) -> Iterator[Rule]:
    for rule in root.array_at("rules", "prefix_rules"):
        pattern, decision = rule.get("pattern"), rule.get("decision")
        if not pattern or not decision:
            continue
        tokens = [[node for node in (place.get("token"), *place.array_at("any_of")) if node] for place in pattern.array]
        if tokens and all(tokens):
            verdict: Decision = "forbidden" if decision.value == "forbidden" else "prompt"
            yield Rule(
                pattern=tuple(tuple(str(node.value) for node in place) for place in tokens),
                decision=verdict,
                justification=str(rule.value_at("justification") or "") or None,
                canonical=rule.value_at("canonical_matching") is True and release.has("canonical_matching"),
                call=rule.span,
                pattern_span=pattern.span,
                decision_span=decision.span,
                token_spans=tuple(tuple(node.span for node in place) for place in tokens),
            )
