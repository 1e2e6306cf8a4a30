"""The rules that one start of Codex gathers from all its layers."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from codexlint.codex.config.requirements import requirements
from codexlint.codex.disk import Disk, Entry
from codexlint.codex.release import Release
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Decision, Rule, RulesFile
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import LimitError, ParseError, Source
from codexlint.syntax.tree import Node

MAX_RUNAWAY_FILES = 2


class Ruleset(NamedTuple):
    files: tuple[RulesFile, ...]
    required: tuple[Rule, ...]  # from requirements.toml
    cwd: str
    user_home: str

    @property
    def rules(self) -> list[Rule]:
        return [*(rule for file in self.files for rule in file.rules), *self.required]

    @property
    def refused(self) -> list[RulesFile]:
        return [file for file in self.files if any(not isinstance(error, LimitError) for error in file.errors)]

    def in_force(self) -> Policy:
        """What Codex goes by. One file that it refuses takes all the others with it."""
        kept = self._replace(files=()) if self.refused else self
        return kept._policy(kept.rules)

    @lru_cache(maxsize=8)  # noqa: B019  (an editor asks again and again about rules that have not changed)
    def as_written(self) -> Policy:
        """What it will go by once every file loads, without repeats of a rule."""
        distinct: dict[object, Rule] = {}
        for rule in self.rules:
            distinct.setdefault((rule.pattern, rule.decision, rule.canonical), rule)
        return self._policy(distinct.values())

    def _policy(self, rules: Iterable[Rule]) -> Policy:
        executables = (executable for file in self.files for executable in file.executables)
        return Policy(rules, executables, cwd=self.cwd, user_home=self.user_home)


@derived
def load_ruleset(setup: Setup) -> Ruleset:
    folders = (os.path.join(layer.folder, "rules") for layer in setup.folders)
    found = (entry.path for folder in folders for entry in setup.disk.entries(folder) if is_loaded(entry))
    files = _read_all(setup.invocation.rules_files or found, setup)
    required = _required_rules(requirements(setup).root, setup.release)
    return Ruleset(
        tuple(files), tuple(required), setup.invocation.cwd or setup.invocation.user_home, setup.invocation.user_home
    )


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


def read_rules(path: str, disk: Disk, release: Release) -> RulesFile:
    try:
        source = disk.read(path) or Source(path)
    except ParseError as error:
        return RulesFile(error.span.source, (), (), (), (error,))
    from codexlint.codex.rules.load import load_rules

    return load_rules(source, canonical_matching=release.has("canonical_matching"))


def _read_all(paths: Iterable[str], setup: Setup) -> Iterator[RulesFile]:
    """A file can take a second to reach a limit, so a folder full of such files must not each get their turn."""
    runaways = 0
    for path in paths:
        if runaways == MAX_RUNAWAY_FILES:
            error = LimitError.of(path, f"{MAX_RUNAWAY_FILES} rules files before it passed a limit")
            yield RulesFile(error.span.source, (), (), (), (error,))
        else:
            file = read_rules(path, setup.disk, setup.release)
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
