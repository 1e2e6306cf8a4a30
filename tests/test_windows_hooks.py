"""Hook commands as PowerShell, which is how Codex runs them on Windows."""

import json

import pytest

from tests.support import hooks_json

WINDOWS = ("--platform", "windows")
SCRIPTS = dict.fromkeys(
    ("~/.codex/guard.ps1", "~/.codex/guard.py", "~/.codex/guard.cmd", "~/a b/c.ps1", "~/a b/python.exe"), ""
)
BLOCKS, LETS_THROUGH = "blocks every matching call", "lets every call through"


def faults(world, command):
    world.write({**SCRIPTS, "~/.codex/hooks.json": hooks_json("true", commandWindows=command)})
    return [finding["message"] for finding in world.findings(*WINDOWS, only="hook-cannot-run")]


RUNNING = [
    (r"~\.codex\guard.ps1", "guard.ps1"),
    (r'& "$env:USERPROFILE\.codex\guard.ps1" -Strict', "guard.ps1"),
    (r'& "~\.codex\guard.ps1"', "guard.ps1"),
    (r"& $HOME\.codex\guard", "guard.cmd"),
    (r"py -3 $env:CODEX_HOME\guard.py --mode=strict", "guard.py"),
    (r'& "$HOME\a b\python" "$HOME/.codex/guard.py"', "guard.py"),
    (r"PowerShell.exe -NoProfile -ExecutionPolicy Bypass -File $HOME\.codex\guard.ps1", "guard.ps1"),
    (r"powershell -nol -InputFormat None -exec bypass -f $HOME\.codex\guard.ps1", "guard.ps1"),
    (r"python.exe -u -X utf8 $HOME\.codex\guard.py", "guard.py"),
    (r"pwsh -NoLogo -Command '& (Join-Path $HOME .codex\guard.ps1)'", "guard.ps1"),
    (r'cmd /d /c "%USERPROFILE%\.codex\guard.cmd"', "guard.cmd"),
]


@pytest.mark.parametrize(("command", "script"), RUNNING)
def test_a_script_is_found_and_pinned(world, command, script):
    assert faults(world, command) == []
    world.run("pin", *WINDOWS)
    assert list(json.loads(world.read("~/.codex/codexlint.lock"))["scripts"]) == [str(world.home / script)]


@pytest.mark.parametrize(("command", "script"), RUNNING)
def test_a_missing_script(world, command, script):
    (message,) = faults(world, command.replace("guard", "gone"))
    assert message.startswith("there is no file")
    assert message.endswith(BLOCKS if script.endswith(".py") else LETS_THROUGH)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (r'"C:\Program Files\guard.exe" --strict', "a string, not a command"),
        (r"$HOME\.codex\guard.ps1", "a string, not a command"),
        (r"python %USERPROFILE%\.codex\guard.py", "does not expand `%USERPROFILE%`"),
        (r'node "$CODEX_HOME\guard.js"', "`$CODEX_HOME` is not read from the environment"),
        (r'& "$PSScriptRoot\guard.ps1"', "Codex does not set `$PSScriptRoot`"),
        (r'& "$env:CLAUDE_PROJECT_DIR\guard.ps1"', "Codex does not set"),
        ('if exist "a.js" (node a.js)', "stops at `if exist`"),
        ("[ -f a.js ] && node a.js", "stops at `[`"),
        ("MODE=strict node a.js", "stops at `MODE=strict`"),
        ("/usr/bin/python3 ~/.codex/guard.py", "stops at `/usr/bin/python3`"),
        (r"~\a b\c.ps1", "holds a space"),
        (r".\guard.ps1", "relative to the folder"),
    ],
)
def test_what_powershell_cannot_run(world, command, said):
    (message,) = faults(world, command)
    assert said in message


@pytest.mark.parametrize(
    "command",
    [
        r"if (Test-Path ~\gone.ps1) { ~\gone.ps1 }",
        r"$root = git rev-parse --show-toplevel; & $root\gone.ps1",
        r"& $env:TOOLS\gone.ps1",
        "bash -c '~/gone.sh'",
        r'cmd /c "if exist gone.cmd gone.cmd"',
    ],
)
def test_what_cannot_be_resolved_is_left_alone(world, command):
    assert faults(world, command) == []
