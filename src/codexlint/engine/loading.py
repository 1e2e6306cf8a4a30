"""The one way to load a tree, for every command and the editor."""

import os

from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Scope, Setup
from codexlint.engine.options import Options
from codexlint.engine.targets import Host, Target, find_targets
from codexlint.engine.version import Version, choose_version
from codexlint.redaction import watch


def load(path: str | None, host: Host, options: Options, disk: Disk) -> Setup:
    """What Codex loads at a path, or in the working folder, with the trust that it really has."""
    return watch(load_invocation(invocation_at(path, host, disk), Scope(), options, disk))


def setups_of(target: Target, options: Options, disk: Disk) -> list[Setup]:
    """Each setup under which a target is checked. The first is the plainest: no profile but one that was asked for."""
    setups = []
    for invocation in target.invocations:
        setup = load_invocation(invocation, target.scope, options, disk)
        setups += _home_and_project(setup, options) if invocation.is_here else [setup]
    return setups


def load_invocation(invocation: Invocation, scope: Scope, options: Options, disk: Disk) -> Setup:
    version = version_of(invocation, scope, options, disk)
    return Setup(invocation, releases_for(version.number, invocation.platform)[0], disk, scope)


def version_of(invocation: Invocation, scope: Scope, options: Options, disk: Disk) -> Version:
    return choose_version(invocation, scope, options.version, disk) if options.honour_ignores else options.version


def invocation_at(path: str | None, host: Host, disk: Disk) -> Invocation:
    targets = find_targets([path] if path else [], host, disk)
    if len(targets) > 1:
        return host.invocation(disk, disk.real(os.path.join(host.cwd, path or "")))
    return targets[0].invocations[0]._replace(assume_trust=False)


def _home_and_project(setup: Setup, options: Options) -> list[Setup]:
    """A project that is not trusted, or asks for another release, is checked apart from the home."""
    projects = tuple(layer.folder for layer in setup.all_layers if layer.kind == "project")
    if not projects:
        return [setup]
    others = tuple(layer.folder for layer in setup.all_layers if layer.kind != "project" and layer.owns_folder)
    trusted = setup.invocation._replace(assume_trust=True)
    project = load_invocation(trusted, setup.scope._replace(context=others), options, setup.disk)
    if setup.layers == setup.all_layers and project.release is setup.release:
        return [setup]
    return [setup.replace(scope=setup.scope._replace(context=projects)), project]
