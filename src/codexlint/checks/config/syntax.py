"""TOML and JSON that does not parse, or whose escapes do not say what was meant."""

import re
from collections.abc import Iterator

from codexlint.checks.support.files import checked_files
from codexlint.checks.support.findings import refusal
from codexlint.checks.support.parse_errors import refusals, with_error_details
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Span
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


@check("syntax-error", "error", has_fix=True)
def syntax_error(setup: Setup) -> Iterator[Finding]:
    for file in checked_files(setup):
        for error in refusals(file.document.errors):
            finding = refusal(file.role, error.span, error.message)
            yield with_error_details(finding, error, "json" if file.role == "hooks" else "toml")


@check("accidental-escape", "warning", has_fix=True)
def accidental_escape(setup: Setup) -> Iterator[Finding]:
    for file in checked_files(setup):
        if "\\" in file.document.source.text:
            yield from _escapes_in_settings(file)
    for rule in load_ruleset(setup).rules:
        for tokens, spans in zip(rule.pattern, rule.token_spans, strict=True):
            for token, span in zip(tokens, spans, strict=True):
                if not token.isprintable() and re.match(_STARTS_AS_PATH, span.text.replace("'", '"', 1)):
                    yield from _broken_path(token, span)


def _escapes_in_settings(file: ConfigFile) -> Iterator[Finding]:
    for path, node in file.root.walk():
        if node.string is None or node.string.isprintable():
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
