"""Whether a change to a TOML or JSON file may be made at all, and whether it is safe."""

from itertools import islice

from codexlint.codex.config.config_file import ConfigFile, refuses
from codexlint.codex.config.constraints import violations
from codexlint.codex.config.merge import merge_all, without
from codexlint.codex.config.posture import SANDBOX_MODES, posture, sandbox_of, written_sandbox
from codexlint.codex.config.schema import mismatches
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import KeyPath, Node

_TRUST_KEYS = {"trust_level", "trusted_hash", "trusted_content_hash"}
_SANDBOX_KEYS = {"sandbox_mode", "sandbox_workspace_write", "default_permissions", "permissions"}
_APPROVAL_KEYS = {"approval_policy", "approvals_reviewer", "approval_mode", "default_tools_approval_mode"}
_LARGEST_TABLE = 2000  # values around a change, all of which are judged twice for each fix


def is_permitted(file: ConfigFile, old: KeyPath, new: KeyPath, value: Node, setup: Setup) -> bool:
    """Whether `value` can go from `old` to `new` without granting trust or giving Codex a new reason to refuse."""
    if any(_TRUST_KEYS.intersection(path) for path, _ in value.walk(new)):
        return False
    if new == ("profile",) or (new == ("approval_policy",) and value.value == "untrusted"):
        return False
    # Only the table around the change is looked at, so that many fixes in one file do not each cost the whole file.
    before = _branch(file.root, new[: min(len(new) - 1, 2)]) if len(new) > 1 else file.root.with_members({})
    if any(islice(before.walk(), _LARGEST_TABLE, None)):
        return False
    kept = without(before, [str(step) for step in old]) if old != new and all(type(s) is str for s in old) else before
    return _refusals(_with(kept, new, value), file, setup) <= _refusals(before, file, setup)


def risk(path: KeyPath, value: Node, setup: Setup) -> str:
    """Why putting `value` at `path` is unsafe; empty if it is not."""
    if path[:1] == ("hooks",) and len(path) > 2:
        return "it changes the hook's hash, so that it must be trusted again"
    for inner, node in value.walk(path):
        if node.type in ("table", "array"):
            continue
        if inner[0] in _SANDBOX_KEYS and not _keeps_sandbox(inner, node, setup):
            return "it may widen the sandbox"
        if _APPROVAL_KEYS.intersection(inner) and not _keeps_approvals(node, setup):
            return "it may let more run unasked"
        if inner in (("features", "hooks"), ("features", "codex_hooks")) and node.value is False:
            return "it turns hooks off"
    return ""


def _keeps_sandbox(path: KeyPath, node: Node, setup: Setup) -> bool:
    if path == ("sandbox_mode",) and node.value in SANDBOX_MODES:
        # A profile or a project is in force only now and then, so the floor is what the user's own config says.
        everywhere = [layer.settings for layer in setup.layers if layer.kind in ("system", "home")]
        floors = (sandbox_of(merge_all(everywhere, setup.release), setup.config), written_sandbox(setup))
        ranks = (SANDBOX_MODES.index(floor.value) if floor else 0 for floor in floors)
        return SANDBOX_MODES.index(node.value) <= min(ranks)
    return node.value in (":read-only", "deny") or (path[-1] == "network_access" and node.value is False)


def _keeps_approvals(node: Node, setup: Setup) -> bool:
    if node.value in ("on-request", "on-failure"):
        return posture(setup).approval.value != "untrusted"
    return node.value in ("user", "prompt")


def _refusals(root: Node, file: ConfigFile, setup: Setup) -> int:
    count = sum(map(refuses, mismatches(root, file.schema)))
    return count + (len(list(violations(root, setup.release))) if file.role in ("config", "agent") else 0)


def _branch(node: Node, path: KeyPath) -> Node:
    """The tree with nothing but what lies on and below `path`."""
    child = node.get(path[0]) if path and node.type == "table" else None
    return node.with_members({str(path[0]): _branch(child, path[1:])}) if child else node


def _with(node: Node, path: KeyPath, value: Node) -> Node:
    if not path:
        return value
    step = path[0]
    child = _with(node.get(step) or node.with_members({}), path[1:], value)
    if isinstance(step, int):
        return Node([*node.array[:step], child, *node.array[step + 1 :]], node.span)
    return node.with_members({**node.table, step: child})
