"""Generated plugins, marketplaces and skills against what Codex lists, loads and installs. No thread is started."""

import json
import os
import random
import re

import pytest

from codexlint.codex.disk import Disk
from codexlint.codex.hooks.trust import listed_hooks
from codexlint.codex.invocation import Invocation
from codexlint.codex.plugins.manifest import PORTABLE_SCHEMA
from codexlint.codex.plugins.marketplace import has_reserved_name, read_marketplace
from codexlint.codex.plugins.servers import plugin_servers
from codexlint.codex.release import releases_for
from codexlint.codex.setup import Setup
from codexlint.codex.skills import loaded_skills
from tests.support import cli, hooks_json

CASES = int(os.environ.get("CODEXLINT_PLUGINS", "80"))
SEED = int(os.environ.get("CODEXLINT_SEED", "1"))
ODD = [None, 1, True, "x", ["x"], {}]
INLINE_HOOKS = json.loads(hooks_json("inline"))
PARTS = {
    "skills": [
        [],
        "./more",
        "./more/",
        "more",
        "./",
        "./more/b",
        ["./more", "skills"],
        ["./more", 1],
        "./a/../more",
        "./no",
    ],
    "mcpServers": ["./more.json", "more.json", ["./more.json"], "./no", {"NAME-inline": {"command": "x"}}],
    "hooks": [
        *("./extra.json", "extra.json", ["./extra.json", "./hooks/hooks.json"], ["./extra.json", "x"], "./no"),
        *(INLINE_HOOKS, [INLINE_HOOKS] * 2, [INLINE_HOOKS, "./extra.json"], ["./extra.json", INLINE_HOOKS]),
        *(INLINE_HOOKS["hooks"], [INLINE_HOOKS, {"a": 1}]),
    ],
}
FIELDS = {
    **dict.fromkeys(("version", "description", "apps", "license"), ("1.0.0",)),
    "keywords": [["a"]],
    "author": [{"name": "a"}, {"team": "a"}],
    "interface": [{"displayName": "A"}, {"capabilities": "a"}, {"logo": None}, {"defaultPrompt": 1}, {"websiteUrl": 1}],
}
SERVER_FIELDS = {
    "type": ["stdio", "sse", "streamable-http"],
    "args": [["a"], "a"],
    "env": [{"A": "b"}, {"A": 1}, {"PLUGIN_ROOT": "a"}],
    "cwd": [".", "./more", "${PLUGIN_ROOT}"],
    "headers": [{"A": "b"}],
    "http_headers": [{"A": "b"}],
    "enabled": [True, False],
    "startup_timeout_sec": [5, -1],
    "command": ["x", "./x", "/x"],
    "url": ["http://server.invalid/"],
}
METADATA_LINES = [
    *(
        "  products: [codex]",
        "  products: [chatgpt]",
        "  products: [api]",
        "  products:",
        "interface:",
        "interface: []",
    ),
    *(
        "interface:\n  display_name: 5",
        "interface:\n  display_name: a: b",
        "interface:\n  icon_small: [a]",
        "policy: {}",
    ),
    *("dependencies: []", "dependencies:\n  tools: [{type: a}]", "dependencies:\n  tools: [a]", "other: [1]", "", ""),
]
SOURCES = [
    *(
        "./",
        ".",
        "kit",
        "./kit/",
        "./a/../kit",
        "././kit",
        "/kit",
        {"source": "local", "path": "./kit"},
        {"path": "./kit"},
    ),
    *({"source": "url", "url": url} for url in ("https://git.invalid/a", "owner/name", "name", "./kit", "../kit")),
    *({"source": "git-subdir", "url": "https://git.invalid/a", "path": path} for path in ("a", "./a", ".", None)),
    *({"source": "npm", "package": name} for name in ("a", "@a/b", "a b")),
    {"source": "github", "repo": "a/b"},
]
ENTRY_FIELDS = {
    "name": ["kit", "a.b", "a b", ".a"],
    "source": SOURCES,
    "category": ["Tools"],
    "description": ["Helps"],
    "policy": [
        *({"installation": value} for value in ("AVAILABLE", "NOT_AVAILABLE", "available")),
        *({"products": value} for value in ([], ["CODEX"], ["chatgpt"], None)),
        {"authentication": "ON_USE"},
    ],
}


def some(chance, fields, rate, odd=0.1):
    def value(choices):
        return chance.choice(ODD if chance.random() < odd else choices)

    return {name: value(choices) for name, choices in fields.items() if chance.random() < rate}


