"""`codexlint harden`."""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import chain, count

from codexlint.analysis.families import SuggestedRule, coverage_in_force, families, written_coverage
from codexlint.analysis.hardening import HEADER, NewRule, closing_rules, format_rules, is_generated
from codexlint.codex.config.posture import posture
from codexlint.codex.disk import Disk, is_within
from codexlint.codex.invocation import Invocation
from codexlint.codex.rules.notation import covers, expand_home, parse_pattern, sample
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import STRICTNESS, Decision
from codexlint.codex.rules.ruleset import load_ruleset, written_policy
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, host_of, options_of
from codexlint.engine.checking import run_checks
from codexlint.engine.host import Host
from codexlint.engine.loading import invocation_at, load_invocation
from codexlint.errors import CannotRunError
from codexlint.fixes.links import Trees
from codexlint.fixes.writing import create_file, replace_file
from codexlint.redaction import redact_source, watch, watch_script
from codexlint.report.layout import line
from codexlint.report.terminal import show, show_text
from codexlint.syntax.source import Source
from codexlint.wording import command, counted, listing

_DECISIONS: dict[str, Decision] = {name: name for name in STRICTNESS}
_CHECKS_OF_ONE_RULE = ("overbroad-allow", "unmatchable-rule", "rules-refused")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a project or a copied home; default: the Codex home")
    parser.add_argument("--write", action="store_true", help="add the rules to rules/codexlint.rules")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--family", metavar="ID[,ID]", type=_family_ids, action="extend", default=[], help="only these families"
    )
    example = "one rule of your own instead, as in 'forbidden git push --force|-f -- why'"
    choice.add_argument("--add", metavar="LINE", action="append", default=[], help=example)
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    for text in arguments.add:
        watch_script(text)
    setup, folder = _load(arguments)
    if arguments.add:
        asked = dict.fromkeys(_added_rule(text, setup.invocation.user_home) for text in arguments.add)
        rules = [NewRule(suggested) for suggested in asked if not _is_written(suggested, written_policy(setup))]
    else:
        covered = written_coverage(load_ruleset(setup), setup.live_home)
        rules = closing_rules(one for one in covered if one.family.id in arguments.family or not arguments.family)
    remarks, hardened = ["Nothing to add: the rules already cover this."], setup
    if rules:
        path, before = _destination(folder, setup)
        text = format_rules(rules)
        doubts = _doubts(text, path, setup) if arguments.add else []
        after = _appended(before, text)
        hardened = setup.with_overlay({path: after})
        if not arguments.write:
            show_text(f"{HEADER}\n{redact_source(Source(path, text)) if arguments.add else text}")
        elif before:
            replace_file(path, after, Trees.of(setup), expected=before)
        else:
            create_file(path, after, Trees.of(setup))
        added = counted(len(rules), "rule")
        done = f"Wrote {added} to {path}. New Codex sessions load them."
        remarks = [done if arguments.write else f"`--write` adds {added} to {path}.", *doubts, *_effects(rules, setup)]
    remarks += [] if arguments.add else _holes(hardened, arguments.family)
    refused = load_ruleset(setup).refused
    remarks += [f"Codex refuses {file.source.path}: until that is fixed, no rule is in force." for file in refused]
    show((line(remark, indent=2) for remark in remarks), sys.stderr)
    return int(bool(refused))


def _family_ids(text: str) -> list[str]:
    known = [family.id for family in families(None)]
    if not set(chosen := text.split(",")).issubset(known):
        raise argparse.ArgumentTypeError(f"the families are {', '.join(known)}")
    return chosen


def _load(arguments: argparse.Namespace) -> tuple[Setup, str]:
    """The setup whose gaps count, and the folder of its rules."""
    disk, host = Disk(), host_of(arguments)
    if arguments.path is None:
        invocation = host.invocation(disk)._replace(codex_home=host.codex_home)
    else:
        invocation = _invocation_at(arguments.path, host, disk)
    setup = watch(load_invocation(invocation, options_of(arguments, disk), disk))
    folder = os.path.join(invocation.codex_home or os.path.join(invocation.cwd or "", ".codex"), "rules")
    if setup.is_foreign(folder):
        raise CannotRunError(f"{folder} leads out of the project")
    return setup, folder


