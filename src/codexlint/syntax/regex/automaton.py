"""A parsed pattern as an automaton."""

from __future__ import annotations

from collections import defaultdict

from codexlint.syntax.regex.characters import any_character, neighbour
from codexlint.syntax.regex.parse import Node

_MATCHED = 0
_START = 1


class Regex:
    """A Thompson automaton. Each question takes time in proportion to its size times the length of the text.

    A class that names a Unicode property we have no table for is taken to match any character.
    """

    def __init__(self, tree: Node) -> None:
        self.size = tree.size
        self._states: list[tuple[Node, list[int]]] = []
        self._add(Node("either"))  # _MATCHED
        self._add(Node("either"))  # _START
        skip = self._add(Node("character", test=any_character), _START)
        self._states[_START][1].extend((skip, self._build(tree, _MATCHED)))

    def search(self, text: str) -> bool:
        """Whether the pattern matches anywhere in `text`."""
        return self.can_match(text, "")

    def can_match(self, prefix: str, alphabet: str) -> bool:
        """Whether `search` is true of `prefix` followed by some run, perhaps empty, of characters from `alphabet`."""
        states, before = {_START}, ""
        for char in prefix:
            after = neighbour(char)
            ready = self._settle(states, before, after, set())
            if ready is None:
                return True
            states, before = self._step(ready, char), after

        # Anchors see only the kind of each neighbour, so a state needs one visit per pair of kinds.
        kinds = defaultdict(str, {"": ""})
        for char in alphabet:
            kinds[neighbour(char)] += char
        seen: dict[tuple[str, str], set[int]] = defaultdict(set)
        pending = [(states, before)]
        while pending:
            states, before = pending.pop()
            for after, chars in kinds.items():
                ready = self._settle(states, before, after, seen[before, after])
                if ready is None:
                    return True
                if following := self._step(ready, chars):
                    pending.append((following, after))
        return False

    def _settle(self, states: set[int], before: str, after: str, seen: set[int]) -> list[int] | None:
        """The unseen states that wait for a character, after every move that needs none. None on a match."""
        ready, pending = [], list(states)
        while pending:
            state = pending.pop()
            if state == _MATCHED:
                return None
            if state not in seen:
                seen.add(state)
                node, targets = self._states[state]
                if node.kind == "character":
                    ready.append(state)
                elif node.kind != "anchor" or node.test(before, after):
                    pending += targets
        return ready

    def _step(self, ready: list[int], chars: str) -> set[int]:
        """Where any one of `chars` leads."""
        return {targets[0] for node, targets in map(self._states.__getitem__, ready) if any(map(node.test, chars))}

    def _add(self, node: Node, *targets: int) -> int:
        self._states.append((node, list(targets)))
        return len(self._states) - 1

    def _build(self, node: Node, then: int) -> int:
        """The state that matches `node` and goes on to `then`."""
        match node.kind:
            case "sequence":
                for part in reversed(node.parts):
                    then = self._build(part, then)
                return then
            case "either":
                return self._add(node, *(self._build(part, then) for part in node.parts))
            case "repeat":
                return self._build_repeat(node, then)
        return self._add(node, then)

    def _build_repeat(self, node: Node, then: int) -> int:
        (body,) = node.parts
        if node.most is None:
            loop = self._add(node, then)
            again = self._build(body, loop)
            self._states[loop][1].append(again)
            entry, copies = (again, node.least - 1) if node.least else (loop, 0)
        else:
            entry, copies = then, node.least
            for _ in range(node.most - node.least):
                entry = self._add(node, then, self._build(body, entry))
        for _ in range(copies):
            entry = self._build(body, entry)
        return entry
