"""Files that look like configuration, and that Codex never reads."""

from collections.abc import Iterator

from codexlint.analysis.unread_files import LINK_ADVICE, Impact, unread_files
from codexlint.analysis.unread_places import unread_places
from codexlint.checks.support.findings import refusal
from codexlint.codex.agents import agent_files
from codexlint.codex.setup import Setup
from codexlint.finding import Effect, Finding, Severity
from codexlint.registry import check
from codexlint.syntax.source import Source
from codexlint.wording import code, short_path

_WEIGHTS: dict[Impact, tuple[Severity, Effect]] = {
    "guard": ("error", "ignored"),
    "setting": ("warning", "ignored"),
    "leftover": ("note", "advice"),
}


@check("unread-file", "warning")
def unread_file(setup: Setup) -> Iterator[Finding]:
    for unread in (*unread_files(setup), *unread_places(setup)):
        place, name = Source(unread.path).span(), code(short_path(unread.path, setup))
        if unread.impact == "start":
            yield refusal("config", place, f"{name} {unread.reason}", unread.advice)
        else:
            message, cause = f"Codex never reads {name}: {unread.reason}", f"Codex never reads these: {unread.reason}"
            yield Finding(place, *_WEIGHTS[unread.impact], message, unread.advice, cause=cause)
    if setup.release.has("agent_symlink_refused"):
        message = "this agent file is a symbolic link, so Codex offers the agent and then fails to spawn it"
        linked = (
            file for file in agent_files(setup) if setup.disk.is_link(file.path) and setup.disk.is_file(file.path)
        )
        yield from (Finding(Source(file.path).span(), "error", "dropped", message, LINK_ADVICE) for file in linked)
