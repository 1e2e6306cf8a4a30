"""codexlint as a program on Windows. These run on every system, and mean most in `.ci/windows`."""

import os
import subprocess
import sys

from tests.support import rule

PROGRAM = [sys.executable, "-m", "codexlint"]


def test_redirected_output_is_utf_8_whatever_the_code_page(world):
    world.write({"~/.codex/config.toml": '"模型" = 1\n'})
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*PROGRAM, *world.options], env=environment, capture_output=True)
    assert "模型" in done.stdout.decode()


def test_a_closed_pipe_ends_it_quietly(world):
    world.write({"~/.codex/rules/a.rules": rule("allow", "bash")})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, *world.options], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_tilde_that_the_shell_left_alone(world):
    world.write({"~/.codex/config.toml": "modle = 1\n"})
    assert len(world.findings(os.path.join("~", ".codex"), only="unknown-key")) == 1


def test_harden_keeps_backslashes_and_needs_no_hard_links(world, monkeypatch):
    monkeypatch.delattr(os, "link")
    run = world.run(
        "harden", "--platform", "windows", "--add", r"forbidden del C:\data -- It is the only copy", "--write"
    )
    assert run.code == 0
    answer = world.run("decide", "--platform", "windows", "--format", "json", "--script", r"DEL C:\data")
    assert answer.json["decision"] == "forbidden"


def test_instructions_that_powershell_saved_as_utf_16(world):
    world.write({"~/.codex/AGENTS.md": "Be brief.\r\n".encode("utf-16")})
    assert ["UTF-16" in finding["message"] for finding in world.findings()] == [True]
