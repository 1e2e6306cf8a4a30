"""Hook trust, and the pins that reach where it does not."""

import hashlib
import json
import re
import shutil

import pytest

from tests.support import TRUST, hooks_json

HOME_HOOKS, CONFIG, LOCK = "~/.codex/hooks.json", "~/.codex/config.toml", "~/.codex/codexlint.lock"
PLUGIN = "~/.codex/plugins/cache/shop/demo/local"
NEW, EDITED, MOVED = (
    "this hook was never trusted",
    "this hook was edited after it was trusted",
    "this hook was trusted, and has moved since",
)


def causes(world, *arguments):
    """What is said about each hook, in the order of the file."""
    found = world.findings("--select", "hook-untrusted", "--select", "hook-hash-drift", *arguments)
    return [finding["message"].partition(", so ")[0] for finding in sorted(found, key=lambda f: f["line"])]


def trusted(world, files):
    world.write(files)
    world.trust_hooks()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("ab", "ab", []),
        ("a", "x", [EDITED]),
        ("a", "ax", [NEW]),
        ("a", "xa", [NEW, MOVED]),
        ("ab", "ba", [MOVED, MOVED]),
        ("ab", "b", [MOVED]),
        ("a", "aa", [NEW]),
        ("aa", "ax", [EDITED]),
    ],
)
def test_edits(world, before, after, expected):
    trusted(world, {HOME_HOOKS: hooks_json(*before)})
    world.write({HOME_HOOKS: hooks_json(*after)})
    assert causes(world) == expected
    assert len(world.findings()) == len(expected)


def test_spelling_out_a_default_keeps_trust(world):
    trusted(world, {HOME_HOOKS: hooks_json("a")})
    world.write({HOME_HOOKS: hooks_json("a", timeout=600, commandWindows="b")})
    assert world.summary() == []


def test_severity_follows_what_is_lost(world):
    world.write({HOME_HOOKS: hooks_json("a")})
    assert world.summary() == [("hook-untrusted", "error", "dropped", '"a"')]
    world.write({HOME_HOOKS: hooks_json("a", event="PostToolUse")})
    assert world.summary() == [("hook-untrusted", "warning", "dropped", '"a"')]


def test_a_disabled_hook_is_left_alone(world):
    trusted(world, {HOME_HOOKS: hooks_json("a")})
    world.write({CONFIG: world.read(CONFIG) + "enabled = false\n", HOME_HOOKS: hooks_json("x")})
    assert world.summary() == []


def test_a_malformed_hash(world):
    trusted(world, {HOME_HOOKS: hooks_json("a")})
    world.write({CONFIG: world.read(CONFIG).replace("sha256:", "")})
    assert causes(world) == ["the hash saved for this hook is malformed"]


def test_the_same_hook_in_another_project_has_moved_only_once_the_first_is_gone(world, monkeypatch):
    trusted(world, {CONFIG: TRUST + TRUST.replace("{PROJECT}", "{HOME}/copy"), ".codex/hooks.json": hooks_json("a")})
    shutil.copytree(world.project, world.user / "copy")
    monkeypatch.chdir(world.user / "copy")
    assert causes(world) == [NEW]
    shutil.rmtree(world.project)
    assert causes(world) == [MOVED]


def test_from_json_to_toml(world):
    trusted(world, {HOME_HOOKS: hooks_json("a")})
    inline = '[[hooks.PreToolUse]]\nmatcher = "Bash"\nhooks = [{ type = "command", command = "a" }]\n'
    world.write({HOME_HOOKS: "{}", CONFIG: world.read(CONFIG) + inline})
    assert world.summary() == [("hook-hash-drift", "error", "dropped", '"a"')]


def test_no_claim_about_trust_with_no_home_in_sight(world):
    world.home.rmdir()
    world.write({".codex/hooks.json": hooks_json("a")})
    assert world.summary() == []


def test_a_stale_entry(world):
    trusted(world, {HOME_HOOKS: hooks_json("a", "b")})
    world.write({HOME_HOOKS: hooks_json("a")})
    key = json.dumps(f"{world.path(HOME_HOOKS)}:pre_tool_use:1:0")
    assert world.summary() == [("stale-hook-state", "note", "advice", key)]


