import pytest

from tests.support import AGENT, TRUST

CONFIG, FILE = "~/.codex/config.toml", "~/.codex/agents/helper.toml"
NAME, DESCRIPTION, INSTRUCTIONS = AGENT.splitlines(keepends=True)
DECLARED = '[agents.helper]\ndescription = "Helps"\nconfig_file = "agents/helper.toml"\n'
OLDEST = ("--codex-version", "0.144.6")


@pytest.mark.parametrize(
    ("text", "pointed", "problem"),
    [
        ("", "helper.toml", "`name`, `description` and `developer_instructions` are missing"),
        (NAME + INSTRUCTIONS, '"helper"', "`description` is missing"),
        (AGENT.replace("Help.", "\u00a0"), 'developer_instructions = "\u00a0"', "`developer_instructions` is blank"),
        (AGENT.replace("helper", " "), 'name = " "', "`name` is blank"),
        (
            AGENT.replace("developer_", ""),
            "instructions",
            "`developer_instructions` is missing, and `instructions` is no substitute",
        ),
        (
            AGENT.replace("description", "descripton"),
            "descripton",
            "`description` is missing, and `descripton` is no substitute",
        ),
        (
            NAME + DESCRIPTION + "[features]\n" + INSTRUCTIONS,
            "developer_instructions",
            "`developer_instructions` is below `[features]`, not at the top level",
        ),
        (
            "[agent]\n" + AGENT,
            "name",
            "`name`, `description` and `developer_instructions` are below `[agent]`, not at the top level",
        ),
        ('[project]\nname = "x"\n', "helper.toml", "`name`, `description` and `developer_instructions` are missing"),
    ],
)
def test_a_missing_field_is_one_finding(world, text, pointed, problem):
    world.write({FILE: text})
    assert world.summary() == [("agent-missing-field", "error", "dropped", pointed)]
    assert world.findings()[0]["message"] == f"{problem}, so Codex drops this agent"


@pytest.mark.parametrize(
    "files",
    [
        {FILE: "\ufeff" + AGENT.replace("\n", "\r\n")},
        {FILE: AGENT.replace("Help.", "\\u001F") + 'nickname_candidates = ["Ada", "ada", "R2-D2"]\n'},
        {CONFIG: DECLARED, FILE: ""},
        {CONFIG: DECLARED, FILE: 'name = ""\n'},
        {CONFIG: '[agents.helper]\ndescription = "Helps"\n'},
        {CONFIG: TRUST, FILE: AGENT, ".codex/agents/a.toml": NAME + INSTRUCTIONS},
    ],
)
def test_sound_agents(world, files):
    world.write(files)
    assert world.summary() == []
    assert world.summary(*OLDEST) == []


@pytest.mark.parametrize(
    "text", [AGENT.replace("developer_instructions", "prompt"), NAME + DESCRIPTION + "[tui]\n" + INSTRUCTIONS]
)
def test_a_field_is_restored(world, text):
    world.write({FILE: text})
    world.run("check", "--fix")
    assert world.read(FILE).removesuffix("[tui]\n") == AGENT


def test_the_user_may_supply_a_description(world):
    world.home.rmdir()
    world.write({".codex/config.toml": '[agents.helper]\nnickname_candidates = ["Ada"]\n'})
    assert world.summary(".") == [("agent-missing-field", "note", "advice", "helper")]


@pytest.mark.parametrize(
    ("files", "pointed"),
    [
        ({FILE: AGENT + "nickname_candidates = []\n"}, "[]"),
        ({FILE: AGENT + 'nickname_candidates = ["Ada", " Ada"]\n'}, '" Ada"'),
        ({FILE: AGENT + 'nickname_candidates = ["Zoë"]\n'}, '"Zoë"'),
        ({CONFIG: DECLARED}, '"agents/helper.toml"'),
        (
            {"~/.codex/agents/a/z.toml": AGENT, "~/.codex/agents/a-b.toml": AGENT.replace('"helper"', "'helper'")},
            "'helper'",
        ),
        (
            {CONFIG: "[agents]\nmax_threads = 2\nmax_concurrent_threads_per_session = 2\n" + DECLARED, FILE: ""},
            "max_threads",
        ),
    ],
)
def test_dropped(world, files, pointed):
    world.write(files)
    assert world.summary() == [("agent-dropped", "error", "dropped", pointed)]


