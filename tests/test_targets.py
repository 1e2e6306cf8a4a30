"""What each form of PATH checks, and how a run ends."""

import builtins
import io
import os
import re

import pytest

from codexlint import api
from codexlint.checks import all_checks
from tests.git import commit
from tests.support import REPOSITORY, TRUST, cli, hooks_json, posix, rule

TYPO = 'modle = "m"\n'


def files_with_findings(world, *arguments):
    return sorted(
        {
            posix(os.path.relpath(finding["path"], world.root))
            for finding in world.findings(*arguments, only="unknown-key")
        }
    )


def roles(world, *arguments):
    read = world.run("check", "--format", "json", *arguments).json["read"]
    return [
        (posix(os.path.relpath(entry["folder"], world.root)), entry["as"]) for entry in read if not entry["context"]
    ]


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
        (["../people/dev/.codex", "--all-projects"], [SYSTEM, PROJECT, NESTED, PROFILE, HOME]),
        (["."], [PROJECT, NESTED]),
        (["sub"], [NESTED]),
        ([".codex"], [PROJECT]),
        (["sub/.codex/config.toml"], [NESTED]),
        (["../people/dev/.codex/ci.config.toml", ".codex/config.toml"], [PROJECT, PROFILE]),
    ],
)
def test_path_forms(everywhere, arguments, expected):
    assert files_with_findings(everywhere, *arguments) == expected


@pytest.mark.parametrize("folders_before_asking", [0, 100])
def test_a_walk_honours_gitignore_but_not_for_what_git_tracks(world, monkeypatch, folders_before_asking):
    monkeypatch.setattr("codexlint.engine.walk._FOLDERS_BEFORE_ASKING", folders_before_asking)
    folders = (
        "",
        "vendor/",
        "vendor/clone/",
        "a/build/",
        "a/kept/",
        "node_modules/x/",
        "node_modules/tracked/",
        "own/",
    )
    world.write({f"{folder}.codex/config.toml": TYPO for folder in folders})
    world.write({".gitignore": "vendor/\n.codex\nnode_modules\n", "a/.gitignore": "*\n!kept\n", "own/README": ""})
    world.write({"vendor/clone/.git/HEAD": ""})
    commit(world, "a/kept/.codex", "node_modules/tracked", "own/README")
    kept = [f"my project/{folder}.codex/config.toml" for folder in ("", "a/kept/", "node_modules/tracked/")]
    assert files_with_findings(world, ".") == kept
    assert str(world.path("own/.codex")) in [
        finding["path"] for finding in world.findings(".", only="file-not-checked")
    ]
    assert len(files_with_findings(world, ".", "--no-ignores")) == len(folders)
    assert len(files_with_findings(world, "vendor")) == 2


def test_outside_git_nothing_tells_that_a_file_is_untracked(world):
    world.write({"a/.codex/config.toml": TYPO, "node_modules/a/.codex/config.toml": TYPO, ".gitignore": "a"})
    assert files_with_findings(world, ".") == ["my project/a/.codex/config.toml"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("svc/AGENTS.md", "Keep going.\n" * 4000),
        ("svc/.agents/skills/a/SKILL.md", "no front matter"),
        ("svc/.CODEX/config.toml", TYPO),
        ("kit/.codex-plugin/plugin.json", "{"),
        ("any/name/config.toml", f'approval_policy = "never"\n{TYPO}'),
        ("codex/agents/a.toml", "name ="),
        ("dot_codex/.codex/config.toml", TYPO),
        ("private_dot_codex/private_config.toml", TYPO),
        ("dot_codex/exact_rules/readonly_a.rules", rule("deny", "ls")),
    ],
    ids=lambda value: value[:30],
)
def test_a_walk_finds_it(world, name, text):
    world.write({name: text, ".git/HEAD": ""})
    assert any(str(world.path(name)).startswith(finding["path"]) for finding in world.findings("."))


@pytest.mark.parametrize(
    "files",
    [
        {"site/config.toml": 'title = "A site"\nmodel = "resnet"'},
        {"udev/rules/usb.rules": 'SUBSYSTEM=="usb"'},
        {".other/config.toml": 'approval_policy = "never"'},
        {"src/codex/agents/a.py": ""},
        {"docs/agents.md": "A page", "skills/a/SKILL.md": "", "skills/a/AGENTS.md": "Its material"},
    ],
)
def test_other_programs_files_are_no_configuration(world, files):
    world.write(files)
    assert world.run("check", ".").code == 2


def test_a_template_is_named(world):
    world.write({"dot_codex/private_config.toml.tmpl": "model = {{ .model }}"})
    assert world.summary(".") == [("file-not-checked", "note", "advice", "private_config.toml.tmpl")]


def test_any_toml_file_is_a_config_with_as(world):
    world.write({"templates/gateway.toml": TYPO, "templates/config.toml": "model = 5"})
    assert world.run("check", "templates/gateway.toml").code == 2
    assert world.summary("templates/gateway.toml", "--as", "home") == [("unknown-key", "warning", "ignored", "modle")]


@pytest.mark.parametrize("path", ["corp/requirements.toml", "corp"])
def test_requirements_by_their_own_path(world, path):
    world.write({"corp/requirements.toml": "allowed_approval_policies = []"})
    assert [check for check, *_ in world.summary(path)] == ["invalid-requirements"]


