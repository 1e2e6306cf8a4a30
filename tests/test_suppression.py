"""Ignore comments, codexlint.toml and baselines."""

import json
import shutil

import pytest

from tests.support import TRUST, rule

CONFIG, SETTINGS, RULES = "~/.codex/config.toml", "~/.codex/codexlint.toml", "~/.codex/rules/a.rules"
IGNORE = "# codexlint: ignore[unknown-key] for another tool"
WITH_SECRETS = """\
# ours
one = { api_key = "Tr0ub4dor-x9Q", DB = "Zx8kq2mwp-a7R" }
two = "https://dev:Tr0ub4dor@db.example/a?key=Zx8kq2"
three = ["--token", "Zx8kq2mwp", "a1B2c3D4e5F6g7H8i9J0k1L2m3"]
"""
MARKS = ["c14efbac6734fea5", "fa1329c27d4e337c", "fc1a8d6af4582323"]  # as codexlint 0.1.0 recorded those lines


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


@pytest.mark.parametrize(
    ("name", "text", "check"),
    [
        (".codex/config.toml", 'approval_policy = "never"', "project-weakens"),
        (".codex/rules/a.rules", 'prefix_rule(pattern=["own-tool"], decision="allow")', "overbroad-allow"),
    ],
)
def test_an_ignore_for_an_audit_is_not_unused(world, name, text, check):
    world.home.rmdir()
    world.write({name: text})
    assert (world.summary(only=check), len(world.summary("--audit", only=check))) == ([], 1)
    world.write({name: f"{text} # codexlint: ignore[{check}] reviewed\n"})
    assert world.summary(only="unused-ignore") == []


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
    assert " in the baseline" in world.run("check", "--baseline", "known.json").out


@pytest.mark.parametrize(
    ("check", "path", "text", "fingerprint"),
    [
        ("project-runs-code", ".codex/config.toml", '[mcp_servers.a]\ncommand = "sh"\n', "0df7e5b3220e5fdd"),
        ("rules-refused", ".codex/rules/a.rules", "\nNever use sudo.\n", "9c8f675d191efc58"),
    ],
)
def test_a_version_1_entry_matches_where_a_finding_now_covers_more(world, check, path, text, fingerprint):
    row = {"check": check, "path": path, "fingerprint": fingerprint, "count": 1}
    world.write({path: text, "known.json": json.dumps({"version": 1, "findings": [row]})})
    assert check not in dict(checks(world, ".", "--audit", "--baseline", "known.json"))
    world.write({path: text.rstrip() + " # edited\n"})
    assert check in dict(checks(world, ".", "--audit", "--baseline", "known.json"))


def test_a_version_1_baseline_opens(world):
    row = '{"check": "unknown-key", "path": ".codex/config.toml", "fingerprint": "f977bd7325a4804e", "count": 1}'
    world.write(
        {CONFIG: TRUST, ".codex/config.toml": "one = 1\n", "known.json": f'{{"version": 1, "findings": [{row}]}}'}
    )
    assert checks(world, ".", "--baseline", "known.json") == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [(None, "no such baseline"), ("[]", "not a codexlint baseline"), ('{"version": 3}', "versions 1 and 2")],
)
def test_a_baseline_that_cannot_be_used_stops_the_run(world, text, problem):
    world.write({"known.json": text} if text else {})
    run = world.run("check", "--baseline", "known.json")
    assert (run.code, problem in run.err) == (2, True)


@pytest.mark.parametrize(
    "files",
    [
        {".codex/config.toml": f"one = 1 {IGNORE}"},
        {".codex/config.toml": "one = 1", ".codex/codexlint.toml": 'ignore = ["unknown-key"]'},
    ],
)
def test_a_projects_ignores_count_once_it_is_trusted_or_with_no_home(world, files):
    world.write(files)
    [finding] = world.findings(".", "--ignore", "project-untrusted")
    assert "only once it is trusted" in finding["notes"][-1]
    world.home.rmdir()
    assert checks(world, ".") == []
    world.write({CONFIG: TRUST})
    assert checks(world, ".") == []


@pytest.mark.parametrize("options", [[], ["--no-ignores"]])
def test_no_tree_overrides_the_config_file(world, options):
    own = 'ignore = ["unmet-expectation", "unknown-key"]\nbaseline = "known.json"\n[severity]\nunknown-key = "note"'
    world.write({CONFIG: TRUST, SETTINGS: 'select = ["dead-rule"]', ".codex/codexlint.toml": own})
    world.write({".codex/config.toml": f"one = 1 {IGNORE}"})
    world.write({"~/corp.toml": '[severity]\nunknown-key = "error"\n[expect]\n"make wipe" = "forbidden"'})
    found = world.summary(".", "--config", world.path("~/corp.toml"), *options)
    assert [finding[:2] for finding in found] == [("unknown-key", "error"), ("unmet-expectation", "error")]


@pytest.mark.parametrize("files", [{}, {"corp.toml": "ignore = ["}, {"corp.toml": '[severity]\ndead-rule = "Error"'}])
def test_a_config_file_that_cannot_be_used_stops_the_run(world, files):
    world.write(files)
    assert world.run("check", "--config", "corp.toml").code == 2


