"""The sandbox, approvals and model in force, each with the setting that won."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.merge import merge_all
from codexlint.codex.config.requirements import allowed_values
from codexlint.codex.config.schema import choice
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node

SANDBOX_MODES = ("read-only", "workspace-write", "danger-full-access")
"""Narrowest first."""
BUILT_IN_PROFILES = dict(zip((":read-only", ":workspace", ":danger-full-access"), SANDBOX_MODES, strict=True))
TEMPORARY_FOLDERS = ("/tmp", "/private/tmp", "/var/tmp")
_OLD_SPELLINGS = {"on-failure": "on-request", "guardian_subagent": "auto_review"}


class Setting(NamedTuple):
    value: str
    node: Node | None = None  # None for Codex's default


class Posture(NamedTuple):
    sandbox: Setting
    approval: Setting
    reviewer: Setting
    model: Setting

    @property
    def is_sandboxed(self) -> bool:
        return self.sandbox.value != "danger-full-access"

    def asks(self, topic: str) -> bool:
        """Whether Codex may put a question on a topic of the granular policy, such as "rules"."""
        if self.approval.value == "granular" and self.approval.node:
            return self.approval.node.value_at("granular", topic) is not False
        return self.approval.value != "never"


@derived
def posture(setup: Setup) -> Posture:
    config = setup.config
    trust = _trust(setup)
    sandbox = written_sandbox(setup) or Setting("workspace-write" if trust else "read-only")
    approval = setting(config.get("approval_policy")) or Setting("untrusted" if trust == "untrusted" else "on-request")
    reviewer = setting(config.get("approvals_reviewer")) or Setting("user")
    return Posture(
        _within_requirements(setup, "sandbox_mode", sandbox),
        _within_requirements(setup, "approval_policy", approval),
        _within_requirements(setup, "approvals_reviewer", reviewer),
        setting(config.get("model")) or Setting(setup.release.table.default_model),
    )


def setting(node: Node | None) -> Setting | None:
    name = choice(node)
    return Setting(_OLD_SPELLINGS.get(name, name), node) if name else None


def written_sandbox(setup: Setup) -> Setting | None:
    """The sandbox that the highest layer to name one asks for."""
    asked = (sandbox_of(layer.settings, setup.config) for layer in reversed(setup.layers))
    return next(filter(None, asked), None)


def sandbox_of(settings: Node, profiles_from: Node) -> Setting | None:
    """The sandbox that one file asks for. Within a file, `default_permissions` beats `sandbox_mode`."""
    selected = settings.get("default_permissions")
    if selected is None or selected.string is None:
        mode = setting(settings.get("sandbox_mode"))
        return mode if mode and mode.value in SANDBOX_MODES else None
    if selected.string in BUILT_IN_PROFILES:
        return Setting(BUILT_IN_PROFILES[selected.string], selected)
    chain = dict(profile_chain(selected.string, profiles_from))
    grants = (node.value for profile in chain.values() if profile for _, node in profile.walk())
    return Setting("workspace-write" if ":workspace" in chain or "write" in grants else "read-only", selected)


def profile_chain(name: str, config: Node) -> Iterator[tuple[str, Node | None]]:
    """A permission profile and those it extends, up to a built-in or undefined one, or the first repeat."""
    seen = set()
    while name not in seen:
        seen.add(name)
        profile = config.get("permissions", name)
        yield name, profile
        parent = profile.get("extends") if profile else None
        if parent is None or parent.string is None:
            return
        name = parent.string


def profile_selector(setup: Setup) -> Node | None:
    """The `default_permissions` in force, unless a higher layer's `sandbox_mode` beats it."""
    winner = written_sandbox(setup)
    return winner.node if winner and winner.node is setup.config.get("default_permissions") else None


def selected_profiles(setup: Setup) -> list[Node]:
    """The user's own permission profiles that are in force, each before the one that it extends."""
    selector = profile_selector(setup)
    if selector is None:
        return []
    return [profile for _, profile in profile_chain(selector.value, setup.config) if profile]


def filesystem_entries(setup: Setup) -> dict[str, Node]:
    """The paths of the profile in force, with those that it inherits."""
    tables = [table for profile in reversed(selected_profiles(setup)) if (table := profile.get("filesystem"))]
    entries = merge_all(tables, setup.release).table if tables else {}
    return {path: access for path, access in entries.items() if path != "glob_scan_max_depth"}


def denies_paths(setup: Setup) -> bool:
    """Whether the profile in force hides files. Allowed commands then stay in the sandbox."""
    accesses = filesystem_entries(setup).values()
    return any(node.value in ("deny", "none") for access in accesses for _, node in access.walk())


def writable_roots(setup: Setup) -> list[tuple[str, Node]]:
    """The folders beyond the workspace in which sandboxed commands may write."""
    sandbox = posture(setup).sandbox
    if sandbox.value != "workspace-write":
        return []
    if sandbox.node is None or sandbox.node is not setup.config.get("default_permissions"):
        roots = setup.config.array_at("sandbox_workspace_write", "writable_roots")
        return [(setup.resolve(root), root) for root in roots if root.string]
    return [
        (setup.resolve(Node("/" if path == ":root" else path.removesuffix("/**"), access.span)), access)
        for path, access in filesystem_entries(setup).items()
        if access.value == "write" and (path == ":root" or not path.startswith(":"))
    ]


def allowed_settings(setup: Setup, key: str) -> list[Setting]:
    """What the requirements allow for a key. Empty if they set no limit."""
    return list(filter(None, map(setting, allowed_values(setup, key))))


def _trust(setup: Setup) -> str | None:
    if setup.project is None or setup.invocation.assume_trust or not setup.invocation.codex_home:
        return "trusted"
    return setup.project.trust(setup.project.folders[-1])


def _within_requirements(setup: Setup, key: str, wanted: Setting) -> Setting:
    allowed = allowed_settings(setup, key)
    if not allowed or any(value.value == wanted.value for value in allowed):
        return wanted
    return next((value for value in allowed if value.value == "read-only"), allowed[0])
