"""What a shell, Python or JavaScript script prints on stdout, where its text shows that."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from codexlint.codex.hooks.output import json_object
from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Statement, Word, unredirected_statements

UNKNOWN = "\ufffd"
"""Stands for what is known only when the script runs."""

_EXIT = r"(?:sys\.)?exit[ (](\d{1,3})\)?$"
_EXPANSION = r"\$(?:\w+|\{[^{}]*\}|\([^()]*\))"
_STRINGIFIES = r"(?:console\.log|process\.stdout\.write)\(\s*JSON\.stringify\(\s*"
_OPENS_OBJECT = rf"(?m)^[ \t]*(?:{_STRINGIFIES}|(?:const|let|var) +(?P<name>\w+) *= *)(?=\{{)"
_PRINTS_VARIABLE = rf"\s*+;?\s*+{_STRINGIFIES}(?P<name>\w+)(?=\s*[,)])"
_JAVASCRIPT_EXIT = r"\s*\)[^\n]{0,12}?\)\s*;?\s*(?:return +)?(?:process\.)?exit\((\d{1,3})\)"
_LITERAL_TOKEN = r"""\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|[\w$]+|\S)"""
_LONGEST_LITERAL = 200  # tokens


class Printed(NamedTuple):
    text: str
    line: int
    exit_code: int  # 0 unless the next statement says otherwise


def printed_texts(text: str, path: str | None) -> list[Printed]:
    """`path` is None for a command line."""
    match language_of(text, path):
        case "shell":
            return list(_in_shell(text))
        case "javascript":
            return list(_in_javascript(text))
        case "python":
            return sorted(_in_python(text), key=lambda one: one.line)
    return []


def language_of(text: str, path: str | None) -> Literal["shell", "javascript", "python"] | None:
    """None for a script that is not read."""
    if len(text) > MAX_SCRIPT_LENGTH:
        return None
    if path is None or path.endswith(".sh") or re.match(r"#!.*\b(?:ba|z|da)?sh\b", text):
        return "shell"
    if re.search(r"\.[cm]?[jt]s$", path) or re.match(r"#!.*\b(?:node|bun)\b", text):
        return "javascript"
    return "python" if path.endswith(".py") or re.match(r"#!.*python", text) else None


def _exit_code(statement: str) -> int:
    found = re.match(_EXIT, statement)
    return int(found[1]) if found else 0


def _in_shell(script: str) -> Iterator[Printed]:
    if re.search(r"\bexec +(?:\d?[<>]\S* +)*[1&]?>", script):
        return
    for statement in unredirected_statements(script):
        if text := _output_of(statement):
            yield Printed(text, statement.line, _exit_code(statement.following))


def _output_of(statement: Statement) -> str | None:
    match [_value(word) for word in statement.words]:
        case ["cat"] if statement.here_document:
            return re.sub(_EXPANSION, UNKNOWN, statement.here_document)
        case ["echo", "-e" | "-en" | "-ne", *words]:
            return " ".join(words).removesuffix("\\n")
        case ["echo", "-n", *words] | ["echo", *words] | ["printf", "%s" | "%s\\n", *words]:
            return " ".join(words)
        case ["jq", *options, program] if program.startswith("{") and not {"-n", "-cn", "-nc"}.isdisjoint(options):
            found = _object_literal(program, 0)
            return found[0] if found and not program[found[1] :].strip() else None
        case ["printf", template, *_] if not template.startswith("-"):
            return re.sub("%[sbd]", UNKNOWN, template.removesuffix("\\n"))
    return None


def _value(word: Word) -> str:
    return "".join(part.text if part.kind == "text" else UNKNOWN for part in word.parts)


def _in_javascript(script: str) -> Iterator[Printed]:
    for start in re.finditer(_OPENS_OBJECT, script):
        if (found := _object_literal(script, start.end())) is None:
            continue
        text, end = found
        if start["name"]:
            printing = re.compile(_PRINTS_VARIABLE).match(script, end)
            if printing is None or printing["name"] != start["name"]:
                continue
            end = printing.end()
        exits = re.compile(_JAVASCRIPT_EXIT).match(script, end)
        yield Printed(text, script.count("\n", 0, start.start()) + 1, int(exits[1]) if exits else 0)


def _object_literal(text: str, start: int) -> tuple[str, int] | None:
    """JavaScript's or jq's `{...}` as JSON, and where it ends. None unless each value is one token or an object."""
    parts: list[str] = []
    depth = 0
    for token in islice(re.compile(_LITERAL_TOKEN).finditer(text, start), _LONGEST_LITERAL):
        word, before = token[1], "".join(parts[-1:])
        if word == "}" and before == ",":
            parts.pop()
        if word in ("{", "}", ",", ":"):
            parts.append(word)
        elif before == ":" and word not in ("true", "false", "null"):
            is_plain = word[0] in "\"'`" and not re.search(r"\$\{|\\", word)
            parts.append(json.dumps(word[1:-1] if is_plain else UNKNOWN, ensure_ascii=False))
        else:
            parts.append(word if before == ":" else json.dumps(word.strip("\"'")))
        depth += (word == "{") - (word == "}")
        if depth == 0:
            return (literal, token.end()) if json_object(literal := "".join(parts)) is not None else None
    return None


def parse_python(script: str) -> ast.Module:
    """Empty for what does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(script)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _in_python(script: str) -> Iterator[Printed]:
    tree = parse_python(script)
    with suppress(ValueError, RecursionError):
        blocks = (getattr(node, name, None) for node in ast.walk(tree) for name in ("body", "orelse"))
        for block in (block for block in blocks if isinstance(block, list)):
            padded = [ast.Pass(), *block, ast.Pass()]
            for previous, statement, following in zip(padded, block, padded[2:], strict=False):
                if text := _printed_by(statement, previous):
                    is_call = isinstance(following, ast.Expr)
                    yield Printed(text, statement.lineno, _exit_code(ast.unparse(following)) if is_call else 0)


def _printed_by(statement: ast.stmt, previous: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Call(function, [answer, file])) if ast.unparse(function) == "json.dump":
            return _as_json(answer, previous) if ast.unparse(file) == "sys.stdout" else None
        case ast.Expr(ast.Call(ast.Name("print"), [argument], [])):
            match argument:
                case ast.Call(ast.Attribute(ast.Name("json"), "dumps"), [answer]):
                    return _as_json(answer, previous)
                case ast.JoinedStr(parts):
                    return "".join(str(_plain(part)) for part in parts)
                case ast.Constant(str(text)):
                    return text
    return None


def _as_json(answer: ast.expr | None, previous: ast.stmt) -> str | None:
    """A variable counts only right after its assignment, when nothing can have changed it."""
    match previous:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
            answer = value if isinstance(answer, ast.Name) and answer.id == name else answer
    return json.dumps(_plain(answer), ensure_ascii=False) if isinstance(answer, ast.Dict) else None


def _plain(node: ast.expr | None) -> object:
    if isinstance(node, ast.Dict):
        return {str(_plain(key)): _plain(value) for key, value in zip(node.keys, node.values, strict=True)}
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str | int | None) else UNKNOWN
