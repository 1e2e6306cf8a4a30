"""The one way to load a tree, for every command and the editor."""

from codexlint.codex.disk import Disk
from codexlint.codex.invocation import Invocation
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Scope, Setup
from codexlint.engine.host import Host
from codexlint.engine.options import Options
from codexlint.engine.targets import Target, find_targets, here
from codexlint.engine.version import choose_version
from codexlint.errors import CannotRunError
from codexlint.redaction import watch


def load(path: str | None, host: Host, options: Options, disk: Disk) -> Setup:
    """What Codex loads at a path, or in the working folder, with the trust that it really has."""
    return watch(load_invocation(invocation_at(path, host, disk), options, disk))


def setups_of(target: Target, options: Options, disk: Disk) -> list[Setup]:
    """Each setup under which a target is checked. The first is the plainest: no profile but one that was asked for."""
    setups = []
    for invocation in target.invocations:
        setup = load_invocation(invocation, options, disk, target.context)
        setups += _home_and_project(setup, options) if invocation.is_here else [setup]
    return setups


def load_invocation(invocation: Invocation, options: Options, disk: Disk, context: tuple[str, ...] = ()) -> Setup:
    for look in filter(None, (disk, options.base)) if invocation.platform.ignores_case else ():
        if look.mounted_at or not invocation.platform.is_host:
            look.ignore_case()
    scope = Scope(context, options.config_file, options.base, options.audit, options.offers_choices)
    setup = Setup(invocation, releases_for(options.version.number, invocation.platform)[0], disk, scope)
    number = choose_version(setup, options.version, honour_trees=options.honour_ignores).number
    return (
        setup
        if number == setup.release.version
        else setup.replace(release=releases_for(number, invocation.platform)[0])
    )


def invocation_at(path: str | None, host: Host, disk: Disk) -> Invocation:
    """The one start of Codex that a path stands for. Of a folder with several trees, its own."""
    if path is None:
        return here(host, disk).invocations[0]
    place = disk.real(host.locate(path, disk))
    found = [
        target.invocations[0] for target in find_targets([path], host, disk) if not (target.limited or target.is_policy)
    ]
    if not found:
        raise CannotRunError(f"{path}: no Codex configuration here (looked for `.codex` folders and AGENTS.md)")
    homes = [invocation for invocation in found if invocation.cwd is None]
    own = [invocation for invocation in found if invocation.cwd == place]
    if len(homes) == 1 and not (own and disk.is_folder(host.locate(f"{place}/.codex", disk))):
        return homes[0]
    is_about_one = len(found) == 1 and not (found[0].cwd or "").startswith(place)
    return (own[0] if own else found[0] if is_about_one else host.invocation(disk, place))._replace(assume_trust=False)


def _home_and_project(setup: Setup, options: Options) -> list[Setup]:
    """A project that is not trusted, or asks for another release, is checked apart from the home."""
    projects = tuple(layer.folder for layer in setup.all_layers if layer.kind == "project")
    if not projects:
        return [setup]
    others = tuple(layer.folder for layer in setup.all_layers if layer.kind != "project" and layer.owns_folder)
    project = load_invocation(setup.invocation._replace(assume_trust=True), options, setup.disk, others)
    if setup.layers == setup.all_layers and project.release is setup.release:
        return [setup]
    return [setup.replace(scope=setup.scope._replace(context=projects)), project]
