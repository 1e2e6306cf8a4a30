"""Hook commands that cannot run."""

import json
import shutil

import pytest

from tests.support import TRUST, hooks_json, needs_posix

ROOT = "$(git rev-parse --show-toplevel)"
SCRIPTS = {
    "~/bin/ok.sh": "#!/bin/sh\n",
    "~/bin/plain.py": "pass\n",
    "~/bin/index.js": "",
    "~/bin/crlf.sh": "#!/bin/sh\r\n",
    "~/my hooks/ok.sh": "#!/bin/sh\n",
    "~/.codex/hooks/ok.sh": "#!/bin/sh\n",
    "tools/ok.sh": "#!/bin/sh\n",
    ".git/HEAD": "",
}
OPEN = "this hook fails and lets every call through"
SHUT = "this hook fails in a way that blocks every matching call"
GONE = "there is no file `~/bin/gone.py`, so"
UNSET = "Codex does not set `$CLAUDE_PROJECT_DIR`, so"


def told(world, command, *arguments, file="~/.codex/hooks.json", **fields):
    world.write({**SCRIPTS, file: hooks_json(command, **fields)})
    return [(f["severity"], f["message"]) for f in world.findings(*arguments, only="hook-cannot-run")]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("~/bin/gone.py", f"{GONE} {OPEN}"),
        ("python3 -u ~/bin/gone.py", f"{GONE} {SHUT}"),
        ("python3 ~/bin/gone.py 2>/dev/null", f"{GONE} {OPEN}"),
        ('/usr/bin/env A=1 python3.12 "$HOME/bin/gone.py"', f"{GONE} {SHUT}"),
        ("timeout 5 uv run --script $HOME/bin/gone.py", f"{GONE} {SHUT}"),
        ("bash -e ~/bin/gone.py", f"{GONE} {OPEN}"),
        ("bash -lc 'node ~/bin/gone.py'", f"{GONE} {OPEN}"),
        ("bash -euo pipefail -c 'node ~/bin/gone.py'", f"{GONE} {OPEN}"),
        ("cd ~/bin && ./gone.py", f"{GONE} {OPEN}"),
        ('BIN=~/bin; node "$BIN/gone.py"', f"{GONE} {OPEN}"),
        ("""bash -c 'export A="$HOME"; B=${A}/bin; node $B/gone.py'""", f"{GONE} {OPEN}"),
        ('ROOT="$CLAUDE_PROJECT_DIR"; python3 "$ROOT/a.py"', f"{UNSET} {SHUT}"),
        ("python3 ~/bin/gone.py; exit 0", f"{GONE} this part of the hook fails"),
        ("~/venv/bin/python ~/bin/plain.py", f"there is no file `~/venv/bin/python`, so {OPEN}"),
        ('"${CODEX_HOME:-$HOME/.codex}/gone.sh"', f"there is no file `~/.codex/gone.sh`, so {OPEN}"),
        pytest.param(
            "~/bin/plain.py", f"`~/bin/plain.py` is not executable, so {OPEN}", marks=needs_posix("file modes")
        ),
        ("~/bin/crlf.sh", f"the `#!` line of `~/bin/crlf.sh` ends in CRLF, so {OPEN}"),
        ("~/my hooks/ok.sh", f"the path `~/my hooks/ok.sh` holds a space and is not quoted, so {OPEN}"),
        ('"~/bin/ok.sh"', f"`~` does not expand inside quotes, so {OPEN}"),
        ('python3 "$CLAUDE_PROJECT_DIR"/a.py', f"{UNSET} {SHUT}"),
        ('"$CLAUDE_PROJECT_DIR"/a.sh || true', f"{UNSET} this part of the hook fails"),
        ("echo it's", f"a quote in this command is never closed, so {SHUT}"),
    ],
)
def test_broken(world, command, message):
    assert told(world, command) == [("error", message)]


