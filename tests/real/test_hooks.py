"""Generated hooks against `hooks/list`, and each kind of hook answer against a live session."""

import json
import os
import random
import subprocess

import pytest
import tomlkit

from codexlint.codex.hooks.events import EVENTS
from codexlint.codex.hooks.output import read_output
from codexlint.codex.release import releases_for
from tests.real.driver import TRUSTED_PROJECT
from tests.support import cli, hooks_json

TREES = int(os.environ.get("CODEXLINT_HOOK_TREES", "100"))
TEXTS = ["true", "echo é 😀", " a  b ", 'say "x" \\', "a\r\nb", "\x1c", "\x7f\u2028", "e\u0301", "", " \u3000"]
MATCHERS = ["", "*", ".*", "Bash", "Edit|Write", "^Bash$", "startup", r"\p{Lu}", "*.py", "(?=a)", "a{,2}", None]
NUMBERS = [0, 1, -7, 2**40, 1.5, -0.25, 100.0]
FIELDS = {
    "timeout": [0, 1, 2, 3, 4, 600, 2**40, None],
    "async": [True, False],
    "statusMessage": [*TEXTS, None],
    "onFailure": ["continue", "block", None],
    "additionalContextLimit": [0, 1, 2500, 10_000, 10_001, None],
    "commandWindows": ["dir", None],
    "command_windows": ["dir"],
    "timeoutSec": [5],
}
WRONG_FIELDS = [("timeout", "5"), ("timeout", 5.0), ("timeout", -1), ("async", None), ("type", "http"), ("command", [])]
JSON_SLIPS = [
    ('"timeout": 0', '"timeout": -0'),
    ('"async": true', '"async": true, "async": true'),
    ('"timeoutSec": 5', '"timeoutSec": 5, "timeoutSec": 6'),
    ('"timeoutSec": 5', r'"timeoutSec": "\ud800"'),
    ('"matcher":', r'"note": ["\ud800"], "matcher":'),
    ('{"hooks": {', r'{"hooks": {"Unknown": {"a": "\udc00", "a": 1}, '),
    ('{"hooks": {', '{"hooks": {"Unknown": [NaN], '),
    ('{"hooks": {', '{"version": 1, "hooks": {'),
    ('{"hooks": {', '{"description": null, "hooks": {'),
]


def handler(chance):
    (kind,) = chance.choices(["command", "mcp_tool", "prompt"], [24, 2, 1])
    fields = {"type": kind, "command": chance.choice(TEXTS)}
    if kind == "mcp_tool":
        arguments = {"n": chance.choice(NUMBERS), "list": [chance.choice(TEXTS), {"n": chance.choice(NUMBERS)}]}
        fields = {"type": kind, "server": "docs", "tool": chance.choice(TEXTS), "input": arguments}
    fields |= {name: chance.choice(values) for name, values in FIELDS.items() if chance.random() < 0.2}
    if chance.random() < 0.01:
        fields.update([chance.choice(WRONG_FIELDS)])
    return fields


def events(chance):
    def group():
        return {"matcher": chance.choice(MATCHERS), "hooks": [handler(chance) for _ in range(chance.randrange(3))]}

    names = chance.sample([*(event.name for event in EVENTS), "preToolUse"], 3)
    return {name: [group() for _ in range(chance.randint(1, 2))] for name in names}


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(member) for name, member in value.items() if member is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def as_json(chance):
    text = json.dumps({"hooks": events(chance)}, ensure_ascii=chance.random() < 0.5)
    return text.replace(*chance.choice(JSON_SLIPS), 1) if chance.random() < 0.4 else text


def as_toml(chance):
    return tomlkit.dumps({"hooks": without_nulls(events(chance))}) if chance.random() < 0.4 else ""


def states(chance, listed):
    text = ""
    for hook in listed:
        right, others = hook["currentHash"], chance.choice(listed)["currentHash"]
        text += f"\n[hooks.state.{json.dumps(chance.choice(['', '', ' ']) + hook['key'])}]\n"
        if saved := chance.choice([right, right, right.upper(), others, None]):
            text += f'trusted_hash = "{saved}"\n'
        text += chance.choice(["", "", "enabled = false\n", "enabled = true\n"])
    return text


def options(codex, tree):
    return ["--format", "json", "--codex-version", codex.version, "--system-dir", tree / "etc/codex"]


def test_generated_hooks_are_listed_as_codex_lists_them(codex, monkeypatch):
    tree = codex.tree({"project/.codex/": ""})
    monkeypatch.setenv("HOME", str(tree / "user"))
    monkeypatch.setenv("CODEX_HOME", str(tree / "home"))
    monkeypatch.chdir(tree / "project")
    seen = set()
    with codex.app_server(tree) as server:
        for seed in range(TREES):
            chance = random.Random(seed)
            config = TRUSTED_PROJECT.replace("{ROOT}", str(tree)) + as_toml(chance)
            (tree / "home/config.toml").write_bytes(config.encode())
            for folder in ("home", "project/.codex"):
                (tree / folder / "hooks.json").write_bytes(as_json(chance).encode())
            (tree / "home/config.toml").write_bytes((config + states(chance, server.hooks().hooks)).encode())
            real = server.hooks()
            theirs = [(hook["key"], hook["currentHash"], hook["trustStatus"], hook["enabled"]) for hook in real.hooks]
            ours = cli("status", *options(codex, tree)).json["hooks"]
            assert [(hook["key"], hook["hash"], hook["trust"], hook["enabled"]) for hook in ours] == theirs, seed
            findings = cli("check", *options(codex, tree)).json["findings"]
            assert any(finding["effect"] == "fatal" for finding in findings) == bool(real.errors), seed
            if not real.errors:
                dropped = {os.path.abspath(f["path"]) for f in findings if "drops every hook" in f["message"]}
                assert len(dropped) == sum("failed to parse hooks config" in text for text in real.warnings), seed
            seen |= {hook["trust"] for hook in ours}
    assert seen == {"trusted", "modified", "untrusted"}


