"""The same config, checked for releases with a key table, between two tables, and beyond them all."""

import pytest

CONFIG = "~/.codex/config.toml"


def verdicts(world, version):
    return [finding[:3] for finding in world.summary("--codex-version", version)]


@pytest.mark.parametrize(
    ("config", "version", "expected"),
    [
        ('approval_policy = "untrusted"', "0.148.0", None),
        ('approval_policy = "untrusted"', "0.149.0", ("invalid-value", "error", "fatal")),
        ("[agents]\nenabled = false", "0.144.6", ("invalid-value", "error", "fatal")),
        ("[agents]\nenabled = false", "0.145.0", None),
        ("[features]\nmulti_agent = true", "0.144.6", None),
        ("[features]\nmulti_agent = true", "0.177.4", ("deprecated-setting", "note", "advice")),
        ("model_supports_reasoning_summaries = true", "0.144.6", None),
        ("model_supports_reasoning_summaries = true", "0.177.4", ("removed-setting", "warning", "ignored")),
        ("model_post_turn_compact_threshold_percent = 101", "0.144.6", ("unknown-key", "warning", "ignored")),
        ("model_post_turn_compact_threshold_percent = 101", "0.177.4", ("invalid-value", "error", "fatal")),
    ],
)
def test_each_release_has_its_own_verdict(world, config, version, expected):
    world.write({CONFIG: config})
    assert verdicts(world, version) == ([expected] if expected else [])


def test_a_key_of_a_later_release_names_it(world):
    world.write({CONFIG: "[features]\nuse_xaa = false"})
    (finding,) = world.findings("--codex-version", "0.144.6")
    assert finding["help"] == "Codex 0.156.1 knows it: upgrade, or delete it"


def test_between_two_tables_what_they_dispute_is_a_note(world):
    world.write({CONFIG: '[mcp_servers.a]\nurl = "https://a.example"\noauth = { client_secret = "a" }'})
    found = {version: verdicts(world, version) for version in ("0.156.1", "0.160.0", "0.163.0")}
    assert found == {
        "0.156.1": [("unknown-key", "warning", "ignored")],
        "0.160.0": [("invalid-mcp-server", "note", "advice")],
        "0.163.0": [("invalid-mcp-server", "error", "fatal")],
    }


def test_between_two_tables_what_they_agree_on_stands(world):
    world.write({CONFIG: "model = 1\nzzz = 1"})
    assert verdicts(world, "0.160.0") == [("invalid-value", "error", "fatal"), ("unknown-key", "warning", "ignored")]


@pytest.mark.parametrize(
    ("config", "check"),
    [
        ("zzz = 1", "unknown-key"),
        ("[features]\nzzz = true", "unknown-feature"),
        ('sandbox_mode = "new-mode"', "invalid-value"),
        ('model_reasoning_budget = "low"', "unknown-key"),
        ("[features]\nmulti_agent_v9 = true", "unknown-feature"),
        ("include_environment_context_zone = true", "unknown-key"),
        ("[agents]\nzebra_limit = 3", "invalid-value"),
    ],
)
def test_in_an_unknown_release_a_name_that_may_be_new_is_a_note(world, config, check):
    world.write({CONFIG: config})
    assert verdicts(world, "0.999.0") == [(check, "note", "advice")]


@pytest.mark.parametrize(
    "config",
    [
        "model = 5",
        'sandbox_mod = "read-only"',
        'sandbox_mode = "read_only"',
        "[features]\nmemores = true",
        '[features]\nmodel_verbosity = "low"',
        "[[hooks.PreTooluse]]",
        "[mcp_servers.a]",
        'model_provider = "gateway"',
        'profile = "a"',
        "disable_response_storage = true",
    ],
)
def test_an_unknown_release_disarms_nothing_else(world, config):
    world.write({CONFIG: config})
    assert verdicts(world, "0.999.0") == verdicts(world, "0.177.4") != []
