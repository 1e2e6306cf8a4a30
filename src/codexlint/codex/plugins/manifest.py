"""A plugin's manifest, in Codex's own format or the portable one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.schema import Schema, as_table
from codexlint.codex.disk import Disk
from codexlint.codex.plugins.markers import CODEX_MANIFEST, PORTABLE_SCHEMAS, first_document, manifest_document
from codexlint.codex.plugins.validation import ANY, OPTIONAL_STRING, STRING, STRINGS, last_wins, type_errors
from codexlint.codex.release import Release
from codexlint.syntax.source import ParseError
from codexlint.syntax.tree import Document, Node

PORTABLE_SCHEMA = f"{PORTABLE_SCHEMAS}1.0.0/plugin.schema.json"
VERSION_PATTERN = r"(?!\.\.?$)[A-Za-z0-9.+_-]+"

_PORTABLE_NAME = r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?"
_LINKS = ("website", "privacyPolicy", "termsOfService")
_INTERFACE_STRINGS = (
    *("displayName", "shortDescription", "longDescription", "developerName", "category", "brandColor"),
    *("composerIcon", "logo", "logoDark"),
    *(link + suffix for link in _LINKS for suffix in ("URL", "Url")),
)
_INTERFACE = {
    **dict.fromkeys(_INTERFACE_STRINGS, OPTIONAL_STRING),
    **dict.fromkeys(("capabilities", "screenshots"), STRINGS),
    "defaultPrompt": ANY,
}
_FIELDS = {
    "name": STRING,
    **dict.fromkeys(("version", "description", "apps"), OPTIONAL_STRING),
    "keywords": STRINGS,
    **dict.fromkeys(("skills", "mcpServers", "hooks"), ANY),
    "interface": Schema(["table", "null"], keys=_INTERFACE, order=list(_INTERFACE)),
}
_AUTHOR_KEYS = ("name", "email", "url")
_PORTABLE_FIELDS = {
    **dict.fromkeys(("$schema", "name", "version", "description", "homepage", "repository", "license"), STRING),
    "author": Schema(["table"], keys=dict.fromkeys(_AUTHOR_KEYS, STRING), unknown="fatal", order=_AUTHOR_KEYS),
    "keywords": STRINGS,
    "extensions": ANY,
}
MANIFEST_SCHEMA = Schema(["table"], keys=_FIELDS, order=list(_FIELDS))
PORTABLE_MANIFEST_SCHEMA = Schema(["table"], keys=_PORTABLE_FIELDS, required=["name"])


class Manifest(NamedTuple):
    document: Document
    root: Node  # holds `name` and `version`
    fields: Node  # names the plugin's parts; in the portable format, this is Codex's extension
    errors: tuple[ParseError, ...] = ()  # each makes Codex drop the plugin
    is_portable: bool = False


def read_manifest(folder: str, disk: Disk, release: Release) -> Manifest | None:
    portable = first_document(folder, ["plugin.json"], disk) if release.has("plugin_portable_format") else None
    if portable and not portable.errors and str(portable.root.value_at("$schema")).startswith(PORTABLE_SCHEMAS):
        return _portable(portable, folder, disk)
    document = manifest_document(folder, disk, release)
    if document is None:
        return None
    root = as_table(document.root, MANIFEST_SCHEMA)
    return Manifest(document, root, root, (*document.errors, *_field_errors(root)))


def _portable(document: Document, folder: str, disk: Disk) -> Manifest:
    root = last_wins(document.root)
    errors = list(_portable_errors(root))
    extension = root.get("extensions", "com.openai")
    if extension and extension.type == "table":
        errors += _field_errors(extension)
    else:
        extension = root.with_members({})
        # Codex still parses its own manifest then, although it takes no parts from it.
        if own := first_document(folder, [CODEX_MANIFEST], disk):
            errors += [*own.errors, *_field_errors(own.root)]
    return Manifest(document, root, extension, tuple(errors), is_portable=True)


def _field_errors(fields: Node) -> Iterator[ParseError]:
    yield from type_errors(fields, MANIFEST_SCHEMA)
    for link in _LINKS:
        if fields.get("interface", f"{link}URL") and (second := fields.get("interface", f"{link}Url")):
            yield ParseError(second.place, f"this is `{link}URL` given twice", advice="keep one")


def _portable_errors(root: Node) -> Iterator[ParseError]:
    schema, name = root.table["$schema"], root.get("name")
    if schema.value != PORTABLE_SCHEMA:
        yield ParseError(schema.span, "Codex does not know this `$schema`", advice=f"write `{PORTABLE_SCHEMA}`")
    yield from type_errors(root, PORTABLE_MANIFEST_SCHEMA)
    if name and name.string is not None and not re.fullmatch(_PORTABLE_NAME, name.string):
        advice = "use up to 64 lower-case letters and digits, with single hyphens or dots between them"
        yield ParseError(name.span, "this is not a valid name in the portable format", advice=advice)
