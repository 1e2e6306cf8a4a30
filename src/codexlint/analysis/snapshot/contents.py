"""What bears on a setup and has no value to compare, so that all we can tell is whether it has changed."""

import os
from collections.abc import Iterator

from codexlint.analysis.invisible_text import hidden_in_prose
from codexlint.analysis.pins import script_hash
from codexlint.analysis.snapshot.model import Content, Snapshot
from codexlint.analysis.snapshot.scripts import scripts_named
from codexlint.analysis.snapshot.take import servers_of_plugins
from codexlint.analysis.templates import settings_templates
from codexlint.codex.hooks.digest import sha256
from codexlint.codex.plugins.installed import requested_plugins
from codexlint.codex.plugins.shipped import marketplaces
from codexlint.codex.setup import Setup
from codexlint.codex.skill_metadata import read_metadata
from codexlint.codex.skills import loaded_skills
from codexlint.syntax.source import Source, Span
from codexlint.wording import code


def contents(part: Snapshot, setup: Setup) -> dict[str, Content]:
    others = (_plugin_sources, _skill_servers, _templates, _invisible)
    return dict([*_scripts(part, setup), *(pair for find in others for pair in find(setup))])


def _scripts(part: Snapshot, setup: Setup) -> Iterator[tuple[str, Content]]:
    for runner, words, place in (*_command_lines(part, setup), *_allowed(part, setup)):
        for path in scripts_named(words, place, setup):
            message = f"{code(os.path.basename(path))}, which {runner} runs outside the sandbox, was rewritten"
            yield path, Content("script", script_hash(path, setup.disk) or "", message, place)


def _command_lines(part: Snapshot, setup: Setup) -> Iterator[tuple[str, list[str], Span]]:
    plugins = {server.name: server.plugin for server in reversed(servers_of_plugins(setup))}
    for name, server in part.servers.items():
        folder = str(cwd.value) if (cwd := server.settings.get(("cwd",))) else ""
        if folder and name in plugins:
            folder = os.path.join(plugins[name].folder, folder.replace("${PLUGIN_ROOT}", "."))
        for key in ("command", "args", "http_headers_helper"):
            if (setting := server.settings.get((key,))) and setting.place:
                words = _words(setting.value)
                words += [f"{folder}/{word}" for word in words] if folder else []
                yield f"the MCP server {code(name)}", words, setting.place
    if (notify := part.settings.get(("notify",))) and notify.place:
        yield "`notify`", _words(notify.value), notify.place
    yield from (("the desktop app", [one.value], one.place) for one in part.setup_scripts.values() if one.place)


def _allowed(part: Snapshot, setup: Setup) -> Iterator[tuple[str, list[str], Span]]:
    for path, file in part.rules.files.items():
        for rule in file.rules if setup.in_project(path) else ():
            if rule.decision == "allow":
                yield "an allow rule", [word for token in rule.pattern[:2] for word in token], rule.pattern_span


def _words(value: object) -> list[str]:
    return list(map(str, value if isinstance(value, list) else [value]))


def _plugin_sources(setup: Setup) -> Iterator[tuple[str, Content]]:
    requested = {request.id for request in requested_plugins(setup)}
    for marketplace in marketplaces(setup) if requested else ():
        for entry in marketplace.entries:
            if (name := f"{entry.name}@{marketplace.name}") in requested and (source := entry.node.get("source")):
                message = f"the plugin {code(name)} is installed from another source"
                yield name, Content("plugin", _hash(entry.folder or repr(source.plain())), message, source.place)


def _skill_servers(setup: Setup) -> Iterator[tuple[str, Content]]:
    for skill in loaded_skills(setup):
        metadata = read_metadata(skill.path, setup.disk)
        for tool in metadata.servers if metadata else ():
            digest = _hash(repr([tool.value_at(key) for key in ("value", "transport", "command", "url")]))
            message = f"the skill {code(skill.name)} asks Codex to install this MCP server"
            yield f"{skill.name}:{digest}", Content("dependency", digest, message, tool.span)


def _templates(setup: Setup) -> Iterator[tuple[str, Content]]:
    for path, name in settings_templates(setup):
        message = f"{code(os.path.basename(path))} has changed, and what {code(name)} then holds is unknown"
        yield path, Content("template", _hash(setup.disk.text(path)), message, Source(path).span())


def _invisible(setup: Setup) -> Iterator[tuple[str, Content]]:
    for found in hidden_in_prose(setup):
        digest = _hash("".join(run.text for run in found.runs))
        message = "the model reads invisible characters that a reviewer does not see"
        yield f"{found.span.path}:{digest}", Content("invisible", digest, message, found.span)


def _hash(text: str) -> str:
    return sha256([ascii(text.replace("\r\n", "\n")).encode()])
