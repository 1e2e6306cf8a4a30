"""What is hidden in a file or a setting. Keys and a few harmless values are shown; the rest must be plain."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from codexlint.redaction.known import KnownSecrets
from codexlint.redaction.patterns import find_tokens, is_reference, is_secret_name
from codexlint.redaction.words import Range, blanked, hidden_in, is_harmless, redact_command, redact_text
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import Edit, Source, Span, per_source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import KeyPath

_PARSERS = {".toml": parse_toml, ".json": parse_json}
_HARMLESS_KEY = r"(?:\w+_)?model|matcher|trusted_(?:content_)?hash|version|model_provider|profile|codex-version"
# Tables whose keys are the user's own, so that a key's name promises nothing about its value.
_FREE_TABLE = r"(?i)env|set|\w*headers|query_params"
_NAMES_A_VARIABLE = ("env_http_headers", "env_key")


def redact_value(path: KeyPath, value: Any) -> Any:
    """A setting's plain value, of any type, as it may be shown."""
    if isinstance(value, dict):
        return {without_tokens(name): redact_value((*path, name), member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value) and not _is_under_secret_name(path):
            return list(redact_command(value))
        return [redact_value((*path, index), item) for index, item in enumerate(value)]
    if _is_secret(path, value):
        return "*" * len(str(value))
    if isinstance(value, str):
        return without_tokens(value) if _is_harmless_key(path) else redact_text(value)
    return value


@per_source
def redact_source(source: Source) -> str:
    """A whole file at once: what marks a value as secret may stand on an earlier line."""
    hidden, shown = _ranges(source)
    # A secret may come again with nothing to mark it.
    text = known_secrets(source).hide(blanked(source.text, hidden))
    return without_tokens(_restored(text, source.text, shown))


def reveals_secret(edits: Iterable[Edit]) -> bool:
    """Whether the new text of a fix holds anything that is masked, by itself or where it was taken from."""
    edits = list(edits)
    taken = {piece for span, _ in edits for piece in _hidden_within(span)}
    known = [known_secrets(source) for source in {span.source for span, _ in edits}]
    return any(
        hidden_in(new) or any(piece in new for piece in taken) or any(one.find(new) for one in known)
        for _, new in edits
    )


@per_source
def known_secrets(source: Source) -> KnownSecrets:
    hidden, shown = _ranges(source)
    text = source.text
    return KnownSecrets((text[start:end] for start, end in hidden), (text[start:end] for start, end in shown))


def without_tokens(text: str) -> str:
    return blanked(text, find_tokens(text))


@per_source
def _ranges(source: Source) -> tuple[list[Range], list[Range]]:
    """What is hidden, and what is shown whatever it looks like."""
    hidden = hidden_in(source.text)
    parse = _PARSERS.get(os.path.splitext(source.path)[1])
    if parse is None:
        return hidden, []
    shown: list[Range] = []
    for path, node in parse(source).root.walk():
        shown += [(key.start, key.end) for key in (node.key, *(node.mentions or ())) if key]
        if isinstance(node.value, dict | list):
            continue
        inner = _within_quotes(node.span.start, node.span.text)
        if _is_secret(path, node.value):
            hidden.append(inner)
        elif node.string is None or _is_shown(path, node.string):
            shown.append(inner)
    is_shown = bytearray(len(source.text))
    for start, end in shown:
        is_shown[start:end] = b"\1" * (end - start)
    return [part for whole in hidden for part in _outside(whole, is_shown, source.text)], shown


def _hidden_within(span: Span) -> Iterator[str]:
    masks = re.compile(r"\*+").finditer(redact_source(span.source), span.start, span.end)
    return (text for mask in masks if (text := span.source.text[mask.start() : mask.end()]) != mask[0])


def _outside(whole: Range, is_shown: bytearray, text: str) -> Iterator[Range]:
    parts = (found.span() for found in re.compile(b"\0+").finditer(is_shown, *whole))
    return (part for part in parts if part == whole or re.search(r"\w", text[part[0] : part[1]]))


def _restored(masked: str, text: str, shown: list[Range]) -> str:
    if masked == text:
        return text
    characters = list(masked)
    for start, end in shown:
        characters[start:end] = text[start:end]
    return "".join(characters)


def _within_quotes(start: int, written: str) -> Range:
    quotes = 3 if written.startswith(('"""', "'''")) else int(written.startswith(('"', "'")))
    return start + quotes, start + len(written) - quotes


def _names(path: KeyPath) -> list[str]:
    return [step for step in path if isinstance(step, str)]


def _is_secret(path: KeyPath, value: object) -> bool:
    if value is None or isinstance(value, bool) or not _is_under_secret_name(path):
        return False
    if not isinstance(value, str) and not _is_in_free_table(path):
        return bool(re.search(r"(?i)pass|pin|secret", _names(path)[-1]))  # any other number is a limit
    return bool(value) and not is_reference(str(value)) and not is_harmless(str(value))


def _is_shown(path: KeyPath, value: str) -> bool:
    return _is_harmless_key(path) or (_is_exempt_from_names(path) and not hidden_in(value))


def _is_under_secret_name(path: KeyPath) -> bool:
    return bool(names := _names(path)) and is_secret_name(names[-1]) and not _is_exempt_from_names(path)


def _is_exempt_from_names(path: KeyPath) -> bool:
    """Where a key that sounds secret holds a word of a pattern, a variable's name, or a level of access."""
    names = _names(path)
    is_level = names[:1] == ["permissions"] or names[:2] == ["shell_environment_policy", "filters"]
    return is_level or names[-2:] == ["pattern", "token"] or any(name in _NAMES_A_VARIABLE for name in names[-2:])


def _is_in_free_table(path: KeyPath) -> bool:
    return any(re.fullmatch(_FREE_TABLE, name) for name in _names(path)[:-1])


def _is_harmless_key(path: KeyPath) -> bool:
    names = _names(path)
    return bool(names and re.fullmatch(_HARMLESS_KEY, names[-1])) and not _is_in_free_table(path)
