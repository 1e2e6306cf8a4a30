"""`codexlint probe`: the only command that runs anything from the configuration."""

import argparse
import os
import sys
from collections.abc import Iterator

from codexlint.codex.hooks.declared import declared_hooks
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.hooks.trust import listed_hooks
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, setup_at_path
from codexlint.errors import CannotRunError
from codexlint.probe.guards import Probe, probe_guards
from codexlint.redaction import redact_text, watch_script
from codexlint.report.layout import Line, line
from codexlint.report.places import friendly
from codexlint.report.terminal import show, show_json
from codexlint.wording import counted, written

_COLOURS = {"denied": "green", "passed": "yellow", "failed open": "bold red", "blocked by failing": "yellow"}
_COMMAND_COLUMN = 22
_LONGEST_SCRIPT = 4000  # so that a payload fits the pipe's buffer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a project; default: what Codex loads here")
    parser.add_argument(
        "--script",
        metavar="TEXT",
        action="append",
        default=[],
        help="a command that must be denied, in place of the built-in ones; may be repeated, and is never run",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    for script in arguments.script:
        if len(script) > _LONGEST_SCRIPT:
            raise CannotRunError(f"a script is longer than the limit of {_LONGEST_SCRIPT:,} characters")
        watch_script(script)
    setup = setup_at_path(arguments)
    if not setup.is_live:
        raise CannotRunError("probe runs only hooks that your own Codex home trusts, and this is not that home")
    if not setup.release.platform.is_host:
        raise CannotRunError(f"probe runs hooks on this machine, which is not {setup.release.platform.label}")
    probes = list(probe_guards(setup, arguments.script))
    fault = _overall_fault(probes, arguments.script, setup)
    if arguments.format == "json":
        show_json({"hooks": [_as_json(probe) for probe in probes], "fault": fault})
    else:
        rows = [row for probe in probes for row in _as_text(probe, setup)]
        rows += [line((fault, "bold red"))] if fault else []
        show(rows or [line("No PreToolUse hook sees shell commands, so there is nothing to probe.")], sys.stdout)
    return int(bool(fault) or any(probe.fault for probe in probes))


def _overall_fault(probes: list[Probe], own_commands: list[str], setup: Setup) -> str | None:
    """A hook that only watches is no fault, as long as another one denies."""
    declared = {hook.key for hook in declared_hooks(setup) if hook.event.name == "PreToolUse"}
    lost = declared - {listed.hook.key for listed in listed_hooks(setup)}
    if lost or any(source.is_refused for source in hook_sources(setup)):
        return "Codex does not load every hook that is declared: run `codexlint` to see why."
    denied = {attempt.command for probe in probes for attempt in probe.attempts if attempt.result == "denied"}
    if passed := set(own_commands) - denied:
        return f"No hook denied {len(passed)} of your {counted(len(set(own_commands)), 'command')}."
    if any(probe.attempts for probe in probes) and not denied:
        return "No hook denied anything."
    return None


def _as_json(probe: Probe) -> dict[str, object]:
    attempts = [attempt._replace(reason=redact_text(attempt.reason))._asdict() for attempt in probe.attempts]
    return {"key": probe.guard.key, "not_run": probe.not_run, "fault": probe.fault, "trials": attempts}


def _as_text(probe: Probe, setup: Setup) -> Iterator[Line]:
    place = probe.guard.hook.place
    file = friendly(place.path, os.getcwd(), setup.invocation.user_home)
    yield line((f"{file}:{place.line} ", "bold"), written(place), indent=2)
    if probe.not_run:
        yield line(f"  not run: {probe.not_run}")
    for attempt in probe.attempts:
        result = f"  {attempt.result}".ljust(_COMMAND_COLUMN)
        yield line((result, _COLOURS[attempt.result]), attempt.command, indent=_COMMAND_COLUMN)
        if attempt.reason:
            yield line(" " * _COMMAND_COLUMN + redact_text(attempt.reason), indent=_COMMAND_COLUMN)
    if probe.fault:
        yield line((f"  {probe.fault}", "bold red"))
    yield line()
