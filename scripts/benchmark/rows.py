"""What is measured. Each input is made when a row first needs it."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from random import Random

from scripts.benchmark import trees
from scripts.benchmark.editor import Editor, p95
from scripts.benchmark.measure import Cost, Job, in_turn, median, peak_megabytes

Rows = Iterator[tuple[str, ...]]

PROJECTS = 1020
SIZES = (1, 10, 100)
COMPLETIONS = {"config.toml": "sandbox_m", "hooks.json": '"Pre', "rules/default.rules": 'decision="'}


@dataclass
class Bench:
    codexlint: Path
    python: Path
    agnix: Path
    scratch: Path
    clones: Path | None
    real_trees: Path | None
    seed: int
    rounds: int

    @property
    def slow_rounds(self) -> int:
        return max(self.rounds // 6, 1)

    def rng(self) -> Random:
        """A new one for each input, which is then the same whichever rows are run."""
        return Random(self.seed)

    def ours(self, user: Path, *words: str, cwd: Path | None = None) -> Job:
        return Job([self.codexlint, *words], user, cwd)

    def theirs(self, user: Path, path: str, cwd: Path | None = None) -> Job:
        return Job([self.agnix, "--target", "codex", path], user, cwd)

    @cached_property
    def without_home(self) -> Path:
        (self.scratch / "nobody").mkdir()
        return self.scratch / "nobody"

    @cached_property
    def fresh(self) -> Path:
        return trees.home(self.scratch / "fresh", self.rng())

    @cached_property
    def lived_in(self) -> Path:
        user = shutil.copytree(self.fresh, self.scratch / "lived-in")
        trees.transcripts(user / ".codex", self.rng(), 20_000)
        os.sync()  # or the first rounds would compete with the write-back
        return user

    @cached_property
    def projects(self) -> list[Path]:
        made = trees.projects(self.scratch / "many", self.rng(), PROJECTS, self.real_trees)
        os.sync()
        return made


def homes(bench: Bench) -> Rows:
    for work, user, on_terminal in (
        ("Lived-in home", bench.lived_in, False),
        ("Lived-in home, on a terminal", bench.lived_in, True),
        ("Fresh home", bench.fresh, False),
    ):
        jobs = [
            job._replace(on_terminal=on_terminal) for job in (bench.ours(user, ".codex"), bench.theirs(user, ".codex"))
        ]
        yield _compared(work, "agnix", *in_turn(jobs, bench.rounds))


def one_repository(bench: Bench) -> Rows:
    """The median over all of the clones, each checked alone."""
    user = bench.without_home
    for rival, job in (("empty Python", Job([bench.python, "-c", ""], user)), ("agnix", bench.theirs(user, "."))):
        turns = [
            in_turn([bench.ours(user, ".", cwd=clone), job._replace(cwd=clone)], bench.slow_rounds)
            for clone in _clones(bench)
        ]
        if turns:
            yield _compared("One real repository", rival, *map(median, zip(*turns, strict=True)))


def all_clones(bench: Bench) -> Rows:
    if clones := _clones(bench):
        yield _in_one_call(bench, f"{len(clones)} real clones, in one call", clones[0].parent, bench.rounds // 2 + 1)


def many_projects(bench: Bench) -> Rows:
    work = f"{PROJECTS:,} {'projects made from real trees' if bench.real_trees else 'generated projects'}"
    yield _in_one_call(bench, work, bench.projects[0].parent, bench.slow_rounds)


def editor(bench: Bench) -> Rows:
    for name, typed in COMPLETIONS.items():
        with Editor(bench.ours(bench.lived_in, "lsp"), bench.lived_in / ".codex" / name) as client:
            times = p95([client.edit, partial(client.complete, typed)], 10 * bench.rounds)
        [theirs] = in_turn([bench.theirs(bench.fresh, ".codex")], bench.rounds)
        for step, time in zip(("an edit", "a completion"), times, strict=True):
            ours = Cost(time, time / theirs.milliseconds)
            yield _compared(f"Editor, p95, {step} in `{name}`", "agnix on the fresh home", ours, theirs)


def all_projects(bench: Bench) -> Rows:
    """Projects and rules together, against the sum of each alone."""
    jobs = []
    for projects, allows in ((500, 5000), (500, 1), (1, 5000)):
        user = bench.scratch / f"trusts-{projects}-allows-{allows}"
        jobs.append(
            bench.ours(
                trees.home(user, bench.rng(), allows=allows, trusted=bench.projects[:projects]), "--all-projects"
            )
        )
    both, *alone = (cost.milliseconds for cost in in_turn(jobs, bench.slow_rounds))
    ours, parts = Cost(both, both / sum(alone)), Cost(sum(alone), 1)
    yield _compared("`--all-projects`, 500 projects and 5,000 rules", "each alone, added up", ours, parts)


def commands(bench: Bench) -> Rows:
    users = [trees.home(bench.scratch / f"size-{size}", bench.rng(), size=size) for size in SIZES]
    for words in (["check"], ["check", "--audit"], ["status"], ["config"], ["decide", "--", "git", "push"]):
        yield _growth(bench, words, [bench.ours(user, *words) for user in users])
    repositories = [bench.scratch / f"pull-request-{size}" for size in SIZES]
    for repository, size in zip(repositories, SIZES, strict=True):
        trees.pull_request(repository, bench.rng(), size)
    for words in (["diff", "--base", "HEAD"], ["check", "--base", "HEAD"]):
        yield _growth(bench, words, [bench.ours(bench.without_home, *words, ".", cwd=one) for one in repositories])
    faults = [
        partial(trees.write, user / ".codex", trees.with_faults(trees.layer(bench.rng(), size)))
        for user, size in zip(users, SIZES, strict=True)
    ]
    words = ["check", "--fix"]
    jobs = [bench.ours(user, *words)._replace(prepare=write) for user, write in zip(users, faults, strict=True)]
    yield _growth(bench, words, jobs)


def memory(bench: Bench) -> Rows:
    yield "Lived-in home", _megabytes(peak_megabytes(bench.ours(bench.lived_in, ".codex")))
    many = bench.ours(bench.without_home, ".", cwd=bench.projects[0].parent)
    yield f"{PROJECTS:,} projects, all workers together", _megabytes(peak_megabytes(many))
    user = trees.home(bench.scratch / "edited", bench.rng(), allows=3000)
    with Editor(bench.ours(user, "lsp"), user / ".codex/rules/default.rules") as client:
        yield "Editor, 3,000 rules just opened", _megabytes(client.megabytes)
        sizes = [client.edit() or client.megabytes for _ in range(3 * bench.rounds)]
    yield f"Editor, {len(sizes)} edits of them", _megabytes(max(sizes))


def _clones(bench: Bench) -> list[Path]:
    if bench.clones is None:
        print("a row is left out: it needs --clones", file=sys.stderr)
    return sorted(filter(Path.is_dir, bench.clones.iterdir())) if bench.clones else []


def _in_one_call(bench: Bench, work: str, folder: Path, rounds: int) -> tuple[str, ...]:
    jobs = [bench.ours(bench.without_home, ".", cwd=folder), bench.theirs(bench.without_home, ".", folder)]
    return _compared(work, "agnix", *in_turn(jobs, rounds))


def _compared(work: str, rival: str, ours: Cost, theirs: Cost) -> tuple[str, ...]:
    return work, _time(ours), f"{rival}, {_time(theirs)}", f"{ours.ratio:.2f}"


def _growth(bench: Bench, words: list[str], jobs: list[Job]) -> tuple[str, ...]:
    costs = in_turn(jobs, bench.slow_rounds)
    return f"`{' '.join(words)}`", *map(_time, costs), f"{costs[-1].milliseconds / costs[-2].milliseconds:.1f}x"


def _time(cost: Cost) -> str:
    return f"{cost.milliseconds:,.{int(cost.milliseconds < 10)}f} ms"


def _megabytes(size: float) -> str:
    return f"{size:.0f} MB"


_COMPARISON = ("Work", "codexlint", "Against", "Ratio")
ROWS = {
    "home": (_COMPARISON, homes),
    "repository": (_COMPARISON, one_repository),
    "clones": (_COMPARISON, all_clones),
    "projects": (_COMPARISON, many_projects),
    "editor": (_COMPARISON, editor),
    "all-projects": (_COMPARISON, all_projects),
    "commands": (("Command", "Usual size", "10 times", "100 times", "Growth from 10 to 100"), commands),
    "memory": (("Work", "Peak memory"), memory),
}
