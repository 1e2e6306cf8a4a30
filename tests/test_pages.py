"""Each check's page: its form, and its examples. CONTRIBUTING.md describes both."""

import re

import pytest

from codexlint import catalogue
from codexlint.checks import all_checks
from tests.support import REPOSITORY, cli, needs_posix

CHECKS = all_checks()
WITH_POSIX_PATHS = ("hook-script-drift", "missing-file", "placeholder-path")
each_check = pytest.mark.parametrize(
    "check",
    [
        pytest.param(check, marks=[needs_posix("paths without a drive")] * (check in WITH_POSIX_PATHS))
        for check in sorted(CHECKS)
    ],
)


def section(check, heading):
    return catalogue.page(check).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def in_world(text):
    text = re.sub(r"<U\+([0-9A-F]+)>", lambda code: chr(int(code[1], 16)), text)
    return text.replace("/home/dev", "{HOME}").replace("/work/project", "{PROJECT}").replace("<BOM>", "\ufeff")


def files_in(example):
    blocks = re.findall(r"(?ms)^`([^`\n]+)`:\n\n(`{3,})\w*\n(.*?)^\2$", example)
    return {name: in_world(text) for name, _, text in blocks}


def lay_out(world, check, heading):
    """Write an example's files and links, and return its command's arguments."""
    example = section(check, heading)
    assert files_in(example) or "is a link to" in example
    world.write(files_in(example))
    for name, target in re.findall(r"`([^`]+)` is a link to `([^`]+)`", example):
        world.link(name, target)
    command = re.search(r"Run as `codexlint ([^`]+)`", example)
    return command[1].split() if command else []


def test_there_is_no_page_without_a_check():
    assert {page.stem for page in (REPOSITORY / "checks").glob("*.md")} == set(CHECKS)


@each_check
def test_form(check):
    page = catalogue.page(check)
    assert page.startswith(f"# {check}\n\n")
    assert re.findall(r"(?m)^## (How to fix it|Bad|Good)$", page) == ["How to fix it", "Bad", "Good"]
    assert len(catalogue.summary(check)) <= 110
    assert not catalogue.description(check).startswith("#")
    shown = cli("explain", check).out
    assert catalogue.summary(check).split()[0].strip("`") in shown
    assert "\n```" not in shown


@each_check
def test_the_bad_example_is_reported(check, world):
    stated = re.findall(r"(?m)^Reported: (\w+) \((\w+)\) at (`+) ?(.*?) ?\3\.$", section(check, "Bad"))
    assert stated
    found = world.summary(*lay_out(world, check, "Bad"), only=check)
    assert found == [(check, severity, effect, world.fill(in_world(text))) for severity, effect, _, text in stated]


@each_check
def test_the_good_example_is_not(check, world):
    findings = world.findings(*lay_out(world, check, "Good"))
    assert [finding for finding in findings if finding["check"] == check or finding["effect"] == "fatal"] == []


@each_check
def test_the_fix_writes_what_the_page_shows(check, world):
    arguments = ["--select", check, *lay_out(world, check, "Bad")]
    fixed = section(check, "Fixed")
    assert bool(fixed) == CHECKS[check].has_fix
    expected = files_in(section(check, "Bad")) | files_in(fixed)
    is_safe = "`--fix` writes" in fixed
    assert is_safe == any(finding["fix"] and finding["fix"]["safe"] for finding in world.findings(*arguments))
    left = world.findings("--fix", *([] if is_safe else ["--unsafe-fixes"]), *arguments)
    assert {name: world.read(name) for name in expected} == {name: world.fill(text) for name, text in expected.items()}
    assert [finding for finding in left if finding["fix"] and (finding["fix"]["safe"] or not is_safe)] == []
