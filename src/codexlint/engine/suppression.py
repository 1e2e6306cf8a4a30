"""Ignore comments, and the ignores and severities of `codexlint.toml`."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import islice

from codexlint.checks.project.own_settings import INVALID_SETTINGS, UNUSED_IGNORE, unknown_check
from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup
from codexlint.finding import SEVERITIES, Finding
from codexlint.registry import CHECKS, NOT_CHECKED
from codexlint.settings import Settings, all_settings
from codexlint.syntax.comments import MARK, ignore_comments
from codexlint.syntax.source import Span

MAX_COMMENTS = 1000  # in one file; any more silence nothing
_NEVER_SUPPRESSED = (NOT_CHECKED, INVALID_SETTINGS)  # a mistake in `select` would otherwise hide itself


def suppress(
    findings: list[Finding], setups: list[Setup], wants: Callable[[str], bool], *, honour_ignores: bool
) -> tuple[list[Finding], list[Finding]]:
    """The findings that stay, with those about the ignores themselves, and the findings that were silenced."""
    if not honour_ignores:
        return findings, []
    suppressor = _Suppressor(setups)
    results = [suppressor.apply(finding) for finding in findings]
    results += [suppressor.apply(finding) for finding in list(suppressor.mistakes(wants)) if wants(finding.check)]
    return [finding for finding, stays in results if stays], [finding for finding, stays in results if not stays]


class _Suppressor:
    def __init__(self, setups: list[Setup]) -> None:
        self._setups = setups
        self._setup = setups[-1]
        self._settings = all_settings(self._setup)
        self._used: set[tuple[Span, str]] = set()
        self._comments = {
            path: list(islice(ignore_comments(source), MAX_COMMENTS))
            for path, source in self._setup.disk.sources.items()
            if MARK in source.text and path.endswith((".toml", ".rules")) and self._in_scope(path)
        }

    def apply(self, finding: Finding) -> tuple[Finding, bool]:
        """The finding at its configured severity, and whether it stays."""
        if finding.check in _NEVER_SUPPRESSED:
            return finding, True
        naming = [comment for comment in self._comments.get(finding.span.path, ()) if finding.check in comment.ids]
        line = finding.span.line if naming else 0
        suppressors = [comment.span for comment in naming if comment.first_line <= line <= comment.last_line]
        for settings in self._settings:
            if self._reaches(settings, finding.span.path):
                suppressors += _suppressors(settings, finding)
                severity = settings.document.root.value_at("severity", finding.check)
                finding = finding._replace(severity=severity) if severity in SEVERITIES else finding
        self._used.update((span, finding.check) for span in suppressors)
        return finding, not suppressors

    def mistakes(self, wants: Callable[[str], bool]) -> Iterator[Finding]:
        comments = [comment for in_file in self._comments.values() for comment in in_file]
        entries = [(comment.span, check_id) for comment in comments for check_id in comment.ids[: len(CHECKS)]]
        for comment in comments:
            if not comment.ids:
                message, advice = "this comment ignores nothing", "write `# codexlint: ignore[ID] reason`"
                yield Finding(comment.span, "warning", "advice", message, advice, check=INVALID_SETTINGS)
        yield from (
            unknown_check(check_id, span.narrow(check_id)) for span, check_id in entries if check_id not in CHECKS
        )
        # A plain `ignore` states a policy, so it need not match anything today.
        for settings in self._settings:
            by_path = (
                settings.document.root.table_at("ignore-paths").values() if self._in_scope(settings.folder) else ()
            )
            entries += [(node.span, str(node.value)) for ids in by_path for node in ids.array]
        for span, check_id in entries:
            if check_id in CHECKS and wants(check_id) and (span, check_id) not in self._used:
                message = f"there is no `{check_id}` finding for this to ignore"
                yield Finding(span.narrow(check_id), "note", "advice", message, "delete it", check=UNUSED_IGNORE)

    def _in_scope(self, path: str) -> bool:
        return any(setup.in_scope(path) for setup in self._setups)

    def _reaches(self, settings: Settings, path: str) -> bool:
        """The user's settings reach everything. A project's reach only its own files."""
        if not self._setup.in_project(settings.folder):
            return True
        layer = self._setup.layer_of(path)
        is_users = is_within(path, os.path.join(self._setup.invocation.user_home, ".agents"))
        return layer.kind == "project" if layer else is_within(path, os.path.dirname(settings.folder)) and not is_users


def _suppressors(settings: Settings, finding: Finding) -> Iterator[Span]:
    root = settings.document.root
    selected = [node.value for node in root.array_at("select") if node.string in CHECKS]
    if selected and finding.check not in selected:
        yield root.table["select"].span
    ignored = list(root.array_at("ignore"))
    for pattern, ids in root.table_at("ignore-paths").items():
        if fnmatchcase(os.path.relpath(finding.span.path, settings.folder).replace(os.sep, "/"), pattern):
            ignored += ids.array
    yield from (node.span for node in ignored if node.value == finding.check)
