"""Completion, hover and go to definition. In each text, `|` is the cursor."""

import pytest

from codexlint import catalogue
from codexlint.codex.release import releases_for, table_versions
from codexlint.lsp import formats
from codexlint.lsp.keys import top_level
from tests.editor import NEOVIM
from tests.editor import editor as editor
from tests.support import TRUST, hooks_json

CONFIG = "~/.codex/config.toml"
PROJECT = ".codex/config.toml"
AGENT = "~/.codex/agents/a.toml"
HOOKS = "~/.codex/hooks.json"
RULES = "~/.codex/rules/default.rules"
MANIFEST = "plugins/p/.codex-plugin/plugin.json"
MARKETPLACE = ".agents/plugins/marketplace.json"
METADATA = ".agents/skills/s/agents/openai.yaml"
SECRET = "ghp_" + "a1B2" * 9
OWN = '[mcp_servers.docs]\ncommand = "docs"\n[model_providers.gw]\nname = "g"\n[permissions.mine]\n'
HANDLER = '{"hooks": {"Stop": [{"hooks": [{'

COMPLETIONS = [  # a file, its text, what is offered, and what is not
    (CONFIG, "sandbox_m|", "sandbox_mode", "startup_timeout_sec"),
    (CONFIG, 'model = "m"\n|', "sandbox_mode", "model"),
    (CONFIG, "|", "notify", "profile"),
    (CONFIG, '[mcp_servers.a]\ncommand = "sh"\n|', "startup_timeout_sec", "sandbox_mode"),
    (CONFIG, "mcp_servers.a = { enabled = |", "false", "null"),
    (CONFIG, 'model = "m"\n[mcp_|', "mcp_servers", "sandbox_mode"),
    (CONFIG, "[[hooks.Stop]]\n[[hooks.Stop.|", "hooks", "matcher"),
    (CONFIG, "[[|]]", "hooks", "features"),
    (CONFIG, '[mcp_servers.a]\nurl = "u"\n|', "bearer_token_env_var", "command"),
    (CONFIG, '[mcp_servers.a]\ncommand = "sh"\n|', "args", "http_headers"),
    (CONFIG, OWN + '[permissions.a]\nextends = "|"', "mine", "a"),
    (CONFIG, 'approval_policy = "|', "on-request", "untrusted"),
    (CONFIG, "approval_policy = { granular = { |", "rules", "model"),
    (CONFIG, "[features]\n|", "hooks", "codex_hooks"),
    (CONFIG, 'model = "|"', "gpt-5.5", "high"),
    (CONFIG, 'model_reasoning_effort = "|"\nmodel = "gpt-5.5"', "xhigh", "ultra"),
    (CONFIG, 'model_provider = "|\n' + OWN, "gw", "docs"),
    (CONFIG, "default_permissions = |\n" + OWN, "mine", "gw"),
    (CONFIG, f'model_provider = "|"\n[model_providers.{SECRET}]\nname = "g"\n', "openai", SECRET),
    (CONFIG, 'default_permissions = "|"\n' + OWN + "[tui", "mine", "gw"),
    (CONFIG, OWN + "[mcp_servers.|", "docs", "gw"),
    (CONFIG, 'notify = ["a",\n\n[mcp_servers.a]\nstart|', "startup_timeout_sec", "sandbox_mode"),
    (CONFIG, "[mcp_servers.a]\nargs = [\nstart|", "startup_timeout_sec", "sandbox_mode"),
    (CONFIG, '[mcp_servers.a]\nenv = { A = "b"\n[tui]\n|', "animations", "args"),
    (CONFIG, 'oss_provider = "|', "ollama", "openai"),
    (CONFIG, 'approval_policy = "|"', "never", "on-failure"),
    (CONFIG, 'profile = "|"\n' + OWN + TRUST, "work", "mine"),
    (PROJECT, "|", "model", "notify"),
    (PROJECT, "[mcp_servers.|", "docs", "gw"),
    (AGENT, 'name = "a"\n|', "developer_instructions", "sandbox_mode"),
    (HOOKS, '{"hooks": {"|"}}', "PreToolUse", "state"),
    (HOOKS, '{"hooks": {"SessionStart": [{"matcher": "|', "startup", "Bash"),
    (HOOKS, HANDLER + '"type": "|', "command", "prompt"),
    (HOOKS, HANDLER + '"|", "type": "command"', "timeout", "server"),
    (HOOKS, HANDLER + '"type": "mcp_tool", "server": "|', "docs", "gw"),
    (RULES, "pre|", "prefix_rule", "pattern"),
    (RULES, 'prefix_rule(["a"])\npre|', "prefix_rule", "pattern"),
    (RULES, 'prefix_rule(\n    pattern = ["a"],\n    |', "justification", "pattern"),
    (RULES, 'prefix_rule(["a"], "|")', "forbidden", "deny"),
    (RULES, 'network_rule(host="a", protocol=|', "https", "allow"),
    ("~/.codex/codexlint.toml", 'ignore = ["|', "dead-rule", "error"),
    ("/etc/codex/requirements.toml", 'allowed_sandbox_modes = ["|', "read-only", "never"),
    ("~/.codex/environments.toml", "|", "environments", "model"),
    (MANIFEST, '{"interface": {"|', "displayName", "skills"),
    ("plugins/p/.mcp.json", '{"mcpServers": {"a": {"|', "args", "name_of_nothing"),
    (MARKETPLACE, '{"plugins": [{"policy": {"installation": "|', "AVAILABLE", "ON_USE"),
    (MARKETPLACE, '{"plugins": [{"source": {"source": "npm", "|', "package", "url"),
    (METADATA, "interface:\n  display_name: A\npolicy:\n  al|", "allow_implicit_invocation", "display_name"),
    (METADATA, "dependencies:\n  tools:\n    - type: mcp\n      |", "value", "type"),
]
EDITS = [  # a file, its text, the completion that is taken, and the text then
    (CONFIG, "# 😀\r\nsand|box = 1", "sandbox_mode", "# 😀\r\nsandbox_mode = 1"),
    (CONFIG, "sandbox_mode = |", "read-only", 'sandbox_mode = "read-only"'),
    (CONFIG, "sandbox_mode = 're|ad'", "read-only", "sandbox_mode = 'read-only'"),
    (CONFIG, 'sandbox_mode = "|\nmodel = "m"', "read-only", 'sandbox_mode = "read-only"\nmodel = "m"'),
    (CONFIG, 'tui = { theme = "😀é", anim| }', "animations", 'tui = { theme = "😀é", animations }'),
    (CONFIG, "[hooks.St|]", "Stop", "[[hooks.Stop]]"),
    (CONFIG, "[hooks.|", "Stop", "[[hooks.Stop"),
    (CONFIG, "[[hooks.|]]", "Stop", "[[hooks.Stop]]"),
    (CONFIG, "[hooks.|]", "state", "[hooks.state]"),
    ("~/.codex/environments.toml", "[|]", "environments", "[[environments]]"),
    (HOOKS, '{"hooks": {|}}', "Stop", '{"hooks": {"Stop"}}'),
    (HOOKS, '{"hooks": {"St|}}', "Stop", '{"hooks": {"Stop"}}'),
    (HOOKS, '{"hooks": {"St|, "Interrupt": []}}', "Stop", '{"hooks": {"Stop", "Interrupt": []}}'),
]


