"""Setups that leave little between the model and the machine."""

import pytest

from tests.support import hooks_json, needs_posix, rule

CONFIG, HOOKS = "~/.codex/config.toml", "~/.codex/hooks.json"
FULL_ACCESS = 'sandbox_mode = "danger-full-access"\n'
NEVER = 'approval_policy = "never"\n'
UNGUARDED = ("unguarded-full-access", "error", "risk", '"danger-full-access"')


def summary(world, *arguments):
    return world.summary("--ignore", "uncovered-family", *arguments)


def test_full_access(world):
    world.write({CONFIG: FULL_ACCESS + NEVER})
    assert summary(world) == [UNGUARDED]
    world.write({CONFIG: FULL_ACCESS})
    assert summary(world) == [("unguarded-full-access", "warning", "risk", '"danger-full-access"')]
    world.write({CONFIG: NEVER})
    assert summary(world) == []


@pytest.mark.parametrize(
    ("hooks", "expected"),
    [
        (hooks_json("guard", onFailure="block"), []),
        (hooks_json("guard", onFailure="continue"), []),
        (hooks_json("guard"), [("guard-fails-open", "note", "risk", '"guard"')]),
        (hooks_json("guard", matcher="apply_patch"), [UNGUARDED]),
        (hooks_json("guard", event="PostToolUse"), [UNGUARDED]),
        (hooks_json("guard", **{"async": True}), [("guard-fails-open", "error", "risk", '"async"'), UNGUARDED]),
    ],
)
def test_full_access_behind_a_trusted_hook(world, hooks, expected):
    world.write({CONFIG: FULL_ACCESS + NEVER, HOOKS: hooks})
    world.trust_hooks()
    assert summary(world) == expected


@pytest.mark.parametrize(
    ("command", "state", "defect"),
    [("~/gone.sh", "", "it cannot run"), ("guard", "enabled = false\n", "it is disabled")],
)
def test_a_hook_that_is_no_guard(world, command, state, defect):
    world.write({CONFIG: FULL_ACCESS + NEVER, HOOKS: hooks_json(command)})
    world.trust_hooks()
    world.write({CONFIG: world.read(CONFIG) + state})
    (finding,) = world.findings(only="unguarded-full-access")
    assert finding["notes"] == [f"the PreToolUse hook does not guard: {defect}"]


def test_in_a_sandbox_on_failure_waits_for_audit(world):
    world.write({HOOKS: hooks_json("guard")})
    world.trust_hooks()
    assert summary(world) == []
    assert summary(world, "--audit") == [("guard-fails-open", "note", "risk", '"guard"')]
    assert summary(world, "--audit", "--codex-version", "0.144.6") == []


def test_an_async_hook_beside_a_guard_is_a_watcher(world):
    world.write({HOOKS: hooks_json("log", **{"async": True}), "/etc/codex/hooks.json": hooks_json("guard")})
    world.trust_hooks()
    assert summary(world) == []


@pytest.mark.parametrize(
    ("config", "place"), [(NEVER, '"never"'), ('approvals_reviewer = "auto_review"\n', '"auto_review"'), ("", None)]
)
def test_prompt_rules(world, config, place):
    world.write({CONFIG: config, "~/.codex/rules/a.rules": rule("prompt", "make", "deploy")})
    assert summary(world) == ([("prompt-not-asked", "note", "risk", place)] if place else [])


@pytest.mark.parametrize(
    ("root", "is_broad"),
    [
        *((root, True) for root in ("/", "~", "~/.codex", ".", "~/.codex/rules")),
        *((root, False) for root in ("/tmp", "~/.cache", "~/.codex/memories")),
    ],
)
@needs_posix("/tmp")
def test_writable_roots(world, root, is_broad):
    world.write({CONFIG: f'sandbox_mode = "workspace-write"\n[sandbox_workspace_write]\nwritable_roots = ["{root}"]\n'})
    expected = [("broad-writable-root", "error", "risk", f'"{root}"')] if is_broad else []
    assert world.summary(only="broad-writable-root") == expected
