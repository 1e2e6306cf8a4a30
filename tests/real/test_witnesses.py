"""Witnesses and generated rules against `codex execpolicy check`, which runs no command."""

import json
import shlex

import pytest

from codexlint import catalogue
from codexlint.analysis.families import families
from codexlint.codex.release import releases_for
from codexlint.codex.rules.notation import parse_pattern, sample
from codexlint.codex.rules.outcome import script_of, split
from codexlint.syntax.shell import Obstacle
from tests.support import RELEASE, TRUST, rule
from tests.test_families import EVERYDAY, NAMES_WINDOWS

RULES = "~/.codex/rules/default.rules"
GUARDS = rule("forbidden", "git", "push", "--force") + rule("prompt", "git", "stash", "clear")


def is_matched_as_it_stands(witness):
    release = releases_for(RELEASE)[0]
    script = script_of(witness)
    is_whole = script is None or isinstance(split(script, release), Obstacle)
    return is_whole and split(shlex.join(witness), release) == [witness]


@pytest.mark.parametrize("entry", catalogue.table("programs")["entry"], ids=lambda entry: entry["prefixes"][0])
def test_an_allows_witness_is_allowed(codex, world, entry):
    for prefix in entry["prefixes"]:
        words = ["1" if word == "_" else word for word in sample(parse_pattern(prefix))]
        text = rule("allow", *words[:2]) + GUARDS
        world.write({RULES: text})
        (finding,) = world.findings("--audit", "--select", "overbroad-allow")
        assert codex.execpolicy([text], finding["witness"]).decision == "allow"
        assert is_matched_as_it_stands(finding["witness"])


@pytest.mark.parametrize("family", families(None), ids=lambda family: family.id)
def test_a_gaps_witness_is_open_until_the_advice_is_taken(codex, world, family):
    text = rule("forbidden", *[one.argv for one in family.operations[0].spellings if one.is_direct][-1])
    world.write({RULES: text})
    findings = world.findings(only="uncovered-family")
    assert len(findings) == 2
    for finding in findings:
        assert is_matched_as_it_stands(finding["witness"])
        assert codex.execpolicy([text], finding["witness"]) == (None, None, [])
        advice = finding["help"].split("`")[1]
        assert codex.execpolicy([text, advice], finding["witness"]).decision in ("prompt", "forbidden")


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
    """Codex tries every generated rule's own examples as it loads the file."""
    world.write({RULES: NAMES_WINDOWS})
    texts = [NAMES_WINDOWS, world.run("harden").out]
    assert texts[1].count("prefix_rule(") == texts[1].count(" match = ")
    spared = [line.split() for line in EVERYDAY]
    for family in families(str(world.user)):
        for operation in family.operations:
            spared += operation.spared
            for argv in (spelling.argv for spelling in operation.spellings):
                assert codex.execpolicy(texts, argv).decision in (family.decision, "forbidden"), argv
    assert [argv for argv in spared if codex.execpolicy(texts, argv) != (None, None, [])] == []


def test_an_added_rule_with_awkward_text(codex, world):
    word = 'a "b" \\ é\'#'
    text = world.run("harden", "--add", f"prompt say {shlex.quote(word)} -- {json.dumps(word)}").out
    assert codex.execpolicy([text], ["say", word]).decision == "prompt"