def record(world, files):
    world.write(files)
    assert world.run("check", "--baseline", "known.json", "--update-baseline").code == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('approval_policy = "nevr"', 'sandbox_mode = "opn"'),
        ("[tui]\none = 1", "[tui]\none = 1\n[history]\none = 1"),
        ('[mcp_servers.a]\nurl = "a"\none = 1', '[mcp_servers.a]\nurl = "a"\ntwo = 1'),
    ],
)
def test_an_entry_matches_only_the_same_finding(world, before, after):
    record(world, {CONFIG: before})
    world.write({CONFIG: after})
    assert len(checks(world, "--baseline", "known.json")) == 1


def test_an_entry_is_used_once(world):
    twice = '[[skills.config]]\nname = "a"\nenabled = true\none = 1\n' * 2
    record(world, {CONFIG: twice})
    world.write({"known.json": world.read("known.json").replace('"count": 2', '"count": 1')})
    assert len(world.findings("--baseline", "known.json", only="unknown-key")) == 1


def test_a_finding_that_became_worse_comes_back(world):
    record(world, {CONFIG: "one = 1"})
    world.write({SETTINGS: '[severity]\nunknown-key = "note"'})
    assert checks(world, "--baseline", "known.json") == []
    world.write({SETTINGS: '[severity]\nunknown-key = "error"'})
    assert checks(world, "--baseline", "known.json") == [("unknown-key", "one")]


def test_a_fingerprint_says_nothing_about_a_secret(world):
    recorded = set()
    for secret in ("Tr0ub4dor-x9Q", "Zx8kq2mwp-a7R"):
        record(world, {CONFIG: f'mcp_servers.a = {{ command = "sh", one = 1, env = {{ DB = "{secret}" }} }}'})
        recorded.add(world.read("known.json"))
    assert len(recorded) == 1


def test_a_version_1_baseline_still_knows_lines_with_secrets(world):
    world.write({CONFIG: TRUST, ".codex/config.toml": WITH_SECRETS})
    rows = [{"check": "unknown-key", "path": ".codex/config.toml", "fingerprint": mark, "count": 1} for mark in MARKS]
    world.write({"known.json": json.dumps({"version": 1, "findings": rows})})
    assert len(world.findings(".", only="unknown-key")) == len(MARKS)
    assert world.findings(".", "--baseline", "known.json", only="unknown-key") == []


def test_settings_name_a_baseline_which_fixes_respect(world):
    world.write(
        {CONFIG: TRUST, ".codex/config.toml": 'modle = "m"\n', ".codex/codexlint.toml": 'baseline = "known.json"'}
    )
    assert world.run("check", ".", "--update-baseline").code == 0
    assert checks(world, ".", "--fix", "--unsafe-fixes") == []
    assert world.read(".codex/config.toml") == 'modle = "m"\n'
    assert checks(world, ".", "--no-ignores") == [("unknown-key", "modle")]


def test_a_project_has_no_baseline_written_outside_itself(world):
    world.write({CONFIG: TRUST, ".codex/codexlint.toml": 'baseline = "../../known.json"'})
    assert (world.run("check", ".", "--update-baseline").code, world.path("/known.json").exists()) == (2, False)


@pytest.mark.parametrize(
    ("narrower", "kept"),
    [
        (["."], []),
        (["one"], ["two"]),
        (["two/.codex/config.toml"], ["one"]),
        ([".", "--select", "dead-rule"], ["one", "two"]),
        ([], ["one", "two"]),
    ],
)
def test_an_update_keeps_the_entries_that_it_did_not_check(world, narrower, kept):
    files = [f"{name}/.codex/config.toml" for name in ("one", "two", "gone")]
    world.write(dict.fromkeys(files, "bogus = 1\n"))
    world.run("check", ".", "--baseline", "known.json", "--update-baseline")
    world.write(dict.fromkeys(files, ""))
    shutil.rmtree(world.path("gone"))
    world.run("check", *narrower, "--baseline", "known.json", "--update-baseline")
    entries = (row for row in json.loads(world.read("known.json"))["findings"] if row["check"] == "unknown-key")
    assert [row["path"].partition("/")[0] for row in entries] == kept


def test_a_narrower_update_does_not_lose_version_1_entries(world):
    rows = [{"check": "unknown-key", "path": ".codex/config.toml", "fingerprint": MARKS[0], "count": 1}]
    world.write({".codex/config.toml": "", "known.json": (text := json.dumps({"version": 1, "findings": rows}))})
    update = ("check", ".", "--baseline", "known.json", "--update-baseline")
    assert (world.run(*update, "--select", "dead-rule").code, world.read("known.json")) == (2, text)
    assert (world.run(*update).code, json.loads(world.read("known.json"))["version"]) == (0, 2)


def test_an_update_under_one_profile_keeps_the_entries_of_another(world):
    world.write({"~/.codex/a.config.toml": "bogus = 1\n", "~/.codex/b.config.toml": "bogus = 1\n"})
    update = ("check", "~/.codex", "--baseline", "known.json", "--update-baseline")
    world.run(*update)
    whole = world.read("known.json")
    assert (world.run(*update, "--profile", "a").code, world.read("known.json")) == (0, whole)


@pytest.mark.parametrize(("first", "damage"), [(["--audit"], ""), ([], "<<<<<<< HEAD\n")])
def test_an_update_refuses_what_would_lose_entries_unseen(world, first, damage):
    world.write({".codex/config.toml": "bogus = 1\n"})
    update = ("check", ".", "--baseline", "known.json", "--update-baseline")
    world.run(*update, *first)
    world.write({"known.json": (text := damage + world.read("known.json"))})
    assert (world.run(*update).code, world.read("known.json")) == (2, text)
