"""`codexlint decide --script` against live sessions. These scripts really run, so each is harmless."""

import pytest

from tests.support import TRUST, rule

RULES = (
    rule("forbidden", "echo", "no")
    + rule("forbidden", "echo", ["~", "$HOME", "a b", 'a"b', "a*"])
    + rule("forbidden", ["export", "A=1"])
    + rule("prompt", "echo", "ask")
    + rule("allow", "touch")
)
SPLITTING = [
    *("echo no", "/bin/echo no", "true && echo no", "false || echo no", "true; echo no;", "true | echo no"),
    *("true\necho no\n", "echo 'no'", "echo n'o'", 'echo "no" "" "*"', "echo no --x=1 a!b 12", "set -e; echo no"),
    *("echo no 2>&1", "echo no 2>/dev/null", "echo no <<< a", "echo no &", "echo no |& cat", "A=1 echo no"),
    *("export A; echo no", "unset A; echo no", "echo no $A", 'echo no "$A"', "echo no $(true)", "echo no `true`"),
    *("echo no $'a'", "(echo no)", "{ echo no; }", "if true; then echo no; fi", "! echo no", "[ a ] && echo no"),
    *("echo no # why", "'echo' no", "echo no HEAD~1", "echo no *.py", "echo no a?", "echo no {a,b}", "echo no a^"),
    *("echo no a#b", "echo no a\\ b", "echo no =a", 'echo no "a\\"b"', 'echo no "a\\nb"', "echo no \\\n a"),
    *("echo no <<EOF\na\nEOF", "echo no <<EOF >/dev/null\na\nEOF", "true && echo no <<EOF\na\nEOF"),
    *("echo no $A <<EOF\na\nEOF", "A=1 echo no <<EOF\na\nEOF", "echo no *.py <<'EOF'\n$(true)\nEOF"),
    *("env echo no", "time echo no", "bash -c 'echo no'", "echo no é", 'echo no "a$"', 'echo no "a\nb"'),
    *("echo ~", "echo '~'", "echo $HOME", "echo '$HOME'", "echo 'a b'", "echo a\\ b", 'echo "a\\"b"', "echo a*"),
    *("export A", "A=1 true", "echo no 10#1"),
]
WRITE = "touch {ROOT}/out/a"
OUTCOMES = [
    "echo no",
    "echo ask",
    f"{WRITE}; echo ask",
    WRITE,
    f"cd . && {WRITE}",
    f"{WRITE} 2>&1",
    "mkdir {ROOT}/out/b",
]
# With no operand, `rm` deletes nothing.
FORCED = [
    *(r"\rm -f", r"rm -\f", "env --chdir=. rm -f", "env -i -- A=1 rm -f", "rm -f; )", "trap -- 'rm -f' EXIT"),
    *("env $A rm -f", "$A rm -f", "'rm' -f", "rm -f$A", "env =a rm -f", "env " * 8 + "rm -f", "env " * 9 + "true"),
]
READING = [
    *("ls", "/bin/echo a | wc -l", "sort /dev/null", "echo a 2>&1", "cat <<EOF\na\nEOF", "touch a && ls", "touch a"),
    *("bash -c 'echo a && true'", "sh -c 'date'", "base64 /dev/null", "base64 -o", "find none", "find none -exec"),
    *("rg --version", "rg --version --pre=a", "sed -n 1,5p /dev/null", "sed -n p /dev/null", "git --no-pager log -p"),
    *("git", "git -C . log", "git diff --ext-diff", "git branch -a", "git branch --merged", "git ls-files"),
]


def predicted(codex, world, script, config="", trust=TRUST):
    world.write({"~/.codex/rules/a.rules": RULES, "~/.codex/config.toml": config + trust})
    options = ("--codex-version", codex.version, "--format", "json")
    return world.run("decide", *options, "--script", script.replace("{ROOT}", "/srv")).json["outcome"]


def test_splitting(codex, world):
    real = codex.run_scripts({"home/rules/a.rules": RULES}, SPLITTING, sandbox="danger-full-access")
    refused = [script for script, result in zip(SPLITTING, real, strict=True) if result == "refused"]
    assert [script for script in SPLITTING if predicted(codex, world, script) == "refused"] == refused


@pytest.mark.parametrize(
    ("approval", "sandbox"),
    [("on-request", "workspace-write"), ("never", "read-only"), ("on-request", "danger-full-access")],
)
def test_outcomes(codex, world, approval, sandbox):
    scripts = [*OUTCOMES, WRITE + " <<EOF\na\nEOF"]
    real = codex.run_scripts({"home/rules/a.rules": RULES}, scripts, approval=approval, sandbox=sandbox)
    names = {"refused": "refused", "asked": "asks", "ran": "unsandboxed", "ran-sandboxed": "sandboxed"}
    config = f'approval_policy = "{approval}"\nsandbox_mode = "{sandbox}"\n'
    assert [predicted(codex, world, script, config) for script in scripts] == [names[result] for result in real]


def test_what_codex_itself_asks_about(codex, world):
    real = codex.run_scripts({}, FORCED)
    asked = [script for script, result in zip(FORCED, real, strict=True) if result == "asked"]
    assert [script for script in FORCED if predicted(codex, world, script) == "asks"] == asked


@pytest.mark.parametrize("approval", ["on-request", "never"])
def test_asking_to_leave_the_sandbox(codex, world, approval):
    scripts = ["true", "touch a", "echo ask", "echo no"]
    calls = [("exec_command", {"cmd": one, "sandbox_permissions": "require_escalated"}) for one in scripts]
    tree = codex.tree({"home/rules/a.rules": RULES})
    turn = codex.turn(tree, calls, model="mock-model", approvalPolicy=approval, sandbox="workspace-write")
    ran = ["unsandboxed" if "exited with code 0" in output else "refused" for output in turn.outputs]
    world.write({"~/.codex/rules/a.rules": RULES, "~/.codex/config.toml": f'approval_policy = "{approval}"\n{TRUST}'})
    answers = (world.run("decide", "--format", "json", "--script", one).json for one in scripts)
    assert [answer["if_escalated"]["outcome"] for answer in answers] == [
        "asks" if index in turn.asked else fate for index, fate in enumerate(ran)
    ]


def test_what_an_untrusted_project_asks_about(codex, world):
    real = codex.run_scripts({"home/rules/a.rules": RULES}, READING, approval="untrusted")
    asked = [script for script, result in zip(READING, real, strict=True) if result == "asked"]
    distrust = TRUST.replace('"trusted"', '"untrusted"')
    assert [script for script in READING if predicted(codex, world, script, trust=distrust) == "asks"] == asked
