"""JSON as Codex reads it: the standard library judges the text, and one more pass finds each value's place."""

import json
import re
from collections.abc import Iterator

from codexlint.syntax.source import BOM, MAX_NESTING, Edit, LimitError, ParseError, Source, Span, per_source
from codexlint.syntax.tree import Document, Node

MAX_ERRORS = 20
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}]+')
_LONGEST_INTEGER = 40  # far beyond 64 bits, and short of Python's refusal to convert long digit strings


@per_source
def parse_json(source: Source) -> Document:
    text = source.text
    errors: list[ParseError] = []
    while len(errors) < MAX_ERRORS:
        try:
            json.loads(text, parse_int=str)
            tokens = _TOKEN.finditer(text)
            root = _value(source, next(tokens), tokens, 0, errors)
            return Document(source, root, tuple(errors))
        except json.JSONDecodeError as cause:
            error = _obstacle(source, text, cause.pos)
            errors.append(error or _explain(source, text, cause))
            if error is None:
                break
        except (RecursionError, LimitError):
            errors.append(LimitError(source.span(), f"values nest more than {MAX_NESTING} deep"))
            break
        text = text[: error.span.start] + " " * (error.span.end - error.span.start) + text[error.span.end :]
    return Document.empty(source, *errors)


def _value(
    source: Source, token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int, errors: list[ParseError]
) -> Node:
    span = Span(source, *token.span())
    if token[0] not in ("[", "{"):
        return Node(_scalar(span, errors), span)
    if depth == MAX_NESTING:
        raise LimitError(span, "too deep")
    node = Node([] if token[0] == "[" else {}, span)
    while (inner := next(tokens))[0] not in ("]", "}"):
        if token[0] == "[":
            node.value.append(_value(source, inner, tokens, depth + 1, errors))
            continue
        key = Span(source, *inner.span())
        name = str(_scalar(key, errors))
        member = _value(source, next(tokens), tokens, depth + 1, errors)
        member.key, member.entry = key, Span(source, key.start, member.span.end)
        if node.value.setdefault(name, member) is not member:
            node.repeats = node.repeats or []
            node.repeats.append((name, member))
    node.span = Span(source, span.start, inner.end())
    return node


def _scalar(span: Span, errors: list[ParseError]) -> object:
    written = span.text
    if written[0] == '"':
        if "\\" not in written:
            return written[1:-1]
        value: str = json.loads(written)
        whole = value.encode(errors="replace").decode()
        if whole != value:
            errors.append(ParseError(span, "this string holds half of a surrogate pair"))
        return whole
    if written.endswith(("NaN", "Infinity")):
        errors.append(ParseError(span, f"JSON has no `{written}`"))
        return 0
    return float(written) if len(written) > _LONGEST_INTEGER else json.loads(written)


def _obstacle(source: Source, text: str, at: int) -> ParseError | None:
    """A BOM, a comment or a trailing comma. With that blanked out, the rest of the text can still be checked."""
    if text.startswith(BOM, at):
        mark, advice = source.span(at, at + 1), "save it as UTF-8 without a BOM"
        return ParseError(mark, "the file starts with a byte-order mark", advice=advice, repair=(Edit(mark, ""),))
    if comment := re.compile(r"(?://|#)[^\r\n]*|/\*.*?\*/", re.DOTALL).match(text, at):
        return ParseError(source.span(*comment.span()), "JSON has no comments", advice="delete the comment")
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    comma = at if text.startswith(",", at) else len(text[:at].rstrip()) - 1
    if text[comma : comma + 1] == "," and text[comma + 1 :].lstrip().startswith(("]", "}")):
        place = source.span(comma, comma + 1)
        return ParseError(
            place, "JSON allows no comma after the last item", advice="delete it", repair=(Edit(place, ""),)
        )
    return None


def _explain(source: Source, text: str, cause: json.JSONDecodeError) -> ParseError:
    at = cause.pos
    here = source.span(at, min(at + 1, len(text)))
    if not text.strip():
        return ParseError(source.span(), "the file is empty", advice="write `{}`, or delete the file")
    if text.startswith("```", at):
        return ParseError(here, "a Markdown fence was copied along with the text", advice="delete this line")
    if "\\" in text[max(at - 1, 0) : at + 1]:  # the decoder points at the backslash, or at the `u` after it
        return ParseError(here, "a backslash starts an escape, and this is not a valid one", advice="double it")
    if here.text in ("'", "\u201c", "\u201d"):
        return ParseError(here, "JSON strings need straight double quotes")
    return ParseError(here, cause.msg[0].lower() + cause.msg[1:].removesuffix(" at").removesuffix(" starting"))
