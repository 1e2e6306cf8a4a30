"""Baselines: the findings that are already known, in a form that survives moved lines."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import product

from codexlint.codex.disk import Disk
from codexlint.codex.paths import is_anchored
from codexlint.errors import CannotRunError
from codexlint.finding import SEVERITIES, Finding
from codexlint.redaction import redact_source
from codexlint.registry import NOT_CHECKED
from codexlint.syntax.source import COMMAND_LINE, ParseError, Span

FORMAT_VERSION = 2
_MAX_BYTES = 64 * 1024 * 1024
_CONTEXT = 200  # characters of the line on each side; a minified file is one long line

Entries = Counter[tuple[str, str, str, str]]
"""How many findings there are with each check, relative path, fingerprint and severity."""


class Baseline:
    """Each entry stands for one finding, so it is used up once it has matched."""

    def __init__(self, path: str, disk: Disk) -> None:
        """Raises CannotRunError."""
        self._folder = disk.real(os.path.dirname(path))
        self._version, self.is_of_audit, self._counts = _read(path, disk)

    def take(self, finding: Finding) -> bool:
        """Whether a finding is known, and no worse than it was."""
        if not can_be_recorded(finding):
            return False
        if self._version == 1:
            from codexlint.engine.baseline_v1 import former_spans, masked_source

            masked = masked_source(finding.span.source)
            texts = (_text_at(span, masked) if masked else "" for span in former_spans(finding))
            marks = [(_hash(finding.check, text), "") for text in texts]
        else:
            as_bad = reversed(SEVERITIES[: SEVERITIES.index(finding.severity) + 1])
            marks = list(product([fingerprint(finding)], as_bad))
        for mark, severity in marks:
            entry = finding.check, _relative(finding.span, self._folder), mark, severity
            if self._counts[entry] > 0:
                self._counts[entry] -= 1
                return True
        return False

    def entries_outside(self, was_checked: Callable[[str, str], bool]) -> Entries:
        """Those whose check, at their file's path, a run has not looked for."""
        kept = self._counts.copy()
        for entry in self._counts:
            check, name, *_ = entry
            if name != COMMAND_LINE and was_checked(check, os.path.normpath(os.path.join(self._folder, name))):
                del kept[entry]
        if kept and self._version != FORMAT_VERSION:
            advice = "update it once from a run that covers all of it, or delete it"
            raise CannotRunError(f"the baseline has version 1, and entries that this run did not check; {advice}")
        return kept


def looks_like_baseline(path: str, disk: Disk) -> bool:
    """Also if it is damaged, as by a merge conflict, or of a later version."""
    with suppress(ParseError):
        return b'"fingerprint"' in (disk.read_bytes(path, limit=_MAX_BYTES) or b"")
    return False


def can_be_recorded(finding: Finding) -> bool:
    """What was not checked may hold anything tomorrow."""
    return finding.check != NOT_CHECKED or finding.severity == "note"


def fingerprint(finding: Finding) -> str:
    """A hash of what a redacted finding points at, the rest of that line, and the names that its message quotes."""
    span = finding.span
    text = _text_at(span, redact_source(span.source)) if span.end else ""
    # Absolute paths differ between checkouts, and the rest of a message between releases of codexlint.
    quoted = " ".join(re.findall("`([^`]*)`", finding.message)).split()
    return _hash(finding.check, " ".join([text, *(word for word in quoted if not is_anchored(word))]))


def format_baseline(findings: Iterable[Finding], path: str, kept: Entries, *, is_of_audit: bool) -> str:
    folder = os.path.realpath(os.path.dirname(path))
    counts = Counter(
        (finding.check, _relative(finding.span, folder), fingerprint(finding), finding.severity) for finding in findings
    )
    rows = [
        {"check": check, "path": file, "fingerprint": mark, "severity": severity, "count": count}
        for (check, file, mark, severity), count in sorted((counts | kept).items())
    ]
    audit = {"audit": True} if is_of_audit else {}
    return json.dumps({"version": FORMAT_VERSION, **audit, "findings": rows}, indent=2) + "\n"


def _text_at(span: Span, masked: str) -> str:
    line = span.source.line(span.line)
    around = masked[max(line.start, span.start - _CONTEXT) : min(line.end, span.end + _CONTEXT)]
    return " ".join(f"{masked[span.start : span.end]} {around}".split())


def _hash(check: str, words: str) -> str:
    return hashlib.sha256(f"{check} {words}".encode(errors="replace")).hexdigest()[:16]


def _relative(span: Span, folder: str) -> str:
    is_on_same_drive = os.path.splitdrive(span.path)[0].lower() == os.path.splitdrive(folder)[0].lower()
    path = os.path.relpath(span.path, folder) if span.source.is_file and is_on_same_drive else span.path
    return path.replace(os.sep, "/")


def _read(path: str, disk: Disk) -> tuple[int, bool, Entries]:
    try:
        data = disk.read_bytes(path, limit=_MAX_BYTES)
        if data is None:
            raise CannotRunError(f"{path}: no such baseline; `--update-baseline` creates it")
        content = json.loads(data)
        if content["version"] not in (1, FORMAT_VERSION):
            raise CannotRunError(f"{path}: this codexlint reads only baselines of versions 1 and {FORMAT_VERSION}")
        counts: Entries = Counter()
        for row in content["findings"]:
            entry = str(row["check"]), str(row["path"]), str(row["fingerprint"]), str(row.get("severity", ""))
            counts[entry] = int(row["count"])
        return content["version"], content.get("audit") is True, counts
    except (ParseError, ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise CannotRunError(f"{path}: not a codexlint baseline") from None
