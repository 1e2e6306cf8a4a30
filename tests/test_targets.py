"""What each form of PATH checks, and how a run ends."""

import builtins
import io
import os

import pytest

from codexlint.registry import CHECKS
from tests.support import REPOSITORY, TRUST, cli, hooks_json, rule

TYPO = 'modle = "m"\n'


def files_with_findings(world, *arguments):
    return sorted(
        {os.path.relpath(finding["path"], world.root) for finding in world.findings(*arguments, only="unknown-key")}
    )


def roles(world, *arguments):
    read = world.run("check", "--format", "json", *arguments).json["read"]
    return [(os.path.relpath(entry["folder"], world.root), entry["as"]) for entry in read if not entry["context"]]


@pytest.fixture
def everywhere(world):
    names = ["/etc/codex/config.toml", "~/.codex/ci.config.toml", ".codex/config.toml", "sub/.codex/config.toml"]
    world.write({**dict.fromkeys(names, TYPO), "~/.codex/config.toml": TYPO + TRUST, ".git/HEAD": ""})
    return world


SYSTEM, HOME, PROFILE = "etc/codex/config.toml", "people/dev/.codex/config.toml", "people/dev/.codex/ci.config.toml"
PROJECT, NESTED = "my project/.codex/config.toml", "my project/sub/.codex/config.toml"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], [SYSTEM, PROJECT, HOME]),
        (["--profile", "ci"], [SYSTEM, PROJECT, PROFILE, HOME]),
        (["../people/dev/.codex"], [SYSTEM, PROFILE, HOME]),
        (["../people/dev/.codex", "--all-projects"], [SYSTEM, PROJECT, PROFILE, HOME]),
        (["."], [PROJECT, NESTED]),
        (["sub"], [NESTED]),
        ([".codex"], [PROJECT]),
        (["sub/.codex/config.toml"], [NESTED]),
        (["../people/dev/.codex/ci.config.toml", ".codex/config.toml"], [PROJECT, PROFILE]),
    ],
)
def test_path_forms(everywhere, arguments, expected):
    assert files_with_findings(everywhere, *arguments) == expected


def test_a_walk_honours_gitignore_but_checks_the_named_folder(world):
    names = [f"{folder}.codex/config.toml" for folder in ("", "vendor/", "a/build/", "a/kept/", "node_modules/x/")]
    world.write(
        {**dict.fromkeys(names, TYPO), ".gitignore": "vendor/\n/.codex\n", "a/.gitignore": "*\n!kept\n!.codex\n"}
    )
    assert files_with_findings(world, ".") == [PROJECT, "my project/a/kept/.codex/config.toml"]
    assert len(files_with_findings(world, ".", "--no-ignores")) == len(names)


def test_a_file_that_was_never_saved_is_checked(world, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rule("allow", "node").encode())))
    assert len(world.findings("--stdin-filename", ".codex/rules/new.rules", only="overbroad-allow")) == 1


@pytest.mark.parametrize(
    ("files", "arguments", "expected"),
    [
        ({"x/.codex/config.toml": ""}, ["x"], ("my project/x/.codex", "project")),
        ({"x/.codex/config.toml": ""}, ["x", "--as", "home"], ("my project/x/.codex", "copy of a home")),
        ({"x/.codex/config.toml": "[notice]"}, ["x"], ("my project/x/.codex", "copy of a home")),
        ({"x/.codex/config.toml": "[notice]"}, ["x", "--as", "project"], ("my project/x/.codex", "project")),
        ({"dotfiles/.codex/config.toml": ""}, ["dotfiles"], ("my project/dotfiles/.codex", "copy of a home")),
        ({"dotfiles/codex/config.toml": ""}, ["dotfiles"], ("my project/dotfiles/codex", "copy of a home")),
        ({"x/dot_codex/config.toml": ""}, ["x"], ("my project/x/dot_codex", "copy of a home")),
        ({"x/rules/a.rules": ""}, ["x"], ("my project/x", "copy of a home")),
        ({"x/AGENTS.md": "Be brief."}, ["x"], ("my project/x", "project")),
        ({}, ["../people/dev"], ("people/dev/.codex", "home")),
    ],
)
def test_the_report_says_what_was_read_as_what(world, files, arguments, expected):
    world.write(files)
    assert roles(world, *arguments) == [expected]


def test_a_rules_file_can_be_checked_anywhere(world):
    world.write({"draft.rules": rule("allow", "python3")})
    assert world.summary("draft.rules", only="overbroad-allow") == [("overbroad-allow", "error", "risk", '"python3"')]
    assert world.findings("draft.rules", only="unread-file") == []


