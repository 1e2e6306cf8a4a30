"""Configs made from the key table and then damaged: codexlint calls one fatal exactly when Codex refuses to start."""

import os
import random

import pytest
import tomlkit

from codexlint.codex.release import releases_for
from tests.real.driver import TRUSTED_PROJECT
from tests.support import cli

CASES = int(os.environ.get("CONFIG_CASES", "250"))
# Codex meets these faults only when it starts a server or takes over the terminal.
ONLY_IN_A_SESSION = ("key-binding-clash", "missing-variable", "program-cannot-start")
SAMPLES = {
    "string": ["a", "a", "{ROOT}/out/a.md", "https://example.com/a"],
    "integer": [1, 2, 50, 10_000],
    "float": [0.5, 20.0],
    "boolean": [True, False],
}
ODD_VALUES = ["", " ", "nope", "true", "a b", 0, -1, 101, 70_000, 2**40, 1.5, True, [], ["a"], [1], {}, {"nope": 1}]
# What a table needs to be valid, beyond the keys that its shape requires.
BASES = {
    "mcp_servers": [{"command": "a"}, {"url": "https://example.com/mcp"}],
    "model_providers": [{"name": "A"}],
    "permissions": [{"extends": ":workspace"}],
}
# Settings that are valid or not depending on each other.
ENTANGLED = [
    *(("model_provider", name) for name in ("a", "openai", "ollama-chat", "amazon-bedrock", "amazon-bedrock-runtime")),
    *(("model_providers", name, "name", "A") for name in ("a", "openai", "lmstudio", "amazon-bedrock")),
    *(("model_providers", name, "base_url", "https://example.com") for name in ("a", "amazon-bedrock")),
    ("model_providers", "amazon-bedrock-runtime", "aws", {"region": "a"}),
    ("model_providers", "a", {"name": "A", "auth": {"command": "a"}}),
    ("model_providers", "a", {"name": "A", "env_key": "A"}),
    *(("default_permissions", name) for name in ("a", "a", "b", ":workspace", ":read-only", ":nope")),
    *(("permissions", "a", "extends", name) for name in ("a", "b", ":workspace", ":danger-full-access")),
    ("permissions", "b", "extends", "a"),
    *(("permissions", "a", "filesystem", path, "read") for path in ("/a", "a", "~/a", "/a/*.md", ":minimal", ":nope")),
    *(("permissions", "a", "filesystem", ":workspace_roots", {path: "write"}) for path in (".", "a", "../a")),
    ("sandbox_mode", "read-only"),
    *(("mcp_servers", "a", key, "a") for key in ("command", "url", "cwd", "bearer_token_env_var")),
    ("mcp_servers", "a", "enabled", False),
    ("shell_environment_policy", "filters", {"A*": "exclude"}),
    ("shell_environment_policy", "exclude", ["A*"]),
    ("agents", "max_threads", 2),
    ("agents", "max_concurrent_threads_per_session", 3),
    ("model_instructions_file", "../out/a.md"),
    ("profile", "a"),
]


def valid(shape, dice, name=""):
    """A value of this shape. A table gets the keys that it needs, and one more."""
    kind = dice.choice([kind for kind in shape.types if kind not in ("any", "null")] or ["string"])
    if kind == "array":
        return [valid(shape.items, dice)] if shape.items else []
    if kind != "table":
        return dice.choice(shape.enum if kind == "string" and shape.enum else SAMPLES[kind])
    if shape.variants:
        chosen = dice.choice(sorted(shape.variants))
        inner = valid(shape.variants[chosen], dice)
        return {shape.tag: chosen, **inner} if shape.tag else {chosen: inner}
    names = [*shape.keys, *(["a"] * 3 if shape.values else [])]
    table = {key: valid(shape.member(key), dice) for key in (*shape.required, *dice.sample(names, min(len(names), 1)))}
    return {key: dice.choice(BASES[name]) | value for key, value in table.items()} if name in BASES else table


def size(shape):
    return 1 + sum(map(size, filter(None, (shape.items, shape.values, *shape.keys.values(), *shape.variants.values()))))


def places(value):
    """Each container within a value, with one of its keys."""
    for key in list(value if isinstance(value, dict) else range(len(value))):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damage(settings, dice):
    container, key = dice.choice(list(places(settings))[-3:])
    how = dice.random()
    if how < 0.7 or isinstance(container, list):
        container[key] = dice.choice(ODD_VALUES)
    elif how < 0.85:
        container[f"{key}x"] = container.pop(key)
    else:
        del container[key]


def entangled(dice):
    settings, start = {}, dice.randrange(len(ENTANGLED))
    near = ENTANGLED[max(start - 10, 0) : start + 10]
    for *tables, key, value in dice.sample(near, dice.randint(1, 3)):
        table = settings
        for name in tables:
            table[name] = dict(table.get(name, {}))
            table = table[name]
        table[key] = value
    return settings


def layer(root, dice):
    if dice.random() < 0.25:
        return tomlkit.dumps(entangled(dice))
    names = sorted(root.keys)
    (name,) = dice.choices(names, [min(size(root.keys[name]), 40) ** 0.8 for name in names])
    settings = {name: valid(root.keys[name], dice, name)}
    if name == "permissions":
        settings = {"default_permissions": "a", **settings}
    if dice.random() < 0.6:
        damage(settings, dice)
    text = tomlkit.dumps(settings)
    if dice.random() < 0.2:  # a top-level setting, below whichever header comes last
        stray = dice.choice([name for name in names if "table" not in root.keys[name].types])
        text += tomlkit.dumps({stray: valid(root.keys[stray], dice)})
    return text


def case(root, seed):
    dice = random.Random(seed)
    files = {"home/config.toml": layer(root, dice), "out/a.md": "Text.\n"}
    if dice.random() < 0.3:
        files["etc/codex/config.toml"] = TRUSTED_PROJECT
        files["project/.codex/config.toml"] = layer(root, dice)
    return files


def ask(tree, version, monkeypatch, command, *options):
    monkeypatch.chdir(tree / "project")
    monkeypatch.setenv("HOME", str(tree / "user"))
    monkeypatch.setenv("CODEX_HOME", str(tree / "home"))
    monkeypatch.setenv("CODEXLINT_DEBUG", "1")
    return cli(
        command, "--format", "json", "--codex-version", version, "--system-dir", tree / "etc/codex", *options
    ).json


def fatal_findings(tree, version, monkeypatch, *options):
    findings = ask(tree, version, monkeypatch, "check", *options)["findings"]
    return [finding["message"] for finding in findings if finding["effect"] == "fatal"]


@pytest.mark.parametrize("seed", range(CASES))
def test_fatal_exactly_when_codex_refuses(codex, seed, monkeypatch):
    files = case(releases_for(codex.version)[0].table.root, seed)
    tree = codex.tree(files)
    ours = fatal_findings(tree, codex.version, monkeypatch, "--ignore", ",".join(ONLY_IN_A_SESSION))
    theirs = codex.startup_error(tree)
    assert bool(ours) == bool(theirs), (files, ours, theirs)
