"""Values that Codex refuses, alone or together, and the files that they name."""

import pytest

from tests.support import TRUST

CONFIG, PROJECT = "~/.codex/config.toml", ".codex/config.toml"
STDIO = '[mcp_servers.docs]\ncommand = "docs"\n'
HTTP = '[mcp_servers.docs]\nurl = "https://docs.example.com"\n'
PROVIDER = '[model_providers.own]\nname = "Own"\n'
BEDROCK = "[model_providers.amazon-bedrock]\n"
PROFILE = 'default_permissions = "work"\n[permissions.work]\nextends = ":workspace"\n'
FILES = PROFILE + "[permissions.work.filesystem]\n"
FATAL = {
    "invalid-value": [
        ('sandbox_mode = "readonly"', '"readonly"'),
        ('approval_policy = "untrusted"', '"untrusted"'),
        ("approval_policy = { granular = { rules = true, sandbox_approval = true } }", "granular"),
        ("web_search = true", "true"),
        ("tools = []", "[]"),
        ("[features.code_mode]\nexcluded_tool_namespaces = [1]", "1"),
        ('[agents]\nroles = ["a"]', '["a"]'),
        ('model_reasoning_effort = ""', '""'),
        ("[agents]\nmax_threads = 0", "0"),
        (STDIO + "env = { PORT = 80 }", "80"),
        ('[tui.keymap.global]\ncopy = "ctrl+c"', '"ctrl+c"'),
        ("[tui]\nmax_conversation_width = 10", "10"),
        ("[features.multi_agent_v2]\nmax_wait_timeout_ms = 20000", "20000"),
        ('[features.multi_agent_v2]\ntool_namespace = "mcp"', '"mcp"'),
        ('forced_chatgpt_workspace_id = "a,b"', '"a,b"'),
        ('[shell_environment_policy]\nfilters = {}\nexclude = ["A"]', "exclude"),
    ],
    "invalid-mcp-server": [
        ("[mcp_servers.docs]\nenabled = false", "docs"),
        (STDIO + 'url = "https://a.example"\nhttp_headers = {}', "url"),
        (HTTP + "args = []", "args"),
        (HTTP + 'oauth = { client_secret = "a" }', "client_secret"),
        (STDIO + "tool_timeout_sec = -1", "-1"),
    ],
    "invalid-provider": [
        ('model_provider = "ollama-chat"', '"ollama-chat"'),
        ('[model_providers.openai]\nname = "A"', "openai"),
        ('[model_providers.own]\nenv_key = "A"', "own"),
        (PROVIDER + 'auth = { command = "a" }\nenv_key = "A"', "env_key"),
        (BEDROCK + "request_max_retries = 0", "request_max_retries"),
    ],
    "invalid-permissions": [
        ('[permissions.work]\nextends = ":workspace"', "work"),
        ('default_permissions = "work"', '"work"'),
        ('default_permissions = "a"\n[permissions.a]\nextends = "b"\n[permissions.b]\nextends = \'a\'', "'a'"),
        (PROFILE.replace(":workspace", ":danger-full-access"), '":danger-full-access"'),
        (FILES + 'src = "read"', "src"),
        (FILES + '"/srv/*.md" = "read"', '"/srv/*.md"'),
        (FILES + '":workspace_roots" = { "../a" = "read" }', '"../a"'),
        (FILES + '":minimal" = { a = "read" }', '":minimal"'),
        (FILES + "glob_scan_max_depth = 0", "0"),
    ],
    "missing-file": [
        ('model_instructions_file = "a.md"', '"a.md"'),
        ('[mcp_servers.docs]\ncommand = "~/bin/docs"\nrequired = true', '"~/bin/docs"'),
    ],
}


@pytest.mark.parametrize(("check", "config", "place"), [(check, *row) for check in FATAL for row in FATAL[check]])
def test_fatal(world, check, config, place):
    world.write({CONFIG: config})
    assert world.summary() == [(check, "error", "fatal", place)]


