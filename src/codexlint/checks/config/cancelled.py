"""Settings that load, and that another setting cancels."""

import os
from collections.abc import Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import related
from codexlint.codex.agents import roster
from codexlint.codex.config.access import sandbox_access
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.features import flag
from codexlint.codex.config.merge import ALIASES
from codexlint.codex.config.posture import (
    lacks_windows_sandbox,
    posture,
)
from codexlint.codex.config.variables import runs_here
from codexlint.codex.platform import Platform
from codexlint.codex.project import git_folder_of
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.registry import check
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, written


@check("cancelled-setting", "warning", has_fix=True)
def cancelled_setting(setup: Setup) -> Iterator[Finding]:
    for file in config_files(setup):
        yield from _beaten_in_own_file(file, setup)
    yield from _unused_sandbox_table(setup)
    yield from _unused_agent_settings(setup)
    yield from _root_without_git(setup)
    yield from _git_cannot_work(setup)
    yield from _roots_that_open_nothing(setup)
    yield from _allows_kept_in_sandbox(setup)
    yield from _domains_without_network(setup)


def _beaten_in_own_file(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    rivals: list[tuple[KeyPath, str, str]] = [((), "sandbox_mode", "default_permissions")]
    rivals += [((table,), old, new) for (table, old), new in ALIASES.items()]
    for name in file.root.table_at("mcp_servers"):
        rivals.append((("mcp_servers", name), "startup_timeout_ms", "startup_timeout_sec"))
    explained = {defect.span for defect in roster(setup).defects} | {found.node.place for found in file.mismatches}
    for table, loser, winner in rivals:
        lost, won = file.root.get(*table, loser), file.root.get(*table, winner)
        if lost and won and explained.isdisjoint((lost.place, won.place)):
            fix = builders.remove(file, (*table, loser))
            yield _cancelled(lost, f"`{winner}` in the same file wins", won)._replace(fix=fix)


def _root_without_git(setup: Setup) -> Iterator[Finding]:
    """People name their repository in the hope that commands can then commit."""
    access, repository = sandbox_access(setup), setup.project and setup.project.repository
    root = access.at(setup.disk.real(repository)) if repository else None
    if root is None or root.node is None or root.is_workspace or root.access != "write":
        return
    if root.written == repository and access.at(os.path.join(root.path, ".git")).access != "write":
        message = "`.git` stays read-only in a writable root, so sandboxed commands still cannot commit"
        advice = "allow `git commit` with a rule; listing `.git` itself would also open Git's hooks"
        yield Finding(root.node.place, "note", "advice", message, advice)


def _roots_that_open_nothing(setup: Setup) -> Iterator[Finding]:
    listed = {id(node) for node in setup.config.array_at("sandbox_workspace_write", "writable_roots")}
    for root in sandbox_access(setup).writable_roots:
        if root.node is None or id(root.node) not in listed or setup.disk.exists(root.path):
            continue
        if "*" in root.node.value:
            message = "`writable_roots` takes no patterns, so this opens nothing"
            yield Finding(root.node.span, "warning", "ignored", message, "list each folder, or the one above them")
        elif runs_here(root.node, setup) and setup.release.platform is Platform.LINUX and "$" not in root.node.value:
            message = "this folder does not exist, and a sandboxed command cannot make it"
            if sandbox_access(setup).at(os.path.dirname(root.path)).access != "write":
                yield Finding(root.node.span, "note", "advice", message, "make it first", cause=message)


def _git_cannot_work(setup: Setup) -> Iterator[Finding]:
    project, disk = setup.project, setup.disk
    if project is None or project.repository is None or project.main_checkout is None:
        return
    access, own = sandbox_access(setup), disk.real(git_folder_of(project.repository, disk))
    shared = disk.real(git_folder_of(project.main_checkout, disk))
    if (rule := access.at(os.path.join(shared, "config"))).access == "deny" and rule.node:
        message = "`deny` also stops reading, and no git command works without the repository's `.git/config`"
        yield Finding(rule.node.place, "note", "advice", message, 'give the repository\'s `.git` "read"')
    elif own != shared and (rule := access.at(own)).path == shared and rule.access == "write" and rule.node:
        message = "this worktree's own folder in `.git/worktrees` stays read-only, so commands still cannot commit"
        yield Finding(rule.node.place, "note", "advice", message, "allow `git commit` with a rule, or list that folder")


def _allows_kept_in_sandbox(setup: Setup) -> Iterator[Finding]:
    denial = next((rule.node for rule in sandbox_access(setup).denied), None)
    allow = denial and next((rule for rule in load_ruleset(setup).rules if rule.decision == "allow"), None)
    if denial and allow:
        message = "while any path is denied, the commands that rules allow run unasked but stay in the sandbox"
        advice = "fine if that is meant; otherwise let the profile grant what they need"
        here, there = (denial.place, allow.call) if setup.in_scope(denial.span.path) else (allow.call, denial.place)
        yield Finding(here, "note", "advice", message, advice, related=related(there, "see also"))


def _domains_without_network(setup: Setup) -> Iterator[Finding]:
    network = sandbox_access(setup).network
    allowed = next((node for node in network.domains.values() if node.value == "allow"), None)
    if allowed and not network.is_on and setup.is_intact:
        message = "the network is off, so commands reach none of the allowed domains"
        advice = "turn on both the network and `features.network_proxy`"
        yield Finding(allowed.place, "note", "advice", message, advice)


def _unused_sandbox_table(setup: Setup) -> Iterator[Finding]:
    table, sandbox = setup.config.get("sandbox_workspace_write"), posture(setup).sandbox
    if table is None or not any(node.value for node in table.table.values()) or not setup.is_intact:
        return
    is_default = sandbox.node is None and "sandbox_mode" not in setup.config.table  # else its value is wrong
    if is_default and sandbox.value == "read-only" and not lacks_windows_sandbox(setup):
        yield _cancelled(table, "this folder is not trusted, which makes the sandbox read-only", None, "note")
    if sandbox.node is None or sandbox.node.span.path != table.span.path:
        return  # across layers, one overriding the other is the point
    if sandbox.node is setup.config.get("default_permissions"):
        yield _cancelled(table, "`default_permissions` decides what the sandbox allows", sandbox.node)
    elif sandbox.value != "workspace-write":
        yield _cancelled(table, f"the sandbox mode is {code(sandbox.value)}", sandbox.node, "note")


def _unused_agent_settings(setup: Setup) -> Iterator[Finding]:
    second_version, enabled = flag(setup, "multi_agent_v2"), setup.config.get("agents", "enabled")
    if enabled and enabled.value is False and "enabled" in setup.release.table.root.keys["agents"].keys:
        if second_version.is_on:
            yield _cancelled(enabled, "the `multi_agent_v2` feature keeps sub-agents on", second_version.node)
        elif roster(setup).offered:
            message = "sub-agents are off, so the custom agents are never used"
            yield Finding(enabled.place, "note", "ignored", message, "delete this line to use them")
    depth = setup.config.get("agents", "max_depth")
    if depth and (cause := _why_depth_is_unlimited(setup)):
        yield _cancelled(depth, f"{cause} spawns agents without a depth limit", None, "note")._replace(effect="advice")


def _why_depth_is_unlimited(setup: Setup) -> str | None:
    if flag(setup, "multi_agent_v2").is_on:
        return "the `multi_agent_v2` feature"
    name = posture(setup).model.value
    model = setup.release.model(name)
    return code(name) if model and model.backend == "v2" and setup.invocation.codex_home else None


def _cancelled(node: Node, reason: str, cause: Node | None, severity: Severity = "warning") -> Finding:
    message = f"{reason}, so {written(node.place)} has no effect"
    advice = "keep one of the two" if cause else "delete it"
    return Finding(node.place, severity, "ignored", message, advice, related=related(cause, "the setting that wins"))
