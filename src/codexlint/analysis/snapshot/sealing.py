"""Stand-ins for text that may be secret. One shows whether the text has changed, and not what it was."""

import hashlib
from functools import lru_cache
from typing import Any

from codexlint.codex.config.origins import Key
from codexlint.codex.rules.notation import Pattern, sample
from codexlint.redaction import redact_command, redact_output, redact_text, redact_value

_MARK = "#sealed:"
_ROUNDS = 2000
_DIGEST_BYTES = 4  # enough to notice a change, and too few to single out a guess among many
# A file outlives a screen, so here even a plain word is not kept.
_SEALED_TABLES = {"env", "set", "http_headers", "headers", "query_params"}


class Sealer:
    """Seals text with a lock file's salt, and can open what it has sealed itself."""

    def __init__(self, salt: str) -> None:
        self._salt = salt.encode()
        self._redact = redact_output()
        self._texts: dict[str, str] = {}

    def setting(self, key: Key, value: Any) -> Any:
        if isinstance(value, str) and _SEALED_TABLES.intersection(key):
            return self._seal(value, "*" * 8)
        return self._seal_all(value, redact_value(key, value))

    def script(self, text: str) -> str:
        return self._seal(text, redact_text(text))

    def pattern(self, pattern: Pattern) -> list[list[str]]:
        """The first alternative is judged with the words before it, and the others on their own."""
        return [
            [self._seal(first, shown), *map(self.script, others)]
            for (first, *others), shown in zip(pattern, redact_command(sample(pattern)), strict=True)
        ]

    def names(self, data: Any) -> Any:
        """Data with a stand-in for each key, host or path that repeats a secret of the files."""
        if isinstance(data, dict):
            return {self.names(name): self.names(member) for name, member in data.items()}
        if isinstance(data, list | tuple):
            return list(map(self.names, data))
        if not isinstance(data, str) or _MARK in data or redact_text(data) == data:
            return data
        self._digest(data)  # the files of the pin may have masked it, although these do not
        return self._seal(data, data)

    def opened(self, data: Any) -> Any:
        """Data with each stand-in replaced by its text, or, if that is no longer in use, by its masked form."""
        if isinstance(data, dict):
            return {self.opened(name): self.opened(member) for name, member in data.items()}
        if isinstance(data, list):
            return list(map(self.opened, data))
        if isinstance(data, str) and _MARK in data:
            shown, _, digest = data.rpartition(_MARK)
            return self._texts.get(digest, shown)
        return data

    def _seal_all(self, value: Any, shown: Any) -> Any:
        if isinstance(value, dict):
            return dict(zip(value, map(self._seal_all, value.values(), shown.values()), strict=False))
        if isinstance(value, list):
            return list(map(self._seal_all, value, shown))
        return self._seal(value, shown) if isinstance(shown, str) else value

    def _seal(self, value: Any, shown: str) -> str:
        shown = self._redact(shown)
        if shown == value and _MARK not in shown:
            return shown
        return f"{shown}{_MARK}{self._digest(value)}"

    def _digest(self, value: Any) -> str:
        digest = _hash(ascii(value), self._salt)
        self._texts[digest] = value
        return digest


@lru_cache(maxsize=1024)
def _hash(text: str, salt: bytes) -> str:
    return hashlib.pbkdf2_hmac("sha256", text.encode(), salt, _ROUNDS, _DIGEST_BYTES).hex()
