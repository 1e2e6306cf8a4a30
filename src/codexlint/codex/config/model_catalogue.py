"""The file that `model_catalog_json` puts in place of the models that ship with Codex."""

from codexlint.codex.config.requirements import requirements
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.json import parse_json
from codexlint.syntax.tree import Document, Node

MAX_CATALOGUE_BYTES = 8 * 1024 * 1024  # the one that ships with Codex is about 1 MiB


def catalogue_setting(setup: Setup) -> Node | None:
    """The requirements' beats the user's."""
    return requirements(setup).root.get("model_catalog_json") or setup.config.get("model_catalog_json")


@derived
def model_catalogue(setup: Setup) -> Document | None:
    """None if there is none, or if it is not ours to read."""
    setting = catalogue_setting(setup)
    if setting is None or setting.string is None:
        return None
    path = setup.resolve(setting)
    is_foreign = setup.is_foreign(path) and (setup.invocation.is_copy or setup.in_project(setting.span.path))
    if is_foreign or not setup.can_look_up(path) or not setup.disk.is_file(path):
        return None
    return setup.disk.document(path, parse_json, MAX_CATALOGUE_BYTES)
