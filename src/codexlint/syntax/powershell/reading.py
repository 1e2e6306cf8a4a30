"""What a script would run, as far as its text tells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from codexlint.syntax.powershell.grammar import COMMENT, SINGLE_QUOTED, Tree, unescaped
from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Command, Part, Script, Word

if TYPE_CHECKING:
    from tree_sitter import Node

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)"
_DOUBLE_QUOTED = rf'"(?:{_SUBSTITUTION}|[^"`]|`(?s:.)|"")*+"'
_ARGUMENT = rf"""(?:{SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_SUBSTITUTION}|\$\{{[^{{}}]*+\}}|`.|[^\s'"(){{}};|&><,`])++"""
_GROUP = r"\([^()]*+\)"
_OPERAND = rf"(?!-)(?:{_ARGUMENT}|{_GROUP})"
_VARIABLE = r"\$\{([^{}]*+)\}|\$(\w++(?::\w++)?)"
_PATH_START = rf"""['"]?(?:{_VARIABLE}|{_SUBSTITUTION}|[\w.~:%-]*+)[\\/]"""
_NO_OPERATOR_FOLLOWS = r"""[ \t]*+(?:$|[\w'"$.~\\/%]|-(?!replace|split|join|f\b))"""
# Valid arguments that the grammar trips over: `--a=b`, `$HOME/a`, `a"b c"` and `7z`.
_COMPOUND_WORD = r"""--|-\w+=|[^'"].*?[\\/'"]|\d+[^\d>]"""
_NOT_A_WORD = r"""#|@['"]|[$\w:]+=|\$\(.*\)$"""
_MOVING = ("cd", "chdir", "sl", "set-location", "pushd", "push-location", "iex", "invoke-expression")


@lru_cache(maxsize=512)
def read_script(script: str) -> Script:
    """Every command of a script, however deep, without its call operator.

    `$env:Name` is the variable `NAME`. PowerShell's own `$Name` is the variable `name`, which the environment does not
    set, except that `$HOME` and `$PWD` keep their capitals.
    """
    if len(script) > MAX_SCRIPT_LENGTH:
        return Script((), frozenset(), is_valid=True)
    tree = Tree(script, re.sub(rf"{COMMENT}|{_ARGUMENT}", _blotted, script))
    commands, assigned, moved = [], set[str](), False
    pending = [(tree.root, True)]
    while pending:
        node, is_certain = pending.pop()
        if node.type == "command":
            words = tuple(_word(tree.text(word)) for word in _word_nodes(node))
            commands.append(Command(words, is_certain and not moved))
            moved = moved or (bool(words) and (words[0].text or "").lower() in _MOVING)
        elif node.type == "flow_control_statement":
            moved = True
        elif node.type in ("left_assignment_expression", "foreach_statement", "script_parameter"):
            targets = tree.text(node).partition(" in ")[0]
            assigned.update(map(_variable_name, re.finditer(_VARIABLE, targets)))
        children, sure = node.named_children, _sure_to_run(node) if is_certain else 0
        pending += reversed([(child, index < sure) for index, child in enumerate(children)])
    return Script(tuple(commands), frozenset(assigned), not tree.root.has_error)


def uncalled_program(script: str) -> str | None:
    """The quoted or computed path that a script starts with. Without `&` before it, PowerShell does not run it."""
    first = re.match(rf"""\s*+(?=['"$])(?={_PATH_START})(?P<path>{_ARGUMENT}){_NO_OPERATOR_FOLLOWS}""", script)
    return first["path"] if first else None


def _blotted(word: re.Match[str]) -> str:
    is_compound = re.match(_COMPOUND_WORD, word[0]) and not re.match(_NOT_A_WORD, word[0])
    return "x" * len(word[0].encode(errors="replace")) if is_compound else word[0]


def _sure_to_run(node: Node) -> int:
    """How many of a node's first children run whenever it does, with nothing to catch their failure."""
    if node.type == "pipeline":
        return 0 if any(child.text == b"||" for child in node.named_children) else 1
    return node.named_child_count if node.type in ("program", "statement_list", "pipeline_chain") else 0


def _word_nodes(command: Node) -> list[Node]:
    elements = command.child_by_field_name("command_elements")
    arguments = elements.named_children if elements else []
    skipped = ("command_argument_sep", "redirection", "comment")
    return [*command.children_by_field_name("command_name"), *(node for node in arguments if node.type not in skipped)]


def _word(written: str) -> Word:
    if joined := re.fullmatch(rf"(?i)\(\s*+Join-Path\s++({_OPERAND})\s++({_OPERAND})\s*+\)", written):
        return Word((*_word(joined[1]).parts, Part("text", "\\", quoted=True), *_word(joined[2]).parts), written)
    if re.fullmatch(_GROUP, written):
        return Word((Part("output", written[1:-1].strip(), quoted=True),), written)
    if not re.fullmatch(_ARGUMENT, written) or re.match(r"@|\$[\w:]+[.\[]", written):
        return Word((Part("unknown", written),), written)
    parts: list[Part] = []
    for piece in re.finditer(rf"""{SINGLE_QUOTED}|{_DOUBLE_QUOTED}|(?:{_SUBSTITUTION}|`.|[^'"])+""", written):
        if piece[0].startswith("'"):
            parts.append(Part("text", piece[0][1:-1].replace("''", "'"), quoted=True))
        else:
            parts += _parts(piece[0][1:-1].replace('""', '"') if piece[0].startswith('"') else piece[0])
    if parts and parts[0].kind == "text" and re.match(r"~([\\/]|$)", written):
        parts[:1] = [Part("tilde", "~"), Part("text", parts[0].text[1:])]
    return Word(tuple(parts), written)


def _parts(text: str) -> Iterator[Part]:
    """Every part counts as quoted: PowerShell never splits a value at its spaces."""
    for piece in re.finditer(rf"(?s){_VARIABLE}|(?P<output>{_SUBSTITUTION})|(?P<text>(?:`.|[^$])+|\$)", text):
        if piece["text"]:
            yield Part("text", unescaped(piece[0]), quoted=True)
        elif inner := re.fullmatch(rf"\$\((?:{_VARIABLE})\)|{_VARIABLE}", piece[0]):
            yield Part("variable", _variable_name(inner), quoted=True)
        else:
            yield Part("output", piece[0][2:-1].strip(), quoted=True)


def _variable_name(variable: re.Match[str]) -> str:
    name = variable[variable.lastindex or 0].lower()
    return name.removeprefix("env:").upper() if name.startswith("env:") or name in ("home", "pwd") else name
