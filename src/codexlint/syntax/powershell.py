"""PowerShell text, read with the grammar that Codex uses on Windows. The results have the shapes of `shell`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Command, Obstacle, Part, Script, Word

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_PLAIN = {
    *("program", "statement_list", "empty_statement", "comment", "pipeline", "pipeline_chain", "pipeline_chain_tail"),
    *("command", "command_name", "command_elements", "command_argument_sep", "command_parameter", "generic_token"),
    *("string_literal", "verbatim_string_characters", "expandable_string_literal", "array_literal_expression"),
    *("integer_literal", "decimal_integer_literal", "unary_expression", "expression_with_unary_operator"),
}
_OBSTACLES = {
    "redirection": "a redirection",
    "variable": "a variable",
    "assignment_expression": "a variable assignment",
    "sub_expression": "a command substitution",
    "command_invokation_operator": "the call operator",
}
_ESCAPES = dict(zip("0abfnrtv", "\0\a\b\f\n\r\t\v", strict=True))
_SPECIAL = r"""\s$@'"(){}\[\];|&><,`"""
_SINGLE_QUOTED = r"'(?:[^']|'')*+'"
_LITERAL_WORD = rf"""{_SINGLE_QUOTED}|"(?:[^"$`]|`(?!e|u\{{).)*+"|(?:[^{_SPECIAL}]|`[^e])++"""
_OPTION_WITH_VALUE = rf"(?<![^\s|&;#><(){{}}])--[^{_SPECIAL}#=]++=[^{_SPECIAL}#]++(?![^\s|&;#><(){{}}])"
_COMMENT = r"(?<![^\s;])(?:#[^\r\n]*+|<#(?s:.*?)#>)"

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)"
_DOUBLE_QUOTED = rf'"(?:{_SUBSTITUTION}|[^"`]|`(?s:.)|"")*+"'
_ARGUMENT = rf"""(?:{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_SUBSTITUTION}|\$\{{[^}}]*+\}}|`.|[^\s'"(){{}};|&><,`])++"""
_GROUP = r"\([^()]*+\)"
_OPERAND = rf"(?!-)(?:{_ARGUMENT}|{_GROUP})"
_VARIABLE = r"\$\{([^}]*+)\}|\$(\w++(?::\w++)?)"
_MOVING = ("cd", "chdir", "sl", "set-location", "pushd", "push-location", "iex", "invoke-expression")


def script_of(argv: Sequence[str]) -> str | None:
    """The script of `pwsh -Command SCRIPT`, in the spellings that Codex tries to split."""
    if not argv or not re.search(r"(?i)(?:^|[\\/])(?:pwsh|powershell)(?:\.exe)?$", argv[0]):
        return None
    rest = list(argv[1:])
    while rest and rest[0].lower() in ("-nologo", "-noprofile"):
        del rest[0]
    return rest[1] if len(rest) > 1 and rest[0].lower() in ("-command", "-c") else None


def split_script(script: str) -> list[list[str]] | Obstacle:
    """The commands that Codex matches against rules, or what stops it."""
    if found := re.search("[\u2013-\u2015\u2018\u2019\u201c\u201d]", script):
        return Obstacle("a curly quote or a long dash", *found.span())
    root = _parse(re.sub(_OPTION_WITH_VALUE, lambda option: option[0].replace("=", " ", 1), script))
    if root is None or root.has_error:
        return Obstacle("text that does not parse", 0, len(script))
    place = _Places(script)
    nodes = list(_descendants(root))
    unknown = [node for node in nodes if node.type not in _PLAIN or re.match(r"(?i)#requires", _comment(node))]
    if unknown:
        node = next((node for node in unknown if node.type in _OBSTACLES), unknown[0])
        return Obstacle(_OBSTACLES.get(node.type, "PowerShell syntax beyond plain words"), *place.of(node))
    argvs, position = [], 0
    for start, end in (place.of(node) for node in nodes if node.type == "command"):
        if not _only_separates(script, position, start):
            return Obstacle("PowerShell syntax beyond plain words", position, start)
        argv = _literal_words(script, start, end)
        if isinstance(argv, Obstacle):
            return argv
        argvs.append(argv)
        position = end
    if not _only_separates(script, position, len(script)):
        return Obstacle("PowerShell syntax beyond plain words", position, len(script))
    return argvs or Obstacle("no command", 0, len(script))


@lru_cache(maxsize=512)
def read_script(script: str) -> Script:
    """Every command of a script, however deep, without its call operator.

    `$env:Name` is the variable `NAME`. PowerShell's own `$Name` is the variable `name`, which the environment does not
    set, except that `$HOME` and `$PWD` keep their capitals.
    """
    root = _parse(_simplified(script)) if len(script) <= MAX_SCRIPT_LENGTH else None
    if root is None:
        return Script((), frozenset(), is_valid=True)
    place = _Places(script)
    commands, assigned, moved = [], set[str](), False
    pending = [(root, True)]
    while pending:
        node, is_certain = pending.pop()
        if node.type == "command":
            words = tuple(_word(script[slice(*place.of(word))]) for word in _word_nodes(node))
            commands.append(Command(words, is_certain and not moved))
            moved = moved or (bool(words) and (words[0].text or "").lower() in _MOVING)
        elif node.type == "flow_control_statement":
            moved = True
        elif node.type in ("left_assignment_expression", "foreach_statement", "script_parameter"):
            assigned.update(
                map(_variable_name, re.finditer(_VARIABLE, script[slice(*place.of(node))].split(" in ")[0]))
            )
        children = reversed(node.named_children)
        pending += [(child, is_certain and _always_runs(node, child)) for child in children]
    return Script(tuple(commands), frozenset(assigned), not root.has_error)


