"""What a project's own layers get once it is trusted: programs that Codex starts, and ways around others' rules."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codexlint.codex.hooks.declared import declared_hooks
from codexlint.codex.rules.index import RuleIndex
from codexlint.codex.rules.notation import Pattern, common_command
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import load_ruleset, written_policy
from codexlint.codex.setup import Setup
from codexlint.syntax.source import Span

_USUAL_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin")
_LAXEST_FIRST = ("allow", None, "prompt", "forbidden")


class Bypass(NamedTuple):
    span: Span  # in the project
    witness: tuple[str, ...]  # a command that gets a laxer decision for it
    rule: Rule  # the rule from outside that is evaded or, if it is an allow, stretched


def programs_of_project(setup: Setup) -> Iterator[tuple[str, Span]]:
    """What each is, and where its command is written."""
    for name, server in setup.config.table_at("mcp_servers").items():
        parts = (server.get(key) for key in ("command", "args", "http_headers_helper"))
        own = next((node for node in parts if node and setup.in_project(node.span.path)), None)
        if own and server.value_at("enabled") is not False:
            yield f"the MCP server `{name}`", own.span
    for hook in declared_hooks(setup):
        if hook.command and not hook.skip and hook.source.layer and hook.source.layer.kind == "project":
            yield f"a {hook.event.name} hook", hook.place


def bypasses(setup: Setup) -> Iterator[Bypass]:
    """Rules for a bare name also cover the program's paths, unless a rule or an entry for a path gets in between."""
    rules = load_ruleset(setup)
    own = [file for file in rules.files if setup.in_project(file.source.path)]
    by_path = [rule for file in own for rule in file.rules if rule.decision != "forbidden" and _paths(rule)]
    if not by_path and not any(file.executables for file in own):
        return
    outside = tuple(file for file in rules.files if not setup.in_project(file.source.path))
    before, after = rules._replace(files=outside).as_written(), written_policy(setup)
    stricter = RuleIndex(rule for rule in before.rules if rule.decision != "allow")
    for rule in by_path:
        tries = _tries(rule.pattern_span, _paths(rule), rule.pattern[1:], stricter)
        yield from _first_that_works(tries, before, after)
    everything = RuleIndex(before.rules)
    for name, entry in after.executables.items():
        if setup.in_project(entry.span.path):
            usual = [f"{folder}/{name}" for folder in _USUAL_FOLDERS]
            listed = before.executables[name].paths if name in before.executables else usual
            changed = sorted(set(listed) ^ set(entry.paths), key=lambda path: (path not in usual[:1], path))
            yield from _first_that_works(_tries(entry.span, changed, (), everything), before, after)


def _paths(rule: Rule) -> list[str]:
    return [token for token in rule.pattern[0] if "/" in token]


def _tries(span: Span, paths: Iterable[str], rest: Pattern, others: RuleIndex) -> Iterator[Bypass]:
    """For each path, a command for each rule that its bare name would meet."""
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(os.path.basename(path), []).append(path)
    for name, spellings in by_name.items():
        for rule in others.overlapping(((name,), *rest)):
            arguments = common_command(rest, rule.pattern[1:])
            yield from (Bypass(span, (path, *arguments), rule) for path in spellings)


def _first_that_works(tries: Iterable[Bypass], before: Policy, after: Policy) -> Iterator[Bypass]:
    for bypass in tries:
        old, new = before.decide(bypass.witness), after.decide(bypass.witness)
        if _LAXEST_FIRST.index(new) < _LAXEST_FIRST.index(old) and bypass.rule.decision == (old or new):
            yield bypass
            return
