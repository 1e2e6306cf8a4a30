"""The values of number and string literals."""

import re
from typing import NamedTuple

from codexlint.syntax.source import Edit, ParseError, Source, Span
from codexlint.syntax.starlark.limits import MAX_INTEGER_BITS, TOO_WIDE, ExhaustedError, RunError, bounded

_SIMPLE_ESCAPES = dict(zip("abfnrtv\\'\"", "\a\b\f\n\r\t\v\\'\"", strict=True)) | {"\n": "", "\r\n": ""}
_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|\r\n|.)|\r"


class Quoting(NamedTuple):
    """How a string literal was opened, and where."""

    prefix: str
    quote: str
    start: int


def number(text: str) -> int | float:
    if text[:2].lower() not in ("0x", "0o", "0b") and not text.isdigit():
        return float(text)
    if len(text) > MAX_INTEGER_BITS:
        raise ExhaustedError(TOO_WIDE)
    if text.isdigit() and text != "0" and text.startswith("0"):
        raise RunError("a number cannot start with 0", "drop the zero, or put the word in quotes")
    return bounded(int(text, 0))


def body(source: Source, start: int, quoting: Quoting) -> Span:
    """A literal's text from `start` to its closing quote or, in an f-string, to its next single brace."""
    mark = quoting.quote[0]
    stops, passes = ("\n", "") if quoting.quote == mark else ("", f"{mark}(?!{mark}{mark})|")
    if "f" in quoting.prefix:
        stops, passes = stops + "{}", passes + r"\{\{|\}\}|"
    if "r" not in quoting.prefix:
        passes += r"\\\r\n|"
    plain = rf"[^\\{mark}{stops}]*"
    found = re.compile(rf"(?s){plain}(?:(?:{passes}\\.){plain})*").match(source.text, start)
    assert found
    if not source.text.startswith((quoting.quote, "{", "}"), found.end()):
        raise _unfinished(source.span(quoting.start, found.end()), quoting)
    return source.span(start, found.end())


def _unfinished(span: Span, quoting: Quoting) -> ParseError:
    opening = span.source.span(span.start, span.start + len(quoting.prefix + quoting.quote))
    if "\\" + quoting.quote in span.text:
        message = "this string is never closed: a backslash before a quote keeps the string open"
        return ParseError(opening, message, advice="write a backslash that ends a path as `\\\\`")
    return ParseError(opening, "this string is never closed", advice=f"add the closing `{quoting.quote}`")


def decode(span: Span, quoting: Quoting) -> tuple[str, ParseError | None]:
    """The text that a literal's body stands for; each character is one byte if the literal is bytes."""
    in_bytes = "b" in quoting.prefix
    text = span.text.encode(errors="replace").decode("latin-1") if in_bytes else span.text
    if "f" in quoting.prefix:
        text = re.sub(r"(?s)(\\.)|([{}])\2", r"\1\2", text)
    if "r" in quoting.prefix:
        return re.sub(_ESCAPE, _raw_escape, text), None
    try:
        return re.sub(_ESCAPE, lambda found: _escape(found, in_bytes), text), None
    except _EscapeError as error:
        return text, _bad_escape(span, error.args[0])


class _EscapeError(Exception):
    """Holds the first two characters of a malformed escape."""


def _raw_escape(found: re.Match[str]) -> str:
    if found[1] is None:
        return ""
    return found[1] if found[1] in ("'", '"') else found[0]


def _escape(found: re.Match[str], in_bytes: bool) -> str:
    code = found[1]
    if code is None:
        return ""
    if code in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[code]
    if code[0] not in "xuU01234567\r":
        return found[0]
    try:
        character = chr(int(code, 8) if code.isdigit() else int(code[1:], 16))
        encoded = character.encode("latin-1" if in_bytes and code[0] not in "uU" else "utf-8")
    except (ValueError, OverflowError):
        raise _EscapeError(found[0][:2]) from None
    return encoded.decode("latin-1") if in_bytes else character


def _bad_escape(span: Span, escape: str) -> ParseError:
    advice = "write each backslash twice, or put `r` before the opening quote"
    if not re.fullmatch(r"""[A-Za-z]:(?:\\[^\\'"\r\n]+)+""", span.text):
        return ParseError(span.narrow(escape), "this backslash starts an escape that is not valid", advice=advice)
    return ParseError(
        span.narrow(escape),
        f"`{escape}` in this Windows path is read as an escape, and is not a valid one",
        advice=advice,
        repair=(Edit(span, span.text.replace("\\", "\\\\")),),
    )