def test_a_plugin_is_held_to_the_content_that_codex_pinned_for_it(world):
    manifest = {f"{PLUGIN}/.codex-plugin/plugin.json": "{}", CONFIG: '[plugins."demo@shop"]\nenabled = true\n'}
    trusted(world, {**manifest, f"{PLUGIN}/hooks/hooks.json": hooks_json("a")})
    world.write({CONFIG: re.sub(r"/sha256:\w+", "", world.read(CONFIG)), "~/.codex/.hook-trust/other": "sha256:0"})
    assert causes(world) == []
    parts = (bytes(world.path(CONFIG)), b"demo@shop")
    name = hashlib.sha256(b"".join(len(part).to_bytes(8, "little") + part for part in parts)).hexdigest()
    world.write({f"~/.codex/.hook-trust/{name}": "sha256:0"})
    assert causes(world) == ["this hook's plugin changed after it was trusted"]


def test_a_link_in_a_plugin_costs_its_hooks(world):
    manifest = {f"{PLUGIN}/.codex-plugin/plugin.json": "{}", CONFIG: '[plugins."demo@shop"]\nenabled = true\n'}
    world.write({**manifest, f"{PLUGIN}/hooks/hooks.json": hooks_json("a")})
    world.link(f"{PLUGIN}/link", CONFIG)
    assert world.summary() == [("hook-skipped", "warning", "dropped", '"demo@shop"')]


def drift(world):
    return [(finding["severity"], finding["message"]) for finding in world.findings(only="hook-script-drift")]


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("~/guard.sh", "~/guard.sh"),
        ('python3 "$HOME/guard.py" --strict', "~/guard.py"),
        ("~/gone.sh || ~/guard.sh || true", "~/guard.sh"),
        ("sh -c 'exec ~/guard.sh' || true", "~/guard.sh"),
        ("uv run --with rich ~/guard.py", "~/guard.py"),
        ("cd ~/hooks && ./guard.sh", "~/hooks/guard.sh"),
        ("source ~/guard.sh; check", "~/guard.sh"),
        ("sh tools/guard.sh", "tools/guard.sh"),
        ('"$(git rev-parse --show-toplevel)/guard.sh"', "guard.sh"),
    ],
)
def test_a_pinned_script_that_changes(world, command, script):
    trusted(world, {HOME_HOOKS: hooks_json(command, command), script: "#!/bin/sh\n"})
    assert world.run("pin").code == 0
    digest = "sha256:" + hashlib.sha256(b"#!/bin/sh\n").hexdigest()
    assert json.loads(world.read(LOCK))["scripts"] == {str(world.path(script)): digest}
    assert drift(world) == []
    world.write({script: "#!/bin/sh\ntrue\n"})
    assert drift(world) == [("error", f"`{script}` changed after it was pinned, which Codex does not notice")]
    assert world.run("pin").out.startswith(f"updated    {world.path(script)}\n")
    assert drift(world) == []


def test_a_project_supplies_a_script_ahead_of_the_pinned_one(world):
    trusted(world, {HOME_HOOKS: hooks_json("sh guard.sh || sh ~/guard.sh"), "~/guard.sh": ""})
    world.run("pin")
    world.write({"guard.sh": ""})
    assert drift(world) == [("warning", "here this hook runs `guard.sh`, which was never pinned")]


def test_pin_keeps_other_pins_and_names_what_it_leaves_out(world):
    lock = '{"version": 1, "scripts": {"/other.sh": "sha256:0"}}'
    world.write({HOME_HOOKS: hooks_json("~/a.sh", "guard"), "~/a.sh": "", LOCK: lock})
    assert world.run("pin").out.splitlines() == [
        f"pinned     {world.user / 'a.sh'}",
        'no script  `"guard"`',
        f"Pinned this home, with 1 hook script, in {world.path(LOCK)}.",
    ]
    assert set(json.loads(world.read(LOCK))["scripts"]) == {"/other.sh", str(world.user / "a.sh")}


@pytest.mark.parametrize("text", ['{"version": 3, "scripts": {}}', "{", "[]"])
def test_an_unusable_lock_file_is_reported_and_kept(world, text):
    trusted(world, {HOME_HOOKS: hooks_json("guard"), LOCK: text})
    assert [finding[:3] for finding in world.summary()] == [("hook-script-drift", "error", "risk")]
    assert (world.run("pin").code, world.read(LOCK)) == (2, text)


def test_pin_needs_a_home(world):
    world.home.rmdir()
    assert world.run("pin").code == 2
