"""`--base`: only what a change brings, judged by the ignores of the base."""

import shutil

import pytest

from tests.git import commit, git
from tests.support import AGENT, hooks_json, needs_posix, rule

CONFIG, RULES, SETTINGS = ".codex/config.toml", ".codex/rules/a.rules", ".codex/codexlint.toml"
FORBID = rule("forbidden", "make", "wipe")
HOME = "~/.codex/config.toml"
SERVER = '[mcp_servers.docs]\ncommand = "sh"\nargs = ["serve.sh"]\n'
REMOTE = '[mcp_servers.docs]\nurl = "https://docs.example/mcp"\n'
IGNORE = "# codexlint: ignore[unknown-key]"


@pytest.fixture(params=["revision", "folder"])
def review(request, world):
    """Lay out a base and a change, and give the checks that report it. As in CI, there is no home."""
    world.home.rmdir()

    def run(before, change, *arguments):
        world.write(before)
        commit(world)
        shutil.copytree(world.project, world.root / "base", symlinks=True)
        world.write({name: text for name, text in change.items() if text is not None})
        for name in (name for name, text in change.items() if text is None):
            shutil.rmtree(world.path(name))
        base = "main" if request.param == "revision" else world.root / "base"
        return [finding["check"] for finding in world.findings(*arguments, "--base", base)]

    return run


@pytest.mark.parametrize("path", [[], ["."], [".codex"], [CONFIG]])
def test_only_new_findings_are_reported(review, path):
    assert review({CONFIG: "one = 1\n"}, {CONFIG: "# moved\ntwo = 1\none = 1\n"}, *path) == ["unknown-key"]


