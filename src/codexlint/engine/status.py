"""What Codex will load at its next start, gathered for `status`."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint import settings
from codexlint.analysis import pins
from codexlint.analysis.families import Bypass, coverage_in_force
from codexlint.analysis.grants import grants
from codexlint.analysis.hook_commands import resolved_commands
from codexlint.analysis.running import earliest_start
from codexlint.analysis.snapshot import Snapshot
from codexlint.analysis.snapshot.model import InForce
from codexlint.codex.agents import Agent, roster
from codexlint.codex.config.features import flag
from codexlint.codex.config.layers import Layer
from codexlint.codex.config.posture import Setting, posture, sandbox_of
from codexlint.codex.config.requirements import requirements
from codexlint.codex.hooks.declared import declared_hooks
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.hooks.trust import ListedHook, is_trust_known, listed_hooks
from codexlint.codex.setup import Setup
from codexlint.engine.changes import snapshot_to_show
from codexlint.engine.options import Options
from codexlint.engine.run import check_setup
from codexlint.errors import CannotRunError
from codexlint.finding import Finding
from codexlint.redaction import NOT_SHOWN, is_quotable, redact_from
from codexlint.syntax.source import Span

UNKNOWN = "unknown"
_OUR_FILES = (settings.FILE_NAME, pins.FILE_NAME)


class LayerState(NamedTuple):
    kind: str
    path: str
    off: str | None  # why it does not load


class AgentState(NamedTuple):
    name: str
    place: Span
    model: str
    sandbox: str  # what it really gets
    asked_for: str | None  # the other sandbox that its file names
    can_spawn: bool


class HookRow(NamedTuple):
    listed: ListedHook
    trust: str
    can_run: bool


class Status(NamedTuple):
    snapshot: Snapshot
    layers: list[LayerState]
    settings: dict[str, InForce]  # sandbox, approval, reviewer and model
    agents: list[AgentState]
    dropped_agents: int
    hooks: list[HookRow]
    hook_loss: str | None
    unread_rules_files: int
    prompts_refuse: bool
    families: dict[tuple[str, str], str]  # how far each is covered, by id and title
    bypass: Bypass | None  # an allow that gets past the rules for some family
    programs: list[InForce]  # what the project starts, or would once it is trusted
    changed: list[str] | None  # since a running Codex started; None if none is running
    findings: list[Finding]  # what `check` shows

    @property
    def starts(self) -> bool | None:
        """None if a file could not be read."""
        return False if self.snapshot.refusals else None if self.snapshot.unknown else True


def status_of(setup: Setup, options: Options) -> Status:
    snapshot = snapshot_to_show(setup)
    changed = _changed_since_start(setup)  # before the files of an untrusted project are read too
    result = check_setup(setup, options)
    if result.crashes:
        raise CannotRunError(result.crashes[0])
    # A layer that was not read may set anything.
    is_known = not snapshot.unknown or (setup.is_intact and not requirements(setup).errors)
    in_force = {name: _in_force(setting, is_known=is_known) for name, setting in posture(setup)._asdict().items()}
    agents, hooks = roster(setup), [] if snapshot.refusals else listed_hooks(setup)
    covered = coverage_in_force(setup)
    unread = (finding.span.path for finding in result.findings if finding.check == "unread-file")
    return Status(
        snapshot,
        layers=[state for layer in setup.all_layers if (state := _layer(layer, setup))],
        settings=in_force,
        agents=[_agent(agent, in_force, setup) for agent in agents.offered.values()],
        dropped_agents=sum(agent.name not in agents.offered for agent in agents.defined),
        hooks=[_hook(listed, setup) for listed in hooks],
        hook_loss=_hook_loss(len(hooks), setup),
        unread_rules_files=sum(path.endswith(".rules") for path in unread),
        prompts_refuse=not posture(setup).asks("rules"),
        families={
            (found.family.id, found.family.title): UNKNOWN if snapshot.unknown else found.level for found in covered
        },
        bypass=next((found.bypass for found in covered if found.bypass), None),
        programs=list(_programs(setup)),
        changed=changed,
        findings=result.findings,
    )


def _layer(layer: Layer, setup: Setup) -> LayerState | None:
    path = layer.folder if layer.owns_folder else layer.path
    if not layer.document.source.is_file or setup.disk.exists(path):
        return LayerState(layer.kind, path, None if layer.is_trusted else "the project is not trusted")
    return LayerState(layer.kind, path, "there is no such file") if layer.kind == "profile" else None


def _in_force(setting: Setting, *, is_known: bool) -> InForce:
    if not is_known:
        return InForce(UNKNOWN)
    place = setting.node.span if setting.node else None
    return InForce(redact_from(place, setting.value), place)


def _agent(agent: Agent, parent: dict[str, InForce], setup: Setup) -> AgentState:
    file, sandbox = agent.file, parent["sandbox"].value
    model = (file and file.root.get("model")) or setup.config.get("agents", "default_subagent_model")
    asked = sandbox_of(file.root, file.root) if file else None
    is_refused_link = file and setup.disk.is_link(file.path) and setup.release.has("agent_symlink_refused")
    return AgentState(
        name=redact_from(agent.place, agent.name),
        place=agent.place,
        model=redact_from(model.span, str(model.value)) if model else parent["model"].value,
        sandbox=sandbox,
        asked_for=asked.value if asked and sandbox not in (asked.value, UNKNOWN) else None,
        can_spawn=not is_refused_link,
    )


def _hook(listed: ListedHook, setup: Setup) -> HookRow:
    trust = listed.trust if is_trust_known(listed.hook, setup) else UNKNOWN
    return HookRow(listed, trust, not resolved_commands(setup)[listed.hook.key].is_broken)


def _hook_loss(listed: int, setup: Setup) -> str | None:
    if not flag(setup, "hooks").is_on:
        return "turned off"
    if lost := len(declared_hooks(setup)) - listed:
        return f"{lost} declared, and not loaded"
    return "Codex refuses a hooks file" if any(source.is_refused for source in hook_sources(setup)) else None


def _programs(setup: Setup) -> Iterator[InForce]:
    if any(layer.kind == "project" for layer in setup.all_layers):
        running = (grant for grant in grants(setup.as_trusted()) if grant.runs_code)
        yield from (InForce(grant.message if is_quotable(grant.place) else NOT_SHOWN, grant.place) for grant in running)


def _changed_since_start(setup: Setup) -> list[str] | None:
    started = earliest_start(setup)
    if started is None:
        return None
    statuses = {path: setup.disk.status(path) for path in setup.disk.sources if not path.endswith(_OUR_FILES)}
    return sorted(path for path, status in statuses.items() if status and status.st_mtime > started)
