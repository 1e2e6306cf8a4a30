"""The commands that are worth trying on two sets of rules.

A longer command only ever matches more rules, so one of its shortest commands shows what difference a rule makes.
"""

import shlex
from collections.abc import Iterator, Sequence

from codexlint.codex.platform import Platform, program_name
from codexlint.codex.rules.index import Numbers, RuleIndex
from codexlint.codex.rules.notation import Pattern, common_command
from codexlint.codex.rules.rule import HostExecutable, Rule
from codexlint.syntax.placeholders import homes, template_path

Command = tuple[str, ...]

_MAX_STEPS = 20_000  # for one rule
_USUAL_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin")


def all_spellings(rule: Rule, platform: Platform) -> Pattern:
    """A pattern that overlaps every rule which has a say in this one's commands."""
    programs, *rest = (tuple(_spellings(tokens, rule)) for tokens in rule.pattern)
    return (*programs, *(program_name(token, platform) for token in programs)), *rest


def has_placeholder(word: str) -> bool:
    return any(home.is_template for home in homes(word)) or template_path(word) is not None


def commands_past(rule: Rule, rivals: Sequence[RuleIndex]) -> Iterator[Command | None]:
    """A rule's shortest commands that no rival matches, ending with None if there are too many to try.

    Two ways through the alternatives are the same from there on if they leave the same rivals in play.
    """
    steps = 0
    for program in _spellings(rule.pattern[0], rule):
        ways: dict[tuple[Numbers, ...], Command] = {tuple(index.all for index in rivals): ()}
        for position, tokens in enumerate(rule.pattern):
            words = _spellings(tokens, rule) if position else [program]
            steps += len(ways) * len(words)
            if steps > _MAX_STEPS:
                yield None
                return
            earlier, ways = ways, {}
            for among, start in earlier.items():
                for word in words:
                    left = tuple(
                        index.accepting(some, position, word) for index, some in zip(rivals, among, strict=True)
                    )
                    if not any(index.ending(some, position) for index, some in zip(rivals, left, strict=True)):
                        ways.setdefault(left, (*start, word))
        yield from ways.values()


def commands_by_path(rule: Rule, others: RuleIndex, platform: Platform) -> Iterator[Command]:
    """A rule for a program's path keeps the rules for its bare name from being tried."""
    for token in rule.pattern[0]:
        if (name := program_name(token, platform)) != token:
            for other in others.overlapping(((name,), *rule.pattern[1:])):
                yield token, *common_command(rule.pattern[1:], other.pattern[1:])


def executable_commands(
    name: str, before: HostExecutable | None, after: HostExecutable | None, rules: RuleIndex
) -> Iterator[Command]:
    """For each path that an entry gains or loses, a command for each rule of the program."""
    usual = [f"{folder}/{name}" for folder in _USUAL_FOLDERS]
    old, new = (set(entry.paths if entry else [*usual, f"./{name}"]) for entry in (before, after))
    paths = sorted(old ^ new, key=lambda path: (path != usual[0], path not in usual, path))
    for rule in rules.overlapping(((name,),)):
        yield from ((path, *common_command((), rule.pattern[1:])) for path in paths)


def scripts_for(argv: Command) -> Iterator[tuple[str, Command]]:
    """Everyday scripts that start with a command, each with its words."""
    for ending in ("HEAD~1" if argv[0] == "git" else "~/example", "*"):
        yield f"{shlex.join(argv)} {ending}", (*argv, ending)
    yield f"{shlex.join(argv)} <<EOF\nexample\nEOF", (*argv, "<<EOF")


def _spellings(tokens: tuple[str, ...], rule: Rule) -> Sequence[str]:
    return [*tokens, *(token.swapcase() for token in tokens if token.isascii())] if rule.canonical else tokens