def uncalled_program(script: str) -> str | None:
    """The quoted or computed path that a script starts with. Without `&` before it, PowerShell does not run it."""
    first = re.match(rf"\s*+(?=['\"$])({_ARGUMENT})[ \t]*+(?:$|[\w'\"$.~\\/%]|-(?!replace|split|join|f\b))", script)
    return first[1] if first and re.search(r"[\\/]", first[1]) and not re.match(r"[$\w:]+=", first[1]) else None


class _Places:
    """The grammar counts bytes, and we count characters."""

    def __init__(self, script: str) -> None:
        self._offsets = [at for at, character in enumerate(script) for _ in character.encode(errors="replace")]
        self._offsets.append(len(script))

    def of(self, node: Node) -> tuple[int, int]:
        return self._offsets[node.start_byte], self._offsets[node.end_byte]


@cache
def _parser() -> Parser:
    from tree_sitter import Language, Parser
    from tree_sitter_powershell import language

    return Parser(Language(language()))


def _parse(script: str) -> Node | None:
    return _parser().parse(script.encode(errors="replace")).root_node if len(script) <= MAX_SCRIPT_LENGTH else None


def _descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def _comment(node: Node) -> str:
    return (node.text or b"").decode(errors="replace") if node.type == "comment" else ""


def _only_separates(script: str, start: int, end: int) -> bool:
    """Whether the text before, between or after commands holds nothing that Codex would overlook."""
    blank = rf"(?:[\s;]|{_COMMENT})*+"
    is_between = start > 0 and end < len(script)
    joined = rf"|(?:[^\S\r\n]|{_COMMENT})*+(?:\|\|?|&&)\s*+" if is_between else ""
    return bool(re.compile(blank + joined).fullmatch(script, start, end))


def _literal_words(script: str, start: int, end: int) -> list[str] | Obstacle:
    words: list[str] = []
    for found in re.compile(rf"(?s)(?:{_LITERAL_WORD})(?![^\s#])|(?P<other>\S+)").finditer(script, start, end):
        written = found[0]
        if written.startswith("#"):
            break
        is_quoted = written.startswith(("'", '"'))
        word = written[1:-1] if is_quoted else written
        word = word.replace("''", "'") if written.startswith("'") else _unescaped(word)
        if found["other"] or (not words and word.lower() == "using"):
            return Obstacle("a word that is not plain text", *found.span())
        if not word:
            return Obstacle("an empty word", *found.span())
        if not is_quoted and re.match(r"(?s)-(?!-).*:|0.|[1-9][0-9]*+[^0-9]", word):
            return Obstacle("an unquoted word that PowerShell may convert", *found.span())
        words.append(word)
    return words


def _unescaped(text: str) -> str:
    return re.sub(r"(?s)`(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)


def _simplified(script: str) -> str:
    """Blot out the valid arguments that the grammar trips over, such as `$HOME/a` and `--a=b`, byte for byte."""

    def blotted(word: re.Match[str]) -> str:
        is_compound = re.match(r"""--|-\w+=|[^'"].*?[\\/'"]|\d+[^\d>]""", word[0]) and not re.match(
            r"#|@['\"]|[$\w:]+=|\$\(.*\)$", word[0]
        )
        return "x" * len(word[0].encode(errors="replace")) if is_compound else word[0]

    return re.sub(rf"{_COMMENT}|{_ARGUMENT}", blotted, script)


def _word_nodes(command: Node) -> list[Node]:
    elements = command.child_by_field_name("command_elements")
    arguments = elements.named_children if elements else []
    skipped = ("command_argument_sep", "redirection", "comment")
    return [*command.children_by_field_name("command_name"), *(node for node in arguments if node.type not in skipped)]


def _always_runs(parent: Node, child: Node) -> bool:
    if parent.type == "pipeline":
        operators = [node.children[0].type for node in parent.named_children if node.type == "pipeline_chain_tail"]
        return child == parent.children[0] and "||" not in operators
    return parent.type in ("program", "statement_list", "pipeline_chain")


def _word(written: str) -> Word:
    if joined := re.fullmatch(rf"(?i)\(\s*+Join-Path\s++({_OPERAND})\s++({_OPERAND})\s*+\)", written):
        return Word((*_word(joined[1]).parts, Part("text", "\\", quoted=True), *_word(joined[2]).parts), written)
    if re.fullmatch(_GROUP, written):
        return Word((Part("output", written[1:-1].strip(), quoted=True),), written)
    if not re.fullmatch(_ARGUMENT, written) or re.match(r"@|\$[\w:]+[.\[]", written):
        return Word((Part("unknown", written),), written)
    parts: list[Part] = []
    for piece in re.finditer(rf"""{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|(?:{_SUBSTITUTION}|`.|[^'"])+""", written):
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
            yield Part("text", _unescaped(piece[0]), quoted=True)
        elif inner := re.fullmatch(rf"\$\((?:{_VARIABLE})\)|{_VARIABLE}", piece[0]):
            yield Part("variable", _variable_name(inner), quoted=True)
        else:
            yield Part("output", piece[0][2:-1].strip(), quoted=True)


def _variable_name(variable: re.Match[str]) -> str:
    name = variable[variable.lastindex or 0].lower()
    return name.removeprefix("env:").upper() if name.startswith("env:") or name in ("home", "pwd") else name
