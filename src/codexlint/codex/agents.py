"""Custom agents: the files that Codex finds, and the roles it makes of them."""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.codex.config.config_file import AGENT_KEYS, ConfigFile, agent_file, is_readable
from codexlint.codex.config.features import ALIASES
from codexlint.codex.config.layers import Layer
from codexlint.codex.disk import Entry, ancestors
from codexlint.codex.folders import Listing, list_below
from codexlint.codex.paths import is_anchored
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import Span, trim
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import KeyPath, Node

BUILT_IN_AGENTS = ("default", "explorer", "worker")
REQUIRED_FIELDS = ("name", "description", "developer_instructions")
SANDBOX_KEYS = (
    *("sandbox_mode", "default_permissions", "permissions", "sandbox_workspace_write"),
    *("approval_policy", "approvals_reviewer"),
)
"""No release applies these from an agent file."""
AGENT_FEATURES = ("shell_tool", "request_permissions_tool", "apps", "plugins", "memories")
"""The features that an agent file can turn off. It can turn none on."""
_APPLIED_KEYS = (
    *AGENT_KEYS,
    *("developer_instructions", "personality", "model"),
    *("model_reasoning_effort", "model_reasoning_summary", "model_verbosity"),
)


class Agent(NamedTuple):
    """One definition of a role: a file, an `[agents.name]` table, or both."""

    name: str  # empty if it has none
    layer: Layer
    declaration: Node | None
    file: ConfigFile | None

    def get(self, key: str) -> Node | None:
        """A setting of the role. The file beats the declaration."""
        return next(iter(self.written(key)), None)

    def written(self, key: str) -> list[Node]:
        """A setting as the file has it, and as the declaration has it."""
        tables = (self.file.root if self.file else None, self.declaration)
        return [table.table[key] for table in tables if table and key in table.table]

    @property
    def place(self) -> Span:
        if self.declaration:
            return self.declaration.place
        assert self.file
        name = self.file.root.get("name")
        return name.span if name else self.file.document.source.span()


class Defect(NamedTuple):
    """Why Codex drops an agent, apart from what is wrong with its file's syntax or shape."""

    kind: Literal["missing", "blank", "nicknames", "no-file", "duplicate", "thread-names"]
    agent: Agent
    span: Span
    detail: str = ""  # the field, or what is wrong
    other: Span | None = None


class Roster(NamedTuple):
    defined: list[Agent]  # every definition, dropped or not
    offered: dict[str, Agent]
    defects: list[Defect]


@derived
def roster(setup: Setup) -> Roster:
    result = Roster([], {}, [])
    readable: dict[str, bool] = {}  # many declarations may share one file
    for layer in setup.layers:
        in_layer: dict[str, Agent] = {}
        for agent in _definitions(layer, setup):
            defects = list(_defects(agent, setup, inherits=agent.name in result.offered))
            result.defined.append(agent)
            result.defects.extend(defects)
            if agent.file and agent.file.path not in readable:
                readable[agent.file.path] = is_readable(agent.file, setup.release)
            if defects or (agent.file and not readable[agent.file.path]):
                continue
            if (first := in_layer.setdefault(agent.name, agent)) is not agent:
                result.defects.append(Defect("duplicate", agent, agent.place, other=first.place))
        for name, agent in in_layer.items():
            lower = result.offered.get(name, agent)
            result.offered[name] = agent._replace(file=agent.file or lower.file)
    return result


def agent_files(setup: Setup) -> list[ConfigFile]:
    return list({agent.file.path: agent.file for agent in roster(setup).defined if agent.file}.values())


@derived
def agent_folders(setup: Setup) -> dict[str, Listing]:
    """What lies below `agents`, for the folder of each layer."""
    return {layer.folder: list_below(os.path.join(layer.folder, "agents"), setup.disk) for layer in setup.folders}


def doubling_links(setup: Setup) -> Iterator[Entry]:
    """Links through which Codex finds the same agent files a second time."""
    for listing in agent_folders(setup).values():
        if listing.second_ways:
            folders = {os.path.dirname(entry.path) for entry in listing.files if is_agent_file(entry.name)}
            above_agents = {above for folder in folders for above in ancestors(setup.disk.real(folder))}
            yield from (link for link in listing.second_ways if setup.disk.real(link.path) in above_agents)


def is_agent_file(name: str) -> bool:
    return name.endswith(".toml") and name != ".toml"


def within_layer(written: str, layer: Layer) -> str:
    """Where a path leads if the `.codex` in it stands for the layer's own folder."""
    return os.path.normpath(os.path.join(layer.folder, written.replace("\\", "/").rpartition(".codex/")[2]))


def applied_keys(release: Release) -> set[str]:
    """The top-level keys of an agent file that reach the agent, in a release that has an allow-list."""
    return {*_APPLIED_KEYS, "features", "skills", *(["service_tier"] if release.has("agent_service_tier") else [])}


