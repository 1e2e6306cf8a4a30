"""The home's `environments.toml`, and the environments that a project keeps for the desktop app."""

import os
import re
from collections.abc import Iterator

from codexlint.codex.config.config_file import ConfigFile, validate
from codexlint.codex.config.constraints import Violation, blank, clash
from codexlint.codex.config.schema import Schema
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Node

_TRANSPORT_KEYS = {"program": ("args", "env", "cwd"), "url": ("auth_bearer_token", "connect_timeout_sec")}


def environments_schema(release: Release) -> Schema:
    return release.other_files.root.keys["environments"]


@derived
def environments_file(setup: Setup) -> ConfigFile | None:
    home = setup.invocation.codex_home
    document = setup.disk.document(os.path.join(home, "environments.toml"), parse_toml) if home else None
    if document is None:
        return None
    return validate("environments", document, document.root, environments_schema(setup.release), setup.release)


def worktree_files(setup: Setup) -> Iterator[ConfigFile]:
    """Only the desktop app reads these, so nothing is known of them but that they are TOML."""
    for layer in setup.layers:
        entries = setup.disk.entries(os.path.join(layer.folder, "environments")) if layer.kind == "project" else []
        paths = (entry.path for entry in entries if entry.is_file and entry.name.endswith(".toml"))
        for document in filter(None, (setup.disk.document(path, parse_toml) for path in paths)):
            yield ConfigFile("worktree", document, Node({}, document.source.span()), Schema(), ())


def environment_violations(root: Node) -> Iterator[Violation]:
    """What Codex refuses in `environments.toml`, beyond its shape."""
    ids: dict[str, Node] = {}
    for environment in root.array_at("environments"):
        if environment.type == "table":
            yield from _transport(environment)
        if (node := environment.get("id")) and node.string is not None:
            yield from _id(node, ids.setdefault(node.string, node))
    default = root.get("default")
    if default is None or default.string is None:
        return
    name, has_local = default.string.strip(), root.value_at("include_local") is not False
    if name not in ids and name.lower() != "none" and not (name == "local" and has_local):
        advice = "name one of `[[environments]]`, or delete this line"
        yield Violation("value", default.span, "no environment has this id", advice, is_absence=True)


def _id(node: Node, first: Node) -> Iterator[Violation]:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", node.value):
        yield Violation("value", node.span, "this is not a valid id", "use up to 64 letters, digits, `_` and `-`")
    elif node.value == "local" or node.value.lower() == "none":
        yield Violation("value", node.span, "this id is reserved", "choose another")
    elif first is not node:
        yield Violation("value", node.span, "two environments have this id", "rename one", first.span)


def _transport(environment: Node) -> Iterator[Violation]:
    keys = environment.table
    if not keys.keys() & _TRANSPORT_KEYS.keys():
        problem = "this environment has neither `url` nor `program`"
        yield Violation("value", environment.place, problem, "add one of them", is_absence=True)
        return
    own, other = ("url", "program") if "url" in keys else ("program", "url")
    for name in [other] if other in keys else _TRANSPORT_KEYS[other]:
        yield from clash("value", keys, name, own)
    yield from blank("value", environment, "program")
    if (url := keys.get("url")) and url.string is not None and not re.match(r"\s*wss?://[^\s/]", url.string):
        yield Violation("value", url.span, "this is not a WebSocket address", "start it with `ws://` or `wss://`")
    for name in ("connect_timeout_sec", "initialize_timeout_sec"):
        if (timeout := keys.get(name)) and timeout.type in ("integer", "float") and not timeout.value >= 0:
            yield Violation("value", timeout.span, f"`{name}` is not a length of time", "give a number of seconds")