def test_a_worktree_inside_the_home_is_a_project(world):
    world.write({"~/.codex/worktrees/a/.codex/config.toml": TYPO, "~/.codex/config.toml": TYPO})
    assert files_with_findings(world, world.home / "worktrees/a") == [
        "people/dev/.codex/worktrees/a/.codex/config.toml"
    ]


def test_with_no_home_a_project_is_trusted_and_nothing_is_claimed_about_trust(world):
    world.home.rmdir()
    world.write({".codex/hooks.json": hooks_json("guard"), ".codex/config.toml": TYPO})
    assert world.summary() == [("unknown-key", "warning", "ignored", "modle")]
    assert "No Codex home was read" in world.run("check").out


def test_a_home_opens_only_configuration(world, monkeypatch):
    world.write({"~/.codex/config.toml": "", "~/.codex/auth.json": "{}", "~/.codex/sessions/2026/a.jsonl": ""})
    touched = []
    for owner, name in ((builtins, "open"), (os, "scandir")):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda path, *a, real=real, **k: touched.append(str(path)) or real(path, *a, **k)
        )
    world.run("check", world.home)
    assert str(world.home / "config.toml") in touched
    assert [path for path in touched if "auth.json" in path or "sessions" in path] == []


def test_many_trees_give_the_same_output_on_one_core_as_on_all(world, monkeypatch):
    world.write({f"{number}/.codex/config.toml": f"key{number} = 1\n" for number in range(40)})
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    spread = world.run("check", ".")
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert world.run("check", ".") == spread
    assert "40 warnings" in spread.out


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github"])
@pytest.mark.parametrize(("threshold", "code"), [("error", 0), ("warning", 1), ("note", 1), ("never", 0)])
def test_the_exit_code_follows_the_threshold_in_every_format(world, name, threshold, code):
    world.write({"~/.codex/config.toml": TYPO})
    assert world.run("check", "--format", name, "--fail-on", threshold).code == code


def test_a_stock_home_gets_one_note(world):
    run = world.run("check", world.home)
    assert (run.code, run.out.splitlines()[-1]) == (0, "1 note.")


@pytest.mark.parametrize(
    "arguments",
    [["nowhere"], ["."], ["--select", "nothing"], ["--codex-version", "new"], ["--unsafe-fixes"], ["--nope"]],
)
def test_what_cannot_be_done_exits_2(world, arguments):
    run = world.run("check", *arguments)
    assert (run.code, run.out, "codexlint" in run.err) == (2, "", True)


def test_a_crashed_check_exits_2_and_the_others_still_run(world, monkeypatch):
    world.write({"~/.codex/config.toml": TYPO})
    monkeypatch.delenv("CODEXLINT_DEBUG")
    monkeypatch.setitem(CHECKS, "dead-rule", CHECKS["dead-rule"]._replace(run=lambda setup: 1 / 0))
    run = world.run("check")
    assert (run.code, "unknown-key" in run.out, "dead-rule crashed with ZeroDivisionError" in run.err) == (
        2,
        True,
        True,
    )


def test_output_goes_to_the_file_and_the_text_to_the_terminal(world):
    world.write({"~/.codex/config.toml": TYPO})
    assert world.run("check", "--format", "json", "--output", "out.json").out.startswith("warning[unknown-key]")
    assert world.read("out.json").startswith('{"findings": [{"check": "unknown-key"')


@pytest.mark.parametrize(
    ("program", "package"),
    [
        ("lib/node_modules/@openai/codex/bin/codex.js", "lib/node_modules/@openai/codex"),
        ("Caskroom/codex/0.160.1/codex", None),
    ],
)
def test_the_installed_release_is_read_without_running_it(world, monkeypatch, program, package):
    world.write({f"~/{program}": "#!/bin/sh\ntouch ran\n"})
    world.write({f"~/{package}/package.json": '{"name": "@openai/codex", "version": "0.160.1"}'} if package else {})
    world.link("~/bin/codex", f"~/{program}")
    monkeypatch.setenv("PATH", str(world.user / "bin"))
    assert "for Codex 0.160.1 (installed)." in cli("--system-dir", world.system).out
    assert not world.path("ran").exists()


def test_the_demo_home_shows_the_seven_faults(world):
    assert {finding["check"] for finding in world.findings(REPOSITORY / "fixtures" / "demo-home")} == {
        *("placeholder-path", "misplaced-key", "agent-missing-field", "agent-sandbox-ignored"),
        *("overbroad-allow", "uncovered-family", "hook-hash-drift"),
    }
