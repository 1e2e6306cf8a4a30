"""The checks, one package for each topic. Importing a package registers its checks."""

from importlib import import_module

from codexlint.checks import agents, config, hooks, plugins, project, rules  # noqa: F401
from codexlint.registry import CHECKS, Check

TOPICS = ("agents", "config", "hooks", "plugins", "project", "rules")


def all_checks() -> dict[str, Check]:
    """Every check by its id. A run loads only those for the kinds of file that it meets: see `engine.topics`."""
    for topic in TOPICS:
        import_module(f"{__name__}.{topic}")
    return CHECKS