def as_json(chance, value):
    """Now and then with a slip of the hand."""
    text = json.dumps(value)
    return chance.choices([text, f"\ufeff{text}", f"{text[:-1]},}}"], [40, 1, 1])[0]


def servers_file(chance, label):
    def server():
        stdio, http = {"type": "stdio", "command": "x"}, {"type": "streamable-http", "url": "https://server.invalid/"}
        return chance.choice([stdio, http]) | some(chance, SERVER_FIELDS, 0.08)

    servers = {f"NAME-{label}{index}": server() for index in range(2)}
    portable = {"$schema": PORTABLE_SCHEMA.replace("plugin.schema", "mcp.schema"), "mcpServers": servers}
    return as_json(chance, chance.choice([portable, portable, {"mcpServers": servers}, servers, {"servers": servers}]))


def plugin(chance, name):
    fields, parts = {"name": name} | some(chance, FIELDS, 0.15), some(chance, PARTS, 0.4)
    portable = {"$schema": PORTABLE_SCHEMA, **fields, "extensions": {chance.choice(["com.openai", "other"]): parts}}
    places = [".codex-plugin/", ".codex-plugin/", ".claude-plugin/", ".cursor-plugin/", ""]
    files = {
        f"{place}plugin.json": as_json(chance, fields | parts if place else portable)
        for place in chance.sample(places, chance.choice([1, 1, 2]))
    }
    for folder in ("skills/a", "skills/deep/c", "more/b"):
        files[f"{folder}/SKILL.md"] = "---\ndescription: d\n---\n"
    files |= {"hooks/hooks.json": hooks_json("default"), "extra.json": hooks_json("extra")}
    files |= {f"{stem}.json": servers_file(chance, stem.strip(".")) for stem in (".mcp", "mcp", "more")}
    return {path: text.replace("NAME", name) for path, text in files.items()}


def modelled(codex, tree):
    invocation = Invocation(str(tree / "user"), str(tree / "home"), str(tree / "etc/codex"), str(tree / "project"))
    return Setup(invocation, releases_for(codex.version)[0], Disk())


def listed_skills(server):
    (listed,) = server.call("skills/list", cwds=[str(server.cwd)])["result"]["data"]
    return {(one["name"], one["path"]) for one in listed["skills"] if one["enabled"] and "/.system/" not in one["path"]}


def test_what_installed_plugins_bring(codex):
    chance = random.Random(SEED)
    files, config = {}, chance.choice(["", "[plugins._default]\nenabled = false\n"])
    for name in (f"kit{index}" for index in range(CASES)):
        config += (
            f'[plugins."{name}@shop"]\n' + chance.choices(["enabled = true\n", "enabled = false\n", ""], [8, 1, 1])[0]
        )
        for version in chance.sample(["local", "1.9.0", "1.10.0", "1.10.0-rc.1"], chance.choice([1, 1, 2])):
            files |= {
                f"home/plugins/cache/shop/{name}/{version}/{path}": text for path, text in plugin(chance, name).items()
            }
    tree = codex.tree({**files, "home/config.toml": config})
    with codex.app_server(tree) as server:
        skills, hooks = listed_skills(server), server.hooks().hooks
    servers = json.loads(codex.run(tree, "mcp", "list", "--json").stdout)
    setup = modelled(codex, tree)
    assert min(len(skills), len(hooks), len(servers)) > CASES / 5
    assert {(skill.name, skill.path) for skill in loaded_skills(setup)} == skills
    assert {(one.key, one.hash) for one in listed_hooks(setup)} == {(one["key"], one["currentHash"]) for one in hooks}
    assert {one.name for one in plugin_servers(setup)} == {one["name"] for one in servers if one["enabled"]}


@pytest.mark.parametrize("table", ["mcp_servers.a1", 'plugins."a@shop".mcp_servers.a1', None])
def test_which_servers_the_requirements_allow(codex, table):
    policy = f'[{table}]\nidentity = {{ command = "x" }}' if table else "[mcp_servers]"
    files = {"etc/codex/requirements.toml": policy, "home/config.toml": '[plugins."a@shop"]\n[plugins."b@shop"]'}
    for name in "ab":
        servers = json.dumps({f"{name}{index}": {"command": "x"} for index in (1, 2)})
        files[f"home/plugins/cache/shop/{name}/local/.codex-plugin/plugin.json"] = f'{{"mcpServers": {servers}}}'
    tree = codex.tree(files)
    real = {one["name"] for one in json.loads(codex.run(tree, "mcp", "list", "--json").stdout) if one["enabled"]}
    assert {one.name for one in plugin_servers(modelled(codex, tree))} == real