@pytest.mark.parametrize(
    "command",
    [
        "guard check",
        "~/bin/ok.sh --log /no/such/file",
        "python3 ~/bin/plain.py",
        "bash ~/my\\ hooks/ok.sh",
        '"$HOME/my hooks/ok.sh"',
        "$CODEX_HOME/hooks/ok.sh",
        "cd ~/bin && ./ok.sh",
        "node ~/bin/index",
        "node ~/bin",
        "npx -y @scope/guard",
        "deno run https://example.com/guard.ts",
        "uv run --directory ~/bin plain.py",
        "python3 -m guards.shell",
        "python3 -c 'print(1/2)'",
        "perl -ne 's/a/b/'",
        "command -v /opt/guard",
        "~/bin/gone.py || ~/bin/ok.sh",
        '"$CLAUDE_PROJECT_DIR"/a.sh || ~/bin/ok.sh',
        "[ ! -f ~/bin/gone.py ] || python3 ~/bin/gone.py",
        'CLAUDE_PROJECT_DIR=$PWD; "$CLAUDE_PROJECT_DIR"/a.sh',
        '"${CLAUDE_PROJECT_DIR:-.}"/a.sh',
        "$TOOLS/guard.sh",
        '[ -n "$TOOLS" ] || TOOLS=/gone; $TOOLS/guard.sh',
        "TOOLS=/gone; [ -d $TOOLS ] || TOOLS=~/bin; $TOOLS/ok.sh",
        "TOOLS=/gone true; $TOOLS/guard.sh",
        "(TOOLS=/gone); $TOOLS/guard.sh",
        "TOOLS=/gone; read TOOLS; $TOOLS/guard.sh",
        'A="$CLAUDE_PROJECT_DIR"; : "${A:=$HOME/bin}"; "$A/ok.sh"',
        'RUN="python3 $HOME/bin/plain.py"; $RUN',
        "A0=/a; " + "".join(f"A{n + 1}=$A{n}$A{n}$A{n}; " for n in range(45)) + "$A45",
        f'"{ROOT}/elsewhere.sh"',
        r"py -3 C:\hooks\guard.py",
    ],
)
def test_working_or_unknowable(world, command):
    assert told(world, command) == []


def test_the_cost_follows_the_declaration(world):
    assert told(world, "~/bin/gone.py", onFailure="block") == [("error", f"{GONE} {SHUT}")]
    assert told(world, "python3 ~/bin/gone.py", **{"async": True}) == [("error", f"{GONE} {OPEN}")]
    assert told(world, "~/bin/gone.py", event="Stop") == [("warning", f"{GONE} this hook fails")]


def test_an_unset_argument_does_not_break_the_hook(world):
    assert told(world, '~/bin/ok.sh "$CLAUDE_PROJECT_DIR"') == [("warning", f"{UNSET} it is empty here")]


def test_a_relative_path_in_a_home(world):
    message = f"this path is relative to the folder in which Codex starts; where that has no such file, {OPEN}"
    assert told(world, "tools/ok.sh") == told(world, "tools/ok.sh", world.home) == [("warning", message)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f'"{ROOT}/tools/ok.sh"', []),
        (f'cd "{ROOT}" && tools/ok.sh', []),
        (f'"{ROOT}/node_modules/.bin/guard"', []),
        ("~/bin/gone.py", []),
        ("~/bin/plain.py", []),
        ("tools/ok.sh", [("warning", "advice", "tools/ok.sh")]),
        (f'cd "{ROOT}" && tools/gone.sh', [("error", "ignored", "tools/gone.sh")]),
        (f"{ROOT}/tools/ok.sh", [("error", "ignored", f"{ROOT}/tools/ok.sh")]),  # the project's name has a space
    ],
)
def test_a_project_with_no_home_in_sight(world, command, expected):
    world.write({**SCRIPTS, ".codex/hooks.json": hooks_json(command)})
    shutil.rmtree(world.home)
    assert world.summary(".", only="hook-cannot-run") == [("hook-cannot-run", *finding) for finding in expected]


def test_an_mcp_hook_needs_its_server(world):
    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"type": "mcp_tool", "server": "gate", "tool": "check"}]}]}}
    world.write({"~/.codex/hooks.json": json.dumps(hooks), "~/.codex/config.toml": TRUST})
    assert world.summary(only="hook-cannot-run") == [("hook-cannot-run", "warning", "advice", '"gate"')]
    world.write({"~/.codex/config.toml": '[mcp_servers.gate]\ncommand = "gate"\n'})
    assert world.summary(only="hook-cannot-run") == []
