"""Codex's sign-in, left in a repository. The file is known by its name, and never opened."""

import os
from collections.abc import Iterator

from codexlint.codex.private_files import CREDENTIALS
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.source import Source
from codexlint.wording import code


@check("committed-credentials", "error", security=9.0)
def committed_credentials(setup: Setup) -> Iterator[Finding]:
    for layer in setup.all_layers:
        if layer.kind == "system" or not layer.owns_folder or not setup.in_scope(layer.folder):
            continue
        for entry in setup.disk.entries(layer.folder):
            is_credentials = entry.name.lower() in CREDENTIALS and entry.is_file and not entry.is_link
            if is_credentials and setup.disk.size(entry.path) and _is_committed(entry.path, layer.kind, setup):
                message = (
                    f"{code(entry.name)} holds Codex's sign-in, so whoever has this repository can use the account"
                )
                advice = "revoke its keys and tokens, remove the file from git's history, and add it to `.gitignore`"
                yield Finding(Source(entry.path).span(), "error", "risk", message, advice)


def _is_committed(path: str, kind: str, setup: Setup) -> bool:
    """Where git cannot say, a project's file is taken to have come with the project."""
    real = setup.disk.real(path)
    if repository := setup.disk.repository(os.path.dirname(real)):
        from codexlint.git import GitError, is_tracked

        try:
            return is_tracked(repository, real)
        except GitError:
            return not (kind == "home" and setup.is_live)
    return kind == "project"
