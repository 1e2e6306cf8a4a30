"""The options that say which Codex to model, and the setup that they lead to."""

import argparse
import os

from codexlint.codex.config.layers import is_profile_name
from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.platform import Platform, host_platform
from codexlint.codex.release import is_version
from codexlint.codex.setup import Scope, Setup
from codexlint.engine.loading import invocation_at, load, load_invocation
from codexlint.engine.options import Options
from codexlint.engine.targets import Host
from codexlint.engine.version import default_version


def add_setup_arguments(parser: argparse.ArgumentParser) -> None:
    system_dir = os.path.join(os.environ.get("PROGRAMDATA", ""), "OpenAI", "Codex") if os.name == "nt" else "/etc/codex"
    group = parser.add_argument_group("which Codex")
    group.add_argument("--profile", metavar="NAME", type=_profile, help="as for `codex --profile NAME`")
    group.add_argument("--codex-version", metavar="X", type=_version, help="default: the installed release")
    group.add_argument(
        "--platform", choices=[one.value for one in Platform], default=host_platform(), help="default: this machine"
    )
    group.add_argument("--system-dir", metavar="DIR", default=system_dir, help="default: %(default)s")
    group.add_argument("--as", dest="role", choices=("home", "project"), help="what a folder stands for")
    parser.set_defaults(select=[], ignore=[], audit=False, no_ignores=False)


def host_of(arguments: argparse.Namespace) -> Host:
    user_home = os.path.abspath(os.path.expanduser("~"))
    chosen = os.environ.get("CODEX_HOME")
    return Host(
        cwd=os.getcwd(),
        user_home=user_home,
        user_name=os.environ.get("USER") or os.environ.get("USERNAME") or "",
        # Codex resolves the links in a home that was set, and not in the default one. Trust keys depend on that.
        codex_home=os.path.realpath(chosen) if chosen else os.path.join(user_home, ".codex"),
        system_dir=os.path.abspath(arguments.system_dir),
        platform=Platform(arguments.platform),
        profile=arguments.profile,
        role=arguments.role,
    )


def options_of(arguments: argparse.Namespace, disk: Disk) -> Options:
    """Commands without the selection options get their defaults."""
    return Options(
        default_version(arguments.codex_version, disk),
        frozenset(arguments.select),
        frozenset(arguments.ignore),
        arguments.audit,
        not arguments.no_ignores,
    )


def setup_at_path(arguments: argparse.Namespace, disk: Disk | None = None) -> Setup:
    """The setup at the command's PATH, or here if it has none."""
    disk = disk or Disk()
    return load(getattr(arguments, "path", None), host_of(arguments), options_of(arguments, disk), disk)


def invocation_of(arguments: argparse.Namespace, path: str | None, disk: Disk) -> Invocation:
    return invocation_at(path, host_of(arguments), disk)


def setup_of(arguments: argparse.Namespace, invocation: Invocation, disk: Disk) -> Setup:
    return load_invocation(invocation, Scope(), options_of(arguments, disk), disk)


def _profile(name: str) -> str:
    if not is_profile_name(name):
        raise argparse.ArgumentTypeError("Codex takes only letters, digits, `-` and `_` in a profile's name")
    return name


def _version(text: str) -> str:
    if not is_version(text):
        raise argparse.ArgumentTypeError("write a release as 0.177 or 0.177.4")
    return text.removeprefix("v")
