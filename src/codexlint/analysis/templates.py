"""Files that become Codex's configuration only once a dotfile manager or an install script has run."""

import os
import re
from collections.abc import Iterator

from codexlint.codex import chezmoi
from codexlint.codex.setup import Setup

_TEMPLATE = r"(.+)\.(?:tmpl|tpl|j2|jinja2?|tera|erb|template|in)"
_PART_OF_CONFIG = r"config(?:[._-].+\.toml|\.toml\.(?:example|sample|dist|base|default))"
_READ_SUFFIXES = (".toml", ".rules", "hooks.json", "AGENTS.md", "AGENTS.override.md", "rules", "agents")


def templates(setup: Setup) -> Iterator[tuple[str, str]]:
    """Each one's path, and the name of the file that comes of it."""
    copy = setup.invocation.codex_home if setup.invocation.is_copy else None
    for layer in (layer for layer in setup.folders if layer.kind == "project" or layer.folder == copy):
        lacks_config = not setup.disk.exists(layer.path)
        for folder in (layer.folder, os.path.join(layer.folder, "rules"), os.path.join(layer.folder, "agents")):
            for entry in setup.disk.entries(folder):
                name = product_of(entry.name, lacks_config=lacks_config and folder == copy)
                if name and (copy or not setup.disk.exists(os.path.join(folder, name))):
                    yield entry.path, name


def settings_templates(setup: Setup) -> Iterator[tuple[str, str]]:
    """Without those of prose."""
    return ((path, name) for path, name in templates(setup) if not name.endswith(".md"))


def product_of(stored: str, *, lacks_config: bool = True) -> str | None:
    """Where a home has no config.toml, a file such as `config.base.toml` is taken to be the source of one."""
    if chezmoi.is_generated(stored):
        name = chezmoi.generated_name(stored)
    elif template := re.fullmatch(_TEMPLATE, stored):
        name = template[1]
    else:
        return "config.toml" if lacks_config and re.fullmatch(_PART_OF_CONFIG, stored) else None
    return name if name.endswith(_READ_SUFFIXES) else None
