"""The hooks of a snapshot."""

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.analysis.pins import script_hash
from codexlint.analysis.snapshot.model import HookState
from codexlint.codex.hooks.trust import ListedHook, is_trust_known, listed_hooks
from codexlint.codex.setup import Setup


def hook_states(setup: Setup) -> list[HookState]:
    return [_state(listed, setup) for listed in listed_hooks(setup)]


def _state(listed: ListedHook, setup: Setup) -> HookState:
    hook = listed.hook
    # Trust is each user's own, so a shared hook counts whether or not this user has given it.
    is_shared = setup.in_project(hook.place.path) or not is_trust_known(hook, setup)
    tool = f"{hook.node.value_at('server')}.{hook.node.value_at('tool')}"
    return HookState(
        key=listed.key,
        hash=listed.declaration_hash,
        event=hook.event.name,
        command=hook.command.value if hook.command else tool,
        plugin=hook.source.plugin.id if hook.source.plugin else "",
        is_active=listed.runs or (listed.enabled and is_shared),
        is_trusted=listed.runs,
        place=hook.place,
        scripts={path: script_hash(path, setup.disk) or "" for path in resolved_commands(setup)[hook.key].scripts},
    )