@pytest.mark.parametrize(
    "config",
    [
        "sandbox_mode = { read-only = {} }",
        "analytics = [false]",
        "skills = []",
        'model_reasoning_effort = "high"',
        STDIO + 'startup_timeout_sec = 0.5\nenv_vars = ["A", { name = "B", source = "local" }]',
        '[model_providers.OpenAI]\nname = "A"',
        BEDROCK + 'aws = { region = "eu-west-1" }',
        FILES
        + '":workspace_roots" = { "." = "write", "a/./b" = "read", "docs/**" = "read", "**/*.env" = "deny" }'
        + "\nglob_scan_max_depth = 3",
        PROFILE + '[permissions.spare]\nextends = "gone"\nfilesystem = { glob_scan_max_depth = 0 }',
        '[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "docs $TOKEN"]',
        '[mcp_servers.a]\ncommand = "npx"\nargs = ["mcp-remote", "--header", "A: ${TOKEN}"]\nenv = { TOKEN = "a" }',
        'developer_instructions = "Never print $HOME."',
    ],
)
def test_odd_but_valid(world, config):
    world.write({CONFIG: config})
    assert world.summary() == []


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ('[mcp_servers."my docs"]\ncommand = "a"', ("invalid-mcp-server", "warning", "dropped", '"my docs"')),
        ('[mcp_servers.a]\nurl = "a.example"', ("invalid-mcp-server", "warning", "dropped", '"a.example"')),
        ('[mcp_servers.a]\ncommand = "{HOME}/a"\nenabled = false', None),
        ('notify = ["~/ring"]', ("missing-file", "warning", "ignored", '"~/ring"')),
        (STDIO + 'env = { A = "${A}" }', ("unexpanded-variable", "warning", "ignored", "${A}")),
        (STDIO + 'args = ["run", "-e", "A=${A}"]', ("unexpanded-variable", "warning", "ignored", "${A}")),
        (HTTP + 'bearer_token_env_var = "$TOKEN"', ("unexpanded-variable", "warning", "ignored", "$TOKEN")),
        (FILES + '":home" = "read"', ("invalid-permissions", "warning", "ignored", '":home"')),
    ],
)
def test_loads_and_does_not_work(world, config, expected):
    world.write({CONFIG: config})
    assert world.summary() == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("home", "project", "expected"),
    [
        (STDIO, "[mcp_servers.docs]\nenabled = false", []),
        (STDIO, HTTP, [("invalid-mcp-server", "error", "fatal", "url")]),
        ("model_verbosity = 1\n", 'model_verbosity = "low"', [("invalid-value", "warning", "advice", "1")]),
        (STDIO, 'log_dir = "logs"\nmcp_servers.docs.enabled = false', [("missing-file", "error", "fatal", '"logs"')]),
        (STDIO, 'log_dir = "/var/log/codex"\nmcp_servers.docs.enabled = false', []),
        ("", 'log_dir = "logs"\nmcp_servers.docs.enabled = false', [("invalid-mcp-server", "error", "fatal", "docs")]),
    ],
)
def test_layers_are_judged_once_merged(world, home, project, expected):
    world.write({CONFIG: home + TRUST, PROJECT: project})
    assert world.summary("--ignore", "project-weakens") == expected


@pytest.mark.parametrize(
    ("project", "check", "place"),
    [
        ("[mcp_servers.docs]\nenabled = false", "invalid-mcp-server", "docs"),
        ('default_permissions = "work"', "invalid-permissions", '"work"'),
        ("[approval_policy.granular]\nrules = true\nsandbox_approval = true", "invalid-value", "granular"),
    ],
)
def test_with_no_home_in_sight_what_it_may_supply_is_a_note(world, project, check, place):
    world.home.rmdir()
    world.write({PROJECT: project})
    assert world.summary() == [(check, "note", "advice", place)]


@pytest.mark.parametrize(
    ("key", "text", "fault"),
    [
        ("model_instructions_file", " \n", "is blank"),
        ("model_catalog_json", "{", "is not JSON"),
        ("model_catalog_json", '{"models": []}', "lists no `models`"),
    ],
)
def test_a_named_file_that_is_no_good(world, key, text, fault):
    world.write({CONFIG: f'{key} = "named"', "~/.codex/named": text})
    assert [found["message"] for found in world.findings()] == [f"`~/.codex/named` {fault}, so Codex will not start"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('sandbox_mode = "read_only"', 'sandbox_mode = "read-only"'),
        ('hide_agent_reasoning = "true"', "hide_agent_reasoning = true"),
        ("model_context_window = 1e5", "model_context_window = 100000"),
        ('hide_agent_reasoning = "No"', "hide_agent_reasoning = false"),
        (STDIO + "env = { PORT = 80 }", STDIO + 'env = { PORT = "80" }'),
        (STDIO + 'args = "--stdio"', STDIO + 'args = ["--stdio"]'),
        (STDIO + 'args = "--port 80"', STDIO + 'args = ["--port", "80"]'),
        (STDIO + "args = 'a \"b c\"'", None),
        ('approval_policy = "ask"', 'approval_policy = "on-request"'),
        ("web_search = false", 'web_search = "disabled"'),
    ],
)
def test_fixes(world, before, after):
    world.write({CONFIG: before})
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.read(CONFIG) == (after or before)


@pytest.mark.parametrize(
    ("config", "check", "refusing", "taking"),
    [
        (BEDROCK + 'base_url = "https://example.com"', "invalid-provider", "0.144", "0.145"),
        (BEDROCK + 'auth.command = "true"', "invalid-provider", "0.144", "0.145"),
        (BEDROCK + 'http_headers.a = "b"', "invalid-provider", "0.144", "0.145"),
        ('model_provider = "amazon-bedrock-runtime"', "invalid-provider", "0.147", "0.148"),
        ('[model_providers.amazon-bedrock-runtime]\nname = "A"', "invalid-provider", "0.148", "0.147"),
        ('tui.keymap.global.copy = "ctrl-x ctrl-y"', "invalid-value", "0.146", "0.147"),
        ('tui.keymap.global.copy = "cmd-y"', "invalid-value", "0.163", "0.164"),
        ('tui.keymap.global.copy = "ctrl-é"', "invalid-value", "0.172", "0.177"),
    ],
)
def test_values_that_only_some_releases_take(world, config, check, refusing, taking):
    world.write({CONFIG: config})
    assert [found[:3] for found in world.summary("--codex-version", refusing)] == [(check, "error", "fatal")]
    assert world.summary("--codex-version", taking) == []


@pytest.mark.parametrize("required", [PROVIDER, 'model_provider = "openai"'])
def test_providers_from_requirements(world, required):
    world.write({CONFIG: 'model_provider = "own"', "/etc/codex/requirements.toml": required})
    assert world.summary("--codex-version", "0.149")[0] == ("invalid-provider", "error", "fatal", '"own"')
    assert world.summary("--codex-version", "0.156", only="invalid-provider") == []
