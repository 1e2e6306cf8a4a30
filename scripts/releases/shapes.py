"""Derive the shape of a TOML file, position by position, from the errors that Codex gives for wrong values."""

import re

from scripts.releases.key_search import KeySearch, hidden_required_key
from scripts.releases.positions import (
    CONFIG,
    NONSENSE,
    POISON,
    REQUIREMENTS,
    SAMPLES,
    Document,
    Position,
    Server,
    listed_names,
    to_toml,
)
from scripts.releases.storage import Shape
from tests.real.driver import AppServer, Codex

LOWER_BOUNDS = (1, 0, -(2**31))
UPPER_BOUNDS = (2**8 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)
KEYBINDING = "ctrl-a"
ROOT_STRUCTS = {CONFIG: "struct ConfigToml", REQUIREMENTS: "struct ConfigRequirementsToml"}


class ShapeProber:
    def __init__(self, codex: Codex, search: KeySearch, strict_server: AppServer) -> None:
        self._codex = codex
        self._search = search
        self._strict_server = strict_server
        self._by_rust_type: dict[str, Shape] = {}
        self.gaps: list[str] = []

    def root(self, server: Server, file: str = CONFIG) -> Shape:
        return {"types": ["table"], **self._table(Position(server, file=file), ROOT_STRUCTS.get(file, ""))}

    def _shape(self, at: Position) -> Shape:
        error = at.type_error(SAMPLES["float"])
        untagged = _found(r"(untagged enum \w+)", error)
        if not untagged or at.untagged:
            return self._value(at, _found(r", expected (.*)", error) or "")
        shape = self._by_rust_type.get(untagged) or self._value(at._replace(untagged=untagged), "")
        if "table" not in shape["types"]:  # one generic enum wraps many different tables
            self._by_rust_type[untagged] = shape
        return shape

    def _value(self, at: Position, expected: str) -> Shape:
        if expected == "a boolean":
            return {"types": ["boolean"]}
        errors = {kind: at.type_error(value) for kind, value in SAMPLES.items()}
        if errors["string"] and ("invalid value" in errors["string"] or at.takes(KEYBINDING)):
            errors["string"] = ""  # it takes strings, though not every one
        types = [kind for kind, error in errors.items() if not error]
        if len(types) == len(SAMPLES):
            return {"types": ["any"]}
        if "unknown variant" in errors["string"]:
            return self._enum(at, listed_names(errors["string"]))
        shape: Shape = {"types": types}
        if expected.startswith(("struct", "internally tagged")) or (at.untagged and {"array", "table"} <= set(types)):
            shape["types"] = types = [kind for kind in types if kind != "array"]
            if "invalid type: sequence" not in errors["array"]:
                shape |= _without_empty(
                    {"positional": True, "all_defaults": not errors["array"] and not _missing_field(at.error([]))}
                )
        if "integer" in types:
            shape |= _bounds(at)
        if "array" in types:
            shape["items"] = self._shape(at.inside("[]", lambda item: [item]))
        if expected.startswith("internally tagged"):
            shape |= self._tagged_variants(at)
        elif "table" in types:
            shape |= self._table(at, expected)
        return shape | self._hidden_forms(at, types) if at.untagged else shape

    def _hidden_forms(self, at: Position, types: list[str]) -> Shape:
        """Inside an untagged enum, an enum or a table with a required key refuses every plain sample."""
        if set(types) <= {"table"} and (values := self._search.hidden_values(at)):
            return {"types": [*types, "string"], "enum": values, "uncertain": True}
        if "table" not in types and (name := hidden_required_key(at)):
            return {"types": [*types, "table"], **self._table(at.beside({name: NONSENSE}), ""), "required": [name]}
        return {} if types else {"types": ["any"], "uncertain": True}

    def _enum(self, at: Position, names: list[str]) -> Shape:
        plain = list(filter(at.takes, names))
        variants = {name: self._shape(at.key(name)) for name in names if name not in plain}
        removed = [name for name in plain if "no longer supported" in at.error(name)]
        types = ["string", "table"] if variants else ["string"]
        return _without_empty({"types": types, "enum": plain, "removed_values": removed, "variants": variants})

    def _tagged_variants(self, at: Position) -> Shape:
        tag = _missing_field(at.error({}))
        assert tag
        variants = {}
        for name in listed_names(at.type_error({tag: NONSENSE})):
            variant = at.beside({tag: name})._replace(path=(*at.path, f"<{name}>"))
            variants[name] = {"types": ["table"], **self._table(variant, "", tag)}
        return {"tag": tag, "variants": variants}

    def _table(self, at: Position, expected: str, tag: str | None = None) -> Shape:
        struct = _found(r"^struct (?:variant )?([\w:]+)", expected)
        if struct in self._by_rust_type:
            return self._by_rust_type[struct]
        shape, keys = self._layout(at, expected, struct, tag)
        required = _required(at, keys)
        minimum = _least_valid_table(at, required)
        if "name" in minimum:
            required |= minimum
        if not shape:
            shape["unknown"] = self._fate_of_unknown_key(at.beside(minimum))
            if shape["unknown"] in ("warned", "strict-only") and at.file == CONFIG:
                keys |= self._keys_that_take_anything(at.beside(minimum), keys)
        if keys and "values" not in shape and at.file == CONFIG:
            keys |= _echoed_keys(at, minimum)
        keys.discard(tag or "")
        children = {name: self._shape(at.key(name, _siblings_for(at, name, minimum))) for name in sorted(keys)}
        shape |= _without_empty({"required": list(required), "keys": children})
        if struct:
            self._by_rust_type[struct] = shape
            counts = self._search.names.field_counts.get(struct, {0})  # aliases come on top of these
            if len(keys) < max(counts) and len(keys) not in counts:
                shape["uncertain"] = True
                self.gaps.append(f"{'.'.join(at.path) or struct}: found {len(keys)} of {max(counts)} keys")
        return shape

    def _layout(self, at: Position, expected: str, struct: str | None, tag: str | None) -> tuple[Shape, set[str]]:
        """What a table does with other keys, if the error for one shows it, and the table's own keys."""
        error = at.type_error({NONSENSE: POISON})
        if "unknown field" in error:
            return {"unknown": "fatal"}, set(listed_names(error))
        if not error and expected == "a map":
            return {"values": {"types": ["any"]}}, set()
        if not error:
            return {}, self._search.open_keys(at, struct, tag)
        entry = at.any_key()
        if at.untagged and not any(map(entry.takes, [*SAMPLES.values(), "allow", "read"])):
            return {"unknown": "fatal", "uncertain": True}, self._search.hidden_keys(at)
        has_fields_too = struct and NONSENSE not in error  # serde loses the key's name in a flattened map
        return {"values": self._shape(entry)}, self._search.open_keys(at, struct, tag) if has_fields_too else set()

    def _fate_of_unknown_key(self, at: Position) -> str:
        if at.file == REQUIREMENTS:  # which `--strict-config` does not cover
            return "warned" if self._warns(at.file, at.document({NONSENSE: 1})) else "silent"
        strict_error = at._replace(server=self._strict_server).error({NONSENSE: 1})
        if not re.search(f"unknown configuration field `.*{NONSENSE}`", strict_error):
            # If no valid table could be built, Codex never got as far as looking for unknown keys.
            return "undetermined" if at.error({}).startswith("invalid configuration") else "silent"
        document = at.document({NONSENSE: 1})
        if "permissions" in document:
            document["default_permissions"] = ":read-only"
        return "warned" if self._warns(at.file, document) else "strict-only"

    def _warns(self, file: str, document: Document) -> bool:
        with self._codex.app_server(self._codex.tree({file: to_toml(document)})) as server:
            server.call("config/read")
            return any("unrecognized configuration" in text for text in server.warnings)

    def _keys_that_take_anything(self, at: Position, keys: set[str]) -> set[str]:
        strict = at._replace(server=self._strict_server)
        return {name for name in self._search.likely_siblings(at, keys) if not strict.error({name: 1})}


