"""Settings that load, and are cancelled by an administrator or by another setting."""

from collections.abc import Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import refusal, related
from codexlint.codex.agents import roster
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.features import flag, switch
from codexlint.codex.config.merge import ALIASES
from codexlint.codex.config.origins import overrider
from codexlint.codex.config.posture import Setting, allowed_settings, posture, setting, written_sandbox
from codexlint.codex.config.requirements import LIMITED_KEYS, requirements
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.registry import check
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, dotted, one_of, written


@check("overruled-setting", "warning")
def overruled_setting(setup: Setup) -> Iterator[Finding]:
    for key in LIMITED_KEYS:
        wanted = written_sandbox(setup) if key == "sandbox_mode" else setting(setup.config.get(key))
        if wanted:
            yield from _beyond_limit(key, wanted, setup)
    for name, node in setup.config.table_at("features").items():
        own, pin = switch(node), switch(requirements(setup).root.get("features", name))
        if own and pin and own.value != pin.value:
            yield _overruled(node, f"the requirements pin the feature {code(name)}", pin)
    for file in config_files(setup):
        yield from _under_managed_config(file, setup)


@check("cancelled-setting", "warning", has_fix=True)
def cancelled_setting(setup: Setup) -> Iterator[Finding]:
    for file in config_files(setup):
        yield from _beaten_in_own_file(file, setup)
    yield from _unused_sandbox_table(setup)
    yield from _unused_agent_settings(setup)


def _under_managed_config(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    managed = setup.layer("managed")
    for path, winner in managed.settings.walk() if managed else ():
        own = file.root.get(*path)
        if own and overrider(file, path, setup) is winner and own.plain() != winner.plain():
            yield _overruled(own, f"the managed config overrides {code(dotted(path))}", winner)


def _overruled(node: Node, reason: str, winner: Node) -> Finding:
    message, advice = f"{reason}, so this has no effect", "delete it, or ask your administrator"
    return Finding(node.place, "warning", "ignored", message, advice, related=related(winner, "the value in force"))


def _beaten_in_own_file(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    rivals: list[tuple[KeyPath, str, str]] = [((), "sandbox_mode", "default_permissions")]
    rivals += [((table,), old, new) for (table, old), new in ALIASES.items()]
    for name in file.root.table_at("mcp_servers"):
        rivals.append((("mcp_servers", name), "startup_timeout_ms", "startup_timeout_sec"))
    explained = {defect.span for defect in roster(setup).defects} | {found.node.place for found in file.mismatches}
    for table, loser, winner in rivals:
        lost, won = file.root.get(*table, loser), file.root.get(*table, winner)
        if lost and won and explained.isdisjoint((lost.place, won.place)):
            fix = builders.remove(file, (*table, loser))
            yield _cancelled(lost, f"`{winner}` in the same file wins", won)._replace(fix=fix)


def _beyond_limit(key: str, wanted: Setting, setup: Setup) -> Iterator[Finding]:
    allowed = [limit.value for limit in allowed_settings(setup, key)]
    if not allowed or not wanted.node or wanted.value in (*allowed, "disabled"):
        return
    problem = f"the requirements do not allow {code(wanted.value)}"
    limit = related(requirements(setup).root.get(LIMITED_KEYS[key]), "the limit")
    if wanted.value == "danger-full-access" and posture(setup).approval.value == "never":
        finding = refusal("config", wanted.node.span, f"{problem}, and approvals are off")._replace(
            schema_dependent=True
        )
    else:
        finding = Finding(wanted.node.span, "warning", "ignored", f"{problem}, so Codex replaces it")
    yield finding._replace(help=f"use {one_of(allowed)}", related=limit)


def _unused_sandbox_table(setup: Setup) -> Iterator[Finding]:
    table, sandbox = setup.config.get("sandbox_workspace_write"), posture(setup).sandbox
    if table is None or not any(node.value for node in table.table.values()) or not setup.is_intact:
        return
    if sandbox.node is None and sandbox.value == "read-only":
        yield _cancelled(table, "this folder is not trusted, which makes the sandbox read-only", None, "note")
    if sandbox.node is None or sandbox.node.span.path != table.span.path:
        return  # across layers, one overriding the other is the point
    if sandbox.node is setup.config.get("default_permissions"):
        yield _cancelled(table, "`default_permissions` decides what the sandbox allows", sandbox.node)
    elif sandbox.value != "workspace-write":
        yield _cancelled(table, f"the sandbox mode is {code(sandbox.value)}", sandbox.node, "note")


def _unused_agent_settings(setup: Setup) -> Iterator[Finding]:
    second_version, enabled = flag(setup, "multi_agent_v2"), setup.config.get("agents", "enabled")
    if enabled and enabled.value is False and "enabled" in setup.release.table.root.keys["agents"].keys:
        if second_version.is_on:
            yield _cancelled(enabled, "the `multi_agent_v2` feature keeps sub-agents on", second_version.node)
        elif roster(setup).offered:
            message = "sub-agents are off, so the custom agents are never used"
            yield Finding(enabled.place, "note", "ignored", message, "delete this line to use them")
    depth = setup.config.get("agents", "max_depth")
    if depth and (cause := _why_depth_is_unlimited(setup)):
        yield _cancelled(depth, f"{cause} spawns agents without a depth limit", None, "note")._replace(effect="advice")


def _why_depth_is_unlimited(setup: Setup) -> str | None:
    if flag(setup, "multi_agent_v2").is_on:
        return "the `multi_agent_v2` feature"
    name = posture(setup).model.value
    model = setup.release.model(name)
    return code(name) if model and model.backend == "v2" and setup.invocation.codex_home else None


def _cancelled(node: Node, reason: str, cause: Node | None, severity: Severity = "warning") -> Finding:
    message = f"{reason}, so {written(node.place)} has no effect"
    advice = "keep one of the two" if cause else "delete it"
    return Finding(node.place, severity, "ignored", message, advice, related=related(cause, "the setting that wins"))
