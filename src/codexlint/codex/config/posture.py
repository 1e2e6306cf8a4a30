"""The sandbox, approvals and model in force, each with the setting that won."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.features import flag
from codexlint.codex.config.merge import merge_all
from codexlint.codex.config.requirements import allowed_values, managed_profiles, required_denials, requirements
from codexlint.codex.config.schema import OLD_SPELLINGS, choice
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node

SANDBOX_MODES = ("read-only", "workspace-write", "danger-full-access")
"""Narrowest first."""
BUILT_IN_PROFILES = dict(zip((":read-only", ":workspace", ":danger-full-access"), SANDBOX_MODES, strict=True))
WORKSPACE_PATHS = (":workspace_roots", ":tmpdir", ":slash_tmp")
"""What `workspace-write` and the `:workspace` profile make writable."""
WORKSPACE_TOKENS = (":workspace_roots", ":project_roots")
TEMPORARY_FOLDERS = ("/tmp", "/private/tmp", "/var/tmp")
_APPROVAL_POLICIES = ("untrusted", "on-request", "granular", "never")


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
    default_approval = Setting("untrusted" if _trust(setup) == "untrusted" else "on-request")
    approval = setting(config.get("approval_policy"))
    if approval is None or (setup.release.is_supported and approval.value not in _APPROVAL_POLICIES):
        approval = default_approval
    reviewer = setting(config.get("approvals_reviewer")) or Setting("user")
    return Posture(
        _sandbox(setup),
        within_requirements(setup, "approval_policy", approval),
        within_requirements(setup, "approvals_reviewer", reviewer),
        setting(config.get("model")) or Setting(setup.release.table.default_model),
    )


def setting(node: Node | None) -> Setting | None:
    name = choice(node)
    return Setting(OLD_SPELLINGS.get(name, name), node) if name else None


def written_sandbox(setup: Setup) -> Setting | None:
    """The sandbox that the highest layer to name one asks for."""
    asked = (sandbox_of(layer.settings, all_profiles(setup)) for layer in reversed(setup.layers))
    return next(filter(None, asked), None)


@derived
def selected_sandbox(setup: Setup) -> Setting | None:
    """The sandbox that is asked for. Requirements that list permission profiles turn `sandbox_mode` off."""
    required = requirements(setup).root
    allowed = required.get("allowed_permission_profiles")
    if allowed is None:
        return written_sandbox(setup)
    name = choice(setup.config.get("default_permissions"))
    if name and allowed.value_at(name) is True:
        return sandbox_of(setup.config, all_profiles(setup))
    return sandbox_of(required, all_profiles(setup)) or Setting("workspace-write", allowed)


@derived
def all_profiles(setup: Setup) -> Node:
    """Settings whose `permissions` hold the administrator's profiles as well as the user's."""
    managed = managed_profiles(setup)
    if not managed:
        return setup.config
    profiles = Node({**setup.config.table_at("permissions"), **managed}, setup.config.span)
    return setup.config.with_members({"permissions": profiles})


def lacks_windows_sandbox(setup: Setup) -> bool:
    """Whether this is Windows with no sandbox chosen, where Codex asks about every command that no rule allows."""
    if not setup.release.has("windows_sandbox_must_be_chosen") or not setup.invocation.codex_home:
        return False  # with no home to read, the user's config may well choose one
    chosen = setup.config.get("windows", "sandbox") or allowed_windows_sandboxes(setup)
    old_flags = ("experimental_windows_sandbox", "elevated_windows_sandbox")
    return not chosen and not any(flag(setup, name).is_on for name in old_flags)


def allowed_windows_sandboxes(setup: Setup) -> list[Node]:
    return requirements(setup).root.array_at("windows", "allowed_sandbox_implementations")


def sandbox_of(settings: Node, profiles_from: Node) -> Setting | None:
    """The sandbox that one file asks for. Within a file, `default_permissions` beats `sandbox_mode`."""
    selected = settings.get("default_permissions")
    if selected is None or selected.string is None:
        mode = setting(settings.get("sandbox_mode"))
        return mode if mode and mode.value in SANDBOX_MODES else None
    if selected.string in BUILT_IN_PROFILES:
        return Setting(BUILT_IN_PROFILES[selected.string], selected)
    entries = _inherited_entries(selected.string, profiles_from)
    if entries.get((":root", ".")) == "write" and set(entries.values()) == {"write"}:
        chain = [profile for _, profile in profile_chain(selected.string, profiles_from) if profile]
        if (switch := inherited(chain, "network", "enabled")) and switch.value is True:
            return Setting("danger-full-access", selected)
    return Setting("workspace-write" if "write" in entries.values() else "read-only", selected)


def _inherited_entries(name: str, config: Node) -> dict[tuple[str, str], object]:
    """The access that a profile gives, by path and by the path below that."""
    entries: dict[tuple[str, str], object] = {}
    for base, profile in reversed(list(profile_chain(name, config))):
        if base == ":workspace":
            entries = {(path, "."): "write" for path in WORKSPACE_PATHS}
        for path, access in path_entries(profile.table_at("filesystem") if profile else {}).items():
            entries |= {(path, below): inner.value for below, inner in (access.table or {".": access}).items()}
    return entries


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


def inherited(profiles: list[Node], *path: str) -> Node | None:
    """A setting from the first of the profiles that has it."""
    return next(filter(None, (profile.get(*path) for profile in profiles)), None)


@derived
def profile_selector(setup: Setup) -> Node | None:
    """The `default_permissions` that is asked for, unless a higher layer's `sandbox_mode` beats it."""
    winner = selected_sandbox(setup)
    selectors = (setup.config.get("default_permissions"), requirements(setup).root.get("default_permissions"))
    return winner.node if winner and winner.node in selectors else None