@pytest.mark.parametrize("name", [RULES, f"svc/{RULES}", "dot_codex/rules/private_a.rules"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_lost_rule_is_reported(review, name, is_deleted):
    change = {name.partition("/")[0]: None} if is_deleted else {name: rule("prompt", "make", "all")}
    assert "loosened" in review({name: FORBID}, change, ".", "--allow-empty")


@pytest.mark.parametrize(
    "change",
    [
        {CONFIG: f"one = 1 {IGNORE}"},
        {CONFIG: "one = 1", SETTINGS: 'ignore = ["unknown-key"]'},
        {CONFIG: "one = 1", SETTINGS: 'codex-version = "9.0"'},
    ],
)
def test_a_change_cannot_excuse_itself(review, world, change):
    world.options = world.options[2:]
    ignores_more = ["loosened"] if "ignore" in change.get(SETTINGS, "") else []
    assert review({CONFIG: f"two = 1 {IGNORE}"}, change, ".") == [*ignores_more, "unknown-key"]
    assert world.run("check", ".", "--base", "main").code == 1


def test_the_ignores_and_expectations_of_the_base_hold(review):
    settings = 'ignore = ["unknown-key", "loosened"]\n[expect]\n"make wipe" = "forbidden"'
    change = {SETTINGS: "", CONFIG: "one = 1", RULES: rule("prompt", "make")}
    assert review({SETTINGS: settings, RULES: FORBID}, change, ".") == ["unmet-expectation"]


def test_a_config_file_in_the_repository_is_the_bases(review):
    change = {CONFIG: "one = 1", "corp.toml": 'ignore = ["unknown-key"]'}
    assert review({CONFIG: "", "corp.toml": ""}, change, ".", "--config", "corp.toml") == ["unknown-key"]


def test_links_are_those_of_the_base(review, world):
    world.write({"shared/rules/a.rules": FORBID})
    world.path(".codex").symlink_to("shared")
    assert "loosened" in review({}, {"shared/rules/a.rules": rule("prompt", "make", "all")}, ".")


def test_a_submodule_is_read_at_the_bases_commit(world):
    world.write({f"lib/{RULES}": FORBID, f"lib/{CONFIG}": "one = 1"})
    commit(world, folder="lib")
    commit(world)
    assert world.summary(".", "--base", "main") == []
    world.write({f"lib/{RULES}": rule("prompt", "make", "all")})
    assert [check for check, *_ in world.summary(".", "--base", "main")] == ["loosened"]


def test_sarif_holds_the_old_findings_too(review, world):
    assert review({CONFIG: "one = 1"}, {}, ".") == []
    run = world.run("check", ".", "--base", "main", "--format", "sarif")
    assert (run.code, [result["ruleId"] for result in run.json["runs"][0]["results"]]) == (0, ["unknown-key"])


@pytest.mark.parametrize("base", ["nowhere", "origin/main", "--output=x"])
def test_a_base_that_is_not_there_passes_nothing(world, base):
    world.write({CONFIG: "", f"origin/main/{CONFIG}": ""})
    commit(world)
    assert world.run("check", ".", f"--base={base}").code == 2


@needs_posix("a shell script")
def test_nothing_from_the_git_configuration_runs(world):
    world.write(
        {CONFIG: "", "a/AGENTS.md": "", ".gitattributes": "* filter=spy diff=spy", "~/spy": "#!/bin/sh\ntouch ~/ran\n"}
    )
    commit(world)
    for key in ("core.fsmonitor", "core.pager", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv"):
        git(world, "config", key, str(world.path("~/spy")))
    world.write({CONFIG: "one = 1", ".codex/auth.json": "{}"})
    assert world.run("check", ".", "--base", "main").code == 1
    assert not world.path("~/ran").exists()


def test_a_policy_that_codex_refuses_is_never_an_old_finding(review):
    assert review({CONFIG: "", "/etc/codex/requirements.toml": "a = ["}, {}, ".") == ["syntax-error"]


@pytest.mark.parametrize("is_tracked", [True, False])
def test_a_config_file_that_the_base_lacks_counts_only_if_git_does_not_track_it(review, world, is_tracked):
    review({CONFIG: ""}, {CONFIG: "one = 1", "corp.toml": 'ignore = ["unknown-key"]'}, ".")
    git(world, "add", "corp.toml" if is_tracked else CONFIG)
    assert world.run("check", ".", "--base", "main", "--config", "corp.toml").code == is_tracked


def test_a_policy_in_the_repository_is_compared_too(review):
    before = {CONFIG: "", "policy/requirements.toml": 'allowed_sandbox_modes = ["read-only"]'}
    assert "loosened" in review(before, {"policy/requirements.toml": ""}, ".", "--system-dir", "policy")


def service(folder, config=f"two = 2\n{SERVER}"):
    return {f"{folder}/{CONFIG}": config, f"{folder}/{RULES}": FORBID, f"{folder}/serve.sh": "true\n"}


POLICY, MODES = "policy/requirements.toml", 'allowed_sandbox_modes = ["read-only"]\n'


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({RULES: FORBID}, {RULES: FORBID + rule("forbidden", "terraform", "destroy")}),
        ({RULES: rule("allow", "python3")}, {RULES: "", ".codex/rules/b.rules": rule("allow", "python3")}),
        ({RULES: rule("allow", "python3")}, {RULES: rule("allow", "python3").replace('"', "'")}),
        ({POLICY: MODES}, {POLICY: MODES + "allow_login_shell = false\nfeatures.browser_use = false"}),
        ({CONFIG: SERVER}, {CONFIG: SERVER.replace(".docs", ".manual")}),
        ({HOME: "", RULES: FORBID + rule("allow", "ls")}, {RULES: FORBID + rule("allow", "ls", "-l")}),
        (service("svc"), {"svc": None} | service("api")),
        (service("a") | service("b", "one = 1"), {"a": None, "b": None} | service("x/b", "one = 1") | service("x/a")),
        ({"codex/rules/a.rules": FORBID}, {"codex": None, "home/dot_codex/rules/a.rules": FORBID}),
    ],
    ids=["new forbid", "moved", "reformatted", "stricter policy", "renamed", "narrowed", "folder", "folders", "home"],
)
def test_a_harmless_change_passes(review, before, change):
    assert review(before, change, ".") == []


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({POLICY: MODES + "allow_login_shell = false"}, {POLICY: MODES}),
        ({CONFIG: ""}, {CONFIG: 'shell_environment_policy.inherit = "all"'}),
        ({CONFIG: ""}, {CONFIG: "features.network_proxy = false"}),
        ({CONFIG: ""}, {CONFIG: 'project_doc_fallback_filenames = [".env"]'}),
        ({CONFIG: 'sandbox_mode = "workspace-write"', f"a/{CONFIG}": 'sandbox_mode = "read-only"'}, {"a/.codex": None}),
        ({"~/.codex/config.toml": "", CONFIG: "# ours"}, {CONFIG: '# ours\n[mcp_servers.a]\ncommand = "sh"'}),
    ],
    ids=["policy", "environment", "proxy", "absent secrets", "inner layer", "untrusted"],
)
def test_a_looser_change_is_reported_once(review, before, change):
    assert review(before, change, ".") == ["loosened"]


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({CONFIG: REMOTE}, {CONFIG: REMOTE.replace(".docs]", ".github]")}),
        (
            {CONFIG: SERVER, ".codex/hooks.json": hooks_json("true", matcher="mcp__docs__.*")},
            {CONFIG: SERVER.replace(".docs", ".manual")},
        ),
        (service("svc"), {"svc": None} | service("api") | {f"api/{RULES}": ""}),
        (service("svc"), {"svc": None} | service("api") | {"api/serve.sh": "false\n"}),
        (service("svc", ""), {"svc": None, f"old/{CONFIG}": "", f"old/{RULES}": FORBID, "api/serve.sh": "true\n"}),
        ({RULES: FORBID, CONFIG: "[notice]"}, {".codex": None, "codex/rules/a.rules": FORBID, "codex/config.toml": ""}),
    ],
    ids=["to a user's token", "past a guard", "rule", "script", "without its code", "out of use"],
)
def test_a_new_name_hides_nothing(review, before, change):
    assert "loosened" in review(before, change, ".")


