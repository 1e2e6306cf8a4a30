"""The open files, and the findings in their trees. Nothing here knows the protocol."""

import os
from collections.abc import Iterator

from codexlint.codex.disk import Disk
from codexlint.codex.setup import Setup
from codexlint.engine.checking import run_checks
from codexlint.engine.fixing import plan
from codexlint.engine.host import Host
from codexlint.engine.loading import setups_of
from codexlint.engine.options import Options
from codexlint.engine.result import Result
from codexlint.engine.run import check_all
from codexlint.engine.targets import Target, here
from codexlint.errors import CannotRunError
from codexlint.finding import Finding
from codexlint.fixes.applying import Change, apply, with_changes
from codexlint.fixes.dry_run import DryRun, Tree
from codexlint.fixes.ignoring import ignore
from codexlint.fixes.model import Fix
from codexlint.lsp.buffers import Buffer, open_buffer
from codexlint.syntax.source import Source

Stamp = tuple[int, ...] | None
_UNKNOWN: Stamp = ()


class Session:
    def __init__(self, host: Host, options: Options) -> None:
        self._host = host
        self._options = options._replace(verifies_fixes=False, offers_choices=True)
        self._has_verified = False
        self._texts: dict[str, str] = {}  # by URI
        self._disk = Disk()
        self._stamps: dict[str, Stamp] = {}
        self.buffers: dict[str, Buffer] = {}
        self.result = Result([], [], set())

    def open(self, uri: str, path: str, text: str) -> None:
        """Also after a save, which may have changed what the file is to Codex."""
        if buffer := open_buffer(path, _savable(text), self._host):
            self.buffers[uri] = buffer
            self.edit(uri, text)

    def edit(self, uri: str, text: str) -> None:
        if uri in self.buffers:
            self._texts[uri] = _savable(text)

    def close(self, uri: str) -> None:
        self.buffers.pop(uri, None)
        self._texts.pop(uri, None)

    def is_checked(self, uri: str) -> bool:
        buffer = self.buffers.get(uri)
        return buffer is not None and (buffer.tree is not None or buffer.path in self.result.files)

    def check(self) -> None:
        """Only the latest text of each file is kept, and only a changed one is parsed again."""
        overlay = self._overlay()
        for path, source in self._disk.sources.items():
            if overlay.get(path, source.text) != source.text:
                source.release()
        self._disk = Disk(overlay, earlier=self._disk)
        self._has_verified = False
        self.result = self._checked(self._options, self._disk)
        # A path that is new here is checked once more: it may have been written since it was read.
        looked_at = self._disk.looked_at - self._disk.overlay.keys()
        self._stamps = {path: self._stamps.get(path, _UNKNOWN) for path in looked_at}

    def poll(self) -> bool:
        """Whether anything that the last check looked at may have changed on disk."""
        disk, before = Disk(), self._stamps
        self._stamps = {path: _stamp(disk.status(path)) for path in before}
        return before != self._stamps

    def verify_fixes(self) -> None:
        """Find out which fixes are safe. That takes several checks, so it waits until the editor asks for actions."""
        if not self._has_verified and any(one.fix and one.fix.is_evident for one in self.result.findings):
            self.result = self._checked(self._options._replace(verifies_fixes=True), self._disk)
        self._has_verified = True

    def findings_in(self, uri: str) -> list[Finding]:
        buffer = self.buffers.get(uri)
        return [finding for finding in self.result.findings if buffer and finding.span.path == buffer.path]

    def source(self, uri: str) -> Source:
        """A file's text as the editor shows it."""
        return Source(self.buffers[uri].path, self._texts[uri])

    def setups_for(self, uri: str) -> list[Setup]:
        """Those of a file's own tree, then of the other open trees, then of the editor's working folder."""
        disk = self._disk.with_overlay(self._overlay())
        trees = dict.fromkeys([self.buffers[uri].tree, *self._trees(), here(self._host, disk)])
        return [setup for tree in trees if tree for setup in setups_of(tree, self._options, disk)]

    def quick_fixes(self, uri: str, findings: list[Finding]) -> Iterator[tuple[Finding, Fix]]:
        """The fixes that verification lets through, then the suppressions that take effect."""
        if not findings:
            return
        tree = Tree(setups_of(self.buffers[uri].tree or self._trees()[0], self._options, self._disk), run_checks)
        for finding in findings:
            fixes = filter(None, (finding.fix, *finding.other_fixes))
            yield from ((finding, fix) for fix in fixes if fix.is_safe or not DryRun(tree, [fix]).refusal())
        for finding in findings:
            if (suppression := ignore(finding, tree.setups[-1])) and self._takes_effect(suppression):
                yield finding, suppression._replace(unsafe="")

    def safe_changes(self, uri: str) -> list[Change]:
        """What `--fix` would do about the findings in one file."""
        trees = [tree._replace(only=self.buffers[uri].path) for tree in self._trees()]
        options = self._options._replace(verifies_fixes=True)
        return [] if self.result.crashes else plan(trees, options, self._disk, unsafe=False)

    def _checked(self, options: Options, disk: Disk) -> Result:
        try:
            return check_all(self._trees(), options, disk)
        except CannotRunError as error:  # a damaged baseline, which must not hide the findings
            result = check_all(self._trees(), options._replace(baseline=""), disk)
            return result._replace(crashes=(*result.crashes, str(error)))

    def _takes_effect(self, suppression: Fix) -> bool:
        """It may not: the ignores of a project count only once it is trusted."""
        after = self._checked(self._options, with_changes(self._disk, apply([suppression]) or []))
        return after.suppressed > self.result.suppressed

    def _trees(self) -> list[Target]:
        return list(dict.fromkeys(buffer.tree for buffer in self.buffers.values() if buffer.tree))

    def _overlay(self) -> dict[str, str]:
        return {buffer.path: buffer.as_saved(self._texts[uri]) for uri, buffer in self.buffers.items()}


def _savable(text: str) -> str:
    """Half of an emoji can be sent, but not saved."""
    return text.encode(errors="replace").decode()


def _stamp(status: os.stat_result | None) -> Stamp:
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size) if status else None
