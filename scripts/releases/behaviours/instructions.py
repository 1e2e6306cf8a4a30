"""Probes for AGENTS.md."""

import json

from scripts.releases.behaviours.registry import GIT_HEAD, MARK, probe
from tests.real.driver import Codex, Turn


def _turn(codex: Codex, config: str, instructions_path: str = "AGENTS.md") -> Turn:
    turn = codex.turn(codex.tree({**GIT_HEAD, "home/config.toml": config, f"project/{instructions_path}": MARK}))
    if turn.error:
        raise RuntimeError(turn.error)
    return turn


@probe
def untrusted_hides_instructions(codex: Codex) -> bool:
    return MARK not in json.dumps(_turn(codex, 'projects."{ROOT}/project".trust_level = "untrusted"').requests)


@probe
def fallback_filename_may_have_folder(codex: Codex) -> bool:
    return MARK in json.dumps(_turn(codex, 'project_doc_fallback_filenames = ["docs/a.md"]', "docs/a.md").requests)


@probe
def instructions_cut_warning(codex: Codex) -> bool:
    return any("Loaded only" in warning for warning in _turn(codex, "project_doc_max_bytes = 4").warnings)
