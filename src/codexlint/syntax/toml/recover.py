"""Name the cause of a TOML error, and patch the text so that the rest of the file can still be read."""

import re
from typing import NamedTuple

import tomli

from codexlint.syntax.source import BOM, MAX_NESTING, Edit, LimitError, ParseError, Source, Span, whole_lines
from codexlint.syntax.toml.locate import DuplicateError, Locator

_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>")
_ESCAPE = re.compile(r"\\(?:u\w{0,4}|U\w{0,8}|x\w{0,2}|.?)")
_BASIC_STRING = re.compile(r'"[^"\n]*"')
_ASSIGNMENT = re.compile(r"\s*[\w.\"'-]+\s*=[ \t]*(?P<value>[^#\r\n]*)")
# Codex takes these and tomli does not. Each stand-in is as long as what it replaces.
_TOLERATED = (
    (re.compile(r"(?<=\d\d:\d\d:)60"), "59"),
    (re.compile(r"(?<![\w\"'])0000(?=-\d\d-\d\d)"), "0004"),
)
_STRAY_CHARACTERS = {
    BOM: ("a byte-order mark may stand only once, at the very start", ""),
    "\xa0": ("this is a no-break space, not a space", " "),
    "\r": ("a carriage return stands alone; lines must end in LF or CRLF", None),
}


class Recovery(NamedTuple):
    error: ParseError | None  # None where only tomli minds
    text: str | None  # None where reading on would only give false errors


def recover(source: Source, text: str, cause: Exception) -> Recovery:
    """tomli has one error for bad text and for duplicates, so the span pass is asked which it stopped at."""
    stop = _offset(text, cause) if isinstance(cause, tomli.TOMLDecodeError) else len(text)
    located = _span_pass_error(source, text)
    if isinstance(located, DuplicateError) and located.span.start <= stop:
        return _duplicate(text, located)
    if isinstance(cause, tomli.TOMLDecodeError):
        return _bad_text(source, text, cause)
    if isinstance(cause, RecursionError):
        return Recovery(located or LimitError(source.span(), f"values nest more than {MAX_NESTING} deep"), None)
    return Recovery(located or ParseError(source.span(), "a number does not fit in 64 bits"), None)


def _span_pass_error(source: Source, text: str) -> ParseError | None:
    try:
        Locator(source, text).document()
    except ParseError as error:
        return error
    except tomli.TOMLDecodeError:
        pass  # a quoted key has a bad escape
    return None


def _duplicate(text: str, error: DuplicateError) -> Recovery:
    earlier = error.earlier.entry
    same_words = earlier is not None and _bare_lines(earlier) == _bare_lines(error.entry)
    lines = whole_lines(error.entry)
    alone = lines.text.strip() == error.entry.text
    if same_words and alone:
        error.advice = "both say the same, so delete this one"
        error.repair = (Edit(lines, ""),)
    else:
        error.advice = "merge the two"
    at_line_start = not text[lines.start : error.entry.start].strip()
    return Recovery(error, _blanked(text, error.entry) if at_line_start else None)


def _bare_lines(span: Span) -> list[str]:
    if '"""' in span.text or "'''" in span.text:
        return [span.text]
    return [line.strip() for line in span.text.split("\n") if line.strip()]


def _bad_text(source: Source, text: str, cause: tomli.TOMLDecodeError) -> Recovery:
    at = _offset(text, cause)
    line = source.line(source.line_at(at))
    written = text[line.start : line.end]
    if tolerated := _tolerate(text, line, at):
        return Recovery(None, tolerated)
    if _follows_bad_escape(text, line, at):
        return _bad_escape(text, line, at)
    error = _known_mistake(line, at) or ParseError(
        source.span(at, min(at + 1, max(line.end, at))), cause.msg[0].lower() + cause.msg[1:]
    )
    self_contained = not re.search(r"^\s*\[|\"\"\"|'''", written) and all(
        written.count(opener) == written.count(closer) for opener, closer in ("[]", "{}")
    )
    skippable = self_contained and bool(written.strip()) and not written.startswith(_CONFLICT_MARKERS)
    return Recovery(error, _blanked(text, line) if skippable and _parses(text[: line.start]) else None)


def _tolerate(text: str, line: Span, at: int) -> str | None:
    for pattern, stand_in in _TOLERATED:
        if found := pattern.search(text, line.start, line.end):
            return text[: found.start()] + stand_in + text[found.end() :]
    before = text[line.start : at]
    line_break = re.compile(r"(?:#[^\n]*|\s)+").match(text, at)
    if line_break and "\n" in line_break[0] and before.rstrip().endswith("="):
        in_inline_table = "{" in before or not _parses(text[: line.start])
        return _blanked(text, line._replace(start=at, end=line_break.end()), keep="") if in_inline_table else None
    return None


