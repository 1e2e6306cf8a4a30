"""`--fix --interactive`: walk through the causes, and ask what to do about each."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from codexlint.codex.setup import Setup
from codexlint.engine.fixing import Plan
from codexlint.engine.targets import Target
from codexlint.finding import Finding
from codexlint.fixes.applying import compatible
from codexlint.fixes.bounds import within_bounds
from codexlint.fixes.dry_run import DryRun
from codexlint.fixes.ignoring import can_ignore, ignore
from codexlint.fixes.model import Fix
from codexlint.redaction import watch
from codexlint.report.fix_diff import diff_lines
from codexlint.report.folding import Cause, fold
from codexlint.report.layout import Line, line
from codexlint.report.places import Places
from codexlint.report.terminal import show, width_of
from codexlint.report.text import cause_in_full
from codexlint.wording import counted, listing

_ANSWERS = {
    "y": "apply this fix",
    "a": "apply it, and the first fix of every later finding of this check",
    "o": "show another fix",
    "s": "split: ask about each place",
    "i": "ignore the finding from now on, with a reason",
    "n": "skip it",
    "q": "quit, and write what was applied so far",
}
_DIRECTION_STYLES = {"looser": "bold red", "stricter": "bold green", "neutral": "bold"}
_MOST_DIFF_LINES = 30
_MOST_EFFECTS = 5

Identity = tuple[str, str, str, str]
Choice = Callable[[Finding, Setup], Fix | None]


class Walk:
    """Nothing is written before the end, so Ctrl-C leaves every file as it was."""

    def __init__(self, plan: Plan, places: Places) -> None:
        self._plan = plan
        self._places = places
        self._skipped: set[Identity] = set()
        self._split: set[Identity] = set()
        self._answered = 0

    def run(self, targets: Sequence[Target]) -> None:
        for target in targets:
            while causes := self._causes(target):
                show([line((f"({self._answered + 1}/{self._answered + len(causes)})", "bold blue"))], sys.stdout)
                if not self._settle(causes, target):
                    return

    def _open_findings(self, target: Target) -> list[Finding]:
        worth_asking = (one for one in self._plan.findings(target) if one.severity != "note" or _fixes_of(one))
        return [finding for finding in worth_asking if _identity(finding) not in self._skipped]

    def _causes(self, target: Target) -> list[Cause]:
        causes = []
        for cause in fold(self._open_findings(target)):
            is_split = not self._split.isdisjoint(map(_identity, cause.findings))
            causes += [Cause([finding]) for finding in cause.findings] if is_split else [cause]
        return causes

    def _settle(self, causes: list[Cause], target: Target) -> bool:
        """Ask about the first cause. False if the user quits."""
        findings = list(causes[0].findings)
        same_check = [one for cause in causes for one in cause.findings if one.check == findings[0].check]
        titles = [fix.title for fix in max(map(_fixes_of, findings), key=len)]
        setups = list(map(watch, self._plan.tree(target).setups))
        cause = Cause([finding._replace(fix=None) for finding in findings])
        show(cause_in_full(cause, self._places, width_of(sys.stdout)), sys.stdout)
        index, answer = -1, "o"
        while answer == "o":
            index = (index + 1) % max(len(titles), 1)
            choice = _other_fix(index, titles[index]) if index else _first_fix
            can_apply = self._show_fix([fix for one in findings if (fix := choice(one, setups[-1]))], target)
            offered = {"y": can_apply, "a": can_apply and len(same_check) > len(findings), "o": len(titles) > 1}
            offered["s"] = len(findings) > 1
            offered["i"] = can_ignore(findings[0], setups[-1])
            answer = _ask([key for key in _ANSWERS if offered.get(key, True)])
        if answer in "ya":
            self._make(findings, choice, target)
        if answer == "a":
            self._make(same_check, _first_fix, target)
        if answer == "i":
            self._ignore(findings, target)
        (self._split if answer == "s" else self._skipped).update(map(_identity, findings))
        self._answered += answer != "s"
        return answer != "q"

    def _show_fix(self, fixes: list[Fix], target: Target) -> bool:
        """Whether there is a fix that may be made."""
        fixes = compatible({fix.edits: fix for fix in fixes}.values())
        if not fixes:
            return False
        dry_run = DryRun(self._plan.tree(target), fixes)
        if refusal := dry_run.refusal():
            show([line(("Not offered: ", "bold"), f"{fixes[0].title}: {refusal.reason}", indent=2)], sys.stdout)
            return False
        titles = Counter(fix.title for fix in fixes).most_common()
        summary = listing(f"{title} ({counted(count, 'place')})" if count > 1 else title for title, count in titles)
        diff = [
            row
            for change in dry_run.changes
            for row in diff_lines(change, self._places.path(change.after.path), context=1)
        ]
        heading = line(("Fix: ", "bold"), summary, indent=2)
        show([heading, *_at_most(diff, _MOST_DIFF_LINES, "line"), *_effects(dry_run, fixes)], sys.stdout)
        return True

    def _ignore(self, findings: list[Finding], target: Target) -> None:
        while (reason := _read("Reason: ")) == "":
            pass
        if reason is not None:
            self._make(findings, lambda finding, setup: ignore(finding, setup, reason), target)

    def _make(self, findings: list[Finding], choice: Choice, target: Target) -> None:
        """Fixes that touch each other take several rounds, in each of which the findings are found anew."""
        wanted = set(map(_identity, findings))
        left = [finding for finding in self._open_findings(target) if _identity(finding) in wanted]
        while left:
            setups = self._plan.tree(target).setups
            chosen = within_bounds([one._replace(fix=choice(one, setups[-1])) for one in left], setups)
            self._plan.make([finding for finding in chosen if finding.fix], target, safe_only=False)
            earlier, left = left, [one for one in self._open_findings(target) if _identity(one) in wanted]
            if len(left) >= len(earlier):
                show([line(f"{counted(len(left), 'finding')} could not be settled that way.")], sys.stdout)
                return


def _identity(finding: Finding) -> Identity:
    """What stays the same while other lines are edited."""
    return finding.check, finding.span.path, finding.span.source.line(finding.span.line).text, finding.message


def _fixes_of(finding: Finding) -> list[Fix]:
    return [fix for fix in (finding.fix, *finding.other_fixes) if fix]


def _first_fix(finding: Finding, _: Setup) -> Fix | None:
    return next(iter(_fixes_of(finding)), None)


def _other_fix(index: int, title: str) -> Choice:
    """The same kind of fix at each place, though some places offer more kinds than others."""

    def choose(finding: Finding, _: Setup) -> Fix | None:
        fixes = _fixes_of(finding)
        return next(iter([fix for fix in fixes if fix.title == title] or fixes[index:]), None)

    return choose


def _effects(dry_run: DryRun, fixes: list[Fix]) -> Iterator[Line]:
    rows = [
        line((f"{one.direction}: ", _DIRECTION_STYLES[one.direction]), one.message, indent=2) for one in dry_run.effects
    ]
    yield from _at_most(rows, _MOST_EFFECTS, "change") or [line("Nothing that is in force changes.")]
    for still_holds in dict.fromkeys(filter(None, (fix.still_holds for fix in fixes))):
        yield line(("but: ", "bold yellow"), still_holds, indent=2)


def _at_most(rows: list[Line], most: int, noun: str) -> list[Line]:
    return (
        rows if len(rows) <= most + 1 else [*rows[:most], line(f"... and {counted(len(rows) - most, f'more {noun}')}")]
    )


def _ask(keys: list[str]) -> str:
    question = "Apply this fix" if "y" in keys else "No fix. What now"
    while (typed := _read(f"{question} [{','.join(keys)},?]? ")) is not None:
        if typed[:1].lower() in keys:
            show([line()], sys.stdout)
            return typed[0].lower()
        show((line((f"{key} - ", "bold"), _ANSWERS[key]) for key in keys), sys.stdout)
    return "q"


def _read(prompt: str) -> str | None:
    """None at the end of the input."""
    try:
        return input(prompt).strip()
    except EOFError:
        return None
