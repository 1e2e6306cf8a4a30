"""What Codex will load at its next start, gathered for `status`. Users' text in it is already masked."""

from typing import NamedTuple

from codexlint import settings
from codexlint.analysis import pins
from codexlint.analysis.families import Coverage, coverage
from codexlint.analysis.grants import programs_of_project
from codexlint.analysis.running import earliest_start
from codexlint.codex.agents import Agent, roster
from codexlint.codex.config.layers import Layer
from codexlint.codex.config.posture import Setting, posture, sandbox_of
from codexlint.codex.hooks.trust import ListedHook, listed_hooks
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.engine.causes import without_consequences
from codexlint.engine.redaction import redact
from codexlint.engine.run import run_checks
from codexlint.finding import Finding
from codexlint.masking import mask
from codexlint.syntax.source import Span

_OUR_FILES = (settings.FILE_NAME, pins.FILE_NAME)


class LayerState(NamedTuple):
    kind: str
    path: str
    off: str | None  # why it does not load


class InForce(NamedTuple):
    value: str
    place: Span | None  # None for Codex's default


class AgentState(NamedTuple):
    name: str
    place: Span
    model: str
    sandbox: str  # what it really gets
    asked_for: str | None  # the other sandbox that its file names
    can_spawn: bool


class Status(NamedTuple):
    setup: Setup
    findings: list[Finding]
    layers: list[LayerState]
    settings: dict[str, InForce]  # sandbox, approval, reviewer and model
    agents: list[AgentState]
    hooks: list[ListedHook]
    families: list[Coverage]
    programs: list[tuple[str, Span]]  # what the project starts, or would once it is trusted
    changed: list[str] | None  # since a running Codex started; None if none is running
    crashes: list[str]

    @property
    def fatal(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.effect == "fatal"]


def status_of(setup: Setup) -> Status:
    crashes: list[str] = []
    found = [finding for finding in run_checks(setup, lambda _: True, crashes) if not finding.audit]
    findings = [redact(finding, setup) for finding in without_consequences(found)]
    starts = all(finding.effect != "fatal" for finding in findings)
    changed = _changed_since_start(setup)  # before the files of an untrusted project are read too
    as_trusted = Setup(setup.invocation._replace(assume_trust=True), setup.release, setup.disk)
    return Status(
        setup,
        findings,
        layers=[state for layer in setup.all_layers if (state := _layer(layer, setup))],
        settings={name: _in_force(setting, setup) for name, setting in posture(setup)._asdict().items()},
        agents=[_agent(agent, setup) for agent in roster(setup).offered.values()],
        hooks=listed_hooks(setup) if starts else [],
        families=coverage(load_ruleset(setup).in_force(), setup.live_home),
        programs=[(quotable(what, span, setup), span) for what, span in programs_of_project(as_trusted)],
        changed=changed,
        crashes=crashes,
    )


def quotable(text: str, origin: Span | None, setup: Setup) -> str:
    return "(not shown)" if origin and setup.is_foreign(origin.path) else mask(text)


def _layer(layer: Layer, setup: Setup) -> LayerState | None:
    path = layer.folder if layer.owns_folder else layer.path
    if setup.disk.exists(path):
        return LayerState(layer.kind, path, None if layer.is_trusted else "the project is not trusted")
    return LayerState(layer.kind, path, "there is no such file") if layer.kind == "profile" else None


def _in_force(setting: Setting, setup: Setup) -> InForce:
    place = setting.node.span if setting.node else None
    return InForce(quotable(setting.value, place, setup), place)


def _agent(agent: Agent, setup: Setup) -> AgentState:
    parent, file = posture(setup), agent.file
    own_model = (file and file.root.get("model")) or setup.config.get("agents", "default_subagent_model")
    model = Setting(str(own_model.value), own_model) if own_model else parent.model
    asked = sandbox_of(file.root, file.root) if file else None
    is_refused_link = file and setup.disk.is_link(file.path) and setup.release.has("agent_symlink_refused")
    return AgentState(
        name=quotable(agent.name, agent.place, setup),
        place=agent.place,
        model=_in_force(model, setup).value,
        sandbox=parent.sandbox.value,
        asked_for=asked.value if asked and asked.value != parent.sandbox.value else None,
        can_spawn=not is_refused_link,
    )


def _changed_since_start(setup: Setup) -> list[str] | None:
    started = earliest_start(setup)
    if started is None:
        return None
    statuses = {path: setup.disk.status(path) for path in setup.disk.sources if not path.endswith(_OUR_FILES)}
    return sorted(path for path, status in statuses.items() if status and status.st_mtime > started)
