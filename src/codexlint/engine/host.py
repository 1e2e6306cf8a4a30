"""The surroundings of a run, and the options that stand in for them."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from codexlint.codex.config.layers import LAYER_CONTENTS, is_profile_name
from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Arguments, Invocation
from codexlint.codex.platform import Platform, system_folder
from codexlint.errors import CannotRunError

POLICY_FILES = ("requirements.toml", "managed_config.toml")
_SYSTEM_PLACES = (os.path.join(os.sep, "etc", "codex"), os.path.join(os.sep, "OpenAI", "Codex"))


class Host(NamedTuple):
    cwd: str
    user_home: str
    user_name: str
    codex_home: str  # as Codex spells it, whether or not it exists
    system_dir: str
    platform: Platform
    profile: str | None = None
    role: Literal["home", "project"] | None = None
    honour_gitignore: bool = True
    audit: bool = False
    allows_empty: bool = False  # a path without configuration is no fault
    arguments: Arguments | None = None  # Codex's own, where they are known

    def invocation(self, disk: Disk, cwd: str | None = None) -> Invocation:
        home = self.codex_home if disk.is_folder(self.codex_home) else None
        start = Invocation(self.user_home, home, self.system_dir, cwd, self.profile, self.user_name, self.platform)
        return start._replace(arguments=self.arguments or Arguments())

    def locate(self, written: str, disk: Disk) -> str:
        """A path from the command line. Windows shells leave `~` to the program."""
        path = os.path.normpath(os.path.join(self.cwd, written))
        return path if disk.exists(path) else os.path.normpath(os.path.join(self.cwd, os.path.expanduser(written)))

    @property
    def own_folders(self) -> tuple[str, ...]:
        return self.codex_home, self.system_dir, os.path.join(self.user_home, ".agents")


def this_host(
    platform: Platform,
    system_dir: str | None = None,
    profile: str | None = None,
    codex_args: Sequence[str] | None = None,
) -> Host:
    """This process's surroundings. Raises CannotRunError where they name a folder that is not there."""
    user_home = os.path.abspath(os.path.expanduser("~"))
    arguments = None
    if codex_args is not None:
        from codexlint.codex.arguments import parse_arguments

        arguments = parse_arguments(codex_args)
        profile = arguments.profile or profile
    if profile is not None and not is_profile_name(profile):
        raise CannotRunError("Codex takes only letters, digits, `-` and `_` in a profile's name")
    return Host(
        cwd=os.getcwd(),
        user_home=user_home,
        user_name=os.environ.get("USER") or os.environ.get("USERNAME") or "",
        codex_home=_chosen_home() or os.path.join(user_home, ".codex"),
        system_dir=_chosen_system_dir(os.path.abspath(system_dir)) if system_dir else system_folder(),
        platform=platform,
        profile=profile,
        arguments=arguments,
    )


def _chosen_home() -> str | None:
    """Codex resolves the links in a home that was set, and not in the default one. Trust keys depend on that."""
    chosen = os.environ.get("CODEX_HOME")
    if chosen and not Disk().is_folder(chosen):
        raise CannotRunError(f"CODEX_HOME is {chosen}, which is not a folder, so Codex will not start")
    return os.path.realpath(chosen) if chosen else None


def _chosen_system_dir(folder: str) -> str:
    """An empty folder means that there is no policy. So does Codex's own place, missing under a root that exists."""
    disk = Disk()
    is_own_place = folder.endswith(_SYSTEM_PLACES) and disk.is_folder(os.path.dirname(os.path.dirname(folder)))
    if not disk.is_folder(folder) and (disk.exists(folder) or not is_own_place):
        raise CannotRunError(f"--system-dir {folder}: no such folder")
    names = {entry.name for entry in disk.entries(folder) if not entry.name.startswith(".")}
    if names and names.isdisjoint((*POLICY_FILES, *LAYER_CONTENTS, "skills")) and not folder.endswith(_SYSTEM_PLACES):
        raise CannotRunError(f"--system-dir {folder}: it holds no requirements.toml or other Codex configuration")
    return folder