def _invocation_at(path: str, host: Host, disk: Disk) -> Invocation:
    """The layer at the path itself, never one further down. What a project shares must not lean on a user's rules."""
    place = disk.real(os.path.join(host.cwd, path))
    try:
        found = invocation_at(path, host, disk)
    except CannotRunError:
        if not disk.is_folder(place):
            raise
        found = host.invocation(disk, place)
    layer = disk.real(os.path.join(found.cwd, ".codex") if found.cwd else found.codex_home or "")
    if not is_within(place, layer) and layer != disk.real(os.path.join(place, ".codex")) and disk.is_folder(place):
        found = host.invocation(disk, place)
    return found._replace(codex_home=None, assume_trust=True) if found.cwd else found


def _added_rule(text: str, user_home: str) -> SuggestedRule:
    """`DECISION PATTERN -- JUSTIFICATION`."""
    rule, _, why = text.rpartition(" -- ") if " -- " in text else (text, "", "")
    decision, _, words = rule.strip().partition(" ")
    try:
        pattern = tuple(tuple(expand_home(token, user_home) for token in tokens) for tokens in parse_pattern(words))
    except ValueError:
        pattern = ()
    if decision not in _DECISIONS or not pattern or not all(map(all, pattern)) or not text.isprintable():
        raise CannotRunError("write --add as 'DECISION WORD... -- why', where DECISION is allow, prompt or forbidden")
    return SuggestedRule(pattern, _DECISIONS[decision], why.strip())


def _is_written(suggested: SuggestedRule, policy: Policy) -> bool:
    matching = policy.matches(sample(suggested.pattern))
    return any(rule.decision == suggested.decision and covers(rule.pattern, suggested.pattern) for rule in matching)


def _destination(folder: str, setup: Setup) -> tuple[str, str]:
    """The file that an earlier run wrote and its text, or else a free name."""
    loaded = {file.source.path: file.source for file in load_ruleset(setup).files if not file.errors}
    names = chain(["codexlint.rules"], (f"codexlint-{index}.rules" for index in count(2)))
    for path in (os.path.join(folder, name) for name in names):
        if path in loaded and is_generated(loaded[path]):
            return path, loaded[path].text
        if not os.path.lexists(path):
            break
    return path, ""


def _appended(before: str, rules: str) -> str:
    newline = Source("", before).newline
    return (before.rstrip("\r\n") or HEADER.rstrip()) + f"\n\n{rules}".replace("\n", newline)


def _doubts(text: str, path: str, setup: Setup) -> list[str]:
    """What the checks say about the user's own rules. An error stops the run."""
    alone = setup.with_overlay({path: text}).replace(invocation=setup.invocation._replace(rules_files=(path,)))
    crashes: list[str] = []
    findings = [one for one in run_checks(alone, _CHECKS_OF_ONE_RULE.__contains__, crashes) if not one.audit]
    errors = [f"{one.message}; {one.help}" for one in findings if one.severity == "error"] + crashes
    if errors:
        raise CannotRunError(f"no rule was added: {errors[0]}")
    return [f"{one.severity}: {one.message}; {one.help}." for one in findings]


def _effects(rules: list[NewRule], setup: Setup) -> Iterator[str]:
    current = posture(setup)
    if not current.asks("rules") and any(rule.suggested.decision == "prompt" for rule in rules):
        policy = '`approval_policy = "never"`' if current.approval.value == "never" else "granular `rules = false`"
        yield f"With {policy}, Codex refuses what the `prompt` rules would ask about."
    if not setup.is_live and any(rule.heading and rule.suggested.decision == "forbidden" for rule in rules):
        yield "Only a real path protects a home folder: run `codexlint harden` without PATH on each machine for that."
    stricter = [rule.suggested.pattern for rule in rules if rule.suggested.decision != "allow"]
    allows = (rule.pattern for rule in written_policy(setup).rules if rule.decision == "allow")
    if overruled := [command(sample(allow)) for allow in allows if any(covers(new, allow) for new in stricter)]:
        yield f"These rules overrule your allow for {listing(overruled)}, which can then be deleted."


def _holes(hardened: Setup, chosen: list[str]) -> Iterator[str]:
    covered = (found for found in coverage_in_force(hardened) if found.family.id in chosen or not chosen)
    if bypass := next((found.bypass for found in covered if found.bypass), None):
        allow, witness = command(bypass.prefix), command(bypass.witness)
        yield f"Your allow for {allow} still gets past these rules, as in {witness}: `codexlint` says how to narrow it."
