"""Places, findings and completions in the terms of the Language Server Protocol."""

import os
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.uris import from_fs_path

from codexlint import catalogue
from codexlint.finding import Finding
from codexlint.lsp.completion import Completion
from codexlint.report.model import details
from codexlint.report.places import bounds
from codexlint.report.terminal import printable
from codexlint.syntax.source import Source, Span

Formats = Sequence[lsp.MarkupKind] | None

_PAST_ANY_LINE = 2**31 - 1
_COMPLETION_KINDS = {
    "key": lsp.CompletionItemKind.Property,
    "table": lsp.CompletionItemKind.Module,
    "value": lsp.CompletionItemKind.EnumMember,
}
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
    open_uris: Mapping[str, str]  # by path in normal case; an editor knows an open file only as it spelt it

    def uri(self, path: str) -> str:
        spelt = self.open_uris.get(os.path.normcase(path))
        return spelt or from_fs_path(path.encode(errors="replace").decode()) or path

    def range(self, span: Span) -> lsp.Range:
        line, column, end_line, end_column = (number - 1 for number in bounds(span, self.encoding))
        return lsp.Range(lsp.Position(line, column), lsp.Position(end_line, end_column))

    def offset(self, source: Source, position: lsp.Position) -> int:
        """A position past the end of its line stands for that end."""
        if position.line >= len(source.line_starts):
            return len(source.text)
        line = source.line(position.line + 1)
        offsets = range(line.start, line.end)
        return line.start + bisect_left(offsets, position, key=lambda offset: self.range(source.span(offset)).start)

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri(span.path), self.range(span))

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(self.location(span), printable(label))
            for span, label in finding.related
            if span.source.is_file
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

    def completion(self, one: Completion, rank: int, formats: Formats) -> lsp.CompletionItem:
        return lsp.CompletionItem(
            label=one.label,
            kind=_COMPLETION_KINDS[one.kind],
            detail=one.detail or None,
            documentation=markup(one.description, formats) if one.description else None,
            sort_text=f"{rank:04}",
            text_edit=lsp.TextEdit(self.range(one.edit.span), one.edit.text),
            additional_text_edits=[lsp.TextEdit(self.range(span), text) for span, text in one.other_edits] or None,
        )


def markup(markdown: str, formats: Formats) -> lsp.MarkupContent:
    """`formats` are those that the client renders, best first."""
    if formats and formats[0] == lsp.MarkupKind.Markdown:
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown)
    return lsp.MarkupContent(lsp.MarkupKind.PlainText, re.sub(r"(?m)^```.*\n|^#+ (?=.*\n\n)|`", "", markdown))


def touches(one: lsp.Range, other: lsp.Range) -> bool:
    return one.start <= other.end and other.start <= one.end


def whole_lines_of(place: lsp.Range) -> lsp.Range:
    return lsp.Range(lsp.Position(place.start.line, 0), lsp.Position(place.end.line, _PAST_ANY_LINE))