def test_a_plugin_is_held_to_the_content_that_codex_first_saw(codex, monkeypatch):
    files = {}
    for name in ("edited", "kept", "unseen"):
        files[f"home/plugins/cache/shop/{name}/local/.codex-plugin/plugin.json"] = json.dumps({"name": name})
        files[f"home/plugins/cache/shop/{name}/local/hooks/hooks.json"] = hooks_json("true")
    tree = codex.tree({**files, "home/hooks.json": hooks_json("true")})
    declaration = codex.hooks(tree).hooks[0]["currentHash"]

    def enable(name):
        with (tree / "home/config.toml").open("a") as config:
            config.write(f'[plugins."{name}@shop"]\nenabled = true\n')
            config.write(f'[hooks.state."{name}@shop:hooks/hooks.json:pre_tool_use:0:0"]\n')
            config.write(f'trusted_hash = "{declaration}"\n')

    enable("edited")
    enable("kept")
    codex.hooks(tree)
    enable("unseen")
    (tree / "home/plugins/cache/shop/edited/local/new").touch()
    monkeypatch.setenv("CODEX_HOME", str(tree / "home"))
    ours = cli("status", tree / "home", *options(codex, tree)).json["hooks"]
    assert {h["key"]: h["trust"] for h in ours} == {h["key"]: h["trustStatus"] for h in codex.hooks(tree).hooks}


def says(answer):
    return f"echo '{json.dumps(answer)}'"


def specific(**fields):
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


DENY = specific(permissionDecision="deny", permissionDecisionReason="no")
BLOCK = {"decision": "block", "reason": "no"}
ANSWERS = [
    *("exit 0", "echo fine", "echo '[info] fine'", "echo '{'", "echo '\"text\"'", "echo 1", "kill -9 $$"),
    *("echo no >&2; exit 2", "echo no; exit 2", "echo ' ' >&2; exit 2", "echo no >&2; exit 1", "exit 127"),
    *(f"{says(DENY)}; exit 1", f"{says(DENY)}; exit 2", f"{says(DENY)}; echo more", f"echo; {says(DENY)}"),
    *(f"echo log; {says(DENY)}", f"{says(DENY)} >&2", f"printf '\\357\\273\\277'; {says(DENY)}"),
    """echo '{"decision": "approve", "decision": "block", "reason": "no"}'""",
    """printf %s '{"decision": "block", "reason": "\\ud800"}'""",
    *map(says, ({}, [], DENY, BLOCK, {"decision": "block"}, {"reason": "no"}, {"decision": "approve"})),
    *map(says, (BLOCK | {"decision": "deny"}, BLOCK | {"reason": " "}, BLOCK | {"reason": 1}, {"continue": False})),
    *(says(DENY | {name: None}) for name in ("continue", "suppressOutput", "stopReason", "decision", "reason")),
    *(says(DENY | more) for more in ({"continue": True}, {"continue": False}, {"systemMessage": "x"}, {"other": 1})),
    *(says(DENY | more) for more in ({"suppressOutput": True}, {"suppressOutput": False}, {"stopReason": "x"})),
    *(says(DENY | {"decision": decision}) for decision in ("approve", "block", "nonsense")),
    *(says(BLOCK | specific(**more)) for more in ({}, {"additionalContext": "x"}, {"permissionDecision": "allow"})),
    *(says(specific(permissionDecision=word, permissionDecisionReason="x")) for word in ("allow", "ask", "Deny")),
    says(specific(permissionDecision="deny")),
    says(specific(permissionDecisionReason="no")),
    says(specific(additionalContext="x")),
    says(specific(permissionDecision="deny", permissionDecisionReason="no", updatedInput={"command": "true"})),
    *(says(BLOCK | specific(hookEventName=name)) for name in ("PostToolUse", "Stop", "preToolUse")),
    says({"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "no"}}),
    says({"permissionDecision": "deny", "permissionDecisionReason": "no"}),
]
# The name of the file to be touched says which answer to give.
DISPATCH = """exec sh "{ROOT}/answers/$(grep -o 'mark-[0-9]*' | head -n 1)\""""


@pytest.mark.parametrize(
    ("fields", "stopping"), [({}, {"denied"}), ({"onFailure": "block"}, {"denied", "failed", "bare allow"})]
)
def test_answers_are_read_as_codex_reads_them(codex, fields, stopping):
    if fields and not releases_for(codex.version)[0].has("hook_on_failure"):
        pytest.skip("this release has no onFailure")
    marks = {f"mark-{index}": answer for index, answer in enumerate(ANSWERS)}
    scripts = {f"answers/{mark}": answer for mark, answer in marks.items()}
    tree = codex.tree({"home/hooks.json": hooks_json(DISPATCH, **fields), **scripts})
    (hook,) = codex.hooks(tree).hooks
    (tree / "home/config.toml").write_text(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    calls = [("exec_command", {"cmd": f"touch {mark}", "login": False}) for mark in marks]
    turn = codex.turn(tree, calls, model="mock-model", approvalPolicy="never", sandbox="danger-full-access")
    assert turn.error is None

    def is_stopped(answer):
        done = subprocess.run(["sh", "-c", answer], capture_output=True, text=True)
        return read_output(done.returncode, done.stdout, done.stderr).verdict in stopping

    ran = {mark for mark in marks if (tree / "project" / mark).exists()}
    misread = [answer for mark, answer in marks.items() if is_stopped(answer) == (mark in ran)]
    assert not misread, "\n".join(misread)
