"""Characters that a model reads and a reviewer does not see."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Literal, NamedTuple

from codexlint.analysis.checked_plugins import checked_skills
from codexlint.codex.agents import agent_files
from codexlint.codex.disk import is_within
from codexlint.codex.instructions import instructions
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import BOM, ParseError, Source, Span

Kind = Literal["tags", "direction", "zero-width"]

_PROSE_SETTINGS = ("instructions", "developer_instructions", "compact_prompt", "description")
_TAG_OFFSET = 0xE0000
_TAGS = "\U000e0000-\U000e007f"
_OVERRIDES = "\u202d\u202e"
_EMBEDDINGS = "\u202a-\u202c\u2066-\u2069"
# Unicode's default-ignorable characters, except the soft hyphen, which word processors leave in ordinary text.
_INVISIBLE = (
    "[\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f"
    "\ufeff\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_RUN = f"[^\0-\u034e](?<={_INVISIBLE}){_INVISIBLE}*"  # `re` skips ahead five times as fast with one range first
_BLACK_FLAG = "\U0001f3f4"
_FLAG_TAGS = ("gbeng\x7f", "gbsct\x7f", "gbwls\x7f")  # the only emoji that are spelt with tags
_LONGEST_JOIN = 2  # as in an emoji: a variation selector and a joiner
_MOST_LEFTOVERS = 7  # on one line; pasting from the web leaves a few, and a message needs more


class InvisibleText(NamedTuple):
    """The invisible characters of one line."""

    kind: Kind
    runs: list[Span]

    @property
    def span(self) -> Span:
        return self.runs[0]._replace(end=self.runs[-1].end)

    @property
    def length(self) -> int:
        return sum(run.end - run.start for run in self.runs)

    @property
    def decoded(self) -> str:
        """The ASCII text that its tag characters spell."""
        return "".join(_untagged(run.text) for run in self.runs)


@derived
def hidden_in_prose(setup: Setup) -> list[InvisibleText]:
    """In all the instructions, skills and settings that the model reads."""
    places = [source.span(0, len(source.text)) for source in (*markdown_files(setup), *_skill_references(setup))]
    tables = [*(layer.settings for layer in setup.layers), *(file.root for file in agent_files(setup))]
    tables += [role for layer in setup.layers for role in layer.settings.table_at("agents").values()]
    places += [node.span for table in tables for node in filter(None, map(table.get, _PROSE_SETTINGS))]
    return [found for place in places for found in invisible_text(place)]


def markdown_files(setup: Setup) -> Iterator[Source]:
    sources = [file.source for file in instructions(setup).files]
    skills = [setup.disk.sources.get(file.path) for found in checked_skills(setup) for file in found.files]
    return (
        source for source in (*sources, _base_instructions(setup), *skills) if source and setup.in_scope(source.path)
    )


def _skill_references(setup: Setup) -> Iterator[Source]:
    """The pages beside a repository's SKILL.md, or one folder down, which it sends the model to read."""
    disk = setup.disk
    skills = [file.path for found in checked_skills(setup) for file in found.files] if setup.boundary else []
    for path in (skill for skill in skills if is_within(skill, setup.boundary or "")):
        beside = disk.entries(os.path.dirname(path))
        below = (entry for one in beside if one.is_folder and not one.is_link for entry in disk.entries(one.path))
        for page in (*beside, *below):
            is_page = page.name.endswith(".md") and page.name != "SKILL.md" and not setup.is_foreign(page.path)
            if is_page and not (text := disk.text(page.path)).isascii() and re.search(_RUN, text):
                yield disk.read(page.path, lossy=True) or Source(page.path)


def _base_instructions(setup: Setup) -> Source | None:
    setting = setup.config.get("model_instructions_file")
    if setting is None or not (setting.string or "").endswith((".md", ".txt")):
        return None
    path = setup.resolve(setting)
    with suppress(ParseError):  # `missing-file` reports it
        return setup.disk.read(path) if setup.can_look_up(path) and not setup.is_foreign(path) else None
    return None


def invisible_text(place: Span) -> Iterator[InvisibleText]:
    source = place.source
    if source.text.isascii():
        return
    import unicodedata

    start = max(place.start, source.text.startswith(BOM))
    runs = (source.span(*run.span()) for run in re.compile(_RUN).finditer(source.text, start, place.end))
    for line, on_line in groupby(runs, key=lambda run: run.line):
        letters = filter(str.isalpha, set(source.line(line).text))
        is_right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters)
        unexplained = [run for run in on_line if not _belongs_to_its_text(run, is_right_to_left)]
        if kind := _kind(unexplained):
            yield InvisibleText(kind, unexplained)


def _belongs_to_its_text(run: Span, is_right_to_left: bool) -> bool:
    """Whether an emoji or a script needs these characters."""
    text = run.source.text
    before, after = text[run.start - 1 : run.start], text[run.end : run.end + 1]
    if spelt := _untagged(run.text):
        return before == _BLACK_FLAG and spelt in _FLAG_TAGS and len(spelt) == len(run.text)
    if re.search(f"[{_OVERRIDES}]", run.text):
        return False
    if re.search(f"[{_EMBEDDINGS}]", run.text):
        return is_right_to_left and len(run.text) <= 2 * _LONGEST_JOIN
    return len(run.text) <= _LONGEST_JOIN and (is_right_to_left or not (before + after).isascii())


def _kind(runs: list[Span]) -> Kind | None:
    characters = "".join(run.text for run in runs)
    if _untagged(characters):
        return "tags"
    if re.search(f"[{_OVERRIDES}{_EMBEDDINGS}]", characters):
        return "direction"
    has_long_run = any(len(run.text) > _LONGEST_JOIN for run in runs)
    return "zero-width" if has_long_run or len(characters) > _MOST_LEFTOVERS else None


def _untagged(text: str) -> str:
    return "".join(chr(ord(tag) - _TAG_OFFSET) for tag in re.findall(f"[{_TAGS}]", text))
