"""--fix, --unsafe-fixes and --diff."""

import errno
import os

import pytest
import tomli
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import AGENT, TRUST, hooks_json, rule

CONFIG, RULES, HOOKS = "~/.codex/config.toml", "~/.codex/rules/a.rules", "~/.codex/hooks.json"
SERVER = '[mcp_servers.a]\ncommand = "a"\n'

SAFE = {
    "moved with its comments": (
        CONFIG,
        f'# top\nmodel = "m"\n\n{SERVER}# why\nhide_agent_reasoning   =   true  # really\nargs = []\n',
        f'# top\nmodel = "m"\n# why\nhide_agent_reasoning   =   true  # really\n\n{SERVER}args = []\n',
    ),
    "moved below a schema comment": (CONFIG, f'#:schema x\n{SERVER}model = "m"', f'#:schema x\nmodel = "m"\n{SERVER}'),
    "moved, with a BOM and CRLF": (CONFIG, '\ufeff[tui]\r\nmodel = "m"\r\n', '\ufeffmodel = "m"\r\n[tui]\r\n'),
    "a narrower sandbox": (CONFIG, '[tui]\nsandbox_mode = "read-only"\n', 'sandbox_mode = "read-only"\n[tui]\n'),
    "a misspelt key": (CONFIG, 'modle = "m"\n', 'model = "m"\n'),
    "a removed setting": (CONFIG, 'disable_response_storage = true\nmodel = "m"\n', 'model = "m"\n'),
    "a retired dotted flag": (CONFIG, 'features.undo = true\nmodel = "m"\n', 'model = "m"\n'),
    "a deprecated name": (CONFIG, "[features]\ncodex_hooks = true\n", "[features]\nhooks = true\n"),
    "a quoted boolean": (CONFIG, 'hide_agent_reasoning = "true"\n', "hide_agent_reasoning = true\n"),
    "an agent's instructions": ("~/.codex/agents/a.toml", AGENT.replace("developer_", ""), AGENT),
    "a BOM in hooks": (HOOKS, "\ufeff{}", "{}"),
    "a schema key": (HOOKS, '{\n  "$schema": "x",\n  "hooks": {}\n}', '{\n  "hooks": {}\n}'),
    "a BOM in rules": (RULES, "\ufeff" + rule("prompt", "a"), rule("prompt", "a")),
    "two words": (RULES, rule("forbidden", "git push"), rule("forbidden", "git", "push")),
}
UNSAFE = {
    "a table renamed in every header": (
        CONFIG,
        'model = "m"\n[mcpServers.a]\ncommand = "a"\n[mcpServers.a.env]\nA = "1"\n[mcpServers.b]\ncommand = "b"\n',
        'model = "m"\n[mcp_servers.a]\ncommand = "a"\n[mcp_servers.a.env]\nA = "1"\n[mcp_servers.b]\ncommand = "b"\n',
    ),
    "a rename, then the move that it uncovers": (
        CONFIG,
        '[mcpServers.a]\ncommand = "a"\nmodel = "m"\n',
        f'model = "m"\n{SERVER}',
    ),
    "an identical table": (CONFIG, f"{SERVER}\n{SERVER}", f"{SERVER}\n"),
    "a Windows path": (
        CONFIG,
        '[mcp_servers.a]\ncommand = "C:\\Users\\x"\n',
        "[mcp_servers.a]\ncommand = 'C:\\Users\\x'\n",
    ),
    "a misspelt event": (HOOKS, hooks_json("a", event="preToolUse"), hooks_json("a")),
    "a placeholder": (RULES, rule("forbidden", "rm", "/Users/YOUR_USERNAME/x"), rule("forbidden", "rm", "{HOME}/x")),
    "a wider sandbox": (
        CONFIG,
        '[tui]\nsandbox_mode = "workspace-write"\n',
        'sandbox_mode = "workspace-write"\n[tui]\n',
    ),
    "approvals off": (CONFIG, 'approval-policy = "never"\n', 'approval_policy = "never"\n'),
    "an allow": (RULES, rule("allow", "git status"), rule("allow", "git", "status")),
    "a file of allows": (RULES, "\ufeff" + rule("allow", "a"), rule("allow", "a")),
}
NEVER = {
    "trust for a hook": '[hooks.state.k]\ntrustedHash = "sha256:0"\n',
    "trust for a project": '[project."/x"]\ntrust_level = "trusted"\n',
    "trust that a syntax error keeps from loading": '[projects."/x"]\ntrust_level = trusted\n',
    "a key that is already set": 'model = "a"\n[tui]\nmodel = "b"\n',
    "a rename that Codex would refuse": f'{SERVER}headers = {{ A = "1" }}\n',
    "tables that differ": f"{SERVER}{SERVER}args = []\n",
}


@pytest.mark.parametrize(("name", "before", "after"), SAFE.values(), ids=SAFE)
def test_safe(world, name, before, after):
    world.write({name: before})
    world.run("check", "--fix")
    assert world.read(name) == world.fill(after)


