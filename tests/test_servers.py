"""MCP servers, `notify` and providers that load, and then do not work."""

import json

import pytest

from tests.support import TRUST, needs_posix

pytestmark = needs_posix("a PATH of Linux programs")

CONFIG, PROJECT, ENV = "~/.codex/config.toml", ".codex/config.toml", "~/.codex/.env"
SERVER, REMOTE = "[mcp_servers.tool]\n", '[mcp_servers.tool]\nurl = "https://tool.example.com/mcp"\n'
PROVIDER = 'model_provider = "own"\n[model_providers.own]\nname = "Own"\n'
GATEWAY = PROVIDER + 'base_url = "https://gateway.example.com/v1"\n'
PROGRAM = "#!/bin/sh\n"
SECRET = "tk_" + "9f3a" * 8


def failing(text):
    return [("program-cannot-start", "warning", "dropped", text)]


@pytest.mark.parametrize(
    ("settings", "at", "says"),
    [
        ('command = " "', '" "', "blank"),
        ('command = "https://tool.example.com"', '"https://tool.example.com"', "`url`"),
        ('command = "npx -y tool"', '"npx -y tool"', "`args`"),
        ('command = "/opt/tool --stdio"', '"/opt/tool --stdio"', "`args`"),
        ('command = "absent"', '"absent"', "not on PATH"),
        ('command = "label"\nargs = ["npx", "tool"]', '"label"', "make `npx` the `command`"),
        ('command = "cmd"\nargs = ["/c", "npx"]', '"cmd"', "does not exist on Linux"),
        ('command = "npx"\nenv.PATH = "/nowhere"', '"npx"', "the PATH in its `env`"),
        ('command = "npx"\ncwd = "/nowhere"', '"/nowhere"', "no folder"),
        ('command = "npx"\ncwd = "~"', '"~"', "does not expand"),
        ('command = "node"\nargs = ["~/tool.js"]', '"~/tool.js"', "does not expand"),
        ('command = "node"\nargs = ["/nowhere/tool.js"]', '"/nowhere/tool.js"', "no script"),
        ('command = "npx"\nargs = ["-y tool"]', '"-y tool"', "one argument"),
        ('command = "npx"\nargs = ["-y", "@tool@latest"]', '"@tool@latest"', "not the name of a package"),
        ('command = "node"\nargs = ["--no-warnings", "/nowhere/tool.js"]', '"/nowhere/tool.js"', "no script"),
        ('command = "npx"\nargs = ["-y", "tool --stdio"]', '"tool --stdio"', "one argument"),
        ('command = "node"\nargs = ["node", "tool.js"]', '"node"', "its own name"),
        ('command = "/bin/sh"\nargs = ["-c", "npx", "tool"]', '"npx"', "gets no arguments"),
        ('command = "/usr/bin/env"\nargs = ["A=1", "absent"]', '"absent"', "not on PATH"),
        ('command = "/usr/bin/env"\nargs = ["npx tool"]', '"npx tool"', "an item of its own"),
        ('command = "./needy"', '"./needy"', "needs `absent`"),
        ('command = "./crlf"', '"./crlf"', "CRLF"),
        ('command = "./tool"', '"./tool"', "relative"),
        ('command = "./text"', '"./text"', "not executable"),
    ],
)
def test_a_server_that_cannot_start(world, settings, at, says):
    world.write({CONFIG: SERVER + settings, "text": "a"})
    world.write({"needy": "#!/usr/bin/env absent\n", "crlf": "#!/bin/sh\r\n"})
    assert world.summary() == failing(at)
    (finding,) = world.findings()
    assert says in f"{finding['message']} {finding['help']}"


