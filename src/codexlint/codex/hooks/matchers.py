"""Which tool calls and other events a group's matcher selects."""

import re
from functools import lru_cache
from typing import TypeGuard

from codexlint.syntax.regex import compile_regex

TOOLS = {
    "Bash": (),
    "apply_patch": ("Edit", "Write"),
    "spawn_agent": ("Agent",),
    "collaborationspawn_agent": (),
    "view_image": (),
    "update_plan": (),
}
"""The best-known tools, each with the aliases that matchers also see. Any function tool fires under its own name."""

MAX_REGEX_SIZE = 25_000
"""Of all the matchers in one file, with repeats written out."""


def exact_names(matcher: str) -> list[str] | None:
    """The names of a matcher that is no regex."""
    return matcher.split("|") if re.fullmatch(r"[A-Za-z0-9_|]+", matcher) else None


def selects_all(matcher: str | None) -> bool:
    return matcher in (None, "", "*")


@lru_cache(maxsize=256)
def compile_error(matcher: str | None) -> ValueError | None:
    """A RegexError if Codex cannot compile the matcher, or a RegexLimitError if it is too large for us to tell."""
    if not _is_regex(matcher):
        return None
    try:
        compile_regex(matcher)
    except ValueError as error:
        return error.with_traceback(None)  # or the cache would keep the callers' frames, and their trees
    return None


def regex_size(matcher: str | None) -> int:
    """A measure of the work that checking the matcher takes."""
    if not _is_regex(matcher):
        return 0
    return len(matcher) if compile_error(matcher) else max(len(matcher), compile_regex(matcher).size)


@lru_cache(maxsize=256)
def selects(matcher: str | None, name: str) -> bool:
    if not matcher or selects_all(matcher):
        return True
    spellings = (name, *TOOLS.get(name, ()))
    if (names := exact_names(matcher)) is not None:
        return any(spelling in names for spelling in spellings)
    return compile_error(matcher) is None and any(map(compile_regex(matcher).search, spellings))


def _is_regex(matcher: str | None) -> TypeGuard[str]:
    return not selects_all(matcher) and not exact_names(matcher or "")
