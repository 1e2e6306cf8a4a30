"""Whether following a suggestion would leave a setting that Codex takes."""

from itertools import islice

from codexlint.codex.config.config_file import ConfigFile, refuses
from codexlint.codex.config.constraints import violations
from codexlint.codex.config.merge import without
from codexlint.codex.config.schema import mismatches
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import KeyPath, Node

_LARGEST_TABLE = 2000  # values around a change, all of which are validated twice for each suggestion


def would_pass(file: ConfigFile, old: KeyPath, new: KeyPath, value: Node, setup: Setup) -> bool:
    """Whether `value` can go from `old` to `new` without giving Codex a reason to refuse the file."""
    if new == ("profile",) or file.root.get(*new):
        return False
    # Only the table around the change is looked at, so that many suggestions do not each cost the whole file.
    before = _branch(file.root, new[: min(len(new) - 1, 2)]) if len(new) > 1 else file.root.with_members({})
    if any(islice(before.walk(), _LARGEST_TABLE, None)):
        return False
    names = [step for step in old if isinstance(step, str)]
    kept = without(before, names) if len(names) == len(old) else before
    return _refusals(_with(kept, new, value), file, setup) <= _refusals(kept, file, setup)


def _refusals(root: Node, file: ConfigFile, setup: Setup) -> int:
    count = sum(map(refuses, mismatches(root, file.schema)))
    return count + (len(list(violations(root, setup.release))) if file.role in ("config", "agent") else 0)


def _branch(node: Node, path: KeyPath) -> Node:
    """The tree with nothing but what lies on and below `path`."""
    if not path or node.type != "table":
        return node
    child = node.get(path[0])
    return node.with_members({str(path[0]): _branch(child, path[1:])} if child else {})


def _with(node: Node, path: KeyPath, value: Node) -> Node:
    if not path:
        return value
    step = path[0]
    child = _with(node.get(step) or node.with_members({}), path[1:], value)
    if isinstance(step, int):
        return Node([*node.array[:step], child, *node.array[step + 1 :]], node.span)
    return node.with_members({**node.table, step: child})
