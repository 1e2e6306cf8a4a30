"""Each setting in force with its origin, for `codexlint config`."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.analysis.snapshot.model import InForce
from codexlint.analysis.snapshot.settings import plain_value
from codexlint.codex.config import features
from codexlint.codex.config.origins import Key, leaves, origins
from codexlint.codex.config.posture import Setting, posture, setting, within_requirements
from codexlint.codex.config.schema import schema_at
from codexlint.codex.config.servers import mcp_servers
from codexlint.codex.setup import Setup
from codexlint.engine.changes import snapshot_to_show
from codexlint.errors import CannotRunError
from codexlint.spelling import nearest
from codexlint.syntax.source import Source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Node
from codexlint.wording import code, dotted, short_path

_NEVER_FROM_PROJECTS = (("projects",), ("project_root_markers",), ("hooks", "state"))
_CACHED = Setting("cached")


class Resolved(NamedTuple):
    key: Key
    in_force: InForce  # with a value of None if it is not set and we do not know Codex's default
    overridden: list[InForce]
    ignored: list[InForce]  # written where Codex does not take it from


class SettingReport(NamedTuple):
    settings: list[Resolved]
    caveats: list[str]
    is_known: bool  # false if Codex does not start, or a file could not be read


def parse_key(text: str) -> Key:
    """As TOML spells a key. A part such as `a@b` may also go without its quotes."""
    document = parse_toml(Source("", f"{text} = 0"))
    return tuple(text.split(".")) if document.errors else next(leaves(document.root))[0]


def setting_report(key: Key, setup: Setup) -> SettingReport:
    snapshot = snapshot_to_show(setup)
    faults = [*snapshot.refusals, *snapshot.unknown]
    caveats = [f"{short_path(place.path, setup)}: {reason}" if place else reason for reason, place in faults]
    caveats += [
        f"{short_path(layer.folder, setup)} is not trusted, so it sets nothing"
        for layer in setup.all_layers
        if layer not in setup.layers
    ]
    found = {one.key: one for one in _written(setup)}
    for path, decided in _decided(key, setup):
        if decided.place or not faults:  # a file that was not read may hold anything
            found[path] = _replaced(found.get(path, Resolved(path, InForce(None), [], [])), decided)
    settings = [one for path, one in sorted(found.items()) if path[: len(key)] == key[: len(path)]]
    if key and not settings:
        _require_known(key, setup)
        settings = [Resolved(key, InForce(None), [], [])]
    return SettingReport(settings, caveats, not faults)


def _at(node: Node) -> InForce:
    return InForce(plain_value(node), node.place)


def _written(setup: Setup) -> Iterator[Resolved]:
    taken = {origin.key: [origin.node, *origin.overridden] for origin in origins(setup)}
    ignored: dict[Key, list[Node]] = {}
    for layer in reversed(setup.all_layers):
        for key, node in leaves(layer.document.root):
            is_dropped = layer not in setup.layers or layer.settings.get(*key) is None
            is_barred = layer.kind == "project" and any(key[: len(table)] == table for table in _NEVER_FROM_PROJECTS)
            if is_dropped or is_barred or not _is_known(key, setup):
                ignored.setdefault(key, []).append(node)
    for key in {**taken, **ignored}:
        counted = [_at(node) for node in taken.get(key, ()) if node not in ignored.get(key, ())]
        yield Resolved(key, counted[0] if counted else InForce(None), counted[1:], list(map(_at, ignored.get(key, ()))))


def _is_known(key: Key, setup: Setup) -> bool:
    if not setup.release.is_supported:
        return True
    if key[0] == "features" and len(key) > 1:
        return key[1] in setup.release.table.features
    schema = setup.release.table.root
    for step in key:
        if not (schema.keys or schema.values):
            return True
        if (member := schema.member(step)) is None:
            return schema.uncertain
        schema = member
    return key[0] != "profiles"


def _decided(key: Key, setup: Setup) -> Iterator[tuple[Key, InForce]]:
    """The settings that take more than a merge: requirements, another key or a default may decide them."""
    current = posture(setup)
    named = {
        "sandbox_mode": current.sandbox,
        "approval_policy": current.approval,
        "approvals_reviewer": current.reviewer,
        "model": current.model,
        "web_search": within_requirements(setup, "web_search", setting(setup.config.get("web_search")) or _CACHED),
    }
    for name, (value, node) in named.items():
        if not (node and node.table):
            yield (name,), InForce(value, node.place if node else None)
    known = setup.release.table.features
    for name in [*setup.config.table_at("features"), *(key[1:2] if key[:1] == ("features",) else ())]:
        is_on, node = features.flag(setup, features.ALIASES.get(name, name))
        if name in known and not setup.config.table_at("features", name):
            yield ("features", name), InForce(is_on, node.place if node else None)
    for server in mcp_servers(setup):
        if server.disabled_at:
            yield ("mcp_servers", server.name, "enabled"), InForce(False, server.disabled_at.place)


def _replaced(written: Resolved, decided: InForce) -> Resolved:
    merged = written.in_force
    beaten = [merged] if merged.place and merged.place != decided.place else []
    return written._replace(in_force=decided, overridden=[*beaten, *written.overridden])


def _require_known(key: Key, setup: Setup) -> None:
    if not _is_known(key, setup):
        parent = schema_at(setup.release.table.root, key[:-1])
        guess = nearest(key[-1], parent.keys) if parent else None
        hint = f"; did you mean {code(dotted((*key[:-1], guess.word)))}?" if guess else ""
        raise CannotRunError(f"{code(dotted(key))} is not a setting of Codex {setup.release.version}{hint}")
