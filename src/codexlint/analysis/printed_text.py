"""What a shell or Python script prints on stdout, where its text shows that."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Statement, Word, unredirected_statements

UNKNOWN = "\ufffd"
"""Stands for what is known only when the script runs."""

_EXIT = r"(?:sys\.)?exit[ (](\d{1,3})\)?$"
_EXPANSION = r"\$(?:\w+|\{[^{}]*\}|\([^()]*\))"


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
        case ["printf", template, *_] if not template.startswith("-"):
            return re.sub("%[sbd]", UNKNOWN, template.removesuffix("\\n"))
    return None


def _value(word: Word) -> str:
    return "".join(part.text if part.kind == "text" else UNKNOWN for part in word.parts)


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
