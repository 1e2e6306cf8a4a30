"""The agents and skills that we call dropped, against Codex's warnings and its `skills/list`."""

import os
import random
import re

import pytest

from tests.support import cli

# Each list starts with the value that is sound, which is chosen most often.
AGENT_FIELDS = {
    "name": ['"NAME"', None, '" "', '" NAME "', '"Имя NAME!"', "1"],
    "description": ['"Helps"', None, '""', '"\\u00a0"', '"\\u200b"', '["a"]'],
    "developer_instructions": ['"Help."', None, '"""\n\n"""', '"\\u001f"', '"\\e"', "true"],
}
AGENT_EXTRAS = [
    *(f"nickname_candidates = {value}" for value in ('["A", "a"]', "[]", '["A", " A"]', '["é"]', '[" "]', '"A"')),
    *('sandbox_mode = "read-only"', 'sandbox_mode = "readonly"', 'approval_policy = "always"', 'profile = "p"'),
    *('model = "any"', 'model_reasoning_effort = ""', 'model_verbosity = "loud"', "web_search = true"),
    *('color = "red"', 'instructions = "a"', 'tools = ["Read"]', 'skills = ["a"]', "model = "),
    *("[tui]\nunknown = 1", "[metadata]", "[features]\nshell_tool = false", "[agents]\nmax_threads = 0"),
    *("[mcp_servers.a]\nenabled = false", '[[skills.config]]\nname = "a"', '[model_providers.openai]\nname = "a"'),
]
SKILL_KEYS = ["name", "description", "metadata", "argument-hint"]
SKILL_VALUES = [
    *("plain words", "42", "true", "null", "~", "", '""', "' '", "n" * 65, "é" * 64, "a\tb", "a # b: c", "C# tools"),
    *("Use when: asked", "Use when:", "it's: fine", '"quoted: fine"', '"open', '"a" b', "'it's'", '"\\q"', "https://a"),
    *("[a, b]", "[a] [b]", "[a: b]", "{a: b}", "{a", "@me", "`code`", "*bold*", "&a b", "- a", "% a", "? a", "<a: b>"),
    *(">\n  folded: a: b", "|\n  a\n\n  b", ">-", "a\n  b", "a\n  b: c", "a\nb", "\n  - a", "\n\ta: b"),
    *("\n  short-description: a: b", "\n  short-description: [a]", "\n  author: me"),
]
FENCES = [*[("---", "---")] * 12, ("--- ", " ---"), ("\ufeff---", "---"), ("\n---", "---"), ("---", "----")]


def agent(rng, name):
    values = {key: options[0] if rng.random() < 0.8 else rng.choice(options) for key, options in AGENT_FIELDS.items()}
    lines = [f"{key} = {value.replace('NAME', name)}" for key, value in values.items() if value]
    if rng.random() < 0.7:
        lines.insert(len(lines) - (rng.random() < 0.2), rng.choice(AGENT_EXTRAS))
    return rng.choice(["", "", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join(lines)


def skill(rng):
    lines = [f"{rng.choice(SKILL_KEYS)}: {rng.choice(SKILL_VALUES)}" for _ in range(rng.randint(0, 2))]
    if not any(line.startswith("description") for line in lines):
        lines.insert(rng.randint(0, len(lines)), f"description: {rng.choice(['Deploys', rng.choice(SKILL_VALUES)])}")
    opening, closing = rng.choice(FENCES)
    return "\n".join([opening, *lines, closing, "Body"]).replace("\n", rng.choice(["\n", "\r\n"]))


def dropped(codex, tree, monkeypatch):
    monkeypatch.setenv("HOME", str(tree / "user"))
    monkeypatch.setenv("CODEX_HOME", str(tree / "home"))
    monkeypatch.chdir(tree)
    run = cli("check", "--format", "json", "--codex-version", codex.version, "--system-dir", tree / "etc/codex", "home")
    return {os.path.relpath(f["path"], tree) for f in run.json["findings"] if f["effect"] == "dropped"}


def disagreements(files, ours, theirs):
    assert 0 < len(theirs) < len(files)
    return {files[name]: "only Codex drops it" if name in theirs else "only we do" for name in ours ^ theirs}


@pytest.mark.parametrize("seed", range(2))
def test_agent_files(codex, monkeypatch, seed):
    rng = random.Random(seed)
    files = {f"home/agents/a{number}.toml": agent(rng, f"a{number}") for number in range(200)}
    tree = codex.tree(files)
    # A warning names the file, or else the role, whose name ends like the file's.
    named = (re.search(r"(a\d+)(?:\.toml|!?`)", warning) for warning in codex.warnings(tree))
    theirs = {f"home/agents/{found[1]}.toml" for found in named if found}
    assert disagreements(files, dropped(codex, tree, monkeypatch), theirs) == {}


@pytest.mark.parametrize("seed", range(2))
def test_skill_front_matter(codex, monkeypatch, seed):
    rng = random.Random(seed)
    files = {f"home/skills/s{number}/SKILL.md": skill(rng) for number in range(600)}
    tree = codex.tree(files)
    with codex.app_server(tree) as server:
        (listed,) = server.call("skills/list", cwds=[str(tree / "project")])["result"]["data"]
    theirs = {os.path.relpath(error["path"], tree) for error in listed["errors"]}
    assert disagreements(files, dropped(codex, tree, monkeypatch), theirs) == {}
