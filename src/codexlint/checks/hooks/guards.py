"""Guard hooks that do not guard."""

from collections.abc import Iterator

from codexlint.analysis.guards import has_working_guard
from codexlint.codex.config.posture import posture
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.trust import shell_guards
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check


@check("guard-fails-open", "warning", security=6.0)
def guard_fails_open(setup: Setup) -> Iterator[Finding]:
    for hook in (guard.hook for guard in shell_guards(setup) if guard.enabled):
        if hook.is_async:
            yield _async_guard(hook, setup)
        elif setup.release.has("hook_on_failure") and hook.node.value_at("onFailure") is None:
            message = "if this hook crashes, times out or answers badly, the command runs"
            advice = 'set `onFailure` to "block", and trust the hook again'
            yield Finding(hook.place, "note", "risk", message, advice, audit=posture(setup).is_sandboxed)


def _async_guard(hook: Hook, setup: Setup) -> Finding:
    """Beside a guard that works, an async hook is most likely there to watch."""
    message = "Codex does not wait for an async hook, so this one cannot stop a command"
    finding = Finding(hook.node.table["async"].place, "warning", "risk", message, "delete `async` if it is to guard")
    if has_working_guard(setup):
        return finding._replace(severity="note", audit=True)
    return finding if posture(setup).is_sandboxed else finding._replace(severity="error")
