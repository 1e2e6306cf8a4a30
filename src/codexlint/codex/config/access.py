"""What sandboxed commands may read, write and reach."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.codex import paths
from codexlint.codex.config.features import flag
from codexlint.codex.config.posture import (
    WORKSPACE_PATHS,
    WORKSPACE_TOKENS,
    Setting,
    all_profiles,
    filesystem_entries,
    inherited,
    posture,
    profile_chain,
    profile_selector,
    profile_table,
    selected_profiles,
    selected_sandbox,
    special_paths,
)
from codexlint.codex.config.requirements import required_denials, requirements
from codexlint.codex.disk import ancestors
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node

Access = Literal["deny", "read", "write"]
ACCESSES: tuple[Access, ...] = ("deny", "read", "write")
"""Narrowest first."""

ANY_WORKSPACE = ":workspace_roots"
_ACCESS_BY_SPELLING: dict[str | None, Access] = {"deny": "deny", "none": "deny", "read": "read", "write": "write"}


class PathRule(NamedTuple):
    path: str  # absolute with links resolved, or below a special path such as `:tmpdir`; a `deny` may be a glob
    access: Access
    node: Node | None = None  # the list item or table entry that gives it; None where Codex does so itself
    written: str = ""  # the path before links were resolved
    is_workspace: bool = False  # it is in the working folder because it says `:workspace_roots`


class Network(NamedTuple):
    is_on: bool
    node: Node | None  # the setting that decides `is_on`
    has_proxy: bool  # without the proxy, domain lists and `network_rule` do nothing
    proxy_node: Node | None
    domains: dict[str, Node]  # each host pattern with its "allow" or "deny", whether or not the proxy applies them


class SandboxAccess(NamedTuple):
    mode: Setting
    workspace: str  # the working folder, or ANY_WORKSPACE outside a project
    rules: dict[str, PathRule]  # by path
    network: Network

    def at(self, path: str) -> PathRule:
        """The rule for the nearest folder at or above a path. A glob covers only itself."""
        found = (self.rules.get(folder) for folder in (*ancestors(path), os.sep))
        return next(filter(None, found), PathRule(path, "deny"))

    @property
    def writable_roots(self) -> list[PathRule]:
        """The writable paths that a setting names."""
        return [rule for rule in self.rules.values() if rule.access == "write" and rule.node]

    @property
    def denied(self) -> list[PathRule]:
        return [rule for rule in self.rules.values() if rule.access == "deny"]


@derived
def sandbox_access(setup: Setup) -> SandboxAccess:
    mode = posture(setup).sandbox
    rules = {rule.path: rule for rule in path_rules(setup)}
    protected = {path: PathRule(path, "read") for rule in rules.values() for path in protected_below(rule, setup)}
    return SandboxAccess(mode, _workspace(setup), protected | rules, _network(mode, setup))


@derived
def path_rules(setup: Setup) -> list[PathRule]:
    """All that the sandbox in force is made from. `sandbox_access` keeps only one of `a` and `a/**`."""
    denials = (_rule(setup.resolve(path), "deny", path, setup) for path in required_denials(setup))
    return [*_rules(posture(setup).sandbox, setup), *denials]


def protected_below(rule: PathRule, setup: Setup) -> list[str]:
    """The folders in a writable one that stay read-only, unless a rule names them."""
    if rule.access != "write" or rule.path in (os.sep, ":tmpdir"):
        return []
    return [os.path.join(rule.path, name) for name in protected_names(setup.release)]


def protected_names(release: Release) -> list[str]:
    return [".git", ".codex", ".agents", *([".aws"] if release.has("sandbox_protects_aws") else [])]


def _workspace(setup: Setup) -> str:
    return setup.invocation.cwd or ANY_WORKSPACE


def _resolve(path: str, setup: Setup) -> str:
    return paths.resolve(path, _workspace(setup), setup.invocation.user_home, setup.release.platform)


def _is_replaced(mode: Setting, setup: Setup) -> bool:
    """Whether the requirements put a plain read-only sandbox in place of the one that is asked for."""
    return mode.value != (selected_sandbox(setup) or mode).value


def _legacy_options(mode: Setting, setup: Setup) -> Node | None:
    """`[sandbox_workspace_write]`, where it applies."""
    uses_profiles = profile_selector(setup) or requirements(setup).root.get("allowed_permission_profiles")
    return (
        setup.config.get("sandbox_workspace_write") if mode.value == "workspace-write" and not uses_profiles else None
    )


def _rules(mode: Setting, setup: Setup) -> Iterator[PathRule]:
    """Later rules replace earlier ones for the same path."""
    if mode.value == "danger-full-access":
        yield PathRule(os.sep, "write")
        return
    selector = profile_selector(setup)
    if selector and not _is_replaced(mode, setup):
        yield from _profile_rules(selector.value, setup)
        return
    yield PathRule(os.sep, "read")
    options = _legacy_options(mode, setup) or Node({}, setup.config.span)
    excluded = {":tmpdir": "exclude_tmpdir_env_var", ":slash_tmp": "exclude_slash_tmp"}
    for special in WORKSPACE_PATHS if mode.value == "workspace-write" else ():
        if options.value_at(excluded.get(special, "")) is not True:
            yield from (_rule(path, "write", None, setup) for path, _ in _places(special, None, [], setup))
    yield from (
        _rule(setup.resolve(root), "write", root, setup) for root in options.array_at("writable_roots") if root.string
    )


def _profile_rules(name: str, setup: Setup) -> Iterator[PathRule]:
    base, _ = list(profile_chain(name, all_profiles(setup)))[-1]
    roots = [
        (_resolve(path, setup), node)
        for path, node in profile_table(setup, "workspace_roots").items()
        if node.value is True
    ]
    added = setup.config.array_at("sandbox_workspace_write", "writable_roots")  # `--add-dir` applies to profiles too
    roots += [(setup.resolve(root), root) for root in added if root.string and not root.span.source.is_file]
    if base in (":read-only", ":workspace"):
        yield PathRule(os.sep, "read")
    for special in WORKSPACE_PATHS if base == ":workspace" else ():
        yield from (_rule(path, "write", node, setup) for path, node in _places(special, None, roots, setup))
    for path, entry in filesystem_entries(setup).items():
        for below, inner in (entry.table or {".": entry}).items():
            if access := _ACCESS_BY_SPELLING.get(inner.string):
                for folder, node in _places(path, inner, roots, setup):
                    rule = _rule(os.path.join(folder, below), access, node, setup)
                    yield rule._replace(is_workspace=path in WORKSPACE_TOKENS and node is inner)


def _places(path: str, node: Node | None, roots: list[tuple[str, Node]], setup: Setup) -> list[tuple[str, Node | None]]:
    """The folders that a profile's path stands for, each with the setting that names it."""
    if path in WORKSPACE_TOKENS and path in special_paths(setup.release):
        return [(_workspace(setup), node), *roots]
    special = {":root": os.sep, ":slash_tmp": "/tmp", ":tmpdir": path, ":minimal": path}
    if path.startswith(":"):
        return [(special[path], node)] if path in special else []
    return [(_resolve(path, setup), node)]


