"""The files whose keys and values are checked."""

from collections.abc import Iterator

from codexlint.codex.agents import agent_files
from codexlint.codex.config.config_file import ConfigFile, config_file
from codexlint.codex.config.environments import environments_file, worktree_files
from codexlint.codex.config.requirements import requirements_file
from codexlint.codex.hooks.sources import all_hook_sources
from codexlint.codex.setup import Setup, derived


@derived
def checked_files(setup: Setup) -> list[ConfigFile]:
    files = [
        *(config_file(layer.document, layer.settings, setup.release) for layer in setup.layers),
        *agent_files(setup),
        *(source.file for source in all_hook_sources(setup) if source.file.role == "hooks"),
        requirements_file(setup),
        *filter(None, [environments_file(setup)]),
        *worktree_files(setup),
    ]
    return [file for file in files if (file.root.value != {} or file.document.errors) and setup.in_scope(file.path)]


def settings_files(setup: Setup) -> Iterator[ConfigFile]:
    """Those that hold settings: config and agent files."""
    return (file for file in checked_files(setup) if file.role in ("config", "agent"))


def config_files(setup: Setup) -> Iterator[ConfigFile]:
    return (file for file in checked_files(setup) if file.role == "config")
