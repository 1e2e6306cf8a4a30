"""What each event's hooks may print, against a live session."""

import json
import shlex

from codexlint.codex.hooks.output import rejection

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")
ANSWERS = [
    *("plain", "[tag] text", "{}", '{"status": "ok"}', '{"continue": true}', '{"suppressOutput": true}'),
    *('{"decision": "approve"}', '{"decision": null}', '{"hookSpecificOutput": {"additionalContext": "a"}}'),
    '{"hookSpecificOutput": {"hookEventName": "EVENT", "additionalContext": "a"}}',
    '{"hookSpecificOutput": {"hookEventName": "EVENT", "decision": {"behavior": "allow"}}}',
]


def test_answers_fail_where_they_fail_in_codex(codex):
    cases = {f"{event} {text}": (event, text.replace("EVENT", event)) for event in EVENTS for text in ANSWERS}
    hooks = {event: [{"hooks": []}] for event in EVENTS}
    for name, (event, text) in cases.items():
        command = f"cat >/dev/null; echo {shlex.quote(text)}"
        hooks[event][0]["hooks"].append({"type": "command", "command": command, "statusMessage": name})
    tree = codex.tree({"home/hooks.json": json.dumps({"hooks": hooks})})
    trust = (
        f'[hooks.state."{one["key"]}"]\ntrusted_hash = "{one["currentHash"]}"\n' for one in codex.hooks(tree).hooks
    )
    (tree / "home/config.toml").write_text("".join(trust))
    call = ("exec_command", {"cmd": "true", "sandbox_permissions": "require_escalated", "justification": "a"})
    turn = codex.turn(tree, [call], model="mock-model", approvalPolicy="on-request", sandbox="read-only")
    assert turn.hook_runs == {name: "failed" if rejection(*case) else "completed" for name, case in cases.items()}