@pytest.mark.parametrize(
    "settings",
    [
        'command = "absent"\nenabled = false',
        'command = "absent"\nenvironment_id = "build"',
        'command = "own"\nenv.PATH = "{HOME}/my tools"',
        'command = "{HOME}/my tools/own"',
        'command = "./own"\ncwd = "{HOME}/my tools"',
        'command = "/usr/bin/env"\nargs = ["A=1", "PATH={HOME}/my tools", "own"]',
        'command = "/usr/bin/env"\nargs = ["-u", "A", "npx"]',
        'command = "npx"\nargs = ["files", "~/notes"]',
        'command = "node"\nargs = ["--import", "loader.js"]',
    ],
)
def test_a_server_that_starts_or_is_not_started(world, settings):
    world.write({CONFIG: SERVER + settings, "~/my tools/own": PROGRAM})
    assert world.summary() == []


@pytest.mark.parametrize(
    "settings",
    [
        'command = "$HOME/tool"',
        'command = "npx"\ncwd = "$HOME"',
        'command = "node"\nargs = ["$HOME/tool.js"]',
        'command = "npx"\nenv_vars = [{ name = "HOME", source = "remote" }]',
    ],
)
def test_a_required_server_whose_variable_never_arrives(world, settings):
    world.write({CONFIG: f"{SERVER}required = true\n{settings}"})
    assert [finding["effect"] for finding in world.findings()] == ["fatal"]
    assert not world.run("status", "--format", "json").json["starts"]


@pytest.mark.parametrize(
    ("settings", "at"),
    [
        (SERVER + 'command = "docker"\nargs = ["run", "--rm", "tool"]', '"run"'),
        (SERVER + 'command = "docker"\nargs = ["run", "-it", "tool"]', '"-it"'),
        (SERVER + 'command = "uv"\nargs = ["--directory", "~/tool", "run", "tool"]', '"~/tool"'),
        (SERVER + 'command = "uv"\nargs = ["run tool"]', '"run tool"'),
        (REMOTE + "startup_timeout_sec = 0", "0"),
        (REMOTE + "startup_timeout_ms = 30", "30"),
        ('notify = ["sh", "$HOME/chime.sh"]', '"$HOME/chime.sh"'),
        ('notify = ["play", "~/chime.wav"]', '"~/chime.wav"'),
        (GATEWAY + 'auth.command = "vault read key"', '"vault read key"'),
        (GATEWAY + 'auth.command = "~/key"', '"~/key"'),
        ('openai_base_url = "gateway.example.com/v1"', '"gateway.example.com/v1"'),
        ('model = "qwen3"\n[model_providers.own]\nname = "Own"', '"qwen3"'),
    ],
)
def test_what_fails_on_every_machine(world, settings, at):
    world.write({"copy/config.toml": settings})
    assert [(found[1], found[3]) for found in world.summary("copy", "--as", "home")] == [("warning", at)]


def test_a_required_server_stops_codex(world):
    world.write({CONFIG: SERVER + 'command = "absent"\nrequired = true'})
    assert world.summary() == [("program-cannot-start", "error", "fatal", '"absent"')]
    assert not world.run("status", "--format", "json").json["starts"]


def test_another_machine_is_not_judged(world):
    settings = SERVER + 'command = "absent"\nenv_vars = ["TOOL_TOKEN"]'
    world.write({PROJECT: settings, "copy/config.toml": settings})
    assert world.summary("copy", "--as", "home") == []
    assert world.summary(".", only="program-cannot-start") == world.summary(".", only="missing-variable") == []
    world.write({CONFIG: settings})
    assert world.summary(world.home, "--platform", "macos") == []


def test_windows_finds_a_program_without_its_suffix_and_expands_nothing(world):
    world.write({CONFIG: SERVER + 'command = "./tool"\ncwd = "."', "tool.exe": "", "~/.codex/tool": ""})
    assert world.summary("--platform", "windows", only="program-cannot-start") == []
    world.write({CONFIG: SERVER + "command = '%APPDATA%\\npm\\tool'"})
    assert [text for *_, text in world.summary("--platform", "windows", only="unexpanded-variable")] == ["%APPDATA%"]


