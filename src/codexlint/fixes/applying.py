"""Make fixes in memory, and confirm by parsing that each file then says what they intend."""

from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from codexlint.codex.disk import Disk
from codexlint.codex.platform import Platform
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.rule import RulesFile
from codexlint.fixes.model import Fix, Format, Intent
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import Edit, Source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import KeyPath

Extent = tuple[int, int]
_REMOVED = object()
_PARSERS = {"json": parse_json, "toml": parse_toml}


class Change(NamedTuple):
    """What one file becomes."""

    before: Source
    after: Source
    is_new: bool = False
    format: Format | None = None  # None for plain text

    @property
    def text(self) -> str:
        return self.after.text

    @property
    def has_syntax_errors(self) -> bool:
        """Whether some of a TOML or JSON file still cannot be read afterwards."""
        return self.format in ("toml", "json") and bool(_PARSERS[self.format](self.after).errors)


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """The fixes that can be made at once. One that touches the text or the data of an earlier one has to wait."""
    chosen = []
    edited: defaultdict[str, list[Extent]] = defaultdict(list)  # for each file, in order
    changed: set[KeyPath] = set()
    around_changed: set[KeyPath] = set()
    is_repaired: dict[str, bool] = {}  # what a file says is not known until its syntax is right
    for fix in fixes:
        extents = [(edited[span.path], (span.start, span.end)) for span, _ in fix.edits]
        paths = {(intent.file, *intent.path) for intent in fix.intents if intent.path}
        around = {path[:length] for path in paths for length in range(2, len(path) + 1)}
        repairs = {intent.file: intent.action == "repair" for intent in fix.intents}
        is_apart = (
            not any(starmap(_overlaps, extents)) and changed.isdisjoint(around) and around_changed.isdisjoint(paths)
        )
        if is_apart and all(is_repaired.get(path, is_repair) == is_repair for path, is_repair in repairs.items()):
            chosen.append(fix)
            for taken, extent in extents:
                insort(taken, extent)
            changed |= paths
            around_changed |= around
            is_repaired |= repairs
    return chosen


def apply(fixes: Sequence[Fix], platform: Platform = Platform.LINUX) -> list[Change] | None:
    """What each file becomes under compatible fixes, or None unless every file is then as they intend."""
    edits: defaultdict[str, list[Edit]] = defaultdict(list)
    intents: defaultdict[str, list[Intent]] = defaultdict(list)
    for fix in fixes:
        for edit in fix.edits:
            edits[edit.span.path].append(edit)
        for intent in fix.intents:
            intents[intent.file].append(intent)
    created = {path for fix in fixes for path in fix.creates}
    changes = []
    for path, own in edits.items():
        before = own[0].span.source
        text = _edited(before.text, own)
        if text is None or text == before.text:
            return None
        changes.append(
            Change(before, Source(path, text), path in created, next((one.format for one in intents[path]), None))
        )
    return changes if all(_is_as_intended(change, intents[change.after.path], platform) for change in changes) else None


def with_changes(disk: Disk, changes: Sequence[Change]) -> Disk:
    """The disk once the changes are written. No file is parsed again."""
    earlier = disk.with_overlay({})
    earlier.sources.update((change.after.path, change.after) for change in changes)
    return earlier.with_overlay({change.after.path: change.text for change in changes})


def _overlaps(taken: list[Extent], extent: Extent) -> bool:
    index = bisect(taken, extent)
    return any(start < extent[1] and extent[0] < end for start, end in taken[max(index - 1, 0) : index + 1])


def _edited(text: str, edits: list[Edit]) -> str | None:
    """None if edits overlap."""
    pieces, at = [], 0
    for span, new in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
        if span.start < at:
            return None
        pieces += [text[at : span.start], new]
        at = span.end
    return "".join([*pieces, text[at:]])


def _is_as_intended(change: Change, intents: list[Intent], platform: Platform) -> bool:
    if not intents:
        return True
    if intents[0].format == "rules":
        return _has_intended_rules(change, intents, platform)
    parse = _PARSERS[intents[0].format]
    old, new = parse(change.before), parse(change.after)
    data = new.root.plain()
    if intents[0].action == "repair":
        return _contains(data, old.root.plain())
    intended = _intended(old.root.plain(), data, [intent for intent in intents if intent.action != "keep"])
    return len(new.errors) <= len(old.errors) and _contains(data, intended) and _contains(intended, data)


def _has_intended_rules(change: Change, intents: list[Intent], platform: Platform) -> bool:
    old, new = (load_rules(source, platform=platform) for source in (change.before, change.after))
    intended, found = _definitions(old), _definitions(new)
    if intents[0].action == "repair":
        return intended <= found
    for intent in intents:
        if intent.action == "append":
            intended.update(_definitions(load_rules(Source(intent.file, str(intent.value)), platform=platform)))
        elif intent.action != "keep":
            intended[intent.value] += 1 if intent.action == "put" else -1
    return intended == found and len(new.errors) <= len(old.errors)


def _definitions(file: RulesFile) -> Counter[object]:
    found: Counter[object] = Counter((rule.pattern, rule.decision) for rule in file.rules)
    found.update((entry.name, entry.paths) for entry in file.executables)
    found.update((rule.host, rule.protocol, rule.decision) for rule in file.network)
    return found


def _intended(data: Any, actual: Any, intents: list[Intent]) -> Any:
    for _, _, action, path, value in intents:
        parent = data
        for step in path[:-1]:
            parent = parent.setdefault(step, {}) if isinstance(parent, dict) else parent[step]
        if action == "append":
            parent[path[-1]].append(value)
        else:
            parent[path[-1]] = _REMOVED if action == "remove" else value  # marked, so that indices stay as they are
    return _swept(data, actual)


def _swept(data: Any, actual: Any) -> Any:
    """Without what is marked as removed. A table that only its members brought about may go with the last of them."""
    if isinstance(data, list):
        items = [item for item in data if item is not _REMOVED]
        written = actual if isinstance(actual, list) else []
        return [_swept(item, written[index] if index < len(written) else None) for index, item in enumerate(items)]
    if not isinstance(data, dict):
        return data
    table = actual if isinstance(actual, dict) else {}
    members = {key: _swept(value, table.get(key)) for key, value in data.items() if value is not _REMOVED}
    return {key: value for key, value in members.items() if key in table or value not in ({}, []) or not data[key]}


def _contains(whole: Any, part: Any) -> bool:
    if type(whole) is not type(part):
        return False
    if isinstance(part, dict):
        return all(key in whole and _contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        remaining = iter(whole)
        return all(any(_contains(candidate, item) for candidate in remaining) for item in part)
    return repr(whole) == repr(part)  # NaN is not equal to itself
