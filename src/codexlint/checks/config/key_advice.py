"""What to do about a key that Codex does not know: the help text, and the fix."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from codexlint import catalogue
from codexlint.checks.support.suggestions import joined_key, problem_after_move, would_pass
from codexlint.codex.agents import SANDBOX_KEYS
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.schema import Mismatch, fits_pattern, schema_at
from codexlint.codex.history import newer_tables
from codexlint.codex.hooks.events import EVENTS
from codexlint.codex.release import Table
from codexlint.codex.setup import Setup
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.spelling import Guess, nearest
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import one_of

_HOOK_LEVELS = {2: "event", 4: "group", 6: "handler"}  # by the length of a key's path
_PARENTS_OWN = (*SANDBOX_KEYS, "sandbox")

Advice = tuple[str, Fix | None]


class Unknown(NamedTuple):
    file: ConfigFile
    mismatch: Mismatch

    @property
    def path(self) -> KeyPath:
        return self.mismatch.path

    @property
    def name(self) -> str:
        return str(self.path[-1])

    @property
    def node(self) -> Node:
        return self.mismatch.node

    @property
    def hook_level(self) -> str | None:
        """Whether it stands where an event does, or a field of a group or of a handler."""
        is_state = len(self.path) > 2 and self.path[1] == "state"
        return _HOOK_LEVELS.get(len(self.path)) if self.path[0] == "hooks" and not is_state else None

    @property
    def is_label(self) -> bool:
        """Whether it is a remark for people, such as a `description`, which was never to do anything."""
        return self.name in catalogue.table("keys")["labels"] and self.node.type == "string"

    def hint(self, section: str) -> Any:
        """The entry of `keys.toml` for this key. Those for agent files only start with `agent.`."""
        for pattern, entry in _hints(section).get(self.name, ()):
            if fits_pattern(self.path, pattern.removeprefix("agent.") if self.file.role == "agent" else pattern):
                return entry
        return None

    def is_known_to(self, table: Table) -> bool:
        parent = schema_at(table.root, self.path[:-1])
        if parent is None or self.file.role not in ("config", "agent", "hooks"):
            return False
        return any(self.name in schema.keys for schema in (parent, *parent.variants.values()))


def migration(key: Unknown, removal: dict[str, str], setup: Setup) -> Advice:
    """For a setting that Codex once had."""
    if successor := removal.get("renamed"):
        new = tuple(successor.split("."))
        if would_pass(key.file, key.path, new, key.node, setup):
            return f"it is now `{successor}`", builders.move(key.file, key.path, new, evident=True)
        return f"delete it; `{successor}` has taken its place", builders.remove(key.file, key.path)
    if advice := removal.get("advice"):
        return f"delete it, and {advice}", builders.remove(key.file, key.path)
    return "delete it", builders.remove(key.file, key.path, evident=True)


def suggestion(key: Unknown, setup: Setup) -> Advice:
    if later := next(filter(key.is_known_to, newer_tables(setup.release)), None):
        return f"Codex {later.version} knows it: upgrade, or delete it", None
    if reason := (key.file.role == "hooks" and key.hint("json_needless")) or key.hint("needless"):
        return f"delete it: {reason}", builders.remove(key.file, key.path, evident=True)
    if key.file.role == "agent" and len(key.path) == 1 and (key.hint("renamed") or key.name) in _PARENTS_OWN:
        fix = builders.remove(key.file, key.path, still_holds="this agent gets the parent's sandbox and approvals")
        return "delete it: an agent gets the parent's sandbox and approvals, whatever its file says", fix
    if advice := (key.file.role == "hooks" and key.hint("json_advice")) or key.hint("advice"):
        return advice, _rewrite(key)
    if meant := next(_meant(key, setup), None):
        return meant
    if key.hook_level == "event":  # deleting it would take its hooks along
        alike = [name for name in key.mismatch.schema.keys if not set(_words(name)).isdisjoint(_words(key.name))]
        examples = one_of(alike or ["PreToolUse"])
        return f"use an event that this release has, such as {examples}; `/hooks` in Codex lists them", None
    advice = "delete it" if key.file.role == "hooks" else "delete it, or make it a comment"
    return advice, None if key.is_label and key.file.role == "config" else builders.remove(key.file, key.path)


def _meant(key: Unknown, setup: Setup) -> Iterator[Advice]:
    """Other names and places for the key, the likeliest first, under which Codex would take its value."""
    file, path, node = key.file, key.path, key.node
    if file.role == "hooks" and len(path) == 1 and any(event.name == key.name for event in EVENTS):
        yield 'wrap the events in `{"hooks": {...}}`', builders.move(file, path, ("hooks", key.name), evident=True)
    if joined := joined_key(file, path, node, setup):
        yield joined
    renamed = key.hint("renamed")
    guess = Guess(renamed, is_sure=True) if renamed else nearest(key.name, key.mismatch.schema.keys)
    if guess and guess.is_sure:
        yield from _renaming(key, guess, setup)
    if (owner := _owner(key)) and not key.is_label and would_pass(file, path, (owner, key.name), node, setup):
        yield f"it belongs under `[{owner}]`", builders.move(file, path, (owner, key.name))
    if guess and not guess.is_sure and _may_mean(key, guess.word):
        yield from _renaming(key, guess, setup)


def _may_mean(key: Unknown, name: str) -> bool:
    if key.hook_level == "event":  # `SessionStop` looks like `SessionStart`, and is its opposite
        return _words(key.name)[:2] == _words(name)[:2] or name.lower().startswith(key.name.lower())
    return all(map(key.mismatch.schema.keys[name].member, key.node.table))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Za-z][a-z]+", name)]


def _renaming(key: Unknown, guess: Guess, setup: Setup) -> Iterator[Advice]:
    new = (*key.path[:-1], guess.word)
    problem = problem_after_move(key.file, key.path, new, key.node, setup)
    if problem is None:
        yield f"did you mean `{guess.word}`?", builders.rename(key.file, key.path, guess.word, evident=guess.is_sure)
    elif guess.is_sure:
        yield f"correct or delete it; renaming it to `{guess.word}` is not enough, as {problem}", None


def _rewrite(key: Unknown) -> Fix | None:
    """The fix that goes with a line of advice in `keys.toml`."""
    file, path, node = key.file, key.path, key.node
    if key.name == "disabled" and node.type == "boolean":
        return builders.rename(file, path, "enabled", value=not node.value, evident=True)
    group = file.root.get(*path[:-1])
    if key.hook_level == "group" and key.name == "command" and group and "hooks" not in group.table:
        handler = {"type": "command", **group.plain()}
        outer = {name: handler.pop(name) for name in ("matcher", "tool", "tool_name") if name in handler}
        fix = builders.set_value(file, path[:-1], {**outer, "hooks": [handler]})
        return fix._replace(title="Put the handler in a `hooks` list") if fix else None
    return None


def _owner(key: Unknown) -> str | None:
    """The one top-level table that has a key of this name."""
    if key.file.role != "config":
        return None
    owners = [name for name, schema in key.file.schema.keys.items() if key.name in schema.keys]
    return owners[0] if len(owners) == 1 else None


@cache
def _hints(section: str) -> dict[str, list[tuple[str, Any]]]:
    """A section of `keys.toml`, by the last name of each path."""
    by_name: dict[str, list[tuple[str, Any]]] = {}
    for pattern, entry in catalogue.table("keys")[section].items():
        by_name.setdefault(pattern.rpartition(".")[2], []).append((pattern, entry))
    return by_name
