"""TOML and JSON that does not parse, or whose escapes do not say what was meant."""

import re
from collections.abc import Iterator

from codexlint.checks.support.files import checked_files
from codexlint.checks.support.findings import refusal
from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.rules.ruleset import own_files
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import BOM, Span
from codexlint.syntax.tree import KeyPath, Node

_CONTROL_NAMES = {
    "\a": "a bell",
    "\b": "a backspace",
    "\t": "a tab",
    "\n": "a newline",
    "\v": "a vertical tab",
    "\f": "a form feed",
    "\r": "a carriage return",
    "\x1b": "an escape",
}
_STARTS_AS_PATH = r'"(?:[A-Za-z]:|\.{1,2})\\[^\\]'
_HAS_PATH_ARGUMENT = r"[ =](?:[C-Z]:|\.{1,2})\\\w"
_JSON = r"[\ufeff\s]*+(\{|\[\s*\{)"
_TOML = r"\[\[?[A-Za-z_][\w.]*\]|[\w.]+ *="
_YAML = r"---\s*$|\w+:(?: |$)"
_AS_TOML = 'write it as TOML: `model = "NAME"` for a value, `[mcp_servers.NAME]` for a table'


@check("syntax-error", "error", has_fix=True)
def syntax_error(setup: Setup) -> Iterator[Finding]:
    for file in checked_files(setup):
        errors = list(refusals(file.document.errors))
        if errors and (whole := _other_kind_of_file(file)):
            yield whole._replace(explains=(file.document.source.span(0, len(file.document.source.text)),))
            continue
        for error in errors:
            finding = refusal(file.role, error.span, error.message)
            yield with_error_details(finding, error, "json" if file.role == "hooks" else "toml")


@check("accidental-escape", "warning", has_fix=True)
def accidental_escape(setup: Setup) -> Iterator[Finding]:
    for file in checked_files(setup):
        if "\\" in file.document.source.text:
            yield from _escapes_in_settings(file)
    for rule in (rule for file in own_files(setup) if "\\" in file.source.text for rule in file.rules):
        for tokens, spans in zip(rule.pattern, rule.token_spans, strict=True):
            for token, span in zip(tokens, spans, strict=True):
                if not token.isprintable() and re.match(_STARTS_AS_PATH, span.text.replace("'", '"', 1)):
                    yield from _broken_path(token, span)


def _other_kind_of_file(file: ConfigFile) -> Finding | None:
    """A file that is not meant as this format at all has one fault, however many errors the parser finds."""
    source = file.document.source
    text = source.text.removeprefix(BOM)
    if text and not text.strip("\0 \r\n") and "\0" in text:
        advice = "a crash or a full disk does this: restore it from a backup, or delete it"
        return refusal(file.role, source.span(), "the file holds nothing but NUL bytes", advice)
    if text.count("\0") * 3 > len(text):
        if not text[::2].strip("\0") or not text[1::2].strip("\0"):
            return refusal(file.role, source.span(), "the file is UTF-16, not UTF-8", "save it as UTF-8")
        advice = "a crash or a full disk does this: restore it from a backup, or delete the NUL bytes"
        return refusal(file.role, source.span(), "much of the file is NUL bytes", advice)
    return _other_format(file)


def _other_format(file: ConfigFile) -> Finding | None:
    source = file.document.source
    if file.role != "hooks" and (opening := re.match(_JSON, source.text)):
        start = opening.start(1)
        finding = refusal(file.role, source.span(start, start + 1), "this is JSON, and Codex reads TOML here", _AS_TOML)
        return finding._replace(fix=builders.json_to_toml(source) if opening[1] == "{" else None)
    first = re.search(r"(?m)^[ \t\ufeff]*+([^#\s][^\r\n]*)", source.text)
    if first is None:
        return None
    place = source.span(*first.span(1))
    if file.role == "hooks" and re.match(_TOML, first[1]):
        advice = 'move it to config.toml, or write it as `{"hooks": {"EVENT": [...]}}`'
        return refusal(file.role, place, "this is TOML, and Codex reads JSON here", advice)
    if file.role == "agent" and first[1].strip() == "---":
        advice = 'write `name = "..."` and `description = "..."`, and the text as `developer_instructions = """..."""`'
        return refusal(file.role, place, "this is Markdown, and Codex reads TOML here", advice)
    if re.match(_YAML, first[1]) and not re.search(f"(?m)^{_TOML}", source.text):
        wanted = "JSON" if file.role == "hooks" else "TOML"
        advice = 'write it as `{"hooks": {"EVENT": [...]}}`' if file.role == "hooks" else _AS_TOML
        return refusal(file.role, place, f"this is YAML, and Codex reads {wanted} here", advice)
    return None


def _escapes_in_settings(file: ConfigFile) -> Iterator[Finding]:
    for path, node in file.root.walk():
        if not path or node.string is None or node.string.isprintable():
            continue
        text = node.span.text
        is_command = str(path[-1]).startswith("command")
        if re.match(_STARTS_AS_PATH, text) or (is_command and re.search(_HAS_PATH_ARGUMENT, text)):
            fix = _keep_backslashes(file, path, node)
            yield from (finding._replace(fix=fix) for finding in _broken_path(node.string, node.span))


def _keep_backslashes(file: ConfigFile, path: KeyPath, node: Node) -> Fix | None:
    meant = node.span.text[1:-1]
    if re.search(r"\\\\|['\"]", meant):
        return None  # some of its escapes are meant
    fix = builders.set_value(file, path, meant, evident=True)
    return fix._replace(title="Keep the backslashes") if fix else None


def _broken_path(value: str, span: Span) -> Iterator[Finding]:
    if control := next(filter(None, map(_CONTROL_NAMES.get, value)), None):
        message = f"a backslash in this path is read as an escape, so Codex sees {control} there"
        yield Finding(span, "warning", "ignored", message, "double each backslash, or use forward slashes")
