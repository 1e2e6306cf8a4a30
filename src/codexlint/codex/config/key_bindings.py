"""Key bindings that Codex cannot read, and those that clash."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.release import Release
from codexlint.syntax.tree import Node

MODIFIERS = {
    **{name: name for name in ("ctrl", "alt", "shift", "super")},
    "control": "ctrl",
    "option": "alt",
    "cmd": "super",
    "command": "super",
}
_NAMED_KEY = (
    r"\S|f([1-9]|1\d|2[0-4])|enter|return|tab|backspace|esc|escape|del|delete|up|down|left|right|home|end"
    r"|page-?(up|down)|pg(up|dn|down)|space|spacebar|minus"
)
_RARELY_SHARED = r"(alt|ctrl)-.+|f\d+"  # Codex lets some actions share plain keys, such as `esc`
# Unlike the composer's other actions, these are looked up before the editor's, as those of `chat` are.
_AS_IN_CHAT = ("composer.submit", "composer.history_search_previous")


class Clash(NamedTuple):
    binding: Node
    holder: str  # the action that has the key already
    holder_binding: Node | None = None  # None if that is its default


def is_binding(written: str) -> bool:
    strokes = written.lower().split()
    return len(strokes) in (1, 2) and all(map(_normal_stroke, strokes))


def too_new(binding: str, release: Release) -> str | None:
    """The part of a well-formed binding that only later releases take."""
    strokes = binding.lower().split()
    modifiers = {MODIFIERS.get(word) for stroke in strokes for word in stroke.split("-")}
    if len(strokes) > 1 and not release.has("binding_two_strokes"):
        return "two strokes"
    if "super" in modifiers and not release.has("binding_cmd_modifier"):
        return "the `cmd` modifier"
    if not all(map(str.isascii, strokes)) and not release.has("binding_non_ascii"):
        return "a key outside ASCII"
    return None


def clashes(keymap: Node, release: Release) -> Iterator[Clash]:
    contexts = release.other_files.key_bindings
    rebound = {action for table in keymap.table.values() for action in table.table}
    seen: dict[tuple[str, str], tuple[str, Node]] = {}
    for name, action, key, binding in _bindings(keymap):
        scope = "chat" if f"{name}.{action}" in _AS_IN_CHAT else name
        context = contexts.get(scope)
        if context is None or action in context.exempt:
            continue
        rivals = (seen.get((other, key)) for other in context.shares_with)
        holder = context.taken.get(key)
        if rival := next((rival for rival in rivals if rival and rival[0] != f"{name}.{action}"), None):
            yield Clash(binding, *rival)
        elif holder and holder.rpartition(".")[2] not in rebound:
            yield Clash(binding, holder)
        seen.setdefault((scope, key), (f"{name}.{action}", binding))


def _bindings(keymap: Node) -> Iterator[tuple[str, str, str, Node]]:
    """The context, action and key of each binding that is one stroke."""
    for path, node in keymap.walk():
        key = _normal_stroke(node.string.lower()) if node.string and len(path) > 1 else None
        if key and re.fullmatch(_RARELY_SHARED, key):
            yield str(path[0]), str(path[1]), key, node


def _normal_stroke(stroke: str) -> str | None:
    words = [word for word in stroke.split("-") if word]
    held = []
    while words and words[0] in MODIFIERS:
        held.append(MODIFIERS[words.pop(0)])
    is_valid = len(set(held)) == len(held) and re.fullmatch(_NAMED_KEY, "-".join(words))
    return "-".join([*sorted(held), *words]) if is_valid else None
