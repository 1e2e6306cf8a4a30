"""A run loads only the checks whose topic the tree has, and those that it leaves out would have found nothing."""

import re
import subprocess
import sys

import pytest

from codexlint import checks
from codexlint.engine import checking
from tests.support import REPOSITORY
from tests.test_diff import PROFILE, ROOTS, TIGHT_AND_LOOSE
from tests.test_pages import each_check, lay_out
from tests.test_recorded import ask, cases  # noqa: F401
from tests.test_start_up import PROGRAM

GRAVE = [
    "features.hooks = false",
    "features.codex_hooks = false",
    ROOTS + '["~"]',
    ROOTS + '["~/.codex/rules"]',
    PROFILE + 'filesystem = { ":root" = "write" }',
    'prefix_rule(pattern=["git"])\nhost_executable(name="git", paths=["/opt/git"])',
]


@pytest.fixture
def missed(monkeypatch):
    """What the checks that a run leaves out would find. They run in place of the others."""
    found = []

    def run_the_others(setup, wants, crashes):
        others = checks.checks_of(checks.MODULES.keys() - checking.topics_of(setup))
        left_out = (one for check in others for one in checking.run_check(check.id, check.run, setup, crashes))
        found.extend(one for one in left_out if setup.scope.is_audit or not one.audit)
        return []

    monkeypatch.setattr(checking, "_run_on_table", run_the_others)
    return found


@pytest.mark.parametrize("case", list(cases("config", "agents", "hooks")))
def test_nothing_is_missed_in_a_recorded_case(ask, missed):  # noqa: F811
    ask("check")
    assert missed == []


@each_check
def test_nothing_is_missed_in_an_example(check, world, missed):
    world.findings(*lay_out(world, check, "Bad"))
    assert missed == []


@pytest.mark.parametrize("text", [text for pair in TIGHT_AND_LOOSE for text in pair if isinstance(text, str)] + GRAVE)
@pytest.mark.parametrize("folder", ["", "~/"])
def test_nothing_is_missed_in_a_project_that_stands_alone(world, missed, text, folder):
    world.home.rmdir()
    world.write({folder + (".codex/rules/a.rules" if "(" in text else ".codex/config.toml"): text})
    world.run("check", "--as", "project", world.path(folder))
    assert missed == []


def test_each_module_of_checks_has_one_topic():
    files = (REPOSITORY / "src" / "codexlint" / "checks").glob("*/*.py")
    with_checks = [file for file in files if re.search(rb"(?m)^(@check\(|CHECKS\[)", file.read_bytes())]
    listed = " ".join(checks.MODULES.values()).split()
    assert sorted(listed) == sorted(f"{file.parent.name}.{file.stem}" for file in with_checks)


@pytest.mark.parametrize(
    ("name", "topics"),
    [(".codex/config.toml", set()), (".codex/rules/a.rules", {"rules"}), (".codex/hooks.json", {"hooks"})],
)
def test_a_run_loads_only_the_checks_that_its_files_need(world, name, topics):
    world.home.rmdir()
    world.write({name: "{}" if name.endswith(".json") else ""})
    done = subprocess.run([sys.executable, "-c", PROGRAM, ".", *world.options], capture_output=True, text=True)
    loaded = {module.removeprefix("codexlint.checks.") for module in done.stderr.split()}
    found = {topic for topic, modules in checks.MODULES.items() if loaded.intersection(modules.split())}
    assert found - {"windows"} == {"any tree", *topics}
