"""Whether following a suggestion would leave a setting that Codex takes."""

from collections.abc import Iterator
from itertools import islice

from codexlint.checks.support.mismatches import complaint
from codexlint.codex.config.config_file import ConfigFile, refuses
from codexlint.codex.config.constraints import violations
from codexlint.codex.config.merge import without
from codexlint.codex.config.schema import mismatches, schema_at
from codexlint.codex.setup import Setup
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, dotted

_LARGEST_TABLE = 2000  # values around a change, all of which are validated twice for each suggestion


def would_pass(file: ConfigFile, old: KeyPath, new: KeyPath, value: Node, setup: Setup) -> bool:
    return problem_after_move(file, old, new, value, setup) is None


def joined_key(file: ConfigFile, path: KeyPath, node: Node, setup: Setup) -> tuple[str, Fix | None] | None:
    """Advice and a fix for a name that was written with a dot for its underscore, such as `[mcp.servers]`."""
    parent = schema_at(file.schema, path[:-1]) if path else None
    for name, member in node.table.items():
        if parent and (joined := f"{path[-1]}_{name}") in parent.keys:
            is_valid = would_pass(file, path, (*path[:-1], joined), member, setup)
            return f"write `{joined}`, as one key", builders.join_keys(file, (*path, name)) if is_valid else None
    return None


def problem_after_move(file: ConfigFile, old: KeyPath, new: KeyPath, value: Node, setup: Setup) -> str | None:
    """Why Codex would refuse the file once `value` has gone from `old` to `new`, if it would."""
    if new == ("profile",):
        return "`profile` is no longer supported"
    if file.root.get(*new):
        return "the file already has that key"
    # Only the table around the change is looked at, so that many suggestions do not each cost the whole file.
    before = _branch(file.root, new[: min(len(new) - 1, 2)]) if len(new) > 1 else file.root.with_members({})
    if any(islice(before.walk(), _LARGEST_TABLE, None)):
        return "its table is too large to tell whether Codex would take it"
    names = [step for step in old if isinstance(step, str)]
    kept = without(before, names) if len(names) == len(old) else before
    known = set(_problems(kept, file, setup))
    return next((one for one in _problems(_with(kept, new, value), file, setup) if one not in known), None)


def _problems(root: Node, file: ConfigFile, setup: Setup) -> Iterator[str]:
    for found in filter(refuses, mismatches(root, file.schema)):
        yield f"{code(dotted(found.path))} is unknown" if found.kind == "unknown" else complaint(found, file.schema)[0]
    if file.role in ("config", "agent"):
        yield from (violation.problem for violation in violations(root, setup.release))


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
