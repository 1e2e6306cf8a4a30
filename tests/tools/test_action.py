"""The action's shell steps, run as a runner would, and the documented workflows."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.docs import blocks
from tests.support import REPOSITORY, rule

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"] if "run" in step}
WORKFLOWS = [block for block in blocks("code-scanning.md", "yaml") if "jobs:" in block]
CONFIG = ".codex/config.toml"
TYPO = "hide_agent_reasonin = true\n"


def run_step(name, values, cwd, environment):
    """The finished process, and the outputs that it set."""
    temporary = Path(tempfile.mkdtemp(prefix="runner temp ", dir=cwd.parent))
    outputs = temporary / "outputs"
    outputs.touch()
    environment = {
        **environment,
        **{key: values[text.strip("${ }").split(" || ")[0]] for key, text in STEPS[name]["env"].items()},
        "GITHUB_ACTION_PATH": str(REPOSITORY),
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_STEP_SUMMARY": str(cwd.parent / "summary.md"),
        "RUNNER_OS": "Linux",
        "RUNNER_TEMP": str(temporary),
    }
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    ran = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    return ran, dict(line.split("=", 1) for line in outputs.read_text().splitlines())


@pytest.fixture
def check(tools, on_path, world):
    """Run the step, and give its exit code, the files annotated, and the checks in the log that is to be uploaded."""
    world.home.rmdir()

    def run(inputs, base="", head=""):
        values = {f"inputs.{name}": inputs.get(name, one.get("default", "")) for name, one in ACTION["inputs"].items()}
        values["steps.install.outputs.codexlint"] = "codexlint"
        values |= {"github.event.pull_request.base.sha": base, "github.event.pull_request.head.sha": head}
        ran, outputs = run_step("base", values, world.project, os.environ)
        if ran.returncode:
            return ran.returncode, [], None
        values["steps.base.outputs.commit"] = outputs.get("commit", "")
        ran, outputs = run_step("check", values, world.project, os.environ)
        log = json.loads(Path(outputs["sarif-file"]).read_text()) if outputs else None
        uploaded = log and [result["ruleId"] for result in log["runs"][0]["results"]]
        return ran.returncode, re.findall(r"(?m)^::\w+ file=([^,]*)", ran.stdout), uploaded

    return run


def git(*arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout.strip()


def commit(world, files):
    world.write(files)
    git("add", ".")
    git("commit", "--quiet", "--message", "change")
    return git("rev-parse", "HEAD")


def test_the_install_step(tools, installing, tmp_path):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    for module in ("venv", "pip"):
        (workspace / f"{module}.py").write_text("raise SystemExit('a file of the checked repository ran')")
    ran, outputs = run_step("install", {"steps.python.outputs.python-path": sys.executable}, workspace, installing)
    assert ran.returncode == 0, ran.stderr
    assert b"unknown-key" in subprocess.check_output([outputs["codexlint"], "explain"])


def test_a_pull_request(check, world):
    rules, forbid = ".codex/rules/team.rules", rule("forbidden", "make", "deploy")
    git("init", "--quiet")
    base = commit(world, {CONFIG: TYPO, rules: forbid, "company.toml": ""})
    commit(world, {"README.md": "Harmless."})
    assert check({}, base) == (0, [], ["unknown-key"])
    assert check({"base": "none"}, base)[0] == 1

    excuse = 'ignore = ["loosened"]\n'
    commit(world, {rules: "", "company.toml": excuse, ".codex/codexlint.toml": excuse})
    world.run("check", ".", "--base", base, "--baseline", "known.json", "--update-baseline")
    code, annotated, _ = check({"config": "company.toml", "baseline": "known.json"}, base)
    assert (code, rules in annotated) == (1, True)
    assert "make deploy" in (world.root / "summary.md").read_text()
    code, _, uploaded = check({"fail-on": "never"}, base)
    assert (code, {"loosened", "unknown-key"} <= set(uploaded)) == (0, True)
    assert check({"ignore": "loosened,empty-rules-file"}, base)[0] == 0

    commit(world, {"new.toml": ""})
    assert check({"config": "new.toml"}, base) == (2, [], None)
    assert check({}, "0" * 40) == (2, [], None)


def test_the_system_folder_is_the_bases(check, world):
    git("init", "--quiet")
    base = commit(world, {CONFIG: "", "policy/requirements.toml": 'allowed_approval_policies = ["on-request"]\n'})
    commit(world, {CONFIG: 'approval_policy = "never"\n', "policy/requirements.toml": ""})
    assert "overruled-setting" in check({"system-dir": "policy"}, base)[2]


def test_a_shallow_checkout_of_a_merge_whose_branch_has_moved_on(check, world):
    git("init", "--quiet", "--initial-branch=main")
    stale = commit(world, {CONFIG: ""})
    git("switch", "--quiet", "--create", "topic")
    head = commit(world, {"README.md": "Harmless."})
    git("switch", "--quiet", "main")
    commit(world, {CONFIG: TYPO})
    git("merge", "--quiet", "--no-edit", "topic")
    origin = world.path(".git").rename(world.root / "origin.git")
    git("init", "--quiet")
    git("remote", "add", "origin", origin.as_uri())
    git("fetch", "--quiet", "--depth=1", "origin", "main")
    git("checkout", "--quiet", "--force", "FETCH_HEAD")
    assert check({}, stale, head) == (0, [], ["unknown-key"])


def test_the_check_step(check, world):
    assert check({}) == (0, [], [])

    world.write({CONFIG: ""})
    assert check({}) == (0, [], [])

    world.write({CONFIG: TYPO})
    assert check({}) == (1, [CONFIG], ["unknown-key"])
    assert check({"fail-on": "error", "codex-version": "0.144.6", "as": "project"}) == (0, [CONFIG], ["unknown-key"])
    world.run("check", ".", "--baseline", "known findings.json", "--update-baseline")
    assert check({"baseline": "known findings.json"}) == (0, [], [])

    world.write({CONFIG: "bogus = 1 # codexlint: ignore[unknown-key] why\n[mcp_servers.a]\ncommand = 'a'\n"})
    assert check({}) == (0, [], [])
    code, _, uploaded = check({"no-ignores": "true", "audit": "true"})
    assert (code, sorted(uploaded)) == (1, ["project-runs-code", "unknown-key"])

    folders = ["$(touch ran) *", "--fix", "my app", "status"]
    world.write({f"{folder}/{CONFIG}": TYPO for folder in folders})
    assert check({"paths": "\n".join(folders) + "\n"})[:2] == (1, [f"{folder}/{CONFIG}" for folder in folders])
    assert check({"paths": "missing"}) == (2, [], None)
    assert check({"fail-on": "never; touch ran"}) == (2, [], None)
    assert not world.path("ran").exists()


@pytest.mark.parametrize("name", STEPS)
def test_shellcheck(tools, name):
    assert "${{" not in STEPS[name]["run"]
    subprocess.run([tools / "shellcheck", "--shell=bash", "-"], input=STEPS[name]["run"], text=True, check=True)


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=["action", "plain"])
def test_actionlint(tools, world, workflow):
    """As a local action, ours has its metadata and the workflow's inputs checked too."""
    local = workflow.replace("uses: OWNER/REPO@COMMIT", "uses: ./codexlint")
    action = (REPOSITORY / "action.yml").read_bytes()
    world.write({".git/HEAD": "", ".github/workflows/codexlint.yml": local, "codexlint/action.yml": action})
    subprocess.run([tools / "actionlint", "-shellcheck", tools / "shellcheck"], check=True)