@pytest.mark.parametrize(("name", "before", "after"), UNSAFE.values(), ids=UNSAFE)
def test_unsafe_needs_its_option_and_says_why(world, name, before, after):
    world.write({name: before})
    assert "unsafe fix: " in world.run("check", "--fix").out
    assert world.read(name) == before
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.read(name) == world.fill(after)


@pytest.mark.parametrize("text", NEVER.values(), ids=NEVER)
def test_never(world, text):
    world.write({CONFIG: text})
    assert world.run("check", "--fix", "--unsafe-fixes").code == 1
    assert world.read(CONFIG) == text


def test_diff_writes_nothing(world):
    world.write({"~/.codex/config.toml": 'modle = "m"\n'})
    run = world.run("check", "--diff")
    assert (run.code, run.out.splitlines()[2:]) == (1, ["@@ -1,1 +1,1 @@", '-modle = "m"', '+model = "m"'])
    assert world.read(CONFIG) == 'modle = "m"\n'


def test_a_link_and_the_mode_stay(world):
    world.write({"~/dotfiles/config.toml": 'modle = "m"\n'})
    world.path("~/dotfiles/config.toml").chmod(0o640)
    world.link(CONFIG, "~/dotfiles/config.toml")
    assert world.run("check", "--fix").out.endswith("(1 fixed).\n")
    assert world.path(CONFIG).is_symlink()
    assert (world.read(CONFIG), world.path(CONFIG).stat().st_mode & 0o777) == ('model = "m"\n', 0o640)


def test_a_file_outside_the_project_is_not_rewritten(world):
    world.write({"~/elsewhere.toml": 'modle = "m"\n'})
    world.link(".codex/config.toml", "~/elsewhere.toml")
    world.run("check", ".", "--fix")
    assert world.read("~/elsewhere.toml") == 'modle = "m"\n'


@pytest.mark.parametrize(
    "obstacle", ["it is read-only", "No space left on device", "it changed after it was read", "hard link"]
)
def test_a_file_that_cannot_be_written_loses_nothing(world, monkeypatch, obstacle):
    world.write({CONFIG: 'modle = "m"\n', RULES: rule("forbidden", "git push")})
    expected, real_fsync = 'modle = "m"\n', os.fsync

    def fsync(handle):
        monkeypatch.setattr(os, "fsync", real_fsync)
        if "space" in obstacle:
            raise OSError(errno.ENOSPC, obstacle)
        world.write({CONFIG: expected})

    if "read-only" in obstacle:
        world.path(CONFIG).chmod(0o444)
    elif "link" in obstacle:
        os.link(world.path(CONFIG), world.root / "twin")
    else:
        expected += "# Codex wrote this meanwhile\n" if "changed" in obstacle else ""
        monkeypatch.setattr(os, "fsync", fsync)
    run = world.run("check", "--fix")
    assert (run.code, obstacle in run.err, world.read(CONFIG)) == (2, True, expected)
    assert world.read(RULES) == rule("forbidden", "git", "push")
    assert sorted(os.listdir(world.home)) == ["config.toml", "rules"]


def test_a_clone_cannot_have_the_home_fixed_by_linking_to_it(world):
    world.write({CONFIG: 'modle = "m"\n'})
    world.link(".codex", "~/.codex")
    assert "modle" not in world.run("check", ".", "--fix").out
    assert world.read(CONFIG) == 'modle = "m"\n'


def test_a_wider_sandbox_in_one_project_does_not_make_a_fix_to_the_home_safe(world):
    config = f'{TRUST}sandbox_mode = "workspace-write"\n'
    world.write({CONFIG: config, ".codex/config.toml": 'sandbox_mode = "danger-full-access"\n'})
    world.run("check", "--fix")
    assert world.read(CONFIG) == world.fill(config)


MISPLACED = {
    'model = "m"': ("model", "m"),
    'notify = [\n  "a", # first\n]': ("notify", ["a"]),
    "model_context_window=9 # big": ("model_context_window", 9),
}
SECTIONS = [
    "[tui]\nanimations = false",
    SERVER.strip(),
    '[mcp_servers.b]\ncommand = """\n# no comment\n"""',
    "[history]",
]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations([*MISPLACED, *SECTIONS, "# a remark", ""]), st.sampled_from(["\n", "\r\n"]))
def test_moves_converge_and_keep_every_line(world, blocks, newline):
    before = "".join(f"{block}\n" for block in blocks).replace("\n", newline)
    world.write({CONFIG: before})
    world.run("check", "--fix", "--unsafe-fixes")
    after = world.read(CONFIG)
    assert sorted(after.splitlines(keepends=True)) == sorted(before.splitlines(keepends=True))
    assert tomli.loads(after) == tomli.loads("\n".join(SECTIONS)) | dict(MISPLACED.values())
    assert world.run("check", "--diff").out == ""