@derived
def selected_profiles(setup: Setup) -> list[Node]:
    """The written permission profiles that are asked for, each before the one that it extends."""
    selector = profile_selector(setup)
    if selector is None:
        return []
    return [profile for _, profile in profile_chain(selector.value, all_profiles(setup)) if profile]


def profile_table(setup: Setup, *path: str) -> dict[str, Node]:
    """A table of the selected profile, with the entries that it inherits."""
    tables = [table for profile in reversed(selected_profiles(setup)) if (table := profile.get(*path))]
    return merge_all(tables, setup.release).table if tables else {}


def filesystem_entries(setup: Setup) -> dict[str, Node]:
    return path_entries(profile_table(setup, "filesystem"))


def special_paths(release: Release) -> list[str]:
    old = [":project_roots"] if release.has("project_roots_path") else []
    return [*WORKSPACE_PATHS, ":root", ":minimal", *old]


def path_entries(filesystem: dict[str, Node]) -> dict[str, Node]:
    return {path: access for path, access in filesystem.items() if path != "glob_scan_max_depth"}


def denies_paths(setup: Setup) -> bool:
    """Whether the sandbox hides files. Allowed commands then stay in it."""
    accesses = filesystem_entries(setup).values()
    is_denied = any(node.value in ("deny", "none") for access in accesses for _, node in access.walk())
    return is_denied or bool(required_denials(setup))


def allowed_settings(setup: Setup, key: str) -> list[Setting]:
    """What the requirements allow for a key. Empty if they set no limit."""
    return list(filter(None, map(setting, allowed_values(setup, key))))


def within_requirements(setup: Setup, key: str, wanted: Setting) -> Setting:
    """The wanted value if it is allowed, else the one that Codex falls back to."""
    allowed = allowed_settings(setup, key)
    if not allowed or _meaning(wanted) in map(_meaning, allowed):
        return wanted
    return next((value for value in allowed if value.value == "read-only"), allowed[0])


def _meaning(policy: Setting) -> tuple[str, set[str]]:
    """Granular approval policies differ by the topics that they may ask about."""
    topics = policy.node.table_at("granular") if policy.node else {}
    return policy.value, {topic for topic, asks in topics.items() if asks.value}


def _sandbox(setup: Setup) -> Setting:
    wanted = selected_sandbox(setup) or Setting("workspace-write" if _trust(setup) else "read-only")
    if wanted.value == "workspace-write" and not profile_selector(setup) and lacks_windows_sandbox(setup):
        return Setting("read-only")
    if wanted.value == "danger-full-access" and (denials := required_denials(setup)):
        return Setting("read-only", denials[0])
    return within_requirements(setup, "sandbox_mode", wanted)


def _trust(setup: Setup) -> str | None:
    if setup.project is None or setup.invocation.assume_trust or not setup.invocation.codex_home:
        return "trusted"
    return setup.project.default_trust
