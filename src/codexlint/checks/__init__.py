"""The checks, one package for each topic. Importing a package registers its checks."""

from collections.abc import Collection
from importlib import import_module

from codexlint.registry import CHECKS, Check

TOPICS = ("agents", "config", "hooks", "plugins", "project", "rules")


def checks_of(topics: Collection[str]) -> list[Check]:
    packages = tuple(import_module(f"{__name__}.{topic}").__name__ for topic in sorted(topics))
    return [check for check in CHECKS.values() if check.module.startswith(packages)]


def all_checks() -> dict[str, Check]:
    """Every check by its id. A run loads only those for the kinds of file that it meets: see `engine.topics`."""
    checks_of(TOPICS)
    return CHECKS


def is_check(check_id: str) -> bool:
    return check_id in CHECKS or check_id in all_checks()
