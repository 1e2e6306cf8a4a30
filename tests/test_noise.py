"""One habit is one finding in text, and what costs nothing is a note."""

import pytest

from tests.support import AGENT, rule

CONFIG = "~/.codex/config.toml"
RULES = "~/.codex/rules/default.rules"
SKILL = "~/.codex/skills/notes"


def severities(world, check):
    return [finding["severity"] for finding in world.findings(only=check)]


def test_whole_commands_as_tokens_are_one_finding(world):
    guards = rule("forbidden", "mkfs", "dd if=", "wipefs") + rule("forbidden", "gh repo delete")
    world.write({RULES: guards + rule("allow", "git status")})
    assert severities(world, "unmatchable-rule") == ["error", "error", "warning"]
    assert world.run("check").out.count("[unmatchable-rule]") == 1


def test_the_help_does_not_turn_a_guard_into_an_allow(world):
    world.write({RULES: 'prefix_rule(pattern=["gh pr merge --admin"])\n'})
    (finding,) = world.findings(only="unmatchable-rule")
    assert "set `decision` too" in finding["help"]


def test_misspelt_agents_are_one_finding(world):
    names = ("code_reviewer", "docs_manager")
    world.write({f"~/.codex/agents/{name}.toml": AGENT.replace("helper", name) for name in names})
    world.write({"AGENTS.md": "Use the `code-reviewer` agent. Ask the `docs-manager` agent.\n"})
    assert severities(world, "undefined-agent") == ["warning", "warning"]
    assert world.run("check").out.count("[undefined-agent]") == 1


@pytest.mark.parametrize(
    ("text", "severity"),
    [("true\n", "note"), ("false\n", "warning"), ("true\n[features]\nview_image = false\n", "warning")],
)
def test_a_removed_setting_that_restates_the_default(world, text, severity):
    world.write({CONFIG: f"[tools]\nview_image = {text}"})
    assert severities(world, "removed-setting") == [severity]


@pytest.mark.parametrize(
    ("field", "expected"), [("", ["note"]), ("disable-model-invocation: true\n", ["warning", "note"])]
)
def test_unread_metadata_that_holds_only_a_title(world, field, expected):
    world.write({f"{SKILL}/SKILL.md": f"---\nname: notes\ndescription: Take notes.\n{field}---\nWrite.\n"})
    world.write({f"{SKILL}/agents/openai.yml": "interface:\n  display_name: Notes\n"})
    assert severities(world, "skill-metadata-ignored") == expected


@pytest.mark.parametrize(("sandbox", "severity"), [("workspace-write", "note"), ("danger-full-access", "error")])
def test_a_cmdlet_in_lower_case_matters_only_without_a_sandbox(world, sandbox, severity):
    world.write({CONFIG: f'sandbox_mode = "{sandbox}"\n', RULES: rule("prompt", "Remove-Item")})
    findings = world.findings(only="uncovered-family")
    assert [one["severity"] for one in findings if one["message"].startswith("recursive deletion")] == [severity]


@pytest.mark.parametrize(("model", "severity"), [("local-1", "note"), ("gpt-5.5", "warning")])
def test_an_unseen_home_may_list_the_projects_own_model(world, model, severity):
    world.home.rmdir()
    world.write({".codex/config.toml": f'model = "{model}"\n[agents]\ndefault_subagent_model = "local-1"\n'})
    assert [one["severity"] for one in world.findings(".", only="model-mismatch")] == [severity]
