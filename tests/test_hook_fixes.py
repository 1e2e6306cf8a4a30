"""Fixes to hooks, what is not worth a finding, and scripts that were written for Claude Code."""

import json

import pytest

from tests.support import TRUST, hooks_json, needs_posix

HOOKS = ".codex/hooks.json"
ROOT = "$(git rev-parse --show-toplevel)"
ASK = """echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'\n"""
FILE_PATH = "jq -r .tool_input.file_path | grep env >&2 && exit 2\n"


def fixed(world, check, text):
    world.write({".git/HEAD": "ref: refs/heads/main\n", HOOKS: text, "tools/guard.sh": "#!/bin/sh\n"})
    world.run("check", ".", "--select", check, "--fix", "--unsafe-fixes")
    return world.read(HOOKS)


@pytest.mark.parametrize(
    ("event", "before", "after"),
    [
        ("PreToolUse", "shell", "Bash"),
        ("PreToolUse", "Bash | Edit", "Bash|Edit"),
        ("PreToolUse", "Bash,Write", "Bash|Write"),
        ("PreToolUse", "^(bash|Edit)$", "^(Bash|Edit)$"),
        ("PreToolUse", "Bash|*", "*"),
        ("PreToolUse", "mcp__my-docs__search", "mcp__my_docs__search"),
        ("PreToolUse", "mcp__docs", "mcp__docs__.*"),
        ("PreToolUse", "Task", ".*spawn_agent"),
        ("SessionStart", "Startup|resume", "startup|resume"),
        ("PreToolUse", "Read", "Read"),
        ("PreToolUse", "(?!Bash)", "(?!Bash)"),
    ],
)
def test_matchers(world, event, before, after):
    text = fixed(world, "hook-matcher", hooks_json("guard", event=event, matcher=before))
    assert json.loads(text)["hooks"][event][0]["matcher"] == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tools/guard.sh --strict", f'"{ROOT}/tools/guard.sh" --strict'),
        ('sh "./tools/guard.sh"', f'sh "{ROOT}/tools/guard.sh"'),
        ('"${CLAUDE_PROJECT_DIR}/tools/guard.sh"', f'"{ROOT}/tools/guard.sh"'),
        ("$CLAUDE_PROJECT_DIR/tools/guard.sh", f'"{ROOT}"/tools/guard.sh'),
        ("sh '~/guard.sh'", 'sh "$HOME/guard.sh"'),
        ("tools/gone.sh", "tools/gone.sh"),
    ],
)
def test_commands(world, before, after):
    assert fixed(world, "hook-cannot-run", hooks_json(before)) == hooks_json(after)


@pytest.mark.parametrize("matcher", ["", "*", ".*", "^.*$", ".+", "(.*)"])
def test_a_matcher_that_selects_everything_has_lost_nothing(world, matcher):
    world.write({HOOKS: hooks_json("true", event="Stop", matcher=matcher)})
    assert world.findings(".", only="hook-field-ignored") == []


@pytest.mark.parametrize(
    ("stored", "expected"), [("executable_guard.sh", []), ("other.sh", ["note"]), ("gaurd.sh", ["error"])]
)
def test_a_script_in_a_copy_of_a_home(world, stored, expected):
    world.write({"dot_codex/hooks.json": hooks_json("~/.codex/guard.sh"), f"dot_codex/{stored}": "true\n"})
    assert [finding["severity"] for finding in world.findings(".", only="hook-cannot-run")] == expected


@pytest.mark.parametrize(
    ("script", "fields", "says"),
    [
        (ASK, {}, "line 1 of `~/guard.sh` answers `ask`"),
        ('decide() { jq -n "{permissionDecision: $1}"; }\ndecide "ask"\n', {}, "line 2 of `~/guard.sh` answers `ask`"),
        (ASK.replace("ask", "allow"), {}, "line 1 of `~/guard.sh` answers `allow`"),
        (ASK.replace("ask", "deny"), {}, "line 1 of `~/guard.sh` prints an answer that Codex rejects"),
        ("""echo '{"decision": "block", "reason": "no"}'""", {}, None),
        (f"# {ASK}", {}, None),
        (ASK, {"onFailure": "block"}, None),
        (f'[ "$AGENT" = codex ] || {ASK}', {}, None),
        (FILE_PATH, {"matcher": "Edit|Write"}, "line 1 of `~/guard.sh` reads `file_path`"),
        (FILE_PATH, {"matcher": "*"}, "line 1 of `~/guard.sh` reads `file_path`"),
        (FILE_PATH, {"matcher": "mcp__files__.*"}, None),
        (f"{FILE_PATH}grep '^*** Update File'\n", {"matcher": "Edit"}, None),
        ("jq -r .tool_input.file_path >> log\n", {"matcher": "*"}, None),
    ],
)
def test_a_script_for_claude_code(world, script, fields, says):
    world.write({"~/guard.sh": script, "~/.codex/hooks.json": hooks_json("sh ~/guard.sh", **fields)})
    messages = [finding["message"].partition(",")[0] for finding in world.findings(only="hook-script-mismatch")]
    assert messages == ([says] if says else [])


@pytest.mark.parametrize(("arguments", "code"), [((), 0), (("resume",), 0), (("exec", "hello"), 1)])
def test_a_wrapper_lets_through_the_start_that_trusts_a_hook(world, arguments, code):
    world.write({"~/.codex/config.toml": TRUST, "~/.codex/hooks.json": hooks_json("guard")})
    assert world.run("check", "--fail-on", "error", "--codex-args", *arguments).code == code


@needs_posix("a POSIX shell")
def test_bypassing_trust_runs_a_hook_in_codex_and_never_in_probe(world):
    world.write({"~/.codex/hooks.json": hooks_json("touch ran")})
    bypass = ("--codex-args", "exec", "--dangerously-bypass-hook-trust")
    assert world.findings(*bypass, only="hook-untrusted") == []
    assert "not run: it is not trusted" in world.run("probe", *bypass).out
    assert not world.path("ran").exists()
