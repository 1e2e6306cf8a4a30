"""Rules that load and do nothing: dead-rule, unmatchable-rule, empty-rules-file and saved-script."""

import pytest

from tests.support import TRUST, needs_posix, rule

RULES = "~/.codex/rules/default.rules"
PROJECT_RULES = ".codex/rules/a.rules"


def found(world, check, text, *arguments):
    world.write({RULES: text})
    return [(severity, place) for _, severity, _, place in world.summary(*arguments, only=check)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (rule("prompt", "a") + rule("allow", "a", "b"), [("warning", '["a", "b"]')]),
        (rule("prompt", "a", "b") + rule("forbidden", ["a", "c"]), [("warning", '["a", "b"]')]),
        (rule("allow", "a") + rule("allow", "a", "b"), [("note", '["a", "b"]')]),
        (rule("allow", ["a", "b"]) + rule("allow", ["b", "a"]), [("note", '[["b", "a"]]')]),
        ('prefix_rule(["A"], "prompt", canonical_matching=True)\n' + rule("allow", "a"), [("warning", '["a"]')]),
        ('prefix_rule(["a"], canonical_matching=True)\n' + rule("prompt", "a"), []),
        (rule("allow", "a") + rule("forbidden", "a", "b"), []),
        (rule("prompt", "a", "b") + rule("allow", "a", ["b", "c"]), []),
        (rule("forbidden", "git") + rule("allow", "/usr/bin/git"), []),
        (rule("prompt", "a") + 'prefix_rule(["a", "b"], "prompt", justification="Slow")', []),
    ],
)
def test_dead_rule(world, text, expected):
    assert found(world, "dead-rule", text) == expected


def test_a_rival_is_found_behind_any_number_of_near_ones(world):
    near = "".join(rule("allow", "a", ["b", f"x{number}"]) for number in range(200))
    text = near + rule("allow", "a", ["b", "c"], "d") + rule("prompt", "a", ["b", "c"])
    assert found(world, "dead-rule", text) == [("warning", '["a", ["b", "c"], "d"]')]


@pytest.mark.parametrize(
    ("users", "projects", "count"),
    [("allow", "prompt", 0), ("forbidden", "prompt", 0), ("allow", "allow", 0), ("prompt", "allow", 1)],
)
def test_dead_across_layers(world, users, projects, count):
    world.write({"~/.codex/config.toml": TRUST, PROJECT_RULES: rule(projects, "a")})
    assert len(found(world, "dead-rule", rule(users, "a"))) == count


@pytest.mark.parametrize(
    ("decision", "pattern", "severity", "token"),
    [
        ("forbidden", ["git push"], "error", "git push"),
        ("allow", ["git", "stash list"], "warning", "stash list"),
        ("forbidden", ["sudo", "rm -rf"], "error", "rm -rf"),
        ("forbidden", [["git push", "git reset"]], "error", "git push"),
        ("forbidden", ["rm", "-rf", "~"], "error", "~"),
        ("forbidden", ["rm", "-rf", ["/", "$HOME"]], "warning", "$HOME"),
        ("forbidden", ["rm", "-rf", "$PWD"], "error", "$PWD"),
        ("forbidden", ["mkfs.*"], "error", "mkfs.*"),
        ("allow", ["npm", "run", "test:*"], "warning", "test:*"),
        ("prompt", ["git", "push|pull"], "error", "push|pull"),
        ("forbidden", ["curl", "|", "sh"], "error", "|"),
        ("allow", ["cd", "web", "&&", "ls"], "warning", "&&"),
        ("forbidden", ["git", "reset", "--hard", "HEAD~1"], "error", "HEAD~1"),
        ("allow", ["CI=1", "npm", "test"], "warning", "CI=1"),
        ("prompt", ["export"], "error", "export"),
        ("allow", ["~/bin/tool"], "warning", "~/bin/tool"),
        ("allow", ["/opt/My Tools/run"], "warning", "/opt/My Tools/run"),
        ("forbidden", ["bash", "-lc", "git push"], "error", "git push"),
    ],
)
def test_unmatchable(world, decision, pattern, severity, token):
    assert found(world, "unmatchable-rule", rule(decision, *pattern)) == [(severity, f'"{token}"')]


@pytest.mark.parametrize(
    "text",
    [
        rule("allow", "git", "commit", "-m", "fix the build"),
        rule("allow", "rg", "-n", "foo|bar"),
        rule("allow", "find", ".", "-name", "*.py"),
        rule("allow", "cut", "-d", "|"),
        rule("allow", "awk", "{print $1}"),
        rule("allow", "C:\\Program Files\\Git\\cmd\\git.exe", "status"),
        rule("forbidden", "psql", "-c", "DROP DATABASE app"),
        rule("forbidden", "rm", "-rf", ["/", "/*", "~", "{HOME}"]),
        rule("forbidden", "rm", "-rf", "~") + rule("forbidden", "rm", "-rf", "{HOME}"),
    ],
)
@needs_posix("paths without a drive")
def test_matchable(world, text):
    assert found(world, "unmatchable-rule", text) == []


