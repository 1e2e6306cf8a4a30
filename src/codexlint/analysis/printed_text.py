"""What a shell, Python or JavaScript script prints on stdout, where its text shows that."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from codexlint.codex.hooks.output import json_object
from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Statement, Word, unredirected_statements

UNKNOWN = "\ufffd"
"""Stands for what is known only when the script runs."""

_EXIT = r"(?:sys\.)?exit[ (](\d{1,3})\)?$"
_EXPANSION = r"\$(?:\w+|\{[^{}]*\}|\([^()]*\))"
_STRINGIFIES = r"(?m)^[ \t]*(?:console\.log|process\.stdout\.write)\(\s*JSON\.stringify\(\s*(?=\{)"
_JAVASCRIPT_EXIT = r"\s*\)[^\n]{0,12}?\)\s*;?\s*(?:return +)?(?:process\.)?exit\((\d{1,3})\)"
_LITERAL_TOKEN = r"""\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|[\w$]+|\S)"""
_LONGEST_LITERAL = 200  # tokens


class Printed(NamedTuple):
    text: str
    line: int
    exit_code: int  # 0 unless the next statement says otherwise


def printed_texts(text: str, path: str | None) -> list[Printed]:
    """`path` is None for a command line."""
    if len(text) > MAX_SCRIPT_LENGTH:
        return []
    if path is None or path.endswith(".sh") or re.match(r"#!.*\b(?:ba|z|da)?sh\b", text):
        return list(_in_shell(text))
    if re.search(r"\.[cm]?[jt]s$", path) or re.match(r"#!.*\b(?:node|bun)\b", text):
        return list(_in_javascript(text))
    is_python = path.endswith(".py") or re.match(r"#!.*python", text)
    return sorted(_in_python(text), key=lambda one: one.line) if is_python else []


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
    for call in re.finditer(_STRINGIFIES, script):
        if found := _object_literal(script, call.end()):
            text, end = found
            exits = re.compile(_JAVASCRIPT_EXIT).match(script, end)
            yield Printed(text, script.count("\n", 0, call.start()) + 1, int(exits[1]) if exits else 0)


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


def _in_python(script: str) -> Iterator[Printed]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(script)
        blocks = (getattr(node, name, None) for node in ast.walk(tree) for name in ("body", "orelse"))
        for block in (block for block in blocks if isinstance(block, list)):
            for statement, following in pairwise([*block, ast.Pass()]):
                if text := _printed_by(statement):
                    is_call = isinstance(following, ast.Expr)
                    yield Printed(text, statement.lineno, _exit_code(ast.unparse(following)) if is_call else 0)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return


def _printed_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Call(function, [ast.Dict() as answer, file])) if ast.unparse(function) == "json.dump":
            return json.dumps(_plain(answer), ensure_ascii=False) if ast.unparse(file) == "sys.stdout" else None
        case ast.Expr(ast.Call(ast.Name("print"), [argument], [])):
            match argument:
                case ast.Call(ast.Attribute(ast.Name("json"), "dumps"), [ast.Dict() as answer]):
                    return json.dumps(_plain(answer), ensure_ascii=False)
                case ast.JoinedStr(parts):
                    return "".join(str(_plain(part)) for part in parts)
                case ast.Constant(str(text)):
                    return text
    return None


def _plain(node: ast.expr | None) -> object:
    if isinstance(node, ast.Dict):
        return {str(_plain(key)): _plain(value) for key, value in zip(node.keys, node.values, strict=True)}
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str | int | None) else UNKNOWN
