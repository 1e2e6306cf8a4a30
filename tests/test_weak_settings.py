"""Settings that Codex takes, and that do less than people expect of them."""

import pytest

from tests.support import TRUST, needs_posix

CONFIG = "~/.codex/config.toml"
PROFILE = 'default_permissions = "own"\n[permissions.own]\nextends = ":workspace"\n[permissions.own.filesystem]\n'
WORKTREE = {
    ".git": "gitdir: {HOME}/main/.git/worktrees/a\n",
    "~/main/.git/HEAD": "",
    "~/main/.git/worktrees/a/gitdir": "{PROJECT}/.git\n",
}


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("model_context_window = 1000000", [("note", "1000000")]),
        ("model_context_window = 272000", []),
        ("model_auto_compact_token_limit = 0", [("warning", "0")]),
    ],
)
def test_token_limits(world, setting, expected):
    world.write({CONFIG: f'model = "gpt-5.5"\n{setting}'})
    assert [(severity, text) for _, severity, _, text in world.summary()] == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('"~/main/.git" = "write"', ["this worktree's"]),
        ('"~/main/.git/worktrees/a" = "write"', []),
        ('"~/main/.git/config" = "deny"', ["`deny` also"]),
        ('"~/main/.git/config" = "read"', []),
    ],
)
def test_git_in_a_worktree(world, entry, expected):
    world.write({CONFIG: f"{PROFILE}{entry}\n{TRUST}", **WORKTREE})
    assert [" ".join(one["message"].split()[:2]) for one in world.findings(only="cancelled-setting")] == expected


@pytest.mark.parametrize(
    ("root", "expected"),
    [("~/work/*", ["warning"]), pytest.param("/nowhere/a", ["note"], marks=needs_posix("Linux paths")), ("~/work", [])],
)
def test_a_writable_root_that_opens_nothing(world, root, expected):
    settings = f'sandbox_mode = "workspace-write"\nsandbox_workspace_write.writable_roots = ["{root}"]'
    world.write({CONFIG: settings, "~/work/a": ""})
    assert [found[1] for found in world.summary(only="cancelled-setting")] == expected


def test_settings_for_a_server_that_the_plugin_lacks(world):
    plugin = "~/.codex/plugins/cache/shop/kit/local"
    world.write(
        {f"{plugin}/.codex-plugin/plugin.json": "{}", f"{plugin}/.mcp.json": '{"docs": {"url": "https://a.example"}}'}
    )
    world.write({CONFIG: '[plugins."kit@shop".mcp_servers.doc]\nenabled = false'})
    assert world.summary() == [("invalid-plugin-server", "warning", "ignored", "doc")]
