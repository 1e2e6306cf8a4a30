"""`codexlint decide`, and the splitting of scripts."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codexlint.syntax.shell import Obstacle, split_script
from tests.support import TRUST, hooks_json, rule

RULES = "~/.codex/rules/default.rules"
POLICY = rule("allow", "yes") + rule("prompt", "ask") + 'prefix_rule(["no"], "forbidden", justification="Never")\n'
GRANULAR = "approval_policy.granular = { sandbox_approval = true, rules = false, mcp_elicitations = true }\n"


def answer(world, *arguments, config="", rules=POLICY):
    world.write({RULES: rules, "~/.codex/config.toml": config + TRUST})
    return world.run("decide", "--format", "json", *arguments).json


@pytest.mark.parametrize(
    ("config", "script", "decision", "outcome"),
    [
        ("", "yes | yes", "allow", "unsandboxed"),
        ("", "cd . && yes", None, "sandboxed"),
        ("", "yes; ask", "prompt", "asks"),
        ("", "ask\n/bin/no", "forbidden", "refused"),
        ("", "no 2>&1", None, "sandboxed"),
        ("", "env no", None, "sandboxed"),
        ("", "rm -r a", None, "sandboxed"),
        ("", "rm a -rf", None, "asks"),
        ("", "if true; then sudo rm -f $A; fi", None, "asks"),
        ("", "timeout 1 rm -f a", None, "sandboxed"),
        ('approval_policy = "never"\n', "ask", "prompt", "refused"),
        ('approval_policy = "never"\n', "rm -f a", None, "refused"),
        (GRANULAR, "ask", "prompt", "refused"),
        ('sandbox_mode = "read-only"\n', "yes", "allow", "unsandboxed"),
        ('sandbox_mode = "danger-full-access"\n', "ls", None, "unsandboxed"),
    ],
)
def test_outcomes(world, config, script, decision, outcome):
    result = answer(world, "--script", script, config=config)
    assert (result["decision"], result["outcome"]) == (decision, outcome)


def test_text(world):
    world.write({RULES: POLICY})
    assert world.run("decide", "--script", "ls && no 'a b'").out == (
        "no rule   ls\n"
        "forbidden no 'a b'\n"
        "  ~/.codex/rules/default.rules:3 (forbidden): Never\n"
        "\n"
        "Codex refuses it: a rule forbids it.\n"
    )


def test_it_points_at_what_hides_the_script(world):
    assert answer(world, "--script", "no é 2>&1")["not_split"] == {"what": "a redirection", "start": 5, "end": 9}


@pytest.mark.parametrize("script", ["no ~", "no *.py", "no <<EOF\na\nEOF"])
def test_releases_split_differently(world, script):
    assert answer(world, "--script", script)["decision"] is None
    assert answer(world, "--script", script, "--codex-version", "0.144.6")["decision"] == "forbidden"


def test_words_that_match_only_in_quotes_get_a_warning(world):
    result = answer(world, "--", "no", "~")
    assert result["decision"] == "forbidden"
    assert result["caveats"] == [
        "these rules apply only if `~` is in single quotes",
        "without the quotes, it runs in the sandbox: no rule matches",
    ]
    assert answer(world, "--", "no", "a b")["caveats"] == []
    assert answer(world, "--codex-version", "0.144.6", "--", "no", "~")["caveats"] == []


def test_a_shell_call_given_as_words(world):
    result = answer(world, "--", "bash", "-lc", "no")
    assert (result["decision"], result["outcome"]) == (None, "refused")


def test_one_refused_file_loses_every_rule(world):
    world.write({RULES: POLICY, "~/.codex/rules/bad.rules": "prefix_rule("})
    run = world.run("decide", "--format", "json", "--", "no")
    assert (run.code, run.json["decision"]) == (1, None)


@pytest.mark.parametrize(
    "arguments", [(), ("--script", "a", "b"), ("--rules", "gone", "--", "a"), ("--script", "a" * 20001)]
)
def test_usage(world, arguments):
    assert world.run("decide", *arguments).code == 2


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("ending", ["", " > out"])
@pytest.mark.parametrize(
    "script",
    [
        "no --password 'open sesame9'",
        "no --token sesame9 && echo sesame9",
        'no -H "Authorization: Bearer sesame9abc"',
        "API_KEY=sesame9 no",
        "no https://me:sesame9@example.invalid",
        'no --api-key="it\'s sesame9"',
        "no '--token' 'sesame9'",
        "no ghp_sesame9" + "a" * 30,
    ],
)
def test_no_secret_is_shown(world, script, ending, form):
    world.write({RULES: POLICY})
    run = world.run("decide", "--format", form, "--script", script + ending)
    assert "***" in run.out
    assert "sesame9" not in run.out + run.err


@given(st.lists(st.lists(st.text('ab $*~#;&|"\\é\n', max_size=4), max_size=3), min_size=1, max_size=3))
def test_quoted_words_come_back(commands):
    argvs = [["echo", *words] for words in commands]
    assert split_script(" && ".join(map(shlex.join, argvs)), strict=True, heredocs=False) == argvs


@given(st.text("ab $*~#;&|\"'\\é\n<>(){}=", max_size=20), st.booleans())
def test_any_text_splits_or_has_an_obstacle_inside_it(script, strict):
    result = split_script(script, strict=strict, heredocs=not strict)
    assert 0 <= result.start <= result.end <= len(script) if isinstance(result, Obstacle) else all(result)


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("ls -la | /usr/bin/wc -l", "sandboxed"),
        ("yes && git --no-pager log -p", "sandboxed"),
        ("bash -c 'git branch -a; sed -n 1,5p a'", "sandboxed"),
        ("find . -name a", "sandboxed"),
        ("find . -delete", "asks"),
        ("git -C a status", "asks"),
        ("git diff --output=a", "asks"),
        ("git branch topic", "asks"),
        ("sed -i d a", "asks"),
        ("ls; make", "asks"),
        ("ls 2>&1", "asks"),
        ("cat <<EOF\na\nEOF", "asks"),
    ],
)
def test_until_0_149_an_untrusted_project_runs_harmless_commands_unasked(world, script, outcome):
    world.write({RULES: POLICY, "~/.codex/config.toml": TRUST.replace('"trusted"', '"untrusted"')})
    for release, expected in (("0.148.0", outcome), ("0.149.0", "asks")):
        result = world.run("decide", "--format", "json", "--codex-version", release, "--script", script)
        assert result.json["outcome"] == expected


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        *((script, "sandboxed") for script in (r"\rm -f a", r"rm -\f a", "env --chdir=. rm -f a", "rm -f a; )")),
        *((script, "sandboxed") for script in ("env -i -- A=1 rm -f a", "$A rm -f a", "no 10#1", "env " * 8 + "ls")),
        *((script, "asks") for script in ("trap -- 'rm -f a' EXIT", "env $A rm -f a", "'rm' -f a", "env " * 9 + "ls")),
    ],
)
def test_the_edges_of_the_built_in_check(world, script, outcome):
    assert answer(world, "--script", script)["outcome"] == outcome


@pytest.mark.parametrize(
    ("config", "script", "outcome"),
    [
        ("", "ls", "asks"),
        ("", "yes", "unsandboxed"),
        ("", "no", "refused"),
        ('approval_policy = "never"\n', "yes", "refused"),
        ('sandbox_mode = "danger-full-access"\n', "ls", None),
    ],
)
def test_when_the_model_asks_to_leave_the_sandbox(world, config, script, outcome):
    assert (answer(world, "--script", script, config=config)["if_escalated"] or {}).get("outcome") == outcome


def test_one_quoted_command_is_a_script(world):
    assert answer(world, "ls && no a")["decision"] == "forbidden"


def test_a_trusted_hook_is_named(world):
    world.write({"~/.codex/hooks.json": hooks_json("exit 2")})
    assert answer(world, "--", "ls")["hooks"] == []
    world.trust_hooks()
    assert "a hook may deny it: ~/.codex/hooks.json:9" in world.run("decide", "--", "ls").out


@pytest.mark.parametrize("config", ["#" * 2**21, "sandbox_mode = ["], ids=["too large", "broken"])
def test_an_unread_config_gives_no_default(world, config):
    world.write({RULES: POLICY, "~/.codex/config.toml": config})
    run = world.run("decide", "--format", "json", "--", "ls")
    assert (run.code, run.json["outcome"], run.json["if_escalated"]) == (1, "unknown", None)
    assert world.run("decide", "--format", "json", "--", "no").json["outcome"] == "refused"


def test_the_shell_of_a_script_that_is_not_split(world, monkeypatch):
    monkeypatch.setattr("codexlint.codex.rules.scripts._account_shell", lambda: "/usr/bin/fish")
    assert answer(world, "--script", "$A")["commands"][0]["argv"] == ["/bin/bash", "-lc", "$A"]
    result = answer(world, "--platform", "macos", "--script", "$A", config="allow_login_shell = false\n")
    assert result["commands"][0]["argv"] == ["/bin/zsh", "-c", "$A"]


def test_some_models_keep_allows_in_the_sandbox(world):
    assert answer(world, "--", "yes", config='model = "gpt-daybreak-blue-latest"\n')["outcome"] == "sandboxed"


def test_exec_may_ignore_the_rules(world):
    assert answer(world, "--script", "no", "--codex-args", "exec", "--ignore-rules")["decision"] is None


def test_it_says_when_codex_will_not_start(world):
    (caveat,) = answer(world, "--", "ls", config='sandbox_mode = "full"\n')["caveats"]
    assert "will not start" in caveat


def test_one_word_with_shell_syntax_is_a_script(world):
    world.write({"~/.codex/rules/a.rules": rule("forbidden", "wc")})
    assert world.run("decide", "--format", "json", "ls|wc").json["decision"] == "forbidden"
