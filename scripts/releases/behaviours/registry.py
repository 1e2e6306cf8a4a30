"""The list of probes, and what behaviours.toml says."""

import tomllib
from collections.abc import Callable
from typing import Any

from scripts.releases.storage import RELEASES, minor
from tests.real.driver import Codex

Probe = Callable[[Codex], bool]

PROBES: dict[str, Probe] = {}

GIT_HEAD = {"project/.git/HEAD": "ref: refs/heads/main\n"}
MARK = "a-mark-to-look-for"


def behaviours() -> dict[str, Any]:
    return tomllib.loads((RELEASES / "behaviours.toml").read_text(encoding="utf-8"))


def recorded(version: str) -> dict[str, bool]:
    """What behaviours.toml says of a release on Linux. Other platforms' behaviours have no probe here."""
    return {
        name: minor(bounds.get("since", version)) <= minor(version) <= minor(bounds.get("until", version))
        for name, bounds in behaviours().items()
        if "linux" in bounds.get("platforms", ["linux"])
    }


def probe(function: Probe) -> Probe:
    PROBES[function.__name__] = function
    return function