@pytest.mark.asyncio
async def test_completion(world, editor):
    skill = {".agents/skills/s/SKILL.md": "---\ndescription: d\n---\n"}
    world.write({"~/.codex/work.config.toml": "", ".git/HEAD": "", "/etc/codex/requirements.toml": "", **skill})
    await editor.start(capabilities=NEOVIM)
    for name, marked, offered, not_offered in COMPLETIONS:
        labels = {item.label for item in await editor.ask("completion", name, marked) or ()}
        assert labels & {offered, not_offered} == {offered}, marked
    for name, marked, label, expected in EDITS:
        (item,) = (item for item in await editor.ask("completion", name, marked) if item.label == label)
        assert editor.with_edits(name, [*(item.additional_text_edits or ()), item.text_edit]) == expected
    for name, marked in (
        (CONFIG, "# san|"),
        (CONFIG, 'sandbox_mode = "read-only"|'),
        (CONFIG, 'sandbox_mode = """\n|\n"""'),
        (CONFIG, "[unknown]\n|"),
        ("Cargo.toml", "|"),
    ):
        assert not await editor.ask("completion", name, marked)


@pytest.mark.asyncio
async def test_hover(world, editor):
    async def hover(name, marked):
        return (await editor.ask("hover", name, marked)).contents.value

    world.write({PROJECT: f'model_verbosity = "high"\nmcp_servers.docs.env.TOKEN = "{SECRET}"\n'})
    await editor.start()
    assert await hover(CONFIG, 'model_verb|osity = "low"\n' + TRUST) == (
        "`model_verbosity`: string\n\nHow long the model's answers are.\n\nValues: `low`, `medium`, `high`.\n\n"
        f"In every release of Codex from {table_versions()[0]} to {table_versions()[-1]}.\n\n"
        f'Overridden by `"high"` in `{world.path(PROJECT)}:1`.\n'
    )
    assert 'Overrides `"low"`' in await hover(PROJECT, "model_verb|osity = 'high'\n")
    await editor.close(PROJECT)
    assert "once that project is trusted" in await hover(CONFIG, 'model_verb|osity = "low"\n')
    assert 'Set to `"high"`' in await hover(CONFIG, "model_verb|osity\n" + TRUST)
    assert "not in 0.144.6" in await hover(CONFIG, "agents.ena|bled = true\n")
    assert "Stage: stable. It is on by default." in await hover(CONFIG, "[features]\nho|oks = true\n")
    assert catalogue.summary("dead-rule") in await hover("~/.codex/codexlint.toml", 'ignore = ["dead-|rule"]')
    assert "in seconds" in await hover(HOOKS, HANDLER + '"type": "command", |"timeout": 5')
    assert "`prompt` asks" in await hover(RULES, 'prefix_rule(["a"], deci|sion="prompt")')
    overridden = await hover(CONFIG, '[mcp_servers.docs]\ncommand = "docs"\nenv.TO|KEN = "a"\n' + TRUST)
    assert ("Overridden by" in overridden, SECRET[4:] in overridden) == (True, False)


