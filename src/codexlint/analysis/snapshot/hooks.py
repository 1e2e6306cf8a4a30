"""The hooks of a snapshot."""

from collections.abc import Iterator

from codexlint.analysis.hook_commands import resolve_command
from codexlint.analysis.pins import script_hash
from codexlint.analysis.snapshot.model import CANNOT_RUN, HookState
from codexlint.codex.hooks.declared import Hook, all_hooks
from codexlint.codex.hooks.digest import command_node
from codexlint.codex.hooks.trust import ListedHook, is_trust_known, listed_hooks
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.installed import enabled_plugins
from codexlint.codex.plugins.shipped import self_installed_plugins
from codexlint.codex.setup import Setup


def hook_states(setup: Setup) -> list[HookState]:
    return [_state(listed, setup) for listed in listed_hooks(setup)]


def with_all_code(hooks: list[HookState], setup: Setup) -> list[HookState]:
    """With the hooks that the project's own plugins will bring, and with every script that each may run."""
    from codexlint.analysis.snapshot.scripts import scripts_named, with_helpers

    def complete(hook: HookState) -> HookState:
        named = scripts_named([hook.command, hook.windows_command], hook.place, setup)
        scripts = with_helpers([*hook.scripts, *named], hook.place, setup)
        return hook._replace(scripts={path: script_hash(path, setup.disk) or "" for path in scripts} | hook.scripts)

    return [complete(hook) for hook in (*hooks, *_of_own_plugins(setup))]


def _of_own_plugins(setup: Setup) -> Iterator[HookState]:
    awaited = {one.id for one in self_installed_plugins(setup)} - {one.id for one in enabled_plugins(setup)}
    for hook in all_hooks(setup) if awaited else ():
        if hook.source.plugin and hook.source.plugin.id in awaited and not (hook.skip or hook.source.is_refused):
            yield _state(ListedHook(hook, hook.key, setup.release, None, "untrusted", True, None), setup)


def _state(listed: ListedHook, setup: Setup) -> HookState:
    hook = listed.hook
    # Trust is each user's own, so a shared hook counts whether or not this user has given it.
    is_shared = setup.in_project(hook.place.path) or hook.source.is_shipped or not is_trust_known(hook, setup)
    tool = f"{hook.node.value_at('server')}.{hook.node.value_at('tool')}"
    on_windows = hook.command and command_node(hook.node, Platform.WINDOWS)
    return HookState(
        key=listed.key,
        hash=listed.declaration_hash,
        event=hook.event.name,
        command=hook.command.value if hook.command else tool,
        plugin=hook.source.plugin.id if hook.source.plugin else "",
        is_active=listed.runs or (listed.enabled and is_shared),
        is_trusted=listed.runs,
        place=hook.place,
        scripts=_scripts(hook, setup),
        windows_command=on_windows.value if on_windows and on_windows is not hook.command else "",
        matcher=hook.group.matcher or "",
    )


def _scripts(hook: Hook, setup: Setup) -> dict[str, str]:
    resolved = resolve_command(hook, setup)
    hashes = {path: script_hash(path, setup.disk) or "" for path in resolved.scripts}
    return hashes | {problem.path: CANNOT_RUN for problem in resolved.problems if problem.kind == "not-executable"}