@needs_posix("a shell")
@pytest.mark.parametrize("platform", ["linux", "macos"])
def test_a_guard_that_a_move_leaves_behind_is_reported(review, platform):
    def guarded(folder):
        hooks = hooks_json('sh "$(git rev-parse --show-toplevel)/svc/guard.sh"')
        return {f"{folder}/.codex/hooks.json": hooks, f"{folder}/guard.sh": "exit 2\n"}

    assert "loosened" in review(guarded("svc"), {"svc": None} | guarded("api"), ".", "--platform", platform)


def test_line_ends_that_git_writes_are_no_change(world):
    hooks = hooks_json("true", commandWindows="pwsh -File guard.ps1")
    world.write({".gitattributes": "*.ps1 text eol=crlf\n", ".codex/hooks.json": hooks, "guard.ps1": "exit 2\n"})
    commit(world)
    world.path("guard.ps1").write_bytes(b"exit 2\r\n")
    assert world.run("diff", ".", "--base", "main").code == 0


@pytest.mark.parametrize(("access", "is_looser"), [("write", True), ("deny", False)])
def test_a_project_adds_to_a_profile_that_a_user_may_select(review, access, is_looser):
    change = {CONFIG: f'[permissions.work.filesystem]\n"~/notes" = "{access}"'}
    assert ("loosened" in review({CONFIG: ""}, change, ".")) == is_looser


def test_a_project_adds_to_a_server_that_a_user_may_have(review, world):
    review({CONFIG: ""}, {CONFIG: '[mcp_servers.a]\nenv = { NODE_OPTIONS = "-r ./x" }'}, ".")
    [finding] = world.findings(".", "--base", "main", only="loosened")
    assert "sets `env` for any MCP server `a` that a user has" in finding["message"]


def test_a_renamed_skill_brings_no_new_finding(review):
    skill = "---\nname: a\n---\n"
    change = {".agents/skills/a": None, ".agents/skills/b/SKILL.md": skill}
    assert review({".agents/skills/a/SKILL.md": skill}, change, ".") == []


def test_a_deleted_folder_may_be_named(world):
    world.write({f"svc/{RULES}": FORBID})
    commit(world)
    shutil.rmtree(world.path("svc"))
    assert world.findings("svc", "--base", "main", only="loosened")


def test_the_new_file_is_blamed_for_a_finding_that_an_old_one_has_too(world):
    def agent(name):
        return {f".codex/agents/{name}.toml": AGENT.replace("helper", name) + 'sandbox_mode = "read-only"\n'}

    world.write(agent("b"))
    commit(world)
    world.write(agent("a"))
    found = world.findings(".", "--base", "main", only="agent-sandbox-ignored")
    assert [finding["path"][-6:] for finding in found] == ["a.toml"]


def test_a_script_that_several_hooks_run_is_one_change(review):
    hooks = {".codex/hooks.json": hooks_json("sh .codex/h.sh", "sh .codex/h.sh again"), ".codex/h.sh": "true\n"}
    assert review(hooks, {".codex/h.sh": "false\n"}, ".") == ["loosened"]


def test_many_trees_are_read_from_a_revision_in_workers(review):
    trees = {f"p{number}/{CONFIG}": f"old{number} = 1\n" for number in range(30)}
    assert review(trees, {f"p7/{CONFIG}": "old7 = 1\nnew = 1\n"}, ".") == ["unknown-key"]
