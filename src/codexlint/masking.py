"""Former names of the redaction gate's functions."""

from collections.abc import Callable, Iterable

from codexlint.redaction import redact_command as mask_words
from codexlint.redaction import redact_span as masked
from codexlint.redaction import redact_text as mask
from codexlint.redaction.known import KnownSecrets
from codexlint.redaction.patterns import find_secrets

__all__ = ["find_secrets", "hiding", "mask", "mask_words", "masked"]


def hiding(secrets: Iterable[str]) -> Callable[[str], str]:
    return KnownSecrets(secrets).hide
