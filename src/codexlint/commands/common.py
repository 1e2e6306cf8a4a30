"""The options that say which Codex to model, and the setup that they lead to."""

import argparse
import os

from codexlint.codex.config.layers import is_profile_name
from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.platform import Platform, host_platform
from codexlint.codex.release import is_version, releases_for
from codexlint.codex.setup import Setup
from codexlint.engine.targets import Host, find_targets
from codexlint.engine.version import choose_version, default_version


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


def invocation_of(arguments: argparse.Namespace, path: str | None, disk: Disk) -> Invocation:
    """The one start of Codex that a path stands for, with the trust that it really has."""
    host = host_of(arguments)
    targets = find_targets([path] if path else [], host, disk)
    invocation = targets[0].invocations[0]
    if len(targets) > 1:
        invocation = host.invocation(disk, disk.real(os.path.abspath(path or "")))
    return invocation._replace(assume_trust=False, context=())


def setup_of(arguments: argparse.Namespace, invocation: Invocation, disk: Disk) -> Setup:
    version = choose_version(invocation, default_version(arguments.codex_version, disk), disk)
    return Setup(invocation, releases_for(version.number, invocation.platform)[0], disk)


def setup_at_path(arguments: argparse.Namespace) -> Setup:
    disk = Disk()
    return setup_of(arguments, invocation_of(arguments, arguments.path, disk), disk)


def _profile(name: str) -> str:
    if not is_profile_name(name):
        raise argparse.ArgumentTypeError("Codex takes only letters, digits, `-` and `_` in a profile's name")
    return name


def _version(text: str) -> str:
    if not is_version(text):
        raise argparse.ArgumentTypeError("write a release as 0.177 or 0.177.4")
    return text.removeprefix("v")
