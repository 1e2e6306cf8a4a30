"""The reports for people: findings by cause, statistics and `explain`."""

import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from codexlint import catalogue
from codexlint.checks import all_checks
from codexlint.finding import Finding
from tests.support import REPOSITORY, cli, rule

CHECKS = all_checks()
CONFIG = ".codex/config.toml"


@pytest.fixture
def report(world, monkeypatch):
    """The report of a check that finds each line of each config, with the cause that the line's key starts with."""

    def run(files, message):
        def check(setup):
            for layer in setup.all_layers:
                for key, node in layer.document.root.table.items():
                    yield Finding(node.key, "warning", "ignored", message.format(key), "mind it", cause=f"all {key[0]}")

        monkeypatch.setitem(CHECKS, "unknown-key", CHECKS["unknown-key"]._replace(run=check))
        world.write(files)
        return world.run("check", ".", "--select", "unknown-key").out.replace("\\", "/").splitlines()

    return run


def test_one_cause_is_shown_and_counted_once(report):
    rows = report({CONFIG: "a1 = 1\na2 = 1\nb = 1\n"}, "{} is odd")
    assert rows[:6] == [
        "warning[unknown-key]: all a",
        " --> .codex/config.toml:1:1",
        "1 | a1 = 1",
        "  | ^^ a1 is odd",
        "  = help: mind it",
        "  = also at .codex/config.toml:2: a2 is odd",
    ]
    assert "warning[unknown-key]: b is odd" in rows
    assert rows[-1] == "2 warnings in 3 places."


def test_many_places_are_listed_by_file(report):
    files = {CONFIG: "".join(f"a{number} = 1\n" for number in range(4)), f"web/{CONFIG}": "a9 = 1\n"}
    assert [row for row in report(files, "{} is odd") if "also" in row] == [
        "  = also at .codex/config.toml:2 `a1`, 3 `a2`, 4 `a3`",
        "  = also at web/.codex/config.toml:1 `a9`",
    ]


def test_further_causes_of_a_check_get_a_line_each(report):
    rows = report({CONFIG: "a = 1\nb = 1\nc = 1\nd = 1\n"}, "{} is odd")
    at = rows.index("warning[unknown-key]: 2 more")
    assert rows[at + 1 : at + 3] == [" --> .codex/config.toml:3: c is odd", " --> .codex/config.toml:4: d is odd"]


def test_equal_messages_fold_in_text_only(world):
    world.write({f"{name}/{CONFIG}": "bogus = 1\n" for name in "abc"})
    text = world.run("check", ".", "--select", "unknown-key").out
    assert (text.count("[unknown-key]"), text.count("also at"), len(world.findings(".", only="unknown-key"))) == (
        1,
        2,
        3,
    )


def test_fixes_are_counted_and_one_that_is_a_choice_is_named(world):
    world.write({CONFIG: "hide_agent_reasonin = true\nbogus = 1\n"})
    rows = world.run("check", ".", "--select", "unknown-key").out.splitlines()
    assert [row for row in rows if "fix" in row] == [
        "  = unsafe fix: Delete `bogus`",
        "2 warnings (2 with a fix: see --diff --unsafe-fixes).",
    ]
    assert [bool(one["fix"]["unsafe_because"]) for one in world.findings(".", only="unknown-key")] == [False, True]


def test_a_stock_home_takes_a_few_lines(world):
    world.write({"~/.codex/config.toml": 'sandbox_mode = "workspace-write"\n'})
    assert len(world.run("check").out.splitlines()) <= 6


def test_an_invisible_character_is_spelt_out(world):
    world.write({CONFIG: "bogus = 1 # a\u200bb\n"})
    assert "1 | bogus = 1 # a<U+200B>b" in world.run("check", ".").out


def test_a_narrow_terminal_wraps_by_cells(world, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "NO_COLOR": "1", "COLUMNS": "40", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    world.write({CONFIG: '"日本語 日本語 日本語 日本語" = 1\n'})
    first, second, *_ = world.run("check", ".").out.splitlines()
    assert (first, second[:5]) == ("warning[unknown-key]: `日本語 日本語", "  日本語")


@pytest.mark.parametrize("columns", [41, 60, 80])
@pytest.mark.parametrize("key", ["a" * 90, '"' + "設定" * 30 + '"'], ids=["narrow", "wide"])
def test_nothing_is_wider_than_the_terminal(world, monkeypatch, columns, key):
    for name, value in {"FORCE_COLOR": "1", "NO_COLOR": "1", "COLUMNS": str(columns)}.items():
        monkeypatch.setenv(name, value)
    world.write({CONFIG: f"tui = {{ animations = true, {key} = 1 }}\n"})
    assert max(map(cell_len, world.run("check", ".").out.splitlines())) <= columns


@pytest.mark.parametrize(("platform", "is_said"), [("macos", True), ("linux", False)])
def test_managed_preferences_are_named_where_they_may_apply(world, platform, is_said):
    world.write({"~/.codex/config.toml": ""})
    for name in ("text", "json"):
        assert ("managed preferences" in world.run("check", "--platform", platform, "--format", name).out) == is_said


def test_statistics(world):
    world.write(
        {f"one/{CONFIG}": "bogus = 1\nodd = 1\n", f"two/{CONFIG}": "model = 1\nbogus = 1\n", f"ok/{CONFIG}": ""}
    )
    run = world.run("check", ".", "--statistics", "--select", "unknown-key,invalid-value")
    assert [row.split() for row in run.out.splitlines()[:7]] == [
        ["errors", "warnings", "notes", "fixable", "check"],
        ["1", "-", "-", "-", "invalid-value"],
        ["-", "3", "-", "3", "unknown-key"],
        [],
        ["errors", "warnings", "notes", "fixable", "project"],
        ["1", "1", "-", "1", "two"],
        ["-", "2", "-", "2", "one"],
    ]
    assert run.code == 1


def test_explain_is_rendered_and_wrapped(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    text = cli("explain", "misplaced-key").out
    assert max(map(len, text.splitlines())) <= 50
    assert not re.search(r"(?m)^(#|```)", text)
    assert catalogue.description("misplaced-key") in " ".join(text.split())


def test_commands_print_only_through_the_gate():
    sources = (REPOSITORY / "src" / "codexlint").rglob("*.py")
    printing = [
        path for path in sources if re.search(r"(?<![\w.])print\(|std(out|err)\.write", path.read_text("utf-8"))
    ]
    assert sorted(Path(*path.parts[-2:]).as_posix() for path in printing) == ["report/formats.py", "report/terminal.py"]


def test_many_places_in_a_file_are_given_as_ranges(world):
    narrow = [rule("allow", "ls", f"d{number}") for number in range(200)]
    world.write({".codex/rules/a.rules": "".join([rule("allow", "ls"), *narrow[:100], "\n", *narrow[100:]])})
    assert "also at .codex/rules/a.rules:3-101, 103-202\n" in world.run("check", ".", "--select", "dead-rule").out
