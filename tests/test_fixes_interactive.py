"""--fix --interactive."""

import io
import sys

import pytest

from tests.support import AGENT, hooks_json

CONFIG, HOOKS = "~/.codex/config.toml", "~/.codex/hooks.json"
READ_ONLY = f'{AGENT}sandbox_mode = "read-only"\n'
AGENTS = {f"~/.codex/agents/{name}.toml": READ_ONLY.replace("helper", name) for name in "ab"}


@pytest.fixture
def answer(world, monkeypatch):
    def run(check, *typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        return world.run("check", "--select", check, "--fix", "--interactive")

    return run


def test_it_shows_each_change_with_its_effect(world, answer):
    world.write({CONFIG: 'modle = "m"\napproval-policy = "never"\n'})
    out = answer("unknown-key", "y", "what?", "n").out
    assert world.read(CONFIG) == 'model = "m"\napproval-policy = "never"\n'
    assert all(part in out for part in ("(2/2)", '+approval_policy = "never"', "looser: ", "n - skip it"))


@pytest.mark.parametrize(
    ("typed", "left"), [("y", []), ("n", ["a", "b"]), ("sny", ["a"]), ("syq", ["b"]), ("sy", ["b"]), ("sa", [])]
)
def test_one_answer_for_a_cause_unless_it_is_split(world, answer, typed, left):
    world.write({CONFIG: 'sandbox_mode = "workspace-write"\n', **AGENTS})
    assert "this agent can still write" in answer("agent-sandbox-ignored", *typed).out
    assert [name[-6] for name in AGENTS if "sandbox_mode" in world.read(name)] == left


def test_another_fix(world, answer):
    world.write({CONFIG: 'sandbox_mode = "workspace-write"\n', **AGENTS})
    assert answer("agent-sandbox-ignored", "o", "y").code == 0
    assert all(world.read(name).endswith('"Help."\n\n[features]\nshell_tool = false\n') for name in AGENTS)


def test_ignoring_takes_a_reason(world, answer):
    world.write({CONFIG: "[tui]\n  zebra = 1\n"})
    assert answer("unknown-key", "i", "", "for  my fork").code == 0
    assert world.read(CONFIG) == "[tui]\n  # codexlint: ignore[unknown-key] for my fork\n  zebra = 1\n"


def test_where_no_comment_can_stand_it_is_ignored_in_the_settings(world, answer):
    world.write({HOOKS: (hooks := hooks_json("a", zebra=1))})
    assert answer("unknown-key", "i", "for my fork").code == 0
    assert world.read(HOOKS) == hooks
    assert world.read("~/.codex/codexlint.toml") == '[ignore-paths]\n"hooks.json" = ["unknown-key"]  # for my fork\n'


def test_an_untrusted_projects_ignores_would_not_count(world, answer):
    world.write({".codex/config.toml": "zebra = 1\n"})
    assert "[y,n,q,?]" in answer("unknown-key", "q").out
