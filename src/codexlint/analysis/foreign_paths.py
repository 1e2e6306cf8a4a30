"""Whether a path in a string is a template's or another person's, given the machine and the file that holds it."""

import os
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from codexlint.codex.disk import is_within
from codexlint.codex.paths import is_windows_path
from codexlint.codex.setup import Setup
from codexlint.syntax.placeholders import Home, homes, is_home, template_path
from codexlint.wording import code

Kind = Literal["template", "other", "personal"]
"""A stand-in, a home folder that this machine lacks, or anybody's home folder in a project."""

_DESCRIPTIONS = {"template": "a placeholder", "other": "not your home folder", "personal": "one person's home folder"}
# Shared folders, and the accounts of containers and CI runners, which are the same for everyone.
_NOBODYS = {
    *("shared", "public", "default", "all", "linuxbrew"),
    *("app", "appuser", "node", "nonroot", "jovyan", "pwuser", "ubuntu", "vagrant"),
    *("runner", "runneradmin", "circleci", "codespace", "coder", "gitpod", "vscode"),
}
_REMOTE_PROGRAM = r"(?:^|[\s/\\])(?:docker|podman|nerdctl|kubectl|ssh|scp|wsl|limactl|orb)(?:\.exe)?(?:\s|$)"


class ForeignPath(NamedTuple):
    """A path, or the start of one, that is not this user's."""

    kind: Kind
    text: str
    is_home: bool

    @property
    def problem(self) -> str:
        return f"{code(self.text)} is {_DESCRIPTIONS[self.kind]}"

    @property
    def cause(self) -> str:
        return f"{self.problem}, so what names it {'works for nobody else' if self.kind == 'personal' else 'fails'}"

    def advice(self, file: str, setup: Setup) -> str:
        if not self.is_home:
            return "write the real path"
        if setup.in_project(file):
            return "use a path within the project, or move this to your own Codex home"
        return f"write {code(setup.invocation.user_home)}" if _knows_home(setup) else "write your real home folder"

    def real_home(self, file: str, setup: Setup) -> str | None:
        """What a fix may put in its place."""
        home = setup.invocation.user_home
        is_fixable = self.is_home and _knows_home(setup) and not setup.in_project(file)
        return home if is_fixable and is_windows_path(self.text) == is_windows_path(home) else None


def runs_elsewhere(words: Iterable[str]) -> bool:
    """Whether a command line starts something in a container or on another machine, which has homes of its own."""
    return any(re.search(_REMOTE_PROGRAM, word) for word in words)


def find_foreign_path(text: str, file: str, setup: Setup, *, is_remote: bool = False) -> ForeignPath | None:
    for home in homes(text):
        if is_remote and not _is_mounted_from_here(home, text) and not home.is_template:
            continue
        if kind := _kind(home, text, file, setup):
            return ForeignPath(kind, home.text, is_home=True)
    template = template_path(text)
    if template is None or (setup.is_live and os.path.isabs(text) and setup.disk.exists(text)):
        return None
    is_own_folder = any(template in folder for folder in (setup.invocation.user_home, os.path.dirname(file)))
    return None if is_own_folder else ForeignPath("template", template, is_home=False)


def _kind(home: Home, text: str, file: str, setup: Setup) -> Kind | None:
    invocation = setup.invocation
    is_own_home = _starts_with_folder(
        text[home.start : home.start + len(invocation.user_home) + 1], invocation.user_home
    )
    is_own_name = is_own_home or home.name in (invocation.user_name, os.path.basename(invocation.user_home))
    is_here = is_own_home or (setup.is_live and setup.disk.exists(home.text))
    if home.name.lower() in _NOBODYS:
        return None
    if not is_own_name and not is_here and (home.is_generic or home.is_template):
        return "template"
    if setup.in_project(file):
        return None if setup.boundary and is_within(home.text, setup.boundary) else "personal"
    # Where HOME is somewhere unusual, the user's name in the usual place may well be their real home.
    may_be_own = is_here or (is_own_name and not is_home(invocation.user_home))
    return "other" if _knows_home(setup) and not may_be_own else None


def _knows_home(setup: Setup) -> bool:
    """The same user's home on another platform is elsewhere."""
    return setup.is_live and setup.release.platform.is_host


def _starts_with_folder(text: str, folder: str) -> bool:
    text, folder = os.path.normcase(text), os.path.normcase(folder)
    return len(folder) > 1 and text.startswith(folder) and not re.match(r"[\w.@-]", text[len(folder) :])


def _is_mounted_from_here(home: Home, text: str) -> bool:
    """Containers and servers keep homes in /home, so such a path is this machine's only as the source of a mount."""
    if not home.text.startswith("/home/") or text.endswith(("src=", "source="), 0, home.start):
        return True
    return bool(re.compile(r"[^\s:]{1,500}:/").match(text, home.start))
