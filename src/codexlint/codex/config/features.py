"""Feature flags: which are on, and under which names."""

from typing import NamedTuple

from codexlint.codex.config.requirements import requirements
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import Node

# A key table tells that a name is an alias, but not always of what.
ALIASES = {
    "codex_hooks": "hooks",
    "collab": "multi_agent",
    "connectors": "apps",
    "enable_experimental_windows_sandbox": "experimental_windows_sandbox",
    "experimental_use_unified_exec_tool": "unified_exec",
    "imagegenext": "image_generation",
    "memory_tool": "memories",
    "request_permissions": "exec_permission_approvals",
    "telepathy": "chronicle",
}


class Flag(NamedTuple):
    is_on: bool
    node: Node | None = None  # None for Codex's default


def flag(setup: Setup, name: str) -> Flag:
    """A pin in the requirements beats the settings, and the real name beats an alias."""
    spellings = [name, *(alias for alias, real in ALIASES.items() if real == name)]
    for settings in (requirements(setup).root, setup.config):
        for spelling in spellings:
            if node := switch(settings.get("features", spelling)):
                return Flag(node.value, node)
    feature = setup.release.table.features.get(name)
    is_on_here = name == "secret_auth_storage" and setup.release.has("secret_auth_storage_default")
    return Flag(feature is not None and (feature.default or is_on_here))


def switch(feature: Node | None) -> Node | None:
    """The boolean of `name = true` or of `name.enabled = true`."""
    if feature is None:
        return None
    node = feature.get("enabled") or feature
    return node if node.type == "boolean" else None
