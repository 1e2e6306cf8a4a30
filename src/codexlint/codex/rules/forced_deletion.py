"""Codex's one built-in check for danger, which it uses when no rule matches."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from codexlint.codex.platform import Platform
from codexlint.codex.rules.scripts import posix_script_of
from codexlint.syntax.shell import Word, read_script

_MAX_WRAPPERS = 8
_DELETING = {"remove-item", "ri", "rm", "del", "erase", "rd", "rmdir"}


def is_forced_deletion(argv: Sequence[str], platform: Platform) -> bool:
    return _is_forced_remove_item(argv) if platform is Platform.WINDOWS else is_forced_rm(argv)


def is_forced_rm(argv: Sequence[str], *, when_too_deep: bool = False, depth: int = 0) -> bool:
    """`when_too_deep` is the answer for a command behind more wrappers than Codex follows."""
    if depth > _MAX_WRAPPERS:
        return when_too_deep
    if not argv:
        return False
    program, rest = argv[0].rpartition("/")[2], list(argv[1:])
    if program == "rm":
        options = rest[: rest.index("--")] if "--" in rest else rest
        return any(word == "--force" or re.match(r"-(?!-).*f", word) for word in options)
    return any(is_forced_rm(inner, when_too_deep=when_too_deep, depth=depth + 1) for inner in _wrapped(program, rest))


def _is_forced_remove_item(words: Sequence[str]) -> bool:
    """Whether one command names `Remove-Item`, or an alias, and `-Force` in full. Codex reads words, not syntax."""
    text = "\0".join(word.strip("'").strip('"') for word in words).lower()
    for command in re.split(r"[;|&\n\r\t]", text):
        atoms = [atom.strip() for atom in re.split(r"[\0{}()\[\],]", command)]
        if not _DELETING.isdisjoint(atoms) and any(atom.partition(":")[0] == "-force" for atom in atoms):
            return True
    return False


def _wrapped(program: str, rest: list[str]) -> Iterator[list[str]]:
    if program == "sudo":
        yield rest
    elif program == "env":
        yield _after_dashes(list(dropwhile(re.compile(r"(?:-i|--ignore-environment)\Z|[^-=][^=]*=").match, rest)))
    elif program == "trap":
        yield from (["sh", "-c", action] for action in _after_dashes(rest)[:1] if not action.startswith("-"))
    elif (text := posix_script_of([program, *rest])) and (script := read_script(text)).is_valid:
        literal = (command.words for command in script.commands if command.words and _is_literal(command.words[0]))
        yield from ([word.text or "" for word in words if _is_literal(word)] for words in literal)


def _after_dashes(words: list[str]) -> list[str]:
    return words[1:] if words[:1] == ["--"] else words


def _is_literal(word: Word) -> bool:
    """Codex leaves out the words that the shell would change."""
    is_quoted = all(part.quoted for part in word.parts)
    return word.text is not None and (is_quoted or not re.search(r"[\\~^#]|^=", word.written))
