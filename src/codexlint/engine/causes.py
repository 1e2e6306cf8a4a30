"""One cause, one finding: leave out the findings that follow from another."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from codexlint.finding import SEVERITIES, Finding
from codexlint.registry import NOT_CHECKED
from codexlint.syntax.source import Span


def without_consequences(findings: list[Finding]) -> list[Finding]:
    """Call this after selection and suppression, so that a finding only ever gives way to one that is shown."""
    roots = _unexplained([finding for finding in findings if finding.explains], findings)
    return _unexplained(findings, roots)


def _unexplained(findings: list[Finding], by: list[Finding]) -> list[Finding]:
    causes = _Causes(by)
    return [finding for finding in findings if not any(_covers(cause, finding) for cause in causes.at(finding.span))]


def _covers(cause: Finding, finding: Finding) -> bool:
    """A cause never hides a finding that is worse than itself, nor says that something was checked which was not."""
    if finding.check == NOT_CHECKED:
        return False
    if finding.check == "project-runs-code" and cause.effect != "fatal":
        return False  # where one part of a command line fails, the rest may still run
    is_as_severe = SEVERITIES.index(cause.severity) <= SEVERITIES.index(finding.severity)
    return cause.check != finding.check and is_as_severe and (cause.effect == "fatal" or finding.effect != "fatal")


class _Causes:
    """The findings that explain others, by the text that they explain."""

    def __init__(self, findings: list[Finding]) -> None:
        self._claims: dict[str, list[tuple[Span, Finding]]] = {}
        for finding in findings:
            for span in finding.explains:
                self._claims.setdefault(span.source.identity, []).append((span, finding))
        self._furthest_ends: dict[str, list[int]] = {}
        for path, claims in self._claims.items():
            claims.sort(key=lambda claim: claim[0].start)
            self._furthest_ends[path] = list(accumulate((span.end for span, _ in claims), max))

    def at(self, place: Span) -> Iterable[Finding]:
        claims = self._claims.get(place.source.identity, [])
        index = bisect_right(claims, place.start, key=lambda claim: claim[0].start) - 1
        while index >= 0 and self._furthest_ends[place.source.identity][index] >= place.end:
            span, cause = claims[index]
            if span.end >= place.end:
                yield cause
            index -= 1
