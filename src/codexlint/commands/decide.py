"""`codexlint decide`."""

import argparse
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.posture import posture
from codexlint.codex.disk import Disk
from codexlint.codex.rules.outcome import Outcome, Verdict, match_command, match_script, outcome, script_of, strictest
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.commands.common import add_setup_arguments, invocation_of, setup_of
from codexlint.errors import CannotRunError
from codexlint.masking import find_secrets, hiding, mask, mask_words
from codexlint.report.places import friendly
from codexlint.report.terminal import Line, line, show
from codexlint.report.text import excerpt
from codexlint.syntax.shell import MAX_SCRIPT_LENGTH, Obstacle, read_script
from codexlint.syntax.source import LimitError, Source
from codexlint.wording import code

_SHORTEST_SECRET = 4  # anything shorter would also match plain words
_COLOURS = {"forbidden": "bold red", "prompt": "bold yellow", "allow": "bold green", None: "bold"}
_FATES = {
    "refused": ("Codex refuses it", "bold red"),
    "asks": ("Codex asks first", "bold yellow"),
    "sandboxed": ("It runs in the sandbox", "bold green"),
    "unsandboxed": ("It runs outside the sandbox", "bold magenta"),
}


class Answer(NamedTuple):
    script: str | None  # None for a command given as words
    verdicts: list[Verdict]  # of the rules, on what was given
    obstacle: Obstacle | None
    outcome: Outcome
    caveats: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("argv", nargs="*", metavar="ARGV", help="a command's words, after `--`")
    parser.add_argument("--script", metavar="TEXT", help="shell text, as the model would send it")
    parser.add_argument("--rules", metavar="FILE", nargs="+", action="extend", default=[], help="use only these rules")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.argv) == (arguments.script is not None):
        raise CannotRunError("give either a command after `--`, or --script TEXT")
    if len(arguments.script or "") > MAX_SCRIPT_LENGTH:
        raise CannotRunError(f"the script is longer than the limit of {MAX_SCRIPT_LENGTH:,} characters")
    disk = Disk()
    if absent := [path for path in arguments.rules if not disk.exists(path)]:
        raise CannotRunError(f"{absent[0]}: no such file")
    invocation = invocation_of(arguments, None, disk)._replace(rules_files=tuple(map(os.path.abspath, arguments.rules)))
    setup = setup_of(arguments, invocation, disk)
    for error in (
        error for file in load_ruleset(setup).files for error in file.errors if isinstance(error, LimitError)
    ):
        raise CannotRunError(f"{error.span.path} cannot be evaluated: {error.message}")
    answer = _without_secrets(_answer(arguments.argv, arguments.script, setup))
    if arguments.format == "json":
        print(json.dumps(_as_json(answer, setup)))
    else:
        show(_as_text(answer, setup), sys.stdout)
    return int(bool(load_ruleset(setup).refused))


def _answer(argv: list[str], script: str | None, setup: Setup) -> Answer:
    policy, caveats = load_ruleset(setup).in_force(), list(_unloaded(setup))
    if script is not None:
        verdicts, obstacle = match_script(script, policy, setup.release)
        return Answer(script, verdicts, obstacle, outcome(verdicts, posture(setup), setup), caveats)
    verdict = match_command(argv, policy)
    in_session = [verdict]
    if inner := script_of(argv):
        commands, obstacle = match_script(inner, policy, setup.release)
        if obstacle is None:
            in_session = commands
            caveats.append("a session splits this script and matches its commands: see --script")
    elif verdict.rules:
        caveats += _if_unquoted(argv, policy, setup)
    return Answer(None, [verdict], None, outcome(in_session, posture(setup), setup), caveats)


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
    verdicts, obstacle = match_script(script, policy, setup.release)
    if obstacle:
        word = code(mask(script)[obstacle.start : obstacle.end])
        fate, reason = outcome(verdicts, posture(setup), setup)
        yield f"these rules apply only if {word} is in single quotes"
        yield f"without the quotes, {_FATES[fate][0].replace('It ', 'it ')}: {reason}"


def _without_secrets(answer: Answer) -> Answer:
    """Splitting drops the quotes that show where a secret ends, and a secret may come again with nothing to mark it."""
    argvs = [verdict.argv for verdict in answer.verdicts]
    scripts = [script for script in (answer.script, *map(script_of, argvs)) if script]
    commands = (command for script in scripts for command in read_script(script).commands)
    argvs += [[word.text or word.written for word in command.words] for command in commands]
    texts = [*scripts, *map(shlex.join, argvs)]
    found = {text[start:end] for text in texts for start, end, _ in find_secrets(text)}
    hidden = hiding(secret for secret in found if len(secret) >= _SHORTEST_SECRET)
    return answer._replace(
        script=answer.script and hidden(answer.script),
        verdicts=[one._replace(argv=list(mask_words([hidden(word) for word in one.argv]))) for one in answer.verdicts],
        caveats=list(map(hidden, answer.caveats)),
    )


def _place(path: str, number: int | None, setup: Setup) -> str:
    return friendly(path, setup.invocation.cwd or "", setup.invocation.user_home) + (f":{number}" if number else "")


def _reason(rule: Rule, setup: Setup) -> str | None:
    is_quotable = setup.invocation.rules_files or not setup.is_foreign(rule.call.path)
    return mask(rule.justification) if rule.justification and is_quotable else None


def _as_json(answer: Answer, setup: Setup) -> dict[str, object]:
    def described(rule: Rule) -> dict[str, object]:
        return {
            "decision": rule.decision,
            "path": rule.call.path,
            "line": rule.call.line,
            "justification": _reason(rule, setup),
        }

    return {
        "decision": strictest(answer.verdicts),
        "outcome": answer.outcome.fate,
        "reason": answer.outcome.reason,
        "commands": [
            {
                "argv": verdict.argv,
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
        yield from excerpt(Source("", answer.script).span(start, end), "bold yellow")
        yield line()
    for verdict in answer.verdicts:
        label = (f"{verdict.decision or 'no rule':10}", _COLOURS[verdict.decision])
        yield line(label, shlex.join(verdict.argv), indent=10)
        for rule in verdict.rules:
            place, reason = _place(rule.call.path, rule.call.line, setup), _reason(rule, setup)
            yield line(f"  {place} ({rule.decision})", f": {reason}" if reason else "", indent=4)
    yield line()
    yield line(_FATES[answer.outcome.fate], f": {answer.outcome.reason}.", indent=2)
