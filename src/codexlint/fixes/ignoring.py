"""The change that suppresses a finding, with the user's reason."""

import glob
import os

from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders, text
from codexlint.fixes.applying import apply
from codexlint.fixes.model import Fix, Intent
from codexlint.registry import NOT_CHECKED
from codexlint.settings import FILE_NAME, read_settings
from codexlint.syntax.comments import MARK
from codexlint.syntax.source import Source, whole_lines
from codexlint.syntax.tree import Document


def ignore(finding: Finding, setup: Setup, reason: str = "") -> Fix | None:
    """A comment above the finding's line, or where none can stand, an entry for its file in `codexlint.toml`."""
    if not can_ignore(finding, setup):
        return None
    reason = "".join(filter(str.isprintable, " ".join(reason.split())))
    by_comment = _by_comment(finding, reason)
    if by_comment and apply([by_comment]):
        return by_comment
    # An entry for the file would hide every later syntax error in it.
    return None if finding.check == "syntax-error" else _by_settings(finding, setup, reason)


def can_ignore(finding: Finding, setup: Setup) -> bool:
    """A project's own ignores count only once it is trusted."""
    layer = setup.layer_of(finding.span.path)
    return finding.span.source.is_file and finding.check != NOT_CHECKED and (layer is None or layer.is_trusted)


def _by_comment(finding: Finding, reason: str) -> Fix | None:
    span = finding.span
    if not span.path.endswith((".toml", ".rules")) or not span.text.strip():
        return None
    lines = whole_lines(span)
    comment = f"{text.leading_blanks(lines)}# {MARK} ignore[{finding.check}] {reason}".rstrip()
    intent = Intent(span.path, "rules" if span.path.endswith(".rules") else "toml", "keep")
    edit = text.insert_lines(span.source, lines.start, comment)
    return builders.from_edits(f"Ignore `{finding.check}` here", [edit], intent)


def _by_settings(finding: Finding, setup: Setup, reason: str) -> Fix | None:
    folder = _settings_folder(finding.span.path, setup)
    if folder is None:
        return None
    settings, path = read_settings(folder, setup.disk), os.path.join(folder, FILE_NAME)
    document = settings.document if settings else Document.empty(Source(path))
    key = "ignore-paths", glob.escape(os.path.relpath(finding.span.path, folder).replace(os.sep, "/"))
    fix = None if document.errors else builders.append(document, key, finding.check)
    if fix is None:
        return None
    edits, source = list(fix.edits), document.source
    if reason and (entry := document.root.get(*key)):
        edits.append(text.insert_lines(source, whole_lines(entry.place).start, f"# {finding.check}: {reason}"))
    elif reason and edits[-1].text.endswith("\n"):
        edits[-1] = edits[-1]._replace(text=f"{edits[-1].text.rstrip()}  # {reason}{source.newline}")
    title = f"Ignore `{finding.check}` in this file"
    return fix._replace(title=title, edits=tuple(edits), creates=() if settings else (path,))


def _settings_folder(path: str, setup: Setup) -> str | None:
    """The folder of the file's own layer, or else of the nearest one whose settings reach it."""
    layer = setup.layer_of(path)
    folders = [one.folder for one in setup.all_layers if one.kind in ("home", "project") and setup.in_scope(one.folder)]
    if layer:
        return layer.folder
    around = (folder for folder in reversed(folders) if is_within(path, os.path.dirname(folder)))
    if setup.boundary and is_within(path, setup.boundary):
        return next(around, os.path.join(setup.boundary, ".codex"))
    return setup.invocation.codex_home
