"""From targets to the findings that are shown: checks, suppression, the base, causes, redaction and baselines."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from codexlint.checks import all_checks
from codexlint.checks.project.loosened import LOOSENED, loosened
from codexlint.checks.project.not_checked import unchecked_findings
from codexlint.codex.disk import Disk, is_within
from codexlint.codex.setup import Setup
from codexlint.engine.causes import without_consequences
from codexlint.engine.checking import run_check, run_checks
from codexlint.engine.host import Host
from codexlint.engine.known import covered_by_comparison, new_and_known
from codexlint.engine.loading import setups_of
from codexlint.engine.options import Options
from codexlint.engine.redaction import redact
from codexlint.engine.result import Read, Result, combined, without_repeats
from codexlint.engine.suppression import Suppressor
from codexlint.engine.targets import NO_HOME_ADVICE, Target
from codexlint.engine.verdicts import bounded, verified
from codexlint.engine.version import choose_version
from codexlint.errors import CannotRunError
from codexlint.finding import Finding
from codexlint.registry import NOT_CHECKED
from codexlint.settings import Settings

_PARALLEL_FROM = 24  # targets; below this, starting workers costs more than it saves


def check_all(
    targets: Sequence[Target],
    options: Options,
    disk: Disk,
    progress: Callable[[Iterator[Result]], Iterable[Result]] = iter,
    *,
    in_workers: bool = True,
) -> Result:
    """`disk` should be the one that the targets were found on: it knows what that search had to skip."""
    skipped = list(unchecked_findings(disk.unchecked.values())) if options.wants(NOT_CHECKED) else []
    check = partial(_check_apart, options=options, shared=disk, keeps_all=len(targets) < _PARALLEL_FROM)
    if len(targets) < _PARALLEL_FROM or os.cpu_count() == 1 or not in_workers:
        results = progress(map(check, targets))
    else:
        from codexlint.engine.workers import in_parallel

        results = progress(in_parallel(check, targets, warm_up=all_checks))
    result = combined([*results, Result(skipped, [], set())])
    if options.baseline and (options.base is None or options.base.exists(options.baseline)):
        return _after_baseline(result, options.baseline, options.base or disk, lambda _: True)
    return result


def require_configuration(result: Result, paths: Sequence[str], host: Host) -> None:
    """A run that found nothing to check is not a clean one."""
    if any(not read.is_context for read in result.read) or any(one.severity != "note" for one in result.findings):
        return
    if not paths:
        missing = f"there is no {host.codex_home}, and no `.codex`"
        raise CannotRunError(f"no Codex configuration here: {missing}. {NO_HOME_ADVICE}")
    advice = "`--as home` reads a folder as a home and a TOML file as a config; `--allow-empty` lets this pass"
    raise CannotRunError(f"{paths[0]}: no Codex configuration here (looked for `.codex` and AGENTS.md). {advice}")


def check_setup(setup: Setup, options: Options) -> Result:
    """What `check` shows for a setup that is already loaded. Its fixes have no verdict."""
    target = Target((setup.invocation,), context=setup.scope.context)
    return check_all([target], options._replace(verifies_fixes=False), setup.disk.with_overlay({}))


def startup_errors(setup: Setup, crashes: list[str]) -> list[Finding]:
    """Why Codex will not start. No ignore, selection or baseline changes that."""
    fatal = [finding for finding in run_checks(setup, lambda _: True, crashes) if finding.effect == "fatal"]
    return [redact(finding, setup) for finding in without_consequences(fatal)]


def _check_apart(target: Target, options: Options, shared: Disk, keeps_all: bool) -> Result:
    """Each target has a disk of its own, which tells what it read. A large run keeps only what its targets share."""
    disk = shared.with_overlay({})
    check = _check_policy if target.is_policy else _check_target
    result = check(target, options._replace(base=options.base and options.base.with_overlay({})), disk)
    shared.sources.update(item for item in disk.sources.items() if keeps_all or item[0] not in result.files)
    shared.looked_at.update(disk.looked_at if keeps_all else ())
    for path in () if keeps_all else result.files:
        disk.sources[path].release()
    return result


def _check_policy(target: Target, options: Options, disk: Disk) -> Result:
    crashes: list[str] = []
    [setup] = setups_of(target, options, disk)
    found = without_consequences(run_checks(setup, lambda check_id: check_id not in options.ignore, crashes))
    lost = (one for one in found if one.effect in ("fatal", "dropped") and one.severity == "error")
    shown = [redact(one._replace(fix=None, other_fixes=()), setup) for one in lost]
    return Result(shown, [], set(), crashes=tuple(crashes))


def _check_target(target: Target, options: Options, disk: Disk) -> Result:
    crashes: list[str] = []
    setups = setups_of(target, options, disk)
    found = _findings(setups, options, crashes)
    earlier = [setup.replace(disk=options.base) for setup in setups] if options.base else []
    old = _findings(earlier, options, crashes)
    suppressor = Suppressor(setups, options)
    kept, suppressed = suppressor.partition(found + _changes(earlier, setups, options, crashes))
    is_shown = partial(_is_shown, target=target, options=options)
    old = Suppressor(earlier, options).partition(old)[0] if earlier else []
    old += covered_by_comparison(kept, suppressed) if earlier and options.wants(LOOSENED) else []
    new, known = new_and_known(list(filter(is_shown, kept)), old)

    files = {path for path in disk.sources if any(setup.in_scope(path) for setup in setups)}

    def as_shown(findings: list[Finding]) -> list[Finding]:
        findings = without_consequences(findings)
        if options.verifies_fixes:
            findings = verified(findings, setups, run_checks, None if options.select or options.ignore else found)
        else:
            findings = bounded(findings, setups)
        return [redact(finding, _setup_around(finding, setups[-1], earlier)) for finding in findings]

    result = Result(
        findings=as_shown(new),
        read=[read for setup in setups for read in _folders_read(setup, target, options)],
        files=files,
        suppressed=sum(map(is_shown, suppressed)),
        crashes=tuple(crashes),
        known=tuple(as_shown(known)),
        baselines=tuple(str(settings.baseline) for settings in suppressor.settings if _may_write(settings, setups[-1])),
    )
    for settings in suppressor.settings if options.baseline is None else ():
        if settings.baseline and (options.base or disk).is_file(settings.baseline):
            result = _after_baseline(
                result, settings.baseline, options.base or disk, partial(suppressor.reaches, settings)
            )
    return result


def _findings(setups: list[Setup], options: Options, crashes: list[str]) -> list[Finding]:
    def of(setup: Setup) -> list[Finding]:
        profile = setup.invocation.profile
        found = run_checks(setup, options.wants, crashes)
        if profile == setups[0].invocation.profile:
            return found
        return [one._replace(notes=(*one.notes, f"with `--profile {profile}`")) for one in found]

    return without_repeats(map(of, setups))


def _is_shown(finding: Finding, target: Target, options: Options) -> bool:
    path = finding.span.path
    if finding.audit and not options.audit:
        return False
    folder, effects = target.limited or (None, ())
    if folder and is_within(path, folder) and finding.effect not in effects and finding.check != NOT_CHECKED:
        return False
    # These bear on every file of the tree.
    is_unread_layer = finding.check == NOT_CHECKED and path.endswith(("config.toml", "requirements.toml"))
    is_general = is_unread_layer or not finding.span.source.is_file or path == options.config_file
    return target.only is None or is_within(path, target.only) or is_general


def _changes(earlier: list[Setup], setups: list[Setup], options: Options, crashes: list[str]) -> list[Finding]:
    """What is looser than in the base, and what of the base could not be read to tell."""
    if not earlier or not options.wants(LOOSENED):
        return []
    pairs = zip(earlier, setups, strict=True)
    looser = without_repeats(run_check(LOOSENED, partial(loosened, before), after, crashes) for before, after in pairs)
    unread = (error for error in earlier[0].disk.unchecked.values() if earlier[0].in_scope(error.span.path))
    return [*looser, *(finding._replace(notes=("in the base",)) for finding in unchecked_findings(unread))]


def _setup_around(finding: Finding, current: Setup, earlier: list[Setup]) -> Setup:
    """A finding about something that a change deleted stands in the base's file."""
    is_in_base = earlier and earlier[-1].disk.sources.get(finding.span.path) is finding.span.source
    return earlier[-1] if is_in_base else current


