"""What Codex makes of requirements, servers, the sandbox, `.env`, environments and key bindings."""

import json
import os
import random

import pytest
import tomlkit

from codexlint.codex.config.access import sandbox_access
from codexlint.codex.config.requirements import requirements_schema
from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Setup
from codexlint.syntax.dotenv import parse_dotenv
from tests.real.driver import TRUSTED_PROJECT
from tests.real.test_config import ask, damage, fatal_findings, valid

CASES = int(os.environ.get("RUNTIME_CASES", "30"))
REQUIREMENTS = "etc/codex/requirements.toml"
# Codex goes online for the first two. The insides of the others have rules that are not modelled.
NOT_GENERATED = ("config_server", "gateway", "application", "otel", "browser_use")
BOTH = {":read-only": True, ":workspace": True}
LIMITS = [
    *({"allowed_permission_profiles": BOTH | more} for more in ({}, {"own": True}, {":danger-full-access": True})),
    {"allowed_permission_profiles": {":read-only": True}},
    {"allowed_permission_profiles": {":read-only": True}, "default_permissions": ":read-only"},
    *({"default_permissions": name} for name in (":workspace", "own")),
    {"permissions": {"own": {"extends": ":workspace"}}},
    {"permissions": {"filesystem": {"deny_read": ["~/.ssh"]}}},
    *({"allowed_sandbox_modes": modes} for modes in (["read-only"], ["read-only", "workspace-write"])),
    *(
        {"remote_sandbox_config": [{"hostname_patterns": [host], "allowed_sandbox_modes": ["read-only", mode]}]}
        for host, mode in (("*", "danger-full-access"), ("elsewhere", "workspace-write"))
    ),
    *({"allowed_approval_policies": [policy]} for policy in ("never", "on-request")),
    *({"allowed_model_providers": names} for names in (["openai"], ["own"], ["own", "openai"])),
    {"model_providers": {"own": {"name": "Own"}}},
    {"model_provider": "own"},
    {"allowed_login_methods": ["chatgpt"]},
]
WISHES = [
    *({"sandbox_mode": mode} for mode in ("read-only", "workspace-write", "danger-full-access")),
    *({"default_permissions": name} for name in (":read-only", ":danger-full-access", "own")),
    {"permissions": {"own": {"extends": ":read-only"}}},
    {"approval_policy": "never"},
    {"model_provider": "ollama"},
    {"forced_login_method": "api"},
]
MODES = {"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access"}
ENV_PIECES = ["a", "a", "a b", '"a b"', "'a'", "\\n", "\\q", "$HOME", "${HOME}", '"$HOME"', " # a", "#", " ", "=", "é"]
ENVIRONMENT_KEYS = [
    *({"url": url} for url in ("ws://127.0.0.1:9", "ws://127.0.0.1:9", "http://127.0.0.1:9")),
    *({"program": program} for program in ("true", "true", " ")),
    *({"id": name} for name in ("b", "local", "a b")),
    *({"args": []}, {"connect_timeout_sec": 1}, {"initialize_timeout_sec": -1}, {"nope": 1}),
]
LEAVES_MARK = '#!/bin/sh\n: > "$HOME/started"\n'
LAUNCHES = [
    *(f'command = "{program}"' for program in ("found", "own", "found -q", "../out/own", "./own", "~/own.sh")),
    *(f'command = "./own"\ncwd = "{folder}"' for folder in ("{ROOT}/out", "../out", "out", "~")),
    *(f'command = "{program}"\nenv.PATH = "{{ROOT}}/out"' for program in ("own", "found")),
    *(f'command = "sh"\nargs = ["{script}"]' for script in ("../user/own.sh", "~/own.sh", "own.sh", "sh")),
    *(f'command = "env"\nargs = ["A=1", "{program}"]' for program in ("found", "own", "found -q")),
]
PROFILE = 'default_permissions = "a"\n[permissions.a]\nextends = ":workspace"\nfilesystem.":slash_tmp" = "read"\n'
WRITABLE = [
    'sandbox_workspace_write.writable_roots = ["../out", "../link", "../project/.git"]',
    PROFILE + 'workspace_roots."../out" = true\nfilesystem.":workspace_roots".sub = "read"',
    PROFILE + 'filesystem."{ROOT}/out".sub = "write"\nfilesystem.":workspace_roots"."." = "read"',
]


def merged(dice, parts, most):
    return {key: value for part in dice.sample(parts, dice.randint(1, most)) for key, value in part.items()}


