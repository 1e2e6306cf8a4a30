"""What the sandbox lets commands write and reach, and what the requirements make of it."""

import sys

import pytest

from tests.support import TRUST, needs_posix, rule

CONFIG, PROJECT, RULES = "~/.codex/config.toml", ".codex/config.toml", "~/.codex/rules/a.rules"
REQUIREMENTS = "/etc/codex/requirements.toml"
WRITE, FULL = 'sandbox_mode = "workspace-write"\n', 'sandbox_mode = "danger-full-access"\n'
PROFILE = 'default_permissions = "own"\n[permissions.own]\nextends = ":workspace"\n'
BARE = 'default_permissions = "own"\n[permissions.own.filesystem]\n'
READER = PROFILE.replace(":workspace", ":read-only") + "[permissions.own.filesystem]\n"
ONLINE = WRITE + "sandbox_workspace_write.network_access = true\n"
DENY_HOST = 'network_rule(host="a.example.com", protocol="https", decision="deny")\n'

pytestmark = needs_posix("absolute paths in Linux settings")


def roots(*paths):
    return f"{WRITE}sandbox_workspace_write.writable_roots = {list(paths)}\n"


def pointed_at(world, check, *arguments):
    return [text for *_, text in world.summary(*arguments, only=check)]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (PROFILE + 'workspace_roots."~" = true', ['"~"']),
        (PROFILE + 'filesystem."~"."." = "write"', ['"."']),
        (PROFILE + 'filesystem.":root" = "write"', ['":root"']),
        (roots("{HOME}/link"), ["'{HOME}/link'"]),
        (PROFILE + 'workspace_roots."~" = false', []),
        (PROFILE.replace(":workspace", ":read-only") + 'workspace_roots."~" = true', []),
        (PROFILE + 'filesystem."~".".cache" = "write"', []),
    ],
)
def test_the_home_is_writable_however_it_is_named(world, config, expected):
    world.write({CONFIG: config})
    world.link("~/link", "~/")
    assert pointed_at(world, "broad-writable-root") == [world.fill(text) for text in expected]
    assert world.findings("--fix", "--unsafe-fixes", only="broad-writable-root") == []


def test_a_dot_in_a_project_opens_its_own_configuration(world):
    world.write({CONFIG: TRUST, PROJECT: roots(".")})
    assert pointed_at(world, "broad-writable-root", "--select", "broad-writable-root") == ["'.'"]


@pytest.mark.parametrize(
    ("config", "link", "expected"),
    [
        (WRITE, ".agents", [".agents"]),
        (WRITE, ".agents/skills", []),
        ('sandbox_mode = "read-only"', ".agents", []),
        (PROFILE + 'filesystem.":workspace_roots".".agents" = "write"', ".agents", []),
        (PROFILE + 'filesystem.":workspace_roots".secrets = "deny"', "secrets", ["secrets"]),
        (roots("{PROJECT}/cache"), "cache", ["'{PROJECT}/cache'"]),
        (roots("~/shared/a"), "cache", ["'~/shared/a'"]),
    ],
)
def test_what_breaks_the_sandbox_on_linux(world, config, link, expected):
    world.write({CONFIG: config, "~/shared/a": ""})
    world.link(link, "~/shared")
    assert pointed_at(world, "sandbox-cannot-start") == [world.fill(text) for text in expected]
    assert pointed_at(world, "sandbox-cannot-start", "--platform", "macos") == []


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("features.use_legacy_landlock = true", ["use_legacy_landlock"]),
        (FULL + "features.use_legacy_landlock = true", []),
        (roots("/dev/null"), ["'/dev/null'"]),
        (BARE + '":workspace_roots" = "write"', ["own"]),
        (BARE + '":minimal" = "read"\n":workspace_roots" = "write"', []),
        (READER + '":root" = "deny"', ['":root"']),
        (READER + '"/**/*.env" = "deny"', ['"/**/*.env"']),
        (READER + '"~/keys" = "deny"\n"~/keys/a" = "deny"', ['"~/keys/a"']),
        (READER + '"~/keys" = "deny"\n"~/keys/**" = "deny"', ['"~/keys/**"']),
        (READER + '"~/keys" = "deny"\n"~/**/a" = "deny"', ['"~/**/a"']),
        (READER + '"~/keys" = "deny"\n"~/**/*.pem" = "deny"', []),
        (READER + '"~/keys" = "deny"\n"~/**/a" = "deny"\nglob_scan_max_depth = 1', []),
        (READER + '"~/keys/**" = "deny"\n"~/keys/a" = "deny"', []),
        (READER + '"~/keys" = "deny"\n"~/keys/absent" = "deny"', []),
        (READER + '"~" = "write"\n"~/keys" = "deny"\n"~/keys/a" = "deny"', []),
    ],
)
def test_settings_that_break_the_sandbox_on_linux(world, config, expected):
    world.write({CONFIG: config, "~/keys/a": ""})
    assert pointed_at(world, "sandbox-cannot-start") == expected
    assert pointed_at(world, "sandbox-cannot-start", "--platform", "macos") == []


