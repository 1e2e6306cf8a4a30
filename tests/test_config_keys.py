"""Keys and feature flags that are unknown, removed or deprecated."""

import pytest

CONFIG = "~/.codex/config.toml"
SERVER = '[mcp_servers.docs]\ncommand = "docs"\n'


@pytest.mark.parametrize(
    ("config", "check", "place", "advice"),
    [
        ('modle = "a"', "unknown-key", "modle", "did you mean `model`?"),
        ('[mcpServers.a]\ncommand = "a"', "unknown-key", "mcpServers", "did you mean `mcp_servers`?"),
        (SERVER + "disabled = true", "unknown-key", "disabled", "write `enabled = false` to turn the server off"),
        ("network_access = true", "unknown-key", "network_access", "it belongs under `[sandbox_workspace_write]`"),
        ("[tui]\nzzz = 1", "unknown-key", "zzz", "delete it, or make it a comment"),
        ("disable_response_storage = true", "removed-setting", "disable_response_storage", "delete it"),
        ("[windows]\nsandbox_private_desktop = true", "removed-setting", "sandbox_private_desktop", "delete it"),
        ("[features]\nmemoires = true", "unknown-feature", "memoires", "did you mean `memories`?"),
    ],
)
def test_lost_settings(world, config, check, place, advice):
    world.write({CONFIG: config})
    assert world.summary() == [(check, "warning", "ignored", place)]
    assert world.findings()[0]["help"] == advice


def test_an_unknown_key_in_a_features_table_is_fatal(world):
    world.write({CONFIG: "[features.code_mode]\nzzz = 1"})
    assert world.summary() == [("unknown-key", "error", "fatal", "zzz")]


def test_the_old_network_table_is_one_finding(world):
    world.write({CONFIG: 'sandbox_mode = "read-only"\n[permissions.network]\nenabled = true\nmode = "limited"'})
    assert world.summary() == [("unknown-key", "warning", "ignored", "network")]


@pytest.mark.parametrize(
    "config",
    [
        "[desktop]\nzzz = 1",
        "[features.guardianv2]\nzzz = 1",
        "suppress_unstable_features_warning = true\n[features]\ndefault_mode_request_user_input = true",
    ],
)
def test_quiet(world, config):
    world.write({CONFIG: config})
    assert world.summary() == []


@pytest.mark.parametrize(
    ("before", "effect", "after"),
    [
        ("[features]\ncodex_hooks = false\n", "advice", "[features]\nhooks = false\n"),
        ("[features]\ncodex_hooks = true\nhooks = true\n", "advice", "[features]\nhooks = true\n"),
        ("[features]\nundo = true\n", "ignored", "[features]\n"),
        ('approval_policy = "on-failure"\n', "advice", 'approval_policy = "on-request"\n'),
        ("[features]\nweb_search_request = true\n", "advice", None),
        ("[features]\nelevated_windows_sandbox = true\n", "advice", None),
    ],
)
def test_deprecated_settings_and_their_fixes(world, before, effect, after):
    world.write({CONFIG: before})
    assert [finding[:3] for finding in world.summary()] == [("deprecated-setting", "note", effect)]
    world.run("check", "--fix")
    assert world.read(CONFIG) == (after or before)


def test_every_key_is_reported_though_only_the_first_get_advice(world):
    world.write({CONFIG: "".join(f"zzz{number} = 1\n" for number in range(300))})
    assert [bool(finding["help"]) for finding in world.findings()] == [True] * 200 + [False] * 100


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ('model_reasoning_summary_format = "experimental"', "delete it, or"),
        ('approval_mode = "full-auto"', "is not enough, as `approval_policy` cannot be"),
        ('model = "a"\nmodle = "b"', "the file already has that key"),
    ],
)
def test_no_name_is_suggested_that_codex_would_refuse(world, config, says):
    world.write({CONFIG: config})
    assert [says in found["help"] for found in world.findings()] == [True]


@pytest.mark.parametrize("line", ['description = "Our docs"', 'type = "stdio"'])
def test_a_harmless_field_is_a_note(world, line):
    world.write({CONFIG: SERVER + line})
    assert [found[:2] for found in world.summary()] == [("unknown-key", "note")]
