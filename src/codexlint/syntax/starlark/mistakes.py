"""Why the grammar refused a token, in the terms of someone who knows Python, JSON or a shell."""

import re
from collections.abc import Container

from codexlint.syntax.source import Edit, ParseError, Source
from codexlint.syntax.starlark.limits import mention
from codexlint.syntax.starlark.tree import Node

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_VALUE_STARTS = ("NAME", "LITERAL", "FSTRING_START", "{")
_VALUE_ENDS = ("NAME", "LITERAL", "FSTRING_END", ")", "]", "}")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "in")
_ONLY_CALLS = "a rules file holds calls such as `prefix_rule(...)`; start a comment with `#`"

# By the text at the token. The first that fits is used.
_FOREIGN = (
    (r"load\b", "a rules file cannot load another file", "put the rules in this file, or in their own `.rules` file"),
    (r"while\b", "Starlark has no `while`", "loop with `for`"),
    (r"is\b", "Starlark has no `is`", "compare with `==` or `!=`"),
    (r"(?:import|from)\b", "a rules file cannot import anything", ""),
    (r"```", "a Markdown code fence is not part of the rules", "delete this line"),
    (r"//|/\*", "comments start with `#`", ""),
    (r"<{7}|={7}|>{7}", "a merge conflict is left in the file", "resolve it"),
    (r"[\u2018\u2019\u201c\u201d]", "curly quotes do not make a string", 'use straight quotes: `"`'),
    (r"(?:#.*)?\r", "a carriage return alone does not end a line", "save the file with LF or CRLF line ends"),
    (r"\\", "a backslash outside a string must be the last character of its line", ""),
    (r"@", "Starlark has no decorators", ""),
    (r":=", "Starlark has no `:=`", "assign on a line of its own"),
)


def explain(source: Source, token: Node, previous: Node, brackets: list[Node], expected: Container[str]) -> ParseError:
    """`brackets` are those open at `token`, and `expected` the types of token that could have stood there."""
    span = token.span(source)
    for pattern, message, advice in _FOREIGN:
        if token.end > token.start and re.compile(pattern).match(source.text, token.start):
            return ParseError(span, message, advice=advice)
    if token.type == "RESERVED":
        return ParseError(span, f"`{token.value}` is a reserved word that Starlark does not use")
    if token.type == "INVALID":
        character = mention(span.text, "the character") + f" (U+{ord(span.text):04X})"
        return ParseError(span, f"{character} is not allowed outside strings and comments")
    if previous.type == "NAME" and previous.end == token.start and span.text.startswith(("'", '"')):
        message = f"{mention(previous.value, 'this')} is not a string prefix"
        return ParseError(previous.span(source), message, advice="the prefixes are `r`, `b`, `f` and `fr`")
    if brackets and (error := _in_brackets(source, token, previous, brackets[-1])):
        return error
    if "INDENT" in expected:
        place = source.line(span.line) if token.start < len(source.text) else previous.span(source)
        return ParseError(place, "an indented block must follow a line that ends in `:`")
    message, advice = _in_statement(source, token, previous)
    return ParseError(span if span.text else previous.span(source), message, advice=advice)


def _in_brackets(source: Source, token: Node, previous: Node, bracket: Node) -> ParseError | None:
    span, closer = token.span(source), _CLOSERS[bracket.type]
    starts_call = re.compile(r"(?<=\n)\w+\(").match(source.text, token.start)
    if token.type == "NEWLINE" or starts_call:
        return ParseError(bracket.span(source), f"this `{bracket.type}` is never closed", advice=f"add `{closer}`")
    if token.type in _CLOSERS.values() and token.type != closer:
        opened = f"the `{bracket.type}` of line {bracket.span(source).line}"
        return ParseError(span, f"{opened} is still open at this `{token.type}`", advice=f"close it with `{closer}`")
    if token.type in _VALUE_STARTS and previous.type in _VALUE_ENDS:
        return _missing_comma(source, token, previous, bracket)
    if token.type == "for" and bracket.type == "(":
        return ParseError(span, "Starlark has no generator expressions", advice="put it in square brackets")
    if token.type in ("*", "**") and bracket.type != "(" and previous.type in (bracket.type, ","):
        return ParseError(span, f"`{token.type}` unpacks only in a call", advice="join lists with `+`, dicts with `|`")
    if token.type == ":" and bracket.type == "(":
        return ParseError(span, "`:` does not name an argument", advice="write `name = value`")
    if token.type == "=" and bracket.type == "[":
        return ParseError(bracket.span(source), "this `[` is not closed before the next argument", advice="add `]`")
    if token.type in (",", "}") and bracket.type == "{" and previous.type in _VALUE_ENDS:
        return ParseError(span, "braces hold `key: value` pairs; Starlark has no sets", advice="use a list")
    return None


def _missing_comma(source: Source, token: Node, previous: Node, bracket: Node) -> ParseError:
    span = token.span(source)
    if bracket.type == "(" and re.compile(r"\w+ *=(?!=)").match(source.text, token.start):
        comma = Edit(source.span(previous.end), ",")
        return ParseError(span, "a comma is missing before this argument", advice="add `,`", repair=(comma,))
    if isinstance(token.value, str) and isinstance(previous.value, str) and token.type == previous.type == "LITERAL":
        advice = "separate them with `,`, or join them with `+`"
        return ParseError(span, "a comma is missing: strings side by side are not joined", advice=advice)
    return ParseError(span, "a comma is missing before this", advice="add `,`")


def _in_statement(source: Source, token: Node, previous: Node) -> tuple[str, str]:
    if token.type == "INDENT":
        return "this line is indented further than the one before it", "line it up with its block"
    if token.type == "NEWLINE" and previous.type == ",":
        return "a statement cannot end with a comma", "delete it"
    if token.type == "NEWLINE":
        needs_colon = re.match(r"\s*(?:def|for|if|elif|else)\b", source.line(previous.span(source).line).text)
        return ("a `:` is missing at the end of this line" if needs_colon else "this statement is not complete"), ""
    if token.type == "**" and previous.type in _VALUE_ENDS:
        return "Starlark has no `**` operator", ""
    if token.type in _COMPARISONS and previous.type in _VALUE_ENDS:
        return "comparisons cannot be chained", "join them with `and`"
    if token.type == "=" and previous.type in _VALUE_ENDS:
        return "`=` is not valid here", "assign one name in each statement, and compare with `==`"
    if token.type in ("else", "elif"):
        return f"this `{token.type}` belongs to no `if`", ""
    if token.type in _CLOSERS.values() and previous.type in (*_VALUE_ENDS, "NEWLINE", "$END"):
        return f"this `{token.type}` was not expected", "check that the brackets before it pair up"
    if token.type in _VALUE_STARTS and previous.type in _VALUE_ENDS:
        return "this cannot follow what is before it on the line", _ONLY_CALLS
    shown = "this value" if token.type == "LITERAL" else mention(token.span(source).text, "this")
    return f"{shown} is not valid here", ""
