"""Hook files, handlers and matchers that Codex drops, skips or ignores."""

import json

import pytest

from tests.support import AGENT, hooks_json

TRUST_ASIDE = ("--ignore", "hook-untrusted")
PLAIN = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
IN_TOML = '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n'
BOTH_SPELLINGS = IN_TOML + 'commandWindows = "a"\ncommand_windows = "b"\n'


def summary(world, text, *arguments):
    world.write({"~/.codex/hooks.json": text})
    return world.summary(*TRUST_ASIDE, *arguments)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": "prompt"}, ("hook-skipped", "error", "dropped", '"prompt"')),
        ({"type": "agent", "event": "Stop", "matcher": None}, ("hook-skipped", "warning", "dropped", '"agent"')),
        ({"command": " "}, ("hook-skipped", "error", "dropped", '"command": " "')),
        ({"async": True, "onFailure": "block"}, ("hook-skipped", "error", "dropped", '"block"')),
        ({"timeout": 2**63}, ("hook-skipped", "error", "fatal", str(2**63))),
        ({"timeout": 30000}, ("hook-field-ignored", "note", "advice", "30000")),
        ({"timeout": 0}, ("hook-field-ignored", "note", "advice", "0")),
        ({"event": "Stop"}, ("hook-field-ignored", "warning", "ignored", '"Bash"')),
        ({"event": "SessionEnd", "matcher": "", "timeout": 9}, ("hook-field-ignored", "warning", "ignored", "9")),
        (
            {"event": "PermissionRequest", "additionalContextLimit": 9},
            ("hook-field-ignored", "note", "ignored", '"additionalContextLimit"'),
        ),
        ({"event": "preToolUse"}, ("unknown-key", "error", "ignored", '"preToolUse"')),
        ({"timeoutSec": 5}, ("unknown-key", "warning", "ignored", '"timeoutSec"')),
        ({"timeout": "5"}, ("invalid-value", "error", "dropped", '"5"')),
        ({"type": "http"}, ("invalid-value", "error", "dropped", '"http"')),
        ({"commandWindows": "a", "command_windows": "b"}, ("invalid-value", "error", "dropped", '"command_windows"')),
    ],
)
def test_handlers(world, fields, expected):
    assert summary(world, hooks_json("true", **fields)) == [expected]


def test_the_oldest_release_has_no_async_hooks(world):
    text = hooks_json("true", **{"async": True})
    assert summary(world, text, "--codex-version", "0.144.6") == [("hook-skipped", "error", "dropped", '"async"')]


@pytest.mark.parametrize(
    ("old", "new", "release", "loads"),
    [
        ('"Stop"', r'"Other": {"\ud800": ["\ud800"], "a": 1, "a": 2}, "Stop"', "0.177.4", True),
        ('"Stop"', r'"Other": 1, "Other": "\ud800", "Stop"', "0.177.4", True),
        ('"hooks": [', r'"note": "\ud800", "hooks": [', "0.177.4", True),
        ('"Stop"', r'"\ud800": 1, "Stop"', "0.177.4", False),
        ('"Stop"', '"Other": NaN, "Stop"', "0.177.4", False),
        ('"type"', r'"note": "\ud800", "type"', "0.177.4", False),
        ('"type"', '"timeout": -0, "type"', "0.177.4", False),
        ('"type"', '"timeout": -0, "type"', "0.144.6", True),
    ],
)
def test_what_drops_a_json_file(world, old, new, release, loads):
    effects = {effect for _, _, effect, _ in summary(world, PLAIN.replace(old, new), "--codex-version", release)}
    listed = world.run("status", "--format", "json", "--codex-version", release).json["hooks"]
    assert ("dropped" not in effects, len(listed)) == (loads, int(loads))


@pytest.mark.parametrize(
    ("files", "effect"),
    [
        ({"~/.codex/config.toml": BOTH_SPELLINGS}, "fatal"),
        ({"/etc/codex/requirements.toml": BOTH_SPELLINGS}, "fatal"),
        ({"/etc/codex/config.toml": BOTH_SPELLINGS, "~/.codex/config.toml": IN_TOML}, "dropped"),
        ({"~/.codex/agents/a.toml": AGENT + BOTH_SPELLINGS}, "dropped"),
    ],
)
def test_both_spellings_in_toml(world, files, effect):
    world.write(files)
    assert world.summary(*TRUST_ASIDE) == [("invalid-value", "error", effect, "command_windows")]


@pytest.mark.parametrize(("release", "dropped"), [("0.172", []), ("0.177", ["-0"])])
def test_a_timeout_of_minus_zero(world, release, dropped):
    found = summary(world, hooks_json("true", timeout=0).replace(": 0", ": -0"), "--codex-version", release)
    assert [text for _, _, effect, text in found if effect == "dropped"] == dropped