def _may_write(settings: Settings, setup: Setup) -> bool:
    """A project or a copy may name a baseline only within itself."""
    if not settings.baseline:
        return False
    is_users = settings.layer is None or (settings.layer.kind != "project" and not setup.invocation.is_copy)
    return is_users or is_within(settings.baseline, setup.boundary or settings.folder)


def _after_baseline(result: Result, path: str, disk: Disk, reaches: Callable[[Finding], bool]) -> Result:
    from codexlint.engine.baseline import Baseline

    baseline = Baseline(path, disk)
    baselined = list(result.baselined)

    def stays(finding: Finding) -> bool:
        is_known = reaches(finding) and baseline.take(finding)
        baselined.extend([finding] * is_known)
        return not is_known

    known, findings = tuple(filter(stays, result.known)), list(filter(stays, result.findings))
    return result._replace(findings=findings, known=known, baselined=tuple(baselined))


def _folders_read(setup: Setup, target: Target, options: Options) -> Iterator[Read]:
    version = choose_version(setup, options.version, honour_trees=options.honour_ignores)
    invocation, disk = setup.invocation, setup.disk
    layers = [layer for layer in setup.all_layers if layer.owns_folder and disk.is_folder(layer.folder)]
    layers = [layer for layer in layers if target.limited != (layer.folder, ())]
    for layer in layers:
        role = "copy of a home" if layer.kind == "home" and invocation.is_copy else layer.kind
        if layer.kind != "system" or disk.entries(layer.folder):
            yield Read(layer.folder, role, not setup.in_scope(layer.folder), version)
    if invocation.requirements_file:
        yield Read(os.path.dirname(invocation.requirements_file), "system", False, version)
    if invocation.cwd and not any(layer.kind == "project" and setup.in_scope(layer.folder) for layer in layers):
        # It may have instructions, skills or plugins, and no `.codex`.
        loose = (path for path in disk.sources if is_within(path, setup.boundary or "") and not setup.layer_of(path))
        if (not invocation.is_here or any(loose)) and (target.limited is None or target.limited[0] != invocation.cwd):
            yield Read(invocation.cwd, "project", False, version)
