"""`codexlint decide`."""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.analysis.guards import hooks_that_may_deny
from codexlint.codex.config.requirements import requirements
from codexlint.codex.disk import Disk
from codexlint.codex.rules.outcome import (
    Outcome,
    Verdict,
    escalated_outcome,
    match_call,
    match_command,
    outcome,
    strictest,
)
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.rules.scripts import script_of, session_shell
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, setup_at_path, user_path
from codexlint.engine.run import startup_errors
from codexlint.errors import CannotRunError
from codexlint.redaction import redact_command, redact_from, redact_text, watch, watch_command, watch_script
from codexlint.report.excerpt import excerpt
from codexlint.report.layout import Line, line
from codexlint.report.places import friendly
from codexlint.report.terminal import show, show_json, width_of
from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Obstacle
from codexlint.syntax.source import LimitError, Source, Span
from codexlint.wording import code, listing

_COLOURS = {"forbidden": "bold red", "prompt": "bold yellow", "allow": "bold green", None: "bold"}
_FATES = {
    "refused": ("Codex refuses it", "bold red"),
    "asks": ("Codex asks first", "bold yellow"),
    "sandboxed": ("It runs in the sandbox", "bold green"),
    "unsandboxed": ("It runs outside the sandbox", "bold magenta"),
    "unknown": ("The outcome is unknown", "bold yellow"),
}


class Answer(NamedTuple):
    script: str | None  # None for a command given as words
    verdicts: list[Verdict]  # of the rules, on what was given
    obstacle: Obstacle | None
    outcome: Outcome
    escalated: Outcome | None  # if the model asks to leave the sandbox
    hooks: list[Span]  # those that see the command first, and may deny it
    caveats: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("argv", nargs="*", metavar="ARGV", help="a command's words after `--`, or one quoted script")
    parser.add_argument("--script", metavar="TEXT", help="shell text, as the model would send it")
    parser.add_argument(
        "--rules", metavar="FILE", type=user_path, nargs="+", action="extend", default=[], help="use only these rules"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.argv) == (arguments.script is not None):
        raise CannotRunError("give either a command after `--`, or --script TEXT")
    argv, script = arguments.argv, arguments.script
    if len(argv) == 1 and re.search(r"\S\s+\S|[;|&<>]", argv[0]):
        argv, script = [], argv[0]
    if len(script or "") > MAX_SCRIPT_LENGTH:
        raise CannotRunError(f"the script is longer than the limit of {MAX_SCRIPT_LENGTH:,} characters")
    watch_command(argv)
    watch_script(script or "")
    setup = _load(arguments)
    answer = _answer(argv, script, setup)
    if arguments.format == "json":
        show_json(_as_json(answer))
    else:
        show(_as_text(answer, setup), sys.stdout)
    return int(bool(load_ruleset(setup).refused) or answer.outcome.fate == "unknown")


def _load(arguments: argparse.Namespace) -> Setup:
    disk = Disk()
    if absent := [path for path in arguments.rules if not disk.exists(path)]:
        raise CannotRunError(f"{absent[0]}: no such file")
    setup = setup_at_path(arguments, disk)
    if files := tuple(map(os.path.abspath, arguments.rules)):
        setup = watch(setup.replace(invocation=setup.invocation._replace(rules_files=files)))
    for error in (error for file in load_ruleset(setup).files for error in file.errors):
        if isinstance(error, LimitError):
            raise CannotRunError(f"{error.span.path} cannot be evaluated: {error.message}")
    return setup


def _answer(argv: list[str], script: str | None, setup: Setup) -> Answer:
    policy, caveats, obstacle = load_ruleset(setup).in_force(), list(_unloaded(setup)), None
    if script is not None:
        verdicts, obstacle = match_call([*session_shell(setup), script], policy, setup.release)
        in_session = verdicts
    else:
        verdicts = in_session = [match_command(argv, policy)]
        if script_of(argv):
            in_session, inner_obstacle = match_call(argv, policy, setup.release)
            if inner_obstacle is None:
                caveats.append("a session splits this script and matches its commands: see --script")
        elif verdicts[0].rules:
            caveats += _if_unquoted(argv, policy, setup)
    usual, escalated = outcome(in_session, setup), escalated_outcome(in_session, setup)
    hooks = [hook.place for hook in hooks_that_may_deny(setup)]
    if (doubt := _doubt(setup)) and strictest(in_session) != "forbidden":
        usual, escalated = Outcome("unknown", doubt), None
    # Last, since the checks read files that the answer does not depend on.
    if not doubt and startup_errors(setup, []):
        caveats.append("Codex will not start with this setup; `codexlint` says why")
    return Answer(script, verdicts, obstacle, usual, escalated, hooks, caveats)


