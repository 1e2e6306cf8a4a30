"""The `match` and `not_match` examples of a rule, which Codex tests as it loads the file."""

import re
from collections.abc import Iterable, Iterator

from codexlint.codex.platform import program_name
from codexlint.codex.rules.policy import Matcher, Policy, fold
from codexlint.codex.rules.rule import Example, ExampleError, Rule

_PIECE = r"""(?sx)
    (?P<gap>[ \t\n]+) | (?P<plain>[^ \t\n'"\\]+) | '(?P<single>[^']*)'
    | "(?P<double>[^"\\]*(?:\\.[^"\\]*)*)" | \\(?P<escaped>.)
"""


def split_words(command: str) -> list[str] | None:
    """Split an example as Codex does, which is not as `shlex` does. None if a quote or backslash is left open."""
    words: list[list[str]] = []
    in_word, position, match = False, 0, re.compile(_PIECE).match
    while position < len(command):
        if not in_word and command[position] == "#":
            position = command.find("\n", position) + 1 or len(command)
            continue
        piece = match(command, position)
        if not piece:
            return None
        kind, position = piece.lastgroup or "", piece.end()
        if kind != "gap" and not in_word:
            words.append([])
        in_word = kind != "gap"
        if kind == "double":
            words[-1].append(re.sub(r'\\(?:\n|([$`"\\]))', r"\1", piece[kind]))
        elif in_word and piece[0] != "\\\n":
            words[-1].append(piece[kind])
    return ["".join(word) for word in words]


def failures(rule: Rule, examples: Iterable[Example], surroundings: Policy) -> Iterator[ExampleError]:
    """Each example is tried on its own rule alone."""
    policy = surroundings.with_rules(Matcher([rule]))
    for argv, must_match, span in examples:
        if bool(policy.matches(argv)) == must_match:
            continue
        if must_match:
            cause, advice = _why_unmatched(rule, argv, program_name(argv[0], policy.platform))
            yield ExampleError(span, f"this `match` example does not match its rule: {cause}", advice=advice)
        else:
            advice = "a pattern matches every command that starts with it; lengthen it, or drop the example"
            yield ExampleError(span, "this `not_match` example matches its rule", advice=advice)


def _why_unmatched(rule: Rule, argv: tuple[str, ...], program: str) -> tuple[str, str]:
    for number, (word, tokens) in enumerate(zip(argv, rule.pattern, strict=False), 1):
        spellings = [word, program] if number == 1 else [word]
        if not any(_accepts(tokens, spelling, rule.canonical) for spelling in spellings):
            return f"word {number} differs from the pattern", "a pattern matches the first words exactly and in order"
    if len(argv) < len(rule.pattern):
        return "it is shorter than the pattern", 'write each example as one whole command, such as "git push"'
    return "`host_executable` does not list its path", "list the path, or use the bare name"


def _accepts(tokens: tuple[str, ...], word: str, canonical: bool) -> bool:
    return fold(word) in map(fold, tokens) if canonical else word in tokens
