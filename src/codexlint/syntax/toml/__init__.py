"""TOML as Codex reads it: tomli judges the text and gives the values, and one more pass finds their places."""

import math
import re
from typing import Any

import tomli

from codexlint.syntax.source import BOM, LimitError, ParseError, Source, per_source
from codexlint.syntax.toml.locate import DuplicateError, Locator
from codexlint.syntax.tree import Document, Node

MAX_SETBACKS = 20
"""How often one file is patched and read again, so that all of its syntax errors show in one run."""
_LARGE = 128 * 1024
_SETBACKS_IF_LARGE = 3


@per_source
def parse_toml(source: Source) -> Document:
    # Every patch keeps the text's length, so offsets always refer to the file as saved.
    text = " " + source.text[1:] if source.text.startswith(BOM) else source.text
    errors: list[ParseError] = []
    for _ in range(MAX_SETBACKS if len(text) < _LARGE else _SETBACKS_IF_LARGE):
        try:
            data = tomli.loads(text)
            root = Locator(source, text).document()
        except ParseError as error:
            if not isinstance(error, DuplicateError):
                return Document.empty(source, *errors, error)
            cause: Exception = error
        except (ValueError, RecursionError) as error:
            cause = error
        else:
            _fill(root, data, errors)
            return Document(source, root, tuple(errors))
        from codexlint.syntax.toml.recover import recover

        found, patched = recover(source, text, cause)
        errors += [found] if found else []
        if patched is None:
            break
        text = patched
    limit = LimitError(source.span(), "it has too many leap seconds or other rare forms of TOML")
    return Document.empty(source, *(errors or [limit]))


def _fill(node: Node, value: Any, errors: list[ParseError]) -> None:
    """Put tomli's values into the located tree."""
    if isinstance(value, dict):
        for name, member in node.value.items():
            _fill(member, value[name], errors)
    elif isinstance(value, list):
        for item, item_value in zip(node.value, value, strict=True):
            _fill(item, item_value, errors)
    elif isinstance(value, str):
        node.value = _with_crlf(node.span.text) if "\n" in value and "\r\n" in node.span.text else value
    elif _overflows(value, node):
        node.value = 0
        errors.append(ParseError(node.span, "this number does not fit in 64 bits"))
    else:
        node.value = value


def _overflows(value: object, node: Node) -> bool:
    if isinstance(value, float):
        return math.isinf(value) and "inf" not in node.span.text
    return isinstance(value, int) and not -(2**63) <= value < 2**63


def _with_crlf(written: str) -> str:
    """A multi-line string with its CRLFs, which tomli turns into LF but Codex keeps, and hashes."""
    body = written[3:-3]
    body = body.removeprefix("\r\n") if body.startswith("\r") else body.removeprefix("\n")
    if written[0] == "'":
        return body
    # Escapes are matched only to be kept: a backslash at a line's end takes the CRLF with it.
    escaped = re.sub(r"(\\[ \t]*\r?\n[ \t\r\n]*|\\.)|\r", lambda part: part[1] or r"\r", body)
    return str(tomli.loads(f'value = """\n{escaped}"""')["value"])
