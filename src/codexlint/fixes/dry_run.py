"""Try some fixes on a tree, in memory, and see what they do to it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from codexlint.analysis import compare
from codexlint.analysis.compare.dormant import dormant_changes, ignored_changes
from codexlint.analysis.snapshot import snapshot
from codexlint.codex.disk import Disk, ancestors
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.invocation import Arguments, Invocation
from codexlint.codex.release import releases_for
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import text, toml_editor
from codexlint.fixes.applying import Change, apply, with_changes
from codexlint.fixes.bounds import trust_in
from codexlint.fixes.model import Fix
from codexlint.syntax.source import Source, Span
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Node

RunChecks = Callable[[Setup, Callable[[str], bool], list[str]], list[Finding]]
"""The engine's `run_checks`."""

_CODEXS_NOTES = ("notice.", "tui.model_availability_nux.")
"""Tables in which Codex notes what it has shown. It appends them to the file, so they swallow what users append."""


class Objection(NamedTuple):
    reason: str  # a clause
    is_final: bool = False  # not even `--unsafe-fixes` gets past it


class Tree:
    """A tree as it is, under each setup that it is checked in. What is learnt about it serves every dry run."""

    def __init__(self, setups: Sequence[Setup], run_checks: RunChecks, unfiltered: list[Finding] | None = None) -> None:
        self.setups = setups
        self.disk = setups[0].disk
        self.platform = setups[0].release.platform
        self._run_checks = run_checks
        self._unfiltered = unfiltered
        self._views: dict[object, Setup] = {setup.invocation: setup for setup in setups}

    @cached_property
    def errors(self) -> list[Finding]:
        if self._unfiltered is None or not all(_as_known(setup) is setup for setup in self.setups):
            return self.errors_on(self.disk)
        return _errors_among(self._unfiltered)

    def errors_on(self, disk: Disk) -> list[Finding]:
        """What every check reports as an error, whatever is selected or suppressed."""
        crashes: list[str] = []
        setups = (_as_known(setup if disk is self.disk else setup.replace(disk=disk)) for setup in self.setups)
        found = [finding for setup in setups for finding in self._run_checks(setup, lambda _: True, crashes)]
        return _errors_among([*found, *(Finding(Source("").span(), "error", "advice", crash) for crash in crashes)])

    def views(self, paths: Sequence[str]) -> list[Setup]:
        """The setups, and for each file those in which nothing else hides what it says."""
        views = {setup.invocation: setup for setup in self.setups}
        for path in paths:
            setup = next((setup for setup in self.setups if setup.layer_of(path)), self.setups[0])
            for invocation in _revealing(path, setup):
                if invocation not in self._views:
                    self._views[invocation] = setup.replace(invocation=invocation)
                views[invocation] = self._views[invocation]
        return list(views.values())


class DryRun:
    def __init__(self, tree: Tree, fixes: Sequence[Fix]) -> None:
        self._tree = tree
        self.changes = apply(fixes, tree.platform) or []
        self._paths = [change.after.path for change in self.changes]
        self._disk = with_changes(tree.disk, self.changes)

    def refusal(self) -> Objection | None:
        """Why these fixes may not be made at all."""
        if not self.changes:
            return Objection("the edited text does not say what it should", is_final=True)
        if any(_grants_trust(self._readable.get(one.before, one.before), one) for one in self.changes):
            return Objection("it would grant trust", is_final=True)
        before, after = (
            [error for error in side if error.effect == "fatal"] for side in (self._tree.errors, self._errors)
        )
        # A file that could not be parsed may have hidden its other faults. Codex did not start before, either.
        unparsed = {error.span.path for error in before if error.check == "syntax-error"}
        added = _added(before, after, _kind) if unparsed.isdisjoint(self._paths) else None
        return Objection(f"then {self._quotable(added)}", is_final=True) if added else None

    def objection(self) -> Objection | None:
        """Why these fixes are not safe, even if each restores what was meant."""
        return self.refusal() or self.loosening() or self._unknown_effect() or self._new_error()

    def loosening(self) -> Objection | None:
        changes = chain(self.effects, self._dormant_effects())
        if harm := next(filter(self._is_harm, changes), None):
            return Objection(f"then {harm.message}")
        return None

    def _is_harm(self, change: compare.Change) -> bool:
        """A value that Codex refuses never worked, so nothing is lost with it."""
        if change.is_loss and (change.kind.startswith(_CODEXS_NOTES) or change.place in self._refused_entries):
            return False
        return change.direction == "looser" or change.is_loss

    @cached_property
    def _refused_entries(self) -> set[Span | None]:
        refused = {error.span for error in self._tree.errors if error.effect == "fatal"}
        roots = (parse_toml(change.before).root for change in self.changes if change.format == "toml")
        values = (node for root in roots for _, node in root.walk() if node.style == "inline" and node.entry)
        return {node.entry for node in values if not refused.isdisjoint((node.key, node.span, node.entry))}

    @cached_property
    def effects(self) -> list[compare.Change]:
        earlier = self._tree.views(self._paths)
        if readable := {source.path: source.text for source in self._readable.values()}:
            disk = self._tree.disk.with_overlay(readable)
            earlier = [view.replace(disk=disk) for view in earlier]
        pairs = zip(earlier, self._views, strict=True)
        found = (change for before, after in pairs for change in compare.compare(snapshot(before), snapshot(after)))
        return list({change.message: change for change in found}.values())

    def _dormant_effects(self) -> Iterator[compare.Change]:
        for change in self.changes:
            if change.format == "toml":
                sources = (self._readable.get(change.before, change.before), change.after)
                before, after = (parse_toml(source).root for source in sources)
                yield from dormant_changes(before, after, self._views[0])
                yield from ignored_changes(before, after, self._views[0])

    @cached_property
    def _readable(self) -> dict[Source, Source]:
        """Each TOML file with syntax errors, and the part of it that stands without them."""
        broken = (one.before for one in self.changes if one.format == "toml" and parse_toml(one.before).errors)
        return {source: _without_guesses(source) for source in broken}

    @cached_property
    def _views(self) -> list[Setup]:
        return [view.replace(disk=self._disk) for view in self._tree.views(self._paths)]

    @cached_property
    def _errors(self) -> list[Finding]:
        return self._tree.errors_on(self._disk)

    def _unknown_effect(self) -> Objection | None:
        is_known = all(map(self._loads, self.changes))
        return None if is_known else Objection("its effect is not known until Codex can load the file")

    def _loads(self, change: Change) -> bool:
        """Whether the snapshot can see into a file afterwards."""
        if change.format == "rules":
            return not any(load_ruleset(view).refused for view in self._views)
        if change.format == "json":
            files = (source.file for view in self._views for source in hook_sources(view))
            if any(file.path == change.after.path and file.is_refused for file in files):
                return False
        return not change.has_syntax_errors

    def _quotable(self, error: Finding) -> str:
        is_foreign = any(setup.is_foreign(error.span.path) for setup in self._tree.setups)
        return "Codex refuses a file outside the project" if is_foreign and error.span.source.text else error.message

    def _new_error(self) -> Objection | None:
        added = _added(self._tree.errors, self._errors, lambda error: (*_kind(error), error.message))
        return Objection(f"it leads to another error: {self._quotable(added)}") if added else None


