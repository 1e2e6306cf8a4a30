"""A sandbox that cannot start, lets commands write too much, or does not filter the network as it seems to."""

import os
import re
from collections.abc import Iterator

from codexlint.checks.support.editing import layer_with, removal, replacement
from codexlint.checks.support.findings import related, unless_home_supplies
from codexlint.codex.config.access import (
    Network,
    PathRule,
    SandboxAccess,
    protected_below,
    protected_names,
    sandbox_access,
)
from codexlint.codex.config.posture import TEMPORARY_FOLDERS
from codexlint.codex.disk import ancestors, is_within
from codexlint.codex.platform import Platform
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Source, Span
from codexlint.syntax.tree import Node
from codexlint.wording import code, short_path

_SOMEBODYS_HOME = r"/(Users|home)(/(?!Shared$|linuxbrew$)[^/]+)?"
_SOMEBODYS_WINDOWS_HOME = r"(?i)C:\\(Users(\\(?!Public$)[^\\]+)?)?"
_ALL_FAIL = "so every sandboxed command fails"


@check("broad-writable-root", "error", security=8.0, has_fix=True)
def broad_writable_root(setup: Setup) -> Iterator[Finding]:
    access = sandbox_access(setup)
    for rule in access.writable_roots:
        if rule.node and not rule.is_workspace and (exposure := _exposure(rule.path, access, setup)):
            leads = f"leads to {code(short_path(rule.path, setup))}, which " * (rule.path != rule.written)
            message = f"{code(short_path(rule.written, setup))} {leads}{exposure}"
            advice = "name only the folders that commands must write to"
            if rule.node.string in (".", "./"):
                advice = "delete it: a relative path starts at this file's folder, and the project is writable anyway"
            yield Finding(rule.node.place, "error", "risk", message, advice, fix=_close(rule.node, setup))


@check("sandbox-cannot-start", "error")
def sandbox_cannot_start(setup: Setup) -> Iterator[Finding]:
    access = sandbox_access(setup)
    if access.mode.value != "workspace-write" or not setup.release.has("sandbox_refuses_links"):
        return
    named = {rule.written for rule in access.writable_roots}
    for rule in access.rules.values():
        if not os.path.isabs(rule.written) or not setup.can_look_up(rule.written) or rule.path in TEMPORARY_FOLDERS:
            continue
        yield from _unusable_path(rule, access, setup)
        links = (path for path in protected_below(rule, setup) if setup.disk.is_link(path) and path not in named)
        yield from (_linked_folder(path, rule, setup) for path in links)


@check("network-not-filtered", "warning", security=7.0, has_fix=True)
def network_not_filtered(setup: Setup) -> Iterator[Finding]:
    access = sandbox_access(setup)
    network = access.network
    if network.has_proxy or not network.is_on or not setup.is_intact:
        return
    rules = (rule for file in load_ruleset(setup).files for rule in file.network if rule.decision != "allow")
    places = [*(node.place for node in network.domains.values()), *(rule.span for rule in rules)]
    if access.mode.value == "danger-full-access":
        reason, advice, fix = "there is no sandbox", "use `workspace-write`, with `features.network_proxy`", None
    else:
        reason, advice = "`features.network_proxy` is off", "turn it on; commands then reach only the allowed hosts"
        fix = _turn_proxy_on(network, setup) if places else None
    message = f"{reason}, so commands reach every host whatever this says"
    cause = related(network.node, "the network is on")
    for place in places:
        finding = Finding(place, "warning", "risk", message, advice, related=cause, fix=fix)
        yield unless_home_supplies(finding, setup) if fix else finding


def _exposure(root: str, access: SandboxAccess, setup: Setup) -> str | None:
    if root in TEMPORARY_FOLDERS:
        return None
    user_home = setup.disk.real(setup.invocation.user_home)
    platform = setup.release.platform
    homes = _SOMEBODYS_WINDOWS_HOME if platform is Platform.WINDOWS else _SOMEBODYS_HOME
    is_elsewhere = not setup.is_live or not platform.is_host
    if is_within(user_home, root) or (is_elsewhere and re.fullmatch(homes, root)):
        return "covers your home folder, so sandboxed commands can rewrite your shell's start-up files"
    codex_home = (setup.is_live and setup.invocation.codex_home) or os.path.join(user_home, ".codex")
    folders = [codex_home, *(layer.folder for layer in setup.layers if layer.kind == "project")]
    guards = (os.path.join(setup.disk.real(folder), name) for folder in folders for name in ("rules", "hooks"))
    is_codex_home = is_elsewhere and re.fullmatch(rf"{homes}[\\/]\.codex", root)
    if is_codex_home or any(access.at(path).path == root for path in guards):
        return "holds Codex's own rules or hooks, so sandboxed commands can rewrite them"
    return None


def _close(node: Node, setup: Setup) -> Fix | None:
    """`node` is an item of `writable_roots`, a switch in `workspace_roots`, or a path's access."""
    return replacement(node, "read", setup) if node.key and node.value == "write" else removal(node, setup)


def _unusable_path(rule: PathRule, access: SandboxAccess, setup: Setup) -> Iterator[Finding]:
    if rule.node is None or rule.access == "read":
        return
    inside = (path for path in ancestors(rule.written) if is_within(os.path.dirname(path), access.workspace))
    is_opened = rule.access == "write" and os.path.basename(rule.written) in protected_names(setup.release)
    if not is_opened and access.at(access.workspace).access == "write" and any(map(setup.disk.is_link, inside)):
        message = f"this path is behind a link in the workspace, {_ALL_FAIL}"
        yield Finding(rule.node.place, "error", "dropped", message, "name the path that the link leads to")
    elif rule.access == "write" and setup.disk.is_file(rule.path) and not is_opened:
        message = f"this is a file, and the sandbox on Linux takes what is writable for a folder, {_ALL_FAIL}"
        yield Finding(rule.node.place, "error", "dropped", message, "name a folder that holds only what may change")


def _linked_folder(path: str, rule: PathRule, setup: Setup) -> Finding:
    place: Span = rule.node.place if rule.node and not rule.is_workspace else Source(path).span()
    message = f"{code(short_path(path, setup))} is a link, which the sandbox on Linux cannot protect, {_ALL_FAIL}"
    return Finding(place, "error", "dropped", message, "make it a real folder; what it holds may be links")


def _turn_proxy_on(network: Network, setup: Setup) -> Fix | None:
    if network.proxy_node:
        return replacement(network.proxy_node, True, setup)
    layer = layer_with(network.node, setup) if network.node else None
    if layer is None:
        return None
    is_table = (feature := layer.settings.get("features", "network_proxy")) and feature.type == "table"
    return builders.set_value(layer, ("features", "network_proxy", *["enabled"] * bool(is_table)), True)
