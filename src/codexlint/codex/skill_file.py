"""A SKILL.md: the name that Codex gives the skill, or the front matter that makes it drop the skill."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from codexlint.codex.disk import Disk
from codexlint.syntax.front_matter import Field, front_matter, read_fields
from codexlint.syntax.source import ParseError, Source, Span, per_source, trim

MAX_NAME = 64

_TEXT = ("text", "null", "empty")
_FIELD_KINDS = {"name": _TEXT, "description": _TEXT, "metadata": ("mapping", "empty")}
_METADATA_KINDS = {"short-description": _TEXT}


class SkillFile(NamedTuple):
    path: str
    name: str
    fields: tuple[Field, ...]


def read_skill(path: str, disk: Disk) -> SkillFile | ParseError | None:
    try:
        source = disk.read(path)
    except ParseError as error:
        return error
    return _parse(source) if source else None


@per_source
def _parse(source: Source) -> SkillFile | ParseError:
    try:
        fields, known = _fields(front_matter(source))
    except ParseError as error:
        return error.with_traceback(None)
    description = known.get("description")
    if description is None or not trim(description.text):
        place = description.line if description else source.line(1)
        advice = "indent the text below it" if re.search(r"[>|][+-]?\s*$", place.text) else "say when to use the skill"
        return ParseError(place, "the front matter has no `description`", advice=advice)
    given = " ".join(known["name"].text.split()) if "name" in known else ""
    name = given or os.path.basename(os.path.dirname(source.path))
    if len(name) <= MAX_NAME:
        return SkillFile(source.path, name, tuple(fields))
    if given:
        return ParseError(known["name"].line, f"the name is longer than {MAX_NAME} characters", advice="shorten it")
    problem = f"the folder's name is longer than {MAX_NAME} characters"
    return ParseError(source.line(1), problem, advice="give the skill a shorter `name`")


def _fields(block: Span) -> tuple[list[Field], dict[str, Field]]:
    """All fields, and those that Codex knows. If it cannot read them, it tries again with loose values quoted."""
    try:
        fields = read_fields(block)
        return fields, _known(fields, _FIELD_KINDS)
    except ParseError as error:
        repaired = read_fields(block, repair=True)
        try:
            return repaired, _known(repaired, _FIELD_KINDS)
        except ParseError:
            raise error from None


def _known(fields: Iterable[Field], kinds: Mapping[str, tuple[str, ...]]) -> dict[str, Field]:
    known: dict[str, Field] = {}
    for field in (field for field in fields if field.name in kinds):
        if first := known.get(field.name):
            raise ParseError(field.line, f"`{field.name}` is given twice", advice="keep one", first=first.line)
        if field.kind not in kinds[field.name]:
            if field.name == "metadata":
                raise ParseError(field.line, "`metadata` is not a mapping", advice="put `key: value` lines below it")
            raise ParseError(field.line, f"`{field.name}` is a {field.kind}, not text", advice="put it in quotes")
        _known(field.members, _METADATA_KINDS)
        known[field.name] = field
    return known
