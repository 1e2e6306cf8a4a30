"""The last lines of a report for people: what was read, and the totals."""

from collections import Counter
from collections.abc import Iterator

from codexlint.codex.release import releases_for
from codexlint.finding import SEVERITIES
from codexlint.report.folding import fold
from codexlint.report.layout import Line, line
from codexlint.report.model import Report
from codexlint.wording import counted, listing

COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_FOLDERS_NAMED = 4


def summary(report: Report) -> Iterator[Line]:
    yield line(" ".join((_what_was_read(report), *report.caveats)), indent=2)
    yield _totals(report)


def _what_was_read(report: Report) -> str:
    read = report.result.read
    checked = {entry.folder: entry.role for entry in read if not entry.is_context}
    context = {entry.folder: entry.role for entry in read if entry.folder not in checked}
    if not checked and not report.result.files:
        return "There is no Codex configuration here."
    if len(checked) > _FOLDERS_NAMED:
        what = listing(f"{count:,} as {role}" for role, count in Counter(checked.values()).items())
        what = f"{len(checked):,} folders ({what})"
    else:
        what = listing(f"{report.places.path(folder)} ({role})" for folder, role in checked.items())
    around = f", with {listing(map(report.places.path, context))} as context" if context else ""
    versions = listing(
        f"{number} ({origin}{', not known to this codexlint' * (not releases_for(number)[0].is_supported)})"
        for number, origin in dict.fromkeys(entry.version for entry in read)
    )
    return f"Read {counted(len(report.result.files), 'file')} in {what}{around}, for Codex {versions}."


def _totals(report: Report) -> Line:
    """Each cause counts once."""
    causes = fold(report.findings)
    counts = Counter(cause.first.severity for cause in causes)
    worst = next((severity for severity in SEVERITIES if counts[severity]), None)
    total = ", ".join(counted(counts[severity], severity) for severity in SEVERITIES if counts[severity])
    places = f" in {len(report.findings):,} places" if len(report.findings) > len(causes) else ""
    asides = {
        "fixed": report.fixed,
        "suppressed": report.result.suppressed,
        "in the baseline": report.baselined,
        "already in the base": len(report.known),
        # Fixes are not verified for this report, so it calls none safe.
        "with a fix: see --diff --unsafe-fixes": sum(any(one.fix for one in cause.findings) for cause in causes),
    }
    aside = ", ".join(f"{count:,} {what}" for what, count in asides.items() if count)
    verdict = (total + places or "No findings", COLOURS[worst] if worst else "bold green")
    return line(verdict, f" ({aside})." if aside else ".", indent=2)
