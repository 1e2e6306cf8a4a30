"""A skill's agents/openai.yaml. On any error Codex silently goes on as if there were no such file."""

import os
from typing import NamedTuple

from codexlint.codex.config.schema import Schema
from codexlint.codex.disk import Disk
from codexlint.codex.plugins.validation import PRODUCTS, is_for_codex, type_errors
from codexlint.syntax.source import ParseError
from codexlint.syntax.tree import Document, Node
from codexlint.syntax.yaml import parse_yaml

_TEXT = Schema(["string", "boolean", "null"])
_INTERFACE = ("display_name", "short_description", "icon_small", "icon_large", "brand_color", "default_prompt")
_TOOL = Schema(["table"], keys=dict.fromkeys(("type", "value", "description", "transport", "command", "url"), _TEXT))
_POLICY = {"allow_implicit_invocation": Schema(["boolean", "null"]), "products": PRODUCTS}
METADATA_SCHEMA = Schema(
    ["table"],
    keys={
        "interface": Schema(["table", "null"], keys=dict.fromkeys(_INTERFACE, _TEXT)),
        "dependencies": Schema(["table", "null"], keys={"tools": Schema(["array"], items=_TOOL)}),
        "policy": Schema(["table", "null"], keys=_POLICY),
    },
)


class Metadata(NamedTuple):
    document: Document
    errors: tuple[ParseError, ...]

    @property
    def hides_from_model(self) -> bool:
        """Whether only the user can call the skill up."""
        return not self.errors and self.document.root.value_at("policy", "allow_implicit_invocation") is False

    @property
    def servers(self) -> list[Node]:
        """The MCP servers that the skill depends on."""
        tools = [] if self.errors else self.document.root.array_at("dependencies", "tools")
        return [tool for tool in tools if str(tool.value_at("type")).lower() == "mcp"]

    @property
    def is_for_other_products(self) -> bool:
        products = self.document.root.array_at("policy", "products")
        return not self.errors and bool(products) and not is_for_codex(products)


def metadata_path(skill_path: str) -> str:
    return os.path.join(os.path.dirname(skill_path), "agents", "openai.yaml")


def read_metadata(skill_path: str, disk: Disk) -> Metadata | None:
    document = disk.document(metadata_path(skill_path), parse_yaml)
    return document and Metadata(document, document.errors or tuple(type_errors(document.root, METADATA_SCHEMA)))
