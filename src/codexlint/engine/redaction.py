"""The last gate before output: no secret, and nothing from a file outside the project."""

from bisect import bisect_left

from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.masking import find_secrets, hiding, mask_words
from codexlint.syntax.source import Source, Span, per_source

_SHORTEST_SECRET = 6  # anything shorter would also match plain words
_NEIGHBOURS = 50  # on each side of a finding; trying all of a file's secrets on all its findings is quadratic


def redact(finding: Finding, setup: Setup) -> Finding:
    span = finding.span
    if span.source.text and setup.is_foreign(span.path):
        message = "this check finds a fault in a file outside the project, which codexlint does not quote"
        advice = "run codexlint on the file's real place to see it"
        return Finding(Source(span.path).span(), finding.severity, finding.effect, message, advice, check=finding.check)
    # A value is known as a secret by what stands around it in its file, and a message may quote it bare.
    places = [span, *(other.span for other in finding.related)]
    clean = hiding({secret for place in places for secret in _secrets_near(place)})
    if any(place.source.text and setup.is_foreign(place.path) for place in places[1:]):
        finding = finding._replace(notes=())
    return finding._replace(
        message=clean(finding.message),
        help=clean(finding.help),
        notes=tuple(map(clean, finding.notes)),
        witness=finding.witness and tuple(map(clean, mask_words(finding.witness))),
        fix=finding.fix and finding.fix._replace(title=clean(finding.fix.title)),
    )


def _secrets_near(place: Span) -> list[str]:
    secrets = _secrets(place.source)
    middle = bisect_left(secrets, (place.start, ""))
    return [value for _, value in secrets[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]]


@per_source
def _secrets(source: Source) -> list[tuple[int, str]]:
    found = sorted(find_secrets(source.text))
    return [(start, source.text[start:end]) for start, end, _ in found if end - start >= _SHORTEST_SECRET]
