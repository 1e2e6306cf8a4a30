"""For a release without a key table of its own, say only what the tables around it agree on."""

from codexlint.codex.release import Release
from codexlint.finding import Finding


def across_tables(views: list[tuple[Release, list[Finding]]]) -> list[Finding]:
    """`views` holds the findings under each of the release's one or two tables."""
    (release, findings), *others = views
    if not release.is_supported:
        doubt = f"Codex {release.version} is not known to this codexlint"
        return [_uncertain(finding, release, doubt) if finding.schema_dependent else finding for finding in findings]
    if not others:
        return findings
    older, older_findings = others[0]
    agreed = set(map(_claim, findings)) & set(map(_claim, older_findings))
    places = {finding.span for finding in findings}

    def judged(finding: Finding, seen_in: Release, other: Release) -> Finding:
        doubt = f"{other.table.version} differs, and {release.version} lies between them"
        return finding if _claim(finding) in agreed else _uncertain(finding, seen_in, doubt)

    return [
        *(judged(finding, release, older) for finding in findings),
        *(judged(finding, older, release) for finding in older_findings if finding.span not in places),
    ]


def _claim(finding: Finding) -> object:
    # A key that one table calls removed and the other unknown is ignored in both.
    return finding.span, finding.effect


def _uncertain(finding: Finding, seen_in: Release, doubt: str) -> Finding:
    message = f"in Codex {seen_in.table.version}, {finding.message}; {doubt}"
    return finding._replace(severity="note", effect="advice", message=message, fix=None)
