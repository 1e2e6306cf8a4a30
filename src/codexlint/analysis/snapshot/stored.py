"""A snapshot as JSON data, for `codexlint.lock`. Of each origin, only the file is kept."""

from typing import Any

from codexlint.analysis.snapshot.model import (
    Content,
    Definition,
    FileRules,
    HookState,
    InForce,
    Rules,
    Sandbox,
    Settings,
    Snapshot,
    Text,
)
from codexlint.analysis.snapshot.sealing import Sealer
from codexlint.codex.config.origins import Key
from codexlint.codex.platform import Platform
from codexlint.codex.rules.rule import HostExecutable, Rule
from codexlint.syntax.source import Source, Span

_PLAIN_FIELDS = ("version", "user_home", "codex_home", "cwd")


def to_data(snapshot: Snapshot, sealer: Sealer) -> dict[str, Any]:
    def settings(values: Settings, table: Key = ()) -> list[object]:
        return [[key, sealer.setting((*table, *key), one.value), _path(one.place)] for key, one in values.items()]

    def definitions(found: dict[str, Definition], *, are_servers: bool) -> dict[str, object]:
        return {
            name: [settings(one.settings, ("mcp_servers", name) if are_servers else ()), _path(one.place)]
            for name, one in found.items()
        }

    sandbox, rules = snapshot.sandbox, snapshot.rules
    data = {
        **{name: getattr(snapshot, name) for name in _PLAIN_FIELDS},
        "platform": snapshot.platform.value,
        "starts": not snapshot.refusals,
        "unknown": [_stored(one) for one in snapshot.unknown],
        "settings": settings(snapshot.settings),
        "sandbox": {name: _stored(one) for name, one in sandbox._asdict().items() if name != "paths"},
        "paths": _all_stored(sandbox.paths),
        "rules": {
            path: [[rule.decision, sealer.pattern(rule.pattern), rule.canonical] for rule in file.rules]
            for path, file in rules.files.items()
        },
        "rules_refused": _path(rules.refused),
        "executables": {name: [entry.paths, entry.span.path] for name, entry in rules.executables.items()},
        "hosts": [[key, *_stored(one)] for key, one in rules.hosts.items()],
        "hooks": [
            hook._asdict()
            | {name: sealer.script(getattr(hook, name)) for name in ("command", "windows_command")}
            | {"place": _path(hook.place)}
            for hook in snapshot.hooks
        ],
        "servers": definitions(snapshot.servers, are_servers=True),
        "agents": definitions(snapshot.agents, are_servers=False),
        "plugins": _all_stored(snapshot.plugins),
        "skills": _all_stored(snapshot.skills),
        "instructions": {path: [*text[:2], _path(text.place)] for path, text in snapshot.instructions.items()},
        "setup_scripts": {
            name: [sealer.script(one.value), _path(one.place)] for name, one in snapshot.setup_scripts.items()
        },
        "contents": {name: [one.kind, one.hash, _path(one.place)] for name, one in snapshot.contents.items()},
    }
    return {field: sealer.names(part) for field, part in data.items()}


def from_data(data: dict[str, Any]) -> Snapshot:
    """Raises LookupError, TypeError, ValueError or AttributeError for data of another form."""
    return Snapshot(
        **{name: data[name] for name in _PLAIN_FIELDS},
        has_home=True,
        platform=Platform(data["platform"]),
        refusals=[] if data["starts"] else [InForce("Codex did not start")],
        unknown=[_in_force(*one) for one in data["unknown"]],
        settings=_settings(data["settings"]),
        sandbox=Sandbox(paths=_all_in_force(data["paths"]), **_all_in_force(data["sandbox"])),
        rules=Rules(
            {
                path: FileRules(tuple(_rule(_file(path), *rule) for rule in rules))
                for path, rules in data["rules"].items()
            },
            {
                name: HostExecutable(name, tuple(paths), _file(path), ())
                for name, (paths, path) in data["executables"].items()
            },
            _settings(data["hosts"]),
            data["rules_refused"] and _file(data["rules_refused"]),
        ),
        hooks=[HookState(**hook | {"place": _file(hook["place"])}) for hook in data["hooks"]],
        servers=_definitions(data["servers"]),
        agents=_definitions(data["agents"]),
        plugins=_all_in_force(data["plugins"]),
        skills=_all_in_force(data["skills"]),
        instructions={
            name: Text(digest, is_private, _file(path))
            for name, (digest, is_private, path) in data["instructions"].items()
        },
        setup_scripts=_all_in_force(data["setup_scripts"]),
        contents={
            name: Content(kind, digest, "", _file(path)) for name, (kind, digest, path) in data["contents"].items()
        },
    )


def _path(place: Span | None) -> str | None:
    return place.path if place else None


def _file(path: str) -> Span:
    return Source(path).span()


def _stored(one: InForce) -> list[object]:
    return [one.value, _path(one.place)]


def _all_stored(values: dict[str, InForce]) -> dict[str, object]:
    return {name: _stored(one) for name, one in values.items()}


def _in_force(value: Any, path: str | None) -> InForce:
    return InForce(value, _file(path) if path else None)


def _all_in_force(stored: dict[str, Any]) -> dict[str, InForce]:
    return {name: _in_force(*one) for name, one in stored.items()}


def _settings(rows: list[Any]) -> Settings:
    return {tuple(key): _in_force(value, path) for key, value, path in rows}


def _definitions(stored: dict[str, Any]) -> dict[str, Definition]:
    return {name: Definition(_settings(rows), _file(path)) for name, (rows, path) in stored.items()}


def _rule(place: Span, decision: Any, pattern: list[list[str]], canonical: bool) -> Rule:
    return Rule(tuple(map(tuple, pattern)), decision, None, canonical, place, place, None, ())
