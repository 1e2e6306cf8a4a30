"""marketplace.json: what makes Codex refuse the file, and what makes it drop one entry."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.schema import Schema
from codexlint.codex.disk import Disk
from codexlint.codex.plugins.markers import below, marketplace_document
from codexlint.codex.plugins.validation import ANY, OPTIONAL_STRING, PRODUCTS, STRING, is_for_codex, type_errors
from codexlint.codex.release import Release
from codexlint.syntax.source import ParseError, trim
from codexlint.syntax.tree import Document, Node

NAME_PATTERN = r"[A-Za-z0-9_-]+"
OPENAI_MARKETPLACES = (
    *("openai-curated", "openai-api-curated", "openai-curated-remote", "openai-bundled", "openai-bundled-alpha"),
    *("openai-primary-runtime", "created-by-me-remote", "workspace-directory", "workspace-shared-with-me"),
)

_NAME_ADVICE = "use only ASCII letters, digits, `_` and `-`"
_POLICY = {
    "installation": Schema(["string"], enum=["AVAILABLE", "NOT_AVAILABLE", "INSTALLED_BY_DEFAULT"]),
    "authentication": Schema(["string"], enum=["ON_INSTALL", "ON_USE"]),
    "products": PRODUCTS._replace(types=["array", "null"]),
}
_ENTRY = {
    "name": STRING,
    "source": ANY,
    "policy": Schema(["table"], keys=_POLICY, order=list(_POLICY)),
    "category": OPTIONAL_STRING,
}
MARKETPLACE_SCHEMA = Schema(
    ["table"],
    keys={
        "name": STRING,
        "interface": Schema(["table", "null"], keys={"displayName": OPTIONAL_STRING}, order=["displayName"]),
        "plugins": Schema(["array"], items=Schema(["table"], keys=_ENTRY, required=["name", "source"])),
    },
    required=["name", "plugins"],
)


def _source_schema(*required: str, optional: tuple[str, ...] = ()) -> Schema:
    keys = dict.fromkeys(required, STRING) | dict.fromkeys(optional, OPTIONAL_STRING)
    return Schema(["table"], keys=keys, required=required)


SOURCE_SCHEMA = Schema(
    ["table", "string"],
    tag="source",
    variants={
        "local": _source_schema("path"),
        "url": _source_schema("url", optional=("path", "ref", "sha")),
        "git-subdir": _source_schema("url", "path", optional=("ref", "sha")),
        "npm": _source_schema("package", optional=("version", "registry")),
    },
)
_GIT_ADDRESS = r"(?s)(?:https?|ssh|file)://.*|git@.*:.*|/.*|\./.*|[\w.-]+/[\w.-]+"
_NPM_PACKAGE = r"(?:@[\w.-]+/)?[\w.-]+"


class Entry(NamedTuple):
    node: Node
    errors: tuple[ParseError, ...]  # each makes Codex drop the entry
    folder: str | None  # of a local plugin

    @property
    def name(self) -> str:
        return str(self.node.value_at("name"))

    @property
    def is_listed(self) -> bool:
        """An entry for other products is left out on purpose."""
        products = self.node.get("policy", "products")
        return not self.errors and (products is None or products.type != "array" or is_for_codex(products.array))


class Marketplace(NamedTuple):
    root: str
    document: Document
    errors: tuple[ParseError, ...]  # each makes Codex drop the file
    entries: tuple[Entry, ...]

    @property
    def name(self) -> str:
        return str(self.document.root.value_at("name"))


def read_marketplace(root: str, disk: Disk, release: Release) -> Marketplace | None:
    document = marketplace_document(root, disk, release)
    if document is None:
        return None
    is_parsed = bool(document.root.value) or not document.errors
    errors = [*document.errors, *(type_errors(document.root, MARKETPLACE_SCHEMA) if is_parsed else ())]
    name = document.root.get("name")
    if name and name.string is not None and not re.fullmatch(NAME_PATTERN, name.string):
        errors.append(ParseError(name.span, "this is not a valid name for a marketplace", advice=_NAME_ADVICE))
    return Marketplace(root, document, tuple(errors), tuple(_entries(document, root, release)))


def has_reserved_name(marketplace: Marketplace, release: Release) -> bool:
    return release.has("marketplace_names_reserved") and marketplace.name in OPENAI_MARKETPLACES


def is_plugin_name(name: str, release: Release) -> bool:
    steps = name.split(".") if release.has("plugin_name_may_have_dots") else [name]
    return all(re.fullmatch(NAME_PATTERN, step) for step in steps)


def local_path(entry: Node) -> Node | None:
    source = entry.get("source")
    path = source.get("path") if source and source.value_at("source") == "local" else source
    return path if path and path.string is not None else None


def is_valid_source_path(written: str) -> bool:
    return written in (".", "./") or (written.startswith("./") and _stays_inside(written[2:]))


def _entries(document: Document, root: str, release: Release) -> Iterator[Entry]:
    takes_bare_paths = ".cursor-plugin" in document.source.path.split(os.sep)[-2:]
    taken: dict[str, Node] = {}
    for node in document.root.array_at("plugins"):
        name, source, path = node.get("name"), node.get("source"), local_path(node)
        if name is None or name.string is None or source is None:
            continue
        is_valid = path and (is_valid_source_path(path.value) or (takes_bare_paths and _stays_inside(path.value)))
        errors = list(type_errors(source, SOURCE_SCHEMA, "`source`")) or list(_address_errors(source))
        if path and not is_valid:
            advice = "start it with `./` at the marketplace's root, and use no `..`"
            errors.append(ParseError(path.span, "this is not a `./` path within the marketplace", advice=advice))
        if not is_plugin_name(name.string, release):
            errors.append(ParseError(name.span, "this is not a valid name for a plugin", advice=_NAME_ADVICE))
        if not errors and (first := taken.setdefault(name.string, name)) is not name:
            errors.append(ParseError(name.span, "an earlier entry has this name", advice="keep one", first=first.span))
        if (products := node.get("policy", "products")) and products.value == []:
            errors.append(ParseError(products.span, "an empty `products` means no product", advice="delete it"))
        yield Entry(node, tuple(errors), below(root, path.value) if path and is_valid else None)


def _address_errors(source: Node) -> Iterator[ParseError]:
    kind, url, path, package = source.value_at("source"), source.get("url"), source.get("path"), source.get("package")
    if kind == "npm" and package and not re.fullmatch(_NPM_PACKAGE, trim(package.value)):
        yield ParseError(package.span, "this is not the name of an npm package", advice="write `name` or `@scope/name`")
    if kind not in ("url", "git-subdir"):
        return
    if url and (not re.fullmatch(_GIT_ADDRESS, trim(url.value)) or url.value.startswith("../")):
        yield ParseError(url.span, "this is not the address of a git repository", advice="give its whole URL")
    if path and path.string is not None and not _stays_inside(trim(path.string).removeprefix("./")):
        advice = 'name a folder in it; for the whole repository, write `"source": "url"` with no `path`'
        yield ParseError(path.span, "this is not a folder within the repository", advice=advice)


def _stays_inside(relative: str) -> bool:
    steps = relative.split("/")
    return steps[0] not in ("", ".") and ".." not in steps
