"""Probes for hooks."""

import json

from scripts.releases.behaviours.registry import probe
from tests.real.driver import Codex

COMMAND_HOOK = {"type": "command", "command": "true"}


def _hooks_file(event: str, handler: dict[str, object]) -> str:
    return json.dumps({"hooks": {event: [{"hooks": [handler]}]}})


def _hook_hash(codex: Codex, event: str = "PreToolUse", **fields: object) -> str | None:
    """None if the hook does not load."""
    hooks = codex.hooks(codex.tree({"home/hooks.json": _hooks_file(event, {**COMMAND_HOOK, **fields})})).hooks
    return hooks[0]["currentHash"] if hooks else None


@probe
def hook_async(codex: Codex) -> bool:
    return _hook_hash(codex, "PreToolUse", **{"async": True}) is not None


@probe
def hook_on_failure(codex: Codex) -> bool:
    return _hook_hash(codex, onFailure="block") != _hook_hash(codex)


@probe
def hook_context_limit(codex: Codex) -> bool:
    return _hook_hash(codex, additionalContextLimit=100) != _hook_hash(codex)


@probe
def hook_mcp_tool(codex: Codex) -> bool:
    return _hook_hash(codex, type="mcp_tool", server="a", tool="b") is not None


@probe
def hook_mcp_tool_context_limit(codex: Codex) -> bool:
    plain = _hook_hash(codex, type="mcp_tool", server="a", tool="b")
    return _hook_hash(codex, type="mcp_tool", server="a", tool="b", additionalContextLimit=100) != plain


@probe
def hook_negative_zero_refused(codex: Codex) -> bool:
    text = _hooks_file("PreToolUse", {**COMMAND_HOOK, "timeout": 0}).replace(": 0", ": -0")
    return not codex.hooks(codex.tree({"home/hooks.json": text})).hooks


@probe
def hook_session_end(codex: Codex) -> bool:
    return _hook_hash(codex, "SessionEnd") is not None


@probe
def hook_interrupt(codex: Codex) -> bool:
    return _hook_hash(codex, "Interrupt") is not None


@probe
def hook_model_request(codex: Codex) -> bool:
    return _hook_hash(codex, "PreModelRequest") is not None


@probe
def plugin_content_hash(codex: Codex) -> bool:
    plugin = "home/plugins/cache/market/demo/local"
    files = {
        "home/config.toml": 'plugins."demo@market".enabled = true',
        f"{plugin}/.codex-plugin/plugin.json": '{"name": "demo"}',
        f"{plugin}/hooks/hooks.json": _hooks_file("PreToolUse", {**COMMAND_HOOK}),
    }
    (hook,) = codex.hooks(codex.tree(files)).hooks
    return "/" in hook["currentHash"]
