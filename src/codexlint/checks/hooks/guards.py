"""Guard hooks that do not guard."""

from collections.abc import Iterator

from codexlint.analysis.guards import has_working_guard
from codexlint.analysis.hook_scripts import Kind, script_mismatches
from codexlint.codex.config.posture import posture
from codexlint.codex.hooks.declared import Hook, all_hooks
from codexlint.codex.hooks.trust import shell_guards
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.registry import check
from codexlint.wording import code, short_path

_MISMATCHES: dict[Kind, tuple[str, str]] = {
    "ask": (
        "answers `ask`, which Codex does not support, so the call {fate} without a question",
        'answer `deny`, or write a `prefix_rule` with `decision="prompt"`',
    ),
    "allow": (
        "answers `allow`, which Codex counts as a failure, so it shows an error and the call {fate}",
        "print nothing to let a call pass",
    ),
    "malformed": (
        "prints an answer that Codex rejects, so the call {fate}: {reason}",
        "correct the JSON, or exit 2 with the reason on stderr",
    ),
    "exit 1": (
        "exits 1 to refuse, and only exit 2 denies, so the call {fate}",
        "exit 2, with the reason on stderr",
    ),
    "no reason": (
        "exits 2 with no reason on stderr, which Codex counts as a failure, so the call {fate}",
        "print the reason on stderr, not on stdout",
    ),
    "rejected": (
        "prints an answer that Codex rejects, so the hook counts as failed: {reason}",
        "print nothing or JSON that this event takes, and send all else to stderr",
    ),
    "variable": (
        "needs `{reason}`, which Codex does not set",
        "use `git rev-parse --show-toplevel`, or `cwd` from the JSON on stdin",
    ),
    "input": (
        "takes the call from `{reason}`, which Codex does not set, so the script sees nothing",
        "read `tool_input` from the JSON on stdin",
    ),
    "edit field": (
        "reads `{reason}`, which Codex does not send for an edit, so the script sees no file",
        "take the paths from the patch in `tool_input.command`: its `*** Add|Update|Delete File:` lines",
    ),
}


@check("guard-fails-open", "warning", security=6.0, has_fix=True)
def guard_fails_open(setup: Setup) -> Iterator[Finding]:
    for hook in (guard.hook for guard in shell_guards(setup) if guard.enabled):
        if hook.is_async:
            yield _async_guard(hook, setup)
        elif setup.release.has("hook_on_failure") and hook.node.value_at("onFailure") is None:
            message = "if this hook crashes, times out or answers badly, the command runs"
            advice = 'set `onFailure` to "block", and trust the hook again'
            fix = at_node.add(hook.node.table["type"], "onFailure", "block")
            yield Finding(hook.place, "note", "risk", message, advice, fix=fix, audit=posture(setup).is_sandboxed)


@check("hook-script-mismatch", "warning", security=6.0)
def hook_script_mismatch(setup: Setup) -> Iterator[Finding]:
    for hook in (hook for hook in all_hooks(setup) if setup.in_scope(hook.place.path)):
        blocks = hook.blocks_on_failure(setup.release)
        for kind, script, line, reason in script_mismatches(hook, setup):
            if blocks and kind in ("ask", "malformed", "exit 1", "no reason"):
                continue  # the call is stopped all the same
            deed, advice = _MISMATCHES[kind]
            subject = f"line {line} of {code(short_path(script, setup))}" if script else "this command"
            message = f"{subject} {deed.format(fate='is blocked' if blocks else 'goes on', reason=reason)}"
            yield Finding(hook.place, "warning", "ignored", message, advice)


def _async_guard(hook: Hook, setup: Setup) -> Finding:
    """Beside a guard that works, an async hook is most likely there to watch."""
    message = "Codex does not wait for an async hook, so this one cannot stop a command"
    field, advice = hook.node.table["async"], "delete `async` if it is to guard"
    finding = Finding(field.place, "warning", "risk", message, advice, fix=at_node.remove(field))
    if has_working_guard(setup):
        return finding._replace(severity="note", audit=True)
    return finding if posture(setup).is_sandboxed else finding._replace(severity="error")
