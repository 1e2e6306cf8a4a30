"""Changes to what the rules decide. Each is shown by a command that is really decided otherwise."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from codexlint.analysis.compare.change import Change, paired, towards
from codexlint.analysis.compare.witnesses import (
    Command,
    Selection,
    commands_by_path,
    commands_past,
    executable_commands,
    has_placeholder,
    scripts_for,
)
from codexlint.analysis.snapshot import Snapshot
from codexlint.analysis.snapshot.model import Rules
from codexlint.codex.release import releases_for
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.outcome import match_script, strictest
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import STRICTNESS, Decision, Rule
from codexlint.codex.rules.scripts import can_be_program
from codexlint.syntax.source import Span
from codexlint.wording import code, command

_LOOSEST_FIRST = ("allow", None, "prompt", "forbidden")
_FATES = {
    "allow": "runs outside the sandbox, unasked",
    None: "is matched by no rule",
    "prompt": "is asked about",
    "forbidden": "is forbidden",
}


class _Side:
    """One snapshot's rules. What is built for a file is the file's, so a large one is not prepared for each project."""

    def __init__(self, side: Snapshot) -> None:
        self._files = [file for file in side.rules.files.values() if file.rules]
        executables = side.rules.executables.values()
        surroundings = Policy((), executables, cwd=side.cwd, user_home=side.user_home, platform=side.platform)
        self.policy = surroundings.with_rules(*(file.matcher for file in self._files))
        self.release = releases_for(side.version, side.platform)[0]

    @cached_property
    def at_least(self) -> dict[Decision, list[Selection]]:
        """For each decision, the rules that are at least as strict."""
        return {
            decision: [Selection(file.index, some) for file in self._files if (some := file.index.at_least[decision])]
            for decision in STRICTNESS
        }


def rule_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    old, new = before.rules, after.rules
    if new.refused and not old.refused:
        message = "Codex refuses this rules file, and with it drops every rule of every layer"
        witness = next(_no_longer_guarded(before, after), None)
        yield Change("looser", message, new.refused, witness, kind="refused", is_loss=True, is_grave=True)
        return
    yield from _prefix_changes(before, after)
    yield from _host_changes(old, new)
    if (before.version, before.platform) != (after.version, after.platform):
        yield from _release_changes(before, after)


def _no_longer_guarded(earlier: Snapshot, later: Snapshot) -> Iterator[Command | None]:
    before, after = _Side(earlier), _Side(later)
    for rule in (rule for rule in _only_in(earlier.rules, later.rules) if rule.decision != "allow"):
        changes = _first_change(_own_commands(rule, before, after), rule.pattern_span, before, after)
        yield from (change.witness for change in changes if change.direction == "looser")


def _prefix_changes(earlier: Snapshot, later: Snapshot) -> Iterator[Change]:
    old, new = earlier.rules, later.rules
    removed, added = _only_in(old, new), _only_in(new, old)
    entries = [
        (name, was, now)
        for name, was, now in paired(old.executables, new.executables)
        if (was and set(was.paths)) != (now and set(now.paths))
    ]
    if not (removed or added or entries):
        return
    before, after = _Side(earlier), _Side(later)
    changes: list[Change] = []
    for rule in added:
        changes += _first_change(
            commands_by_path(rule, before.at_least["prompt"], later.platform), rule.pattern_span, before, after
        )
        changes += _first_change(_own_commands(rule, after, before), rule.pattern_span, before, after)
    for rule in removed:
        changes += _first_change(_own_commands(rule, before, after), rule.pattern_span, before, after)
    for name, was, now in entries:
        entry = now or was
        assert entry
        commands = executable_commands(name, was, now, before.at_least["allow"])
        found = _first_change(commands, entry.span, before, after)
        changes += (change._replace(is_grave=change.direction == "looser") for change in found)
    distinct: dict[object, Change] = {}
    for change in changes:
        distinct.setdefault(change.witness or change.place, change)
    yield from distinct.values()


def _only_in(one: Rules, other: Rules) -> list[Rule]:
    """Files that both sides share are skipped: a large one is usually among them."""
    mine, theirs = (
        {
            (rule.pattern, rule.decision, rule.canonical): rule
            for path, file in reversed(side.files.items())
            if file is not opposite.files.get(path)
            for rule in reversed(file.rules)
        }
        for side, opposite in ((one, other), (other, one))
    )
    return [rule for effect, rule in reversed(mine.items()) if effect not in theirs]


def _own_commands(rule: Rule, having: _Side, lacking: _Side) -> Iterator[Command | None]:
    """The commands for which a rule makes the difference between a side that has it and one that does not."""
    rivals = lacking.at_least[rule.decision]
    return commands_past(rule, [*rivals, *having.at_least["prompt"]] if rule.decision == "allow" else rivals)


def _first_change(commands: Iterable[Command | None], place: Span, before: _Side, after: _Side) -> list[Change]:
    """The first of the commands that gets looser, or else the first that gets stricter."""
    found: list[Change] = []
    for argv in commands:
        if argv is None:
            return [Change("looser", "this rule has too many alternatives to be compared", place, kind="unknown")]
        old, new = before.policy.decide(argv), after.policy.decide(argv)
        is_looser = _LOOSEST_FIRST.index(new) < _LOOSEST_FIRST.index(old)
        if is_looser and new != "allow" and _is_never_run(argv, old, after):
            continue
        if is_looser or (old != new and not found):
            others = (rule for rule in before.policy.matches(argv) if rule.pattern_span != place)
            overruled = next((rule.call for rule in others if rule.decision == old), None)
            change = Change(
                towards(is_looser=is_looser),
                f"{command(argv, whole=True)} {_FATES[new]}",
                place,
                argv,
                notes=(f"it was `{old}`",) if old else (),
                replaces=overruled,
                kind=f"{old} to {new}",
                is_grave=is_looser and old is not None,
            )
            found = [change]
            if is_looser:
                break
    return found


def _is_never_run(argv: Command, was: Decision | None, after: _Side) -> bool:
    """A rule that was written wrongly protected nothing, so correcting it loses nothing."""
    if not can_be_program(argv[0], after.release) or any(map(has_placeholder, argv)):
        return True
    as_words = after.policy.decide(" ".join(argv).split())
    return _LOOSEST_FIRST.index(as_words) >= _LOOSEST_FIRST.index(was)


def _host_changes(old: Rules, new: Rules) -> Iterator[Change]:
    for (host, protocol), was, now in paired(old.hosts, new.hosts):
        before, after = was and was.value, now and now.value
        if before != after:
            is_looser = _LOOSEST_FIRST.index(after) < _LOOSEST_FIRST.index(before)
            message = f"{protocol} to {code(host)} {'is allowed' if after == 'allow' else _FATES[after]}"
            yield Change(towards(is_looser=is_looser), message, (now and now.place) or (was and was.place))


def _release_changes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    """Releases split scripts differently, and no rule sees the commands of a script that is not split."""
    side = _Side(after)
    releases = releases_for(before.version, before.platform)[0], side.release
    for rule in after.rules.all:
        for script, argv in scripts_for(sample(rule.pattern)) if rule.decision != "allow" else ():
            old, new = (strictest(match_script(script, side.policy, release)[0]) for release in releases)
            if old != new:
                direction = towards(is_looser=_LOOSEST_FIRST.index(new) < _LOOSEST_FIRST.index(old))
                message = f"in Codex {after.version}, {command(argv)} {_FATES[new]}"
                notes = ("no rule applies to a script that Codex does not split into commands",)
                yield Change(direction, message, rule.pattern_span, argv, notes, kind="splitting")
                break
