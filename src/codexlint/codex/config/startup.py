"""What Codex refuses when it builds a session from the merged layers. Agent files never get there."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from codexlint.codex.config.constraints import Violation, blank, needs
from codexlint.codex.config.features import switch
from codexlint.codex.config.merge import merge_all
from codexlint.codex.config.schema import choice, known_part, mismatches, schema_at
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import Node

_POSITIVE = (1, math.inf)
_WAIT_DEFAULTS = {"min_wait_timeout_ms": 10_000, "default_wait_timeout_ms": 30_000, "max_wait_timeout_ms": 3_600_000}
_RESERVED_NAMESPACES = r"mcp|mcp__.*|functions"


def startup_violations(setup: Setup) -> Iterator[Violation]:
    release = setup.release
    config = known_part(setup.config, release.table.root, only=("agents", "features", "tui"))
    yield from _identity_provider(setup)
    yield from _out_of_range(config, release)
    yield from _retired(config, release)
    yield from _interface(config)
    if multi_agent := config.get("features", "multi_agent_v2"):
        yield from _wait_order(multi_agent, release)
        yield from _tool_namespace(multi_agent)
    if budget := _table_if_on(config, "token_budget"):
        yield from blank("value", budget, "reminder_message_template")
        yield from needs("value", budget, "auto_compact_fallback_prompt", "auto_compact_fallback_buffer_tokens")
    if guardian := config.get("features", "guardianv2"):
        yield from needs("value", guardian, "sync_elastic_budgeting", "sync_elastic_sections")
    if budget := _table_if_on(config, "rollout_budget"):
        yield from _rollout_budget(budget)


def _identity_provider(setup: Setup) -> Iterator[Violation]:
    """Codex takes it from outside the project only."""
    path = ("mcp_enterprise_managed_auth", "idp")
    schema = schema_at(setup.release.table.root, path)
    tables = [table for layer in setup.layers if layer.kind != "project" and (table := layer.settings.get(*path))]
    if schema and tables:
        identity = known_part(merge_all(tables, setup.release), schema)
        yield from blank("value", identity, "client_secret")
        yield from needs("value", identity, "token_endpoint_auth_method", "client_secret")


def _table_if_on(config: Node, feature: str) -> Node | None:
    node = config.get("features", feature)
    state = switch(node)
    return node if state and state.value else None


def _ranges(config: Node, release: Release) -> dict[tuple[str, ...], tuple[float, float]]:
    positive: list[tuple[str, ...]] = []
    if not config.get("agents", "max_concurrent_threads_per_session"):
        positive.append(("agents", "max_threads"))
    if release.has("max_depth_must_be_positive"):
        positive.append(("agents", "max_depth"))
    if release.has("job_runtime_must_be_positive"):
        positive.append(("agents", "job_max_runtime_seconds"))
    if _table_if_on(config, "token_budget"):
        keys = ("reminder_threshold_tokens", "auto_compact_fallback_buffer_tokens")
        positive += [("features", "token_budget", key) for key in keys]
    if _table_if_on(config, "rollout_budget"):
        positive.append(("features", "rollout_budget", "limit_tokens"))
    ranges = {tuple(key.split(".")): (least, most) for key, (least, most) in release.values("number_ranges").items()}
    return ranges | dict.fromkeys(positive, _POSITIVE)


def _out_of_range(config: Node, release: Release) -> Iterator[Violation]:
    for path, (least, most) in _ranges(config, release).items():
        node = config.get(*path)
        if node is None or node.type not in ("integer", "float") or least <= node.value <= most:
            continue
        schema = schema_at(release.table.root, path)
        if schema and not any(mismatches(node, schema)):
            bounds = f"at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
            yield Violation("value", node.span, f"`{path[-1]}` is out of range", f"it must be {bounds}")


def _retired(config: Node, release: Release) -> Iterator[Violation]:
    if endpoint := config.get("experimental_thread_store_endpoint"):
        yield Violation("value", endpoint.place, "this setting is no longer supported", "delete it")
    policy = config.get("approval_policy")
    if policy and choice(policy) == "untrusted" and release.has("untrusted_policy_refused"):
        advice = 'use `on-request`; a project with `trust_level = "untrusted"` still gets the old behaviour'
        yield Violation("value", policy.span, "the `untrusted` approval policy is no longer supported", advice)


def _interface(config: Node) -> Iterator[Violation]:
    speed = config.get("tui", "mouse_scroll_speed")
    if speed and speed.type in ("integer", "float") and not 0 < speed.value < math.inf:
        yield Violation("value", speed.span, "`mouse_scroll_speed` is out of range", "it must be more than 0")
    for slot, preset in config.table_at("tui", "presets").items():
        if not re.fullmatch("[0-9]", slot):
            yield Violation("value", preset.place, "a preset's name must be one digit", "name it from `0` to `9`")
        yield from blank("value", preset, "input")


def _wait_order(feature: Node, release: Release) -> Iterator[Violation]:
    written = {key: node for key in _WAIT_DEFAULTS if (node := feature.get(key)) and node.type == "integer"}
    values = _WAIT_DEFAULTS | {key: node.value for key, node in written.items()}
    least, most = release.values("number_ranges")["features.multi_agent_v2.max_wait_timeout_ms"]
    if not all(least <= value <= most for value in values.values()):
        return
    for lower, upper in pairwise(values):
        if values[lower] > values[upper]:
            problem = f"`{lower}` ({values[lower]:,}) is more than `{upper}` ({values[upper]:,})"
            yield Violation("value", (written.get(lower) or written[upper]).span, problem, "set both, in that order")


def _tool_namespace(feature: Node) -> Iterator[Violation]:
    node = feature.get("tool_namespace")
    if node is None or node.string is None:
        return
    if not re.fullmatch(r"[A-Za-z0-9_-]+", node.string):
        yield Violation("value", node.span, "this is not a valid namespace", "use only letters, digits, `_` and `-`")
    elif re.fullmatch(_RESERVED_NAMESPACES, node.string):
        yield Violation("value", node.span, "this namespace is reserved", "choose another")


def _rollout_budget(budget: Node) -> Iterator[Violation]:
    limit = "limit_budget" if budget.get("limit_budget") else "limit_tokens"
    if missing := [f"`{key}`" for key in (limit, "reminder_at_remaining_tokens") if not budget.get(key)]:
        problem = f"`rollout_budget` is on without {' and '.join(missing)}"
        yield Violation("value", budget.place, problem, "complete its table, or turn it off", is_absence=True)
