"""Hooks that Codex skips because they are not trusted, and trusted hooks whose scripts have changed."""

import os
from collections.abc import Iterator

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.analysis.hook_drift import Cause, distrusted_hooks
from codexlint.analysis.pins import read_pins, script_hash
from codexlint.checks.support.findings import related, severity_of_loss
from codexlint.codex.config.features import flag
from codexlint.codex.hooks.declared import Hook, declared_hooks
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.hooks.trust import key_prefix, saved_states
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import at_node
from codexlint.registry import check
from codexlint.syntax.source import ParseError
from codexlint.wording import code, short_path

_EXEC_SKIPS = "`codex exec` skips it silently, and exits 0"
_SHIFTING = "trust goes by file and position, so adding, removing or reordering hooks shifts it"
_TRUST_IT = "start Codex, open `/hooks`, review the hook and trust it"
_PIN_IT = "read the script, then run `codexlint pin`"
_DRIFTS: dict[Cause, tuple[str, str]] = {
    "moved": ("this hook was trusted, and has moved since", "trusted under this key"),
    "edited": ("this hook was edited after it was trusted", "the hash that was trusted"),
    "plugin-edited": ("this hook's plugin changed after it was trusted", "trusted here"),
    "bad-hash": ("the hash saved for this hook is malformed", "not `sha256:` and 64 lower-case hex digits"),
}


@check("hook-hash-drift", "error", security=8.0)
def hook_hash_drift(setup: Setup) -> Iterator[Finding]:
    for listed, cause, evidence in distrusted_hooks(setup):
        if cause in _DRIFTS:
            problem, label = _DRIFTS[cause]
            yield Finding(
                listed.hook.place,
                _severity(listed.hook, setup),
                "dropped",
                f"{problem}, so Codex no longer runs it",
                f"{_TRUST_IT} again",
                notes=(_SHIFTING, _EXEC_SKIPS) if cause == "moved" else (_EXEC_SKIPS,),
                related=related(evidence, label),
            )


@check("hook-untrusted", "warning", security=7.0)
def hook_untrusted(setup: Setup) -> Iterator[Finding]:
    for hook in (found.listed.hook for found in distrusted_hooks(setup) if found.cause == "new"):
        message = "this hook was never trusted, so Codex does not run it"
        severity = "note" if hook.source.plugin else _severity(hook, setup)
        yield Finding(hook.place, severity, "dropped", message, _TRUST_IT, (_EXEC_SKIPS,))


def _severity(hook: Hook, setup: Setup) -> Severity:
    """A hook gets trusted in an interactive session, so an error here would keep a wrapper from ever starting one."""
    return "warning" if setup.invocation.arguments.is_interactive else severity_of_loss(hook.event)


@check("stale-hook-state", "note", has_fix=True)
def stale_hook_state(setup: Setup) -> Iterator[Finding]:
    sources = hook_sources(setup)
    if not setup.is_live or not flag(setup, "hooks").is_on or any(source.is_refused for source in sources):
        return
    declared = {hook.key: hook for hook in declared_hooks(setup)}
    explained = {found.evidence for found in distrusted_hooks(setup)}
    # A key for any other file may well belong to another project.
    in_sight = {os.path.join(setup.invocation.codex_home or "", "hooks.json"), *(source.prefix for source in sources)}
    for key, state in saved_states(setup).items():
        hook, content = declared.get(key), state.get("trusted_content_hash")
        if hook is None and key_prefix(key) in in_sight and state not in explained:
            message = "no hook has this key, so this entry does nothing"
            yield Finding(state.place, "note", "advice", message, "delete it", fix=at_node.remove(state))
        elif hook and content and not hook.source.plugin:
            message = "only a plugin's content is hashed, so this does not protect the script"
            yield Finding(content.place, "note", "ignored", message, "run `codexlint pin` instead")


@check("hook-script-drift", "error", security=8.0)
def hook_script_drift(setup: Setup) -> Iterator[Finding]:
    try:
        pins = read_pins(setup)
    except ParseError as error:
        message = f"the lock file cannot be used, so no hook script is verified: {error.message}"
        yield Finding(error.span, "error", "risk", message, "upgrade codexlint, or delete it and run `codexlint pin`")
        return
    notes = ("Codex hashes only the declaration, and hooks run outside the sandbox",)
    for path, hook in _scripts_to_verify(pins, setup).items():
        name = code(short_path(path, setup))
        if path not in pins:
            message = f"here this hook runs {name}, which was never pinned"
            yield Finding(hook.place, "warning", "risk", message, _PIN_IT, notes)
        elif script_hash(path, setup.disk) != pins[path]:
            message = f"{name} changed after it was pinned, which Codex does not notice"
            yield Finding(hook.place, "error", "risk", message, _PIN_IT, notes)


def _scripts_to_verify(pins: dict[str, str], setup: Setup) -> dict[str, Hook]:
    """Pinned scripts, and those that can take a pinned one's place. Each comes with the first hook that runs it."""
    scripts: dict[str, Hook] = {}
    if not pins:
        return scripts
    for resolved in resolved_commands(setup).values():
        hook = resolved.hook
        codex_verifies = hook.source.plugin and setup.release.has("plugin_content_hash")
        if setup.in_scope(hook.place.path) and not codex_verifies:
            is_pinned = any(path in pins for path in resolved.scripts)
            for path in resolved.scripts if is_pinned else resolved.borrowed:
                scripts.setdefault(path, hook)
    return scripts
