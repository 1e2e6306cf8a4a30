"""The shapes of the files beside config.toml that can stop Codex from starting."""

import json
from collections.abc import Callable
from typing import Any

from scripts.releases.key_bindings import key_bindings
from scripts.releases.key_search import KeySearch
from scripts.releases.positions import ENVIRONMENTS, NONSENSE, REQUIREMENTS, SAMPLES, listed_names
from scripts.releases.shapes import ShapeProber
from scripts.releases.storage import Shape, Table
from tests.real.driver import Codex

JSON_SAMPLES = {**SAMPLES, "null": None}
DEEPEST_CATALOGUE_FIELD = 5


class Restarting:
    """A server that is started anew for each call, since Codex reads `environments.toml` only once."""

    def __init__(self, codex: Codex) -> None:
        self._codex = codex
        self.tree = codex.tree()

    def call(self, method: str) -> dict[str, Any]:
        with self._codex.app_server(self.tree) as server:
            return server.call(method)


def other_files(codex: Codex, search: KeySearch, config: Shape) -> tuple[Table, list[str]]:
    """A table whose root has one key for each file, and the gaps in it. It also holds the clashes of key bindings."""
    with codex.app_server(codex.tree({REQUIREMENTS: ""})) as server:
        prober = ShapeProber(codex, search, server)
        shapes = {
            "requirements": prober.root(server, REQUIREMENTS),
            "environments": prober.root(Restarting(codex), ENVIRONMENTS),
            "model_catalog": _model_catalogue(codex),
        }
    return {
        "codex": codex.version,
        "root": {"types": ["table"], "keys": shapes},
        "key_bindings": key_bindings(codex, config),
    }, prober.gaps


def _model_catalogue(codex: Codex) -> Shape:
    """Codex passes over unknown fields here, so those of a bundled model are the ones to try."""
    bundled = json.loads(codex.run(codex.tree(), "debug", "models").stdout)["models"][0]
    example = {"models": [bundled]}
    files = {"home/config.toml": 'model_catalog_json = "models.json"', "home/models.json": json.dumps(example)}
    with codex.app_server(codex.tree(files)) as server:

        def error(catalogue: object) -> str:
            (server.tree / "home/models.json").write_text(json.dumps(catalogue), encoding="utf-8")
            return str(server.call("config/read").get("error", {}).get("message", ""))

        return _shape_like(example, error, DEEPEST_CATALOGUE_FIELD)


def _shape_like(example: object, error: Callable[[object], str], depth: int) -> Shape:
    """`error` gives Codex's complaint about the file with another value in the place of `example`."""
    errors = {kind: error(value) for kind, value in JSON_SAMPLES.items()}
    types = [
        kind
        for kind, text in errors.items()
        if not text or type(example) is type(JSON_SAMPLES[kind]) or "missing field" in text
    ]
    if "table" in types and "float" in types:  # Codex's JSON reader passes such a number on as a table
        types.remove("float")
    if f"unknown variant `{NONSENSE}`" in errors["string"]:
        return {"types": sorted({"string", *types}), "enum": listed_names(errors["string"])}
    shape: Shape = {"types": types}
    if depth and isinstance(example, list) and example:
        shape["items"] = _shape_like(example[0], lambda item: error([item]), depth - 1)
    elif depth and isinstance(example, dict):
        shape |= _fields_like(example, error, depth - 1)
    return shape


def _fields_like(example: dict[str, object], error: Callable[[object], str], depth: int) -> Shape:
    def shape_of(name: str) -> Shape:
        return _shape_like(example[name], lambda value: error({**example, name: value}), depth)

    def is_required(name: str) -> bool:
        return "missing field" in error({key: value for key, value in example.items() if key != name})

    return {"keys": {name: shape_of(name) for name in example}, "required": list(filter(is_required, example))}
