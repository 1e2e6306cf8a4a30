"""Witnesses and generated rules against `codex execpolicy check`, which runs no command."""

import json
import shlex

import pytest

from codexlint import catalogue
from codexlint.analysis.families import families
from codexlint.codex.release import releases_for
from codexlint.codex.rules.notation import parse_pattern, sample
from codexlint.codex.rules.scripts import script_of, split
from codexlint.syntax.shell import Obstacle
from tests.support import RELEASE, TRUST, rule
from tests.test_families import EVERYDAY, NAMES_WINDOWS

RULES = "~/.codex/rules/default.rules"
GUARDS = rule("forbidden", "git", "push", "--force") + rule("prompt", "git", "stash", "clear")


def is_matched_as_it_stands(witness):
    release = releases_for(RELEASE)[0]
    script = script_of(witness)
    is_whole = script is None or isinstance(split(witness, release), Obstacle)
    return is_whole and split(["sh", "-c", shlex.join(witness)], release) == [witness]


@pytest.mark.parametrize("entry", catalogue.table("programs")["entry"], ids=lambda entry: entry["prefixes"][0][:30])
def test_an_allows_witness_is_allowed(codex, world, entry):
    for prefix in entry["prefixes"]:
        words = ["1" if word == "_" else word for word in sample(parse_pattern(prefix))]
        text = rule("allow", *words[:2]) + GUARDS
        world.write({RULES: text})
        options = ("--platform", entry.get("platform", "linux"), "--select", "overbroad-allow")
        (finding,) = world.findings("--audit", *options)
        assert codex.execpolicy([text], finding["witness"]).decision == "allow"
        assert is_matched_as_it_stands(finding["witness"])


@pytest.mark.parametrize("family", families(None)[:-1], ids=lambda family: family.id)
def test_a_gaps_witness_is_open_until_it_is_fixed(codex, world, family):
    text = rule("forbidden", *[one.argv for one in family.operations[0].spellings if one.is_direct][-1])
    world.write({RULES: text})
    (witness,) = (finding["witness"] for finding in world.findings(only="uncovered-family") if finding["fix"])
    assert is_matched_as_it_stands(witness)
    assert codex.execpolicy([text], witness) == (None, None, [])
    world.run("check", "--fix", "--unsafe-fixes")
    assert codex.execpolicy([world.read(RULES)], witness).decision in ("prompt", "forbidden")


def test_a_narrowed_guards_witness_matches_no_rule(codex, world):
    text = 'host_executable("git", ["/usr/bin/git"])\n' + rule("forbidden", "git", "push")
    world.write({RULES: text})
    (finding,) = world.findings(only="narrowed-guard")
    assert codex.execpolicy([text], finding["witness"]) == (None, None, [])


def test_a_dead_rules_witness_gets_the_stricter_decision(codex, world):
    text = rule("prompt", "gh") + rule("allow", "gh", ["pr", "issue"])
    world.write({RULES: text})
    (finding,) = world.findings(only="dead-rule")
    assert codex.execpolicy([text], finding["witness"]).decision == "prompt"


@pytest.mark.parametrize(
    ("text", "decision"), [(rule("allow", "/bin/git"), "allow"), ('host_executable("git", [])', None)]
)
def test_a_projects_witness_slips_past(codex, world, text, decision):
    users = rule("forbidden", "git", "push")
    world.write({RULES: users, "~/.codex/config.toml": TRUST, ".codex/rules/a.rules": text})
    (finding,) = world.findings(only="project-weakens")
    assert codex.execpolicy([users], finding["witness"]).decision == "forbidden"
    assert codex.execpolicy([users, text], finding["witness"]).decision == decision


def test_the_hardened_set(codex, world):
    world.write({RULES: NAMES_WINDOWS})
    texts = [NAMES_WINDOWS, world.run("harden", "--platform", "macos").out]
    spared = [line.split() for line in EVERYDAY]
    for family in families(str(world.user)):
        for operation in family.operations:
            spared += operation.spared
            for argv in (spelling.argv for spelling in operation.spellings):
                assert codex.execpolicy(texts, argv).decision in (family.decision, "forbidden"), argv
    assert [argv for argv in spared if codex.execpolicy(texts, argv) != (None, None, [])] == []


def test_an_added_rule_with_awkward_text(codex, world):
    word = 'a "b" \\ é\'#'
    world.run("harden", "--write", "--add", f"prompt say {shlex.quote(word)} -- {json.dumps(word)}")
    assert codex.execpolicy([world.read("~/.codex/rules/codexlint.rules")], ["say", word]).decision == "prompt"
