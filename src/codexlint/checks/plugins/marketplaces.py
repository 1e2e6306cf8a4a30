"""Marketplaces that Codex cannot read, and entries that it drops or cannot install."""

import os
from collections.abc import Iterator

from codexlint.checks.plugins.findings import as_note, dropped
from codexlint.codex.plugins.markers import CODEX_MANIFEST, CODEX_MARKETPLACE, is_another_tools
from codexlint.codex.plugins.marketplace import (
    OPENAI_MARKETPLACES,
    Entry,
    Marketplace,
    has_reserved_name,
    is_valid_source_path,
    local_path,
    read_marketplace,
)
from codexlint.codex.plugins.shipped import Listing, is_meant_for_codex, listings, marketplaces
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node
from codexlint.wording import code, short_path

_RESERVED = "this name is reserved, so Codex lists the marketplace only when it comes from OpenAI"


@check("invalid-marketplace", "error", has_fix=True)
def invalid_marketplace(setup: Setup) -> Iterator[Finding]:
    for marketplace in marketplaces(setup):
        own = [listing for listing in listings(setup) if listing.marketplace is marketplace]
        findings = [*_refusals(marketplace, setup), *filter(None, (_uninstallable(one, setup) for one in own))]
        has_codex_plugin = any(one.plugin and is_meant_for_codex(one.plugin) for one in own)
        if has_codex_plugin or not is_another_tools(marketplace.document.source.path):
            yield from findings
        else:
            yield from map(as_note, findings)
    for name, entry in setup.config.table_at("marketplaces").items():
        if name not in OPENAI_MARKETPLACES and entry.value_at("source_type") != "git":
            yield from filter(None, [_configured(entry, setup)])
        elif _borrows_a_curated_name(name, entry, setup):
            yield Finding(entry.place, "warning", "dropped", _RESERVED, "choose another name, here and in its file")


def _borrows_a_curated_name(name: str, entry: Node, setup: Setup) -> bool:
    """The desktop app registers OpenAI's other marketplaces by this very means, and keeps its own below `.tmp`."""
    is_own = entry.value_at("source_type") == "local" and ".tmp" not in str(entry.value_at("source"))
    return is_own and "curated" in name and setup.release.has("marketplace_names_reserved")


def _refusals(marketplace: Marketplace, setup: Setup) -> Iterator[Finding]:
    yield from dropped(marketplace.errors, "error", "Codex lists none of this marketplace's plugins")
    if has_reserved_name(marketplace, setup.release):
        yield Finding(
            marketplace.document.root.table["name"].span, "warning", "dropped", _RESERVED, "choose another name"
        )
    for entry in marketplace.entries:
        for finding in dropped(entry.errors, "error", "Codex silently drops this entry"):
            yield finding._replace(fix=_with_dot(entry, finding.span))


def _with_dot(entry: Entry, span: Span) -> Fix | None:
    path = local_path(entry.node)
    if path is None or path.span != span or ":" in path.value or not is_valid_source_path(f"./{path.value}"):
        return None
    return at_node.replace(path, f"./{path.value}", evident=True)


def _uninstallable(listing: Listing, setup: Setup) -> Finding | None:
    path, disk = local_path(listing.entry.node), setup.disk
    if listing.manifest or path is None or not listing.entry.is_listed:
        return None
    if not disk.is_folder(listing.folder):
        if setup.invocation.is_copy:
            return None
        problem, advice = "there is no such folder", "paths start at the marketplace's root, not at this file"
    elif disk.entries(listing.folder):
        problem, advice = "this folder has no manifest", f"add `{CODEX_MANIFEST}` to it"
    else:
        return None  # a submodule that is not checked out
    message = f"{problem}, so Codex lists the plugin and cannot install it"
    return Finding(path.span, "error", "dropped", message, advice, cause=message)


def _configured(entry: Node, setup: Setup) -> Finding | None:
    """A relative source starts wherever Codex does, so nothing is known of it."""
    source, cost = entry.get("source"), "so `codex plugin list` fails"
    if source is None or entry.get("source_type") is None:
        if not setup.is_live or entry.type != "table":
            return None
        message = f"this marketplace needs both `source` and `source_type`, {cost}"
        return Finding(entry.place, "warning", "dropped", message, "add it again with `codex plugin marketplace add`")
    root = source.string or ""
    if root.startswith(("~", "$")):
        message = f"a marketplace's `source` is not expanded, {cost}"
        return Finding(source.span, "warning", "dropped", message, "write the whole path")
    if not os.path.isabs(root) or not setup.can_look_up(root) or setup.is_foreign(source.span.path):
        return None
    marketplace = read_marketplace(root, setup.disk, setup.release)
    if marketplace is None:
        message = f"there is no `{CODEX_MARKETPLACE}` in {code(short_path(root, setup))}, {cost}"
        return Finding(source.span, "warning", "dropped", message, "name the marketplace's root, or delete this table")
    if not marketplace.errors:
        return None
    message, advice = f"Codex cannot read this marketplace, {cost}", f"run {code(f'codexlint {root}')} to see why"
    return Finding(source.span, "warning", "dropped", message, advice)
