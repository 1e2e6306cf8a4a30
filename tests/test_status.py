"""`codexlint status`, and the text report."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.support import AGENT, TRUST, hooks_json, rule

CONFIG = "~/.codex/config.toml"


def test_one_screen(world):
    world.write(
        {
            CONFIG: 'approval_policy = "never"\n',
            "~/.codex/agents/a.toml": f'{AGENT}sandbox_mode = "danger-full-access"\n',
            "~/.codex/hooks.json": hooks_json("guard"),
            "~/.codex/rules/a.rules": rule("prompt", "git") + rule("forbidden", "rm", "-rf") + rule("allow", "helm"),
            ".codex/config.toml": '[mcp_servers.docs]\ncommand = "docs"\n',
        }
    )
    world.trust_hooks()
    screen = world.run("status").out.splitlines()
    assert screen[:20] == [
        "Codex 0.177.4 will start",
        "",
        "Layers     home     ~/.codex",
        "           project  .codex  off: the project is not trusted",
        "Sandbox    read-only           Codex's default",
        "Approvals  never               ~/.codex/config.toml:1",
        "Model      gpt-6.3-astra       Codex's default",
        "Agents     helper gpt-6.3-astra, read-only (not danger-full-access)",
        "Hooks      trusted   PreToolUse guard",
        "Project    the MCP server `docs` runs `docs` outside the sandbox",
        "             .codex/config.toml:2",
        "Rules      1 forbidden, 1 prompt, 1 allow; with approvals off, prompts refuse",
        "",
        "partly    recursive deletion        open      container and volume pruning",
        "partly    deleting root or home     open      infrastructure destruction",
        "asked     discarding Git work       allowed   Kubernetes deletion",
        "partly    rewriting history         open      database drops",
        "asked     force and delete pushes   open      bulk cloud deletion",
        "open      recursive chmod and chown open      publishing and repository deletion",
        "open      disks and raw devices",
    ]
    assert max(map(len, screen)) <= 80


def test_the_setting_that_wins(world):
    world.write({CONFIG: f'model = "a"\n{TRUST}', ".codex/config.toml": '\nmodel = "b"\n'})
    settings = world.run("status", "--format", "json").json["settings"]
    assert settings["model"] == {"value": "b", "path": str(world.project / ".codex/config.toml"), "line": 2}
    assert settings["sandbox"] == {"value": "workspace-write", "path": None, "line": None}


def test_servers_plugins_and_skills(world):
    plugin = "~/.codex/plugins/cache/shop/kit/1.0.0"
    servers = '[mcp_servers.on]\ncommand = "a"\n[mcp_servers.off]\ncommand = "a"\nenabled = false\n'
    world.write(
        {
            CONFIG: servers + '[plugins."kit@shop"]',
            f"{plugin}/.codex-plugin/plugin.json": '{"name": "kit"}',
            f"{plugin}/.mcp.json": '{"mcpServers": {"brought": {"command": "a"}}}',
            "~/.codex/skills/tidy/SKILL.md": "---\ndescription: Tidies.\n---\n",
        }
    )
    rows = world.run("status").out.splitlines()
    assert {"Servers    on and brought", "Plugins    kit@shop", "Skills     tidy"} <= set(rows)


def test_no_default_is_given_for_a_file_that_was_not_read(world):
    world.write({CONFIG: "#" * 2**21})
    run = world.run("status", "--format", "json")
    assert (run.code, run.json["starts"], run.json["settings"]["sandbox"]["value"]) == (1, None, "unknown")
    assert "read-only" not in world.run("status").out


def test_it_counts_what_check_shows(world):
    world.write({CONFIG: 'modle = "m" # codexlint: ignore[unknown-key]\nzzz = 1\n'})
    assert "This setup has 1 warning:" in world.run("status").out


def test_a_setup_that_will_not_start(world):
    world.write({CONFIG: "model = 5"})
    run = world.run("status")
    assert (run.code, run.out.splitlines()[0]) == (1, "Codex 0.177.4 will not start")


def test_one_broken_file_opens_every_family(world):
    world.write({"~/.codex/rules/a.rules": rule("forbidden", "git"), "~/.codex/rules/b.rules": "("})
    assert set(world.run("status", "--format", "json").json["families"].values()) == {"open"}
    assert "all lost: Codex refuses ~/.codex/rules/b.rules:1" in world.run("status").out


def test_an_allow_that_gets_past_the_rules(world):
    world.write({"~/.codex/rules/a.rules": rule("forbidden", "rm") + rule("allow", "env")})
    assert "forbidden" not in world.run("status", "--format", "json").json["families"].values()
    assert "The allow for `env` at ~/.codex/rules/a.rules:2" in world.run("status").out


def test_a_linked_rules_file_is_named_as_unread(world):
    world.write({"~/dotfiles/a.rules": rule("forbidden", "git")})
    world.link("~/.codex/rules/a.rules", "~/dotfiles/a.rules")
    assert "Rules      none (Codex never reads 1 rules file)" in world.run("status").out


@pytest.mark.skipif(sys.platform != "linux", reason="uses a copy of `sleep` as a stand-in for Codex")
def test_files_changed_since_a_running_codex_started(world):
    world.write({CONFIG: "", "~/.codex/rules/a.rules": ""})
    os.utime(world.path(CONFIG), (0, 0))
    os.utime(world.path("~/.codex/rules/a.rules"), (time.time() + 60,) * 2)
    assert world.run("status", "--format", "json").json["changed_since_start"] is None
    with subprocess.Popen([shutil.copy(shutil.which("sleep"), world.root / "codex"), "60"]) as running:
        try:
            assert "Restart Codex: ~/.codex/rules/a.rules changed after it started." in world.run("status").out
        finally:
            running.kill()


def test_a_finding_in_the_text_report(world):
    world.write({CONFIG: '[mcp_servers."日本"]\ncommand = "a"\nenv = { "日本" = 1 }\n'})
    assert world.run("check", "--select", "invalid-value").out.splitlines()[1:4] == [
        " --> ~/.codex/config.toml:3:16",
        '3 | env = { "日本" = 1 }',
        "  |                  ^",
    ]


@pytest.mark.parametrize(
    ("variables", "is_coloured"), [([], False), (["FORCE_COLOR"], True), (["FORCE_COLOR", "NO_COLOR"], False)]
)
def test_colour(world, monkeypatch, variables, is_coloured):
    monkeypatch.setenv("TERM", "xterm")
    for name in variables:
        monkeypatch.setenv(name, "1")
    assert ("\x1b[" in world.run("check").out) == is_coloured


def test_what_a_template_will_set_is_unknown(world):
    world.write({"dot_codex/config.toml.tmpl": 'sandbox_mode = "danger-full-access"'})
    run = world.run("status", ".", "--format", "json")
    assert (run.code, run.json["starts"], run.json["settings"]["sandbox"]["value"]) == (1, None, "unknown")


def test_it_fits_a_narrow_terminal(world, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "NO_COLOR": "1", "COLUMNS": "60"}.items():
        monkeypatch.setenv(name, value)
    assert max(map(len, world.run("status").out.splitlines())) <= 60
