"""How fixes, reports and baselines reach the disk."""

import errno
import os
import sys

import pytest

from tests.support import TRUST, hooks_json, needs_posix, rule

CONFIG, RULES = "~/.codex/config.toml", "~/.codex/rules/a.rules"
FAULTY, FIXED = 'modle = "m"\n', 'model = "m"\n'
REPORTS = pytest.mark.parametrize("options", [("--format", "json", "--output"), ("--update-baseline", "--baseline")])


@needs_posix("file modes")
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_the_users_own_link_and_the_mode_stay(world, monkeypatch, platform):
    if platform == "linux" != sys.platform:
        pytest.skip("needs Linux")
    world.write({"~/dotfiles/config.toml": "disable_response_storage = true\n" + FAULTY})
    world.path("~/dotfiles/config.toml").chmod(0o640)
    world.link(CONFIG, "~/dotfiles/config.toml")
    monkeypatch.setattr(sys, "platform", platform)
    assert "2 fixed" in world.run("check", "--fix").out
    assert world.path(CONFIG).is_symlink()
    assert (world.read(CONFIG), world.path(CONFIG).stat().st_mode & 0o777) == (FIXED, 0o640)
    assert os.listdir(world.path("~/dotfiles")) == ["config.toml"]


def test_extended_attributes_stay(world):
    world.write({CONFIG: FAULTY})
    try:
        os.setxattr(world.path(CONFIG), "user.origin", b"dotfiles")
    except (OSError, AttributeError):
        pytest.skip("this disk has no extended attributes")
    world.run("check", "--fix")
    assert (world.read(CONFIG), os.getxattr(world.path(CONFIG), "user.origin")) == (FIXED, b"dotfiles")


@needs_posix("file modes")
def test_a_new_file_is_as_private_as_its_origin_and_needs_no_hard_link(world, monkeypatch):
    monkeypatch.delattr(os, "link")
    world.write({CONFIG: f"[profiles.a]\n{FIXED}"})
    world.path(CONFIG).chmod(0o600)
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.path("~/.codex/a.config.toml").stat().st_mode & 0o777 == 0o600


def test_nothing_is_cut_out_unless_its_new_file_is_written(world, monkeypatch):
    def refuse(_handle):
        monkeypatch.setattr(os, "fsync", real_fsync)
        raise OSError(errno.ENOSPC, "No space left on device")

    real_fsync = os.fsync
    monkeypatch.setattr(os, "fsync", refuse)
    world.write({CONFIG: (text := f"[profiles.a]\n{FIXED}")})
    assert world.run("check", "--fix", "--unsafe-fixes").code == 2
    assert (world.read(CONFIG), os.listdir(world.home)) == (text, ["config.toml"])


@pytest.mark.parametrize("target", ["~/elsewhere.toml", "within.toml"])
def test_no_fix_follows_a_projects_link(world, target):
    world.write({target: FAULTY})
    world.link(".codex/config.toml", target)
    assert not any(found["fix"] for found in world.findings(".", "--fix", "--unsafe-fixes"))
    assert world.read(target) == FAULTY


def test_a_clone_cannot_have_the_home_fixed_by_linking_to_it(world):
    world.write({CONFIG: FAULTY})
    world.link(".codex", "~/.codex")
    assert "modle" not in world.run("check", ".", "--fix").out
    assert world.read(CONFIG) == FAULTY


@pytest.mark.parametrize(
    "obstacle", ["it is read-only", "No space left on device", "it changed after it was read", "hard link"]
)
def test_a_file_that_cannot_be_written_loses_nothing(world, monkeypatch, obstacle):
    world.write({CONFIG: FAULTY, RULES: "\ufeff" + rule("prompt", "a")})
    expected, real_fsync = FAULTY, os.fsync

    def fsync(_handle):
        monkeypatch.setattr(os, "fsync", real_fsync)
        if "space" in obstacle:
            raise OSError(errno.ENOSPC, obstacle)
        world.write({CONFIG: expected})

    if "read-only" in obstacle:
        world.path(CONFIG).chmod(0o444)
    elif "link" in obstacle:
        os.link(world.path(CONFIG), world.root / "twin")
    else:
        expected += "# Codex wrote this meanwhile\n" if "changed" in obstacle else ""
        monkeypatch.setattr(os, "fsync", fsync)
    run = world.run("check", "--fix")
    assert (run.code, obstacle in run.err, world.read(CONFIG)) == (2, True, expected)
    assert world.read(RULES) == rule("prompt", "a")
    assert sorted(os.listdir(world.home)) == ["config.toml", "rules"]


