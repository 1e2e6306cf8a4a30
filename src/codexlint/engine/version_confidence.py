"""What can be said about a release that has no key table of its own."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from codexlint.checks.support.files import checked_files
from codexlint.codex.config.schema import Mismatch, Schema, choice, schema_at
from codexlint.codex.hooks.events import EVENTS
from codexlint.codex.release import Release, load_table, minor, table_versions
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.spelling import nearest
from codexlint.syntax.source import Span

_NEAR_MISS = 0.88  # how alike two names must be; `model_reasoning_budget` is no slip for `model_reasoning_effort`
_MOST_NAMES = 500  # in one file; no release adds so many, and each costs a search for a near miss
_OLD_NAMES = ("removed-setting", "deprecated-setting", "legacy-profile")


def across_tables(views: list[tuple[Setup, list[Finding]]]) -> list[Finding]:
    """`views` holds the findings under each of the release's one or two tables, the newer first."""
    (setup, findings), *others = views
    release = setup.release
    if not release.is_supported:
        return _beyond_tables(findings, setup)
    older, older_findings = others[0][0].release, others[0][1]
    agreed = set(map(_claim, findings)) & set(map(_claim, older_findings))
    places = {finding.span for finding in findings}

    def weighed(finding: Finding, seen_in: Release, other: Release) -> Finding:
        doubt = f"{other.table.version} differs, and {release.version} lies between them"
        return finding if _claim(finding) in agreed else _uncertain(finding, seen_in, doubt)

    return [
        *(weighed(finding, release, older) for finding in findings),
        *(weighed(finding, older, release) for finding in older_findings if finding.span not in places),
    ]


def _beyond_tables(findings: list[Finding], setup: Setup) -> list[Finding]:
    """Only a name that the release may really have becomes a note. An older one may have any name that is gone."""
    release = setup.release
    if not any(finding.schema_dependent for finding in findings):
        return findings
    is_older = minor(release.version) < minor(release.table.version)
    places = set(_possible_names(setup))
    doubt = f"Codex {release.version} is not known to this codexlint"

    def is_doubtful(finding: Finding) -> bool:
        return is_older if finding.check in _OLD_NAMES else finding.span in places

    return [_uncertain(one, release, doubt) if one.schema_dependent and is_doubtful(one) else one for one in findings]


def _possible_names(setup: Setup) -> Iterator[Span]:
    """The places of unknown keys, values and features that are no slips."""
    features = setup.release.table.features
    for file in checked_files(setup):
        named: list[tuple[str, Collection[str], Sequence[Span]]] = [
            (name, features, node.spans()) for name, node in file.root.table_at("features").items()
        ]
        for found in file.mismatches:
            name, known = _name_and_choices(found, file.schema)
            named += [(name, known, (found.node.place, found.node.span))] if name else []
        for name, known, places in named[:_MOST_NAMES]:
            if name not in known and not is_near_miss(name, known):
                yield from places


def _name_and_choices(found: Mismatch, root: Schema) -> tuple[str | None, Collection[str]]:
    if found.kind == "unknown":
        return str(found.path[-1]), (*found.schema.keys, *found.schema.variants)
    if found.kind == "value":
        return choice(found.node), (*found.schema.enum, *found.schema.variants)
    # Among settings and the user's own names, as under `[agents]`, a new setting looks like a name of the wrong type.
    table = schema_at(root, found.path[:-1]) if found.kind == "type" and found.path else None
    return (str(found.path[-1]), table.keys) if table and table.keys else (None, ())


def is_near_miss(name: str, known: Collection[str]) -> bool:
    """Whether a name is a slip for a long-standing one. One more word, or a number at its end, is no slip."""
    guess = nearest(name, [word for word in known if word in _long_standing_names()])
    if guess is None or re.search(r"\d$", name):
        return False
    from difflib import SequenceMatcher

    is_alike = SequenceMatcher(None, name.lower(), guess.word.lower()).ratio() >= _NEAR_MISS
    return guess.is_sure or (is_alike and name.count("_") <= guess.word.count("_"))


@cache
def _long_standing_names() -> set[str]:
    """Those of the oldest table. Hooks have schemas of their own."""
    names, seen = {event.name for event in EVENTS}, set()
    oldest = load_table(table_versions()[0])
    names.update(oldest.features)
    pending = [oldest.root]
    while pending:
        if id(schema := pending.pop()) not in seen:
            seen.add(id(schema))
            names.update(schema.keys, schema.enum, schema.variants)
            pending += [*schema.keys.values(), *schema.variants.values(), *filter(None, (schema.items, schema.values))]
    return names


def _claim(finding: Finding) -> object:
    # A key that one table calls removed and the other unknown is ignored in both.
    return finding.span.path, finding.span.start, finding.span.end, finding.effect


def _uncertain(finding: Finding, seen_in: Release, doubt: str) -> Finding:
    message = f"in Codex {seen_in.table.version}, {finding.message}; {doubt}"
    return finding._replace(severity="note", effect="advice", message=message, cause="", fix=None, other_fixes=())
