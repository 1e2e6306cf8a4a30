"""Why a hook is not trusted: it is new, was edited, or has moved."""

import re
from typing import Literal, NamedTuple

from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.hooks.trust import ListedHook, is_trust_known, key_prefix, listed_hooks, saved_states
from codexlint.codex.paths import is_anchored
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.tree import Node

Cause = Literal["new", "moved", "edited", "plugin-edited", "bad-hash"]


class Distrust(NamedTuple):
    listed: ListedHook
    cause: Cause
    evidence: Node | None = None  # the trust entry that it left behind, or the hash that no longer fits


@derived
def distrusted_hooks(setup: Setup) -> list[Distrust]:
    """Those that Codex skips because they are not trusted. A hook that the user disabled is not meant to run."""
    skipped = [
        listed
        for listed in listed_hooks(setup)
        if listed.enabled and not listed.runs and is_trust_known(listed.hook, setup)
    ]
    return [_explain(listed, setup) for listed in skipped]


def _explain(listed: ListedHook, setup: Setup) -> Distrust:
    saved = listed.saved_hash
    if saved and saved.value == listed.declaration_hash:
        return Distrust(listed, "plugin-edited", saved)
    if former := _orphaned_states(setup).get(listed.declaration_hash):
        return Distrust(listed, "moved", former)
    # A saved hash that fits a neighbour is that neighbour's, which this hook pushed out of its place.
    if saved is None or (key_prefix(listed.key), str(saved.value)) in _displaced_hooks(setup):
        return Distrust(listed, "new")
    is_well_formed = re.fullmatch(r"sha256:[0-9a-f]{64}", str(saved.value))
    return Distrust(listed, "edited" if is_well_formed else "bad-hash", saved)


@derived
def _displaced_hooks(setup: Setup) -> set[tuple[str, str]]:
    hooks = (listed for listed in listed_hooks(setup) if listed.trust != "trusted")
    return {(key_prefix(listed.key), listed.declaration_hash) for listed in hooks}


@derived
def _orphaned_states(setup: Setup) -> dict[str, Node]:
    """By hash, the trust entries that match no hook under their own key."""
    hooks = listed_hooks(setup)
    in_use = {
        listed.key for listed in hooks if listed.saved_hash and listed.saved_hash.value == listed.declaration_hash
    }
    own_files = {key_prefix(listed.key) for listed in hooks}
    return {
        str(state.value_at("trusted_hash")): state
        for key, state in saved_states(setup).items()
        if key not in in_use and (key_prefix(key) in own_files or _is_vacated(key_prefix(key), setup))
    }


def _is_vacated(file: str, setup: Setup) -> bool:
    """Whether a file is gone or is one of this setup's. Any other may be a project or profile that keeps its hook."""
    if not setup.is_live or not is_anchored(file):
        return False
    return not setup.disk.exists(file) or setup.disk.real(file) in _files_read(setup)


@derived
def _files_read(setup: Setup) -> set[str]:
    paths = (*(layer.path for layer in setup.layers), *(source.file.path for source in hook_sources(setup)))
    return set(map(setup.disk.real, paths))
