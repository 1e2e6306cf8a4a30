"""What keeps a custom agent from being offered."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.checks.support.findings import refusal, related, unless_home_supplies
from codexlint.codex.agents import (
    BUILT_IN_AGENTS,
    Agent,
    Defect,
    doubling_links,
    roster,
    within_layer,
)
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.source import Source
from codexlint.syntax.tree import Document, KeyPath, Node
from codexlint.wording import code, listing, short_path, written

_OTHER_NAMES = {
    "developer_instructions": (
        *("instructions", "instruction", "prompt", "system"),
        *("system_prompt", "system_instructions", "developer_prompt"),
    ),
    "description": ("desc", "summary"),
    "name": ("id", "agent_name"),
}
_LONGEST_DESCRIPTION = 200
# Tables whose entries have a `name` or a `description` of their own.
_HAVE_THEIR_OWN = {"name": ("mcp_servers", "model_providers", "skills"), "description": ("agents", "permissions")}


class Lookalike(NamedTuple):
    """A key that was meant as a required field, but is below a header or has another name."""

    field: str
    file: ConfigFile
    path: KeyPath
    node: Node

    @property
    def is_wrapped(self) -> bool:
        """Whether it is below a header that means nothing to Codex, such as `[agent]`."""
        return len(self.path) > 1 and self.path[0] not in self.file.schema.keys


class Incomplete(NamedTuple):
    agent: Agent
    absent: list[str]  # the fields of which there is no trace
    lookalikes: list[Lookalike]


@check("agent-missing-field", "error", has_fix=True)
def agent_missing_field(setup: Setup) -> Iterator[Finding]:
    for defect in roster(setup).defects:
        if defect.kind == "blank":
            yield refusal("agent", defect.span, f"`{defect.detail}` is blank", "fill it in")
    for agent, absent, lookalikes in _incomplete(setup):
        if absent:
            yield _absent(agent, absent, setup)
        if wrapped := [found for found in lookalikes if found.is_wrapped]:
            wrapper = wrapped[0].file.root.table[str(wrapped[0].path[0])]
            fix = builders.remove_header(wrapped[0].file, str(wrapped[0].path[0]))
            yield _swallowed(wrapped, "delete that header")._replace(fix=fix, explains=wrapper.spans())
        for found in lookalikes:
            if not found.is_wrapped:
                yield _lookalike(found)._replace(explains=found.node.spans())


@check("agent-dropped", "error", has_fix=True)
def agent_dropped(setup: Setup) -> Iterator[Finding]:
    for defect in roster(setup).defects:
        if defect.kind == "nicknames":
            yield refusal("agent", defect.span, defect.detail, "correct or delete it")._replace(
                fix=_without_nickname(defect)
            )
        elif defect.kind == "no-file":
            yield from _no_file(defect, setup)
        elif defect.kind == "duplicate":
            problem = f"this layer already has an agent {code(defect.agent.name)}"
            finding = refusal("agent", defect.span, problem, "rename one of them")
            yield finding._replace(related=related(defect.other, "the one that Codex keeps"))
        elif defect.kind == "thread-names":
            message = "both names of the thread limit are set, so Codex drops every `[agents.NAME]` in this file"
            finding = Finding(defect.span, "error", "dropped", message, "delete `max_threads`")
            fix = builders.remove(defect.agent.layer, ("agents", "max_threads"), evident=True)
            yield finding._replace(related=related(defect.other, "the new name"), fix=fix)
    for link in doubling_links(setup):
        message = "this link leads to agents that Codex also finds without it, so it warns of duplicates"
        yield Finding(Source(link.path).span(), "warning", "advice", message, "delete the link")


@check("agent-shadowed", "note")
def agent_shadowed(setup: Setup) -> Iterator[Finding]:
    users_own = {agent.name: agent for agent in roster(setup).defined if agent.layer.kind == "home"}
    for name, agent in roster(setup).offered.items():
        if name in BUILT_IN_AGENTS:
            reach = ", also for spawns that name no agent" if name == "default" else ""
            message = f"this replaces Codex's built-in `{name}` agent{reach}"
            yield Finding(
                agent.place,
                "note",
                "advice",
                message,
                "rename it if you want both",
                cause="these replace Codex's built-in agents",
            )
        elif agent.layer.kind == "project" and name in users_own:
            message = f"this replaces the user's own {code(name)} agent in this project"
            hidden = related(users_own[name].place, "the user's")
            yield Finding(agent.place, "note", "advice", message, related=hidden, audit=True)


def _no_file(defect: Defect, setup: Setup) -> Iterator[Finding]:
    agent, path = defect.agent, defect.detail
    node = agent.get("config_file")
    if node is None or node.string is None or not setup.can_look_up(path):
        return
    advice = "create it, or correct the path: a relative one starts at this file's folder, and `$HOME` is not expanded"
    key = "agents", agent.name, "config_file"
    finding = refusal("agent", defect.span, f"there is no file {code(short_path(path, setup))}", advice)
    if meant := _meant_file(agent, setup):
        relative = os.path.relpath(meant, agent.layer.folder).replace(os.sep, "/")
        fix = builders.set_value(agent.layer, key, relative, evident=True)
        advice = f"start the path at this file's folder: {code(relative)}"
        yield finding._replace(
            help=advice, fix=fix, cause="these paths start at the wrong folder, so Codex drops the agents"
        )
    else:
        fix = builders.remove(agent.layer, key, still_holds="this agent has no instructions or settings of its own")
        cause = "these files are missing, so Codex drops their agents"
        yield finding._replace(fix=fix if agent.get("description") else None, cause=cause)


def _without_nickname(defect: Defect) -> Fix | None:
    for document, table in _definitions(defect.agent):
        key = (*table, "nickname_candidates")
        nicknames = document.root.get(*key)
        if nicknames and nicknames.span.source is defect.span.source:
            spans = [item.span for item in nicknames.array]
            is_one_of_several = len(spans) > 1 and defect.span in spans
            return builders.remove(document, (*key, spans.index(defect.span)) if is_one_of_several else key)
    return None


def _definitions(agent: Agent) -> Iterator[tuple[Document, KeyPath]]:
    """The tables that define an agent: its declaration, and its file."""
    declarations = agent.layer.settings.table_at("agents")
    yield from (
        (agent.layer.document, ("agents", key)) for key in declarations if declarations[key] is agent.declaration
    )
    if agent.file:
        yield agent.file.document, ()


def _meant_file(agent: Agent, setup: Setup) -> str | None:
    """The file that a missing `config_file` names, if it was written from another folder."""
    node = agent.get("config_file")
    if node is None or node.string is None:
        return None
    starts = (os.path.dirname(agent.layer.folder), os.path.join(agent.layer.folder, "agents"))
    candidates = [within_layer(node.string, agent.layer), *(os.path.join(start, node.string) for start in starts)]
    return next(filter(setup.disk.is_file, map(os.path.normpath, candidates)), None)


def _incomplete(setup: Setup) -> list[Incomplete]:
    defects = roster(setup).defects
    # Once its declaration finds it, such a file needs no fields of its own.
    awaited = {_meant_file(defect.agent, setup) for defect in defects if defect.kind == "no-file"}
    by_agent: dict[int, Incomplete] = {}
    searched: dict[tuple[str, str], Lookalike | None] = {}  # many declarations may share one file
    for kind, agent, _, field, _ in defects:
        if kind != "missing" or _is_half_read(agent) or (agent.file and agent.file.path in awaited):
            continue
        incomplete = by_agent.setdefault(id(agent), Incomplete(agent, [], []))
        if agent.file and (agent.file.path, field) not in searched:
            searched[agent.file.path, field] = _find_lookalike(agent.file, field)
        if agent.file and (found := searched[agent.file.path, field]):
            incomplete.lookalikes.append(found)
        else:
            incomplete.absent.append(field)
    return list(by_agent.values())


def _is_half_read(agent: Agent) -> bool:
    if agent.declaration and agent.layer.document.errors:
        return True
    return agent.file is not None and bool(agent.file.document.errors)


def _find_lookalike(file: ConfigFile, field: str) -> Lookalike | None:
    if _is_no_agent(file):
        return None
    for path, table in file.root.walk():
        node = table.get(field)
        if node and node.section and path[0] not in _HAVE_THEIR_OWN.get(field, ()):
            return Lookalike(field, file, (*path, field), node)
    for name, node in file.root.table.items():
        if node.string is not None and _stands_for(name, field, file):
            return Lookalike(field, file, (name,), node)
    return None


def _stands_for(name: str, field: str, file: ConfigFile) -> bool:
    if name in _OTHER_NAMES[field]:
        return True
    return name not in file.schema.keys and nearest(name, [field]) is not None


def _is_no_agent(file: ConfigFile) -> bool:
    """Whether this is some other TOML file, such as a pyproject.toml."""
    members = file.root.table
    if not members or any(name in file.schema.keys or node.type != "table" for name, node in members.items()):
        return False
    return "agent" not in members and not any(node.get("developer_instructions") for node in members.values())


def _subject(fields: list[str]) -> str:
    return f"{listing(map(code, fields))} {'is' if len(fields) == 1 else 'are'}"


def _absent(agent: Agent, fields: list[str], setup: Setup) -> Finding:
    finding = refusal("agent", agent.place, f"{_subject(fields)} missing", f"add {listing(map(code, fields))}")
    if agent.file is None:
        return unless_home_supplies(finding, setup)
    if _is_no_agent(agent.file):
        advice = "every .toml file below `agents` counts as an agent: move this one out"
        return finding._replace(help=advice, explains=agent.file.root.spans())
    return finding._replace(fix=_with_stand_ins(agent, agent.file, fields))


def _with_stand_ins(agent: Agent, file: ConfigFile, fields: list[str]) -> Fix | None:
    """The file's name will do for a name, and the start of the instructions for a description."""
    instructions = str(file.root.value_at("developer_instructions") or "").strip()
    stand_ins = {
        "name": os.path.splitext(os.path.basename(file.path))[0],
        "description": instructions.partition("\n")[0].partition(". ")[0].strip("# \r")[:_LONGEST_DESCRIPTION],
    }
    if not all(map(stand_ins.get, fields)):
        return None
    document, table = next(_definitions(agent))
    additions = (builders.set_value(document, (*table, field), stand_ins[field]) for field in fields)
    return builders.combine(f"Add {listing(map(code, fields))}", *additions)


def _lookalike(found: Lookalike) -> Finding:
    field, file, path, node = found
    if node.section:
        finding = _swallowed([found], "move it above the first header")
        return finding._replace(fix=builders.move_to_top(file, path, evident=True))
    problem = f"`{field}` is missing, and {code(str(path[0]))} is no substitute"
    finding = refusal("agent", node.place, problem, f"rename it to `{field}`")
    return finding._replace(fix=builders.rename(file, path, field, evident=True))


def _swallowed(lookalikes: list[Lookalike], advice: str) -> Finding:
    node = lookalikes[0].node
    assert node.section
    problem = f"{_subject([found.field for found in lookalikes])} below {written(node.section)}, not at the top level"
    finding = refusal("agent", node.place, problem, advice)
    return finding._replace(related=related(node.section, "the header that swallowed it"))
