"""Patterns and commands on one line, as the catalogue and `harden --add` write them, and as Starlark."""

import json
import re
from collections.abc import Mapping, Sequence
from operator import itemgetter

Pattern = tuple[tuple[str, ...], ...]
HOME_PREFIX = r"^(~|\$HOME|\$\{HOME\})(?=[/\\]|$)"
_QUOTED = r"""'[^']*'|"[^"]*\""""
_WIDTH = 120
_JSON = json.JSONEncoder(ensure_ascii=False)


def parse_pattern(line: str) -> Pattern:
    """Words between spaces, with `|` between alternatives. Quotes hold either in a word; a backslash is plain text.

    Raises ValueError for a quote that is left open.
    """
    if "'" not in line and '"' not in line:
        return tuple(tuple(word.split("|")) for word in line.split())
    if not re.fullmatch(rf"""(?:{_QUOTED}|[^'"])*+""", line):
        raise ValueError(line)
    return tuple(map(_alternatives, re.findall(rf"""(?:{_QUOTED}|[^\s'"])+""", line)))


def _alternatives(word: str) -> tuple[str, ...]:
    tokens = [""]
    for piece in re.findall(rf"{_QUOTED}|.", word):
        if piece == "|":
            tokens.append("")
        else:
            tokens[-1] += piece[1:-1] or piece.strip("'\"")
    return tuple(tokens)


def parse_words(line: str) -> tuple[str, ...]:
    """A command, in the notation of `parse_pattern`."""
    return tuple(map("|".join, parse_pattern(line))) if "'" in line else tuple(line.split())


def exactly(argv: Sequence[str]) -> Pattern:
    return tuple((word,) for word in argv)


def expand_home(token: str, user_home: str) -> str:
    """What a token that starts with `~` or `$HOME` was meant to be. Codex expands nothing in a pattern."""
    return re.sub(HOME_PREFIX, lambda _: user_home, token)


def starts_with(argv: Sequence[str], pattern: Pattern) -> bool:
    return len(argv) >= len(pattern) and all(word in tokens for word, tokens in zip(argv, pattern, strict=False))


def covers(wide: Pattern, narrow: Pattern) -> bool:
    """Whether `wide` matches every command that `narrow` does."""
    pairs = zip(wide, narrow, strict=False)
    return len(wide) <= len(narrow) and all(mine == theirs or set(theirs) <= set(mine) for mine, theirs in pairs)


def sample(pattern: Pattern) -> tuple[str, ...]:
    """One command that a pattern matches."""
    return tuple(map(itemgetter(0), pattern))


def common_command(one: Pattern, other: Pattern) -> tuple[str, ...]:
    """A command that both patterns match, if there is any."""
    shared = (min(set(mine).intersection(theirs), default=mine[0]) for mine, theirs in zip(one, other, strict=False))
    return (*shared, *sample(one[len(other) :] or other[len(one) :]))


def starlark(value: str | Sequence[object]) -> str:
    """A string, or a list of them. JSON's escapes mean the same in Starlark."""
    return _JSON.encode(value)


def starlark_pattern(pattern: Pattern) -> str:
    return starlark([tokens[0] if len(tokens) == 1 else tokens for tokens in pattern])


def starlark_call(
    pattern: Pattern, decision: str, justification: str | None = None, variables: Mapping[object, str] | None = None
) -> str:
    """A call of `prefix_rule`, with its line end. `variables` has the names of values that are assigned before it."""

    def written(value: str | tuple[str, ...]) -> str:
        return (variables or {}).get(value) or starlark(value)

    positions = (starlark(tokens[0]) if len(tokens) == 1 else written(tokens) for tokens in pattern)
    arguments = [f"pattern=[{', '.join(positions)}]", f"decision={starlark(decision)}"]
    arguments += [f"justification={written(justification)}"] if justification else []
    return wrapped(f"prefix_rule({', '.join(arguments)})")


def wrapped(statement: str) -> str:
    """One line of Starlark as lines of the usual width, broken after commas."""
    lines = [""]
    for piece in re.findall(r'(?:"(?:\\.|[^"\\])*"|[^",])+,?', statement):
        if lines[-1] and len(lines[-1] + piece) > _WIDTH:
            lines.append("   ")
        lines[-1] += piece
    return "".join(f"{line}\n" for line in lines)
