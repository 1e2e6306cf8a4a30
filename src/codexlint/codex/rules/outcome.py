"""From a script or a command to what a session does with it."""

import os
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from codexlint.codex.config.posture import Posture, denies_paths
from codexlint.codex.release import Release
from codexlint.codex.rules.harmless import is_harmless
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Decision, Rule, decision_of
from codexlint.codex.setup import Setup
from codexlint.syntax.shell import Obstacle, read_script, split_script

SHELL = "/bin/bash"
_MAX_WRAPPERS = 8
_SHELL_KEYWORDS = {"export", "unset", "declare", "typeset", "local", "readonly", "if", "for", "while", "until", "case"}

Fate = Literal["refused", "asks", "sandboxed", "unsandboxed"]


class Verdict(NamedTuple):
    """What the rules make of one command."""

    argv: list[str]
    rules: list[Rule]
    has_heredoc: bool = False

    @property
    def decision(self) -> Decision | None:
        return decision_of(self.rules)


class Outcome(NamedTuple):
    fate: Fate
    reason: str


def script_of(argv: Sequence[str]) -> str | None:
    """The script of `bash -lc SCRIPT` and its kin, which are the commands that Codex tries to split."""
    is_wrapped = len(argv) == 3 and argv[1] in ("-lc", "-c") and os.path.basename(argv[0]) in ("bash", "sh", "zsh")
    return argv[2] if is_wrapped else None


def split(script: str, release: Release) -> list[list[str]] | Obstacle:
    strict, heredocs = release.has("strict_script_splitting"), release.has("heredoc_splitting")
    return split_script(script, strict=strict, heredocs=heredocs)


def can_be_program(token: str, release: Release) -> bool:
    """Whether a command that a session matches can start with this. A script is not split if its program is quoted."""
    if token.isalnum():
        return token not in _SHELL_KEYWORDS
    if re.match(r"[A-Za-z]:[\\/]|\\\\|\.\\", token):
        return True  # a Windows path: bash does not read it
    if release.has("strict_script_splitting") and re.search(r"[*?\]{}~^#]", token):
        return False
    return token not in _SHELL_KEYWORDS and not re.search(r"^\w+=|^\[|^!?$|[\s$|&;<>()]", token)


def match_command(argv: Sequence[str], policy: Policy) -> Verdict:
    return Verdict(list(argv), policy.matches(argv))


def match_script(script: str, policy: Policy, release: Release) -> tuple[list[Verdict], Obstacle | None]:
    """A verdict for each command, or one for the whole shell call and the reason why it was not split."""
    commands = split(script, release)
    if isinstance(commands, Obstacle):
        return [match_command([SHELL, "-lc", script], policy)], commands
    has_heredoc = release.has("heredoc_splitting") and not _plain_commands(script)
    return [match_command(argv, policy)._replace(has_heredoc=has_heredoc) for argv in commands], None


def _plain_commands(script: str) -> list[list[str]]:
    commands = split_script(script, strict=False, heredocs=False)
    return [] if isinstance(commands, Obstacle) else commands


def strictest(verdicts: Sequence[Verdict]) -> Decision | None:
    """The rules' verdict on a whole script. It is an allow only if every command in it is allowed."""
    decisions = {verdict.decision for verdict in verdicts}
    order: tuple[Decision | None, ...] = ("forbidden", "prompt", None, "allow")
    return next(decision for decision in order if decision in decisions)


def outcome(verdicts: Sequence[Verdict], posture: Posture, setup: Setup) -> Outcome:
    """For a call in which the model does not ask to leave the sandbox."""
    decisions = {verdict.decision for verdict in verdicts}
    policy = f"`approval_policy` is {posture.approval.value}"
    if "forbidden" in decisions:
        return Outcome("refused", "a rule forbids it")
    if "prompt" in decisions:
        if not posture.asks("rules"):
            return Outcome("refused", f"a rule wants a question, but {policy}")
        is_reviewed = posture.reviewer.value == "auto_review"
        return Outcome("asks", "a rule says so, and a model answers for you" if is_reviewed else "a rule says so")
    if any(verdict.decision is None and is_forced_rm(verdict.argv) for verdict in verdicts):
        granular = posture.approval.value == "granular" and setup.release.has("granular_sandbox_asks_forced_rm")
        if granular or posture.asks("sandbox_approval"):
            return Outcome("asks", "Codex itself asks about a forced `rm`")
        return Outcome("refused", f"Codex itself stops a forced `rm`, and {policy}")
    if posture.approval.value == "untrusted" and not all(_is_trusted(verdict, setup.release) for verdict in verdicts):
        return Outcome("asks", f"no rule allows it, and {policy}")
    return _where_it_runs(decisions, posture, setup)


def _is_trusted(verdict: Verdict, release: Release) -> bool:
    if verdict.decision == "allow":
        return True
    if verdict.has_heredoc or not release.has("harmless_commands_run_unasked"):
        return False
    script = script_of(verdict.argv)
    commands = _plain_commands(script) if script else [verdict.argv]
    return bool(commands) and all(map(is_harmless, commands))


def _where_it_runs(decisions: set[Decision | None], posture: Posture, setup: Setup) -> Outcome:
    if not posture.is_sandboxed:
        return Outcome("unsandboxed", "nothing stops it, and there is no sandbox")
    if decisions != {"allow"}:
        return Outcome("sandboxed", "not every command in it is allowed" if "allow" in decisions else "no rule matches")
    if denies_paths(setup):
        return Outcome("sandboxed", "a rule allows it, but the permission profile denies paths")
    return Outcome("unsandboxed", "a rule allows it")


def is_forced_rm(argv: Sequence[str], depth: int = 0) -> bool:
    """Codex's one built-in check for danger, used when no rule matches."""
    if not argv or depth > _MAX_WRAPPERS:
        return False
    program, rest = argv[0].rpartition("/")[2], list(argv[1:])
    if program == "rm":
        options = rest[: rest.index("--")] if "--" in rest else rest
        return any(word == "--force" or re.match(r"-(?!-).*f", word) for word in options)
    if program == "env":
        while rest and ("=" in rest[0] or rest[0] in ("-i", "--ignore-environment", "--")):
            rest.pop(0)
    if program in ("sudo", "env"):
        return is_forced_rm(rest, depth + 1)
    script = rest[0] if program == "trap" and rest else script_of(argv)
    commands = read_script(script).commands if script else ()
    return any(is_forced_rm([word.text or "" for word in command.words], depth + 1) for command in commands)