def test_a_relative_script_starts_where_codex_does(world, monkeypatch):
    settings = SERVER + 'command = "node"\nargs = ["tools/serve.js"]'
    world.write({CONFIG: TRUST, PROJECT: settings, ".git/HEAD": "", "tools/serve.js": "", "src/a": ""})
    assert world.summary(only="program-cannot-start") == []
    assert [found[1] for found in world.summary("--audit", only="program-cannot-start")] == ["note"]
    monkeypatch.chdir(world.path("src"))
    assert world.summary(only="program-cannot-start") == failing('"tools/serve.js"')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('notify = ["node", "~/chime.js"]', 'notify = ["node", "{HOME}/chime.js"]'),
        ('notify = ["npx chime", "-q"]', 'notify = ["npx", "chime", "-q"]'),
        (
            SERVER + 'command = "npx -y \'a tool\'"\nargs = ["-q"]',
            SERVER + 'command = "npx"\nargs = ["-y", "a tool", "-q"]',
        ),
        (REMOTE + 'bearer_token_env_var = "${TOOL_TOKEN}"', REMOTE + 'bearer_token_env_var = "TOOL_TOKEN"'),
    ],
)
def test_fixes(world, before, after):
    world.write({CONFIG: before, "~/chime.js": "", ENV: "TOOL_TOKEN=a\n"})
    assert world.findings("--fix", "--unsafe-fixes") == []
    assert world.read(CONFIG) == world.fill(after)


def test_a_near_twin_is_named(world):
    world.write({CONFIG: '[mcp_servers.a-b]\ncommand = "a"\n[mcp_servers.a_b.tools.cut]\napproval_mode = "auto"'})
    assert [finding["help"] for finding in world.findings()] == ["did you mean the server `a-b`?"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (GATEWAY + 'env_key = "TOOL_TOKEN"', ("warning", "dropped")),
        (REMOTE + 'bearer_token_env_var = "TOOL_TOKEN"', ("warning", "dropped")),
        (REMOTE + 'bearer_token_env_var = "TOOL_TOKEN"\nrequired = true', ("error", "fatal")),
        (REMOTE + 'env_http_headers.X-Key = "TOOL_TOKEN"', ("warning", "ignored")),
        (SERVER + 'command = "a"\nenv_vars = [{ name = "TOOL_TOKEN" }]', ("warning", "ignored")),
    ],
)
def test_a_variable_comes_from_the_shell_or_the_homes_env_file(world, monkeypatch, settings, expected):
    missing = [("missing-variable", *expected, '"TOOL_TOKEN"')]
    for text, found in (("", missing), ("TOOL_TOKEN=\n", missing), ("export TOOL_TOKEN=a\r\n", [])):
        world.write({CONFIG: settings, ENV: text})
        assert world.summary() == found
    world.write({ENV: ""})
    monkeypatch.setenv("TOOL_TOKEN", "a")
    assert world.summary() == []


@pytest.mark.parametrize(
    "settings", [GATEWAY + "env_key = ", REMOTE + "bearer_token_env_var = ", REMOTE + "env_http_headers.X-Own = "]
)
def test_a_secret_where_a_name_belongs(world, settings):
    world.write({"copy/config.toml": settings + json.dumps(SECRET)})
    run = world.run("check", "copy", "--as", "home")
    assert "takes the name of a variable" in " ".join(run.out.split())
    assert SECRET[:12] not in run.out


@pytest.mark.parametrize("option", [["-e", "KEY"], ["--env", "KEY"], ["--env=KEY"], ["-eKEY"]])
def test_docker_gets_only_what_is_passed_on(world, option):
    settings = (
        SERVER + f'command = "docker"\nargs = {json.dumps(["run", "-e", "A=b", "-e", "HOME", *option, "tool"])}\n'
    )
    world.write({CONFIG: settings})
    assert world.summary(only="missing-variable") == [("missing-variable", "warning", "ignored", "KEY")]
    world.write({CONFIG: settings + 'env.KEY = "a"'})
    assert world.summary(only="missing-variable") == []


