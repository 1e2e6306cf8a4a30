"""Run the checks on one target, or on many."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import codexlint.checks  # noqa: F401  (registers the checks)
from codexlint.codex.config.layers import Layer
from codexlint.codex.disk import Disk, is_within
from codexlint.codex.invocation import Invocation
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Setup
from codexlint.engine.causes import without_consequences
from codexlint.engine.redaction import redact
from codexlint.engine.suppression import suppress
from codexlint.engine.targets import Target
from codexlint.engine.version import Version, choose_version
from codexlint.engine.version_confidence import across_tables
from codexlint.finding import SEVERITIES, Finding
from codexlint.registry import CHECKS

MAX_FINDINGS = 5000  # of one check on one tree
_NOT_CHECKED = "file-not-checked"  # whatever is selected, a file that was not checked is not a clean one
_PARALLEL_FROM = 24  # targets; below this, starting workers costs more than it saves


class Options(NamedTuple):
    version: Version  # unless it was given, a tree's own settings may override it
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    audit: bool = False
    honour_ignores: bool = True

    def wants(self, check_id: str) -> bool:
        is_selected = not self.select or check_id in self.select or check_id == _NOT_CHECKED
        return is_selected and check_id not in self.ignore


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


def check_all(
    targets: Sequence[Target],
    options: Options,
    overlay: Mapping[str, str] | None = None,
    progress: Callable[[Iterator[Result]], Iterable[Result]] = iter,
) -> Result:
    """The findings of all targets, worst first. The order does not depend on how many cores did the work."""
    check = partial(check_target, options=options, overlay=overlay)
    if len(targets) < _PARALLEL_FROM or os.cpu_count() == 1:
        results = list(progress(map(check, targets)))
    else:
        from codexlint.engine.workers import in_parallel

        results = list(progress(in_parallel(check, targets)))
    findings = _without_repeats(result.findings for result in results)
    findings.sort(key=lambda f: (SEVERITIES.index(f.severity), f.check, f.span.path, f.span.start, f.message))
    return Result(
        findings,
        list(dict.fromkeys(read for result in results for read in result.read)),
        {path for result in results for path in result.files},
        sum(result.suppressed for result in results),
        tuple(dict.fromkeys(crash for result in results for crash in result.crashes)),
    )


def check_target(target: Target, options: Options, overlay: Mapping[str, str] | None = None) -> Result:
    disk = Disk(overlay)
    crashes: list[str] = []
    found: list[list[Finding]] = []
    read: list[Read] = []
    setups: list[Setup] = []
    for setup, version in _setups(target, options, disk):
        findings = run_checks(setup, options.wants, crashes)
        if setup.invocation.profile and setups:
            findings = [_under_profile(finding, setup) for finding in findings]
        found.append(findings)
        read += _folders_read(setup, version)
        setups.append(setup)
    kept, suppressed = suppress(_without_repeats(found), setups, options.wants, honour_ignores=options.honour_ignores)

    def is_shown(finding: Finding) -> bool:
        in_scope = target.only is None or is_within(finding.span.path, target.only)
        return in_scope and (options.audit or not finding.audit)

    files = {path for path in disk.sources if any(setup.in_scope(path) for setup in setups)}
    shown = [redact(finding, setups[-1]) for finding in without_consequences(list(filter(is_shown, kept)))]
    return Result(shown, read, files, sum(map(is_shown, suppressed)), tuple(crashes))


def run_checks(setup: Setup, wants: Callable[[str], bool], crashes: list[str]) -> list[Finding]:
    """The findings on one setup, under each key table that bears on its release."""
    views = [
        setup,
        *(
            Setup(setup.invocation, release, setup.disk)
            for release in releases_for(setup.release.version, setup.release.platform)[1:]
        ),
    ]
    return across_tables([(view.release, _run_on_table(view, wants, crashes)) for view in views])


def _run_on_table(setup: Setup, wants: Callable[[str], bool], crashes: list[str]) -> list[Finding]:
    """A check that crashes is reported, and does not stop the others."""
    findings: list[Finding] = []
    for check in CHECKS.values():
        if check.run is None or not wants(check.id):
            continue
        try:
            found = list(islice((one for one in check.run(setup) if setup.in_scope(one.span.path)), MAX_FINDINGS + 1))
        except Exception as error:
            if os.environ.get("CODEXLINT_DEBUG"):
                raise
            # The error's text may quote the user's files, so only its type is passed on.
            tree = setup.invocation.cwd or setup.invocation.codex_home
            crashes.append(f"the check {check.id} crashed with {type(error).__name__} on {tree}")
            continue
        findings += [finding._replace(check=check.id) for finding in found[:MAX_FINDINGS]]
        if found[MAX_FINDINGS:]:
            message = f"`{check.id}` stopped here, at the limit of {MAX_FINDINGS:,} findings"
            findings.append(Finding(found[-1].span, "error", "advice", message, check=_NOT_CHECKED))
    return findings


def _setups(target: Target, options: Options, disk: Disk) -> Iterator[tuple[Setup, Version]]:
    def version_for(invocation: Invocation) -> Version:
        return choose_version(invocation, options.version, disk) if options.honour_ignores else options.version

    def build(invocation: Invocation) -> tuple[Setup, Version]:
        version = version_for(invocation)
        return Setup(invocation, releases_for(version.number, invocation.platform)[0], disk), version

    for invocation in target.invocations:
        setup, version = build(invocation)
        projects = tuple(layer.folder for layer in setup.all_layers if layer.kind == "project")
        others = tuple(layer.folder for layer in setup.all_layers if layer.kind != "project")
        as_trusted = invocation._replace(assume_trust=True, context=others)
        # A project that is off, or asks for another release, is checked apart from the home.
        if invocation.is_here and projects and (setup.layers != setup.all_layers or version_for(as_trusted) != version):
            yield build(invocation._replace(context=projects))
            yield build(as_trusted)
        else:
            yield setup, version


def _without_repeats(batches: Iterable[list[Finding]]) -> list[Finding]:
    """A place that an earlier batch has reported is reported again only if it is worse now."""
    kept: dict[object, dict[str, Finding]] = {}
    for batch in batches:
        fresh: dict[object, dict[str, Finding]] = {}
        for finding in batch:
            place = finding.check, finding.span.path, finding.span.start, finding.span.end
            fresh.setdefault(place, {}).setdefault(finding.message, finding)
        for key, findings in fresh.items():
            if key not in kept or _rank(findings.values()) < _rank(kept[key].values()):
                kept[key] = findings
    return [finding for findings in kept.values() for finding in findings.values()]


def _rank(findings: Iterable[Finding]) -> int:
    return min(SEVERITIES.index(finding.severity) for finding in findings)


def _under_profile(finding: Finding, setup: Setup) -> Finding:
    return finding._replace(notes=(*finding.notes, f"with `--profile {setup.invocation.profile}`"))


def _folders_read(setup: Setup, version: Version) -> Iterator[Read]:
    def role(layer: Layer) -> str:
        return "copy of a home" if layer.kind == "home" and setup.invocation.is_copy else layer.kind

    layers = [layer for layer in setup.all_layers if layer.owns_folder and setup.disk.is_folder(layer.folder)]
    yield from (Read(layer.folder, role(layer), not setup.in_scope(layer.folder), version) for layer in layers)
    loose = (path for path in setup.disk.sources if is_within(path, setup.boundary or "") and not setup.layer_of(path))
    if setup.invocation.cwd and all(layer.kind != "project" for layer in layers) and any(loose):
        yield Read(setup.invocation.cwd, "project", False, version)  # it has AGENTS.md or skills, and no `.codex`
