"""Which key bindings clash, and so stop the interactive CLI."""

import re
from collections.abc import Mapping
from itertools import combinations_with_replacement
from string import ascii_lowercase

from scripts.releases.positions import CONFIG, to_toml
from scripts.releases.storage import Shape
from tests.real.driver import Codex

# Keys without a modifier are left out: many actions may share those.
KEYS = [f"{modifier}-{letter}" for modifier in ("ctrl", "alt") for letter in ascii_lowercase]
FREE_KEY = "f19"

Action = tuple[str, str]  # its context, and its name


def key_bindings(codex: Codex, config: Shape) -> dict[str, object]:
    """For each context: the keys that default or fixed bindings hold, the actions that may take such a key all the
    same, and the contexts that it shares keys with. Empty for a release that looks at bindings only after sign-in.
    """
    contexts = {name: sorted(shape["keys"]) for name, shape in config["keys"]["tui"]["keys"]["keymap"]["keys"].items()}
    if not _clash(codex, {("global", "copy"): [FREE_KEY], ("global", "open_transcript"): [FREE_KEY]}):
        return {}
    taken = {
        context: max((_holders(codex, (context, name), KEYS) for name in (actions[0], actions[-1])), key=len)
        for context, actions in contexts.items()
    }
    usual = {
        context: [name for name in actions if _respects(codex, (context, name), taken[context])]
        for context, actions in contexts.items()
    }
    shared = [
        (first, second)
        for first, second in combinations_with_replacement(filter(usual.get, contexts), 2)
        if _clash(codex, {(first, usual[first][0]): [FREE_KEY], (second, usual[second][-1]): [FREE_KEY]})
    ]
    return {
        context: {
            "taken": taken[context],
            "exempt": [name for name in actions if name not in usual[context]],
            "shares_with": sorted({pair[pair[0] == context] for pair in shared if context in pair}),
        }
        for context, actions in contexts.items()
    }


def _respects(codex: Codex, action: Action, taken: dict[str, str]) -> bool:
    others = (key for key, holder in taken.items() if holder.rpartition(".")[2] != action[1])
    return all(_clash(codex, {action: [key]}) for key in others)


def _holders(codex: Codex, action: Action, keys: list[str]) -> dict[str, str]:
    """The keys that the action cannot have, each with the action that holds it."""
    names = _clash(codex, {action: keys})
    if not names:
        return {}
    if len(keys) == 1:
        return {keys[0]: names[names[0] in (action[1], ".".join(action))]}
    half = len(keys) // 2
    return _holders(codex, action, keys[:half]) | _holders(codex, action, keys[half:])


def _clash(codex: Codex, bindings: Mapping[Action, list[str]]) -> list[str]:
    """The two actions that Codex names, if it finds a clash."""
    keymap: dict[str, dict[str, list[str]]] = {}
    for (context, name), keys in bindings.items():
        keymap.setdefault(context, {})[name] = keys
    error = codex.interactive_error(codex.tree({CONFIG: to_toml({"tui": {"keymap": keymap}})})) or ""
    return re.findall(r"`([\w.]+)`", error)[1:3] if "Ambiguous `" in error else []
