"""One probe for each entry of behaviours.toml, named after it: does this binary behave that way?"""

from scripts.releases.behaviours import agents, config, hooks, instructions, plugins, rules, sandbox  # noqa: F401
from scripts.releases.behaviours.registry import PROBES, recorded

__all__ = ["PROBES", "recorded"]
