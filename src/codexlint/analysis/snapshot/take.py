"""Take the snapshot of a setup."""

import os
import re
from collections.abc import Iterator

from codexlint.analysis.snapshot.model import (
    Definition,
    FileRules,
    HookState,
    InForce,
    Rules,
    Sandbox,
    Snapshot,
    Text,
    written_at,
)
from codexlint.analysis.snapshot.settings import (
    agent_definition,
    flatten,
    own_settings,
    settings_in_force,
    trust_entries,
)
from codexlint.codex.agents import roster
from codexlint.codex.config.access import sandbox_access
from codexlint.codex.config.environments import worktree_files
from codexlint.codex.config.origins import Key
from codexlint.codex.config.posture import posture
from codexlint.codex.config.requirements import requirements
from codexlint.codex.config.servers import enabled_servers
from codexlint.codex.config.variables import dotenv_variables
from codexlint.codex.disk import is_within
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.instructions import instructions, is_usable_fallback, linked_files
from codexlint.codex.plugins.installed import enabled_plugins
from codexlint.codex.plugins.servers import PluginServer, plugin_servers, servers_of
from codexlint.codex.plugins.shipped import self_installed_plugins
from codexlint.codex.rules.rule import RulesFile
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup, derived
from codexlint.codex.skills import loaded_skills
from codexlint.syntax.source import LimitError, Source, per_source, trim

_PROMPT_FILES = ("model_instructions_file", "experimental_compact_prompt_file")
_PROSE_FILE = r"(?i).*\.(?:md|mdc|markdown|txt|prompt|rst)|\.\w+rules"


@derived
def snapshot(setup: Setup) -> Snapshot:
    """`refusals` is left empty: they come from the checks, and `engine.changes` fills them in."""
    from codexlint.analysis.snapshot.contents import contents
    from codexlint.analysis.snapshot.hooks import with_all_code

    skills = {skill.name: InForce(skill.is_offered, Source(skill.path).span()) for skill in loaded_skills(setup)}
    part = partial_snapshot(setup)
    settings = part.settings | trust_entries(setup) | own_settings(setup) | dict(_dotenv(setup))
    texts = {path: _hashed(path, text, setup) for path, text in part.instructions.items()}
    hooks = with_all_code(part.hooks, setup)
    return part._replace(
        instructions=texts, skills=skills, settings=settings, hooks=hooks, contents=contents(part, setup)
    )


@derived
def partial_snapshot(setup: Setup) -> Snapshot:
    """Without what is much to read and no project's layer changes: skills, trust entries, `.env`, files' hashes."""
    invocation = setup.invocation
    return Snapshot(
        version=setup.release.version,
        platform=setup.release.platform,
        user_home=invocation.user_home,
        codex_home=(setup.is_live and invocation.codex_home) or os.path.join(invocation.user_home, ".codex"),
        has_home=invocation.codex_home is not None,
        cwd=invocation.cwd or invocation.user_home,
        refusals=[],
        settings=settings_in_force(setup),
        sandbox=_sandbox(setup),
        rules=_rules(setup),
        hooks=_hooks(setup),
        servers=dict(_servers(setup)),
        agents={name: agent_definition(agent, setup) for name, agent in roster(setup).offered.items()},
        plugins={one.id: InForce(os.path.basename(one.folder), one.entry.place) for one in enabled_plugins(setup)},
        skills={},
        instructions=dict(_instructions(setup)),
        setup_scripts=dict(_setup_scripts(setup)),
        contents={},
        unknown=_unknown(setup),  # last, once all of the above was read
    )


def _unknown(setup: Setup) -> list[InForce]:
    documents = [
        requirements(setup),
        *(layer.document for layer in setup.layers),
        *(source.file.document for source in hook_sources(setup)),
    ]
    errors = [error for document in documents for error in document.errors]
    errors += [error for file in load_ruleset(setup).files for error in file.errors]
    limits = [*setup.disk.unchecked.values(), *(error for error in errors if isinstance(error, LimitError))]
    return list({error.span.path: InForce(error.message, error.span) for error in limits}.values())


def _dotenv(setup: Setup) -> Iterator[tuple[Key, InForce]]:
    """The names alone: the values are never looked at."""
    return ((("dotenv", name), InForce(True, line.span)) for name, line in dotenv_variables(setup).items())