def ignored_settings(file: ConfigFile, release: Release) -> Iterator[tuple[KeyPath, Node]]:
    """The valid settings of an agent file that are not on the release's allow-list, the sandbox's aside."""
    if not release.has("agent_allow_list"):
        return
    applied = {*applied_keys(release), *SANDBOX_KEYS}
    for key, node in file.root.table.items():
        if key == "features":
            yield from _ignored_features(node, release)
        elif key == "skills":
            yield from _ignored_skill_settings(node)
        elif key in file.schema.keys and key not in applied:
            yield (key,), node


def _ignored_features(features: Node, release: Release) -> Iterator[tuple[KeyPath, Node]]:
    for name, state in features.table.items():
        is_applied = ALIASES.get(name, name) in AGENT_FEATURES and state.value is False
        if not is_applied and name in release.table.features:
            yield ("features", name), state


def _ignored_skill_settings(skills: Node) -> Iterator[tuple[KeyPath, Node]]:
    for path, node in skills.walk(("skills",)):
        skill_path = node.get("path")
        if node.value is True or path[-1] == "max_context_tokens":
            yield path, node
        elif skill_path and node.value_at("enabled") is False and not str(skill_path.value).endswith("SKILL.md"):
            yield (*path, "path"), skill_path


def _definitions(layer: Layer, setup: Setup) -> Iterator[Agent]:
    """Declarations come first, and a file that this layer declares is not also read on its own."""
    declared = list(_declarations(layer, setup))
    yield from declared
    if not layer.owns_folder:
        return
    taken = {agent.file.path for agent in declared if agent.file}
    for entry in agent_folders(setup)[layer.folder].files:
        if is_agent_file(entry.name) and entry.path not in taken and (file := _read(entry.path, setup)):
            yield Agent(_name(file), layer, None, file)


def _declarations(layer: Layer, setup: Setup) -> Iterator[Agent]:
    reserved = setup.release.table.root.keys["agents"].keys
    for key, declaration in sorted(layer.settings.table_at("agents").items()):
        if key not in reserved and declaration.type == "table":
            file = _declared_file(declaration.get("config_file"), layer, setup)
            yield Agent(_name(file) or key, layer, declaration, file)


def _declared_file(written: Node | None, layer: Layer, setup: Setup) -> ConfigFile | None:
    if written is None or written.string is None:
        return None
    path = setup.resolve(written)
    if setup.invocation.is_copy and is_anchored(written.string):
        path = within_layer(written.string, layer)  # the copy will be installed as `~/.codex`
    return _read(path, setup) if setup.disk.is_file(path) else None


def _read(path: str, setup: Setup) -> ConfigFile | None:
    document = setup.disk.document(path, parse_toml)
    return agent_file(document, setup.release) if document else None


def _name(file: ConfigFile | None) -> str:
    name = file.root.get("name") if file else None
    return trim(name.string or "") if name else ""


def _defects(agent: Agent, setup: Setup, *, inherits: bool) -> Iterator[Defect]:
    if agent.declaration:
        limits = agent.layer.settings.table_at("agents")
        old, new = limits.get("max_threads"), limits.get("max_concurrent_threads_per_session")
        if old and new:
            yield Defect("thread-names", agent, old.place, other=new.place)
        if agent.file is None and (written := agent.declaration.get("config_file")):
            yield Defect("no-file", agent, written.span, setup.resolve(written))
            return
    for nicknames in agent.written("nickname_candidates"):
        yield from (Defect("nicknames", agent, span, problem) for span, problem in _nickname_problems(nicknames))
    yield from _field_defects(agent, inherits=inherits)


def _field_defects(agent: Agent, *, inherits: bool) -> Iterator[Defect]:
    """A declaration lends its file a name and excuses it from instructions. A lower layer lends a description."""
    in_file = agent.file.root.table if agent.file else {}
    for field in REQUIRED_FIELDS:
        if field == "description":
            nodes, is_needed = agent.written(field), not inherits
        else:
            nodes, is_needed = [in_file[field]] if field in in_file else [], agent.declaration is None
        if is_needed and not nodes:
            yield Defect("missing", agent, agent.place, field)
        if is_needed or field != "name":
            blank = (node for node in nodes if node.is_blank)
            yield from (Defect("blank", agent, node.entry or node.span, field) for node in blank)


def _nickname_problems(nicknames: Node) -> Iterator[tuple[Span, str]]:
    if nicknames.value == []:
        yield nicknames.span, "`nickname_candidates` is empty"
    seen = set()
    for node in (node for node in nicknames.array if node.string is not None):
        nickname = trim(node.value)
        if not nickname:
            yield node.span, "this nickname is blank"
        elif nickname in seen:
            yield node.span, "this nickname is listed twice"
        elif not re.fullmatch(r"[A-Za-z0-9 _-]+", nickname):
            yield node.span, "a nickname takes only ASCII letters, digits, spaces, `-` and `_`"
        seen.add(nickname)