@pytest.mark.parametrize(("token", "count"), [("~", 0), ("/*", 0), ("*", 0), ("$HOME", 1)])
def test_older_releases_match_unquoted_words(world, token, count):
    text = rule("forbidden", "rm", "-rf", token)
    assert len(found(world, "unmatchable-rule", text, "--codex-version", "0.144.6")) == count


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rule("forbidden", "gh pr", "merge"), rule("forbidden", "gh", "pr", "merge")),
        (rule("allow", "gh pr", "view"),) * 2,
        (rule("forbidden", ["gh pr"]), rule("forbidden", "gh", "pr")),
    ],
)
def test_the_safe_fix(world, before, after):
    world.write({RULES: before})
    world.run("check", "--fix")
    assert world.read(RULES) == after


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('# note\r\npattern = ["a"]\r\n', [("warning", 'pattern = ["a"]')]),
        ('def rules():\n    prefix_rule(["a"])\n', [("warning", "def rules():")]),
        ("", []),
        ('# prefix_rule(["a"])\n', []),
        ('host_executable("git", ["/usr/bin/git"])\n', []),
    ],
)
def test_empty_file(world, text, expected):
    assert found(world, "empty-rules-file", text) == expected


@pytest.mark.parametrize("before", ["", rule("prompt", "b")])
def test_a_rule_swallowed_by_a_comment(world, before):
    world.write({RULES: before + "# note\r" + rule("forbidden", "a")})
    assert [finding["severity"] for finding in world.findings(only="empty-rules-file")] == ["error"]


def test_saved_scripts_share_one_note(world):
    text = rule("allow", "/bin/bash", "-lc", "ls > a") + rule("allow", "/bin/zsh", "-lc", "ls > b")
    world.write({RULES: text})
    assert world.summary() == [("saved-script", "note", "advice", '"ls > a"')]


@pytest.mark.parametrize(
    ("decision", "words", "severities"),
    [
        ("forbidden", "shutdown reboot", ["error"]),
        ("forbidden", "curl sh", ["error"]),
        ("allow", "ls cat grep", ["warning"]),
        ("allow", "git npm cargo", ["warning"]),
        *(
            ("allow", words, [])
            for words in (
                "cd python",
                "ls docker",
                "which git",
                "git rm",
                "sudo rm",
                "uv pip install",
                "npx pnpm install",
            )
        ),
        *(("prompt", words, []) for words in ("sudo docker rm", "rm build", "docker kill", "pnpm exec node")),
    ],
)
def test_programs_in_a_row(world, decision, words, severities):
    assert [severity for severity, _ in found(world, "unmatchable-rule", rule(decision, *words.split()))] == severities


def test_saved_powershell_scripts_are_known_on_any_platform(world):
    text = rule("allow", "C:\\Program Files\\PowerShell\\7\\pwsh.exe", "-Command", "npm test > out.txt")
    assert found(world, "saved-script", text) == [("note", '"npm test > out.txt"')]


def test_host_executable_narrows_a_guard(world):
    entry = 'host_executable("git", ["/usr/bin/git"])\n'
    assert found(world, "narrowed-guard", entry + rule("allow", "git", "status")) == []
    world.write({RULES: entry + rule("forbidden", "git", "push")})
    (finding,) = world.findings(only="narrowed-guard")
    assert finding["witness"] == ["/usr/local/bin/git", "push"]
    assert world.run("decide", "--format", "json", "--", *finding["witness"]).json["decision"] is None


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("# Style\n\nKeep changes small.\n- Run the tests (all of them).\n- Don't guess.\n", "prose"),
        ("\0" * 500, "NUL bytes"),
        ("prefix_rule(pattern=[a b])\n", "a comma is missing"),
    ],
)
def test_another_kind_of_file_is_named_once(world, text, says):
    world.write({RULES: text})
    (finding,) = world.findings()
    assert says in finding["message"]


def test_one_wrong_word_in_many_rules_is_shown_once(world):
    world.write({RULES: "".join(rule("deny", f"tool{number}") for number in range(97))})
    assert len(world.findings(only="rules-refused")) == 97
    assert world.run("check").out.count("[rules-refused]") == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (rule("forbidden", "dd", "if="), [("error", '"if="')]),
        (rule("prompt", "git", "push", ["-f", "--force-with-lease="]), [("warning", '"--force-with-lease="')]),
        (rule("forbidden", "dd", "if=/dev/zero"), []),
        (rule("prompt", "env", "PAGER="), []),
        ('prefix_rule(["make", "--jobs="], "prompt", match=["make --jobs= all"])', []),
    ],
)
def test_a_name_without_its_value(world, text, expected):
    assert found(world, "unmatchable-rule", text) == expected


def test_a_rule_without_a_decision_is_not_deleted_for_matching_nothing(world):
    world.write({RULES: 'prefix_rule(pattern=["gh workflow run"], justification="Dangerous")'})
    assert [finding["fix"] for finding in world.findings(only="unmatchable-rule")] == [None]