@pytest.mark.parametrize("written", [".codex/agents/helper.toml", "$HOME/.codex/agents/helper.toml", "helper.toml"])
def test_a_config_file_written_from_another_folder(world, written):
    world.write({CONFIG: DECLARED.replace("agents/helper.toml", written), FILE: INSTRUCTIONS})
    assert world.summary() == [("agent-dropped", "error", "dropped", f'"{written}"')]
    world.run("check", "--fix")
    assert world.read(CONFIG) == DECLARED


def test_a_copied_home_declares_its_files_where_they_will_be(world):
    config = DECLARED.replace("agents/helper", "~/.codex/agents/helper")
    world.write({"dotfiles/.codex/config.toml": config, "dotfiles/.codex/agents/helper.toml": INSTRUCTIONS})
    assert world.summary("dotfiles") == []


def test_only_a_link_that_doubles_agents_is_reported(world):
    world.write({"~/.codex/agents/team/a.toml": AGENT, "~/.codex/agents/notes/a.txt": ""})
    world.link("~/.codex/agents/alias", "~/.codex/agents/team")
    world.link("~/.codex/agents/docs", "~/.codex/agents/notes")
    assert world.summary() == [("agent-dropped", "warning", "advice", "alias")]


def test_shadowing(world):
    world.write({CONFIG: TRUST, FILE: AGENT, ".codex/agents/a.toml": AGENT})
    world.write({".codex/agents/b.toml": AGENT.replace("helper", "worker")})
    assert world.summary() == [("agent-shadowed", "note", "advice", '"worker"')]
    assert [found[3] for found in world.summary("--audit", only="agent-shadowed")] == ['"helper"', '"worker"']


READ_ONLY, WRITE, FULL = (f'sandbox_mode = "{m}"\n' for m in ("read-only", "workspace-write", "danger-full-access"))
PROFILE = '[permissions.build]\nextends = ":workspace"\n'


@pytest.mark.parametrize(
    ("parent", "child", "severity", "outcome"),
    [
        ("", READ_ONLY, "error", "this read-only agent gets the parent's `workspace-write`, and can write"),
        (
            None,
            READ_ONLY,
            "error",
            "this read-only agent gets the parent's sandbox, and can write whenever the parent can",
        ),
        (
            FULL,
            'default_permissions = ":read-only"\n',
            "error",
            "this read-only agent gets the parent's `danger-full-access`, and can write",
        ),
        (FULL, WRITE, "error", "this agent gets the parent's `danger-full-access`, and runs without a sandbox"),
        (READ_ONLY, WRITE, "warning", "this agent gets the parent's `read-only`, not `workspace-write`"),
        (READ_ONLY, READ_ONLY, "note", "this agent gets the parent's `read-only`, whatever the line says"),
        (
            WRITE,
            WRITE + "[sandbox_workspace_write]\nnetwork_access = true\n",
            "warning",
            "this agent gets the parent's sandbox",
        ),
        (PROFILE, 'default_permissions = "build"\n', "warning", "this agent gets the parent's sandbox"),
        (None, 'default_permissions = "build"\n', "warning", "this agent gets the parent's sandbox"),
        ("", 'approval_policy = "never"\n', "warning", "this agent gets the parent's `on-request`"),
        ("", 'approval_policy = "on-request"\n', "note", "this agent gets the parent's `on-request`"),
        (None, 'approval_policy = "never"\n', "warning", "this agent gets the parent's value"),
    ],
)
@pytest.mark.parametrize("release", [(), OLDEST])
def test_sandbox_and_approvals(world, parent, child, severity, outcome, release):
    world.write({".codex/agents/a.toml": AGENT + child})
    if parent is None:
        world.home.rmdir()
    else:
        world.write({CONFIG: parent + TRUST})
    (finding,) = world.findings(".", *release, only="agent-sandbox-ignored")
    assert (finding["severity"], finding["message"].partition(": ")[2]) == (severity, outcome)


