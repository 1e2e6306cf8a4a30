"""Text that reaches the model although a review of the repository does not show it. None of it needs trust."""

import os
import re
from collections.abc import Iterator

from codexlint.analysis.invisible_text import InvisibleText, hidden_in_prose, markdown_files
from codexlint.codex.instructions import linked_files
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.registry import check
from codexlint.syntax import markdown
from codexlint.syntax.source import Edit, Source, Span
from codexlint.wording import code, counted, short_path

_KINDS = {
    "tags": "tag character",
    "direction": "bidirectional control",
    "zero-width": "zero-width character",
}
_LONGEST_MARKER = 12  # words; shorter comments mark generated sections or configure tools
_UNTRACKED_SECRETS = r"\.git/.*|(?:.*/)?\.env(?:\.[^/]*)?"


@check("invisible-text", "warning", security=7.0, has_fix=True)
def invisible(setup: Setup) -> Iterator[Finding]:
    yield from map(_invisible, hidden_in_prose(setup))
    if setup.scope.is_audit:
        yield from (_comment(comment) for source in markdown_files(setup) for comment in _long_comments(source))


@check("instructions-outside", "warning", security=7.5)
def instructions_outside(setup: Setup) -> Iterator[Finding]:
    if setup.project is None:
        return
    for link in linked_files(setup):
        target = setup.disk.real(link)
        inner = os.path.relpath(target, setup.boundary).replace(os.sep, "/") if not setup.is_foreign(link) else None
        if inner is None or re.fullmatch(_UNTRACKED_SECRETS, inner):
            where = "outside the repository" if inner is None else "which may hold secrets"
            message = f"this links to {code(short_path(target, setup))}, {where}, and Codex sends that to the model"
            advice = "replace the link with a file, unless you made it yourself"
            is_owners = setup.project.trust(os.path.dirname(link)) == "trusted"
            place = Source(link).span()
            yield Finding(place, "warning", "risk", message, advice, audit=is_owners, explains=(place,))


def _invisible(found: InvisibleText) -> Finding:
    message = f"the model reads {counted(found.length, _KINDS[found.kind])} here that a reviewer does not see"
    message += f": {code(found.decoded)}" if found.decoded else ""
    cause = "the model reads invisible characters that a reviewer does not see"
    advice = "delete them, and find out who put them there"
    fix = builders.from_edits("Delete the invisible characters", [Edit(run, "") for run in found.runs])
    return Finding(found.span, "warning", "risk", message, advice, fix=fix, cause=cause)


def _long_comments(source: Source) -> Iterator[Span]:
    comments = markdown.parts(source, "comment") if "<!--" in source.text else ()
    return (comment for comment in comments if len(comment.text.split()) > _LONGEST_MARKER)


def _comment(comment: Span) -> Finding:
    message = "the model reads this comment, which rendered Markdown does not show"
    advice = "read it, then delete it or make it ordinary text"
    return Finding(comment, "note", "risk", message, advice, audit=True, cause=message.replace("this", "each"))