def test_a_required_denial_can_break_the_sandbox(world):
    world.write({CONFIG: WRITE, REQUIREMENTS: 'permissions.filesystem.deny_read = ["~/.ssh", "/**/*.env"]'})
    assert pointed_at(world, "sandbox-cannot-start") == ['"/**/*.env"']


def test_landlock_worked_in_older_releases(world):
    world.write({CONFIG: "features.use_legacy_landlock = true"})
    assert pointed_at(world, "sandbox-cannot-start", "--codex-version", "0.155") == []


@pytest.mark.skipif(sys.platform != "linux", reason="PATH is judged only for this machine's platform")
def test_a_profile_must_read_codex_itself(world, monkeypatch):
    package, config = "~/npm/node_modules/@openai/codex", BARE + '":minimal" = "read"\n'
    world.write({CONFIG: config, f"{package}/bin/codex.js": "#!/bin/sh\n", "~/wrapper/codex": "#!/bin/sh\n"})
    world.write({f"{package}/package.json": '{"name": "@openai/codex", "version": "0.177.4"}'})
    world.link("~/bin/codex", f"{package}/bin/codex.js")
    monkeypatch.setenv("PATH", str(world.path("~/wrapper")))
    assert world.findings(only="sandbox-cannot-start") == []
    monkeypatch.setenv("PATH", str(world.path("~/bin")))
    [finding] = world.findings(only="sandbox-cannot-start")
    assert "`~/npm/node_modules/@openai`" in finding["help"]
    world.write({CONFIG: config + '"~/npm/node_modules/@openai" = "read"'})
    assert world.findings(only="sandbox-cannot-start") == []


@pytest.mark.parametrize(
    ("config", "required", "is_reported"),
    [
        (ONLINE, "", True),
        (FULL + "features.network_proxy = true", "", True),
        (ONLINE + "features.network_proxy.enabled = true", "", False),
        (ONLINE, "experimental_network.enabled = true", False),
        (ONLINE, "network_proxy.enabled = true", False),
        (WRITE, "", False),
    ],
)
def test_a_network_rule_needs_the_proxy(world, config, required, is_reported):
    world.write({CONFIG: config, RULES: DENY_HOST, REQUIREMENTS: required})
    assert bool(world.findings(only="network-not-filtered")) == is_reported


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (roots("{PROJECT}"), ["'{PROJECT}'"]),
        (roots("{PROJECT}", "{PROJECT}/.git"), []),
        (PROFILE + 'filesystem."~/.ssh" = "deny"', ['"~/.ssh"']),
        (PROFILE + 'network.domains."a.example.com" = "allow"', ['"a.example.com"']),
    ],
)
def test_what_does_less_than_it_seems_to(world, config, expected):
    world.write({CONFIG: config, RULES: rule("allow", "make", "test"), ".git/HEAD": ""})
    assert pointed_at(world, "cancelled-setting") == [world.fill(text) for text in expected]


