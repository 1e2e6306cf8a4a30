"""Run the checks on one target, or on many."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import codexlint.checks  # noqa: F401  (registers the checks)
from codexlint.codex.config.layers import Layer
from codexlint.codex.disk import Disk, is_within
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Setup
from codexlint.engine.causes import without_consequences
from codexlint.engine.loading import setups_of, version_of
from codexlint.engine.options import Options as Options
from codexlint.engine.redaction import redact
from codexlint.engine.suppression import suppress
from codexlint.engine.targets import Target
from codexlint.engine.version import Version
from codexlint.engine.version_confidence import across_tables
from codexlint.finding import SEVERITIES, Finding
from codexlint.registry import CHECKS, NOT_CHECKED

MAX_FINDINGS = 5000  # of one check on one tree
_PARALLEL_FROM = 24  # targets; below this, starting workers costs more than it saves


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
    disk: Disk | Mapping[str, str] | None = None,
    progress: Callable[[Iterator[Result]], Iterable[Result]] = iter,
) -> Result:
    """The findings of all targets, worst first. The order does not depend on how many cores did the work."""
    disk = disk if isinstance(disk, Disk) else Disk(disk)
    check = partial(_check_apart, options=options, shared=disk, keeps_all=len(targets) < _PARALLEL_FROM)
    if len(targets) < _PARALLEL_FROM or os.cpu_count() == 1:
        return _combined(list(progress(map(check, targets))))
    from codexlint.engine.workers import in_parallel

    return _combined(list(progress(in_parallel(check, targets))))


def check_setup(setup: Setup, options: Options) -> Result:
    """What `check` shows for a setup that is already loaded."""
    return check_all([Target((setup.invocation,), scope=setup.scope)], options, setup.disk)


def startup_errors(setup: Setup, crashes: list[str]) -> list[Finding]:
    """Why Codex will not start. No ignore, selection or baseline changes that."""
    fatal = [finding for finding in run_checks(setup, lambda _: True, crashes) if finding.effect == "fatal"]
    return [redact(finding, setup) for finding in without_consequences(fatal)]


def _combined(results: list[Result]) -> Result:
    findings = _without_repeats(result.findings for result in results)
    findings.sort(key=lambda f: (SEVERITIES.index(f.severity), f.check, f.span.path, f.span.start, f.message))
    return Result(
        findings,
        list(dict.fromkeys(read for result in results for read in result.read)),
        {path for result in results for path in result.files},
        sum(result.suppressed for result in results),
        tuple(dict.fromkeys(crash for result in results for crash in result.crashes)),
    )


def _check_apart(target: Target, options: Options, shared: Disk, keeps_all: bool) -> Result:
    """Each target has a disk of its own, which tells what it read. A large run keeps only what its targets share."""
    disk = shared.with_overlay({})
    result = _check_target(target, options, disk)
    shared.sources.update(item for item in disk.sources.items() if keeps_all or item[0] not in result.files)
    shared.looked_at.update(disk.looked_at if keeps_all else ())
    return result


def _check_target(target: Target, options: Options, disk: Disk) -> Result:
    crashes: list[str] = []
    found: list[list[Finding]] = []
    read: list[Read] = []
    setups = setups_of(target, options, disk)
    for setup in setups:
        findings = run_checks(setup, options.wants, crashes)
        if setup.invocation.profile != setups[0].invocation.profile:
            findings = [_under_profile(finding, setup) for finding in findings]
        found.append(findings)
        read += _folders_read(setup, version_of(setup.invocation, setup.scope, options, disk))
    kept, suppressed = suppress(_without_repeats(found), setups, options.wants, honour_ignores=options.honour_ignores)

    def is_shown(finding: Finding) -> bool:
        in_scope = target.only is None or is_within(finding.span.path, target.only)
        return in_scope and (options.audit or not finding.audit)

    files = {path for path in disk.sources if any(setup.in_scope(path) for setup in setups)}
    shown = [redact(finding, setups[-1]) for finding in without_consequences(list(filter(is_shown, kept)))]
    return Result(shown, read, files, sum(map(is_shown, suppressed)), tuple(crashes))


def run_checks(setup: Setup, wants: Callable[[str], bool], crashes: list[str]) -> list[Finding]:
    """The findings on one setup, under each key table that bears on its release. None is suppressed or redacted."""
    others = releases_for(setup.release.version, setup.release.platform)[1:]
    views = [setup, *(setup.replace(release=release) for release in others)]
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
        findings += [_without_fileless_fix(finding)._replace(check=check.id) for finding in found[:MAX_FINDINGS]]
        if found[MAX_FINDINGS:]:
            message = f"`{check.id}` stopped here, at the limit of {MAX_FINDINGS:,} findings"
            findings.append(Finding(found[-1].span, "error", "advice", message, check=NOT_CHECKED))
    return findings


def _without_fileless_fix(finding: Finding) -> Finding:
    edits = [edit for fix in (finding.fix, *finding.other_fixes) if fix for edit in fix.edits]
    is_in_files = finding.span.source.is_file and all(edit.span.source.is_file for edit in edits)
    return finding if is_in_files else finding._replace(fix=None, other_fixes=())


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
