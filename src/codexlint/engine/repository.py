"""Paths as code hosts read them: from the root of the repository, with links resolved."""

import os
from functools import cached_property

from codexlint.codex.disk import Disk, is_within
from codexlint.engine.result import Result
from codexlint.syntax.source import Source, Span


class RepositoryPaths:
    def __init__(self, result: Result, cwd: str, disk: Disk) -> None:
        self._result = result
        self._cwd = cwd
        self._disk = disk
        self._known: dict[Source, str | None] = {}

    def of(self, span: Span) -> str | None:
        """None for a file outside the repository."""
        if span.source not in self._known:
            self._known[span.source] = self._from_root(span.source) if span.source.is_file else None
        return self._known[span.source]

    def _from_root(self, source: Source) -> str | None:
        folder, name = os.path.split(source.path)
        link = os.path.join(self._disk.real(folder), name)
        # A finding with no text is about the link itself, or about a file that is not ours to point into.
        for path in (self._disk.real(source.path), link) if source.text else (link, source.path):
            if is_within(path, self._root):
                return os.path.relpath(path, self._root).replace(os.sep, "/")
        return None

    @cached_property
    def _root(self) -> str:
        """The repository that was checked. Failing that, as for a folder of clones, the working folder."""
        disk = self._disk
        cwd = disk.real(self._cwd)
        files = {finding.span.path for finding in self._result.findings if finding.span.source.is_file}
        folders = {disk.real(read.folder) for read in self._result.read if not read.is_context}
        folders |= {os.path.dirname(disk.real(path)) for path in files}
        around_cwd = disk.repository(cwd)
        if around_cwd and any(is_within(folder, around_cwd) for folder in folders):
            return around_cwd
        repositories = set(filter(None, map(disk.repository, folders)))
        return repositories.pop() if len(repositories) == 1 else cwd