def _follows_bad_escape(text: str, line: Span, at: int) -> bool:
    """Whether tomli stopped within, or right after, an escape that it refuses."""
    escapes = _ESCAPE.finditer(text, line.start, line.end)
    return any(found.start() < at <= found.end() and not _parses(f'a = "{found[0]}"') for found in escapes)


def _bad_escape(text: str, line: Span, at: int) -> Recovery:
    strings = _BASIC_STRING.finditer(text, line.start, line.end)
    string = next((found for found in strings if found.start() < at <= found.end() and "\\" in found[0]), None)
    message = "a backslash in double quotes starts an escape, and this is not a valid one"
    if text.count('"""', 0, at) % 2:
        return _bad_escape_in_long_text(text, line.source, at, message)
    if string is None or '"""' in line.text or "'" in string[0]:
        place = line.source.span(max(text.rfind("\\", line.start, at), line.start), at)
        return Recovery(ParseError(place, message, advice="double each backslash"), None)
    place = line.source.span(*string.span())
    literal = f"'{string[0][1:-1]}'"
    repair = () if "\\\\" in literal else (Edit(place, literal),)
    error = ParseError(place, message, advice="put a Windows path or a regex in single quotes", repair=repair)
    return Recovery(error, text[: place.start] + literal + text[place.end :])


def _bad_escape_in_long_text(text: str, source: Source, at: int, message: str) -> Recovery:
    """Quotes within a multi-line string are only text, so it is its own delimiters that have to change."""
    start, end = text.rfind('"""', 0, at), text.find('"""', at)
    place, body = source.span(text.rfind("\\", 0, at), at), text[start + 3 : end]
    if end < 0 or "'''" in body or text.startswith('""""', end):
        return Recovery(ParseError(place, message, advice="double each backslash"), None)
    has_meant_escapes = re.search(r'\\[\\"]', body)
    repair = () if has_meant_escapes else tuple(Edit(source.span(one, one + 3), "'''") for one in (start, end))
    advice = "put this text between `'''` and `'''`, where a backslash is plain text"
    return Recovery(
        ParseError(place, message, advice=advice, repair=repair), f"{text[:start]}'''{body}'''{text[end + 3 :]}"
    )


def _known_mistake(line: Span, at: int) -> ParseError | None:
    source, written = line.source, line.text
    if written.startswith(_CONFLICT_MARKERS):
        return ParseError(line, "a merge conflict was left in the file", advice="resolve the conflict")
    if written.startswith("```"):
        return ParseError(
            line,
            "a Markdown fence was copied along with the text",
            advice="delete this line",
            repair=(Edit(whole_lines(line), ""),),
        )
    if written.lstrip().startswith("//"):
        slashes = line.narrow("//")
        return ParseError(
            slashes, "`//` does not start a comment in TOML", advice="use `#`", repair=(Edit(slashes, "#"),)
        )
    character = source.span(at, at + 1)
    if character.text in _STRAY_CHARACTERS:
        message, replacement = _STRAY_CHARACTERS[character.text]
        return ParseError(character, message, repair=() if replacement is None else (Edit(character, replacement),))
    assignment = _ASSIGNMENT.match(source.text, line.start, line.end)
    if assignment and assignment["value"] and at >= assignment.start("value"):
        start = assignment.start("value")
        return _bad_value(source.span(start, start + len(assignment["value"].rstrip())))
    return None


def _bad_value(value: Span) -> ParseError | None:
    written = value.text
    if written.lower() in ("true", "false"):
        repair = (Edit(value, written.lower()),)
        return ParseError(value, "booleans are lower case in TOML", advice=f"write `{written.lower()}`", repair=repair)
    if written in ("null", "None", "nil"):
        return ParseError(value, "TOML has no null", advice="leave the key out")
    if curly := re.fullmatch(r'[\u201c\u201d]([^"\\\u201c\u201d]*)[\u201c\u201d]', written):
        repair = (Edit(value, f'"{curly[1]}"'),)
        return ParseError(value, "these are curly quotes", advice="use straight quotes", repair=repair)
    if re.fullmatch(r"[A-Za-z/~][\w./:@~-]*", written):
        return ParseError(value, "a string needs quotes", advice="quote it", repair=(Edit(value, f'"{written}"'),))
    return None


def _offset(text: str, error: tomli.TOMLDecodeError) -> int:
    """tomli counts offsets after turning CRLF into LF; its lines and columns still hold."""
    start = 0
    for _ in range(error.lineno - 1):
        start = text.index("\n", start) + 1
    return min(start + error.colno - 1, len(text))


def _blanked(text: str, span: Span, keep: str = "\n") -> str:
    blanks = "".join(character if character == keep else " " for character in text[span.start : span.end])
    return text[: span.start] + blanks + text[span.end :]


def _parses(text: str) -> bool:
    try:
        tomli.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
