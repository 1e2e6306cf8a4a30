"""A `.env` file, read as Codex's Rust library reads it. No value leaves this module."""

import re
from typing import Literal, NamedTuple

from codexlint.syntax.source import BOM, Source, Span

Fault = Literal["bom", "encoding", "line end", "open quote", "name", "space", "escape", "variable"]

_SPACE = r"[^\S\r\n]"
# A statement ends at the first line end outside quotes. Only an odd number of spaces before `#` starts a comment here.
_STATEMENT = re.compile(
    rf"""[^\S\n]*\#[^\n]*
    | (?:{_SPACE}{{2}}|{_SPACE}(?!\#|\Z)|\\[^\n]|\\(?=\n)|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^\s'"\\]|\r)*+
      (?P<comment>{_SPACE}\#[^\n]*)?""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"\s*(?:export\s+(?!=))?(?P<name>[A-Za-z_][\w.]*)\s*=\s*", re.ASCII)
# Whatever follows `$NAME` is taken as text, even a closing quote.
_ESCAPE_OR_VARIABLE = r"""\\[\\'"$ n]|(?:\$[^\W_]*+(?=\$))*+\$(?:\{[^}]*\}|(?!\{)[^\W_]*+.?)"""
_PIECE = rf"""'[^']*'|"(?:{_ESCAPE_OR_VARIABLE}|[^"\\$])*+"|{_ESCAPE_OR_VARIABLE}|[^'"\\$ \t]"""
_VALUE = re.compile(rf"#.*|(?:{_PIECE})*+(?:[ \t]+#.*)?", re.DOTALL)
_CONVENTIONAL_NAME = r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[A-Z]{2,20}"


class Statement(NamedTuple):
    name: str  # empty if it has none
    span: Span  # its name or else its first line, in a copy of the file where all but names is masked
    is_empty: bool = False
    fault: Fault | None = None  # why Codex drops it; after an open quote, all that follows is dropped too


def parse_dotenv(path: str, data: bytes) -> list[Statement]:
    text = data.decode(errors="replace")
    found: list[tuple[str, int, int, bool, Fault | None]] = []
    shown = list(re.sub(r"[^\r\n\ufeff]", "*", text))
    for start, end, fault in _statements(text):
        written = text[start:end]
        assignment = _ASSIGNMENT.match(written, written.startswith(BOM))
        if assignment is None:
            first = start + written.startswith(BOM)
            found.append(("", first, first + len(text[first:end].partition("\n")[0].rstrip()), False, fault or "name"))
            continue
        name, value = assignment["name"], written[assignment.end() :].rstrip()
        first, last = (start + offset for offset in assignment.span("name"))
        if re.fullmatch(_CONVENTIONAL_NAME, name):  # anything else could be part of a secret
            shown[first:last] = name
            shown[text.index("=", last)] = "="
        found.append(
            (name, first, last, bool(re.fullmatch(r"""(""|'')?(\s*#.*)?""", value)), fault or _fault_in(value))
        )
    masked = Source(path, "".join(shown))
    return [Statement(name, masked.span(first, last), is_empty, fault) for name, first, last, is_empty, fault in found]


def _statements(text: str) -> list[tuple[int, int, Fault | None]]:
    """Where each starts and ends, without comments and blank lines."""
    if "\n" not in text.rstrip() and (second := re.search(r"\r\s*+([^\r]+)", text)):
        return [(*second.span(1), "line end")]
    statements: list[tuple[int, int, Fault | None]] = []
    start = 0
    while start < len(text) and (match := _STATEMENT.match(text, start)):
        rest = text[match.end() : match.end() + 1]
        if rest not in ("", "\n"):
            if text[start:].strip():
                statements.append(
                    (start, len(text), "open quote" if rest in "'\"" else "space" if rest.isspace() else "escape")
                )
            break
        written = match[0].removeprefix(BOM).strip()
        if written and not written.startswith("#"):
            fault: Fault | None = "bom" if match[0].startswith(BOM) else "encoding" if "\ufffd" in match[0] else None
            statements.append((start, match.start("comment") if match["comment"] else match.end(), fault))
        start = match.end() + 1
    return statements


def _fault_in(value: str) -> Fault | None:
    readable = _VALUE.match(value)
    end = readable.end() if readable else 0
    if end == len(value):
        return None
    if value[end] in " \t":
        return "space"
    return "escape" if re.match(r"""\\|"[^"$]*\\""", value[end:]) else "variable"
