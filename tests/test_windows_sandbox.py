"""The finding about `[windows] sandbox`. What Codex does without one is replayed in test_windows_recorded.py."""

import pytest

CHECK = "windows-sandbox-unset"
WRITABLE = 'sandbox_mode = "workspace-write"\n'


@pytest.mark.parametrize(
    ("config", "severity", "said"),
    [
        (WRITABLE, "warning", "is read-only and asks about every"),
        (WRITABLE + 'approval_policy = "never"\n', "warning", "is read-only and refuses every"),
        ('default_permissions = ":workspace"\n', "warning", "so Codex asks about every"),
        ('sandbox_mode = "read-only"\n', "note", "asks about every"),
        ("", "note", "asks about every"),
    ],
)
def test_what_it_costs(world, config, severity, said):
    world.write({"~/.codex/config.toml": config})
    (finding,) = world.findings("--platform", "windows", only=CHECK)
    assert finding["severity"] == severity
    assert said in finding["message"]
    assert not finding["fix"]["safe"]


@pytest.mark.parametrize(
    ("platform", "config"),
    [
        ("macos", WRITABLE),
        ("windows", WRITABLE + 'windows.sandbox = "elevated"\n'),
        ("windows", 'sandbox_mode = "danger-full-access"\n'),
        ("windows", WRITABLE + "[windows\n"),
    ],
)
def test_where_it_does_not_apply(world, platform, config):
    world.write({"~/.codex/config.toml": config})
    assert world.findings("--platform", platform, only=CHECK) == []


def test_a_project_cannot_know_its_users_homes(world):
    world.home.rmdir()
    world.write({".codex/config.toml": WRITABLE})
    (finding,) = world.findings("--platform", "windows", ".", only=CHECK)
    assert (finding["severity"], finding["fix"]) == ("note", None)
