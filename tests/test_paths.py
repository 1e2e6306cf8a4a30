"""Paths as each platform spells them, tested on any system."""

import os

import pytest

from codexlint.codex import paths
from codexlint.codex.platform import Platform, program_name

LINUX, MACOS, WINDOWS = Platform
FOLDER, HOME = os.path.abspath("/work/.codex"), os.path.abspath("/people/zoë")


@pytest.mark.parametrize(
    ("platform", "written", "expected"),
    [
        (WINDOWS, "a.md", "/work/.codex/a.md"),
        (WINDOWS, r"..\docs/a.md", "/work/docs/a.md"),
        (WINDOWS, r"~\a.md", "/people/zoë/a.md"),
        (WINDOWS, "~/a.md", "/people/zoë/a.md"),
        (WINDOWS, "~", "/people/zoë"),
        (WINDOWS, r"\a.md", "/a.md"),
        (WINDOWS, r"%USERPROFILE%\a.md", "/work/.codex/%USERPROFILE%/a.md"),
        (MACOS, "~/Library/Application Support/a", "/people/zoë/Library/Application Support/a"),
        (MACOS, "~other/a", "/work/.codex/~other/a"),
        (MACOS, r"~\a", "/work/.codex/~\\a"),
        (MACOS, "$HOME/a", "/work/.codex/$HOME/a"),
        (MACOS, "/private/tmp/../a", "/private/a"),
    ],
)
def test_a_path_leads_to_a_place_on_this_machine(platform, written, expected):
    assert os.path.abspath(paths.resolve(written, FOLDER, HOME, platform)) == os.path.abspath(expected)


@pytest.mark.parametrize(
    ("written", "expected"), [("D:/a/../b.md", r"D:\b.md"), (r"\\server\share\a.md", r"\\server\share\a.md")]
)
def test_a_full_windows_path_is_not_joined_to_a_folder(written, expected):
    assert paths.resolve(written, FOLDER, HOME, WINDOWS) == expected


@pytest.mark.parametrize(
    ("platform", "key", "folder", "matches"),
    [
        (WINDOWS, r"c:\work\app", r"C:\Work\App", True),
        (WINDOWS, r"\\?\C:\Work\App", r"C:\Work\App", False),
        (WINDOWS, "C:/Work/App", r"C:\Work\App", False),
        (WINDOWS, r"c:\é", r"C:\É", False),
        (MACOS, "/Users/zoe/App", "/Users/zoe/App", True),
        (MACOS, "/users/zoe/app", "/Users/zoe/App", False),
    ],
)
def test_trust_keys(platform, key, folder, matches):
    assert (paths.trust_key(key, platform) == paths.trust_key(folder, platform)) == matches


@pytest.mark.parametrize(("winner", "loser"), [(r"c:\app", r"C:\APP"), (r"C:\APP", r"C:\App"), (r"C:\App", r"c:\App")])
def test_trust_keys_that_differ_in_case(winner, loser):
    for keys in ((winner, loser), (loser, winner)):
        assert paths.by_trust_key({key: key for key in keys}, WINDOWS) == {r"c:\app": winner}


@pytest.mark.parametrize(
    ("written", "is_anchored", "foreign_on"),
    [
        (r"C:\a", True, [LINUX, MACOS]),
        ("c:/a", True, [LINUX, MACOS]),
        (r"\\server\share", True, [LINUX, MACOS]),
        ("//server/share", True, []),
        ("/Users/zoe", True, [WINDOWS]),
        (r"~\a", True, []),
        ("C:a", False, []),
        (r"a\b", False, []),
    ],
)
def test_kinds_of_path(written, is_anchored, foreign_on):
    assert paths.is_anchored(written) == is_anchored
    assert [platform for platform in Platform if paths.is_for_another_system(written, platform)] == foreign_on


@pytest.mark.parametrize(
    ("written", "on_windows", "on_linux"),
    [("GIT.Exe", "git", "GIT.Exe"), ("/bin/a.ps1", "a.ps1", "a.ps1"), (r"C:\x\npm.cmd", "npm", r"C:\x\npm.cmd")],
)
def test_program_names(written, on_windows, on_linux):
    assert (program_name(written, WINDOWS), program_name(written, LINUX)) == (on_windows, on_linux)
