"""Where and how Codex is started."""

from typing import NamedTuple

from codexlint.codex.platform import Platform


class Invocation(NamedTuple):
    """Where and how Codex is started."""

    user_home: str
    codex_home: str | None  # None where there is no home, as in CI
    system_dir: str
    cwd: str | None = None  # None outside any project
    profile: str | None = None
    user_name: str = ""
    platform: Platform = Platform.LINUX
    is_copy: bool = False  # the home is a copy, such as a dotfiles repository, so its paths are another machine's
    is_here: bool = False  # the user is in `cwd` and about to start Codex, not looking at a folder from outside
    assume_trust: bool = False  # load the project's layers as they would be once trusted
    rules_files: tuple[str, ...] = ()  # rules to load in place of those that Codex would find
