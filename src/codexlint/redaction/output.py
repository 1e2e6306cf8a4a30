"""The last step of all output. It masks the secrets of every setup and command that the run was given."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple

from codexlint.redaction.files import hiding, redact_in_place
from codexlint.redaction.known import KnownSecrets
from codexlint.redaction.ranges import blanked
from codexlint.redaction.words import hidden_in, redact_text
from codexlint.syntax.source import Source, Span

if TYPE_CHECKING:
    from codexlint.codex.setup import Setup

NOT_SHOWN = "(not shown)"
_PROSE = (".md", ".txt")
# What a program must be able to use, and words of our own that a weak password may happen to equal.
_EXACT_FIELDS = {
    *("path", "uri", "folder", "hash"),
    *("check", "severity", "effect", "direction", "decision", "outcome", "trust", "kind", "markdown"),
}


class _Watched(NamedTuple):
    setups: list[Setup]
    scripts: list[Source]


_watched: ContextVar[_Watched | None] = ContextVar("watched", default=None)


@contextmanager
def gate() -> Iterator[None]:
    """One run of a command. What is watched within it is forgotten at its end."""
    token = _watched.set(_Watched([], []))
    try:
        yield
    finally:
        _watched.reset(token)


def watch(setup: Setup) -> Setup:
    """Keep the secrets of this setup's files, also of those that it reads later, out of the run's output."""
    _current().setups.append(setup)
    return setup


def watch_script(script: str) -> None:
    """The same for shell text that the user typed."""
    _current().scripts.append(Source("", script))


def watch_command(words: Sequence[str]) -> None:
    for script in (shlex.join(words), *words):
        watch_script(script)


def redact_output() -> Callable[[str], str]:
    """The function that each piece of output goes through."""
    watched = _current()
    sources = [*watched.scripts, *(source for setup in watched.setups for source in _sources(setup))]
    return hiding(source for source in dict.fromkeys(sources) if os.path.splitext(source.path)[1] not in _PROSE)


def redact_data(data: Any) -> Any:
    """The same for every string of what is about to be written as JSON."""
    redact = redact_output()

    def redacted(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: member if _is_exact(name, member) else redacted(member) for name, member in value.items()}
        if isinstance(value, list | tuple):
            return list(map(redacted, value))
        return redact(value) if isinstance(value, str) else value

    return redacted(data)


def redact_message(message: str, arguments: Sequence[str]) -> str:
    """An error message, which may repeat any of codexlint's own arguments."""
    line = shlex.join(arguments)
    return redact_output()(KnownSecrets(line[start:end] for start, end in hidden_in(line)).hide(message))


def redact_span(span: Span) -> str:
    """Text as it is written in its file."""
    if not is_quotable(span):
        return blanked(span.text, [(0, span.end - span.start)])
    return redact_in_place(span)


def redact_from(origin: Span | None, text: str) -> str:
    """A value that was read at `origin`."""
    if origin is None:
        return redact_text(text)
    if not is_quotable(origin):
        return NOT_SHOWN
    return text if text in redact_span(origin) else redact_text(hiding([origin.source])(text))


def is_quotable(origin: Span | None) -> bool:
    """Nothing is quoted from a file that a project leads to from outside itself."""
    return origin is None or not any(
        origin.path not in setup.invocation.rules_files and setup.is_foreign(origin.path)
        for setup in _current().setups
        if origin.path in setup.disk.sources
    )


def _is_exact(name: str, member: object) -> bool:
    return name in _EXACT_FIELDS and isinstance(member, str)


def _current() -> _Watched:
    return _watched.get() or _Watched([], [])


def _sources(setup: Setup) -> list[Source]:
    return [*setup.disk.sources.values(), *(layer.document.source for layer in setup.all_layers)]