@pytest.mark.parametrize("seed", range(CASES * 2))
def test_requirements_from_the_key_table(codex, seed, monkeypatch):
    dice, schema = random.Random(seed), requirements_schema(releases_for(codex.version)[0])
    name = dice.choice(sorted(schema.keys.keys() - NOT_GENERATED))
    required = {name: valid(schema.keys[name], dice)}
    if dice.random() < 0.6:
        damage(required, dice)
    tree = codex.tree({REQUIREMENTS: tomlkit.dumps(required), "out/a.md": "Text.\n"})
    ours, theirs = fatal_findings(tree, codex.version, monkeypatch), codex.startup_error(tree)
    assert bool(ours) == bool(theirs), (required, ours, theirs)


@pytest.mark.parametrize("seed", range(CASES))
def test_the_sandbox_and_approvals_under_requirements(codex, seed, monkeypatch):
    dice = random.Random(seed)
    required, config = merged(dice, LIMITS, 3), merged(dice, WISHES, 2)
    tree = codex.tree(
        {REQUIREMENTS: tomlkit.dumps(required), "home/config.toml": tomlkit.dumps(config) + TRUSTED_PROJECT}
    )
    ours, theirs = ask(tree, codex.version, monkeypatch, "status"), codex.startup_error(tree)
    assert ours["starts"] == (theirs is None), (required, config, theirs)
    if theirs is None:
        # With no instructions to read, Codex starts no sandbox.
        with codex.app_server(tree, "-c", "project_doc_max_bytes=0") as server:
            thread = server.call("thread/start", ephemeral=True, environments=[])["result"]
        settings = [ours["settings"][name]["value"] for name in ("sandbox", "approval")]
        assert settings == [MODES[thread["sandbox"]["type"]], thread["approvalPolicy"]], (required, config)


