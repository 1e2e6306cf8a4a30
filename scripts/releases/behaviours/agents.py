"""Probes for agents."""

import json

from scripts.releases.behaviours.registry import MARK, probe
from scripts.releases.models import default_model
from tests.real.driver import Codex

AGENT = 'name = "worker2"\ndescription = "d"\ndeveloper_instructions = "i"\n'


def _child_request(codex: Codex, settings: str, *, symlink: bool = False) -> dict[str, object] | None:
    """The first request of an agent that has these settings, or None if it cannot be spawned."""
    model = default_model(codex)
    files = {
        "home/config.toml": f'model = "{model}"\nfeatures.multi_agent_v2.hide_spawn_agent_metadata = false',
        "out/a.toml" if symlink else "home/agents/a.toml": AGENT + settings,
    }
    tree = codex.tree(files, {"home/agents/a.toml": "{ROOT}/out/a.toml"} if symlink else {})
    arguments = {"agent_type": "worker2", "task_name": "task", "message": "go", "fork_turns": "none"}
    return next(iter(codex.turn(tree, [("spawn_agent", arguments)]).child_requests), None)


def _reaches_child(codex: Codex, settings: str, sign: str) -> bool:
    request = _child_request(codex, settings)
    if request is None:
        raise RuntimeError("the agent could not be spawned")
    return sign in json.dumps(request)


@probe
def agent_allow_list(codex: Codex) -> bool:
    instructions = codex.tree({"out/a.md": MARK}) / "out/a.md"
    return not _reaches_child(codex, f'model_instructions_file = "{instructions}"', MARK)


@probe
def agent_symlink_refused(codex: Codex) -> bool:
    return _child_request(codex, "", symlink=True) is None


@probe
def agent_service_tier(codex: Codex) -> bool:
    return _reaches_child(codex, 'service_tier = "priority"', '"service_tier": "priority"')


@probe
def agent_effort_checked(codex: Codex) -> bool:
    return _child_request(codex, 'model_reasoning_effort = "minimal"') is None
