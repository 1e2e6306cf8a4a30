"""From a script or a command to what a session does with it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from codexlint.codex.config.posture import denies_paths, lacks_windows_sandbox, posture
from codexlint.codex.platform import Platform
from codexlint.codex.release import Release
from codexlint.codex.rules.examples import split_words
from codexlint.codex.rules.forced_deletion import is_forced_deletion, is_forced_rm
from codexlint.codex.rules.harmless import is_harmless
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Decision, Rule, decision_of
from codexlint.codex.rules.scripts import posix_script_of, script_of, split
from codexlint.codex.setup import Setup
from codexlint.syntax.shell import Obstacle, split_script

Fate = Literal["refused", "asks", "sandboxed", "unsandboxed", "unknown"]


class Verdict(NamedTuple):
    """What the rules make of one command."""

    argv: list[str]
    rules: list[Rule]
    has_heredoc: bool = False
    is_whole_script: bool = False

    @property
    def decision(self) -> Decision | None:
        return decision_of(self.rules)


class Outcome(NamedTuple):
    fate: Fate
    reason: str


def match_command(argv: Sequence[str], policy: Policy) -> Verdict:
    return Verdict(list(argv), policy.matches(argv))


def match_script(script: str, policy: Policy, release: Release) -> tuple[list[Verdict], Obstacle | None]:
    """`match_call`, with the platform's usual shell."""
    return match_call([*release.platform.shell, script], policy, release)


def match_call(call: Sequence[str], policy: Policy, release: Release) -> tuple[list[Verdict], Obstacle | None]:
    """A verdict for each command of a shell's script, or one for the whole call and the reason why it was not split."""
    commands = split(call, release)
    if isinstance(commands, Obstacle):
        return [match_command(call, policy)._replace(is_whole_script=True)], commands
    script = posix_script_of(call)
    has_heredoc = script is not None and release.has("heredoc_splitting") and not _plain_commands(script)
    return [match_command(argv, policy)._replace(has_heredoc=has_heredoc) for argv in commands], None


def _plain_commands(script: str) -> list[list[str]]:
    commands = split_script(script, strict=False, heredocs=False)
    return [] if isinstance(commands, Obstacle) else commands


def strictest(verdicts: Sequence[Verdict]) -> Decision | None:
    """The rules' verdict on a whole script. It is an allow only if every command in it is allowed."""
    decisions = {verdict.decision for verdict in verdicts}
    order: tuple[Decision | None, ...] = ("forbidden", "prompt", None, "allow")
    return next(decision for decision in order if decision in decisions)


def outcome(verdicts: Sequence[Verdict], setup: Setup) -> Outcome:
    """For a call in which the model does not ask to leave the sandbox."""
    current, release = posture(setup), setup.release
    decisions = {verdict.decision for verdict in verdicts}
    policy = f"`approval_policy` is {current.approval.value}"
    if "forbidden" in decisions:
        return Outcome("refused", "a rule forbids it")
    if "prompt" in decisions:
        if not current.asks("rules"):
            return Outcome("refused", f"a rule wants a question, but {policy}")
        is_reviewed = current.reviewer.value == "auto_review"
        return Outcome("asks", "a rule says so, and a model answers for you" if is_reviewed else "a rule says so")
    if None in decisions and current.is_sandboxed and lacks_windows_sandbox(setup):
        reason = "no rule allows it, and `[windows]` names no `sandbox` to run it in"
        may_ask = current.asks("sandbox_approval")
        return Outcome("asks", reason) if may_ask else Outcome("refused", f"{reason}; {policy}")
    if danger := _built_in_danger([verdict for verdict in verdicts if verdict.decision is None], release):
        granular = current.approval.value == "granular" and release.has("granular_sandbox_asks_forced_rm")
        if granular or current.asks("sandbox_approval"):
            return Outcome("asks", f"Codex itself asks about {danger}")
        return Outcome("refused", f"Codex itself stops {danger}, and {policy}")
    if current.approval.value == "untrusted" and not all(_is_trusted(verdict, release) for verdict in verdicts):
        return Outcome("asks", f"no rule allows it, and {policy}")
    return _where_it_runs(decisions, setup)


def escalated_outcome(verdicts: Sequence[Verdict], setup: Setup) -> Outcome | None:
    """For a call in which the model asks to leave the sandbox. None if there is no sandbox to leave."""
    current, usual = posture(setup), outcome(verdicts, setup)
    if not current.is_sandboxed:
        return None
    if usual.fate == "refused":
        return usual
    is_untrusted = current.approval.value == "untrusted" and not setup.release.has("untrusted_may_escalate")
    if is_untrusted or not current.asks("sandbox_approval"):
        return Outcome("refused", f"`approval_policy` is {current.approval.value}")
    if usual.fate == "unsandboxed":
        return usual
    is_reviewed = current.reviewer.value == "auto_review"
    return Outcome("asks", "a model answers for you" if is_reviewed else "you decide")


def why_allows_stay_sandboxed(setup: Setup) -> str | None:
    if denies_paths(setup):
        return "the permission profile denies paths"
    if posture(setup).model.value.startswith("gpt-daybreak-") and setup.release.has("daybreak_ignores_allows"):
        return "Codex ignores allows for this model"
    return None


def _built_in_danger(unmatched: list[Verdict], release: Release) -> str | None:
    if release.platform is Platform.WINDOWS:
        words = (split_words(script_of(one.argv) or "") if one.is_whole_script else one.argv for one in unmatched)
        is_forced = any(is_forced_deletion(argv or [], release.platform) for argv in words)
        return "a forced `Remove-Item`" if is_forced else None
    if any(is_forced_rm(one.argv) for one in unmatched):
        return "a forced `rm`"
    if release.has("deep_wrappers_asked") and any(is_forced_rm(one.argv, when_too_deep=True) for one in unmatched):
        return "a command behind this many wrappers"
    return None


def _is_trusted(verdict: Verdict, release: Release) -> bool:
    if verdict.decision == "allow":
        return True
    if verdict.has_heredoc or not release.has("harmless_commands_run_unasked"):
        return False
    script = posix_script_of(verdict.argv)
    commands = _plain_commands(script) if script else [verdict.argv]
    return bool(commands) and all(map(is_harmless, commands))


def _where_it_runs(decisions: set[Decision | None], setup: Setup) -> Outcome:
    if not posture(setup).is_sandboxed:
        return Outcome("unsandboxed", "nothing stops it, and there is no sandbox")
    if decisions != {"allow"}:
        return Outcome("sandboxed", "not every command in it is allowed" if "allow" in decisions else "no rule matches")
    if reason := why_allows_stay_sandboxed(setup):
        return Outcome("sandboxed", f"a rule allows it, but {reason}")
    return Outcome("unsandboxed", "a rule allows it")
