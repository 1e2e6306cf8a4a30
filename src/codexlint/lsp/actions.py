"""Fixes as code actions."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from typing import NamedTuple

from lsprotocol import types as lsp

from codexlint.finding import Finding
from codexlint.fixes.applying import Change, apply
from codexlint.fixes.model import Fix
from codexlint.lsp.translate import Translator
from codexlint.redaction import reveals_secret
from codexlint.report.terminal import printable
from codexlint.syntax.source import BOM, Edit, Span

FIX_ALL = "source.fixAll.codexlint"


class Actions(NamedTuple):
    translator: Translator
    can_create_files: bool

    def quick_fix(self, finding: Finding, fix: Fix) -> lsp.CodeAction | None:
        changes = apply([fix]) or []
        edits = [[edit for edit in fix.edits if edit.span.path == change.before.path] for change in changes]
        if edit := self._workspace_edit(changes, edits):
            return lsp.CodeAction(
                title=printable(_title(fix)),
                kind=lsp.CodeActionKind.QuickFix,
                diagnostics=[self.translator.diagnostic(finding)],
                is_preferred=fix.is_safe and fix is finding.fix,
                edit=edit,
            )
        return None

    def fix_all(self, changes: Sequence[Change]) -> lsp.CodeAction | None:
        edit = self._workspace_edit(changes, [list(_differences(change)) for change in changes])
        return lsp.CodeAction("Apply all safe codexlint fixes", FIX_ALL, edit=edit) if edit else None

    def _workspace_edit(self, changes: Sequence[Change], edits: list[list[Edit]]) -> lsp.WorkspaceEdit | None:
        """`edits` holds those of each change."""
        if not changes or not all(map(_is_possible, changes)) or any(map(reveals_secret, edits)):
            return None
        by_uri = {self.translator.uri(own[0].span.path): self._text_edits(own) for own in edits}
        created = [lsp.CreateFile(self.translator.uri(change.after.path)) for change in changes if change.is_new]
        if not created:
            return lsp.WorkspaceEdit(changes=by_uri)
        edited = [
            lsp.TextDocumentEdit(lsp.OptionalVersionedTextDocumentIdentifier(uri), own) for uri, own in by_uri.items()
        ]
        return lsp.WorkspaceEdit(document_changes=[*created, *edited]) if self.can_create_files else None

    def _text_edits(self, edits: list[Edit]) -> list[lsp.TextEdit]:
        ordered = sorted(edits, key=lambda edit: (edit.span.start, edit.span.end))
        return [lsp.TextEdit(self.translator.range(span), text) for span, text in ordered]


def _title(fix: Fix) -> str:
    caveats = [clause for clause in (fix.unsafe and f"unsafe: {fix.unsafe}", fix.still_holds) if clause]
    return f"{fix.title} ({'; '.join(caveats)})" if caveats else fix.title


def _is_possible(change: Change) -> bool:
    """The byte-order mark is not in the editor's text, so no edit can reach it."""
    return change.before.text.startswith(BOM) == change.after.text.startswith(BOM)


def _differences(change: Change) -> Iterator[Edit]:
    """Edits on the original text for a change that took several rounds."""
    old, new = _lines(change.before.text), _lines(change.after.text)
    starts = list(accumulate(map(len, old), initial=0))
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield _narrowed(change.before.span(starts[old_from], starts[old_to]), "".join(new[new_from:new_to]))


def _lines(text: str) -> list[str]:
    return re.findall(r"\A\ufeff|[^\n]*\n|[^\n]+", text)


def _narrowed(old: Span, new: str) -> Edit:
    """Leave out the end that both texts share: after a renamed key, that is its value."""
    before = old.text
    pairs = zip(reversed(before), reversed(new), strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if shared and before.startswith("\r\n", len(before) - shared - 1):  # no position lies within a CRLF
        shared -= 1
    return Edit(old._replace(end=old.end - shared), new[: len(new) - shared])
