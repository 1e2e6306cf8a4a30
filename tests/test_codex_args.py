"""The command line: Codex's own arguments, the order of ours, and what a shell needs."""

import os
import subprocess
import sys

import pytest

from tests.support import TRUST, cli, needs_posix, rule

CONFIG, MANAGED = "~/.codex/config.toml", "/etc/codex/managed_config.toml"
FULL = "danger-full-access"


def in_force(world, *words):
    settings = world.run("status", "--format", "json", "--codex-args", *words).json["settings"]
    return {name: setting["value"] for name, setting in settings.items()}


def faults(world, *words):
    found = world.findings("--codex-args", *words)
    return [(finding["check"], finding["path"]) for finding in found if finding["severity"] == "error"]


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        (["-s", FULL], "sandbox", FULL),
        ([f"-s{FULL}"], "sandbox", FULL),
        (["a prompt", f"--sandbox={FULL}"], "sandbox", FULL),
        (["exec", "resume", "--last", "--yolo", "-s", "read-only"], "sandbox", FULL),
        (["--dangerously-bypass-approvals-and-sandbox"], "approval", "never"),
        (["-s", "workspace-write", "-c", f"sandbox_mode={FULL}"], "sandbox", "workspace-write"),
        (["-c", f"sandbox_mode='{FULL}'", "exec", "-c", "model=m"], "sandbox", FULL),
        (["--", "-s", FULL], "sandbox", "read-only"),
        (["mcp", "add", "x", "-s", FULL, "--other"], "sandbox", "read-only"),
        (["--approve-for-me"], "reviewer", "auto_review"),
        (["-c", "model=a", "-c", " model = 'b' "], "model", "b"),
        (["-m", "outer", "exec", "-m", "inner"], "model", "inner"),
        (["-p", "wild"], "sandbox", FULL),
    ],
)
def test_what_is_in_force(world, words, name, value):
    world.write({CONFIG: 'sandbox_mode = "read-only"', "~/.codex/wild.config.toml": f'sandbox_mode = "{FULL}"'})
    assert in_force(world, *words)[name] == value


def test_the_managed_config_limits_the_flags(world):
    world.write({MANAGED: 'sandbox_mode = "workspace-write"\napproval_policy = "on-request"\nmodel = "theirs"'})
    found = in_force(world, "--yolo", "-m", "mine")
    assert (found["sandbox"], found["approval"], found["model"]) == ("read-only", "on-request", "mine")


@pytest.mark.parametrize(("home", "words"), [(TRUST, ["-C", "sub"]), ("", ["exec", "--trust", "--cd=sub"])])
def test_the_folder_and_its_trust(world, home, words):
    world.write({CONFIG: home, ".git/HEAD": "", "sub/.codex/config.toml": 'model = "sub"'})
    assert in_force(world, *words)["model"] == "sub"


def test_a_folder_is_added_to_the_writable_ones(world):
    world.write({CONFIG: 'sandbox_mode = "workspace-write"\nsandbox_workspace_write.writable_roots = ["~"]'})
    found = world.findings("--codex-args", "--add-dir", world.user.parent, only="broad-writable-root")
    assert {finding["path"] for finding in found} == {str(world.path(CONFIG)), None}


@pytest.mark.parametrize(
    ("words", "check"),
    [
        (["--next-weeks-option"], "file-not-checked"),
        (["--remote", "address"], "file-not-checked"),
        (["-c", "model"], "file-not-checked"),
        (["-s"], "file-not-checked"),
        (["-c", "modle=1"], "invalid-arguments"),
        (["--enable", "nope"], "invalid-arguments"),
        (["-s", "open"], "invalid-value"),
        (["-c", "model=5"], "invalid-value"),
    ],
)
def test_a_fault_in_the_arguments_has_no_file_and_no_fix(world, words, check):
    assert faults(world, *words) == [(check, None)]
    assert not any(finding["fix"] for finding in world.findings("--codex-args", *words) if not finding["path"])


def test_one_fault_in_the_arguments_hides_no_other(world):
    found = faults(world, "-c", "modle=1", "--next-weeks-option", "-s", "open")
    assert sorted(check for check, _ in found) == ["file-not-checked", "invalid-arguments", "invalid-value"]


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_every_format_copes_and_keeps_a_secret(world, name):
    server = ["-c", "mcp_servers.a={command='sh',env={DB='Tr0ub4dor-x9Q'},zzz=1}"]
    run = world.run("check", "--format", name, "--codex-args", *server)
    assert (run.code, "Tr0ub4dor" in run.out + run.err) == (1, False)


def test_decide_keeps_its_own_command(world):
    world.write({"~/.codex/rules/a.rules": rule("prompt", "make")})
    assert (
        world.run("decide", "--format", "json", "--codex-args", "--search", "--", "make").json["decision"] == "prompt"
    )


@pytest.mark.parametrize(
    ("words", "key"),
    [
        (["--profile", "work", "status"], "starts"),
        (["--profile=work", "status"], "starts"),
        (["--audit", "check"], "findings"),
        (["--profile", "status"], "findings"),
        ([".", "status"], "findings"),
    ],
)
def test_options_may_come_before_the_command(world, words, key):
    world.write({"status/.codex/config.toml": ""})
    assert key in cli(*world.options, "--format", "json", *words).json


def test_a_misspelt_command(world):
    run = cli("stauts")
    assert (run.code, "did you mean `codexlint status`?" in run.err) == (2, True)


def test_a_tilde_that_the_shell_left(world):
    world.write({CONFIG: "one = 1", "~/corp.toml": '[severity]\nunknown-key = "error"'})
    assert world.summary("~/.codex", "--config=~/corp.toml") == [("unknown-key", "error", "ignored", "one")]


def test_redirected_output_is_utf8(world):
    world.write({CONFIG: '"é雪" = 1'})
    command = [sys.executable, "-m", "codexlint", *world.options]
    assert (
        "é雪".encode()
        in subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True).stdout
    )


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_commands_and_options(shell):
    script = cli("completion", shell).out
    assert [word for word in ("harden", "unsafe-fixes", "sarif", "dead-rule") if word not in script] == []


@needs_posix("bash")
def test_bash_completes_a_check_and_falls_back_on_paths():
    typed = "COMP_WORDS=(codexlint explain dead-); COMP_CWORD=2; _shtab_codexlint; echo $COMPREPLY; complete -p"
    script = f"{cli('completion', 'bash').out}\n{typed}\n"
    offered, settings = subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout.splitlines()
    assert (offered, "-o default" in settings) == ("dead-rule", True)


def test_oss_chooses_a_provider(world):
    local = '[model_providers.own]\nname = "own"\nbase_url = "http://127.0.0.1:8080/v1"\n'
    world.write({"~/.codex/config.toml": f'model = "qwen3"\n{local}'})
    assert world.findings(only="invalid-provider")
    assert world.findings("--codex-args", "--oss", only="invalid-provider") == []
