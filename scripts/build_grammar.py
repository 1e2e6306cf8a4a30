"""Rebuild the LALR tables of the Starlark parser from its grammar.

lark is the parser generator, and codexlint does not import it: that alone would take a fifth of a small run.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.parsers.lalr_analysis import Shift

PACKAGE = Path(__file__).parent.parent / "src" / "codexlint" / "syntax" / "starlark"
TABLES = PACKAGE / "tables.json"


def kept_children(rule: Rule) -> list[int]:
    """The positions of the symbols that a node is built from, with -1 for each absent option."""
    symbols = iter(enumerate(rule.expansion))
    kept = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            kept.append(-1)
            continue
        position, symbol = next(symbols)
        if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False):
            kept.append(position)
    return kept


def build() -> str:
    """The tables as text. States are renumbered in order of discovery, as lark's numbers vary between runs."""
    lark = Lark((PACKAGE / "grammar.lark").read_text(encoding="utf-8"), parser="lalr", lexer="basic")
    table = lark.parser.parser.parser.parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}

    def spell(symbol: str) -> str:
        return spelling.get(symbol, symbol.lstrip("_"))

    order = [table.start_states["start"]]
    states: list[Any] = []
    for state in order:
        shifts: dict[str, int] = {}
        reductions: dict[int, list[str]] = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift:
                if target not in order:
                    order.append(target)
                shifts[spell(symbol)] = order.index(target)
            else:
                reductions.setdefault(lark.rules.index(target), []).append(spell(symbol))
        states.append([shifts, [[rule, " ".join(symbols)] for rule, symbols in reductions.items()]])
    rules = [[rule.origin.name, len(rule.expansion), rule.alias, kept_children(rule)] for rule in lark.rules]
    end = order.index(table.end_states["start"])
    return f'{{"end":{end},\n"rules":{one_per_line(rules)},\n"states":{one_per_line(states)}}}\n'


def one_per_line(rows: list[Any]) -> str:
    return "[\n" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "\n]"


if __name__ == "__main__":
    TABLES.write_text(build(), encoding="utf-8", newline="\n")
