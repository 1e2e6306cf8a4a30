"""`codexlint config`: each setting in force, its origin, and what it overrides."""

from pathlib import Path

import pytest

from tests.support import TRUST

HOME, PROJECT = "~/.codex/config.toml", ".codex/config.toml"


def settings(world, *arguments):
    return {one["key"]: one for one in world.run("config", "--format", "json", *arguments).json["settings"]}


def origin(setting):
    return setting["value"], setting["path"] and Path(setting["path"]), setting["line"]


def test_the_winner_and_what_it_overrides(world):
    world.write({HOME: 'model = "a"\n' + TRUST, "~/.codex/p.config.toml": 'model = "b"', PROJECT: '\nmodel = "c"'})
    [setting] = settings(world, "model", "--profile", "p").values()
    assert origin(setting) == ("c", world.path(PROJECT), 2)
    assert [lost["value"] for lost in setting["overridden"]] == ["b", "a"]
    rows = [row.split() for row in world.run("config", "model").out.splitlines()]
    assert [row[:-1] for row in rows] == [["model", "=", '"c"'], ["overrides", '"a"']]


def test_a_table_is_merged_key_by_key(world):
    world.write({HOME: '[mcp_servers."a.b"]\ncommand = "sh"\n' + TRUST, PROJECT: '[mcp_servers."a.b"]\nargs = ["x"]'})
    assert {key: origin(one) for key, one in settings(world, 'mcp_servers."a.b"').items()} == {
        'mcp_servers."a.b".command': ("sh", world.path(HOME), 2),
        'mcp_servers."a.b".args': (["x"], world.path(PROJECT), 2),
    }


def test_codex_own_command_line_has_no_file(world):
    world.write({HOME: 'model = "a"'})
    setting = settings(world, "model", "--codex-args", "-m", "b")["model"]
    assert (origin(setting), origin(setting["overridden"][0])) == (("b", None, None), ("a", world.path(HOME), 1))


@pytest.mark.parametrize(
    ("key", "value"), [("approval_policy", "on-request"), ("features.hooks", True), ("notify", None)]
)
def test_a_key_that_is_not_set(world, key, value):
    assert origin(settings(world, key)[key]) == (value, None, None)


def test_requirements_win(world):
    world.write(
        {
            HOME: 'approval_policy = "never"',
            "/etc/codex/requirements.toml": 'allowed_approval_policies = ["on-request"]',
        }
    )
    setting = settings(world, "approval_policy")["approval_policy"]
    assert origin(setting) == ("on-request", world.path("/etc/codex/requirements.toml"), 1)
    assert [lost["value"] for lost in setting["overridden"]] == ["never"]


@pytest.mark.parametrize(("home", "key"), [(TRUST, "model_provider"), (TRUST, "modle"), ("", "review_model")])
def test_what_codex_ignores_is_not_in_force(world, home, key):
    world.write({HOME: home, PROJECT: f'{key} = "openai"'})
    setting = settings(world)[key]
    assert (setting["value"], [one["value"] for one in setting["ignored"]]) == (None, ["openai"])


def test_no_default_is_given_for_a_file_that_was_not_read(world):
    world.write({HOME: "#" * 2**21})
    run = world.run("config", "sandbox_mode")
    assert (run.code, run.out) == (1, "sandbox_mode is unknown\n")


def test_a_misspelt_key(world):
    run = world.run("config", "sandbox_mod")
    assert (run.code, "did you mean `sandbox_mode`" in run.err) == (2, True)


def test_nothing_is_quoted_from_outside_the_project(world):
    world.write({HOME: TRUST, "~/other.toml": 'private_name = 1\nmodel = "private-words"'})
    world.link(PROJECT, "~/other.toml")
    assert "private" not in world.run("config").out
