"""Skills: which SKILL.md files Codex finds, and the front matter that makes it drop one."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from codexlint.codex.disk import Disk, Entry, ancestors
from codexlint.codex.folders import list_below
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.front_matter import Field, front_matter, read_fields
from codexlint.syntax.source import ParseError, Source, Span, per_source, trim

FILE_NAME = "SKILL.md"
MAX_DEPTH = 6
MAX_NAME = 64

Miss = Literal["name", "link", "depth"]

_TEXT = ("text", "null", "empty")
_FIELD_KINDS = {"name": _TEXT, "description": _TEXT, "metadata": ("mapping", "empty")}
_METADATA_KINDS = {"short-description": _TEXT}


class Skills(NamedTuple):
    errors: list[ParseError]
    unread: list[tuple[str, Miss]]  # files that were meant as skills


@derived
def skills(setup: Setup) -> Skills:
    found = Skills([], [])
    for root in _roots(setup):
        _read_root(root, setup.disk, found)
    return found


def _roots(setup: Setup) -> list[str]:
    """A project's skills load even when it is not trusted."""
    around = list(setup.project.folders) if setup.project else []
    if setup.is_live:
        around.append(setup.invocation.user_home)
    owners = [layer.folder for layer in setup.all_layers if layer.owns_folder]
    owners += [os.path.join(folder, ".agents") for folder in around]
    return [os.path.join(owner, "skills") for owner in dict.fromkeys(owners) if setup.in_scope(owner)]


def _read_root(root: str, disk: Disk, found: Skills) -> None:
    def depth(entry: Entry) -> int:
        return entry.path.count(os.sep, len(root) + 1)

    def enters(folder: Entry) -> bool:
        # One level past Codex, to see what it just misses. Installed packages are not the user's to fix.
        return depth(folder) <= MAX_DEPTH and not folder.name.startswith(".") and folder.name != "node_modules"

    listing = list_below(root, disk, enters)
    found.errors.extend(listing.errors)
    misses = {
        entry.path: _miss(entry, depth(entry))
        for entry in listing.files
        if re.fullmatch(r"(?i)skills?\.md(?:\.txt)?", entry.name) and (entry.is_file or entry.is_link)
    }
    loaded = [path for path, miss in misses.items() if miss is None]
    found.errors.extend(filter(None, (_read_error(path, disk) for path in loaded)))
    # Whatever lies within a skill is its material, and a SKILLS.md beside the skills is their index.
    skill_folders = set(map(os.path.dirname, loaded))
    for path, miss in misses.items():
        is_index = miss == "name" and not disk.head(path).startswith(b"---")
        if miss and not is_index and skill_folders.isdisjoint(ancestors(path)):
            found.unread.append((path, miss))


def _miss(entry: Entry, depth: int) -> Miss | None:
    if entry.name != FILE_NAME:
        return "name"
    if entry.is_link:
        return "link"
    return "depth" if depth > MAX_DEPTH else None


def _read_error(path: str, disk: Disk) -> ParseError | None:
    try:
        source = disk.read(path)
    except ParseError as error:
        return error
    return _front_matter_error(source) if source else None


@per_source
def _front_matter_error(source: Source) -> ParseError | None:
    try:
        fields = _fields(front_matter(source))
    except ParseError as error:
        return error
    description = fields.get("description")
    if description is None or not trim(description.text):
        place = description.line if description else source.line(1)
        return ParseError(place, "the front matter has no `description`", advice="say when to use the skill")
    name = fields.get("name")
    if name and trim(name.text):
        if len(" ".join(name.text.split())) > MAX_NAME:
            return ParseError(name.line, f"the name is longer than {MAX_NAME} characters", advice="shorten it")
    elif len(os.path.basename(os.path.dirname(source.path))) > MAX_NAME:
        problem = f"the folder's name is longer than {MAX_NAME} characters"
        return ParseError(source.line(1), problem, advice="give the skill a shorter `name`")
    return None


def _fields(block: Span) -> dict[str, Field]:
    """What Codex cannot read as written, it reads once more with loose values quoted."""
    try:
        return _known(read_fields(block), _FIELD_KINDS)
    except ParseError as error:
        repaired = read_fields(block, repair=True)
        try:
            return _known(repaired, _FIELD_KINDS)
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
