"""Files and folders that codexlint could not check in full."""

import os
from collections.abc import Iterator

from codexlint.checks.support.files import checked_files
from codexlint.codex.agents import agent_folders
from codexlint.codex.hooks.declared import unjudged_matchers
from codexlint.codex.instructions import instructions
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.codex.skills import skills
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.source import LimitError
from codexlint.wording import code


@check("file-not-checked", "error")
def file_not_checked(setup: Setup) -> Iterator[Finding]:
    folders = (path for layer in setup.folders for path in (layer.folder, os.path.join(layer.folder, "rules")))
    errors = [
        *(LimitError.of(folder, "it cannot be listed") for folder in folders if setup.disk.is_locked(folder)),
        *(error for listing in agent_folders(setup).values() for error in listing.errors),
        *(error for file in checked_files(setup) for error in file.document.errors),
        *(error for file in load_ruleset(setup).files for error in file.errors),
        *unjudged_matchers(setup),
        *skills(setup).errors,
        *instructions(setup).unreadable,
    ]
    for error in errors:
        if isinstance(error, LimitError):
            message = f"{code(os.path.basename(error.span.path))} was not checked in full: {error.message}"
            yield Finding(error.span, "error", "advice", message, error.advice, ("what Codex makes of it is unknown",))
