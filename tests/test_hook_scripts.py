"""What a hook's script prints and reads, held against what its event takes and gives."""

import pytest

from tests.support import hooks_json

SH, PY = "#!/bin/sh\n", "#!/usr/bin/env python3\n"
JS = "#!/usr/bin/env node\n"
CONTEXT = '{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "$NOTE"}}'


def messages(world, event, script):
    world.write({"~/hook": script, "~/.codex/hooks.json": hooks_json("~/hook", event=event, matcher="*")})
    return [finding["message"] for finding in world.findings(only="hook-script-mismatch")]


@pytest.mark.parametrize(
    ("event", "script", "says"),
    [
        ("Stop", SH + 'echo "saved $NAME"', "only JSON"),
        ("Stop", "\ufeff" + PY + 'print("saved")\r\n', "only JSON"),
        ("Stop", PY + 'print(f"saved {name}")', "only JSON"),
        ("Stop", SH + """echo '{"decision": "approve"}'""", "`decision`"),
        ("Stop", SH + f"cat <<END\n{CONTEXT}\nEND\n", "`hookSpecificOutput`"),
        ("SessionStart", SH + 'echo "[notes] loaded"', "starts with `[`"),
        ("SessionStart", SH + """printf '{"status": "%s"}\\n' "$STATE" """, "`status`"),
        ("SessionStart", PY + 'print(json.dumps({"additionalContext": text}))', "`additionalContext`"),
        ("PostToolUse", SH + """echo '{"suppressOutput": true}'""", "`suppressOutput"),
        ("PreToolUse", PY + 'print(json.dumps({"decision": "deny", "reason": why}))', "`decision`"),
        ("PreToolUse", SH + """echo '{"decision": "approve"}'""", "answers `allow`"),
        ("PreToolUse", SH + """echo '{"decision": "allow"}'""", "answers `allow`"),
        ("PreToolUse", SH + 'if grep -q x; then\n  echo "Blocked" >&2\n  exit 1\nfi', "line 4 of `~/hook` exits 1"),
        ("PreToolUse", SH + 'if grep -q x; then echo "no"; exit 2; fi', "no reason on stderr"),
        ("PreToolUse", SH + "jq -r .tool_input.command | grep -q x && exit 2\nexit 0", "line 2 of `~/hook` exits 2"),
        ("PreToolUse", PY + "import json, sys\nif bad(json.load(sys.stdin)):\n    sys.exit(2)", "no reason on stderr"),
        ("PreToolUse", JS + "const fs = require('node:fs')\nif (bad) process.exit(2)", "no reason on stderr"),
        ("PreToolUse", PY + 'answer = {"decision": "deny", "reason": why}\nprint(json.dumps(answer))', "`decision`"),
        ("Stop", PY + 'answer: dict = {"saved": True}\njson.dump(answer, sys.stdout)', "`saved`"),
        ("Stop", JS + "const answer = { saved: true };\nconsole.log(JSON.stringify(answer));", "`saved`"),
        ("PostToolUse", JS + "console.log(JSON.stringify({ suppressOutput: true }));", "`suppressOutput"),
        (
            "PreToolUse",
            JS + "process.stdout.write(JSON.stringify({\n decision: 'deny',\n reason: why,\n}))",
            "`decision`",
        ),
        ("PreToolUse", SH + """jq -n --arg why "$WHY" '{decision: "deny", reason: $why}'""", "`decision`"),
        ("PreToolUse", PY + 'json.dump({"decision": "deny", "reason": why}, sys.stdout)', "`decision`"),
        ("PreToolUse", SH + """decision=ask\nanswer permissionDecision "$decision" """, "answers `ask`"),
        ("PreToolUse", SH + 'case "$CLAUDE_TOOL_INPUT" in *rm*) echo no >&2; exit 2;; esac', "`CLAUDE_TOOL_INPUT`"),
        ("UserPromptSubmit", SH + 'cd "$CLAUDE_PROJECT_DIR/notes"', "needs `CLAUDE_PROJECT_DIR`"),
    ],
)
def test_a_script_that_fails(world, event, script, says):
    (message,) = messages(world, event, script)
    assert says in message


