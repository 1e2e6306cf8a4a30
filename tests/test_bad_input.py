"""Input past a limit, and files that are not what their names say."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import hooks_json, rule

CONFIG, HOOKS, RULES = "~/.codex/config.toml", "~/.codex/hooks.json", "~/.codex/rules/a.rules"
WITNESS = {"~/.codex/agents/other.toml": ""}  # shows that the other files are still checked
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX files and signals")


def hooks_matching(matchers):
    groups = [{"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]} for matcher in matchers]
    return json.dumps({"hooks": {"PreToolUse": groups}})


PAST_A_LIMIT = {
    "size": (CONFIG, "#" * 2**20 + "\n", "1 MiB"),
    "dotted keys": (CONFIG, "a." * 100_000 + "a = 1", "deep"),
    "nested JSON": (HOOKS, "[" * 100_000, "deep"),
    "nested Starlark": (RULES, "x = " + "[" * 100_000, "nest"),
    "an endless loop": (RULES, "for a in range(1000000000):\n    pass\n", "steps"),
    "a doubling string": (RULES, 'x = "a"\nfor a in range(99):\n    x = x + x\n', ""),
    "a doubling list": (RULES, "x = [1]\nfor a in range(99):\n    x = x + x\n", ""),
    "a huge integer": (RULES, "x = 9\nfor a in range(99):\n    x = x * x\n", ""),
    "front matter": ("~/.codex/skills/a/SKILL.md", "---\na: " + "[" * 5000 + "\n---\n", ""),
    "many large matchers": (HOOKS, hooks_matching(f"(.?){{1000}}!{n}" for n in range(2000)), "25,000 characters"),
    "findings": (CONFIG, "[mcp_servers]\n" + "".join(f"a{n} = {{}}\n" for n in range(5001)), "5,000 findings"),
}
REFUSED_BY_CODEX = {
    "nested TOML": (CONFIG, "a = " + "[" * 100_000, "fatal", "nest"),
    "a long number": (CONFIG, "a = " + "9" * 5000, "fatal", "64 bits"),
    "Latin-1": (CONFIG, b"# caf\xe9\n", "fatal", "not UTF-8"),
    "UTF-16": (HOOKS, "{}".encode("utf-16"), "dropped", "UTF-16"),
    "Latin-1 in rules": (RULES, b"# caf\xe9\n", "fatal", "not UTF-8"),
    "a Markdown fence": (HOOKS, "```json\n{}\n```\n", "dropped", "Markdown fence"),
    "a no-break space": ("~/.codex/skills/a/SKILL.md", "---\nname: a\ndescription:\xa0b\n---\n", "dropped", "no-break"),
    "a NUL": (CONFIG, "a = \0", "fatal", ""),
    "a folder": (f"{CONFIG}/inner", "", "fatal", "folder"),
}


def test_profiles_past_the_limit_are_not_passed_over_silently(world, monkeypatch):
    monkeypatch.setattr("codexlint.engine.targets.MAX_PROFILES", 2)
    world.write({CONFIG: "", **{f"~/.codex/{name}.config.toml": "" for name in "abc"}})
    [finding] = world.findings(world.home)
    assert (finding["check"], "more than 2 profiles" in finding["message"]) == ("file-not-checked", True)


@pytest.mark.parametrize(("name", "text", "limit"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_past_a_limit_comes_a_finding_that_names_it(world, name, text, limit):
    world.write({name: text, **WITNESS})
    findings = world.findings()
    [refusal] = [finding for finding in findings if finding["check"] == "file-not-checked"]
    assert (refusal["path"], refusal["severity"], limit in refusal["message"]) == (str(world.path(name)), "error", True)
    assert any(finding["check"] == "agent-missing-field" for finding in findings)


def test_hundreds_of_ordinary_matchers_are_all_judged(world):
    world.write({HOOKS: hooks_matching([*(rf"^mcp__server{n}__\w+$" for n in range(300)), "(?=a)"])})
    assert not world.findings(only="file-not-checked")
    assert [finding["effect"] for finding in world.findings(only="hook-matcher")] == ["dropped"]


def test_every_fault_in_a_huge_table_is_reported(world):
    world.write({CONFIG: "[features]\n" + "".join(f"x{n} = true\n" for n in range(2000))})
    assert len(world.findings(only="unknown-feature")) == 2000


def test_a_folder_of_runaway_rules_files_is_cut_short(world):
    world.write({f"~/.codex/rules/{name}.rules": "x = 'a' * 1000000000" for name in "abc"})
    assert "2 rules files before it passed a limit" in world.findings(only="file-not-checked")[2]["message"]


def test_selecting_other_checks_does_not_make_such_a_run_clean(world):
    world.write({CONFIG: "#" * 2**21})
    assert world.run("check", "--select", "dead-rule").code == 1


@pytest.mark.parametrize(
    "text", ['select = ["dead-rule"]', 'ignore = ["file-not-checked"]', '[severity]\nfile-not-checked = "note"']
)
def test_nor_do_settings_or_a_baseline(world, text):
    world.write({CONFIG: "#" * 2**21, "~/.codex/codexlint.toml": text})
    assert world.run("check", "--baseline", "known.json", "--update-baseline").code == 1
    assert world.run("check", "--baseline", "known.json").code == 1


def test_a_project_does_not_pass_under_a_home_that_was_not_read(world):
    world.write({CONFIG: "#" * 2**21, ".codex/config.toml": ""})
    assert [check for check, *_ in world.summary(".")] == ["file-not-checked", "project-untrusted"]


@pytest.mark.parametrize("folder", ["deep", ".codex/rules", ".codex/agents/team", ".agents/skills"])
def test_a_folder_that_cannot_be_listed(world, monkeypatch, folder):
    def scandir(path, real=os.scandir):
        if path == str(world.path(folder)):
            raise PermissionError(13, "Permission denied")
        return real(path)

    world.write({".codex/config.toml": "", f"{folder}/x": ""})
    monkeypatch.setattr(os, "scandir", scandir)  # the tests may run as root
    assert world.summary(".", only="file-not-checked") == [
        ("file-not-checked", "error", "advice", folder.rpartition("/")[2])
    ]


def test_a_home_or_a_policy_that_is_not_there(world, monkeypatch):
    world.write({".codex/config.toml": "", "/corp/README": "", "/broken/requirements.toml": "a = ["})
    world.write({"~/.codex/codexlint.toml": 'select = ["dead-rule"]'})
    codes = [world.run("check", ".", "--system-dir", world.path(name)).code for name in ("/typo", "/corp", "/broken")]
    assert codes == [2, 2, 1]
    monkeypatch.setenv("CODEX_HOME", str(world.path("~/typo")))
    assert world.run("check").code == 2


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    "name", ["auth.json", "AUTH.JSON", "history.jsonl", "Sessions/2027/a.txt", "archived_sessions/a", "log/tui.txt"]
)
def test_private_files_are_not_opened_under_another_name(world, link, name):
    world.write({f"~/.codex/{name}": "private_words = 1\n"})
    link(world.home / name, world.path(CONFIG))
    assert [check for check, *_ in world.summary()] == ["file-not-checked"]
    assert "private_words" not in world.run("config").out


def test_elsewhere_those_folders_have_ordinary_names(world):
    world.home.rmdir()
    world.write({"sessions/log/.codex/config.toml": "one = 1"})
    assert [check for check, *_ in world.summary(".")] == ["unknown-key"]


@pytest.mark.parametrize(("name", "text", "effect", "cause"), REFUSED_BY_CODEX.values(), ids=REFUSED_BY_CODEX)
def test_what_codex_refuses_is_named(world, name, text, effect, cause):
    world.write({name: text})
    [finding] = world.findings()
    assert (finding["effect"], cause in finding["message"]) == (effect, True)


@posix_only
@pytest.mark.parametrize("name", [CONFIG, HOOKS, "~/.codex/agents/a.toml"])
@pytest.mark.parametrize("kind", ["pipe", "device", "loop"])
def test_special_files_are_not_read(world, name, kind):
    world.write(WITNESS)
    if kind == "pipe":
        os.mkfifo(world.path(name))
    else:
        world.path(name).symlink_to("/dev/zero" if kind == "device" else world.path(name))
    assert [finding["check"] for finding in world.findings() if finding["path"] == str(world.path(name))] == [
        "file-not-checked"
    ]


def test_an_unreadable_file(world, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    world.write({CONFIG: ""})
    monkeypatch.setattr("codexlint.codex.file_system.open", refuse, raising=False)  # the tests may run as root
    assert "Permission denied" in world.findings(only="file-not-checked")[0]["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such names")
@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github"])
def test_a_name_that_is_not_utf8(world, name):
    world.write({"~/.codex/rules/caf\udce9.rules": rule("allow", "node")})
    run = world.run("check", "--format", name)
    assert (run.code, b"overbroad-allow" in run.out.encode()) == (1, True)


def test_alternatives_are_not_multiplied_out(world):
    world.write(
        {RULES: rule("allow", ["rm", "x"], *[["a", "b", "c"]] * 60) + rule("forbidden", *[["rm", "a", "b"]] * 60)}
    )
    assert world.findings(only="file-not-checked") == []
    assert world.run("decide", "--format", "json", "--", "rm", *"a" * 60).json["decision"] == "forbidden"


def test_a_matcher_that_would_backtrack(world):
    world.write({HOOKS: hooks_json("guard", matcher="(.*.*)*(.*)*!")})
    assert len(world.findings(only="hook-matcher")) == 1


def start(world, *arguments):
    command = [sys.executable, "-m", "codexlint", *world.options, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@posix_only
def test_a_closed_pipe_is_no_error(world):
    with start(world) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_ctrl_c_leaves_no_traceback(world):
    with start(world, "--stdin-filename", world.home / "config.toml") as process:
        process.stdin.write(b"#" * 2**18)  # more than a pipe holds, so it is reading by the time this returns
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


@posix_only
def test_workers_end_with_their_parent():
    program = """if True:
        import os, time
        from codexlint.engine.workers import in_parallel
        os.cpu_count = lambda: 2
        results = in_parallel(time.sleep, [0, 0, *[30] * 30], warm_up=time.time)
        print(next(results), flush=True)
        os._exit(0)
    """
    # The workers hold the pipe too, so it closes only once they are gone.
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=20).stdout == b"None\n"
