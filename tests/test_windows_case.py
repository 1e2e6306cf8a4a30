"""Disks that ignore case. Which names then count was seen on codex.exe; macOS is taken to agree."""

import pytest

from tests.support import TRUST, hooks_json, needs_posix, rule

CONFIG = 'model_instructions_file = "Docs/Base.md"\nwindows.sandbox = "elevated"\n' + TRUST
FILES = {
    "~/.codex/Config.toml": CONFIG,
    "~/.codex/docs/base.md": "Be brief.\n",
    "~/.codex/Rules/a.rules": rule("forbidden", "a"),
    "agents.md": "Be kind.\n",
    ".Codex/Config.TOML": 'model = "of-the-project"\n',
}
caseless = pytest.mark.parametrize("platform", ["windows", "macos"])


def unread(world, platform):
    findings = world.findings("--platform", platform)
    return sorted(finding["check"] for finding in findings if finding["check"] in ("unread-file", "missing-file"))


@caseless
def test_a_name_that_codex_opens_may_have_any_case(world, platform):
    world.write(FILES)
    assert unread(world, platform) == []
    assert world.run("decide", "--platform", platform, "--format", "json", "--", "a").json["decision"] == "forbidden"


def test_a_projects_folder_is_found_in_any_case(world):
    world.write({".Codex/Config.TOML": "model = 1\n"})
    assert [one["effect"] for one in world.findings("--platform", "macos", ".", only="invalid-value")] == ["fatal"]


@caseless
@pytest.mark.parametrize("name", ["Rules/b.RULES", "skills/a/skill.md", "agents/a.TOML"])
def test_a_name_that_codex_picks_from_a_listing_may_not(world, platform, name):
    world.write({**FILES, f"~/.codex/{name}": "---\n"})
    assert unread(world, platform) == ["unread-file"]


@caseless
def test_a_hooks_script_may_have_any_case(world, platform):
    world.write({"~/.codex/hooks.json": hooks_json("python3 ~/Bin/Guard.py"), "~/bin/guard.py": ""})
    assert world.findings("--platform", platform, only="hook-cannot-run") == []


@needs_posix("a disk that tells cases apart")
def test_on_linux_case_counts(world):
    world.write(FILES)
    assert unread(world, "linux") == ["unread-file"] * 4
