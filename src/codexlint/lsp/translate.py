"""Findings and fixes in the terms of the Language Server Protocol."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.uris import from_fs_path

from codexlint import catalogue
from codexlint.engine.fixing import Change, apply_fixes
from codexlint.finding import Finding
from codexlint.masking import mask
from codexlint.report.model import details
from codexlint.report.places import bounds
from codexlint.report.terminal import printable
from codexlint.syntax.source import BOM, Edit, Span

FIX_ALL = "source.fixAll.codexlint"

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}
_TAGS = {
    "dead-rule": [lsp.DiagnosticTag.Unnecessary],
    "unused-ignore": [lsp.DiagnosticTag.Unnecessary],
    "deprecated-setting": [lsp.DiagnosticTag.Deprecated],
    "removed-setting": [lsp.DiagnosticTag.Deprecated],
}


class Translator(NamedTuple):
    encoding: str  # whose code units the client counts
    open_uris: Mapping[str, str]  # by path; an editor knows an open file only as it spelt it

    def uri(self, path: str) -> str:
        return self.open_uris.get(path) or from_fs_path(path.encode(errors="replace").decode()) or path

    def range(self, span: Span) -> lsp.Range:
        line, column, end_line, end_column = (number - 1 for number in bounds(span, self.encoding))
        return lsp.Range(lsp.Position(line, column), lsp.Position(end_line, end_column))

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(lsp.Location(self.uri(span.path), self.range(span)), printable(label))
            for span, label in finding.related
        ]
        return lsp.Diagnostic(
            range=self.range(finding.span),
            message="\n".join(map(printable, (finding.message, *details(finding)))),
            severity=_SEVERITIES[finding.severity],
            code=finding.check,
            code_description=lsp.CodeDescription(self.uri(os.path.join(catalogue.FOLDER, f"{finding.check}.md"))),
            source="codexlint",
            tags=_TAGS.get(finding.check),
            related_information=related or None,
        )

    def quick_fix(self, finding: Finding) -> lsp.CodeAction | None:
        fix = finding.fix
        if not (fix and (change := apply_fixes([fix])) and (edit := self._workspace_edit(change, fix.edits))):
            return None
        return lsp.CodeAction(
            title=printable(f"{fix.title} (unsafe: {fix.unsafe})" if fix.unsafe else fix.title),
            kind=lsp.CodeActionKind.QuickFix,
            diagnostics=[self.diagnostic(finding)],
            is_preferred=not fix.unsafe,
            edit=edit,
        )

    def fix_all(self, change: Change) -> lsp.CodeAction | None:
        edit = self._workspace_edit(change, _differences(change))
        return lsp.CodeAction("Apply all safe codexlint fixes", FIX_ALL, edit=edit) if edit else None

    def _workspace_edit(self, change: Change, edits: Iterable[Edit]) -> lsp.WorkspaceEdit | None:
        """None if the edits would carry a secret, or touch the byte-order mark, which is not in the editor's text."""
        if change.before.text.startswith(BOM) != change.text.startswith(BOM):
            return None
        masked = mask(change.text)
        text_edits = []
        done = shift = 0
        for span, text in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
            start, done = max(span.start, done), max(span.end, done)  # the protocol allows no overlap
            if not masked.startswith(text, start + shift):
                return None
            text_edits.append(lsp.TextEdit(self.range(span.source.span(start, done)), text))
            shift += len(text) - (done - start)
        return lsp.WorkspaceEdit(changes={self.uri(change.before.path): text_edits})


def touches(one: lsp.Range, other: lsp.Range) -> bool:
    return one.start <= other.end and other.start <= one.end


def _differences(change: Change) -> Iterator[Edit]:
    """Edits on the original text for a change that took several rounds."""
    old, new = _lines(change.before.text), _lines(change.text)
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
