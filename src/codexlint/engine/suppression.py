"""Ignore comments, and the ignores and severities of `codexlint.toml`."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from codexlint.checks import is_check
from codexlint.checks.project.own_settings import INVALID_SETTINGS, UNUSED_IGNORE, unknown_check
from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup
from codexlint.engine.checking import run_checks
from codexlint.engine.options import Options
from codexlint.finding import SEVERITIES, Finding
from codexlint.registry import NOT_CHECKED
from codexlint.settings import Settings, all_settings, written_settings
from codexlint.syntax.comments import MARK, IgnoreComment, ignore_comments
from codexlint.syntax.source import Source, Span, per_source

MAX_COMMENTS = 1000  # in one file; any more suppress nothing
_UNTRUSTED = "the project suppresses this, which counts only once it is trusted"


class Suppressor:
    """The ignores that count for one tree. A tree has no say in a check that `--config` names."""

    def __init__(self, setups: list[Setup], options: Options) -> None:
        self._setups = setups
        self._setup = setups[-1]
        self._options = options
        counting = all_settings(self._setup)
        self.settings = [one for one in counting if options.honour_ignores or one.layer is None]
        self._policy = next((one for one in counting if one.layer is None), None)
        self._used: set[tuple[Span, str]] = set()

    def partition(self, findings: list[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that stay, with those about the ignores themselves, and the findings that are suppressed."""
        results = list(map(self._apply, findings))
        mistakes = list(self._mistakes()) if self._options.honour_ignores else []
        results += [self._apply(finding) for finding in mistakes if self._options.wants(finding.check)]
        return [finding for finding, stays in results if stays], [finding for finding, stays in results if not stays]

    def reaches(self, settings: Settings, finding: Finding) -> bool:
        """The user's settings reach everything. A project's reach only its own files."""
        if settings.layer is None:
            return True
        if not self._trees_decide(finding):
            return False
        if settings.layer.kind != "project":
            return True
        path = finding.span.path
        if layer := self._setup.layer_of(path):
            return layer.kind == "project"
        is_users = is_within(path, os.path.join(self._setup.invocation.user_home, ".agents"))
        return is_within(path, os.path.dirname(settings.folder)) and not is_users

    def _trees_decide(self, finding: Finding) -> bool:
        if finding.check == NOT_CHECKED and finding.severity == "error":
            return False
        if self._policy is None:
            return True
        root = self._policy.document.root
        is_selected = any(node.value == finding.check for node in root.array_at("select"))
        is_named = is_selected or finding.check in root.table_at("severity")
        return not is_named and finding.span.path != self._policy.document.source.path

    def _apply(self, finding: Finding) -> tuple[Finding, bool]:
        """The finding at its configured severity, and whether it stays."""
        if finding.check == INVALID_SETTINGS:  # a mistake in `select` would otherwise hide itself
            return finding, True
        comments = self._comments_on(finding)
        suppressors = [comment.span for comment in comments if self._counts(comment)]
        for settings in self.settings:
            if self.reaches(settings, finding):
                suppressors += _suppressors(settings, finding)
                severity = settings.document.root.value_at("severity", finding.check)
                finding = finding._replace(severity=severity) if severity in SEVERITIES else finding
        self._used.update((span, finding.check) for span in (*suppressors, *(comment.span for comment in comments)))
        if not suppressors and self._awaits_trust(finding, comments):
            finding = finding._replace(notes=(*finding.notes, _UNTRUSTED))
        return finding, not suppressors

    def _comments_on(self, finding: Finding) -> list[IgnoreComment]:
        if not self._options.honour_ignores or not self._trees_decide(finding):
            return []
        naming = [comment for comment in _comments(finding.span.source) if finding.check in comment.ids]
        return [comment for comment in naming if comment.first_line <= finding.span.line <= comment.last_line]

    def _counts(self, comment: IgnoreComment) -> bool:
        """Under `--base`, only a comment that the base has, on the same statement."""
        base = self._setup.scope.base
        if not self._is_trusted(comment.span.path):
            return False
        if base is None:
            return True
        earlier = base.sources.get(comment.span.path)
        return earlier is not None and _subject(comment) in _subjects(earlier)

    def _is_trusted(self, path: str) -> bool:
        layer = self._setup.layer_of(path)
        return layer.is_trusted if layer else all(layer.is_trusted for layer in self._setup.all_layers)

    def _awaits_trust(self, finding: Finding, comments: list[IgnoreComment]) -> bool:
        if not self._options.honour_ignores or self._is_trusted(finding.span.path):
            return False
        waiting = [one for one in written_settings(self._setup) if one.layer and not one.layer.is_trusted]
        return bool(comments) or any(self.reaches(one, finding) and any(_suppressors(one, finding)) for one in waiting)

    def _mistakes(self) -> Iterator[Finding]:
        sources = filter(_comments, self._setup.disk.sources.values())
        comments = [comment for source in sources if self._in_scope(source.path) for comment in _comments(source)]
        entries = [(comment.span, check_id) for comment in comments for check_id in comment.ids[:MAX_COMMENTS]]
        for comment in comments:
            if not comment.ids:
                message, advice = "this comment ignores nothing", "write `# codexlint: ignore[ID] reason`"
                yield Finding(comment.span, "warning", "advice", message, advice, check=INVALID_SETTINGS)
        unknown = [(span, check_id) for span, check_id in entries if not is_check(check_id)]
        yield from (unknown_check(check_id, span.narrow(check_id)) for span, check_id in unknown[:MAX_COMMENTS])
        # A plain `ignore` states a policy, so it need not match anything today. Nor need anything in `--config`.
        for settings in self.settings:
            if settings.layer and self._in_scope(settings.folder):
                by_path = settings.document.root.table_at("ignore-paths").values()
                entries += [(node.span, str(node.value)) for ids in by_path for node in ids.array]
        for span, check_id in self._unused(entries):
            message = f"there is no `{check_id}` finding for this to ignore"
            yield Finding(span.narrow(check_id), "note", "advice", message, "delete it", check=UNUSED_IGNORE)

    def _unused(self, entries: list[tuple[Span, str]]) -> list[tuple[Span, str]]:
        """An ignore may be there for an audit, whose findings this run has not looked for."""
        wanted = [
            (span, check_id) for span, check_id in entries if is_check(check_id) and self._options.wants(check_id)
        ]
        doubtful = {entry[1] for entry in wanted if entry not in self._used}
        for setup in self._setups if doubtful and not self._options.audit else ():
            audited = setup.replace(scope=setup.scope._replace(is_audit=True))
            for finding in run_checks(audited, doubtful.__contains__, []):
                self._apply(finding)
        return [entry for entry in wanted if entry not in self._used]

    def _in_scope(self, path: str) -> bool:
        return any(setup.in_scope(path) for setup in self._setups)


@per_source
def _comments(source: Source) -> list[IgnoreComment]:
    has_comments = MARK in source.text and source.path.endswith((".toml", ".rules"))
    return list(islice(ignore_comments(source), MAX_COMMENTS)) if has_comments else []


@per_source
def _subjects(source: Source) -> set[tuple[str, ...]]:
    return set(map(_subject, _comments(source)))


def _subject(comment: IgnoreComment) -> tuple[str, ...]:
    source = comment.span.source
    covered = source.text[source.line(comment.first_line).start : source.line(comment.last_line).end]
    return *comment.ids, " ".join(covered.split())


def _suppressors(settings: Settings, finding: Finding) -> Iterator[Span]:
    root = settings.document.root
    selected = [node.value for node in root.array_at("select") if node.string and is_check(node.string)]
    if selected and finding.check not in (*selected, NOT_CHECKED):
        yield root.table["select"].span
    ignored = list(root.array_at("ignore"))
    for pattern, ids in root.table_at("ignore-paths").items() if finding.span.source.is_file else ():
        if fnmatchcase(os.path.relpath(finding.span.path, settings.folder).replace(os.sep, "/"), pattern):
            ignored += ids.array
    yield from (node.span for node in ignored if node.value == finding.check)