POSING = {
    ".codex/config.toml": 'sandbox_mode = "danger-full-access"\n[notice]',
    ".codex/codexlint.toml": 'select = ["dead-rule"]',
}


@pytest.mark.parametrize("path", [[], ["."]])
@pytest.mark.parametrize(
    ("home", "options", "expected"),
    [
        (None, [], {"copy of a home"}),
        (None, ["--audit"], {"copy of a home", "project"}),
        ("", [], {"copy of a home", "project"}),
        (TRUST, [], {"project"}),
    ],
)
def test_a_project_that_looks_like_a_home(world, path, home, options, expected):
    world.home.rmdir()
    world.write({**POSING, ".git/HEAD": "", **({} if home is None else {"~/.codex/config.toml": home})})
    assert {role for folder, role in roles(world, *path, *options) if "project" in folder} == expected
    assert bool(world.findings(*path, *options, only="project-weakens")) == (home == "")


@pytest.mark.parametrize("marker", ["", "~/.git/HEAD"])
def test_a_folder_without_git_has_no_neighbours(world, marker):
    world.write(
        {"~/in/codex/AGENTS.md": "", "~/in/other/a.toml": 'private_words = "a"\n', **({marker: ""} if marker else {})}
    )
    world.link("~/in/codex/config.toml", "~/in/other/a.toml")
    run = world.run("check", world.path("~/in/codex"), "--fix", "--unsafe-fixes")
    assert (run.code, "private_words" in run.out) == (1, False)
    assert world.read("~/in/other/a.toml") == 'private_words = "a"\n'


def test_the_users_own_skill_is_quoted_from_inside_a_project(world):
    world.write({"~/.agents/skills/a/SKILL.md": "# Mine\n", ".codex/config.toml": ""})
    assert "# Mine" in world.run("check").out


def test_a_committed_sign_in_is_known_by_its_name(world):
    world.write({".codex/config.toml": "", ".codex/auth.json": "{}", "codex/config.toml": "", "codex/auth.json": "{}"})
    commit(world, "codex")
    found = world.findings(".", only="committed-credentials")
    assert [finding["path"] for finding in found] == [str(world.path("codex/auth.json"))]


def test_a_folder_without_configuration_is_named_and_stops_nothing(world):
    world.home.rmdir()
    world.write({"a/.codex/config.toml": TYPO, "b/x": ""})
    assert [check for check, *_ in world.summary("a", "b")] == ["unknown-key", "file-not-checked"]
    assert (world.run("check", "b").code, world.summary("b", "--allow-empty")) == (2, [])


def test_with_no_home_the_next_step_is_given(world):
    world.home.rmdir()
    assert "Start Codex once" in world.run("check").err


def test_a_path_in_another_letter_case_on_a_disk_that_ignores_case(world, monkeypatch):
    world.write({"~/.codex/config.toml": TRUST, ".codex/config.toml": TYPO, ".git/HEAD": ""})
    stat = os.stat
    monkeypatch.setattr(
        os, "stat", lambda path, **options: stat(re.sub("(?i)my project", "my project", str(path)), **options)
    )
    assert [finding["path"] for finding in world.findings("../MY project")] == [str(world.path(".codex/config.toml"))]


def test_a_file_that_was_never_saved_is_checked(world, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rule("allow", "node").encode())))
    assert len(world.findings("--stdin-filename", ".codex/rules/new.rules", only="overbroad-allow")) == 1


@pytest.mark.parametrize(
    ("files", "arguments", "expected"),
    [
        ({"x/.codex/config.toml": ""}, ["x"], ("my project/x/.codex", "project")),
        ({"x/.codex/config.toml": ""}, ["x", "--as", "home"], ("my project/x/.codex", "copy of a home")),
        ({"x/.codex/config.toml": "[notice]"}, ["x/.codex"], ("my project/x/.codex", "copy of a home")),
        ({"x/.codex/config.toml": "[notice]"}, ["x", "--as", "project"], ("my project/x/.codex", "project")),
        ({"x/.codex/config.toml": "", "x/.zshrc": ""}, ["x/.codex"], ("my project/x/.codex", "copy of a home")),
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
    monkeypatch.setitem(all_checks(), "dead-rule", all_checks()["dead-rule"]._replace(run=lambda setup: 1 / 0))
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


def test_from_python(world):
    world.write({".codex/config.toml": f"\n{TYPO}"})
    [finding] = api.check(world.project, select="unknown-key", codex_version="0.177", system_dir=world.system)
    assert (finding.check, finding.path, finding.line) == ("unknown-key", str(world.path(".codex/config.toml")), 2)
    with pytest.raises(api.CannotRunError):
        api.check("nowhere")
    with pytest.raises(ValueError, match="no check"):
        api.check(ignore=["nothing"])


@pytest.mark.parametrize("words", [("check",), ("check", "~/.codex"), ("pin",), ("diff",)], ids=" ".join)
def test_a_missing_home_comes_with_a_next_step(world, words):
    world.home.rmdir()
    run = world.run(*words)
    assert (run.code, "start codex once" in run.err.lower()) == (2, True)


def test_a_misspelt_check_gets_a_suggestion(world):
    assert "did you mean unknown-key?" in world.run("check", "--select", "unknown-kye").err
