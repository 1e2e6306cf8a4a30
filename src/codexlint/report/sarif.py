"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sarif_om as om

from codexlint import __version__
from codexlint.checks import all_checks
from codexlint.codex.disk import is_within
from codexlint.finding import Finding, Severity
from codexlint.fixes.model import Fix
from codexlint.redaction import reveals_secret
from codexlint.report.model import Report, details, fingerprinted
from codexlint.report.places import bounds
from codexlint.report.sarif_rules import describe, literal
from codexlint.report.terminal import json_text
from codexlint.syntax.source import BOM, Source, Span

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MAX_RESULTS = 25_000  # GitHub rejects a run with more
_HOME = "HOME"  # the base of paths in the user's folder, whose own path the log leaves out
_IN_LINK = str.maketrans({"[": r"\[", "]": r"\]", "\\": r"\\"})


def sarif_report(report: Report) -> str:
    findings, checks = report.all_findings, all_checks()
    found: dict[str, set[Severity]] = {check_id: set() for check_id in sorted(checks)}
    for finding in findings:
        found[finding.check].add(finding.severity)
    rules = [describe(checks[check_id], severities) for check_id, severities in found.items()]
    run = om.Run(
        om.Tool(om.ToolComponent("codexlint", version=__version__, semantic_version=__version__, rules=rules)),
        results=list(_results(findings[:_MAX_RESULTS], report)),
        column_kind="utf16CodeUnits",
        invocations=[_invocation(report, len(findings))],
        original_uri_base_ids={_HOME: om.ArtifactLocation(description=om.Message(text="The user's folder."))},
    )
    return json_text(_plain(om.SarifLog([run], "2.1.0", schema_uri=_SCHEMA)))


def _invocation(report: Report, count: int) -> om.Invocation:
    notices = [om.Notification(_message(crash), level="error") for crash in report.result.crashes]
    if count > _MAX_RESULTS:
        text = f"Only the worst {_MAX_RESULTS} of {count} findings are listed."
        notices.append(om.Notification(_message(text), level="warning"))
    return om.Invocation(execution_successful=not report.result.crashes, tool_execution_notifications=notices)


def _results(findings: list[Finding], report: Report) -> Iterator[om.Result]:
    rule_indexes = {check_id: index for index, check_id in enumerate(sorted(all_checks()))}
    locations = _Locations(report)
    for finding, mark in fingerprinted(findings):
        related = locations.related(finding)
        yield om.Result(
            _result_message(finding, related),
            rule_id=finding.check,
            rule_index=rule_indexes[finding.check],
            level=finding.severity,
            locations=[locations.of(finding.span)],
            related_locations=related or None,
            # GitHub's own key is left for its upload action, which warns about a value that is not its own.
            partial_fingerprints={"codexlint/v1": mark},
            fixes=[_fix(finding.fix, locations)] if finding.fix and _can_publish(finding.fix) else None,
            properties={"effect": finding.effect},
        )


def _can_publish(fix: Fix) -> bool:
    """A region cannot cover a byte-order mark, nor lie in a file that does not exist yet."""
    touches_bom = any(span.start == 0 and span.source.text.startswith(BOM) for span, _ in fix.edits)
    return bool(fix.edits) and not fix.creates and not touches_bom and not reveals_secret(fix.edits)


def _fix(fix: Fix, locations: "_Locations") -> om.Fix:
    by_file: dict[Source, list[om.Replacement]] = {}
    for span, text in fix.edits:
        inserted = om.ArtifactContent(text=text) if text else None
        by_file.setdefault(span.source, []).append(om.Replacement(_region(span), inserted_content=inserted))
    changes = [om.ArtifactChange(locations.artifact(source.span()), edits) for source, edits in by_file.items()]
    title = fix.title if fix.is_safe else f"{fix.title} (unsafe: {fix.unsafe})"
    return om.Fix(changes, description=_message(title), properties={"safe": fix.is_safe})


def _result_message(finding: Finding, related: list[om.Location]) -> om.Message:
    """The first sentence is the alert's title. The details get no full stop, since they may end in a command."""
    title = finding.message if finding.message.endswith((".", "?")) else f"{finding.message}."
    links = [f"See [{other.message.text.translate(_IN_LINK)}]({other.id})." for other in related]
    return om.Message(text="\n".join([*map(literal, (title, *details(finding))), *links]))


class _Locations:
    def __init__(self, report: Report) -> None:
        self._paths = report.repository
        self._user_home = report.user_home

    def of(self, span: Span, **fields: Any) -> om.Location:
        region = _region(span)
        if (region.start_line, region.start_column) == (region.end_line, region.end_column):
            region.end_column += 1  # an empty region would highlight nothing
        place = om.PhysicalLocation(artifact_location=self.artifact(span), region=region)
        return om.Location(physical_location=place, **fields)

    def related(self, finding: Finding) -> list[om.Location]:
        """An alert about a repository does not point into the user's machine."""
        others = finding.related
        if self._paths.of(finding.span):
            others = tuple(other for other in others if self._paths.of(other.span))
        return [self.of(span, id=number, message=_message(label)) for number, (span, label) in enumerate(others, 1)]

    def artifact(self, span: Span) -> om.ArtifactLocation:
        if path := self._paths.of(span):
            return om.ArtifactLocation(uri=_uri(path))
        if not span.source.is_file:
            return om.ArtifactLocation(uri=_uri(span.path))
        if is_within(span.path, self._user_home):
            return om.ArtifactLocation(uri=_uri(os.path.relpath(span.path, self._user_home)), uri_base_id=_HOME)
        return om.ArtifactLocation(uri=Path(span.path).as_uri())


def _region(span: Span) -> om.Region:
    line, column, end_line, end_column = bounds(span, "utf-16")
    return om.Region(start_line=line, start_column=column, end_line=end_line, end_column=end_column)


def _message(text: str) -> om.Message:
    return om.Message(text=literal(text))


def _uri(path: str) -> str:
    return quote(os.fsencode(path.replace(os.sep, "/")))


def _plain(element: Any) -> Any:
    """sarif-om has no serialiser. A level is always written, or a result would inherit its rule's."""
    if isinstance(element, list):
        return list(map(_plain, element))
    if isinstance(element, dict):
        return {name: _plain(member) for name, member in element.items()}
    if not hasattr(element, "__attrs_attrs__"):
        return element
    values = ((field, getattr(element, field.name)) for field in element.__attrs_attrs__)
    return {
        field.metadata["schema_property_name"]: _plain(value)
        for field, value in values
        if value is not None and (value != field.default or field.name == "level")
    }
