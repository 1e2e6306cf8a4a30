"""Setups that work as written, and leave nothing between the model and the machine."""

from collections.abc import Iterator

from codexlint.analysis.guards import guard_defect, has_working_guard
from codexlint.checks.support.editing import replacement
from codexlint.checks.support.findings import related
from codexlint.codex.config.posture import posture
from codexlint.codex.hooks.trust import shell_guards
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.wording import code


@check("unguarded-full-access", "error", security=9.0, has_fix=True)
def unguarded_full_access(setup: Setup) -> Iterator[Finding]:
    current = posture(setup)
    node = current.sandbox.node
    if current.is_sandboxed or node is None or has_working_guard(setup):
        return
    narrower = {"danger-full-access": "workspace-write", ":danger-full-access": ":workspace"}.get(node.string or "")
    fix = replacement(node, narrower, setup) if narrower else None
    notes = tuple(
        f"the PreToolUse hook does not guard: {guard_defect(guard, setup)}" for guard in shell_guards(setup)[:1]
    )
    advice = "use `workspace-write`, or put a trusted PreToolUse hook in front of `Bash`"
    if current.approval.value == "never":
        message = "there is no sandbox, no approval and no working guard, so whatever no rule names runs unasked"
        approvals = related(current.approval.node, "approvals are off")
        yield Finding(node.span, "error", "risk", message, advice, notes, approvals, fix=fix)
    elif current.approval.value != "untrusted":
        message = f"without a sandbox to leave, {code(current.approval.value)} lets nearly every command run unasked"
        yield Finding(node.span, "warning", "risk", message, advice, notes, fix=fix)
