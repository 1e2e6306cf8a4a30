"""The hashes by which Codex knows a hook that was trusted."""

import json
import re
from collections.abc import Iterable

from codexlint.codex.config.schema import choice
from codexlint.codex.hooks.events import Event
from codexlint.codex.hooks.schemas import has_field
from codexlint.codex.platform import Platform
from codexlint.codex.release import Release
from codexlint.syntax.tree import Node

DEFAULT_TIMEOUT = 600
BRIEF_TIMEOUT = 3
MAX_MCP_CONTEXT = 10_000
_DEFAULT_CONTEXT = 2500


def sha256(chunks: Iterable[bytes]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return f"sha256:{digest.hexdigest()}"


def declaration_hash(event: Event, matcher: str | None, handler: Node, release: Release) -> str:
    """One hash for each handler, over its declaration with the defaults filled in. The script is no part of it."""
    identity = {"event_name": event.key, "hooks": [_normalised(event, handler, release)]}
    if matcher is not None:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return sha256([text.encode(errors="replace")])


def command_node(handler: Node, platform: Platform) -> Node | None:
    names = ("commandWindows", "command_windows", "command") if platform is Platform.WINDOWS else ("command",)
    return next((node for name in names if (node := handler.get(name)) and node.string is not None), None)


def timeout(event: Event, handler: Node) -> int:
    written = handler.value_at("timeout")
    if type(written) is not int:
        return 1 if event.is_brief else DEFAULT_TIMEOUT
    return min(max(written, 1), BRIEF_TIMEOUT) if event.is_brief else max(written, 1)


def context_limit(event: Event, handler: Node, release: Release) -> int | None:
    limit = handler.value_at("additionalContextLimit")
    if type(limit) is not int or not event.takes_context or not has_field(handler, "additionalContextLimit", release):
        return None
    is_capped = handler.value_at("type") == "mcp_tool" and not 0 < limit <= MAX_MCP_CONTEXT
    return MAX_MCP_CONTEXT if is_capped else limit


def _normalised(event: Event, handler: Node, release: Release) -> dict[str, object]:
    fields = {"type": handler.value_at("type"), "timeout": timeout(event, handler)}
    if fields["type"] == "command":
        command = command_node(handler, release.platform)
        fields |= {"command": command and command.value, "async": handler.value_at("async") is True}
    else:
        arguments = _tool_input(handler.get("input") or handler.with_members({}))
        fields |= {"server": handler.value_at("server"), "tool": handler.value_at("tool"), "input": arguments}
    limit = context_limit(event, handler, release)
    fields |= {
        "statusMessage": handler.value_at("statusMessage"),
        "onFailure": choice(handler.get("onFailure")) if release.has("hook_on_failure") else None,
        "additionalContextLimit": None if limit == _DEFAULT_CONTEXT else limit,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _tool_input(node: Node) -> object:
    """Numbers are hashed as one-key objects that hold their text."""
    if node.type == "table":
        members = [*node.table.items(), *(node.repeats or ())]
        return {name: _tool_input(member) for name, member in members}
    if node.type == "array":
        return [_tool_input(item) for item in node.array]
    if node.type in ("integer", "float"):
        return {"$serde_json::private::Number": _number_text(node)}
    return node.value


def _number_text(node: Node) -> str:
    if node.span.path.endswith(".json"):  # as spelt, but for the exponent's case and sign
        return re.sub(r"e(?=\d)", "e+", node.span.text.lower())
    mantissa, _, exponent = repr(node.value).partition("e")
    if exponent == "-05":  # Rust writes plain digits one power of ten further down than Python does
        return re.sub(r"^(-?)(\d)\.?", r"\g<1>0.0000\2", mantissa)
    return repr(node.value).replace("e-0", "e-")
