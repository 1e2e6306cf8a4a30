"""The parts that findings of many checks have in common."""

from codexlint.checks.support.files import checked_files
from codexlint.codex.config.config_file import Role
from codexlint.codex.config.layers import Layer
from codexlint.codex.hooks.events import Event
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Effect, Finding, Related, Severity
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node

WILL_NOT_START = "Codex will not start"


_COSTS: dict[Role, tuple[Effect, str]] = {
    "config": ("fatal", WILL_NOT_START),
    "requirements": ("fatal", WILL_NOT_START),
    "environments": ("fatal", WILL_NOT_START),
    "worktree": ("dropped", "the desktop app cannot use this environment"),
    "agent": ("dropped", "Codex drops this agent"),
    "hooks": ("dropped", "Codex drops every hook in this file and runs unguarded"),
}


def refusal(role: Role, span: Span, problem: str, advice: str = "") -> Finding:
    """A finding for something that makes Codex refuse the whole file."""
    effect, cost = _COSTS[role]
    return Finding(span, "error", effect, f"{problem}, so {cost}", advice)


def severity_of_loss(event: Event) -> Severity:
    """For a hook that does not run."""
    return "error" if event.is_guard else "warning"


def unless_home_supplies(finding: Finding, setup: Setup) -> Finding:
    """For something that a project or a profile lacks. The user's own config may hold it, if that is not here."""
    home = setup.layer("home")
    is_left_out = home and setup.invocation.is_copy and not setup.disk.exists(home.path)
    if not is_left_out and (home or not setup.in_project(finding.span.path)):
        return finding
    message = f"{finding.message} unless the user's own config supplies it"
    return finding._replace(severity="note", effect="advice", message=message)


def anchor(layer: Layer, setup: Setup) -> Span:
    """Where to put a finding about a layer as a whole: line 1 of one of its files, if it has any."""
    sources = [
        layer.document.source,
        *(file.source for file in load_ruleset(setup).files),
        *(file.document.source for file in checked_files(setup)),
    ]
    own = (source for source in sources if setup.layer_of(source.path) is layer and setup.disk.exists(source.path))
    return next(own, layer.document.source).line(1)


def related(place: Node | Span | None, label: str) -> tuple[Related, ...]:
    if place is None:
        return ()
    return (Related(place.entry or place.place if isinstance(place, Node) else place, label),)
