"""What a setting's key path says about its value."""

import re
from functools import lru_cache
from typing import Any

from codexlint.redaction.patterns import find_tokens, is_reference, is_secret_name
from codexlint.redaction.ranges import blanked
from codexlint.redaction.words import hidden_in, is_harmless, is_readable_name, redact_command, redact_text
from codexlint.syntax.tree import KeyPath

_HARMLESS_KEY = r"(?:\w+_)?model|matcher|trusted_(?:content_)?hash|version|model_provider|profile|codex-version"
_TRUST_HASH = r"sha256:[0-9a-f]+"
_TABLES_OF_IDS = (("apps",), ("plugins",), ("hooks", "state"))  # Codex generates their keys
# Tables whose keys are the user's own, so that a key's name promises nothing about its value.
_FREE_TABLE = r"(?i)env|set|\w*headers|query_params"
_NAMES_A_VARIABLE = ("env_http_headers", "env_key")


def redact_value(path: KeyPath, value: Any) -> Any:
    """A setting's plain value, of any type, as it may be shown."""
    if isinstance(value, dict):
        return {_redact_key((*path, name)): redact_value((*path, name), member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value) and not _is_under_secret_name(path):
            return list(redact_command(value))
        return [redact_value((*path, index), item) for index, item in enumerate(value)]
    if is_secret(path, value):
        return "*" * len(str(value))
    if isinstance(value, str):
        return _without_tokens(value) if _is_harmless_setting(path, value) else redact_text(value)
    return value


def is_secret(path: KeyPath, value: object) -> bool:
    """Whether a scalar is hidden whatever it looks like."""
    if value is None or isinstance(value, bool) or not _is_under_secret_name(path):
        return False
    if not isinstance(value, str) and not _is_in_free_table(path):
        return bool(re.search(r"(?i)pass|pin|secret", _names(path)[-1]))  # any other number is a limit
    return bool(value) and not is_reference(str(value)) and not is_harmless(str(value))


def is_shown(path: KeyPath, value: object) -> bool:
    """Whether a scalar is shown whatever stands around it."""
    if not isinstance(value, str):
        return not _is_in_free_table(path)
    return _is_harmless_setting(path, value) or (_is_exempt_from_names(path) and not hidden_in(value))


def is_key_shown(path: KeyPath) -> bool:
    """The same for the last key of a path. A command line, or a value that was pasted in its place, is not."""
    return path[:-1] in _TABLES_OF_IDS or is_readable_name(str(path[-1]))


def _redact_key(path: KeyPath) -> str:
    return (_without_tokens if is_key_shown(path) else redact_text)(str(path[-1]))


def _is_harmless_setting(path: KeyPath, value: str) -> bool:
    return _is_harmless_key(path) and (is_readable_name(value) or re.fullmatch(_TRUST_HASH, value) is not None)


def _without_tokens(text: str) -> str:
    return blanked(text, find_tokens(text))


def _names(path: KeyPath) -> list[str]:
    return [step for step in path if isinstance(step, str)]


@lru_cache(maxsize=1024)
def _is_under_secret_name(path: KeyPath) -> bool:
    return bool(names := _names(path)) and is_secret_name(names[-1]) and not _is_exempt_from_names(path)


@lru_cache(maxsize=1024)
def _is_exempt_from_names(path: KeyPath) -> bool:
    """Where a key that sounds secret holds a word of a pattern, a variable's name, or a level of access."""
    names = _names(path)
    is_level = names[:1] == ["permissions"] or names[:2] == ["shell_environment_policy", "filters"]
    return is_level or names[-2:] == ["pattern", "token"] or any(name in _NAMES_A_VARIABLE for name in names[-2:])


def _is_in_free_table(path: KeyPath) -> bool:
    return any(re.fullmatch(_FREE_TABLE, name) for name in _names(path)[:-1])


@lru_cache(maxsize=1024)
def _is_harmless_key(path: KeyPath) -> bool:
    names = _names(path)
    return bool(names and re.fullmatch(_HARMLESS_KEY, names[-1])) and not _is_in_free_table(path)
