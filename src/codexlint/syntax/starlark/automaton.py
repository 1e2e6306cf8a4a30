"""The shift-reduce loop over the LALR tables that scripts/build_grammar.py generates from grammar.lark."""

import json
import os
from collections.abc import Callable, Container
from functools import cache
from operator import itemgetter
from typing import Any

from codexlint.syntax.starlark.tree import Node

_Builder = Callable[[list[Any]], Node | None]
_State = dict[str, Any]
"""What to do for each symbol: go to another state, or reduce by a tuple of origin, length and builder."""


class Automaton:
    """Reads one top-level statement at a time."""

    def __init__(self) -> None:
        start, self._accepting = _states()
        self._stack = [start]
        self._values: list[Any] = []

    @property
    def expected(self) -> Container[str]:
        """The types of token that may come next."""
        return self._stack[-1]

    def feed(self, token: Node) -> bool:
        """Take one more token. False if the grammar does not allow it here."""
        stack, values, kind = self._stack, self._values, token.type
        while type(action := stack[-1].get(kind)) is tuple:
            origin, length, build = action
            if build is None:  # most reductions only give their one symbol another name
                stack[-1] = stack[-2][origin]
                continue
            kept = len(values) - length
            values[kept:] = (build(values[kept:]),)
            stack[kept + 1 :] = (stack[kept][origin],)
        if action is None:
            return stack[-1] is self._accepting
        stack.append(action)
        values.append(token)
        return True

    def take_statement(self) -> Node:
        """After the token that ends a statement: its tree. The next token starts another."""
        self._stack.pop()
        statement: Node = self._values.pop()
        return statement


@cache
def _states() -> tuple[_State, _State]:
    """The first state and the last."""
    with open(os.path.join(os.path.dirname(__file__), "tables.json"), "rb") as file:
        tables = json.load(file)
    reductions = [
        (origin, length, None if (length, alias, kept) == (1, None, [0]) else _builder(alias, kept))
        for origin, length, alias, kept in tables["rules"]
    ]
    states: list[_State] = [{} for _ in tables["states"]]
    for state, (shifts, lookaheads) in zip(states, tables["states"], strict=True):
        for symbol, target in shifts.items():
            state[symbol] = states[target]
        for rule, symbols in lookaheads:
            state.update(dict.fromkeys(symbols.split(), reductions[rule]))
    return states[0], states[tables["end"]]


def _builder(alias: str | None, kept: list[int]) -> _Builder:
    """What to make of a rule's symbols. `kept` holds the positions of its children, and -1 for an absent one."""

    def first(symbols: list[Node]) -> Node:
        return Node("sequence", symbols[0].start, symbols[kept[-1]].end, [symbols[position] for position in kept])

    def more(symbols: list[Node]) -> Node:
        sequence, item = symbols[0], symbols[-1]
        sequence.value.append(item)
        sequence.end = item.end
        return sequence

    def branch(symbols: list[Any]) -> Node:
        last = symbols[-1] or symbols[-2]
        symbols.append(None)
        return Node(alias or "", symbols[0].start, last.end, [symbols[position] for position in kept])

    if alias is None:
        return itemgetter(*kept) if kept and kept != [-1] else lambda _: None
    return {"first": first, "more": more}.get(alias, branch)
