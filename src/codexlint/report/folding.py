"""One cause, however many places it has."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from codexlint.finding import Finding, Severity


class Cause(NamedTuple):
    findings: list[Finding]  # worst first

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def headline(self) -> str:
        return self.first.cause if self.first.cause and self.findings[1:] else self.first.message


def fold(findings: Iterable[Finding]) -> list[Cause]:
    """Findings, worst first, by the cause that their check names, or else by what they say or what cures them."""
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.check, finding.cause or (finding.severity, finding.message)), []).append(finding)
    causes: dict[object, list[Finding]] = {}
    for key, group in alike.items():
        causes.setdefault(_cure(group[0]) or key, []).extend(group)
    return list(map(Cause, causes.values()))


def _cure(finding: Finding) -> tuple[str, ...] | None:
    """Faults of one kind in one file, with one way out, are one mistake. Each risk is a decision of its own."""
    if finding.cause or not finding.help or finding.effect == "risk":
        return None
    return finding.check, finding.severity, finding.effect, finding.span.path, finding.help


def count_causes(findings: Iterable[Finding]) -> Counter[Severity]:
    return Counter(cause.first.severity for cause in fold(findings))
