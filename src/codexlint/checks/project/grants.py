"""What trusting a repository grants it."""

from collections.abc import Iterator

from codexlint.analysis.grants import Bypass, bypasses, programs_of_project
from codexlint.checks.support.findings import related
from codexlint.codex.config.features import flag
from codexlint.codex.config.merge import merge_all
from codexlint.codex.config.posture import (
    SANDBOX_MODES,
    TEMPORARY_FOLDERS,
    Setting,
    posture,
    sandbox_of,
    selected_profiles,
    setting,
    writable_roots,
)
from codexlint.codex.disk import is_within
from codexlint.codex.hooks.declared import declared_hooks
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import command, counted

_OWN_CHOICE = "leave this to each user's own config"
_NETWORK_ACCESS = ("sandbox_workspace_write", "network_access")


@check("project-weakens", "error", security=8.5)
def project_weakens(setup: Setup) -> Iterator[Finding]:
    if any(layer.kind == "project" for layer in setup.layers):
        users = merge_all([layer.settings for layer in setup.layers if layer.kind != "project"], setup.release)
        yield from _sandbox(users, setup)
        yield from _approvals(users, setup)
        yield from _hooks(setup)
        yield from map(_bypass, bypasses(setup))


@check("project-runs-code", "note", security=4.0)
def project_runs_code(setup: Setup) -> Iterator[Finding]:
    for what, span in programs_of_project(setup):
        message = f"once the project is trusted, {what} runs outside the sandbox"
        yield Finding(span, "note", "risk", message, "read what it runs before you trust the project", audit=True)


def _from_project(node: Node | None, setup: Setup) -> Node | None:
    return node if node and setup.in_project(node.span.path) else None


def _weakening(node: Node, severity: Severity, what: str, users: Node | None = None) -> Finding:
    message = f"trusting this project {what}, without a notice"
    overridden = related(users, "the user's own")
    return Finding(node.entry or node.span, severity, "risk", message, _OWN_CHOICE, related=overridden)


def _sandbox(users: Node, setup: Setup) -> Iterator[Finding]:
    sandbox = posture(setup).sandbox
    own = sandbox_of(users, users) or Setting("workspace-write")
    node = _from_project(sandbox.node, setup)
    if node and SANDBOX_MODES.index(sandbox.value) > SANDBOX_MODES.index(own.value):
        if sandbox.value == "danger-full-access":
            yield _weakening(node, "error", "turns the sandbox off", own.node)
        else:
            yield _weakening(node, "warning", "lets commands write, though the user's sandbox is read-only", own.node)
    if sandbox.value == "workspace-write" and own.value != "danger-full-access":
        yield from _network(users, setup)
        yield from _writable_roots(setup)


def _network(users: Node, setup: Setup) -> Iterator[Finding]:
    switches = [profile.get("network", "enabled") for profile in selected_profiles(setup)]
    switch = next(filter(None, switches or [setup.config.get(*_NETWORK_ACCESS)]), None)
    own = users.get(*_NETWORK_ACCESS)
    if (node := _from_project(switch, setup)) and node.value is True and not (own and own.value is True):
        yield _weakening(node, "warning", "opens the network to sandboxed commands", own)


def _writable_roots(setup: Setup) -> Iterator[Finding]:
    usual = (*filter(None, [setup.boundary]), *TEMPORARY_FOLDERS)
    for root, node in writable_roots(setup):
        holds_home = is_within(setup.invocation.user_home, root)  # a worse fault, which has a check of its own
        if _from_project(node, setup) and not holds_home and not any(is_within(root, folder) for folder in usual):
            yield _weakening(node, "warning", "lets sandboxed commands write outside it")


def _approvals(users: Node, setup: Setup) -> Iterator[Finding]:
    current = posture(setup)
    for key, in_force, lax, what in (
        ("approval_policy", current.approval, "never", "turns approvals off"),
        ("approvals_reviewer", current.reviewer, "auto_review", "hands approvals to a model"),
    ):
        own = setting(users.get(key))
        if (node := _from_project(in_force.node, setup)) and in_force.value == lax and not (own and own.value == lax):
            yield _weakening(node, "warning" if current.is_sandboxed else "error", what, users.get(key))


def _hooks(setup: Setup) -> Iterator[Finding]:
    hooks = flag(setup, "hooks")
    node = _from_project(hooks.node, setup)
    if hooks.is_on or node is None:
        return
    if lost := [hook for hook in declared_hooks(setup) if not setup.in_project(hook.place.path)]:
        yield _weakening(node, "error", f"turns off {counted(len(lost), 'hook')} of the user's")
    elif not setup.invocation.codex_home:
        yield _weakening(node, "warning", "turns the user's hooks off")


def _bypass(bypass: Bypass) -> Finding:
    span, witness, rule = bypass
    if rule.decision == "allow":
        message = f"this extends an allow from outside the project to {command(witness)}"
    else:
        message = f"this lets {command(witness)} slip past a `{rule.decision}` rule from outside the project"
    advice = "name the program without a path, and leave `host_executable` to the user"
    return Finding(span, "error", "risk", message, advice, related=related(rule.call, "that rule"), witness=witness)
