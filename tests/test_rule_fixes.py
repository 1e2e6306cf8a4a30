"""The fixes for rules: what they write, and that one round is enough."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from codexlint.analysis.families import families
from tests.support import rule

RULES = "~/.codex/rules/default.rules"
STATUS = rule("allow", "git", "status")


def fixed(world, text, *options):
    world.write({RULES: text})
    world.run("check", "--fix", *options)
    return world.read(RULES)


def decision(world, *argv):
    return world.run("decide", "--format", "json", "--", *argv).json["decision"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rule("allow", "bash", "-lc") + STATUS, STATUS),
        (rule("allow", "git") + STATUS + rule("allow", "git", "push", "origin"), STATUS),
        (rule("allow", "kubectl"), rule("allow", "kubectl", ["get", "describe", "logs"])),
        (rule("allow", "git", ["status", "push", "diff"]), rule("allow", "git", ["status", "diff"])),
        (rule("allow", ["env", "ls", "bash", "sh"]), rule("allow", ["ls"])),
        (rule("allow", ["env", "bash"]) + STATUS, STATUS),
        (
            'prefix_rule(["git", ["push", "log"]], match=["git push", "git log"], not_match=["git gc"])\n',
            'prefix_rule(["git", ["log"]], match=["git log"], not_match=["git gc"])\n',
        ),
        (
            'TOOLS = [\n    "ls",\n    "python3",  # for scripts\n    "wc",\n]\nprefix_rule([TOOLS])\n',
            'TOOLS = [\n    "ls",\n    # for scripts\n    "wc",\n]\nprefix_rule([TOOLS])\n',
        ),
        (
            'for name in ["env", "ls"]:\n    prefix_rule([name])\n',
            'for name in ["ls"]:\n    prefix_rule([name])\n',
        ),
        (
            'def allow(*words):\n    prefix_rule(list(words))\nallow("node")\nallow("ls")\n',
            'def allow(*words):\n    prefix_rule(list(words))\nallow("ls")\n',
        ),
        (rule("allow", "env").replace("\n", "\r\n") + STATUS.replace("\n", "\r\n"), STATUS.replace("\n", "\r\n")),
        (rule("prompt", "make") + rule("allow", "make", "lint"), rule("prompt", "make")),
        (rule("allow", "/bin/zsh", "-lc", "ls > a") + STATUS + rule("allow", "bash", "-c", "$A"), STATUS),
        (rule("allow", "cd", "web", "&&", "ls") + STATUS, STATUS),
        (rule("forbidden", "halt", "reboot"), rule("forbidden", ["halt", "reboot"])),
        (
            rule("forbidden", "svn delete --force", "svn rm -q"),
            rule("forbidden", "svn", "delete", "--force") + rule("forbidden", "svn", "rm", "-q"),
        ),
        (rule("prompt", ["hg push", "hg purge"]), rule("prompt", "hg", "push") + rule("prompt", "hg", "purge")),
        (rule("prompt", "hg", "push|purge"), rule("prompt", "hg", ["push", "purge"])),
        (rule("prompt", "hg", "push", "*"), rule("prompt", "hg", "push")),
        (rule("prompt", "bash", "-lc", "hg push"), rule("prompt", "hg", "push")),
        ('prefix_rule(["a"], "prompt", match=["b", "a"])\n', 'prefix_rule(["a"], "prompt", match=["a"])\n'),
        ('prefix_rule(["ls"], "Allow")\n', 'prefix_rule(["ls"], "allow")\n'),
    ],
)
def test_unsafe_fixes(world, before, after):
    assert fixed(world, before) == before
    assert fixed(world, before, "--unsafe-fixes") == after
    assert [finding["message"] for finding in world.findings() if finding["severity"] != "note"] == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (STATUS * 40, STATUS),
        (rule("deny", "make", "deploy") * 2, rule("forbidden", "make", "deploy")),
        ('prefix_rule(["a"], "prompt", reason="Slow")\n', 'prefix_rule(["a"], "prompt", justification="Slow")\n'),
    ],
)
def test_safe_fixes(world, before, after):
    assert fixed(world, before) == after


@pytest.mark.parametrize(
    "tokens",
    [
        *(("hg purge --all", "fossil clean -f"), ("hg", "hg purge -a"), ("hg purge", "halt"), ("hg purge -a", "wipe")),
        *(("docker", "kubectl delete"), ("reboot", "rm -rf"), ("wipe", "hg purge -a"), ("sudo", "rm -rf", "dd")),
    ],
    ids=", ".join,
)
def test_commands_are_never_run_together(world, tokens):
    fixed(world, rule("forbidden", *tokens), "--unsafe-fixes")
    is_cured = all(decision(world, *token.split()) == "forbidden" for token in tokens)
    assert is_cured or world.read(RULES) == rule("forbidden", *tokens)


def test_a_list_that_other_rules_share_is_left_alone(world):
    text = 'WORDS = ["log", "push"]\nprefix_rule(["git", WORDS])\nprefix_rule(["jj", WORDS], "prompt")\n'
    assert fixed(world, text, "--unsafe-fixes") == text.replace('prefix_rule(["git", WORDS])\n', "")


@pytest.mark.parametrize("family", families(None)[:-1], ids=lambda family: family.id)
def test_a_half_covered_family_does_not_come_back(world, family):
    world.home.rmdir()
    world.write({".codex/rules/a.rules": rule("forbidden", *family.operations[0].spellings[1].argv)})
    assert world.findings(".", only="uncovered-family")
    assert world.findings(".", "--fix", "--unsafe-fixes") == []


def test_the_help_for_a_family_closes_it(world):
    world.write({RULES: rule("forbidden", "git", "reset", "--hard")})
    (finding,) = (one for one in world.findings() if one["severity"] == "warning")
    assert finding["help"] == "run `codexlint harden --family discard-work --write`"
    world.run("harden", "--family", "discard-work", "--write")
    assert world.findings() == []


WORDS = st.lists(st.sampled_from(["git", "env", "ls", "push", "stash", "status", "drop"]), min_size=1, max_size=2)
POLICIES = st.lists(st.tuples(st.sampled_from(["allow", "allow", "prompt"]), st.lists(WORDS, min_size=1, max_size=3)))


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(POLICIES.map(lambda rules: rules[:5]))
def test_one_round_cures_and_never_loosens(world, policy):
    text = "".join(rule(verdict, *pattern) for verdict, pattern in policy)
    world.write({RULES: text})
    commands = [[tokens[-1] for tokens in pattern] for _, pattern in policy]
    before = [decision(world, *argv) for argv in commands]
    left = world.findings("--fix", "--unsafe-fixes", "--ignore", "unmatchable-rule")
    assert [finding["message"] for finding in left if finding["severity"] != "note"] == []
    order = ["allow", None, "prompt", "forbidden"]
    assert all(
        order.index(decision(world, *argv)) >= order.index(was) for argv, was in zip(commands, before, strict=True)
    )


def test_a_guard_without_a_decision_never_comes_to_life_as_an_allow(world):
    text = 'prefix_rule(["gh secret set", "gh secret delete"], justification="Needs explicit approval")\n'
    fixed(world, text + 'prefix_rule(["doas"], justification="Root is not allowed")\n', "--unsafe-fixes")
    assert [decision(world, *line.split()) for line in ("gh secret set", "gh secret delete", "doas")] == ["prompt"] * 3


@pytest.mark.parametrize("why", ["Doesn't need approval", "Never writes, so it is safe", "Reads; pushes need approval"])
def test_an_allow_may_speak_of_approval(world, why):
    world.write({RULES: f'prefix_rule(["ls"], justification="{why}")'})
    assert world.findings() == []
