"""Text that may hold a secret anywhere, such as a command line. Only what is plain is shown."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from codexlint.redaction.caching import remembered
from codexlint.redaction.known import KnownSecrets
from codexlint.redaction.patterns import find_secrets, is_stand_in
from codexlint.redaction.plain import is_identifier, is_plain, is_plain_name, is_short_words
from codexlint.redaction.ranges import Range, blanked, shifted

# Quotes and written line breaks part words too, so a file's text needs no unescaping.
_WORD = r"""(?:[^\s"'`\\]|(?<!\\)\\++(?![\s"']|[nrt](?![a-z])))++"""
_EDGES = "()[]{},;:."
_ROOT = r"(?:~\w*|\.\.?|\$\{?\w+\}?|%\w+%|[A-Za-z]:)?[/\\]"
_URL = (
    r"(?P<before>.*?)://(?:(?P<user>(?![^/@:]*(?::\d+)?/)[^:]*?)(?::(?P<password>.*))?@)?(?P<host>[^/?#@]*)(?P<rest>.*)"
)
_NAME = r"-{0,2}[A-Za-z_][\w.-]+=(?!=|$)"
_MOST_NAMES = 2  # as in `--env=NAME=value`
_LONGEST_WORD = 2000


def redact_text(text: str) -> str:
    return blanked(text, hidden_in(text))


def redact_command(words: Sequence[str]) -> tuple[str, ...]:
    """A command's words, each seen with the ones before it."""
    line = " ".join(words)
    if not (ranges := hidden_in(line)):
        return tuple(words)
    named = {start for start, _, certain in find_secrets(line) if not certain} & {start for start, _ in ranges}
    line, start, result = blanked(line, ranges), 0, []
    for word in words:
        # After `--password`, all of the word is the secret, whatever spaces it holds.
        result.append("*" * len(word) if start in named else line[start : start + len(word)])
        start += len(word) + 1
    return tuple(result)


@remembered
def hidden_in(text: str) -> tuple[Range, ...]:
    named = list(named_in(text))
    repeated = KnownSecrets(text[start:end] for start, end in named).find(text) if named else []
    return *unplain_in(text), *named, *repeated


@remembered
def unplain_in(text: str) -> tuple[Range, ...]:
    hidden = {chunk: ranges for chunk in set(text.split()) if (ranges := _hidden_in_chunk(chunk))}
    chunks = (found for found in re.finditer(r"\S+", text) if found[0] in hidden) if hidden else ()
    return tuple(part for found in chunks for part in shifted(hidden[found[0]], found.start()))


def named_in(text: str) -> Iterator[Range]:
    """Secrets that may look like plain words."""
    for start, end, certain in find_secrets(text):
        if certain or not is_harmless(text[start:end]):
            yield start, end


def is_harmless(value: str) -> bool:
    """Whether a value under a secret's name is plainly a placeholder, or the path of the file that holds the secret."""
    if re.match(_ROOT, value):
        return not re.search(r"\s", value) and is_plain_name(value)
    return is_stand_in(value) and value[0] not in "$%{*" and all(map(is_plain, value.split()))


@lru_cache(maxsize=4096)
def is_readable_name(name: str) -> bool:
    """Whether a key, or a value that only names something, is shown whatever stands around it."""
    if is_short_words(name) and ":" not in name and "=" not in name:
        return True
    return is_identifier(name) or (re.match(_ROOT, name) is not None and "://" not in name)


@lru_cache(maxsize=16384)
def _hidden_in_chunk(chunk: str) -> tuple[Range, ...]:
    """A chunk is what stands between spaces. Configuration repeats the same ones over and over."""
    if is_short_words(chunk) and "://" not in chunk:
        return ()
    words = re.finditer(_WORD, chunk)
    return tuple(found for word in words for found in shifted(_hidden_in_word(word[0]), word.start()))


def _hidden_in_word(word: str) -> Iterator[Range]:
    """A word is hidden whole, as punctuation may be part of a secret. Only a name, a host or a folder is kept."""
    if len(word) > _LONGEST_WORD:
        yield 0, len(word)
        return
    start, end = len(word) - len(word.lstrip("([{,")), len(word.rstrip(_EDGES))
    for _ in range(_MOST_NAMES):
        name = re.compile(_NAME).match(word, start, end)
        if not name or not is_plain(name[0]):
            break
        start = name.end()
    value = word[start:end]
    if "://" in value and (url := re.fullmatch(_URL, value)) and is_plain(url["before"]):
        yield from shifted(_hidden_in_url(url), start)
    elif is_plain(value) or _is_pinned_package(value):
        return
    elif re.match(_ROOT, value) and not re.search(r"[+=]", value):
        yield from shifted(_hidden_in_path(value, is_plain_name), start)
    else:
        yield start, end


def _is_pinned_package(word: str) -> bool:
    package = re.fullmatch(r"([\w@.:+-]+/[\w@./:+-]+)[@#](?:sha256:)?[0-9a-f]{7,64}", word)
    return package is not None and is_plain(package[1])


def _hidden_in_url(url: re.Match[str]) -> Iterator[Range]:
    if url["user"] and not is_plain(url["user"]):
        yield url.span("user")
    if url["password"] and not re.fullmatch(r"\$\{?\w+\}?", url["password"]):
        yield url.span("password")
    if not is_plain_name(url["host"]) and not url["host"].startswith("["):
        labels = re.finditer(r"[^.]+", url["host"])
        yield from shifted((label.span() for label in labels if not is_plain_name(label[0])), url.start("host"))
    path, _, query = url["rest"].partition("?")
    yield from shifted(_hidden_in_path(path, is_plain), url.start("rest"))
    for field in re.finditer(r"(?:[^&]|&(?![a-z_][\w.-]+=))+", query):
        yield from shifted(_hidden_in_word(field[0]), url.start("rest") + len(path) + 1 + field.start())


def _hidden_in_path(path: str, is_shown: Callable[[str], bool]) -> Iterator[Range]:
    """A slash may be part of a secret, so one hidden part takes the doubtful ones with it, and all between them."""
    parts = list(re.finditer(r"[^/\\]+", path))
    if not all(is_shown(part[0]) for part in parts):
        doubtful = [part for part in parts if not is_shown(part[0]) or re.search(r"\w[A-Z]", part[0])]
        yield doubtful[0].start(), doubtful[-1].end()
