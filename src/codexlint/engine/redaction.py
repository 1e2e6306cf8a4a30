"""Findings as they may be shown: with no secret, and nothing from a file outside the project."""

import re

from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Related
from codexlint.fixes.model import Fix
from codexlint.redaction import hiding, redact_command, redact_text
from codexlint.syntax.source import Source, Span

_QUOTE = re.compile(r"`[^`]+`")
_NO_WORD = re.compile(r"(?<!\S)(?![a-z]+[,;:.]?(?!\S))\S+")


def redact(finding: Finding, setup: Setup) -> Finding:
    span = finding.span
    if _is_foreign(span, setup):
        message = "this check finds a fault in a file outside the project, which codexlint does not quote"
        advice = "run codexlint on the file's real place to see it"
        return Finding(Source(span.path).span(), finding.severity, finding.effect, message, advice, check=finding.check)
    if any(_is_foreign(other.span, setup) for other in finding.related):
        finding = finding._replace(notes=())
    # A value is known as a secret by where it stands, and a message may quote it bare, even from another layer.
    sources = [span.source, *(other.span.source for other in finding.related)]
    said = " ".join((finding.message, finding.help, *finding.notes))
    if redact_text(said) != said:
        sources += [layer.document.source for layer in setup.all_layers]
    hide = hiding(dict.fromkeys(sources))
    is_program = span.path.endswith(".rules")

    def clean(text: str) -> str:
        if not text:
            return text
        text = _QUOTE.sub(clean_quote, text)
        # Masking a word of our own sentence would only tell that it is the password.
        return _NO_WORD.sub(lambda word: hide(word[0]), text) if hide(text) != text else text

    def clean_quote(quote: re.Match[str]) -> str:
        # A program may build a value that is written nowhere.
        return hide(redact_text(quote[0]) if is_program else quote[0])

    def clean_fix(fix: Fix) -> Fix:
        return fix._replace(title=clean(fix.title), unsafe=clean(fix.unsafe), still_holds=clean(fix.still_holds))

    return finding._replace(
        message=clean(finding.message),
        help=clean(finding.help),
        notes=tuple(map(clean, finding.notes)),
        cause=clean(finding.cause),
        related=tuple(Related(place, clean(label)) for place, label in finding.related),
        witness=finding.witness and tuple(map(hide, redact_command(finding.witness))),
        fix=finding.fix and clean_fix(finding.fix),
        other_fixes=tuple(map(clean_fix, finding.other_fixes)),
    )


def _is_foreign(span: Span, setup: Setup) -> bool:
    return bool(span.source.text) and span.source.is_file and setup.is_foreign(span.path)
