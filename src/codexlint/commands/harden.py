"""`codexlint harden`."""

import argparse
import os
import shlex
import sys
from collections.abc import Iterator
from itertools import chain, count

from codexlint.analysis.families import SuggestedRule, coverage
from codexlint.analysis.hardening import NewRule, closing_rules, format_rules
from codexlint.codex.config.posture import posture
from codexlint.codex.disk import Disk
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.notation import covers, expand_home, sample
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import STRICTNESS, Decision
from codexlint.codex.rules.ruleset import load_ruleset, written_policy
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, host_of, invocation_of, setup_of
from codexlint.errors import CannotRunError
from codexlint.fixes.writing import create_file
from codexlint.masking import mask
from codexlint.report.terminal import line, show
from codexlint.syntax.source import Source
from codexlint.wording import command, counted, listing

_HEADER = """\
# Written by `codexlint harden`, and yours to edit. It never changes this file again.
# Rules match the first words of plain commands. They catch accidents, and are no substitute for the sandbox.

"""
_DECISIONS: dict[str, Decision] = {name: name for name in STRICTNESS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a project or a copied home; default: the Codex home")
    parser.add_argument("--write", action="store_true", help="add the rules as a new file")
    example = "one rule of your own instead, as in 'forbidden git push --force|-f -- why'"
    parser.add_argument("--add", metavar="LINE", action="append", default=[], help=example)
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    setup, folder = _subject(arguments)
    policy = written_policy(setup)
    if arguments.add:
        asked = [_parse_line(text, setup.invocation.user_home) for text in arguments.add]
        rules = [NewRule(suggested) for suggested in dict.fromkeys(asked) if not _is_written(suggested, policy)]
    else:
        rules = closing_rules(coverage(policy, setup.live_home))
    if not rules:
        remarks = ["Nothing to add: the rules already cover this."]
    else:
        text = _HEADER + format_rules(rules)
        if errors := load_rules(Source("", text)).errors:
            raise CannotRunError(f"Codex would refuse this rule: {errors[0].message}")
        remarks = [_deliver(text, len(rules), folder, write=arguments.write), *_side_effects(rules, setup)]
    refused = load_ruleset(setup).refused
    remarks += [f"Codex refuses {file.source.path}: until that is fixed, no rule is in force." for file in refused]
    show((line(remark, indent=2) for remark in remarks), sys.stderr)
    return int(bool(refused))


def _subject(arguments: argparse.Namespace) -> tuple[Setup, str]:
    """The setup whose gaps count, and its folder. What a project shares must not lean on one user's rules."""
    disk, host = Disk(), host_of(arguments)
    if arguments.path is None:
        invocation = host.invocation(disk)._replace(codex_home=host.codex_home)
    else:
        invocation = invocation_of(arguments, arguments.path, disk)
        invocation = invocation._replace(codex_home=None) if invocation.cwd else invocation
    setup = setup_of(arguments, invocation, disk)
    folder = os.path.join(invocation.codex_home or os.path.join(invocation.cwd or "", ".codex"), "rules")
    if setup.is_foreign(folder):
        raise CannotRunError(f"{folder} leads out of the project")
    return setup, folder


def _parse_line(text: str, user_home: str) -> SuggestedRule:
    rule, _, why = text.rpartition(" -- ") if " -- " in text else (text, "", "")
    try:
        decision, *words = shlex.split(rule)
    except ValueError:
        decision, words = "", []
    pattern = tuple(tuple(expand_home(token, user_home) for token in word.split("|")) for word in words)
    if decision not in _DECISIONS or not pattern or not all(map(all, pattern)) or not text.isprintable():
        raise CannotRunError("write --add as 'DECISION WORD... -- why', where DECISION is allow, prompt or forbidden")
    return SuggestedRule(pattern, _DECISIONS[decision], why.strip())


def _is_written(suggested: SuggestedRule, policy: Policy) -> bool:
    matching = policy.matches(sample(suggested.pattern))
    return any(rule.decision == suggested.decision and covers(rule.pattern, suggested.pattern) for rule in matching)


def _deliver(text: str, number: int, folder: str, *, write: bool) -> str:
    if not write:
        sys.stdout.write(mask(text))
        return f"`--write` adds {counted(number, 'rule')} as a new file in {folder}."
    names = chain(["codexlint.rules"], (f"codexlint-{index}.rules" for index in count(2)))
    path = next(path for name in names if not os.path.lexists(path := os.path.join(folder, name)))
    create_file(path, text)
    return f"Wrote {counted(number, 'rule')} to {path}. Restart Codex to load the file."


def _side_effects(rules: list[NewRule], setup: Setup) -> Iterator[str]:
    current = posture(setup)
    if not current.asks("rules") and any(rule.suggested.decision == "prompt" for rule in rules):
        policy = '`approval_policy = "never"`' if current.approval.value == "never" else "granular `rules = false`"
        yield f"With {policy}, Codex refuses what the `prompt` rules would ask about."
    if not setup.is_live and any(rule.heading and rule.suggested.decision == "forbidden" for rule in rules):
        yield "Only a real path protects a home folder: run `codexlint harden` without PATH on each machine for that."
    stricter = [rule.suggested.pattern for rule in rules if rule.suggested.decision != "allow"]
    allows = (rule.pattern for rule in written_policy(setup).rules if rule.decision == "allow")
    if overruled := [command(sample(allow)) for allow in allows if any(covers(new, allow) for new in stricter)]:
        yield f"These rules overrule your allow for {listing(overruled)}."
