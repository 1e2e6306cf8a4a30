"""Shell text, read with the grammar that Codex uses."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SCRIPT_LENGTH = 20_000
"""Longer text is not parsed: the parser's recovery from errors is far from linear."""
_MOST_CONSTANTS = 50
_LONGEST_SPELT_OUT = 500  # characters of a word, which could otherwise double with each assignment
_MAY_ASSIGN = r"(?<![\w${])\w+|(?<=\{)\w+(?=:?=)"  # a name without its `$`, as in `read NAME`, or `${NAME:=x}`
_CHANGE_THE_SHELL = ("cd", "pushd", "source", ".", "eval")

_PLAIN = {
    *("program", "list", "pipeline", "command", "command_name", "word", "number", "concatenation"),
    *("string", "string_content", "raw_string", "&&", "||", ";", "|", '"', "'"),
}
_PASS_OUTPUT_ON = {
    *("program", "list", "compound_statement", "subshell", "if_statement", "elif_clause", "else_clause"),
    *("case_statement", "case_item"),
}
_OBSTACLES = {
    "file_redirect": "a redirection",
    "herestring_redirect": "a redirection",
    "heredoc_redirect": "a here-document",
    "simple_expansion": "a variable",
    "expansion": "a variable",
    "variable_assignment": "a variable assignment",
    "command_substitution": "a command substitution",
    "comment": "a comment",
    "&": "a background job",
    "|&": "a redirection",
}


class Obstacle(NamedTuple):
    """What keeps Codex from splitting a script. Offsets are in characters."""

    what: str
    start: int
    end: int


class Part(NamedTuple):
    kind: Literal["text", "tilde", "variable", "output", "unknown"]
    text: str  # the text itself, a variable's name, or the command whose output is taken
    quoted: bool = False


class Word(NamedTuple):
    parts: tuple[Part, ...]
    written: str

    @property
    def text(self) -> str | None:
        """The word's value, if it is the same in every environment."""
        return "".join(part.text for part in self.parts) if all(part.kind == "text" for part in self.parts) else None


class Command(NamedTuple):
    words: tuple[Word, ...]
    is_certain: bool  # nothing decides whether it runs, changes its folder first, or catches its failure
    constants: Mapping[str, Word] = {}  # the variables whose value the script has surely set by then

    def with_constants(self) -> Command:
        """With each of those variables spelt out."""
        return self._replace(words=tuple(_spelt_out(word, self.constants) for word in self.words))


class Script(NamedTuple):
    commands: tuple[Command, ...]
    assigned: frozenset[str]  # the variables that it sets itself
    is_valid: bool


class Statement(NamedTuple):
    words: tuple[Word, ...]
    here_document: str | None
    line: int
    following: str  # the text of the next statement in its block


def split_script(script: str, *, strict: bool, heredocs: bool) -> list[list[str]] | Obstacle:
    """The commands that Codex matches against rules, or what stops it. The flags are the release's behaviours."""
    root = _parse(script)
    if root is None or root.has_error:
        return Obstacle("text that does not parse", 0, len(script))
    commands = [node for node in _descendants(root) if node.type == "command"]
    is_lone_heredoc = heredocs and len(commands) == 1 and _redirections(root) == {"heredoc_redirect"}
    for node in _descendants(commands[0] if is_lone_heredoc else root):
        if what := _obstacle(node, strict):
            start = len(script.encode(errors="replace")[: node.start_byte].decode())
            return Obstacle(what, start, start + len(_text(node)))
    argvs = [[_unquoted(word) for word in command.named_children] for command in commands]
    return argvs or Obstacle("no command", 0, len(script))


@lru_cache(maxsize=512)
def read_script(script: str) -> Script:
    """Every simple command of a script, however deep."""
    root = _parse(script)
    if root is None:
        return Script((), frozenset(), is_valid=True)
    assigned = frozenset(_text(node) for node in _descendants(root) if _is_assigned_name(node))
    namings = Counter(re.findall(_MAY_ASSIGN, script))
    constants: dict[str, Word] = {}
    commands, moved, pending = [], False, [(root, True)]
    while pending:
        node, is_certain = pending.pop()
        if node.type == "command":
            words = _words(node)
            commands.append(Command(words, is_certain and not moved, constants))
            program = words[0].text if words else None
            moved = moved or program in (*_CHANGE_THE_SHELL, "exit")
            if program in _CHANGE_THE_SHELL:  # a saved `$PWD` is no longer the folder, and any variable may be new
                constants = {}
        elif node.type == "variable_assignment" and _is_always_reached(node) and len(constants) < _MOST_CONSTANTS:
            name, sign, *value = node.children
            if namings[_text(name)] == 1 and sign.type == "=" and value:
                constants = {**constants, _text(name): _spelt_out(_word(value[0]), constants)}
        pending += [(child, is_certain and _always_runs(node, child)) for child in reversed(node.named_children)]
    return Script(tuple(commands), assigned, not root.has_error)


def _is_assigned_name(node: Node) -> bool:
    return node.type == "variable_name" and node.parent is not None and "expansion" not in node.parent.type


