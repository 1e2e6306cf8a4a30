"""Whatever codexlint could not check in full. This check runs last, once the others have read their files."""

import os
from collections.abc import Iterable, Iterator

from codexlint.analysis.checked_plugins import checked_skills
from codexlint.analysis.templates import templates
from codexlint.checks.support.files import checked_files
from codexlint.codex.hooks.sources import all_hook_sources
from codexlint.codex.instructions import instructions
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import NOT_CHECKED, check
from codexlint.syntax.source import LimitError, ParseError, Skipped
from codexlint.wording import code


@check(NOT_CHECKED, "error")
def file_not_checked(setup: Setup) -> Iterator[Finding]:
    errors = [
        *(error for layer in setup.layers for error in layer.document.errors),
        *(error for file in checked_files(setup) for error in file.document.errors),
        *(error for file in load_ruleset(setup).files for error in file.errors),
        *_matchers(setup),
        *(error for found in checked_skills(setup) for error in found.errors),
        *instructions(setup).unreadable,
        *(_skipped_template(path, name) for path, name in templates(setup)),
        *setup.disk.unchecked.values(),
    ]
    return unchecked_findings(error for error in errors if _bears_on_result(error.span.path, setup))


def unchecked_findings(errors: Iterable[ParseError]) -> Iterator[Finding]:
    for error in dict.fromkeys(errors):
        name = code(os.path.basename(error.span.path)) if error.span.source.is_file else "Codex's command line"
        if isinstance(error, Skipped):
            message = f"{name} was skipped: {error.message}"
            yield Finding(error.span, "note", "advice", message, error.advice, check=NOT_CHECKED)
        elif isinstance(error, LimitError):
            message, notes = f"{name} was not checked in full: {error.message}", ("what Codex makes of it is unknown",)
            yield Finding(error.span, "error", "advice", message, error.advice, notes, check=NOT_CHECKED)


def _bears_on_result(path: str, setup: Setup) -> bool:
    """A project's findings depend on the settings and rules around it, but not on the user's skills or agents."""
    if setup.in_scope(path):
        return True
    layer = setup.layer_of(path)
    return layer is not None and os.path.relpath(path, layer.folder).split(os.sep)[0] in (
        *(".", "rules", "requirements.toml"),
        os.path.basename(layer.path),
    )


def _matchers(setup: Setup) -> list[LimitError]:
    if not all_hook_sources(setup):
        return []
    from codexlint.codex.hooks.declared import unchecked_matchers

    return unchecked_matchers(setup)


def _skipped_template(path: str, name: str) -> Skipped:
    return Skipped.of(path, f"{code(name)} is generated from it", "check that file once it is there")
