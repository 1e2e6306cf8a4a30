"""Settings in an agent's file that never reach the agent."""

from collections.abc import Iterator

from codexlint.checks.support.files import settings_files
from codexlint.checks.support.findings import related
from codexlint.codex.agents import AGENT_FEATURES, SANDBOX_KEYS, ignored_settings
from codexlint.codex.config.config_file import ConfigFile, refuses
from codexlint.codex.config.features import flag
from codexlint.codex.config.posture import BUILT_IN_PROFILES, SANDBOX_MODES, Setting, posture, sandbox_of, setting
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, dotted, listing, written

_TO_RESTRICT = (
    "delete it, and start such work with `codex -s read-only` or deny its writes in a PreToolUse hook; "
    "`shell_tool = false` under `[features]` at least takes its shell away"
)
_FOR_THE_SESSION = "delete it, or set it in config.toml for the whole session"
_WIDER_SANDBOX = "Codex applies no sandbox from an agent file, so these agents can do more than their files say"
_LOST_SETTINGS: dict[Severity, str] = {
    "error": "Codex takes no hooks from an agent file, so these guards never run",
    "warning": "Codex does not take these settings from an agent file, so the agents get the parent's",
    "note": "Codex does not take these settings from an agent file, but they only repeat the parent's or the default",
}
_INSTEAD = {
    "features": f"an agent file can only turn off {listing(f'`{name}`' for name in AGENT_FEATURES)}",
    "skills": "an agent file can only turn skills off, by `name` or by the `path` of a SKILL.md",
    "instructions": "put the text in `developer_instructions`",
    "model_instructions_file": "put the file's text in `developer_instructions`",
}


@check("agent-sandbox-ignored", "error", security=7.5, has_fix=True)
def agent_sandbox_ignored(setup: Setup) -> Iterator[Finding]:
    parent = posture(setup)
    approvals = {"approval_policy": parent.approval, "approvals_reviewer": parent.reviewer}
    for file in _agent_files(setup):
        valid = _valid_settings(file)
        yield from (_approval(file, key, approvals[key], setup) for key in approvals if key in valid)
        sandbox = {key: valid[key] for key in SANDBOX_KEYS if key in valid and key not in approvals}
        findings = list(_sandbox(file.root.with_members(sandbox), setup))
        # However many keys describe the sandbox, it is lost once.
        for finding in ([finding for finding in findings if finding.severity != "note"] or findings)[:1]:
            yield _with_sandbox_fixes(finding, file, list(sandbox), setup)


@check("agent-key-ignored", "warning", has_fix=True)
def agent_key_ignored(setup: Setup) -> Iterator[Finding]:
    for file in _agent_files(setup):
        valid = _valid_settings(file)
        for path, node in ignored_settings(file, setup.release):
            if path[0] in valid:
                message = f"{code(dotted(path))} never reaches the agent: Codex does not take it from an agent file"
                severity, advice = _loss(path, node, setup), _INSTEAD.get(str(path[0]), _FOR_THE_SESSION)
                cause = _LOST_SETTINGS[severity] if path[0] not in _INSTEAD else ""
                yield Finding(node.place, severity, "ignored", message, advice, fix=_key_fix(file, path), cause=cause)


def _key_fix(file: ConfigFile, path: KeyPath) -> Fix | None:
    if path[0] in ("instructions", "model_instructions_file"):
        return None  # the text is wanted, and has to be merged by hand
    if path[:2] == ("skills", "config") and path[-1] == "path":
        folder = str(file.root.value_at(*path)).rstrip("/\\")
        return builders.set_value(file, path, f"{folder}/SKILL.md")
    still_holds = f"this agent gets the parent's {code(dotted(path[:2] if path[0] == 'features' else path[:1]))}"
    return builders.remove(file, path[:3] if path[:2] == ("skills", "config") else path, still_holds=still_holds)


def _with_sandbox_fixes(finding: Finding, file: ConfigFile, keys: list[str], setup: Setup) -> Finding:
    wanted = sandbox_of(file.root, file.root)
    is_read_only = finding.severity == "error" and wanted is not None and wanted.value == "read-only"
    still_holds = "this agent can still write" if is_read_only else "this agent has the parent's sandbox"
    removals = (builders.remove(file, (key,)) for key in keys)
    fix = builders.combine(f"Delete {listing(map(code, keys))}", *removals, still_holds=still_holds)
    if not (is_read_only and setup.scope.offers_choices and setup.release.has("agent_allow_list")):
        return finding._replace(fix=fix)
    no_shell = builders.combine(
        "Delete it, and take the agent's shell away",
        fix,
        builders.set_value(file, ("features", "shell_tool"), value=False),
        still_holds="this agent can still edit files with patches",
    )
    return finding._replace(fix=fix, other_fixes=(no_shell,) if no_shell else ())


