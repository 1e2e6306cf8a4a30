"""Where and how Codex is started."""

from typing import NamedTuple

from codexlint.codex.platform import Platform


class Arguments(NamedTuple):
    """What Codex's own command line comes to. Its settings are spelt out as TOML."""

    overrides: str = ""  # `-c`, `--enable` and `--disable`
    flags: str = ""  # `--sandbox` and the like: they beat `-c`, and the managed config beats them
    last_flags: str = ""  # `--model` and `--add-dir`, which nothing beats
    switched_features: tuple[str, ...] = ()  # the names that `--enable` and `--disable` give
    profile: str | None = None
    cwd: str | None = None
    trusts_project: bool = False
    ignores_user_config: bool = False
    ignores_rules: bool = False
    bypasses_hook_trust: bool = False
    is_oss: bool = False  # Codex takes a local provider, and asks which if nothing says
    is_strict: bool = False
    is_interactive: bool = False  # it starts the terminal interface, where the user can trust hooks
    unknown: tuple[str, ...] = ()  # options whose effect codexlint cannot tell


class Invocation(NamedTuple):
    user_home: str
    codex_home: str | None  # None where there is no home, as in CI
    system_dir: str
    cwd: str | None = None  # None outside any project
    profile: str | None = None
    user_name: str = ""
    platform: Platform = Platform.LINUX
    arguments: Arguments = Arguments()
    is_copy: bool = False  # the home is a copy, such as a dotfiles repository, so its paths are another machine's
    is_here: bool = False  # the user is in `cwd` and about to start Codex, not looking at a folder from outside
    assume_trust: bool = False  # load the project's layers as they would be once trusted
    has_project_layers: bool = True  # False leaves out every `.codex` of the project
    config_file: str | None = None  # a file to load in place of the home's config.toml
    requirements_file: str | None = None  # and one in place of the system's requirements.toml
    rules_files: tuple[str, ...] = ()  # rules to load in place of those that Codex would find
