"""Codex's own arguments, as Codex and as codexlint read them."""

import re

import pytest

from tests.real.driver.process import environment
from tests.support import cli

FULL = "danger-full-access"
MANAGED = {"etc/codex/managed_config.toml": 'sandbox_mode = "workspace-write"\n'}


def status(codex, tree, words, monkeypatch):
    for name, value in environment(tree).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tree / "project")
    options = ["--format", "json", "--codex-version", codex.version, "--system-dir", tree / "etc/codex"]
    return cli("status", *options, "--codex-args", *words).json


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, ["-s", "read-only", "-c", f"sandbox_mode={FULL}"]),
        ({}, ["-c", "sandbox_mode=read-only", "-c", f"sandbox_mode='{FULL}'"]),
        ({}, ["-s", "read-only", "--yolo"]),
        ({"home/config.toml": 'default_permissions = ":workspace"\n'}, ["-s", "read-only"]),
        (MANAGED, ["-c", f"sandbox_mode={FULL}"]),
        (MANAGED, ["-s", FULL]),
        (MANAGED, ["-s", "workspace-write"]),
    ],
)
def test_the_sandbox_in_force(codex, files, words, monkeypatch):
    tree = codex.tree(files)
    offline = ["-c", "model_provider=lmstudio"]  # or Codex waits for OpenAI's list of models
    offline += ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"]  # a sandbox leaves mount points there
    told = re.search(r"`sandbox_mode` is `([\w-]+)`", codex.run(tree, *offline, *words, "debug", "prompt-input").stdout)
    assert status(codex, tree, words, monkeypatch)["settings"]["sandbox"]["value"] == told[1]


@pytest.mark.parametrize(
    "words",
    [
        ["-c", "modle=1"],
        ["-c", "tui.zzz=1"],
        ["-c", "plugins.a.zzz=1"],
        ["-c", "desktop.zzz=1"],
        ["-c", "features.zzz=true"],
        ["-c", "model=5"],
        ["-c", "model=five"],
        ["--enable", "zzz"],
        ["--disable", "undo"],
    ],
)
def test_whether_it_starts(codex, words, monkeypatch):
    tree = codex.tree()
    starts = codex.run(tree, *words, "features", "list").returncode == 0
    assert status(codex, tree, words, monkeypatch)["starts"] == starts