def _agent_files(setup: Setup) -> Iterator[ConfigFile]:
    return (file for file in settings_files(setup) if file.role == "agent")


def _valid_settings(file: ConfigFile) -> dict[str, Node]:
    refused = {found.path[0] for found in file.mismatches if refuses(found)}
    return {key: node for key, node in file.root.table.items() if key not in refused}


def _loss(path: KeyPath, node: Node, setup: Setup) -> Severity:
    """Nothing is lost where the parent has the same value."""
    inherited = setup.config.get(*path)
    if inherited and inherited.plain() == node.plain():
        return "note"
    if path[0] == "features" and flag(setup, str(path[1])).is_on is node.value:
        return "note"
    return "error" if path == ("hooks",) and node.get("PreToolUse") else "warning"


def _not_applied(node: Node) -> str:
    return f"Codex does not apply {written(node.place)} from an agent file"


def _is_known(parent: Setting, setup: Setup) -> bool:
    """Codex's default counts only if every file that might set another value was read."""
    return parent.node is not None or (setup.invocation.codex_home is not None and setup.is_intact)


def _approval(file: ConfigFile, key: str, parent: Setting, setup: Setup) -> Finding:
    node = file.root.table[key]
    wanted = setting(node)
    gets = f"the parent's {code(parent.value)}" if _is_known(parent, setup) else "the parent's value"
    severity: Severity = "note" if wanted and wanted.value == parent.value else "warning"
    return Finding(
        node.entry or node.place,
        severity,
        "ignored",
        f"{_not_applied(node)}: this agent gets {gets}",
        _FOR_THE_SESSION,
        related=related(parent.node, f"the parent's `{key}`"),
        fix=builders.remove(file, (key,), still_holds=f"this agent gets the parent's `{key}`"),
        cause=_LOST_SETTINGS[severity],
    )


def _sandbox(settings: Node, setup: Setup) -> Iterator[Finding]:
    """The mode first, where the keys come to one, and then each other key."""
    profile = settings.get("default_permissions")
    name = str(profile.value) if profile else ""
    definer = next((root for root in (settings, setup.config) if root.get("permissions", name)), None)
    is_defined = profile is None or definer is not None or name in BUILT_IN_PROFILES
    wanted = sandbox_of(settings, definer or settings) if is_defined else None
    if wanted and wanted.node:
        yield _mode(wanted.node, wanted.value, setup)
    for key, node in settings.table.items():
        if key != "sandbox_mode" and node.string not in BUILT_IN_PROFILES:
            message = f"{_not_applied(node)}: this agent gets the parent's sandbox"
            severity = _loss((key,), node, setup)
            yield Finding(node.place, severity, "ignored", message, _FOR_THE_SESSION, cause=_LOST_SETTINGS[severity])


def _mode(node: Node, wanted: str, setup: Setup) -> Finding:
    parent = posture(setup).sandbox
    is_known = _is_known(parent, setup)
    severity, outcome = _outcome(wanted, parent.value, is_known=is_known)
    advice = _TO_RESTRICT if severity == "error" and wanted == "read-only" else _FOR_THE_SESSION
    is_default = is_known and parent == Setting("workspace-write")
    return Finding(
        node.entry or node.span,
        severity,
        "ignored",
        f"{_not_applied(node)}: {outcome}",
        advice,
        notes=("that is Codex's default in a trusted project",) if is_default else (),
        related=related(parent.node, "the parent's sandbox"),
        cause=_WIDER_SANDBOX if severity == "error" else _LOST_SETTINGS[severity],
    )


def _outcome(wanted: str, parent: str, *, is_known: bool) -> tuple[Severity, str]:
    gets = f"gets the parent's `{parent}`" if is_known else "gets the parent's sandbox"
    if wanted == parent:
        return "note", f"this agent {gets}, whatever the line says"
    if SANDBOX_MODES.index(wanted) > SANDBOX_MODES.index(parent):
        return "warning", f"this agent {gets}, not `{wanted}`"
    if wanted != "read-only":
        return "error", f"this agent {gets}, and runs without a sandbox"
    when = "" if is_known else " whenever the parent can"
    return "error", f"this read-only agent {gets}, and can write{when}"