@REPORTS
@pytest.mark.parametrize(("link", "target", "path"), [("out", "~/a/x", "out"), ("out", "~/a", "out/x")])
def test_no_report_follows_a_projects_link(world, options, link, target, path):
    world.write({".codex/config.toml": FIXED, "~/a/x": "precious"})
    world.link(link, target)
    assert world.run("check", ".", *options, path).code == 2
    assert world.read("~/a/x") == "precious"


@REPORTS
@pytest.mark.parametrize("name", [CONFIG, "~/.codex/hooks.json", "~/.codex/hooks/guard.sh", "AGENTS.md", RULES])
def test_no_report_replaces_configuration(world, options, name):
    world.write({CONFIG: FIXED, name: "#\n"})
    run = world.run("check", *options, world.path(name))
    assert (run.code, "it is configuration" in run.err, world.read(name)) == (2, True, "#\n")


@REPORTS
@pytest.mark.parametrize(
    "name", ["~/prompt.md", "~/guard.sh", "~/.codex/sessions/2027/1/a.jsonl", "~/.codex/log/a.log"]
)
def test_no_report_replaces_a_file_that_codex_uses(world, options, name):
    hooks = hooks_json(f"sh {world.path('~/guard.sh').as_posix()}")
    world.write({CONFIG: 'model_instructions_file = "../prompt.md"\n', "~/.codex/hooks.json": hooks, name: "#\n"})
    assert (world.run("check", *options, world.path(name)).code, world.read(name)) == (2, "#\n")


@REPORTS
def test_no_report_follows_a_link_in_a_folder_that_was_searched(world, options):
    world.write({"~/download/a/.codex/config.toml": FIXED, "~/x": "precious"})
    world.link("~/download/out", "~/x")
    assert world.run("check", world.path("~/download"), *options, world.path("~/download/out")).code == 2
    assert world.read("~/x") == "precious"


@pytest.mark.parametrize(("content", "code"), [('{"name": "app"}', 2), ('{"version": 1, "findings": []}', 0), ("", 0)])
def test_a_projects_settings_have_only_a_baseline_replaced(world, content, code):
    world.write({".codex/config.toml": FAULTY, ".codex/codexlint.toml": 'baseline = "../known"\n', "known": content})
    world.write({CONFIG: TRUST})
    assert world.run("check", ".", "--update-baseline").code == code
    assert (world.read("known") == content) == bool(code)


@REPORTS
def test_a_report_replaces_an_earlier_one(world, options):
    world.write({CONFIG: FAULTY, "~/.codex/report.json": "{}"})
    assert world.run("check", *options, world.path("~/.codex/report.json")).code != 2
    assert "unknown-key" in world.read("~/.codex/report.json")


def test_a_report_does_not_replace_the_baseline(world):
    world.write({CONFIG: FAULTY, "known.json": (text := '{"version": 2, "findings": []}')})
    assert world.run("check", "--baseline", "known.json", "--output", "known.json").code == 2
    assert world.read("known.json") == text


def test_a_file_that_is_not_utf_8_is_not_written_back(world):
    world.write({"AGENTS.md": (content := b"caf\xe9\n@notes.md\n"), "notes.md": "Notes\n"})
    assert not any(found["fix"] for found in world.findings(".", "--fix", "--unsafe-fixes"))
    assert world.path("AGENTS.md").read_bytes() == content


def test_a_file_is_fixed_under_its_chezmoi_name(world):
    world.write({"dot_codex/private_config.toml": FAULTY})
    world.run("check", ".", "--fix")
    assert {path.name: path.read_bytes() for path in world.path("dot_codex").iterdir()} == {
        "private_config.toml": FIXED.encode()
    }