def _revealing(path: str, setup: Setup) -> Iterator[Invocation]:
    """Starts of Codex in which a file's layer is the highest.

    A config file is tried where Codex's defaults are narrowest, in a folder that is not trusted, and also under the
    sandbox that its writable roots and network access are for.
    """
    invocation, layer = setup.invocation._replace(arguments=Arguments()), setup.layer_of(path)
    if layer is None:
        return
    if layer.kind == "project":
        top = invocation._replace(cwd=os.path.dirname(layer.folder), assume_trust=True)
    else:
        top = invocation._replace(cwd=None, profile=invocation.profile if layer.kind == "profile" else None)
        top = top if layer.kind in ("home", "profile") else top._replace(codex_home=None)
    if path != layer.path:
        yield top
        return
    yield (
        top if top.cwd else top._replace(cwd=ancestors(layer.folder)[-1], assume_trust=False, has_project_layers=False)
    )
    yield top._replace(arguments=Arguments(flags='sandbox_mode = "workspace-write"'))


def _as_known(setup: Setup) -> Setup:
    """For a release that we do not know, errors become notes. What the nearest known one refuses still counts here."""
    release = setup.release
    if release.version == release.table.version:
        return setup
    return setup.replace(release=releases_for(release.table.version, release.platform)[0])


def _without_guesses(source: Source) -> Source:
    """The parser reads on past an error by guessing what was meant. A fix must answer for that statement itself."""
    document = parse_toml(source)
    guessed = list(_statements_at(document.root, [error.span for error in document.errors]))
    if not guessed:
        return source
    changes = apply([Fix("", tuple(text.remove_statements(guessed)))])
    return changes[0].after if changes else Source(source.path)


def _statements_at(table: Node, places: list[Span]) -> Iterator[Span]:
    for node in (*table.table.values(), *table.array):
        written = (node.entry or node.span) if node.style == "inline" else node.place
        if any(written.start < place.end and place.start < written.end for place in places):
            yield from toml_editor.statements(node)
        elif node.style != "inline":
            yield from _statements_at(node, places)


def _grants_trust(earlier: Source, change: Change) -> bool:
    if change.format != "toml":
        return False
    before, after = (set(trust_in(parse_toml(source).root.plain())) for source in (earlier, change.after))
    return not after <= before


def _errors_among(findings: list[Finding]) -> list[Finding]:
    """One for each place, however many setups have it."""
    errors = (finding for finding in findings if finding.severity == "error")
    return list({(*_kind(error), error.span.start, error.span.end): error for error in reversed(list(errors))}.values())


def _kind(error: Finding) -> tuple[str, str, str]:
    return error.check, error.effect, error.span.path


def _added(before: list[Finding], after: list[Finding], key: Callable[[Finding], object]) -> Finding | None:
    extra = Counter(map(key, after)) - Counter(map(key, before))
    return next((error for error in reversed(after) if key(error) in extra), None)
