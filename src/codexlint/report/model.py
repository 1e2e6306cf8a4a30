"""All that a format is given."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from codexlint.codex.platform import Platform
from codexlint.engine.repository import RepositoryPaths
from codexlint.engine.result import Result
from codexlint.finding import SEVERITIES, Finding
from codexlint.report.places import Places

MANAGED_PREFERENCES = "macOS managed preferences may override these settings, and codexlint cannot see them."
_NO_HOME = "No Codex home was read, so projects are taken as trusted."


class Report(NamedTuple):
    result: Result
    cwd: str
    user_home: str
    repository: RepositoryPaths
    platform: Platform
    baselined: int = 0
    fixed: int = 0
    known: Sequence[Finding] = ()  # what the base of a comparison has too

    @property
    def findings(self) -> list[Finding]:
        return self.result.findings

    @property
    def all_findings(self) -> list[Finding]:
        """For services that take a finding that is absent for one that was fixed."""
        return sorted((*self.findings, *self.known), key=lambda finding: SEVERITIES.index(finding.severity))

    @property
    def caveats(self) -> list[str]:
        """What the findings cannot account for."""
        read = self.result.read
        holds = {
            _NO_HOME: read and not any("home" in entry.role for entry in read),
            MANAGED_PREFERENCES: read and self.platform is Platform.MACOS,
        }
        return [caveat for caveat, is_so in holds.items() if is_so]

    @property
    def places(self) -> Places:
        return Places(self.cwd, self.user_home)


def details(finding: Finding) -> list[str]:
    """The lines that follow a message, in every format that has room for them."""
    witness = [f"{'gets through' if finding.effect == 'risk' else 'for example'}: {shlex.join(finding.witness or ())}"]
    return [*(witness if finding.witness else []), *finding.notes, *([f"help: {finding.help}"] if finding.help else [])]


def fingerprinted(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with a mark that survives moved lines, and that no other finding in its file has."""
    from codexlint.engine.baseline import fingerprint

    occurrences: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        mark = fingerprint(finding)
        occurrences[finding.span.path, mark] += 1
        yield finding, f"{mark}:{occurrences[finding.span.path, mark]}"