@pytest.mark.parametrize(
    ("text", "lost"),
    [("A_A=1\rB_B=2\r", ["B_B"]), ("# keys\rB_B=2", ["B_B"]), ("A_A=1\r", []), ("A_A=1\r\nB_B=2\r\n", [])],
)
def test_line_ends_of_the_env_file(world, text, lost):
    world.write({ENV: text})
    assert [(one["line"], one["end_column"]) for one in world.findings(only="lost-env-line")] == [(2, 4) for _ in lost]


@pytest.mark.parametrize("output", ["text", "json", "sarif", "github"])
def test_no_value_of_the_env_file_is_printed(world, output):
    world.write({ENV: 'A_B=plain words\nloose line\nCODEX_KEY=terraform\nKEY="opened\nmorewords=\n'})
    run = world.run("check", "--format", output, "--select", "lost-env-line")
    assert len(world.findings(only="lost-env-line")) == 4
    assert not [word for word in ("plain", "loose", "terraform", "opened", "morewords") if f"={word}" in run.out]
    assert "loose line" not in run.out
    assert "morewords" not in run.out


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://localhost:11434/v1", []),
        ("http://192.168.1.5/v1", []),
        ("https://gateway.example.com/v1", [("note", "own")]),
        ("http://localhost:11434", [("note", '"http://localhost:11434"')]),
        ("localhost:11434", [("warning", '"localhost:11434"')]),
        ("http://localhost/v1/responses", [("warning", '"http://localhost/v1/responses"')]),
    ],
)
def test_a_providers_address(world, url, expected):
    world.write({CONFIG: f'{PROVIDER}base_url = "{url}"'})
    assert [(severity, text) for _, severity, _, text in world.summary()] == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (REMOTE + 'disabled_tools = ["do*", "do-it"]', ['"do*"']),
        (REMOTE + "enabled_tools = []", ["enabled_tools"]),
        (REMOTE + 'enabled_tools = ["a", "b"]\ndisabled_tools = ["b"]', ['"b"']),
        ('shell_environment_policy.exclude = ["^AWS_.*", "AWS_*"]', ['"^AWS_.*"']),
        ('shell_environment_policy = { inherit = "core", include_only = ["path", "APP_*"] }', ['"APP_*"']),
        ('shell_environment_policy = { inherit = "none", include_only = ["APP_*"], set.APP_A = "a" }', []),
        ('shell_environment_policy = { include_only = ["PATH"], set.CI = "1" }', ["CI"]),
        ('shell_environment_policy = { include_only = ["A_KEY"], ignore_default_excludes = false }', ['"A_KEY"']),
    ],
)
def test_filters_that_cannot_match(world, settings, expected):
    world.write({CONFIG: settings})
    assert [text for *_, text in world.summary(only="unmatchable-filter")] == expected


@pytest.mark.parametrize(
    ("settings", "places"),
    [
        ('inherit = "none"', ['"none"']),
        ('inherit = "none"\nset = { PATH = "/bin" }', []),
        ('inherit = "core"', []),
        ('exclude = ["*pat*", "*_PAT"]', ['"*pat*"']),
        ('exclude = ["*PAT*"]\nset = { PATH = "/bin" }', []),
        ('include_only = ["HOME"]\nset = { PATH = "/bin" }', ["include_only"]),
        ('include_only = ["HOME", "P*"]', []),
        ("include_only = []", []),
        ('filters = { HOME = "include" }', ["HOME"]),
        ('filters = { PATH = "exclude" }', ["PATH"]),
    ],
)
def test_a_policy_that_removes_path(world, settings, places):
    world.write({CONFIG: f"[shell_environment_policy]\n{settings}\n"})
    found = world.summary("--platform", "linux", "--select", "path-not-passed,unmatchable-filter")
    assert [(check, text) for check, *_, text in found] == [("path-not-passed", place) for place in places]
