import pytest

from codexlint.codex import folders
from tests.support import AGENT, TRUST, hooks_json, rule

CONFIG = "~/.codex/config.toml"
RULE = rule("prompt", "make", "deploy")
SKILL = "---\ndescription: Deploys\n---\n"


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("~/.codex/safety.rules", RULE, "error"),
        ("~/.codex/rules/a.RULES", RULE, "error"),
        ("~/.codex/rules/a.rules.txt", RULE, "error"),
        ("~/.codex/rules/team/golden/a.rules", RULE, "error"),
        ("~/.codex/rules/old/a.rules", RULE, "note"),
        ("~/.codex/policy/a.codexpolicy", RULE, "error"),
        ("~/.codex/hooks/hooks.json", hooks_json("true"), "error"),
        ("~/.codex/hook.json", hooks_json("true"), "error"),
        ("~/.codex/config.yaml", "model: a\n", "note"),
        ("~/.codex/requirements.toml", "", "warning"),
        ("~/.codex/my.work.config.toml", "", "warning"),
        ("~/.codex/agent/a.toml", AGENT, "warning"),
        ("~/.codex/agents/a.TOML", AGENT, "warning"),
        ("~/.codex/agents/a.md", SKILL, "warning"),
        ("~/.codex/agents/a.yaml", "name: a\n", "warning"),
        ("~/.codex/skills/a/skill.md", SKILL, "warning"),
        ("~/.agents/skills/1/2/3/4/5/6/7/SKILL.md", SKILL, "warning"),
        ("~/.codex/skills/deploy.md", "---\nname: deploy\ndescription: Deploys\n---\n", "warning"),
        ("~/.codex/mcp.json", '{"mcpServers": {"docs": {}}}', "warning"),
        ("~/.codex/prompts/deploy.md", "text", "note"),
        ("~/.codex/profiles/work.toml", "", "note"),
        ("~/.codex/instructions.md", "text", "warning"),
        ("~/.codex/plugins/kit/.codex-plugin/plugin.json", "{}", "warning"),
        ("~/.agents/AGENTS.md", "text", "note"),
        ("marketplace.json", '{"plugins": [{"source": "./kit"}]}', "warning"),
        ("CODEX.md", "text", "warning"),
        (".codex/rules/style.md", "text", "note"),
        (".codex/config.local.toml", "", "warning"),
        (".codex/config.json", "{}", "warning"),
        (".codex/AGENTS.md", "text", "warning"),
        (".codex/ci.config.toml", "", "note"),
        (".agents/agents/a.toml", AGENT, "note"),
        (".codexignore", "secret.txt", "warning"),
        (".codex/.env", "A=1", "note"),
        (".codex/environments.toml", "", "warning"),
        ("AGENT.md", "text", "warning"),
        ("AGENTS_override.md", "text", "warning"),
        ("config.toml", 'sandbox_mode = "read-only"\n', "note"),
    ],
)
def test_near_misses(world, name, text, severity):
    world.write({CONFIG: TRUST, name: text})
    effect = "advice" if severity == "note" else "ignored"
    assert world.summary() == [("unread-file", severity, effect, name.rpartition("/")[2])]


@pytest.mark.parametrize(
    "files",
    [
        {"~/.codex/rules/a.rules.bak": RULE, "~/.codex/rules/README.md": "text", "~/.codex/config.toml.bak": ""},
        {"~/.codex/agents/a.toml": AGENT, "~/.codex/agents/a.md": SKILL, "~/.codex/agents/README.md": "text"},
        {".codex/AGENTS.md": "text", ".codex/config.toml": 'model_instructions_file = "AGENTS.md"\n'},
        {"AGENT.md": "text", ".codex/config.toml": 'project_doc_fallback_filenames = ["AGENT.md"]\n'},
        {
            ".codex/agent/a.toml": "",
            ".codex/config.toml": '[agents.a]\ndescription = "A"\nconfig_file = "agent/a.toml"',
        },
        {".agents/skills/a/SKILL.md": SKILL, ".agents/skills/a/examples/skill.md": SKILL},
        {".agents/skills/SKILLS.md": "# Index\n", ".agents/skills/1/2/3/4/5/6/SKILL.md": SKILL},
        {"config.toml": 'title = "A site"\n', "agents/a.toml": "", "CLAUDE.md": "text"},
    ],
)
def test_files_that_are_nobodys_mistake(world, files):
    world.write({CONFIG: TRUST, **files})
    assert world.summary() == []


@pytest.mark.parametrize(
    ("link", "target", "expected"),
    [
        ("~/.codex/rules/a.rules", "~/store/rules/a.rules", [("error", "ignored")]),
        ("~/.codex/agents/a.toml", "~/store/agents/a.toml", [("error", "dropped")]),
        ("~/.codex/skills/a/SKILL.md", "~/store/a/SKILL.md", [("warning", "ignored")]),
        ("~/.codex/rules", "~/gone", [("error", "ignored")]),
        ("~/.codex/agents/a.toml", "~/gone", [("warning", "ignored")]),
        ("AGENTS.md", "gone", [("warning", "ignored")]),
        ("~/.codex/rules", "~/store/rules", []),
        ("~/.codex/agents", "~/store/agents", []),
        ("~/.codex/skills/a", "~/store/a", []),
        ("~/.codex/skills/loop", "~/.codex/skills", []),
    ],
)
def test_links(world, link, target, expected):
    world.write({"~/store/rules/a.rules": RULE, "~/store/agents/a.toml": AGENT, "~/store/a/SKILL.md": SKILL})
    world.link(link, target)
    assert [found[1:3] for found in world.summary()] == expected


def test_an_old_release_follows_a_linked_agent(world):
    world.write({"~/a.toml": AGENT})
    world.link("~/.codex/agents/a.toml", "~/a.toml")
    assert world.summary("--codex-version", "0.144.6") == []


def test_a_file_in_place_of_a_folder_stops_codex(world):
    world.write({"~/.codex/agents": ""})
    assert world.summary() == [("unread-file", "error", "fatal", "agents")]


@pytest.mark.parametrize("root", ["agents", "skills"])
def test_too_many_folders_are_never_a_clean_result(world, root):
    for number in range(folders.MAX_FOLDERS - 1):
        (world.home / root / str(number)).mkdir(parents=True)
    assert world.summary() == []
    (world.home / root / "one more").mkdir()
    assert world.summary() == [("file-not-checked", "error", "advice", root)]


@pytest.mark.parametrize(
    ("platform", "version", "read"),
    [("linux", "0.177.4", "system"), ("windows", "0.144.6", "home"), ("windows", "0.177.4", None)],
)
def test_where_the_managed_config_counts(world, platform, version, read):
    places = {"system": "/etc/codex/managed_config.toml", "home": "~/.codex/managed_config.toml"}
    world.write({path: f'model = "{name}"' for name, path in places.items()})
    options = ["--platform", platform, "--codex-version", version]
    unread = {finding["path"] for finding in world.findings(*options, only="unread-file")}
    assert unread == {str(world.path(path)) for name, path in places.items() if name != read}
    model = world.run("status", "--format", "json", *options).json["settings"]["model"]["value"]
    assert (model if model in places else None) == read
