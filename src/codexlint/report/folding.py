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
    """Findings, worst first, by the cause that their check names, or else by what they say."""
    causes: dict[object, list[Finding]] = {}
    for finding in findings:
        causes.setdefault((finding.check, finding.cause or (finding.severity, finding.message)), []).append(finding)
    return list(map(Cause, causes.values()))


def count_causes(findings: Iterable[Finding]) -> Counter[Severity]:
    return Counter(cause.first.severity for cause in fold(findings))
