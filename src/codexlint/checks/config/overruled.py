"""Settings that load, and that an administrator overrules."""

from collections.abc import Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import refusal, related
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.features import switch
from codexlint.codex.config.origins import overrider
from codexlint.codex.config.posture import (
    Setting,
    allowed_settings,
    posture,
    selected_sandbox,
    setting,
    within_requirements,
    written_sandbox,
)
from codexlint.codex.config.requirements import LIMITED_KEYS, limit, required_denials, requirements
from codexlint.codex.config.servers import mcp_servers
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code, dotted, one_of

_ASK = "delete it, or ask your administrator"
# Where the requirements set one of these, it replaces the user's.
_PINNED_KEYS = (
    *("allow_login_shell", "chatgpt_base_url", "check_for_update_on_startup", "cli_auth_credentials_store"),
    *("log_dir", "model_catalog_json", "model_provider", "sqlite_home"),
)


@check("overruled-setting", "warning")
def overruled_setting(setup: Setup) -> Iterator[Finding]:
    for key in LIMITED_KEYS:
        if key != "sandbox_mode" and (wanted := setting(setup.config.get(key))):
            yield from _beyond_limit(key, wanted, setup)
    if sandbox := written_sandbox(setup):
        yield from _sandbox_overruled(sandbox, setup)
    for name, node in setup.config.table_at("features").items():
        own, pin = switch(node), switch(requirements(setup).root.get("features", name))
        if own and pin and own.value != pin.value:
            yield _overruled(node, f"the requirements pin the feature {code(name)}", pin)
    if requirements(setup).root.table:
        yield from _under_requirements(setup)
    for file in config_files(setup):
        yield from _under_managed_config(file, setup)


def _under_requirements(setup: Setup) -> Iterator[Finding]:
    required = requirements(setup).root
    for key in _PINNED_KEYS:
        if (own := setup.config.get(key)) and (pin := required.get(key)) and own.plain() != pin.plain():
            yield _overruled(own, f"the requirements set `{key}`", pin)
    for server in mcp_servers(setup):
        if server.disabled_by == "requirements":
            message = f"the requirements do not allow the MCP server {code(server.name)}, so Codex turns it off"
            allowed = related(server.disabled_at, "what is allowed")
            yield Finding(server.settings.place, "warning", "dropped", message, _ASK, related=allowed)
    method, methods = setup.config.get("forced_login_method"), required.get("allowed_login_methods")
    if method and methods and methods.array and method.value not in methods.plain():
        finding = refusal("config", method.span, "the requirements do not allow this way to sign in", _ASK)
        yield finding._replace(related=related(methods, "the limit"), schema_dependent=True)


def _sandbox_overruled(wanted: Setting, setup: Setup) -> Iterator[Finding]:
    profiles, denials = requirements(setup).root.get("allowed_permission_profiles"), required_denials(setup)
    selected = selected_sandbox(setup) or wanted
    if profiles and wanted.node and selected.node is not wanted.node:
        is_profile = wanted.node is setup.config.get("default_permissions")
        if is_profile or wanted.value != selected.value:
            reason = (
                "the requirements do not allow this profile"
                if is_profile
                else "the requirements list permission profiles"
            )
            yield _overruled(wanted.node, reason, profiles)
    elif denials and wanted.node and wanted.value == "danger-full-access":
        problem = "the requirements deny reading some paths, which rules out full access"
        yield _replaced(wanted.node, wanted, problem, setup)._replace(
            help="use `workspace-write`", related=related(denials[0], "the limit")
        )
    else:
        yield from _beyond_limit("sandbox_mode", wanted, setup)


def _under_managed_config(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    managed = setup.layer("managed")
    for path, winner in managed.settings.walk() if managed else ():
        own = file.root.get(*path)
        if own and overrider(file, path, setup) is winner and own.plain() != winner.plain():
            yield _overruled(own, f"the managed config overrides {code(dotted(path))}", winner)


def _overruled(node: Node, reason: str, winner: Node) -> Finding:
    message = f"{reason}, so this has no effect"
    return Finding(node.place, "warning", "ignored", message, _ASK, related=related(winner, "the value in force"))


def _beyond_limit(key: str, wanted: Setting, setup: Setup) -> Iterator[Finding]:
    if wanted.node is None or wanted.value == "disabled" or within_requirements(setup, key, wanted) is wanted:
        return
    allowed = [allowed.value for allowed in allowed_settings(setup, key)]
    problem = f"the requirements do not allow {'this ' * (wanted.value in allowed)}{code(wanted.value)}"
    finding = _replaced(wanted.node, wanted, problem, setup)
    yield finding._replace(help=f"use {one_of(allowed)}", related=related(limit(setup, key), "the limit"))


def _replaced(node: Node, wanted: Setting, problem: str, setup: Setup) -> Finding:
    if wanted.value == "danger-full-access" and posture(setup).approval.value == "never":
        return refusal("config", node.span, f"{problem}, and approvals are off")._replace(schema_dependent=True)
    return Finding(node.span, "warning", "ignored", f"{problem}, so Codex replaces it")