def _rule(path: str, access: Access, node: Node | None, setup: Setup) -> PathRule:
    written = os.path.normpath(path).removesuffix(f"{os.sep}**") or os.sep
    can_follow = os.path.isabs(written) and setup.can_look_up(written)
    return PathRule(setup.disk.real(written) if can_follow else written, access, node, written)


def _listed_domains(network: Node, key: str, decision: str) -> dict[str, Node]:
    return {host.string: Node(decision, host.span) for host in network.array_at(key) if host.string}


def _network(mode: Setting, setup: Setup) -> Network:
    required = requirements(setup).root.get("experimental_network") or Node({}, setup.config.span)
    domains = {
        **profile_table(setup, "network", "domains"),
        **setup.config.table_at("features", "network_proxy", "domains"),
        **required.table_at("domains"),
        **_listed_domains(required, "allowed_domains", "allow"),
        **_listed_domains(required, "denied_domains", "deny"),
    }
    if mode.value == "danger-full-access":
        return Network(True, mode.node, False, None, domains)
    options = _legacy_options(mode, setup)
    profiles = [] if _is_replaced(mode, setup) else selected_profiles(setup)
    switch = options.get("network_access") if options else inherited(profiles, "network", "enabled")
    is_on = switch is not None and switch.value is True
    if (managed := required.get("enabled")) and managed.value is True:
        return Network(True, switch if is_on else managed, True, managed, domains)
    proxy = flag(setup, "network_proxy")
    return Network(is_on, switch, is_on and proxy.is_on, proxy.node, domains)
