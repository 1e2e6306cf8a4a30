"""Ignore comments, codexlint.toml and baselines."""

import pytest

from tests.support import TRUST, rule

CONFIG, SETTINGS, RULES = "~/.codex/config.toml", "~/.codex/codexlint.toml", "~/.codex/rules/a.rules"
IGNORE = "# codexlint: ignore[unknown-key] for another tool"


def checks(world, *arguments):
    return [(check, text) for check, _, _, text in world.summary(*arguments)]


@pytest.mark.parametrize("text", [f"one = 1 {IGNORE}\ntwo = 2\n", f"{IGNORE}\n# more\n\none = 1\ntwo = 2\n"])
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_comment_covers_one_statement(world, text, save):
    world.write({CONFIG: save(text)})
    assert checks(world) == [("unknown-key", "two")]
    assert "1 suppressed" in world.run("check").out
    assert checks(world, "--no-ignores") == [("unknown-key", "one"), ("unknown-key", "two")]


def test_a_comment_covers_a_whole_call(world):
    world.write(
        {RULES: '# codexlint: ignore[overbroad-allow]\nprefix_rule(\n    ["node"],\n)\nprefix_rule(["perl"])\n'}
    )
    assert checks(world) == [("overbroad-allow", '"perl"')]


def test_a_comment_inside_a_string_is_none(world):
    world.write({CONFIG: f'instructions = """\n{IGNORE}\n"""\none = "{IGNORE}"\n'})
    assert checks(world) == [("unknown-key", "one")]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        (IGNORE, ("unused-ignore", "unknown-key")),
        ("# codexlint: ignore[unknown-kye]", ("invalid-settings", "unknown-kye")),
        ("# codexlint: disable", ("invalid-settings", "# codexlint: ")),
    ],
)
def test_a_comment_that_does_nothing_is_reported(world, comment, expected):
    world.write({CONFIG: f'model = "m" {comment}\n'})
    assert checks(world) == [expected]


def test_an_ignore_for_a_check_that_did_not_run_is_not_unused(world):
    world.write({CONFIG: f'model = "m" {IGNORE}\n'})
    assert checks(world, "--ignore", "unknown-key") == []


@pytest.mark.parametrize(
    "text", ['ignore = ["unknown-key"]', 'select = ["dead-rule"]', '[ignore-paths]\n"*.toml" = ["unknown-key"]']
)
def test_settings_silence(world, text):
    world.write({CONFIG: "one = 1", SETTINGS: text})
    assert checks(world) == []
    assert checks(world, "--no-ignores") == [("unknown-key", "one")]


def test_settings_change_a_severity(world):
    world.write({CONFIG: "one = 1", SETTINGS: '[severity]\nunknown-key = "note"'})
    assert (world.summary(), world.run("check").code) == ([("unknown-key", "note", "ignored", "one")], 0)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("ignroe = []", "ignroe"),
        ('select = ["nope"]', '"nope"'),
        ('ignore = "dead-rule"', '"dead-rule"'),
        ('codex-version = "new"', '"new"'),
        ('[severity]\ndead-rule = "high"', '"high"'),
        ("ignore = [", "codexlint.toml"),
    ],
)
def test_mistakes_in_the_settings(world, text, place):
    world.write({SETTINGS: text})
    assert checks(world) == [("invalid-settings", place)]


@pytest.mark.parametrize(
    "text",
    [
        'ignore = ["invalid-value"]',
        '[severity]\ninvalid-value = "note"',
        '[ignore-paths]\n"*" = ["invalid-value"]',
        'codex-version = "9.0"',
    ],
)
def test_a_project_never_silences_the_home(world, text):
    world.write({CONFIG: f"model = 5\n{TRUST}", ".codex/codexlint.toml": text})
    assert world.summary(only="invalid-value") == [("invalid-value", "error", "fatal", "5")]


def test_a_project_chooses_its_release(world):
    world.options = world.options[2:]
    world.write(
        {
            CONFIG: TRUST,
            ".codex/config.toml": "agents.enabled = true",
            ".codex/codexlint.toml": 'codex-version = "0.144"',
        }
    )
    assert checks(world) == checks(world, ".") == [("invalid-value", "true")]
    assert checks(world, ".", "--codex-version", "0.177") == []


def test_expectations_are_checked_against_the_merged_rules(world):
    expect = '[expect]\n"make deploy" = "prompt"\n"ls" = "none"\n"make deploy && make wipe" = "forbidden"\n'
    world.write({CONFIG: TRUST, RULES: rule("prompt", "make", "deploy"), ".codex/codexlint.toml": expect})
    assert checks(world) == [("unmet-expectation", '"make deploy && make wipe"')]


def test_a_baseline_survives_moved_lines_and_shows_what_is_new(world):
    world.write({CONFIG: "one = 1\n", RULES: rule("allow", "node")})
    assert world.run("check", "--baseline", "known.json", "--update-baseline").code == 0
    world.write({CONFIG: "# moved\r\ntwo = 2\r\n  one = 1\r\n", RULES: "\n\n" + rule("allow", "node")})
    assert checks(world, "--baseline", "known.json") == [("unknown-key", "two")]
    assert "3 in the baseline" in world.run("check", "--baseline", "known.json").out


def test_a_version_1_baseline_opens(world):
    row = '{"check": "unknown-key", "path": ".codex/config.toml", "fingerprint": "f977bd7325a4804e", "count": 1}'
    world.write(
        {CONFIG: TRUST, ".codex/config.toml": "one = 1\n", "known.json": f'{{"version": 1, "findings": [{row}]}}'}
    )
    assert checks(world, ".", "--baseline", "known.json") == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [(None, "no such baseline"), ("[]", "not a codexlint baseline"), ('{"version": 2}', "only version 1")],
)
def test_a_baseline_that_cannot_be_used_stops_the_run(world, text, problem):
    world.write({"known.json": text} if text else {})
    run = world.run("check", "--baseline", "known.json")
    assert (run.code, problem in run.err) == (2, True)
