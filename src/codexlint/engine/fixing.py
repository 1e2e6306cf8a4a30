"""Apply fixes in memory, in rounds, keeping only those that provably do what they say."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from codexlint.engine.run import Options, check_all
from codexlint.engine.targets import Target
from codexlint.fixes.model import Fix
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import Edit, Source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import KeyPath

MAX_ROUNDS = 25


class Change(NamedTuple):
    before: Source
    text: str
    fixes: int


def plan(
    targets: Sequence[Target], options: Options, overlay: Mapping[str, str] | None = None, *, unsafe: bool
) -> list[Change]:
    """What each file becomes once no more fixes apply. One fix may uncover, or have to wait for, another."""
    changes: dict[str, Change] = {}
    for _ in range(MAX_ROUNDS):
        texts = {**(overlay or {}), **{path: change.text for path, change in changes.items()}}
        by_path: dict[str, dict[object, Fix]] = {}
        for finding in check_all(targets, options, texts).findings:
            if (fix := finding.fix) and (unsafe or not fix.unsafe):
                by_path.setdefault(fix.edits[0].span.path, {}).setdefault(fix.edits[0], fix)
        applied = [change for fixes in by_path.values() if (change := apply_fixes(list(fixes.values())))]
        if not applied:
            break
        for change in applied:
            first = changes.get(change.before.path, change._replace(fixes=0))
            changes[change.before.path] = Change(first.before, change.text, first.fixes + change.fixes)
    return sorted(changes.values(), key=lambda change: change.before.path)


def apply_fixes(fixes: list[Fix]) -> Change | None:
    """As many of one file's fixes as go together, or None if none can be verified."""
    source = fixes[0].edits[0].span.source
    repairs = [fix for fix in fixes if not fix.removes and not fix.puts]
    pending = [_compatible([fix for fix in fixes if fix.removes or fix.puts]), _compatible(repairs)]
    while pending:
        if batch := pending.pop():
            text = _edited(source.text, [edit for fix in batch for edit in fix.edits])
            if text != source.text and _is_as_intended(source, Source(source.path, text), batch):
                return Change(source, text, len(batch))
            half = len(batch) // 2
            pending += [batch[half:], batch[:half]] if half else []
    return None


def _compatible(fixes: list[Fix]) -> list[Fix]:
    """Leave for a later round each fix that touches the text or the data of an earlier one."""
    chosen = []
    edited: set[int] = set()
    changed: set[KeyPath] = set()
    around_changed: set[KeyPath] = set()
    for fix in sorted(fixes, key=lambda fix: max(edit.span.start for edit in fix.edits)):
        offsets = {offset for edit in fix.edits for offset in range(edit.span.start, edit.span.end)}
        paths = {*fix.removes, *(path for path, _ in fix.puts)}
        around = {path[:length] for path in paths for length in range(1, len(path) + 1)}
        if edited.isdisjoint(offsets) and changed.isdisjoint(around) and around_changed.isdisjoint(paths):
            chosen.append(fix)
            edited |= offsets
            changed |= paths
            around_changed |= around
    return chosen


def _edited(text: str, edits: list[Edit]) -> str:
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
        pieces += [text[at : edit.span.start], edit.text]
        at = max(at, edit.span.end)
    return "".join([*pieces, text[at:]])


def _is_as_intended(before: Source, after: Source, fixes: list[Fix]) -> bool:
    (old, old_errors), (new, new_errors) = _data(before), _data(after)
    if not fixes[0].removes and not fixes[0].puts:
        return _contains(new, old)
    intended = copy.deepcopy(old)
    for fix in fixes:
        for path in fix.removes:
            _remove(intended, new, path)
        for path, value in fix.puts:
            _parent(intended, path)[path[-1]] = value
    return new_errors <= old_errors and _contains(new, intended) and _contains(intended, new)


def _data(source: Source) -> tuple[Any, int]:
    """What a file says, and how many errors it has."""
    if source.path.endswith(".md"):
        return source.text.lstrip("\ufeff"), 0
    if source.path.endswith(".rules"):
        from codexlint.codex.rules.load import load_rules

        file = load_rules(source)
        rules = [{"pattern": list(map(list, rule.pattern)), "decision": rule.decision} for rule in file.rules]
        return [*rules, *([entry.name, *entry.paths] for entry in file.executables)], len(file.errors)
    document = parse_json(source) if source.path.endswith(".json") else parse_toml(source)
    return document.root.plain(), len(document.errors)


def _parent(data: Any, path: KeyPath) -> Any:
    for step in path[:-1]:
        data = data.setdefault(step, {}) if isinstance(data, dict) else data[step]
    return data


def _remove(intended: Any, new: Any, path: KeyPath) -> None:
    """A table that only a dotted key or a deeper header brought about goes with its last key."""
    step = path[0]
    if len(path) == 1:
        del intended[step]
        return
    is_kept = step in new if isinstance(new, dict) else isinstance(new, list) and int(step) < len(new)
    _remove(intended[step], new[step] if is_kept else None, path[1:])
    if intended[step] == {} and not is_kept:
        del intended[step]


def _contains(whole: Any, part: Any) -> bool:
    if type(whole) is not type(part):
        return False
    if isinstance(part, dict):
        return all(key in whole and _contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        remaining = iter(whole)
        return all(any(_contains(candidate, item) for candidate in remaining) for item in part)
    return repr(whole) == repr(part)  # NaN is not equal to itself
