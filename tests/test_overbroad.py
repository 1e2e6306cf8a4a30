"""overbroad-allow."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codexlint.analysis.allow_analysis import analyse_allow
from codexlint.codex.release import releases_for
from codexlint.codex.rules.index import RuleIndex
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.policy import Policy
from codexlint.syntax.source import Source
from tests.support import RELEASE, rule

RULES = "~/.codex/rules/default.rules"
CHECK = "overbroad-allow"
_BANNED = {
    "bash sh zsh /bin/bash /bin/sh /bin/zsh": ["", "-c", "-lc"],
    "dash fish ksh": ["", "-c"],
    "cmd cmd.exe": ["", "/c", "/k"],
    "powershell powershell.exe": ["", "-Command", "-EncodedCommand", "-File", "-c"],
    "pwsh": ["", "-Command", "-EncodedCommand", "-File", "-c", "-e", "-ec", "-f"],
    "python python3": ["", "-", "-c"],
    "node nodejs perl ruby lua julia": ["", "-e"],
    "bun": ["", "-e", "run"],
    "deno": ["", "eval"],
    "php": ["", "-r"],
    "py": ["", "-3"],
    "env sudo git rm osascript Rscript pypy pypy3 pythonw pyw": [""],
    "npm pnpm yarn": ["run"],
}
BANNED_BY_CODEX = [
    f"{name} {word}".split() for names, words in _BANNED.items() for name in names.split() for word in words
]


def found(world, text, *arguments):
    world.write({RULES: text})
    return [(f["severity"], " ".join(f["witness"] or ())) for f in world.findings(*arguments, only=CHECK)]


@pytest.mark.parametrize("prefix", BANNED_BY_CODEX, ids=" ".join)
def test_all_that_codex_calls_over_broad_is_an_error(world, prefix):
    assert [severity for severity, _ in found(world, rule("allow", *prefix))] == ["error"]


@pytest.mark.parametrize(
    ("pattern", "severity", "witness"),
    [
        ("git", "error", "git push origin main --force"),
        ("git -C /srv/app", "error", "git -C /srv/app push origin main --force"),
        ("/usr/bin/python3.12 -m", "error", "/usr/bin/python3.12 -m any_module"),
        ("bash -l -c", "error", "bash -l -c rm -rf $HOME"),
        ("timeout", "error", "timeout 60 rm -r /home"),
        ("env A=1 sudo -n timeout 5 npx", "error", "env A=1 sudo -n timeout 5 npx any-package"),
        ("pnpm --filter web", "error", "pnpm --filter web exec rm -r /home"),
        ("rm -rf", "error", "rm -rf -r /home"),
        ("git push origin main", "warning", "git push origin main --force"),
        ("git checkout", "warning", "git checkout ."),
        ("find", "warning", "find /home -delete"),
        ("sed -n", "warning", "sed -n -i d /etc/hosts"),
        ("rm -rf node_modules", "warning", "rm -rf node_modules /home/any-file"),
        ("ssh build", "warning", "ssh build rm -r /srv"),
    ],
)
def test_severity_and_witness(world, pattern, severity, witness):
    assert found(world, rule("allow", *pattern.split())) == [(severity, witness)]


@pytest.mark.parametrize("pattern", ["git status", "git diff", "rg", "npm test", "uv run pytest", "sed -n 1,80p"])
def test_only_for_an_audit(world, pattern):
    assert found(world, rule("allow", *pattern.split())) == []
    assert [severity for severity, _ in found(world, rule("allow", *pattern.split()), "--audit")] == ["note"]


@pytest.mark.parametrize("pattern", ["ls", "gh pr view", "npx tsc", "git checkout -b", "docker ps", "~/bin/python"])
def test_quiet(world, pattern):
    assert found(world, rule("allow", *pattern.split()), "--audit") == []


@pytest.mark.parametrize(
    ("allow", "stricter", "witnesses"),
    [
        (["git", "push"], ["git", "push"], []),
        (["git", "stash"], ["git", "stash", ["clear", "drop"]], []),
        (["git", "stash"], ["git", "stash", "clear"], ["git stash drop"]),
        (["git", "push", ["origin", "fork"]], ["git", "push", "origin"], ["git push fork --force"]),
        (["/usr/bin/git", "push"], ["git", "push"], ["/usr/bin/git push origin main --force"]),
    ],
)
def test_stricter_rules_count(world, allow, stricter, witnesses):
    findings = found(world, rule("allow", *allow) + rule("prompt", *stricter))
    assert [witness for _, witness in findings] == witnesses


def test_it_points_at_the_alternative_and_the_rule_that_missed(world):
    world.write({RULES: 'prefix_rule(["git", ["status", "push"]])\n' + rule("forbidden", "git", "push", "--force")})
    assert world.summary(only=CHECK) == [(CHECK, "warning", "risk", '"push"')]
    text = world.run("check").out
    assert "the default is allow" in text
    assert "holds only for its own order of words: ~/.codex/rules/default.rules:2" in text


def test_canonical_matching_allows_the_capital_option_too(world):
    text = 'prefix_rule(["git", "branch", ["-d", "-a"]], canonical_matching=True)'
    assert found(world, text) == [("warning", "git branch -D topic")]


def test_nothing_hides_among_many_alternatives(world):
    wrappers = ["env", "nice", "nohup", "sudo", "time", "command"]
    tools = [*(f"tool{number}x" for number in range(3000)), "python3"]
    assert [severity for severity, _ in found(world, rule("allow", *[wrappers] * 40, tools))] == ["error"]


def test_giving_up_is_said(world):
    guards = [["find", *(["a"] if at == only else ["a", "b"] for at in range(12)), "-delete"] for only in range(12)]
    guards.append(["find", *["b"] * 12])
    text = rule("allow", "find", *[["a", "b"]] * 12) + "".join(rule("prompt", *guard) for guard in guards)
    assert found(world, text) == [("warning", "")]


WORDS = st.lists(st.sampled_from(["git", "sudo", "push", "stash", "drop", "clear", "-C", "x"]), min_size=1, max_size=3)
PATTERNS = st.lists(WORDS, min_size=1, max_size=3)


@given(PATTERNS, st.lists(PATTERNS, max_size=3))
def test_alternatives_are_judged_as_if_written_out(pattern, guards):
    def load(text):
        return load_rules(Source("a.rules", text)).rules

    stricter = load("".join(rule("prompt", *guard) for guard in guards))
    index, release = RuleIndex(stricter), releases_for(RELEASE)[0]
    (allow,) = load(f"prefix_rule({json.dumps(pattern)})")
    commands = analyse_allow(allow.pattern, allow.canonical, index, release).commands
    singles = [allow._replace(pattern=tuple((word,) for word in words)) for words in product(*pattern)]
    levels = {
        allowed.risk.level
        for single in singles
        for allowed in analyse_allow(single.pattern, single.canonical, index, release).commands
    }
    worst = [level for level in ("error", "warning", "audit") if level in levels][:1]
    assert [allowed.risk.level for allowed in commands[:1]] == worst
    policy = Policy([allow, *stricter], (), cwd="/", user_home="/")
    assert all(policy.decide(allowed.witness) == "allow" for allowed in commands)