@pytest.mark.parametrize("seed", range(CASES // 10))
def test_the_lines_that_an_env_file_keeps(codex, seed):
    dice = random.Random(seed)
    lines = [
        f"{dice.choice(['', '', 'export ', ' ', '# '])}MARK_{number}{dice.choice(['=', '=', ' = ', ':'])}"
        + "".join(dice.choices(ENV_PIECES, k=dice.randint(0, 3)))
        + dice.choices(["", "'", '"', "  # it's"], [60, 1, 1, 1])[0]
        for number in range(40)
    ]
    text = dice.choice(["", "\ufeff"]) + dice.choice(["\n", "\r\n"]).join(lines)
    ours = {line.name for line in parse_dotenv(".env", text.encode()) if not line.fault}
    assert ours == marks_from_env_file(codex, text), text


def test_a_lone_carriage_return_ends_no_line_of_an_env_file(codex):
    assert marks_from_env_file(codex, "MARK_1=a\rMARK_2=b\r") == {"MARK_1"}


def marks_from_env_file(codex, text):
    script = '#!/bin/sh\nenv -0 | cut -z -d= -f1 | tr "\\0" " " > "$HOME/names"\n'
    names = [f"MARK_{number}" for number in range(40)]
    config = f'[mcp_servers.a]\ncommand = "note"\nrequired = true\nenv_vars = {json.dumps(names)}'
    tree = codex.tree({"home/.env": text, "home/config.toml": config, "bin/note": script})
    codex.warnings(tree)
    return set((tree / "user/names").read_text().split()) & set(names)


@pytest.mark.parametrize("seed", range(CASES // 2))
def test_environments(codex, seed, monkeypatch):
    dice = random.Random(seed)
    environments = [{"id": "a", **merged(dice, ENVIRONMENT_KEYS, 2)} for _ in range(dice.choice([0, 1, 1, 1, 2]))]
    options = [{}, {}, {"include_local": False}, *({"default": name} for name in ("a", "local", "None"))]
    text = tomlkit.dumps({**merged(dice, options, 2), "environments": environments})
    tree = codex.tree({"home/environments.toml": text})
    with codex.app_server(tree) as server:
        theirs = server.call("config/read").get("error")
    assert bool(fatal_findings(tree, codex.version, monkeypatch)) == bool(theirs), (text, theirs)


@pytest.mark.parametrize("seed", range(CASES))
def test_a_clash_of_key_bindings_stops_the_cli(codex, seed, monkeypatch):
    """Codex finds some clashes that are not modelled, so this holds one way only."""
    dice, keymap = random.Random(seed), {}
    contexts = releases_for(codex.version)[0].table.root.keys["tui"].keys["keymap"].keys
    key = dice.choice(["f9", "ctrl-shift-x", f"ctrl-{dice.choice('abcdgjlmortuvy')}", f"alt-{dice.choice('bfrz')}"])
    for context in dice.choices([*contexts, *["global", "chat", "composer", "editor"] * 3], k=dice.randint(1, 2)):
        keymap.setdefault(context, {})[dice.choice(sorted(contexts[context].keys))] = key
    tree = codex.tree({"home/config.toml": tomlkit.dumps({"tui": {"keymap": keymap}})})
    assert not fatal_findings(tree, codex.version, monkeypatch) or codex.interactive_error(tree), keymap


@pytest.mark.parametrize("settings", LAUNCHES)
def test_a_required_server_stops_codex_exactly_when_it_cannot_start(codex, settings, monkeypatch):
    config = f"[mcp_servers.a]\nrequired = true\n{settings}"
    tree = codex.tree(
        {"home/config.toml": config, **dict.fromkeys(("bin/found", "out/own", "user/own.sh"), LEAVES_MARK)}
    )
    codex.warnings(tree)
    monkeypatch.setenv("PATH", f"{tree}/bin:/usr/bin:/bin")
    assert bool(fatal_findings(tree, codex.version, monkeypatch)) != (tree / "user/started").exists()


@pytest.mark.parametrize("settings", WRITABLE)
def test_where_commands_may_write(codex, settings):
    folders = ("project", "project/.git", "project/.codex", "project/sub", "out", "out/.git", "out/sub", "user")
    files = {"home/config.toml": f"{settings}\n{TRUSTED_PROJECT}", **{f"{folder}/": "" for folder in folders}}
    tree = codex.tree(files, {"link": "{ROOT}/user"})
    script = "; ".join(f"touch {tree}/{folder}/mark" for folder in folders)
    codex.turn(tree, [("exec_command", {"cmd": script, "login": False})], model="mock", approvalPolicy="never")
    invocation = Invocation(str(tree / "user"), str(tree / "home"), str(tree / "etc/codex"), str(tree / "project"))
    access = sandbox_access(Setup(invocation, releases_for(codex.version)[0], Disk()))
    ours = [folder for folder in folders if access.at(str(tree / folder)).access == "write"]
    assert ours == [folder for folder in folders if (tree / folder / "mark").exists()]


@pytest.mark.parametrize("seed", range(CASES // 2))
def test_which_profiles_break_the_sandbox(codex, seed, monkeypatch):
    dice = random.Random(seed)
    globs = ["~/a/*", "~/**/file", "~/*/*.pem"]
    paths = dice.sample(["~", "~/a", "~/a/file", *globs, "~/absent", "{ROOT}/project/a", "{ROOT}/project/a/file"], 3)
    entries = {path: "deny" if "*" in path else dice.choice(["deny", "deny", "read", "write"]) for path in paths}
    entries[":slash_tmp"] = "read"  # the sandbox makes folders in each writable one, and other tests live there
    profile = {"extends": dice.choice([":read-only", ":workspace"]), "filesystem": entries}
    config = tomlkit.dumps({"default_permissions": "own", "permissions": {"own": profile}})
    tree = codex.tree({"home/config.toml": config, "user/a/file": "", "project/a/file": ""})
    checks = {finding["check"] for finding in ask(tree, codex.version, monkeypatch, "check")["findings"]}
    turn = codex.turn(tree, [("exec_command", {"cmd": "echo started"})], model="mock-model")
    assert ("sandbox-cannot-start" in checks) == ("started" not in "".join(turn.outputs)), (config, turn.error)


@pytest.mark.parametrize("action", ["submit", "queue", "history_search_previous"])
def test_which_of_the_composers_actions_shadow_the_editor(codex, action, monkeypatch):
    tree = codex.tree({"home/config.toml": f'tui.keymap.composer.{action} = "ctrl-j"'})
    checks = {finding["check"] for finding in ask(tree, codex.version, monkeypatch, "check")["findings"]}
    assert ("key-binding-clash" in checks) == bool(codex.interactive_error(tree))


@pytest.mark.parametrize(
    "policy",
    [
        *({"inherit": inherit} for inherit in ("core", "none")),
        *({"exclude": [pattern]} for pattern in ("*pat*", "*_PAT")),
        {"exclude": ["PATH"], "set": {"PATH": "/bin"}},
        {"include_only": ["HOME"], "set": {"PATH": "/bin"}},
        {"filters": {"HOME": "include", "P*": "include"}},
    ],
    ids=str,
)
def test_which_policies_leave_commands_without_path(codex, policy, monkeypatch):
    given = {"HOME": "{ROOT}/user", **policy.get("set", {})}  # or the shell would read the real user's start-up files
    tree = codex.tree({"home/config.toml": tomlkit.dumps({"shell_environment_policy": policy | {"set": given}})})
    checks = {finding["check"] for finding in ask(tree, codex.version, monkeypatch, "check")["findings"]}
    turn = codex.turn(tree, [("exec_command", {"cmd": "ls -d /"})], model="mock-model")
    assert ("path-not-passed" in checks) == ("ls: command not found" in turn.outputs[0])
