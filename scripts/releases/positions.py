"""Try a value at one position of a TOML file and read Codex's complaint, in a few milliseconds."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from scripts.releases.storage import Shape

Document = dict[str, Any]

CONFIG, ENVIRONMENTS, REQUIREMENTS = "home/config.toml", "home/environments.toml", "etc/codex/requirements.toml"
NONSENSE = "zzqx"  # a name that Codex does not know
POISON = [[1.5]]  # a value that no setting takes
SAMPLES = {"boolean": True, "integer": 1, "string": NONSENSE, "array": [], "table": {}, "float": 1.5}
TYPE_ERROR = re.compile(
    "invalid (type|value(?! for `)|length)|unknown (variant|field)|did not match any|wanted exactly|wanted string"
)
QUOTED_LINE = re.compile(r"TOML parse error at .*\n(?: *\d* \|.*\n)+")


class Server(Protocol):
    tree: Path

    def call(self, method: str) -> dict[str, Any]: ...


class Position(NamedTuple):
    server: Server
    path: tuple[str, ...] = ()
    document: Callable[[Any], Document] = dict  # builds the whole file around a value at this position
    # The untagged enum at or above this position. It hides what is inside: all its errors read "did not match".
    untagged: str | None = None
    file: str = CONFIG

    def inside(self, step: str, wrap: Callable[[Any], Any]) -> "Position":
        return self._replace(path=(*self.path, step), document=lambda value: self.document(wrap(value)))

    def key(self, name: str, siblings: Document | None = None) -> "Position":
        """The key is written before its siblings, since Codex reports only the first error."""
        others = {other: value for other, value in (siblings or {}).items() if other != name}
        return self.inside(name, lambda value: {name: value, **others})

    def any_key(self) -> "Position":
        return self.inside("*", lambda value: {NONSENSE: value})

    def beside(self, siblings: Document) -> "Position":
        """The same table, with `siblings` added to whatever is tried in it."""
        return self._replace(document=lambda table: self.document(siblings | table))

    def value_in(self, config: Any) -> Any:
        """What stands at this position in a configuration that Codex gave back, or None."""
        for step in self.path:
            config = config.get(NONSENSE if step == "*" else step) if isinstance(config, dict) else None
        return config

    def read(self, value: object) -> dict[str, Any]:
        (self.server.tree / self.file).write_text(to_toml(self.document(value)), encoding="utf-8")
        return self.server.call("config/read")

    def error(self, value: object) -> str:
        return QUOTED_LINE.sub("", self.read(value).get("error", {}).get("message", ""))

    def type_error(self, value: object) -> str:
        """Only serde's errors. Codex's own checks come later, so a value that fails one has the right type."""
        error = self.error(value)
        return error if TYPE_ERROR.search(error) else ""

    def takes(self, value: object) -> bool:
        return not self.type_error(value)


def sample(shape: Shape) -> Any:
    """A value that fits the shape."""
    if "enum" in shape:
        return shape["enum"][-1]
    if shape["types"] == ["table"]:
        return required_keys(shape)
    return SAMPLES.get(shape["types"][0], True)


def required_keys(shape: Shape) -> Document:
    return {name: sample(shape["keys"][name]) for name in shape.get("required", [])}


def listed_names(error: str) -> list[str]:
    """The names on offer in "unknown variant `x`, expected `a` or `b`", and the like."""
    return re.findall(r"`([^`]*)`", error[max(error.find("unknown "), 0) :].partition("\n")[0])[1:]


def to_toml(document: Document) -> str:
    """tomlkit would take longer to write each of many thousand documents than Codex takes to read it."""
    return "".join(f'"{key}"={_inline(value)}\n' for key, value in document.items())


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key}"={_inline(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_inline, value)) + "]"
    return json.dumps(value)
