"""Plugins that the config enables and Codex does not load."""

from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.plugins.installed import Request, requested_plugins
from codexlint.codex.plugins.marketplace import OPENAI_MARKETPLACES
from codexlint.codex.plugins.shipped import self_installed_plugins
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.wording import code, short_path


@check("plugin-not-loaded", "warning")
def plugin_not_loaded(setup: Setup) -> Iterator[Finding]:
    for request in requested_plugins(setup):
        if reason := _reason(request, setup):
            problem, advice = reason
            message = f"{problem}, so Codex silently loads nothing for it"
            requirement = related(request.restriction, "required here")
            yield Finding(
                request.entry.place, "warning", "ignored", message, advice, related=requirement, cause=message
            )


def _reason(request: Request, setup: Setup) -> tuple[str, str] | None:
    if not request.is_valid_id:
        return "this is not a plugin's id", "write `NAME@MARKETPLACE`, as `codex plugin list` shows it"
    if request.restriction and setup.invocation.codex_home:
        return "the requirements do not allow this plugin's marketplace", "ask your administrator, or delete this table"
    install = f"run {code(f'codex plugin add {request.id}')}, or delete this table"
    if request.folder and not request.manifest:
        return f"{code(short_path(request.folder, setup))} has no manifest", install
    # What OpenAI's marketplaces bring depends on the account, and a copy of a home has no cache.
    if request.folder or not setup.is_live or request.marketplace in OPENAI_MARKETPLACES:
        return None
    if any(plugin.id == request.id for plugin in self_installed_plugins(setup)):
        return None
    return "this plugin is enabled but not installed", install
