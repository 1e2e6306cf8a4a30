"""The options that say which Codex to model, and the setup that they lead to."""

import argparse
import os

from codexlint.codex.disk import Disk
from codexlint.codex.platform import Platform, host_platform, system_folder
from codexlint.codex.release import is_version
from codexlint.codex.setup import Setup
from codexlint.engine.host import Host, this_host
from codexlint.engine.loading import load
from codexlint.engine.options import Options, usable_config
from codexlint.engine.version import default_version


def add_setup_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("which Codex").add_argument
    add("--profile", metavar="NAME", help="as for `codex --profile NAME`")
    add("--codex-version", metavar="X", type=release_number, help="default: the installed release")
    add("--platform", choices=[one.value for one in Platform], default=host_platform(), help="default: this machine")
    add("--system-dir", metavar="DIR", type=user_path, help=f"default: {system_folder()}")
    add("--as", dest="role", choices=("home", "project"), help="what a folder or file stands for")
    add("--config", metavar="FILE", type=user_path, help="a codexlint.toml that no tree can override")
    add("--codex-args", metavar="ARG", nargs="*", help="Codex's own command line; it takes all that follows")
    parser.set_defaults(select=[], ignore=[], audit=False, no_ignores=False, allow_empty=False)


def user_path(written: str) -> str:
    """An absolute path. Windows shells, and all shells after `=`, leave `~` as it is."""
    return os.path.abspath(os.path.expanduser(written))


def host_of(arguments: argparse.Namespace) -> Host:
    return this_host(
        platform=Platform(arguments.platform),
        system_dir=arguments.system_dir,
        profile=arguments.profile,
        codex_args=arguments.codex_args,
    )._replace(
        role=arguments.role,
        honour_gitignore=not arguments.no_ignores,
        audit=arguments.audit,
        allows_empty=arguments.allow_empty,
    )


def options_of(arguments: argparse.Namespace, disk: Disk) -> Options:
    """Commands without the selection options get their defaults."""
    return Options(
        default_version(arguments.codex_version, disk),
        frozenset(arguments.select),
        frozenset(arguments.ignore),
        arguments.audit,
        not arguments.no_ignores,
        arguments.config and usable_config(arguments.config, disk),
    )


def setup_at_path(arguments: argparse.Namespace, disk: Disk | None = None) -> Setup:
    """The setup at the command's PATH, or here if it has none."""
    disk = disk or Disk()
    return load(getattr(arguments, "path", None), host_of(arguments), options_of(arguments, disk), disk)


def release_number(text: str) -> str:
    if not is_version(text):
        raise argparse.ArgumentTypeError("write a release as 0.177 or 0.177.4")
    return text.removeprefix("v")
