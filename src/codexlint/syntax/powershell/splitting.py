"""From a script to the commands that Codex matches against rules. It splits only what is plain text throughout."""

import re
from collections.abc import Sequence

from codexlint.syntax.powershell.grammar import COMMENT, SINGLE_QUOTED, Tree, unescaped
from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Obstacle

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
_OTHER_SYNTAX = "PowerShell syntax beyond plain words"
_SPECIAL = r"""\s$@'"(){}\[\];|&><,`"""
_LITERAL_WORD = rf"""{SINGLE_QUOTED}|"(?:[^"$`]|`(?!e|u\{{).)*+"|(?:[^{_SPECIAL}]|`[^e])++"""
# The grammar lacks `--name=value`, so Codex hides the `=` from it.
_OPTION_WITH_VALUE = rf"(?<![^\s|&;#><(){{}}])--[^{_SPECIAL}#=]++=[^{_SPECIAL}#]++(?![^\s|&;#><(){{}}])"
_CONVERTED = r"(?s)-(?!-).*:|0.|[1-9][0-9]*+[^0-9]"  # `-Name:value`, and what may be a number in another spelling


def script_of(argv: Sequence[str]) -> str | None:
    """The script of `pwsh -Command SCRIPT`, in the spellings that Codex tries to split."""
    if not argv or not re.search(r"(?i)(?:^|[\\/])(?:pwsh|powershell)(?:\.exe)?$", argv[0]):
        return None
    rest = list(argv[1:])
    while rest and rest[0].lower() in ("-nologo", "-noprofile"):
        del rest[0]
    return rest[1] if len(rest) > 1 and rest[0].lower() in ("-command", "-c") else None


def split_script(script: str) -> list[list[str]] | Obstacle:
    """The commands, or what stops Codex from splitting the script."""
    if found := re.search("[\u2013-\u2015\u2018\u2019\u201c\u201d]", script):
        return Obstacle("a curly quote or a long dash", *found.span())
    if len(script) > MAX_SCRIPT_LENGTH:
        return Obstacle("more text than codexlint parses", 0, len(script))
    tree = Tree(script, re.sub(_OPTION_WITH_VALUE, lambda option: option[0].replace("=", " ", 1), script))
    if obstacle := _beyond_plain_words(tree):
        return obstacle
    argvs, position = [], 0
    for start, end in (tree.place(node) for node in tree.nodes() if node.type == "command"):
        if not _only_separates(script, position, start):
            return Obstacle(_OTHER_SYNTAX, position, start)
        argv = _literal_words(script, start, end)
        if isinstance(argv, Obstacle):
            return argv
        argvs.append(argv)
        position = end
    if not _only_separates(script, position, len(script)):
        return Obstacle(_OTHER_SYNTAX, position, len(script))
    return argvs or Obstacle("no command", 0, len(script))


def _beyond_plain_words(tree: Tree) -> Obstacle | None:
    if tree.root.has_error:
        return Obstacle("text that does not parse", *tree.place(tree.root))
    others = [
        node
        for node in tree.nodes()
        if node.type not in _PLAIN or (node.type == "comment" and tree.text(node).lower().startswith("#requires"))
    ]
    if not others:
        return None
    node = next((node for node in others if node.type in _OBSTACLES), others[0])
    return Obstacle(_OBSTACLES.get(node.type, _OTHER_SYNTAX), *tree.place(node))


def _only_separates(script: str, start: int, end: int) -> bool:
    """Whether the text before, between or after commands holds nothing that Codex would overlook."""
    blank = rf"(?:[\s;]|{COMMENT})*+"
    is_between = start > 0 and end < len(script)
    joined = rf"|(?:[^\S\r\n]|{COMMENT})*+(?:\|\|?|&&)\s*+" if is_between else ""
    return bool(re.compile(blank + joined).fullmatch(script, start, end))


def _literal_words(script: str, start: int, end: int) -> list[str] | Obstacle:
    words: list[str] = []
    for found in re.compile(rf"(?s)(?:{_LITERAL_WORD})(?![^\s#])|(?P<other>\S+)").finditer(script, start, end):
        written = found[0]
        if written.startswith("#"):
            break
        is_quoted = written.startswith(("'", '"'))
        word = written[1:-1] if is_quoted else written
        word = word.replace("''", "'") if written.startswith("'") else unescaped(word)
        if found["other"] or (not words and word.lower() == "using"):
            return Obstacle("a word that is not plain text", *found.span())
        if not word:
            return Obstacle("an empty word", *found.span())
        if not is_quoted and re.match(_CONVERTED, word):
            return Obstacle("an unquoted word that PowerShell may convert", *found.span())
        words.append(word)
    return words
