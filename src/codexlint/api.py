"""codexlint for Python programs. This module is the only one whose names are kept from release to release."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from codexlint import finding, redaction
from codexlint.checks import all_checks, no_such_check
from codexlint.codex.disk import Disk
from codexlint.codex.platform import Platform, host_platform
from codexlint.codex.release import is_version
from codexlint.engine.host import this_host
from codexlint.engine.options import Options, usable_config
from codexlint.engine.run import check_all, require_configuration
from codexlint.engine.targets import find_targets
from codexlint.engine.version import default_version
from codexlint.errors import CannotRunError
from codexlint.finding import Effect, Severity

__all__ = ["CannotRunError", "Finding", "check"]

_Path = str | os.PathLike[str]


class Finding(NamedTuple):
    """Lines and columns count from 1, in characters, and the end is exclusive. Secrets are masked."""

    check: str
    severity: Severity
    effect: Effect
    message: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    help: str
    notes: tuple[str, ...]
    witness: tuple[str, ...] | None


def check(
    *paths: _Path,
    audit: bool = False,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    config: _Path | None = None,
    profile: str | None = None,
    codex_version: str | None = None,
    platform: str | None = None,
    system_dir: _Path | None = None,
) -> list[Finding]:
    """What `codexlint check` reports, worst first. The keywords are its options.

    Raises CannotRunError where the command exits 2, and ValueError for an unknown check, release or platform.
    """
    selected, ignored, written = _ids(select), _ids(ignore), [os.fspath(path) for path in paths]
    if unknown := [check_id for check_id in sorted(selected | ignored) if check_id not in all_checks()]:
        raise ValueError(no_such_check(unknown[0]))
    if codex_version is not None and not is_version(codex_version):
        raise ValueError("write a release as 0.177 or 0.177.4")
    disk = Disk()
    host = this_host(Platform(platform or host_platform()), os.fspath(system_dir or ""), profile)._replace(audit=audit)
    version = default_version(codex_version and codex_version.removeprefix("v"), disk)
    config_file = usable_config(os.path.abspath(config), disk) if config else None
    options = Options(version, selected, ignored, audit, config_file=config_file, verifies_fixes=False)
    with redaction.gate():
        # A library must not fork its caller, nor need the guard that spawning asks of a main module.
        result = check_all(find_targets(written, host, disk), options, disk, in_workers=False)
    if result.crashes:
        raise CannotRunError(result.crashes[0])
    require_configuration(result, written, host)
    return list(map(_plain, result.findings))


def _ids(given: Iterable[str]) -> frozenset[str]:
    return frozenset([given] if isinstance(given, str) else given)


def _plain(found: finding.Finding) -> Finding:
    span = found.span
    start, end = span.source.position(span.start), span.source.position(span.end)
    what = found.check, found.severity, found.effect, found.message
    return Finding(*what, span.path, *start, *end, found.help, found.notes, found.witness)
