"""The commands that are worth trying on two sets of rules.

A longer command only ever matches more rules, so one of its shortest commands shows what difference a rule makes.
"""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codexlint.codex.platform import Platform, program_name
from codexlint.codex.rules.index import Numbers, RuleIndex
from codexlint.codex.rules.notation import Pattern, common_command
from codexlint.codex.rules.rule import HostExecutable, Rule
from codexlint.syntax.placeholders import homes, template_path

Command = tuple[str, ...]

_MAX_STEPS = 20_000  # for one rule
_USUAL_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin")


class Selection(NamedTuple):
    """Some of a file's rules."""

    rules: RuleIndex
    among: Numbers


def has_placeholder(word: str) -> bool:
    return any(home.is_template for home in homes(word)) or template_path(word) is not None


def commands_past(rule: Rule, rivals: Sequence[Selection]) -> Iterator[Command | None]:
    """A rule's shortest commands that no rival matches, ending with None if there are too many to try.

    Two ways through the alternatives are the same from there on if they leave the same rivals in play.
    """
    steps = 0
    for program in _spellings(rule.pattern[0], rule):
        ways: dict[tuple[Selection, ...], Command] = {tuple(rivals): ()}
        for position, tokens in enumerate(rule.pattern):
            words = _spellings(tokens, rule) if position else [program]
            steps += len(ways) * len(words)
            if steps > _MAX_STEPS:
                yield None
                return
            earlier, ways = ways, {}
            for in_play, start in earlier.items():
                for word in words:
                    if (left := _still_in_play(in_play, position, word)) is not None:
                        ways.setdefault(left, (*start, word))
        yield from ways.values()


def _still_in_play(rivals: Sequence[Selection], position: int, word: str) -> tuple[Selection, ...] | None:
    """The rivals that accept one more word, or None if one of them matches with it."""
    left = []
    for rules, among in rivals:
        if accepting := rules.accepting(among, position, word):
            if rules.ending(accepting, position):
                return None
            left.append(Selection(rules, accepting))
    return tuple(left)


def commands_by_path(rule: Rule, others: Sequence[Selection], platform: Platform) -> Iterator[Command]:
    """A rule for a program's path keeps the rules for its bare name from being tried."""
    for token in rule.pattern[0]:
        if (name := program_name(token, platform)) != token:
            for other in _overlapping(others, ((name,), *rule.pattern[1:])):
                yield token, *common_command(rule.pattern[1:], other.pattern[1:])


def executable_commands(
    name: str, before: HostExecutable | None, after: HostExecutable | None, rules: Sequence[Selection]
) -> Iterator[Command]:
    """For each path that an entry gains or loses, a command for each rule of the program."""
    usual = [f"{folder}/{name}" for folder in _USUAL_FOLDERS]
    old, new = (set(entry.paths if entry else [*usual, f"./{name}"]) for entry in (before, after))
    paths = sorted(old ^ new, key=lambda path: (path != usual[0], path not in usual, path))
    for rule in _overlapping(rules, ((name,),)):
        yield from ((path, *common_command((), rule.pattern[1:])) for path in paths)


def scripts_for(argv: Command) -> Iterator[tuple[str, Command]]:
    """Everyday scripts that start with a command, each with its words."""
    for ending in ("HEAD~1" if argv[0] == "git" else "~/example", "*"):
        yield f"{shlex.join(argv)} {ending}", (*argv, ending)
    yield f"{shlex.join(argv)} <<EOF\nexample\nEOF", (*argv, "<<EOF")


def _overlapping(selections: Sequence[Selection], pattern: Pattern) -> Iterator[Rule]:
    return (rule for rules, among in selections for rule in rules.overlapping(pattern, among))


def _spellings(tokens: tuple[str, ...], rule: Rule) -> Sequence[str]:
    return [*tokens, *(token.swapcase() for token in tokens if token.isascii())] if rule.canonical else tokens