def test_a_wrong_sandbox_mode_is_not_also_called_ignored(world):
    world.write({FILE: AGENT + 'sandbox_mode = "readonly"\n'})
    assert [found[1:] for found in world.summary()] == [("error", "dropped", '"readonly"')]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('web_search = "live"\n', [("warning", "web_search")]),
        ("model_context_window = 1000\n", [("note", "model_context_window")]),
        ("[features]\nshell_tool = false\nmemories = true\n", [("warning", "memories")]),
        ("[features]\nshell_tool = true\n", [("note", "shell_tool")]),
        ('[[skills.config]]\npath = "a"\nenabled = true\n', [("warning", "enabled")]),
        ('[[skills.config]]\npath = "a"\nenabled = false\n', [("warning", "path")]),
        ('model_verbosity = "low"\n[[skills.config]]\nname = "a"\nenabled = false\n', []),
        ('[[hooks.PreToolUse]]\nhooks = [{type = "command", command = "true"}]\n', [("error", "hooks")]),
    ],
)
def test_keys_that_never_reach_the_agent(world, text, expected):
    world.write({CONFIG: "model_context_window = 1000\n", FILE: AGENT + text})
    assert [(found[1], found[3]) for found in world.summary(only="agent-key-ignored")] == expected
    assert world.summary(*OLDEST, only="agent-key-ignored") == []


@pytest.mark.parametrize(
    ("config", "text", "expected"),
    [
        ("", 'model = "gpt-5.5"\nmodel_reasoning_effort = "max"\n', [("warning", '"max"')]),
        ("", 'model_reasoning_effort = "High"\n', [("warning", '"High"')]),
        ('model_reasoning_effort = "ultra"\n', 'model = "openai/gpt-5.5"\n', [("warning", '"openai/gpt-5.5"')]),
        ("", 'model = "inherit"\n', [("warning", '"inherit"')]),
        ("", 'model = "gpt-4"\nmodel_reasoning_effort = "max"\n', [("note", '"gpt-4"')]),
        ('[agents]\ndefault_subagent_model = "gpt-4"\n', "", [("warning", '"gpt-4"')]),
        ('[agents]\ndefault_subagent_reasoning_effort = "minimal"\n', "", [("warning", '"minimal"')]),
        ('model_reasoning_effort = "hihg"\n', "", [("note", '"hihg"')]),
        ('model_reasoning_effort = "ultra"\n[agents]\ndefault_subagent_model = "gpt-5.5"\n', "", []),
        ('model_provider = "ollama"\n', 'model = "llama3"\n', []),
    ],
)
def test_models(world, config, text, expected):
    world.write({CONFIG: config, FILE: AGENT + text})
    assert [(found[1], found[3]) for found in world.summary(only="model-mismatch")] == expected


def test_a_prompt_below_an_ignored_table_is_moved_and_not_deleted_with_it(world):
    text = '[sandbox_workspace_write]\nnetwork_access = true\ndeveloper_instructions = "Only research."\n'
    declaration = '[agents.r]\ndescription = "d"\nconfig_file = "r.toml"\n'
    world.write({"~/.codex/config.toml": declaration, "~/.codex/r.toml": text})
    assert [finding["check"] for finding in world.findings()] == ["agent-sandbox-ignored", "misplaced-key"]
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.read("~/.codex/r.toml").strip() == 'developer_instructions = "Only research."'
