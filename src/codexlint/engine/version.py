"""Which Codex release to check for."""

import os
from typing import Literal, NamedTuple

from codexlint.codex.disk import Disk, ancestors, is_within
from codexlint.codex.invocation import Invocation
from codexlint.codex.release import installed_version, table_versions
from codexlint.codex.setup import Scope
from codexlint.settings import read_settings


class Version(NamedTuple):
    number: str
    origin: Literal["given", "from codexlint.toml", "installed", "the newest known"]


def default_version(given: str | None, disk: Disk) -> Version:
    if given:
        return Version(given, "given")
    installed = installed_version(disk)
    return Version(installed, "installed") if installed else Version(table_versions()[-1], "the newest known")


def choose_version(invocation: Invocation, scope: Scope, default: Version, disk: Disk) -> Version:
    """A project's choice counts only where the home is not being checked: another release could hide its faults."""
    if default.origin == "given":
        return default
    folders = [invocation.codex_home] if invocation.codex_home else []
    if invocation.cwd and (invocation.codex_home is None or invocation.codex_home in scope.context):
        root = disk.repository(invocation.cwd) or invocation.cwd
        folders[:0] = [
            os.path.join(folder, ".codex") for folder in ancestors(invocation.cwd) if is_within(folder, root)
        ]
    chosen = (settings.codex_version for folder in folders if (settings := read_settings(folder, disk)))
    number = next(filter(None, chosen), None)
    return Version(number, "from codexlint.toml") if number else default