def _doubt(setup: Setup) -> str | None:
    """Why the settings or rules in force are not fully known."""
    documents = (*(layer.document for layer in setup.layers), requirements(setup))
    unread = [*(one.source.path for one in documents if one.errors), *(path for path, _ in setup.disk.unchecked)]
    if unread:
        return f"{_place(unread[0], None, setup)} could not be read in full; `codexlint` says why"
    return None if setup.is_intact else "not all settings could be read; `codexlint` says why"


def _unloaded(setup: Setup) -> Iterator[str]:
    for file in load_ruleset(setup).refused:
        fault = file.errors[0].span
        yield f"Codex refuses {_place(fault.path, fault.line, setup)}, so every rule of every layer is lost"
    if not setup.invocation.rules_files:
        off = (layer for layer in setup.all_layers if layer not in setup.layers)
        yield from (f"{_place(layer.folder, None, setup)} is not trusted, so its rules are not loaded" for layer in off)


def _if_unquoted(argv: list[str], policy: Policy, setup: Setup) -> Iterator[str]:
    """Words such as `~` and `$HOME` are meant to be expanded, and a script that leaves them bare may not be split."""
    script = " ".join(word if re.fullmatch(r"[\w./:@=+~$*?^{}-]+", word) else shlex.quote(word) for word in argv)
    if script == shlex.join(argv) or len(script) > MAX_SCRIPT_LENGTH:
        return
    verdicts, obstacle = match_call([*session_shell(setup), script], policy, setup.release)
    if obstacle:
        word = code(redact_text(script)[obstacle.start : obstacle.end])
        fate, reason = outcome(verdicts, setup)
        yield f"these rules apply only if {word} is in single quotes"
        yield f"without the quotes, {_in_clause(fate)}: {reason}"


def _in_clause(fate: str) -> str:
    return _FATES[fate][0].replace("It ", "it ")


def _place(path: str, number: int | None, setup: Setup) -> str:
    return friendly(path, setup.invocation.cwd or "", setup.invocation.user_home) + (f":{number}" if number else "")


def _reason(rule: Rule) -> str | None:
    return rule.justification and redact_from(rule.call, rule.justification)


def _as_json(answer: Answer) -> dict[str, object]:
    def described(rule: Rule) -> dict[str, object]:
        return {
            "decision": rule.decision,
            "path": rule.call.path,
            "line": rule.call.line,
            "justification": _reason(rule),
        }

    return {
        "decision": strictest(answer.verdicts),
        "outcome": answer.outcome.fate,
        "reason": answer.outcome.reason,
        "if_escalated": answer.escalated and {"outcome": answer.escalated.fate, "reason": answer.escalated.reason},
        "hooks": [{"path": place.path, "line": place.line} for place in answer.hooks],
        "commands": [
            {
                "argv": redact_command(verdict.argv),
                "decision": verdict.decision,
                "rules": list(map(described, verdict.rules)),
            }
            for verdict in answer.verdicts
        ],
        "not_split": answer.obstacle and answer.obstacle._asdict(),
        "caveats": answer.caveats,
    }


def _as_text(answer: Answer, setup: Setup) -> Iterator[Line]:
    yield from (line(("warning: ", "bold yellow"), caveat, indent=2) for caveat in answer.caveats)
    if answer.obstacle and answer.script is not None:
        what, start, end = answer.obstacle
        heading = f"Codex does not split this script, so no rule for a command in it applies. It holds {what}:"
        yield line(heading, indent=0)
        yield from excerpt(Source("", redact_text(answer.script)).span(start, end), "bold yellow", width_of(sys.stdout))
        yield line()
    for verdict in answer.verdicts:
        label = (f"{verdict.decision or 'no rule':10}", _COLOURS[verdict.decision])
        yield line(label, shlex.join(redact_command(verdict.argv)), indent=10)
        for rule in verdict.rules:
            place, reason = _place(rule.call.path, rule.call.line, setup), _reason(rule)
            yield line(f"  {place} ({rule.decision})", f": {reason}" if reason else "", indent=4)
    yield line()
    yield line(_FATES[answer.outcome.fate], f": {answer.outcome.reason}.", indent=2)
    if answer.escalated and answer.escalated.fate != answer.outcome.fate:
        fate, why = answer.escalated
        yield line(f"If the model asks to leave the sandbox, {_in_clause(fate)}: {why}.", indent=2)
    if answer.hooks and answer.outcome.fate != "refused":
        places = listing(_place(place.path, place.line, setup) for place in answer.hooks)
        yield line(f"Before that, a hook may deny it: {places}. `codexlint probe` tries the hooks.", indent=2)
