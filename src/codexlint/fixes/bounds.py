"""What no fix may do, safe or not: grant trust, or touch a file that is not the tree's own."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

from codexlint.codex.agents import roster
from codexlint.codex.disk import is_within
from codexlint.codex.setup import Setup, derived
from codexlint.finding import Finding
from codexlint.fixes.links import Trees
from codexlint.fixes.model import Fix
from codexlint.syntax.tree import KeyPath

_TRUST_KEYS = ("trust_level", "trusted_hash", "trusted_content_hash")


def within_bounds(findings: list[Finding], setups: Sequence[Setup]) -> list[Finding]:
    """The findings without the fixes that no dry run is needed to rule out."""
    may_edit = cache(lambda path: any(_may_edit(path, setup) for setup in setups))

    def is_allowed(fix: Fix) -> bool:
        is_in_files = all(edit.span.source.is_file for edit in fix.edits) and all(map(may_edit, fix.paths))
        return is_in_files and not _writes_trust(fix) and not any(map(setups[0].disk.exists, fix.creates))

    def bounded(finding: Finding) -> Finding:
        fix = finding.fix if finding.fix and is_allowed(finding.fix) else None
        return finding._replace(fix=fix, other_fixes=tuple(filter(is_allowed, finding.other_fixes)))

    return [bounded(finding) if finding.fix or finding.other_fixes else finding for finding in findings]


def trust_in(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each value within plain data that says what is trusted."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from trust_in(member, (*path, key))
    elif any(step in _TRUST_KEYS for step in path):
        yield path, repr(value)


def _writes_trust(fix: Fix) -> bool:
    return any(any(trust_in(intent.value, intent.path)) for intent in fix.intents if intent.action != "remove")


def _may_edit(path: str, setup: Setup) -> bool:
    if not setup.in_scope(path) or setup.is_foreign(path) or _is_behind_link(path, setup) or _is_garbled(path, setup):
        return False
    is_own = any(is_within(path, place) for place in _own_places(setup))
    return is_own and not _is_installed_plugin(path, setup) and path not in _borrowed_files(setup)


def _is_behind_link(path: str, setup: Setup) -> bool:
    return setup.disk.real(path) != path and Trees.of(setup).link_on(path) is not None


def _is_garbled(path: str, setup: Setup) -> bool:
    """Whether bytes that are not UTF-8 were replaced on reading, so that writing the text back would lose them."""
    source = setup.disk.sources.get(path)
    return source is not None and "\ufffd" in source.text and source.text.encode() != setup.disk.read_bytes(path)


def _own_places(setup: Setup) -> Iterator[str]:
    invocation = setup.invocation
    yield invocation.system_dir
    yield from filter(None, (*invocation.rules_files, invocation.config_file, invocation.requirements_file))
    if invocation.codex_home:
        yield invocation.codex_home
        yield os.path.join(setup.live_home or os.path.dirname(invocation.codex_home), ".agents")
    if setup.boundary:
        yield setup.boundary


def _is_installed_plugin(path: str, setup: Setup) -> bool:
    """An edit there would change the hash by which its hooks are trusted, and the next update would undo it."""
    home, real = setup.invocation.codex_home, setup.disk.real
    if home is None:
        return False
    cache = os.path.join(home, "plugins", "cache")
    return is_within(path, cache) or is_within(real(path), real(cache))


@derived
def _borrowed_files(setup: Setup) -> set[str]:
    """Those that an agent's `config_file` names, but that have another job too, or that are not its project's."""
    declared = ((agent.file.path, agent.layer) for agent in roster(setup).defined if agent.file and agent.declaration)
    return {
        path
        for path, layer in declared
        if _is_config(setup.disk.real(path), setup)
        or (layer.kind == "project" and setup.layer_of(path) and not setup.in_project(path))
    }


def _is_config(real: str, setup: Setup) -> bool:
    folder, name = os.path.split(real)
    is_beside_layer = any(setup.disk.real(layer.folder) == folder for layer in setup.all_layers if layer.owns_folder)
    return is_beside_layer and name.endswith(("config.toml", "requirements.toml"))
