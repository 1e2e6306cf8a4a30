"""Settings that turn hooks off."""

from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.config.features import flag
from codexlint.codex.config.requirements import requirements
from codexlint.codex.hooks.declared import Hook, declared_hooks
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import counted, written


@check("hooks-disabled", "error", security=7.0)
def hooks_disabled(setup: Setup) -> Iterator[Finding]:
    switch, hooks = _hooks_turned_off(setup)
    if switch is None:
        return
    is_own_switch = setup.in_scope(switch.span.path)
    lost = [hook for hook in hooks if is_own_switch or setup.in_scope(hook.place.path)]
    if not lost:
        return
    severity: Severity = "error" if any(hook.event.is_guard for hook in lost) else "warning"
    message = f"{written(switch.entry or switch.span)} turns {counted(len(lost), 'hook')} off silently"
    advice = "delete that setting, or the hooks"
    if is_own_switch:
        yield Finding(switch.place, severity, "ignored", message, advice, related=related(lost[0].place, "never runs"))
    else:
        yield Finding(lost[0].place, severity, "ignored", message, advice, related=related(switch, "turned off here"))


def _hooks_turned_off(setup: Setup) -> tuple[Node | None, list[Hook]]:
    """The setting that turns hooks off, if one does, and the hooks that it affects."""
    state = flag(setup, "hooks")
    if not state.is_on:
        return state.node, list(declared_hooks(setup))
    only_managed = requirements(setup).root.get("allow_managed_hooks_only")
    if only_managed and only_managed.value is True:
        return only_managed, [hook for hook in declared_hooks(setup) if not hook.source.is_managed]
    return None, []