def _is_always_reached(node: Node) -> bool:
    """In the script's own shell: a pipe or brackets would keep an assignment to themselves."""
    while (parent := node.parent) and parent.type != "program":
        if parent.type != "declaration_command" and (parent.type != "list" or node != parent.children[0]):
            return False
        node = parent
    return True


def _spelt_out(word: Word, constants: Mapping[str, Word]) -> Word:
    parts: list[Part] = []
    for part in word.parts:
        value = constants.get(part.text) if part.kind == "variable" else None
        is_split = value and not part.quoted and any(one.kind == "text" and " " in one.text for one in value.parts)
        parts += [one._replace(quoted=part.quoted) for one in value.parts] if value and not is_split else [part]
        if value and sum(len(one.text) + 1 for one in parts) > _LONGEST_SPELT_OUT:
            return word
    return word._replace(parts=tuple(parts))


def unredirected_statements(script: str) -> Iterator[Statement]:
    """The commands whose stdout is the script's own. Those in a function are left out: its caller may redirect it."""
    root = _parse(script)
    pending = [root] if root and not root.has_error else []
    while pending:
        node = pending.pop()
        if node.type in _PASS_OUTPUT_ON:
            pending += reversed(node.named_children)
            continue
        command, body = (node, None) if node.type == "command" else _with_here_document(node)
        if command and not command.children_by_field_name("redirect"):
            following = _text(node.next_named_sibling) if node.next_named_sibling else ""
            yield Statement(_words(command), body, node.start_point[0] + 1, following)


def _with_here_document(node: Node) -> tuple[Node | None, str | None]:
    """The command and the text of `COMMAND <<END`, if it has no pipe or other redirection."""
    if [child.type for child in node.named_children] == ["command", "heredoc_redirect"]:
        command, redirect = node.named_children
        if [child.type for child in redirect.named_children] == ["heredoc_start", "heredoc_body", "heredoc_end"]:
            return command, _text(redirect.named_children[1])
    return None, None


def _words(command: Node) -> tuple[Word, ...]:
    return tuple(map(_word, (*command.children_by_field_name("name"), *command.children_by_field_name("argument"))))


@cache
def _parser() -> Parser:
    from tree_sitter import Language, Parser
    from tree_sitter_bash import language

    return Parser(Language(language()))


def _parse(script: str) -> Node | None:
    return _parser().parse(script.encode(errors="replace")).root_node if len(script) <= MAX_SCRIPT_LENGTH else None


def _descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _redirections(root: Node) -> set[str]:
    return {node.type for node in _descendants(root) if node.type.endswith("_redirect")}


def _obstacle(node: Node, strict: bool) -> str | None:
    if node.type == "redirected_statement" or not node.type.strip():
        return None  # a line break, or a statement whose redirection is the better place to point at
    if node.type not in _PLAIN:
        return _OBSTACLES.get(node.type, "shell syntax beyond plain words")
    if node.type == "command_name" and node.children[0].type != "word":
        return "a quoted program name"
    if strict and node.type in ("word", "number") and re.search(r"[*?\[\]{}~^#\\]|^=", _text(node)):
        return "an unquoted word that the shell may expand"
    if strict and node.type == "string" and re.search(r'\\["\\$`\n]', _text(node)[1:-1]):
        return "an escape inside double quotes"
    return None


def _unquoted(node: Node) -> str:
    if node.type == "concatenation":
        return "".join(map(_unquoted, node.named_children))
    return _text(node)[1:-1] if node.type in ("string", "raw_string") else _text(node)


def _always_runs(parent: Node, child: Node) -> bool:
    if parent.type == "list":
        return parent.children[1].type == "&&" and child == parent.children[0]
    return parent.type in ("program", "pipeline", "redirected_statement")


def _word(node: Node) -> Word:
    parts = list(_parts(node.children[0] if node.type == "command_name" else node, quoted=False))
    if parts and parts[0].kind == "text" and re.match(r"~(/|$)", _text(node)):
        parts[:1] = [Part("tilde", "~"), Part("text", parts[0].text[1:])]
    return Word(tuple(parts), _text(node))


def _parts(node: Node, *, quoted: bool) -> Iterator[Part]:
    written = _text(node)
    if node.type in ("string", "concatenation"):
        for child in node.children:
            if child.type != '"':
                yield from _parts(child, quoted=quoted or node.type == "string")
    elif node.type == "raw_string":
        yield Part("text", written[1:-1], quoted=True)
    elif node.type == "string_content":
        yield Part("text", re.sub(r'\\(["\\$`])', r"\1", written), quoted=True)
    elif node.type in ("word", "number") and not re.search(r"[*?\[{]", written):
        yield Part("text", re.sub(r"\\(.)", r"\1", written))
    elif variable := re.fullmatch(r"\$(\w+)|\$\{(\w+)\}", written):
        yield Part("variable", variable[1] or variable[2], quoted)
    elif node.type == "command_substitution":
        yield Part("output", written.removeprefix("$(").removesuffix(")").strip("` "), quoted)
    else:
        yield Part("unknown", written, quoted)
