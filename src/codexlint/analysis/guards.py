"""Whether a hook really stands between the model and the shell."""

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.trust import ListedHook, is_trust_known, shell_guards
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node


def guard_defect(guard: ListedHook, setup: Setup) -> str | None:
    """Why a hook on `Bash` stops nothing, as far as its declaration shows."""
    if not guard.enabled:
        return "it is disabled"
    if not guard.runs and is_trust_known(guard.hook, setup):
        return "it is not trusted"
    if guard.hook.is_async:
        return "it is async"
    if resolved_commands(setup)[guard.hook.key].is_broken or undefined_server(guard.hook, setup):
        return "it cannot run"
    return None


def undefined_server(hook: Hook, setup: Setup) -> Node | None:
    """The `server` of an MCP hook, if nothing defines it. A plugin, or a home out of sight, may bring any server."""
    server = hook.node.get("server")
    if hook.command or not server or not server.string or not setup.is_live or setup.config.table_at("plugins"):
        return None
    return None if setup.config.get("mcp_servers", server.string) else server


@derived
def hooks_that_may_deny(setup: Setup) -> list[Hook]:
    """Those that see each shell command before it runs, and can stop it."""
    return [guard.hook for guard in shell_guards(setup) if guard_defect(guard, setup) is None]


def has_working_guard(setup: Setup) -> bool:
    return bool(hooks_that_may_deny(setup))
