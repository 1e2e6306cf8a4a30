"""AGENTS.md: which file each folder gives, and how much of it fits."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codexlint.codex.disk import Disk
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import ParseError, Source, trim

NAMES = ("AGENTS.override.md", "AGENTS.md")
DEFAULT_BUDGET = 32 * 1024
_BYTES_AFTER_GLOBAL = 23
_BYTES_BETWEEN_FILES = 2


class InstructionFile(NamedTuple):
    source: Source
    size: int  # in bytes; 0 if it is blank
    hides: tuple[str, ...] = ()  # the files beside it that Codex therefore does not read
    is_global: bool = False
    kept: int = 0  # how many of its bytes reach the model


class Instructions(NamedTuple):
    files: list[InstructionFile]  # the global one first, then from the project's root down
    budget: int
    unreadable: list[ParseError]

    @property
    def combined_size(self) -> int:
        """The bytes that the model gets, with what Codex puts between the files."""
        sent = [file for file in self.files if file.kept]
        between = sum(_BYTES_AFTER_GLOBAL if file.is_global else _BYTES_BETWEEN_FILES for file in sent[:-1])
        return sum(file.kept for file in sent) + between


@derived
def instructions(setup: Setup) -> Instructions:
    written = setup.config.value_at("project_doc_max_bytes")
    budget = written if type(written) is int and written >= 0 else DEFAULT_BUDGET
    result, disk = Instructions([], budget, []), setup.disk
    if setup.invocation.codex_home:
        # Unlike in a project, a blank file gives way to the next, and no budget applies.
        found = _candidates(setup.invocation.codex_home, NAMES, disk, result.unreadable)
        if file := _winner([file for file in found if file.size]):
            result.files.append(file._replace(is_global=True, kept=file.size))
    if setup.project is None:
        return result
    names = (*NAMES, *fallback_names(setup))
    for folder in setup.project.folders:
        if file := _winner(_candidates(folder, names, disk, result.unreadable)):
            kept = min(file.size, budget)
            result.files.append(file._replace(kept=kept))
            budget -= kept
    return result


def linked_files(setup: Setup) -> Iterator[str]:
    """The project's links that Codex follows for instructions. One that leads nowhere here may do so elsewhere."""
    names = (*NAMES, *fallback_names(setup))
    for folder in setup.project.folders if setup.project else ():
        for path in (os.path.join(folder, name) for name in names):
            if setup.disk.is_link(path):
                yield path
            if setup.disk.is_file(path):
                break


def fallback_names(setup: Setup) -> list[str]:
    names = dict.fromkeys(trim(node.string or "") for node in setup.config.array_at("project_doc_fallback_filenames"))
    return [name for name in names if name and name not in NAMES and is_usable_fallback(name, setup)]


def is_usable_fallback(name: str, setup: Setup) -> bool:
    return "/" not in name or setup.release.has("fallback_filename_may_have_folder")


def _candidates(folder: str, names: Iterable[str], disk: Disk, errors: list[ParseError]) -> list[InstructionFile]:
    found = []
    for path in filter(disk.is_file, (os.path.join(folder, name) for name in names)):
        try:
            source = disk.read(path, lossy=True) or Source(path)
        except ParseError as error:
            errors.append(error)
        else:
            found.append(InstructionFile(source, disk.size(path) if trim(source.text) else 0))
    return found


def _winner(candidates: list[InstructionFile]) -> InstructionFile | None:
    if not candidates:
        return None
    first, *others = candidates
    lost = (other.source.path for other in others if other.size and other.source.text != first.source.text)
    return first._replace(hides=tuple(lost))