@pytest.mark.parametrize(("release", "checks"), [("0.172", ["unknown-key"]), ("0.177", [])])
def test_a_context_limit_on_an_mcp_tool_hook(world, release, checks):
    handler = {"type": "mcp_tool", "server": "a", "tool": "b", "additionalContextLimit": 100}
    world.write({"~/.codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}})})
    assert [found[0] for found in world.summary("--codex-version", release, only="unknown-key")] == checks


@pytest.mark.parametrize(
    ("name", "text", "example"),
    [
        (
            "config.toml",
            '[[hooks.Stop]]\ntype = "command"\ncommand = "true"',
            'hooks = [{ type = "command", command = ... }]',
        ),
        ("hooks.json", '{"hooks": {"Stop": [{"command": "true"}]}}', '"hooks": [{"type": "command", "command": ...}]'),
    ],
)
def test_a_handler_outside_a_list_is_shown_its_place(world, name, text, example):
    world.write({f"~/.codex/{name}": text})
    assert [found["help"] for found in world.findings()] == [f"put the handler in a list: `{example}`"]


def test_hooks_in_two_files_are_noted_once(world):
    world.write({"~/.codex/config.toml": IN_TOML * 2})
    assert summary(world, PLAIN) == [("hooks-in-two-files", "note", "advice", '"true"')]


@pytest.mark.parametrize("matcher", ["*.py", "Bash|*", "^(?!Read)", "a{,2}"])
def test_a_matcher_that_does_not_compile(world, matcher):
    assert summary(world, hooks_json("true", matcher=matcher)) == [("hook-matcher", "error", "dropped", f'"{matcher}"')]


@pytest.mark.parametrize(
    ("matcher", "advice"),
    [
        ("bash", "names are exact: did you mean `Bash`?"),
        ("^(shell|exec_command)$", "shell commands are `Bash`"),
        ("Read|Grep", "Codex reads files with shell commands, which are `Bash`"),
        ("ExitPlanMode", "Codex has no such tool: use `Bash`, `apply_patch` or `mcp__SERVER__TOOL`"),
        ("Bash | Edit", "join names with `|`, and no spaces or commas"),
        ("Bash,Edit", "join names with `|`, and no spaces or commas"),
        (
            "Bash(ls)",
            "a matcher sees only the tool's name: write `Bash` or `apply_patch`, and test the input in the script",
        ),
        ("mcp__docs", "a plain name must match whole: write `mcp__docs__.*`"),
        ("mcp__my-docs__.*", "in tool names `-` becomes `_`"),
    ],
)
def test_a_matcher_that_never_fires(world, matcher, advice):
    assert summary(world, hooks_json("true", matcher=matcher)) == [("hook-matcher", "error", "ignored", f'"{matcher}"')]
    assert world.findings(*TRUST_ASIDE)[0]["help"] == advice


@pytest.mark.parametrize(
    ("event", "matcher", "lost", "meant"),
    [
        ("PreToolUse", "shell|apply_patch", "shell", "Bash"),
        ("PreToolUse", "Edit| Bash", " Bash", "Bash"),
        ("PreToolUse", "^(Bash|edit)$", "edit", "apply_patch"),
        ("PreToolUse", "Bash|mcp__my-docs__.*", "mcp__my-docs__.*", "mcp__my_docs__.*"),
        ("PostToolUse", "Bash|mcp__docs", "mcp__docs", "mcp__docs__.*"),
        ("SessionStart", "startup|Resume", "Resume", "resume"),
    ],
)
def test_a_matcher_that_loses_one_name(world, event, matcher, lost, meant):
    text = hooks_json("true", event=event, matcher=matcher)
    assert summary(world, text) == [("hook-matcher", "warning", "ignored", lost)]
    assert world.findings(*TRUST_ASIDE)[0]["help"] == f"write `{meant}`"


@pytest.mark.parametrize(
    "matcher",
    [
        *(None, "", "^Bash$", "Bash|shell", "Edit|Write|MultiEdit", "Bash|", "request_user_input", r"\p{Lu}ash"),
        *("mcp__.*", "mcp__docs__search", "mcp__a-b__c|mcp__a_b__c", "Bash|mcp__docs|mcp__.*", ".*spawn_agent"),
    ],
)
def test_a_sound_matcher(world, matcher):
    assert summary(world, hooks_json("true", matcher=matcher)) == []


def test_a_list_of_names_may_be_longer_than_a_regex(world):
    assert summary(world, hooks_json("true", matcher="|".join(f"tool{n}" for n in range(1000)))) == []


@pytest.mark.parametrize(
    ("event", "matcher", "effect"),
    [("SessionStart", "start", "ignored"), ("SubagentStart", "Explorer", "ignored"), ("PreToolUse", "Agent", "advice")],
)
def test_other_subjects(world, event, matcher, effect):
    text = hooks_json("true", event=event, matcher=matcher)
    assert summary(world, text) == [("hook-matcher", "warning", effect, f'"{matcher}"')]


@pytest.mark.parametrize(
    ("event", "advice", "has_fix"),
    [
        ("SessionStop", "`SessionEnd`", False),
        ("PreCommit", "use an event that this release has", False),
        ("PreToolUsage", "did you mean `PreToolUse`?", True),
        ("UserPrompt", "did you mean `UserPromptSubmit`?", True),
    ],
)
def test_hooks_are_not_moved_to_an_event_that_only_looks_alike(world, event, advice, has_fix):
    world.write({"~/.codex/hooks.json": hooks_json("true", event=event)})
    [finding] = world.findings()
    assert (advice in finding["help"], bool(finding["fix"])) == (True, has_fix), finding["help"]
