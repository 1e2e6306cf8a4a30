"""No fix, safe or not, stops real Codex from starting."""

import os

import pytest

from tests.faulty_trees import faulty_home
from tests.support import cli

CASES = int(os.environ.get("FIX_CASES", "40"))


@pytest.mark.parametrize("options", [(), ("--unsafe-fixes",)], ids=["safe", "unsafe"])
def test_codex_still_starts(codex, monkeypatch, options):
    fixed = 0
    for seed in range(CASES):
        files = {f"home/{name}": text for name, text in faulty_home(seed).items()}
        tree = codex.tree(files)
        if codex.startup_error(tree):
            continue
        monkeypatch.setenv("HOME", str(tree / "user"))
        monkeypatch.setenv("CODEX_HOME", str(tree / "home"))
        where = ("--codex-version", codex.version, "--system-dir", tree / "etc/codex")
        assert cli("check", *where, tree / "home", "--fix", *options).code in (0, 1)
        if (tree / "home/config.toml").read_text(encoding="utf-8") != files["home/config.toml"]:
            fixed += 1
            assert codex.startup_error(tree) is None, seed
    assert fixed >= CASES / 10
