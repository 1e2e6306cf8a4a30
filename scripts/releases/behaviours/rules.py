"""Probes for rules."""

from scripts.releases.behaviours.registry import probe
from tests.real.driver import Codex

FORBID_ECHO = {"home/rules/a.rules": 'prefix_rule(["echo"], "forbidden")'}


@probe
def strict_script_splitting(codex: Codex) -> bool:
    return codex.run_scripts(FORBID_ECHO, ["echo a", "echo *"]) == ["refused", "ran"]


@probe
def heredoc_splitting(codex: Codex) -> bool:
    return codex.run_scripts(FORBID_ECHO, ["echo <<'END'\na\nEND"]) == ["refused"]


@probe
def canonical_matching(codex: Codex) -> bool:
    return codex.execpolicy(['prefix_rule(["a"], canonical_matching=True)'], ["A"]).decision == "allow"


@probe
def granular_sandbox_asks_forced_rm(codex: Codex) -> bool:
    approval = {"granular": {"sandbox_approval": False, "rules": True, "mcp_elicitations": True}}
    # With --version, rm removes nothing even if Codex lets it run.
    return codex.run_scripts({}, ["rm -f --version"], approval=approval) == ["asked"]


@probe
def harmless_commands_run_unasked(codex: Codex) -> bool:
    return codex.run_scripts({}, ["echo a"], approval="untrusted") == ["ran"]


@probe
def deep_wrappers_asked(codex: Codex) -> bool:
    return codex.run_scripts({}, ["env " * 9 + "true"]) == ["asked"]


@probe
def untrusted_may_escalate(codex: Codex) -> bool:
    call = ("exec_command", {"cmd": "true", "sandbox_permissions": "require_escalated", "justification": "a"})
    turn = codex.turn(codex.tree(), [call], model="mock-model", approvalPolicy="untrusted", sandbox="workspace-write")
    return turn.asked == [0]


@probe
def daybreak_ignores_allows(codex: Codex) -> bool:
    tree = codex.tree({"home/rules/a.rules": 'prefix_rule(["touch"])'})
    call = ("exec_command", {"cmd": f"touch {tree}/out/a"})
    codex.turn(tree, [call], model="gpt-daybreak-blue-latest", approvalPolicy="on-request", sandbox="workspace-write")
    return not (tree / "out/a").exists()
