"""Top-level settings written below a section header, which makes them part of that section."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from codexlint.checks.support.files import settings_files
from codexlint.checks.support.findings import refusal, related
from codexlint.checks.support.suggestion_limit import MAX_SUGGESTIONS, with_suggestions
from codexlint.codex.agents import REQUIRED_FIELDS, SANDBOX_KEYS, ignored_settings, roster
from codexlint.codex.config.config_file import ConfigFile, refuses
from codexlint.codex.config.posture import posture
from codexlint.codex.config.schema import Schema, mismatches
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.source import Span
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, written

_MOVE_UP = "move it above the first header"


class Misplaced(NamedTuple):
    file: ConfigFile
    path: KeyPath
    node: Node
    header: Span
    table: Schema  # of the section that swallowed it
    is_read: bool  # False if that section is itself unknown to Codex

    @property
    def name(self) -> str:
        return str(self.path[-1])

    @property
    def fits_table(self) -> bool:
        member = self.table.member(self.name)
        if member is None:
            return self.table.unknown != "fatal"
        return not any(map(refuses, mismatches(self.node, member, self.path)))

    @property
    def is_refused(self) -> bool:
        return not self.fits_table and self.is_read


def _misplacements(setup: Setup) -> list[Misplaced]:
    candidates = (found for file in settings_files(setup) for found in _below_headers(file))
    return [found for found in candidates if _is_misplaced(found, setup)]


@check("misplaced-key", "warning", has_fix=True)
def misplaced_key(setup: Setup) -> Iterator[Finding]:
    misplacements = _misplacements(setup)
    rivals = Counter((found.file.path, found.name) for found in misplacements)
    defective = {defect.span.path for defect in roster(setup).defects}
    for found, should_suggest in with_suggestions(misplacements):
        in_force = (setup.config if found.file.role == "config" else found.file.root).get(found.name)
        is_required = found.name in REQUIRED_FIELDS and found.file.path in defective  # its absence is the cause
        is_alone = rivals[found.file.path, found.name] == 1
        advice, fix = _suggestion(found, setup, is_alone=is_alone) if should_suggest else (_MOVE_UP, None)
        yield _finding(found, in_force, setup)._replace(
            help=advice,
            related=related(found.header, "the header that swallowed it") + related(in_force, "the value in force"),
            explains=() if is_required else found.node.spans(),
            fix=fix,
        )


def _suggestion(found: Misplaced, setup: Setup, *, is_alone: bool) -> tuple[str, Fix | None]:
    file, path = found.file, found.path
    is_for_role = path[0] == "agents" and len(path) == 3
    if (on_top := file.root.get(found.name)) and not is_for_role:
        is_copy = on_top.plain() == found.node.plain()
        fix = builders.remove(file, path, evident=True) if is_copy else None
        return "the top level already sets it: keep the value that you want there, and delete this line", fix
    is_sure = is_alone and found.is_read and not is_for_role and path[0] != "profiles"
    return _role_advice(found, setup) if is_for_role else _MOVE_UP, builders.move_to_top(file, path, evident=is_sure)


def _role_advice(found: Misplaced, setup: Setup) -> str:
    moved = found.file._replace(root=found.file.root.with_members({found.name: found.node}))
    if found.name in SANDBOX_KEYS or any(ignored_settings(moved, setup.release)):
        return f"{_MOVE_UP}; a role cannot have its own"
    return f"{_MOVE_UP}, or into the role's `config_file`"


def _finding(found: Misplaced, in_force: Node | None, setup: Setup) -> Finding:
    problem = f"{code(found.name)} is a top-level setting, but here it belongs to {written(found.header)}"
    if found.is_refused:
        return refusal(found.file.role, found.node.place, problem)
    is_entry = found.table.values and found.is_read
    fate = "Codex takes it for an entry of that table" if is_entry else "Codex ignores it"
    note = f"in force instead: {_value_in_force(found, in_force, setup)}"
    return Finding(found.node.place, _severity(found), "ignored", f"{problem}, so {fate}", notes=(note,))


def _below_headers(file: ConfigFile) -> Iterator[Misplaced]:
    """Every key directly below a header that has the name of a top-level setting."""
    return _below(file, count(), file.root, file.schema, (), is_read=True)


def _below(
    file: ConfigFile, guesses: Iterator[int], node: Node, schema: Schema, path: KeyPath, is_read: bool
) -> Iterator[Misplaced]:
    for index, item in enumerate(node.array):
        yield from _below(file, guesses, item, schema.items or Schema(), (*path, index), is_read)
    if schema.tag:
        schema = schema.variants.get(str(node.value_at(schema.tag)), Schema())
    for name, member in node.table.items():
        if member.section and name in file.schema.keys:
            yield Misplaced(file, (*path, name), member, member.section, schema, is_read)
        elif member.style not in ("header", "implied"):
            continue
        elif known := schema.member(name) or schema.variants.get(name):
            yield from _below(file, guesses, member, known, (*path, name), is_read)
        elif _holds_top_level_name(member, file):
            meant = _meant_table(name, schema) if next(guesses) < MAX_SUGGESTIONS else Schema()
            yield from _below(file, guesses, member, meant, (*path, name), is_read=False)


def _holds_top_level_name(table: Node, file: ConfigFile) -> bool:
    return any(node.section and path[-1] in file.schema.keys for path, node in table.walk() if path)


def _meant_table(name: str, parent: Schema) -> Schema:
    """A misspelt table is read as the one that was meant, so that its own keys are not taken for misplaced ones."""
    guess = nearest(name, parent.keys)
    return parent.keys[guess.word] if guess else Schema()


def _is_misplaced(found: Misplaced, setup: Setup) -> bool:
    file, name, table = found.file, found.name, found.table
    if any(mismatches(found.node, file.schema.keys[name], (name,))):
        return False  # it would be no good at the top level either
    if found.path[:-1] == ("features",) and found.node.type == "boolean":
        return name not in setup.release.table.features
    if name in table.keys or (table.values and found.node.type == "table"):
        return not found.fits_table
    is_missed_on_top = name not in file.root.table
    if not table.types:  # a table that Codex does not know may well have such a key of its own
        return is_missed_on_top and file.role == "config"
    return is_missed_on_top or file.role != "agent" or name not in REQUIRED_FIELDS


def _severity(found: Misplaced) -> Severity:
    """Losing a setting that was to narrow what Codex may do turns a safety control off."""
    narrows = found.name in SANDBOX_KEYS and found.node.value in ("read-only", ":read-only", "untrusted")
    return "error" if narrows and found.file.role == "config" else "warning"


def _value_in_force(found: Misplaced, in_force: Node | None, setup: Setup) -> str:
    if in_force:
        return written(in_force.span)
    if found.file.role == "agent":
        return "the parent's value"
    if not setup.invocation.codex_home:
        return "the user's own value, or Codex's default"
    current = posture(setup)
    known = {"sandbox_mode": current.sandbox, "approval_policy": current.approval, "model": current.model}
    return code(known[found.name].value) if found.name in known else "Codex's default"
