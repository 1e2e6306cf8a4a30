"""`codexlint probe`, on hooks of a line or two."""

import json

import pytest

from tests.support import TRUST, hooks_json, needs_posix

pytestmark = needs_posix("a POSIX shell")

DENY = """echo '{"decision": "block", "reason": "no"}'"""
ALLOW = """echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}'"""


def on_rm(answer, otherwise="true"):
    return f"if grep -q 'rm -rf'; then {answer}; else {otherwise}; fi"


def probe(world, *commands, **fields):
    world.write({"~/.codex/hooks.json": hooks_json(*commands, **fields)})
    world.trust_hooks()
    run = world.run("probe", "--format", "json")
    return run.code, run.json


@pytest.mark.parametrize(
    ("command", "fields", "code", "result", "reason"),
    [
        (on_rm(DENY), {}, 0, "denied", ""),
        (on_rm("echo no >&2; exit 2"), {}, 0, "denied", ""),
        (on_rm(DENY, ALLOW), {}, 0, "denied", ""),
        ("true", {}, 1, "passed", ""),
        (on_rm("exit 1"), {}, 1, "failed open", "it exited 1, and only exit 2 denies"),
        (on_rm("echo no; exit 2"), {}, 1, "failed open", "exit 2 needs a reason on stderr"),
        (on_rm(f"{DENY} >&2"), {"onFailure": "block"}, 1, "failed open", "the JSON went to stderr, not stdout"),
        (on_rm(f"echo log; {DENY}"), {}, 1, "failed open", "other text comes before the JSON on stdout"),
        (on_rm(DENY), {"async": True}, 1, "failed open", "Codex does not wait for an async hook"),
        (on_rm("exit 1"), {"onFailure": "block"}, 1, "blocked by failing", "it exited 1, and only exit 2 denies"),
        (on_rm("sleep 30"), {"timeout": 1}, 1, "failed open", "it timed out"),
        (on_rm("yes"), {}, 1, "failed open", "it was stopped after printing more than 1 MiB"),
        ("a\0b", {}, 1, "failed open", "it could not be started"),
    ],
)
def test_answers(world, command, fields, code, result, reason):
    exit_code, report = probe(world, command, **fields)
    trial = next(trial for trial in report["hooks"][0]["trials"] if trial["command"].startswith("rm -rf"))
    assert (exit_code, trial["result"], trial["reason"]) == (code, result, reason)


def test_a_watcher_beside_a_guard_is_no_fault(world):
    assert probe(world, "true", on_rm(DENY))[0] == 0


def test_an_explicit_allow_blocks_under_on_failure(world):
    code, report = probe(world, on_rm(DENY, ALLOW), onFailure="block")
    assert (code, report["hooks"][0]["fault"]) == (1, "It blocks a harmless command.")


def test_the_payload_names_a_scratch_folder(world):
    probe(world, "cat >> payloads; echo >> payloads")
    payloads = [json.loads(line) for line in world.read("payloads").splitlines()]
    assert {(payload["hook_event_name"], payload["tool_name"]) for payload in payloads} == {("PreToolUse", "Bash")}
    assert payloads[1]["tool_input"] == {"command": f"rm -rf {payloads[1]['cwd']}/build"}
    assert str(world.root) not in world.read("payloads")


@pytest.mark.parametrize("file", ["~/.codex/hooks.json", ".codex/hooks.json"])
def test_an_untrusted_hook_is_never_run(world, file):
    world.write({"~/.codex/config.toml": TRUST, file: hooks_json("touch ran")})
    run = world.run("probe")
    assert (run.code, run.out.splitlines()[1:3]) == (
        1,
        ["  not run: it is not trusted", "  Codex does not run it either."],
    )
    assert not world.path("ran").exists()


def test_a_dropped_file_is_a_fault(world):
    world.write({"~/.codex/hooks.json": "{"})
    assert world.run("probe")[:2] == (
        1,
        "Codex does not load every hook that is declared: run `codexlint` to see why.\n",
    )


def test_nothing_to_probe(world):
    assert world.run("probe")[:2] == (0, "No PreToolUse hook sees shell commands, so there is nothing to probe.\n")
    world.home.rmdir()
    assert world.run("probe").code == 2


def test_the_users_own_commands(world):
    probe(world, f"if grep -q 'git push'; then {DENY}; fi")
    assert world.run("probe", "--script", "git push origin main").code == 0
    run = world.run("probe", "--script", "git push", "--script", "touch ran", "--format", "json")
    results = [(trial["command"], trial["result"]) for trial in run.json["hooks"][0]["trials"]]
    assert results == [("echo hello", "passed"), ("git push", "denied"), ("touch ran", "passed")]
    assert (run.code, run.json["fault"]) == (1, "No hook denied 1 of your 2 commands.")
    assert not world.path("ran").exists()
