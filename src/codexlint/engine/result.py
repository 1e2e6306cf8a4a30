"""What a run found, and how the results of several trees add up."""

from collections.abc import Iterable
from typing import NamedTuple

from codexlint.engine.version import Version
from codexlint.finding import SEVERITIES, Finding


class Read(NamedTuple):
    """A folder that was read, and as what."""

    folder: str
    role: str  # home, copy of a home, project or system
    is_context: bool
    version: Version


class Result(NamedTuple):
    findings: list[Finding]
    read: list[Read]
    files: set[str]
    suppressed: int = 0
    crashes: tuple[str, ...] = ()
    known: tuple[Finding, ...] = ()  # left out because the base has them too
    baselined: tuple[Finding, ...] = ()
    baselines: tuple[str, ...] = ()  # the files that the trees' settings name


def combined(results: list[Result]) -> Result:
    """Worst first, in an order that does not depend on how many cores did the work."""
    return Result(
        _in_order(result.findings for result in results),
        list(dict.fromkeys(read for result in results for read in result.read)),
        {path for result in results for path in result.files},
        sum(result.suppressed for result in results),
        tuple(dict.fromkeys(crash for result in results for crash in result.crashes)),
        tuple(_in_order(result.known for result in results)),
        tuple(_in_order(result.baselined for result in results)),
        tuple(dict.fromkeys(path for result in results for path in result.baselines)),
    )


def without_repeats(batches: Iterable[Iterable[Finding]]) -> list[Finding]:
    """A place that an earlier batch has reported is reported again only if it is worse now."""
    kept: dict[object, dict[str, Finding]] = {}
    for batch in batches:
        fresh: dict[object, dict[str, Finding]] = {}
        for finding in batch:
            span = finding.span
            place = finding.check, span.source.identity, span.start, span.end
            fresh.setdefault(place, {}).setdefault(finding.message, finding)
        for key, findings in fresh.items():
            if key not in kept or _rank(findings.values()) < _rank(kept[key].values()):
                kept[key] = findings
    return [finding for findings in kept.values() for finding in findings.values()]


def _in_order(batches: Iterable[Iterable[Finding]]) -> list[Finding]:
    findings = without_repeats(batches)
    return sorted(findings, key=lambda f: (SEVERITIES.index(f.severity), f.check, f.span.path, f.span.start, f.message))


def _rank(findings: Iterable[Finding]) -> int:
    return min(SEVERITIES.index(finding.severity) for finding in findings)