def _bounds(at: Position) -> Shape:
    bounds = {
        "min": next((bound for bound in LOWER_BOUNDS if not at.takes(bound - 1)), None),
        "max": next((bound for bound in UPPER_BOUNDS if not at.takes(bound + 1)), None),
    }
    return {name: bound for name, bound in bounds.items() if bound is not None}


def _required(at: Position, keys: set[str]) -> Document:
    """The keys that serde demands, each with a value of its type."""
    required: Document = {}
    while (name := _missing_field(at.error(required))) in keys and name not in required:
        field = at.key(name)
        values = [*listed_names(field.type_error(NONSENSE)), *SAMPLES.values()]
        required[name] = next(filter(field.takes, values), NONSENSE)
    return required


def _least_valid_table(at: Position, required: Document) -> Document:
    """Codex's own checks ask for more than serde does: an MCP server's command, a provider's name."""
    error = at.error(required)
    if "invalid transport" in error:
        return {"command": NONSENSE}
    if "name must not be empty" in error:
        return {"name": NONSENSE}
    return {name: value for name, value in required.items() if at.takes({name: value})}  # else it hides other errors


def _siblings_for(at: Position, name: str, minimum: Document) -> Document:
    needs_url = "command" in minimum and "not supported for stdio" in at.error({**minimum, name: {}})
    return {"url": NONSENSE} if needs_url else minimum


def _echoed_keys(at: Position, minimum: Document) -> set[str]:
    """`config/read` gives unset fields back as null, those that take any value among them."""
    echo = at.value_in(at.read(minimum).get("result", {}).get("config"))
    return set(echo) if isinstance(echo, dict) else set()


def _missing_field(error: str) -> str | None:
    return _found(r"missing field `(.*?)`", error)


def _found(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text)
    return match[1] if match else None


def _without_empty(shape: Shape) -> Shape:
    return {field: value for field, value in shape.items() if value}
