"""Help that leads to the cure, and files that are named for what they are."""

import json
import re
import shlex

import pytest

from tests.support import rule

CONFIG, RULES, HOOKS = "~/.codex/config.toml", "~/.codex/rules/default.rules", "~/.codex/hooks.json"
AGENT = "~/.codex/agents/a.toml"
FIELDS = 'name = "a"\ndescription = "Looks."\ndeveloper_instructions = "Report only."\n'
PROVIDER = 'name = "x"\nbase_url = "http://localhost:1/v1"\n'


def problems(world):
    return [found for found in world.findings("--ignore", "hook-untrusted") if found["severity"] != "note"]


def guard(matcher):
    return json.dumps(
        {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": "exit"}]}]}}
    )


@pytest.mark.parametrize(
    ("path", "text", "says"),
    [
        (CONFIG, "model: gpt-5.5\napproval_policy: never\n", "this is YAML"),
        (CONFIG, '[\n  {"model": "gpt-5.5"}\n]\n', "this is JSON"),
        (HOOKS, "[[hooks.Stop]]\nhooks = []\n", "this is TOML"),
        (HOOKS, "hooks:\n  Stop: []\n", "this is YAML"),
        (AGENT, "---\nname: a\ndescription: Looks.\n---\nReport only.\n", "this is Markdown"),
        (RULES, '[[rules]]\npattern = ["git"]\n', "another format"),
        (RULES, "rules:\n  - pattern: git\n", "another format"),
        (RULES, "prompt:\n  - npm install\n", "another format"),
        (HOOKS, '{"hooks": [{"event": "Stop", "command": "exit"}]}', "a table of events"),
        (RULES, "allow git status\ndeny rm -rf\n", "another format"),
        (RULES, "Bash(git status:*)\n", "another format"),
        (RULES, "常にテストを実行してください。\n", "prose"),
    ],
    ids=ascii,
)
def test_a_file_in_another_format_is_one_finding_that_names_it(world, path, text, says):
    world.write({path: text})
    (finding,) = problems(world)
    assert says in finding["message"]
    assert finding["help"]


def test_one_line_with_a_colon_does_not_make_yaml(world):
    world.write({CONFIG: 'model: "gpt-5.5"\napproval_policy = "never"\n'})
    assert "YAML" not in problems(world)[0]["message"]


@pytest.mark.parametrize(
    ("path", "text", "says", "followed"),
    [
        (CONFIG, '[[mcp_servers]]\nname = "n"\nurl = "http://localhost:1"\n', "`[mcp_servers.NAME]`", None),
        (CONFIG, '[mcp_servers]\nurl = "http://localhost:1"\n', "`[mcp_servers.NAME]`", None),
        (CONFIG, f"[model.providers.x]\n{PROVIDER}", "`model_providers`", f"[model_providers.x]\n{PROVIDER}"),
        (CONFIG, '[model]\nname = "gpt-5.5"\n', "set `model` to a string", 'model = "gpt-5.5"\n'),
        (CONFIG, '[profile.fast]\nmodel = "gpt-5.5"\n', "`NAME.config.toml`", ""),
        (AGENT, f'{FIELDS}[sandbox]\nmode = "read-only"\n', "delete it", FIELDS),
        (AGENT, f'{FIELDS}approval_mode = "never"\n', "delete it", FIELDS),
        (HOOKS, guard(r".*\.env|src/.*"), "`apply_patch`", guard("apply_patch")),
        (HOOKS, guard("git push.*"), "`Bash`", guard("Bash")),
        (HOOKS, guard("Bash, Edit"), "join names with `|`", guard("Bash|Edit")),
        (HOOKS, '{"hooks": {"Stop": ["stop.py"]}}', '`{"hooks": [{"type": "command"', guard("Bash")),
        (CONFIG, '[hooks]\nStop = "stop.py"\n', '`[{hooks = [{type = "command"', ""),
        (RULES, 'prefix_rule(pattern="git status")\n', '`["git", "status"]`', rule("allow", "git", "status")),
    ],
)
def test_following_the_help_leaves_nothing_to_report(world, path, text, says, followed):
    world.write({path: text})
    (finding,) = problems(world)
    assert says in finding["help"]
    world.write({path: '[mcp_servers.n]\nurl = "http://localhost:1"\n' if followed is None else followed})
    assert problems(world) == []


def test_rules_that_miss_other_spellings_are_one_cause_with_one_cure(world):
    guards = (("git", "push", "--force"), ("git", "reset", "--hard"), ("rm", "-rf"))
    world.write({RULES: "".join(rule("forbidden", *words) for words in guards)})
    text = world.run("check").out
    assert text.count("warning[uncovered-family]") == 1
    world.run(*shlex.split(re.search(r"help: run `codexlint (.*?)`", text)[1]))
    assert problems(world) == []


def test_a_guard_with_a_final_wildcard_in_one_string_is_cured(world):
    world.write({RULES: rule("forbidden", "make deploy *")})
    world.run("--fix", "--unsafe-fixes")
    assert world.read(RULES) == rule("forbidden", "make", "deploy")


def test_a_list_of_domains_is_not_just_deleted(world):
    profile = 'default_permissions = "a"\n[permissions.a]\nextends = ":workspace"\n[permissions.a.network]\n'
    world.write({CONFIG: profile + 'enabled = true\ndenied_domains = ["example.com"]\n'})
    (finding,) = problems(world)
    assert "`domains`" in finding["help"]
    assert not finding["fix"]


def test_a_wrong_sandbox_mode_is_not_blamed_on_trust(world):
    world.write({CONFIG: 'sandbox_mode = "workspace_write"\n[sandbox_workspace_write]\nnetwork_access = true\n'})
    assert [finding["check"] for finding in world.findings()] == ["invalid-value"]


def test_a_pattern_written_as_one_string_is_split_into_words(world):
    world.write({RULES: "prefix_rule(pattern='make  deploy', decision='forbidden')\n"})
    world.run("--fix")
    assert world.run("decide", "--format", "json", "--", "make", "deploy").json["decision"] == "forbidden"


def test_faults_in_one_file_with_one_cure_are_shown_once(world):
    world.write({HOOKS: json.dumps({"hooks": {event: ["a.py"] for event in ("PreToolUse", "PostToolUse", "Stop")}})})
    assert len(problems(world)) == 3
    assert world.run("check").out.count("[invalid-value]") == 1


def test_a_handler_outside_its_list_keeps_its_tool(world):
    world.write({HOOKS: '{"hooks": {"PreToolUse": [{"tool": "Bash", "command": "exit"}]}}'})
    world.run("--fix", "--unsafe-fixes")
    assert json.loads(world.read(HOOKS)) == json.loads(guard("Bash"))


def test_a_bad_escape_in_a_long_text_is_cured_at_its_delimiters(world):
    fields = 'name = "a"\ndescription = "Looks."\ndeveloper_instructions = '
    text = '\nRun grep "a\\|b", and then grep "c\\|d".\n'
    world.write({AGENT: f'{fields}"""{text}"""\n'})
    assert len(problems(world)) == 1
    world.run("--fix", "--unsafe-fixes")
    assert world.read(AGENT) == f"{fields}'''{text}'''\n"


def test_no_table_is_suggested_that_has_none_of_its_keys(world):
    world.write({CONFIG: '[review]\nfocus = ["secrets"]\n'})
    assert "did you mean" not in problems(world)[0]["help"]


def test_a_markdown_fence_is_deleted(world):
    world.write({CONFIG: '```toml\nmodel = "gpt-5.5"\n```\n'})
    world.run("--fix", "--unsafe-fixes")
    assert world.read(CONFIG) == 'model = "gpt-5.5"\n'


def test_a_misspelt_mode_in_the_requirements_is_one_error(world):
    world.write({"/etc/codex/requirements.toml": 'allowed_sandbox_modes = ["readonly"]\n'})
    assert world.summary() == [("invalid-value", "error", "fatal", '"readonly"')]


def test_no_old_spelling_is_recommended(world):
    world.write({"~/.codex/config.toml": 'approval_policy = "sometimes"\n'})
    [finding] = world.findings()
    assert ("on-request" in finding["help"], "on-failure" in finding["help"]) == (True, False)


def test_a_powershell_variable_is_not_expanded_either(world):
    world.write({"~/.codex/config.toml": "[mcp_servers.a]\ncommand = 'a'\nargs = ['$env:APPDATA']\n"})
    assert [text for *_, text in world.summary(only="unexpanded-variable")] == ["$env:APPDATA"]


def test_a_profile_named_like_a_secret_becomes_no_file_name(world):
    world.write({"~/.codex/config.toml": '[profiles.Xk9mQ2vL7pR4tZ8wB3nC5]\nmodel = "m"\n'})
    run = world.run("check", "--diff", "--unsafe-fixes")
    assert "Xk9m" not in run.out + run.err
