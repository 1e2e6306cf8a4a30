"""What a check reports."""

from typing import Literal, NamedTuple

from codexlint.fixes.model import Fix
from codexlint.syntax.source import Span

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
"""Worst first."""

Effect = Literal["fatal", "dropped", "ignored", "risk", "advice"]


class Related(NamedTuple):
    """A second place that explains a finding, such as the layer that overrides it."""

    span: Span
    label: str


class Finding(NamedTuple):
    span: Span
    severity: Severity
    effect: Effect
    message: str  # one sentence: what is wrong, and what Codex does as a result
    help: str = ""  # the way out
    notes: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    witness: tuple[str, ...] | None = None  # a command that really gets the decision that the message speaks of
    fix: Fix | None = None
    other_fixes: tuple[Fix, ...] = ()  # what --interactive offers besides
    audit: bool = False  # shown only under --audit
    schema_dependent: bool = False  # rests on a release's key table, so it cannot be certain for a newer release
    explains: tuple[Span, ...] = ()  # other checks' findings within these spans follow from this one
    cause: str = ""  # findings of one check with the same cause are one finding in the text report, and this heads it
    check: str = ""  # filled in by the engine