@pytest.mark.parametrize(
    ("event", "script"),
    [
        ("Stop", SH + "echo a >&2\necho b >> log\necho c | tee\nx=$(echo d)\nf() { echo e; }\n{ echo g; } > log"),
        ("Stop", SH + "exec 1>&2\necho saved"),
        ("Stop", SH + "cat <<END > log\nsaved\nEND\ncat <<END | logger\nsaved\nEND\n"),
        ("Stop", SH + """echo '{'\necho '"continue": true'\necho '}'"""),
        ("Stop", SH + 'echo "$ANSWER"'),
        ("Stop", SH + 'case "$1" in start) echo hello;; esac'),
        ("Stop", PY + 'print("saved", file=sys.stderr)\nprint(json.dumps({"decision": verdict, **more}))'),
        ("SessionStart", SH + 'echo "Notes:"\necho "[1] first"'),
        ("SessionStart", SH + f"cat <<END\n{CONTEXT}\nEND\n"),
        ("SessionStart", SH + 'cd "${CLAUDE_PROJECT_DIR:-.}/notes"'),
        ("PreToolUse", SH + 'command -v jq || { echo "no jq" >&2; exit 1; }'),
        ("PreToolUse", SH + 'echo "no" >&2; exit 2'),
        ("PreToolUse", PY + '"""Exit 2 would deny."""\nimport sys'),
        ("PreToolUse", PY + "import sys\nsys.exit(0)  # not sys.exit(2)"),
        ("PreToolUse", PY + "try: from common import complain\nfinally: complain(); exit(2)"),
        ("PreToolUse", JS + "const { error } = console; error('no'); process.exit(2)"),
        ("PreToolUse", JS + "process.exit(0) // not process.exit(2)"),
        ("PreToolUse", SH + "command=$(jq -r .tool_input.command) || exit 2"),
        ("PreToolUse", SH + "lint --staged || exit 2"),
        ("PreToolUse", SH + ". ./common.sh\nexit 2"),
        ("PreToolUse", PY + "import sys, subprocess\nif subprocess.call(lint):\n    sys.exit(2)"),
        ("PreToolUse", PY + "import sys\nfrom common import complain\ncomplain()\nsys.exit(2)"),
        ("PreToolUse", PY + "import os, sys\nos.write(2, why)\nsys.exit(2)"),
        ("PreToolUse", JS + "import { complain } from './common.js'\ncomplain(); process.exit(2)"),
        ("Stop", PY + 'answer = {"saved": True}\nanswer.clear()\nprint(json.dumps(answer))'),
        ("Stop", PY + 'state = {"saved": True}\nprint(json.dumps(answer))'),
        ("Stop", JS + "const state = { saved: true };\nconsole.log(JSON.stringify(answer));"),
        ("PreToolUse", SH + 'TOOL_INPUT=$(cat)\ncheck "$TOOL_INPUT"'),
        ("PreToolUse", JS + "console.log(JSON.stringify({ decision: 'block', reason: `no ${name}` }))"),
        ("PreToolUse", JS + "console.log(JSON.stringify({ decision: bad ? 'block' : null, reason, ...more }))"),
        ("PreToolUse", JS + "console.log(JSON.stringify({ hookSpecificOutput: answer, continue: go }))"),
        ("PreToolUse", JS + "console.error(why)\nconsole.log(JSON.stringify({ no: true }));\nprocess.exit(2);"),
        ("Stop", SH + """jq -n '{saved: true}' > log\njq -n '{a: "b"} | {continue: true}'"""),
    ],
)
def test_a_script_that_works(world, event, script):
    assert messages(world, event, script) == []


@pytest.mark.parametrize(
    ("folder", "command", "count"),
    [
        (".codex", 'ROOT=$(git rev-parse --show-toplevel 2>/dev/null) || exit 0; sh "$ROOT/.codex/guard.sh"', 1),
        (".codex", "sh /Users/ann/work/shop/.codex/guard.sh", 1),
        (".codex", "sh /Users/ann/.codex/guard.sh", 0),
        ("dot_codex", "sh /Users/ann/.codex/guard.sh", 1),
        ("dot_codex", "sh /Users/ann/work/shop/.codex/guard.sh", 0),
        ("dot_codex", "sh /Users/ann/.codex/../../elsewhere/guard.sh", 0),
        ("dot_codex", "sh '{PROJECT}/../elsewhere/guard.sh'", 0),
    ],
)
def test_a_script_is_found_behind_a_variable_or_its_authors_path(world, folder, command, count):
    world.home.rmdir()
    script = """echo '{"decision": "deny", "reason": "no"}'"""
    world.write({".git/HEAD": "", f"{folder}/hooks.json": hooks_json(command), f"{folder}/guard.sh": script})
    world.write({"/elsewhere/guard.sh": script})
    assert len(world.findings(".", only="hook-script-mismatch")) == count


@pytest.mark.parametrize(
    ("script", "count"),
    [
        ('EXPECTED = "${CLAUDE_PROJECT_DIR}/x.py"', 0),
        ('root = os.environ["CLAUDE_PROJECT_DIR"]', 1),
        ('WRITERS = ["add-content", "out-file"]\nif call["tool_input"]["file_path"]: refuse()', 1),
    ],
)
def test_what_only_looks_like_a_variable_or_a_patch(world, script, count):
    world.write({"~/hook.py": script, "~/.codex/hooks.json": hooks_json("python3 ~/hook.py", matcher="Edit")})
    assert len(world.findings(only="hook-script-mismatch")) == count
