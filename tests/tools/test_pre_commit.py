"""Both hooks, installed from this checkout by pre-commit."""

import re
import subprocess

import pytest
import yaml

from tests.support import REPOSITORY

MANIFEST = REPOSITORY / ".pre-commit-hooks.yaml"


def test_try_repo(tools, installing, world):
    config = "my app/.codex/config.toml"
    world.write({config: "hide_agent_reasonin = true\n"})
    subprocess.run(["git", "init", "--quiet"], check=True)
    subprocess.run(["git", "add", "."], check=True)
    ran = subprocess.run(
        [tools / "pre-commit", "try-repo", REPOSITORY],
        env={**installing, "CODEX_HOME": str(world.home), "PRE_COMMIT_HOME": str(world.root / "cache")},
        capture_output=True,
        text=True,
    )
    _, checking, fixing = ran.stdout.split("- hook id: ")
    assert checking.startswith("codexlint\n- exit code: 1\n")
    assert "warning[unknown-key]" in checking
    assert fixing.startswith("codexlint-fix\n- files were modified by this hook\n")
    assert world.read(config) == "hide_agent_reasoning = true\n"


@pytest.mark.parametrize(
    ("path", "starts_it"),
    [
        (".codex/rules/default.rules", True),
        ("services/api/.codex/hooks.json", True),
        ("private_dot_codex/config.toml", True),
        (".agents/skills/review/SKILL.md", True),
        ("AGENTS.override.md", True),
        ("docs/AGENTS.md", True),
        ("web/.agents/plugins/marketplace.json", True),
        (".claude-plugin/marketplace.json", True),
        ("plugins/notes/.codex-plugin/plugin.json", True),
        ("plugins/notes/.mcp.json", True),
        ("plugins/notes/hooks/hooks.json", True),
        ("plugins/notes/skills/write/agents/openai.yaml", True),
        ("home/private_work.config.toml.tmpl", True),
        ("config.toml", True),
        ("policy/managed_config.toml", True),
        ("codex/config.base.toml", True),
        ("codex/environments.toml", True),
        ("rules/default.rules", True),
        (".codex", True),
        ("src/codex/main.py", False),
        ("src/hooks/useThing.ts", False),
        ("tsconfig.json", False),
        ("README.md", False),
        ("Cargo.toml", False),
    ],
)
def test_what_starts_the_hooks(path, starts_it):
    assert [bool(re.search(hook["files"], path)) for hook in yaml.safe_load(MANIFEST.read_text())] == [starts_it] * 2
