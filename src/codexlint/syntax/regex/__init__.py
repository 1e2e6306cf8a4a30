"""Hook matchers, which are regexes of Rust's `regex` crate.

Python's `re` accepts another syntax and can backtrack without end, so a pattern becomes an automaton here.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from codexlint.syntax.regex.errors import RegexError, RegexLimitError

if TYPE_CHECKING:
    from codexlint.syntax.regex.automaton import Regex

__all__ = ["RegexError", "RegexLimitError", "compile_regex"]


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Regex:
    """Raises RegexError where Codex refuses the pattern, and RegexLimitError where it is too big to check."""
    # Most matchers are plain names, and never come here.
    from codexlint.syntax.regex.automaton import Regex
    from codexlint.syntax.regex.parse import parse

    return Regex(parse("" if pattern == "*" else pattern))  # Codex reads a lone star as "everything"
