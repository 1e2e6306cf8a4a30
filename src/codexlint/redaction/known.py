"""Values that are known to be secret by where they stand, to be masked wherever else they turn up."""

import re
from collections.abc import Iterable

from codexlint.redaction.plain import is_plain
from codexlint.redaction.ranges import Range, blanked

_RUN = re.compile(r"[^\W_]+")
_SHORTEST = 4
_SHORTEST_PLAIN = 6  # anything shorter would also match ordinary words


class KnownSecrets:
    """Secrets are found by their first run of letters and digits, so a search takes no longer when there are many."""

    def __init__(self, secrets: Iterable[str], readable: Iterable[str] = ()) -> None:
        """A secret that is also one of the `readable` words, such as a key, is left alone where it stands bare."""
        self._by_first_run: dict[str, dict[tuple[int, int], set[str]]] = {}
        found = {form.lower() for secret in set(secrets) for form in _forms(secret)}
        if found:
            found -= {form for text in readable for form in (text.lower(), *_RUN.findall(text.lower()))}
        for secret in found:
            if first := _RUN.search(secret):
                by_shape = self._by_first_run.setdefault(first[0], {})
                by_shape.setdefault((first.start(), len(secret)), set()).add(secret)

    def __bool__(self) -> bool:
        return bool(self._by_first_run)

    def hide(self, text: str) -> str:
        return blanked(text, self.find(text))

    def find(self, text: str) -> list[Range]:
        ranges = []
        for run in _RUN.finditer(text) if self else ():
            for (lead, length), secrets in self._by_first_run.get(run[0].lower(), {}).items():
                start = run.start() - lead
                if start >= 0 and text[start : start + length].lower() in secrets:
                    ranges.append((start, start + length))
        return ranges


def _forms(secret: str) -> list[str]:
    """A secret, and the parts of it that a message may quote alone once it is split or unescaped."""
    parts = {secret, *secret.split(), *re.split(r"[\s\\\"'/:=,;|&@]+", secret), *_RUN.findall(secret)}
    forms = [part for part in parts if len(part) >= _SHORTEST and not is_plain(part)]
    return [*forms, secret] if len(secret) >= _SHORTEST_PLAIN else forms