def test_which_skills_are_offered(codex):
    chance = random.Random(SEED)
    files, config = {}, ""
    for name in (f"s{index}x" for index in range(CASES // 2)):
        value = chance.choice(["false", "false", "False", "true", '"false"', "no", ""])
        folder = f"user/.agents/skills/{name}"
        files[f"{folder}/SKILL.md"] = "---\ndescription: d\n---\n"
        files[f"{folder}/agents/openai.yaml"] = (
            f"policy:\n  allow_implicit_invocation: {value}\n{chance.choice(METADATA_LINES)}"
        )
        keys = [f'name = "{name}"', f'path = "{{ROOT}}/{folder}"', f'path = "~/.agents/skills/{name}/SKILL.md"']
        for _ in range(chance.choice([0, 0, 1, 2])):
            selectors = chance.choice([[], [keys[0]], [keys[1]], [keys[2]], keys[::2]])
            config += "\n".join(["[[skills.config]]", *selectors, f"enabled = {chance.choice(['true', 'false'])}\n"])
    tree = codex.tree({**files, "home/config.toml": config})
    prompt = codex.run(tree, "debug", "prompt-input").stdout
    with codex.app_server(tree) as server:
        real = {(name, f"{name}/SKILL.md" in prompt) for name, _ in listed_skills(server)}
    assert {offered for _, offered in real} == {True, False}
    assert {(skill.name, skill.is_offered) for skill in loaded_skills(modelled(codex, tree))} == real


def test_which_entries_are_listed(codex):
    chance = random.Random(SEED)
    files = {}
    for index in range(CASES):
        entries = [
            {"name": f"kit{number}", "source": "./kit"} | some(chance, ENTRY_FIELDS, 0.3, 0.04) for number in range(3)
        ]
        name = chance.choices([f"shop{index}", f"shop.{index}", 1], [30, 1, 1])[0]
        for folder in chance.sample(
            [".agents/plugins", ".claude-plugin", ".cursor-plugin", ".agents"], chance.choice([1, 2])
        ):
            files[f"shop{index}/{folder}/marketplace.json"] = as_json(chance, {"name": name, "plugins": entries})
    tree = codex.tree(files)
    roots = [str(tree / f"shop{index}") for index in range(CASES)]
    with codex.app_server(tree) as server:
        listed = server.call("plugin/list", cwds=roots)["result"]["marketplaces"]
    real = {(one["path"], entry["name"]) for one in listed for entry in one["plugins"]}
    release = releases_for(codex.version)[0]
    found = (one for root in roots if (one := read_marketplace(root, Disk(), release)))
    readable = [one for one in found if not one.errors and not has_reserved_name(one, release)]
    assert len(real) > CASES / 2
    assert {
        (one.document.source.path, entry.name) for one in readable for entry in one.entries if entry.is_listed
    } == real


def test_an_error_means_that_installing_fails(codex, monkeypatch):
    chance = random.Random(SEED)
    files, entries = {}, []
    for name in (f"kit{index}" for index in range(CASES // 4)):
        own = plugin(chance, chance.choices([name, "other"], [9, 1])[0])
        files |= {f"project/{name}/{path}": text for path, text in own.items() if path.endswith("plugin.json")}
        entries.append({"name": name, "source": f"./{name}"})
    marketplace = "project/.agents/plugins/marketplace.json"
    tree = codex.tree({**files, marketplace: json.dumps({"name": "shop", "plugins": entries}, indent=1)})
    monkeypatch.setenv("HOME", str(tree / "user"))
    monkeypatch.chdir(tree / "project")
    run = cli(
        "check", "--format=json", f"--codex-version={codex.version}", "--select=plugin-dropped,invalid-marketplace"
    )
    lines = (tree / marketplace).read_text().splitlines()
    places = [
        lines[one["line"] - 1] if one["path"].endswith("marketplace.json") else one["path"]
        for one in run.json["findings"]
    ]
    with codex.app_server(tree) as server:
        replies = {
            entry["name"]: server.call(
                "plugin/install", marketplacePath=str(tree / marketplace), pluginName=entry["name"]
            )
            for entry in entries
        }
    refused = {name for name, reply in replies.items() if "error" in reply}
    assert 0 < len(refused) < len(entries)
    assert {re.search(r"kit\d+", place)[0] for place in places} == refused