def _sandbox(setup: Setup) -> Sandbox:
    current, access = posture(setup), sandbox_access(setup)
    policy, node = current.approval
    return Sandbox(
        mode=InForce.of(*current.sandbox),
        approval=InForce.of(node.plain()["granular"] if node and node.get("granular") else policy, node),
        reviewer=InForce.of(*current.reviewer),
        paths={path: InForce.of(rule.access, rule.node) for path, rule in access.rules.items()},
        network=InForce.of(access.network.is_on, access.network.node),
    )


def _rules(setup: Setup) -> Rules:
    ruleset = load_ruleset(setup)
    files = () if ruleset.refused else ruleset.files
    return Rules(
        files={file.source.path: _file_rules(file) for file in files}
        | {requirements(setup).source.path: FileRules(ruleset.required)},
        executables={entry.name: entry for file in files for entry in file.executables},
        hosts={(one.host, one.protocol): InForce(one.decision, one.span) for file in files for one in file.network},
        refused=ruleset.refused[0].errors[0].span if ruleset.refused else None,
    )


@per_source
def _file_rules(file: RulesFile) -> FileRules:
    return FileRules(file.rules)


def _hooks(setup: Setup) -> list[HookState]:
    if not hook_sources(setup):
        return []
    from codexlint.analysis.snapshot.hooks import hook_states

    return hook_states(setup)


def _servers(setup: Setup) -> Iterator[tuple[str, Definition]]:
    for name, table in ((server.name, server.settings) for server in enabled_servers(setup)):
        yield name, Definition(flatten(table, setup, ("mcp_servers", name)), table.place)
    for name, plugin, table, _ in servers_of_plugins(setup):
        settings = flatten(table, setup, ("mcp_servers", name))
        if setup.in_project(plugin.entry.place.path):  # that is where it is let in
            settings = {key: InForce(one.value, plugin.entry.place) for key, one in settings.items()}
        yield name, Definition(settings, plugin.entry.place)


def servers_of_plugins(setup: Setup) -> list[PluginServer]:
    """With those that the project's own plugins will bring."""
    brought = [server for plugin in self_installed_plugins(setup) for server in servers_of(plugin, setup)]
    return [one for one in (*brought, *plugin_servers(setup)) if not setup.config.get("mcp_servers", one.name)]


def _instructions(setup: Setup) -> Iterator[tuple[str, Text]]:
    disk = setup.disk
    files = [(file.source.path, file.source.line(1)) for file in instructions(setup).files if file.kept]
    files += [(setup.resolve(node), written_at(node)) for key in _PROMPT_FILES if (node := setup.config.get(key))]
    files += [(link, Source(link).span()) for link in linked_files(setup) if not disk.exists(link)]
    for path, place in files:
        layer, real = setup.layer_of(place.path), disk.real(path)
        is_users = layer is not None and layer.kind != "project"
        is_outside = not is_within(path, layer.folder) if layer and is_users else setup.is_foreign(path)
        is_private = is_outside or not re.fullmatch(_PROSE_FILE, os.path.basename(real))
        yield real if is_private else path, Text("", is_private, place)
    # Such a file need not be here: a clone lacks `.env`, and gets one later.
    for node in setup.config.array_at("project_doc_fallback_filenames"):
        name = trim(node.string or "")
        if name and is_usable_fallback(name, setup) and (".." in name or not re.fullmatch(_PROSE_FILE, name)):
            cwd = setup.invocation.cwd
            yield disk.real(os.path.join(cwd, name)) if cwd else name, Text("", True, node.place)


def _hashed(path: str, text: Text, setup: Setup) -> Text:
    from codexlint.codex.hooks.digest import sha256

    return text if text.is_private else text._replace(hash=sha256([setup.disk.text(path).encode()]))


def _setup_scripts(setup: Setup) -> Iterator[tuple[str, InForce]]:
    """The desktop app runs these for each new worktree."""
    for file in worktree_files(setup):
        for key, node in file.document.root.walk():
            if key[:1] in (("setup",), ("cleanup",)) and key[-1] == "script" and node.string and not node.is_blank:
                yield f"{file.path}:{'.'.join(map(str, key))}", InForce.of(node.string, node)
