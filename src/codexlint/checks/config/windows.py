"""Settings that Codex needs only on Windows."""

from collections.abc import Iterator

from codexlint.codex.config.layers import Layer
from codexlint.codex.config.posture import lacks_windows_sandbox, posture, selected_sandbox
from codexlint.codex.platform import Platform
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check

_ADVICE = 'set `sandbox` under `[windows]` in your Codex home: "unelevated", or "elevated" if you are an administrator'


@check("windows-sandbox-unset", "warning", has_fix=True)
def windows_sandbox_unset(setup: Setup) -> Iterator[Finding]:
    if setup.release.platform is not Platform.WINDOWS or not setup.is_intact or not posture(setup).is_sandboxed:
        return
    fate = "asks about" if posture(setup).asks("sandbox_approval") else "refuses"
    cost = f"{fate} every command that no rule allows"
    asked, home = selected_sandbox(setup), setup.layer("home")
    wanted = asked.node if asked and asked.value == "workspace-write" else None
    if home is None and wanted and not setup.config.get("windows", "sandbox"):
        message = f"on Windows, unless the user's own config sets `windows.sandbox`, Codex {cost}"
        yield Finding(wanted.span, "note", "advice", message, _ADVICE)
    if home is None or not lacks_windows_sandbox(setup):
        return
    is_read_only = posture(setup).sandbox.value == "read-only"
    message = f"`windows.sandbox` is not set, so Codex {'is read-only and ' * is_read_only}{cost}"
    if wanted:
        finding = Finding(wanted.span, "warning", "ignored", message, _ADVICE)
    else:
        finding = Finding(home.document.source.span(), "note", "advice", message, _ADVICE)
    fixes = _fixes(home, setup) if setup.in_scope(home.path) else []
    yield finding._replace(fix=next(iter(fixes), None), other_fixes=tuple(fixes[1:]))


def _fixes(home: Layer, setup: Setup) -> list[Fix]:
    """The sandbox that needs no administrator comes first."""
    if not setup.disk.exists(home.path):
        return []
    fixes = (builders.set_value(home, ("windows", "sandbox"), kind) for kind in ("unelevated", "elevated"))
    return [fix for fix in fixes if fix]