@pytest.mark.parametrize(
    ("config", "required", "sandbox", "at"),
    [
        (FULL, 'permissions.filesystem.deny_read = ["~/.ssh"]', "read-only", '"danger-full-access"'),
        (
            FULL,
            '[allowed_permission_profiles]\n":read-only" = true\n":workspace" = true',
            "workspace-write",
            "sandbox_mode",
        ),
        ('default_permissions = "team"', 'permissions.team.extends = ":workspace"', "workspace-write", None),
        (WRITE + "allow_login_shell = true", "allow_login_shell = false", "workspace-write", "allow_login_shell"),
    ],
)
def test_under_requirements(world, config, required, sandbox, at):
    world.write({CONFIG: config, REQUIREMENTS: required})
    assert world.run("status", "--format", "json").json["settings"]["sandbox"]["value"] == sandbox
    assert [(check, text) for check, *_, text in world.summary()] == [("overruled-setting", at)] * bool(at)


@pytest.mark.parametrize(
    ("identity", "is_allowed"),
    [
        ('command = "npx"', True),
        ('command = "node"', False),
        ('url = "npx"', False),
        ('command = { executable = "npx", args = [] }', False),
        ('command = { executable = "npx", args = [{ match = "prefix", value = "docs@" }] }', True),
        ('command = { executable = "npx", args = [{ match = "regex", expression = "docs" }] }', False),
        ('command = { executable = "npx", args = [{ match = "regex", expression = "docs@[0-9]" }] }', True),
    ],
)
def test_a_server_must_match_its_identity(world, identity, is_allowed):
    server = '[mcp_servers.docs]\ncommand = "npx"\nargs = ["docs@1"]'
    world.write({CONFIG: server, REQUIREMENTS: f"[mcp_servers.docs.identity]\n{identity}"})
    assert world.summary() == [("overruled-setting", "warning", "dropped", "docs")] * (not is_allowed)


@pytest.mark.parametrize(("pointer", "sandbox"), [({}, "read-only"), ({".git": "gitdir: bare.git"}, "workspace-write")])
def test_the_folder_around_a_bare_repository_lends_no_trust(world, monkeypatch, pointer, sandbox):
    worktree = {"bare.git/worktrees/w/gitdir": "{PROJECT}/w/.git", "w/.git": "gitdir: ../bare.git/worktrees/w"}
    world.write({CONFIG: TRUST, **worktree, **pointer})
    monkeypatch.chdir(world.path("w"))
    assert world.run("status", "--format", "json").json["settings"]["sandbox"]["value"] == sandbox


def test_a_projects_environment_must_be_toml(world):
    world.write({CONFIG: TRUST, ".codex/environments/environment.toml": "[setup]\nscript = npm ci\n"})
    assert [found[:3] for found in world.summary()] == [("syntax-error", "error", "dropped")]
    world.write({".codex/environments/environment.toml": '[setup]\nscript = "npm ci"\n'})
    assert world.summary(only="syntax-error") == world.summary(only="unknown-key") == []


@pytest.mark.parametrize(
    ("entry", "proxy", "effect"),
    [
        ('"*" = "deny"', "false", "fatal"),
        ('"https://a.example.com" = "allow"', "true", "fatal"),
        ('"https://a.example.com" = "allow"', "false", "ignored"),
        ('"*" = "allow"', "true", None),
        ('"**.example.com:443" = "deny"', "true", None),
    ],
)
def test_domain_patterns(world, entry, proxy, effect):
    world.write({CONFIG: f"features.network_proxy = {proxy}\n{PROFILE}network.enabled = true\nnetwork.domains.{entry}"})
    assert [found[2] for found in world.summary(only="invalid-permissions")] == [effect] * bool(effect)