@pytest.mark.asyncio
async def test_definition(world, editor):
    async def places(name, marked):
        return [(found.uri, found.range.start.line) for found in await editor.ask("definition", name, marked)]

    world.write({"~/.codex/roles/a.toml": "", "~/guard.sh": "#!/bin/sh\n"})
    await editor.start()
    assert await places(CONFIG, 'agents.a.config_file = "ro|les/a.toml"') == [(editor.uri("~/.codex/roles/a.toml"), 0)]
    assert await places(CONFIG, 'model_provider = "g|w"\n' + OWN + "[tui") == [(editor.uri(CONFIG), 3)]
    notify = f"notify = ['sh', '{world.path('~/guard.sh')}|']"
    assert await places(CONFIG, notify) == [(editor.uri("~/guard.sh"), 0)]
    assert await places(CONFIG, 'model_provider = "open|ai"\n') == []
    assert await places(CONFIG, 'model_provider = "g|w"\n' + OWN + TRUST) == [(editor.uri(CONFIG), 3)]
    assert await places(PROJECT, 'default_permissions = "mi|ne"\n') == [(editor.uri(CONFIG), 5)]
    assert await places(PROJECT, "[mcp_servers.do|cs]\nenabled = false\n") == [(editor.uri(CONFIG), 1)]
    assert await places(HOOKS, HANDLER + '"type": "mcp_tool", "server": "do|cs"') == [(editor.uri(CONFIG), 1)]
    assert await places(HOOKS, hooks_json('sh "$HOME/gu|ard.sh"')) == [(editor.uri("~/guard.sh"), 0)]
    world.write({MANIFEST: "{}", "plugins/p/.mcp.json": "{}"})
    assert await places(MANIFEST, '{"mcpServers": "./.m|cp.json"}') == [(editor.uri("plugins/p/.mcp.json"), 0)]
    assert await places(MARKETPLACE, '{"plugins": [{"source": "./plug|ins/p"}]}') == [(editor.uri(MANIFEST), 0)]


def test_each_description_is_of_a_key_that_exists():
    def patterns(key):
        yield key.pattern
        inner = key.at((0,), {}) if key.schema.items else key.at(("*",), {})
        for member in filter(None, (*key.members({}).values(), inner)):
            yield from patterns(member)

    release = releases_for(table_versions()[-1])[0]
    known = {}
    for one in (formats.CONFIG, formats.AGENT, formats.RULES, *formats.BY_NAME.values()):
        known.setdefault(one.name, set()).update(patterns(top_level(one, release)))
    described = catalogue.table("descriptions")
    assert {name: set(described[name]) - keys for name, keys in known.items()} == {name: set() for name in described}
