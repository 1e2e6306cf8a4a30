"""A sandbox that cannot start, lets commands write too much, or does not filter the network as it seems to."""

import os
import re
from collections.abc import Collection, Iterator
from itertools import islice

from codexlint.checks.support.editing import layer_with, removal, replacement
from codexlint.checks.support.findings import related, unless_home_supplies
from codexlint.codex.config.access import (
    Network,
    PathRule,
    SandboxAccess,
    path_rules,
    protected_below,
    protected_names,
    sandbox_access,
)
from codexlint.codex.config.posture import (
    BUILT_IN_PROFILES,
    TEMPORARY_FOLDERS,
    all_profiles,
    filesystem_entries,
    inherited,
    profile_chain,
    profile_selector,
    selected_profiles,
)
from codexlint.codex.config.variables import runs_here
from codexlint.codex.disk import ancestors, is_within
from codexlint.codex.installation import installed_folder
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
_MINIMAL = r"/(usr|s?bin|lib(64)?|etc|nix/store|run/current-system/sw)(/|$)"
_MOST_DENIALS = 100  # each is compared with all the others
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


@check("sandbox-cannot-start", "error", has_fix=True)
def sandbox_cannot_start(setup: Setup) -> Iterator[Finding]:
    access = sandbox_access(setup)
    if access.mode.value == "danger-full-access" or not setup.release.has("sandbox_refuses_links"):
        return
    yield from _legacy_landlock(setup)
    yield from _unreadable_programs(access, setup)
    yield from _unusable_denials(setup)
    named = {rule.written for rule in access.writable_roots}
    for rule in access.rules.values() if access.mode.value == "workspace-write" else ():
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


def _legacy_landlock(setup: Setup) -> Iterator[Finding]:
    node = setup.config.get("features", "use_legacy_landlock")
    if node and node.value is True and setup.release.has("sandbox_needs_bubblewrap"):
        message = f"this release's sandbox on Linux does not work with Landlock alone, {_ALL_FAIL}"
        advice = "delete it, and install bubblewrap if Codex then asks for it"
        yield Finding(node.place, "error", "dropped", message, advice, fix=removal(node, setup), explains=(node.place,))


def _unreadable_programs(access: SandboxAccess, setup: Setup) -> Iterator[Finding]:
    """The sandbox starts Codex's own program, which then starts the shell."""
    selector, root = profile_selector(setup), access.at(os.sep)
    if selector is None or root.access != "deny" or not filesystem_entries(setup) or not setup.is_intact:
        return
    name, base = list(profile_chain(selector.value, all_profiles(setup)))[-1]
    if (base.get("extends") if base else name not in BUILT_IN_PROFILES) or access.at("/usr/bin").access != "deny":
        return  # invalid-permissions has a broken chain
    place = root.node.place if root.node else selected_profiles(setup)[0].place
    minimal = access.rules.get(":minimal")
    if minimal is None or minimal.access == "deny":
        message = f"this profile does not let the sandbox on Linux read the shell, {_ALL_FAIL}"
        finding = Finding(place, "error", "dropped", message, 'add `":minimal" = "read"` to its `filesystem`')
        yield unless_home_supplies(finding, setup)
    folder = installed_folder(setup.disk) if runs_here(selector, setup) else None
    if folder is None or re.match(_MINIMAL, folder) or access.at(folder).access != "deny":
        return
    if not any(is_within(rule.path, folder) and rule.access != "deny" for rule in access.rules.values()):
        message = f"this profile does not let the sandbox on Linux read Codex's own program, {_ALL_FAIL}"
        advice = f'give {code(short_path(folder, setup))} "read" in its `filesystem`'
        yield Finding(place, "error", "dropped", message, advice)


def _unusable_denials(setup: Setup) -> Iterator[Finding]:
    rules = [rule for rule in path_rules(setup) if os.path.isabs(rule.path)]
    writable = {rule.path for rule in rules if rule.access == "write"}
    denials = [(rule, rule.node) for rule in rules if rule.node and rule.access == "deny"]
    folders = {rule.path: node for rule, node in denials if "*" not in node.place.text and rule.path != os.sep}
    for number, (rule, node) in enumerate(denials):
        path = os.path.join(rule.path, "**") if node.place.text.rstrip("\"'").endswith("/**") else rule.path
        if re.match(r"/[*?\[]", path) and setup.release.has("root_glob_refused"):
            message = f"the sandbox on Linux refuses a glob that starts at `/`, {_ALL_FAIL}"
            advice = "start it at a folder, such as `~/`"
            yield Finding(node.place, "error", "dropped", message, advice, explains=(node.place,))
        if number < _MOST_DENIALS and (outer := _denied_around(path, folders, writable, setup)):
            message = f"the sandbox on Linux cannot deny a path in a folder that is denied already, {_ALL_FAIL}"
            around = related(folders[outer], "the folder")
            yield Finding(node.place, "error", "dropped", message, "keep one of the two", related=around)


def _denied_around(path: str, denied: Collection[str], writable: set[str], setup: Setup) -> str | None:
    """The denied folder that holds something which a path or a glob names, with no writable folder above that."""
    from codexlint.analysis.deny_globs import named_below

    limit = inherited(selected_profiles(setup), "filesystem", "glob_scan_max_depth")
    max_depth = limit.value if limit and limit.type == "integer" else None
    for folder in filter(setup.can_look_up, islice(denied, _MOST_DENIALS)):
        if any(writable.isdisjoint(ancestors(one)[1:]) for one in named_below(folder, path, max_depth, setup.disk)):
            return folder
    return None


def _unusable_path(rule: PathRule, access: SandboxAccess, setup: Setup) -> Iterator[Finding]:
    if rule.node is None or rule.access == "read":
        return
    inside = (path for path in ancestors(rule.written) if is_within(os.path.dirname(path), access.workspace))
    is_opened = rule.access == "write" and os.path.basename(rule.written) in protected_names(setup.release)
    is_folder = setup.disk.is_folder(rule.path)
    if not is_opened and access.at(access.workspace).access == "write" and any(map(setup.disk.is_link, inside)):
        message = f"this path is behind a link in the workspace, {_ALL_FAIL}"
        yield Finding(rule.node.place, "error", "dropped", message, "name the path that the link leads to")
    elif rule.access == "write" and not is_opened and setup.disk.exists(rule.path) and not is_folder:
        message = f"this is not a folder, and the sandbox on Linux takes what is writable for one, {_ALL_FAIL}"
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
