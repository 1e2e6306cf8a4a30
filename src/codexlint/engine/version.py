"""Which Codex release to check for."""

from typing import Literal, NamedTuple

from codexlint.codex.disk import Disk
from codexlint.codex.installation import installed_version
from codexlint.codex.release import table_versions
from codexlint.codex.setup import Setup
from codexlint.settings import all_settings


class Version(NamedTuple):
    number: str
    origin: Literal["given", "from codexlint.toml", "installed", "the newest known"]


def default_version(given: str | None, disk: Disk) -> Version:
    if given:
        return Version(given, "given")
    installed = installed_version(disk)
    return Version(installed, "installed") if installed else Version(table_versions()[-1], "the newest known")


def choose_version(setup: Setup, default: Version, *, honour_trees: bool) -> Version:
    """A project's choice counts only where the home is not being checked: another release could hide its faults."""
    if default.origin == "given":
        return default
    home = setup.invocation.codex_home
    checks_home = home is not None and home not in setup.scope.context
    for settings in reversed(all_settings(setup)):
        counts = settings.layer is None or (honour_trees and not (checks_home and settings.layer.kind == "project"))
        if counts and settings.codex_version:
            return Version(settings.codex_version, "from codexlint.toml")
    return default
