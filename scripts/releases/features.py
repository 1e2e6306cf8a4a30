"""The names that `[features]` takes."""

import re
from typing import Any

from scripts.releases.positions import to_toml
from tests.real.driver import Codex

Features = dict[str, dict[str, Any]]


def features(codex: Codex, candidates: set[str], tables: set[str]) -> tuple[Features, list[str]]:
    """The features, and any gap among them. `tables` are the names that take more than a boolean."""
    listing = codex.run(codex.tree(), "features", "list").stdout
    found: Features = {
        name: {"stage": stage, "default": default == "true"}
        for name, stage, default in re.findall(r"(?m)^(\S+) +(.*?) +(true|false)$", listing)
    }
    # Aliases are not listed, but each gets a deprecation notice when it is set.
    tried = (candidates | set(found)) - tables
    config = to_toml({"features": dict.fromkeys(sorted(tried), False)})
    warnings = "\n".join(codex.warnings(codex.tree({"home/config.toml": config})))
    for name in re.findall(r"(?m)^`\[features\]\.(\w+)` is deprecated", warnings):
        found.setdefault(name, {"stage": "alias"})
    ignored = re.search(r"ignoring (\d+) unrecognized", warnings)
    unnamed = len(tried - set(found)) - int(ignored[1]) if ignored else 0
    return dict(sorted(found.items())), [f"features: Codex knows {unnamed} more names"] if unnamed else []
