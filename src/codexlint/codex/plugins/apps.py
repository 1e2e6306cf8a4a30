"""A plugin's .app.json."""

from collections.abc import Iterator

from codexlint.codex.config.schema import Schema
from codexlint.codex.disk import Disk
from codexlint.codex.plugins.parts import Plugin, locations
from codexlint.codex.plugins.validation import STRING, type_errors
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import ParseError

_APP = Schema(["table"], keys={"id": STRING}, required=["id"])
APPS_SCHEMA = Schema(["table"], keys={"apps": Schema(["table"], values=_APP)})


def app_errors(plugin: Plugin, disk: Disk) -> Iterator[ParseError]:
    """Codex tells of these only in its log."""
    for location in locations(plugin, "apps"):
        if document := disk.document(location.path, parse_json):
            yield from document.errors or type_errors(document.root, APPS_SCHEMA)
            ids = (app.get("id") for app in document.root.table_at("apps").values())
            yield from (
                ParseError(one.span, "`id` is blank", advice="fill it in") for one in ids if one and one.is_blank
            )
