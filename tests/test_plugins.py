"""Plugins and marketplaces, installed and in the repository that ships them."""

import json

import pytest

from codexlint.codex.plugins.manifest import PORTABLE_SCHEMA
from tests.support import TRUST, hooks_json, needs_posix

MARKETPLACE = ".agents/plugins/marketplace.json"
MANIFEST = ".codex-plugin/plugin.json"
CACHED = "~/.codex/plugins/cache/shop/kit/1.0.0"
ENABLED = '[plugins."kit@shop"]\nenabled = true\n'
SKILL = "---\ndescription: Helps.\n---\n"


def marketplace(**entry):
    return json.dumps({"name": "shop", "plugins": [{"name": "kit", "source": "./kit"} | entry]})


def manifest(**fields):
    return {MANIFEST: json.dumps({"name": "kit"} | fields)}


def server(**fields):
    return {".mcp.json": json.dumps({"mcpServers": {"docs": fields}})}


def below(folder, files):
    return {f"{folder}/{name}": text for name, text in (manifest() | files).items()}


GOOD = {
    **manifest(version="1.0.0", author=1, skills="skills/", interface={"logo": "./logo.png"}),
    **server(command="sh", args=["./server.js", "Bearer ${TOKEN}"], cwd=".", type="stdio", note=None),
    "server.js": "",
    "skills/a/SKILL.md": SKILL,
    "hooks/hooks.json": hooks_json("sh '${CLAUDE_PLUGIN_ROOT}/guard.sh' $PLUGIN_DATA", event="Stop", matcher=""),
    "guard.sh": "",
}
PORTABLE = {"plugin.json": json.dumps({"$schema": PORTABLE_SCHEMA, "name": "kit"})}
FAULTS = [
    (server(command="npx -y docs"), "invalid-plugin-server", '"npx -y docs"'),
    (server(command="sh", args=["--key", "${KEY}"]), "invalid-plugin-server", '"${KEY}"'),
    (server(command="sh", args=["../docs.sh"], cwd="."), "invalid-plugin-server", '"../docs.sh"'),
    (manifest(keywords="a"), "plugin-dropped", '"a"'),
    (manifest(interface={"capabilities": None}), "plugin-dropped", "null"),
    ({MANIFEST: '{"name": "kit", "name": "kit"}'}, "plugin-dropped", '"name"'),
    ({"plugin.json": json.dumps({"$schema": PORTABLE_SCHEMA, "name": "A_b"})}, "plugin-dropped", '"A_b"'),
    (manifest(skill="./more") | {"more/a/SKILL.md": SKILL}, "plugin-part-ignored", '"skill"'),
    (manifest(skills="./skillz"), "plugin-part-ignored", '"./skillz"'),
    (manifest(skills="../skills"), "plugin-part-ignored", '"../skills"'),
    (manifest(mcpServers=["./a.json"]), "plugin-part-ignored", '["./a.json"]'),
    (manifest(mcp_servers="./a.json"), "plugin-part-ignored", '"mcp_servers"'),
    ({"hooks.json": hooks_json("true")}, "plugin-part-ignored", "hooks.json"),
    (PORTABLE | server(command="a"), "plugin-part-ignored", ".mcp.json"),
    (PORTABLE | {"hooks/hooks.json": hooks_json("true")}, "plugin-part-ignored", "hooks.json"),
    ({".app.json": '{"apps": {"mail": {}}}'}, "plugin-part-ignored", '"mail"'),
    ({".mcp.json": '{"mcp_servers": {"a": {"command": "a"}}}'}, "invalid-plugin-server", '"mcp_servers"'),
    ({".mcp.json": "{} // none yet"}, "invalid-plugin-server", "// none yet"),
    (server(command="a", args="-v"), "invalid-plugin-server", '"-v"'),
    (server(command="a", url="https://a.example"), "invalid-plugin-server", '"url"'),
    (server(command="${CLAUDE_PLUGIN_ROOT}/a"), "invalid-plugin-server", '"${CLAUDE_PLUGIN_ROOT}/a"'),
    (server(command="sh", env={"KEY": "${KEY}"}), "invalid-plugin-server", '"${KEY}"'),
    (server(command="sh", disabled=True), "invalid-plugin-server", '"disabled"'),
    (server(url="https://a.example", headers={"A": "b"}), "invalid-plugin-server", '"headers"'),
    (server(command="node", args=["a.js"]) | {"a.js": ""}, "invalid-plugin-server", '"a.js"'),
    (server(command="sh", args=["-c", "$CLAUDE_PLUGIN_ROOT/a"]), "invalid-plugin-server", '"$CLAUDE_PLUGIN_ROOT/a"'),
    (server(command="uv", args=["--directory", "./a"]) | {"a/b": ""}, "invalid-plugin-server", '"./a"'),
    (PORTABLE | {"mcp.json": '{"mcpServers": {}}'}, "invalid-plugin-server", "{"),
    ({"skills/a/SKILL.md": "---\nname: a\n---\n"}, "skill-dropped", "---"),
    ({"hooks/hooks.json": hooks_json("${CODEX_PLUGIN_ROOT}/a.sh")}, "hook-cannot-run", "CODEX_PLUGIN_ROOT"),
    ({"hooks/hooks.json": hooks_json('"${PLUGIN_ROOT}/a.sh"')}, "hook-cannot-run", "${PLUGIN_ROOT}/a.sh"),
    ({"hooks/hooks.json": hooks_json("a", matcher="shell")}, "hook-matcher", '"shell"'),
    (manifest(hooks={"Stop": []}), "unknown-key", '"Stop"'),
]


def reported(world, *arguments):
    return [(check, text) for check, severity, _, text in world.summary(*arguments) if severity != "note"]


def ship(world, files, **entry):
    world.write({MARKETPLACE: marketplace(**entry), **below("kit", files)})


def install(world, files, config=ENABLED):
    world.write({"~/.codex/config.toml": config, **below(CACHED, files)})


@pytest.mark.parametrize("arguments", [(), (".",), ("kit",)])
def test_a_good_plugin_is_quiet(world, arguments):
    ship(world, GOOD)
    install(world, GOOD)
    assert reported(world, *arguments) == []


@pytest.mark.parametrize(("files", "check", "text"), FAULTS)
def test_a_fault_in_the_source(world, files, check, text):
    ship(world, files)
    assert reported(world, ".") == [(check, text)]


@pytest.mark.parametrize(("files", "check", "text"), FAULTS)
def test_a_fault_in_the_installed_copy(world, files, check, text):
    install(world, files)
    assert reported(world) == [(check, text)]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ({"source": "kit"}, '"kit"'),
        ({"source": "./gone"}, '"./gone"'),
        ({"source": "./.agents"}, '"./.agents"'),
        ({"source": {"source": "github", "repo": "a/b"}}, '"github"'),
        ({"source": {"type": "local", "path": "./kit"}}, '"source"'),
        ({"policy": {"installation": "available"}}, '"available"'),
        ({"policy": {"products": []}}, "[]"),
    ],
)
def test_a_lost_entry(world, entry, text):
    ship(world, {}, **entry)
    assert reported(world, ".") == [("invalid-marketplace", text)]


@pytest.mark.parametrize(("fields", "text"), [({"name": "other"}, '"other"'), ({"version": "1 beta"}, '"1 beta"')])
def test_what_only_installing_refuses(world, fields, text):
    ship(world, manifest(**fields))
    install(world, manifest(**fields))
    assert reported(world) == [("plugin-dropped", text)]


def test_installing_leaves_links_out(world):
    ship(world, manifest(skills="./skills"))
    world.write({"shared/a/SKILL.md": SKILL})
    world.link("kit/skills", "shared")
    assert reported(world, ".") == [("plugin-part-ignored", '"./skills"')]


def test_cursors_marketplace_takes_bare_paths(world):
    world.write({".cursor-plugin/marketplace.json": marketplace(source="kit"), **below("kit", {})})
    assert world.summary(".") == []


def test_a_marketplace_where_codex_does_not_look(world):
    world.write({".codex-plugin/marketplace.json": marketplace(), **manifest()})
    assert reported(world, ".") == [("unread-file", "marketplace.json")]


def test_another_tools_plugin_gets_only_notes(world):
    files = {".claude-plugin/plugin.json": '{"name": "kit"}', **server(command="${CLAUDE_PLUGIN_ROOT}/a")}
    world.write({".claude-plugin/marketplace.json": marketplace(source="./"), **files})
    assert [found[:2] for found in world.summary(".")] == [("invalid-plugin-server", "note")]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ('[plugins."gone@shop"]\n', [("plugin-not-loaded", '"gone@shop"')]),
        ("[plugins.kit]\n", [("plugin-not-loaded", "kit")]),
        ('[plugins."gone@shop"]\nenabled = false\n', []),
        ('[plugins."gone@shop"]\n[plugins._default]\nenabled = false\n', []),
        ('[plugins."mail@openai-curated"]\n', []),
        ('[marketplaces.shop]\nsource_type = "local"\nsource = "~/shop"\n', [("invalid-marketplace", '"~/shop"')]),
    ],
)
def test_the_config(world, config, expected):
    install(world, {}, config)
    assert reported(world) == expected


def test_requirements_restrict_marketplaces(world):
    config = f'{ENABLED}[marketplaces.shop]\nsource_type = "local"\nsource = "{{PROJECT}}"\n'
    policy = "[marketplaces]\nrestrict_to_allowed_sources = true\n"
    ship(world, {})
    install(world, {}, config)
    world.write({"/etc/codex/requirements.toml": policy})
    assert reported(world) == [("plugin-not-loaded", '"kit@shop"')]
    allowed = '[marketplaces.allowed_sources.own]\nsource = "local"\npath = "{PROJECT}"\n'
    world.write({"/etc/codex/requirements.toml": policy + allowed})
    assert reported(world) == []


def test_a_project_installs_its_own_plugin(world):
    ship(world, server(command="kit-server"))
    world.write({".codex/config.toml": ENABLED})
    assert {check for check, _ in reported(world, ".")} == {"project-runs-code"}
    world.write({"~/.codex/config.toml": TRUST})
    assert world.findings(only="plugin-not-loaded") == []


@needs_posix("this machine's programs to be Linux's")
def test_only_an_installed_plugins_program_must_be_here(world):
    ship(world, server(command="no-such-program"))
    assert reported(world, ".") == []
    install(world, server(command="./gone", cwd="."))
    assert reported(world) == [("invalid-plugin-server", '"./gone"')]


def test_a_plugins_skill_is_turned_off_by_its_full_name(world):
    install(world, GOOD, f'{ENABLED}[[skills.config]]\nname = "a"\nenabled = false\n')
    assert reported(world) == [("skill-config-ignored", '"a"')]
    assert reported(world, "--fix", "--unsafe-fixes") == []
    assert 'name = "kit:a"' in world.read("~/.codex/config.toml")


def test_a_fault_in_one_of_openais_plugins_is_a_note(world):
    cached = below(CACHED.replace("shop", "openai-curated"), {"hooks.json": hooks_json("true")})
    world.write({"~/.codex/config.toml": ENABLED.replace("shop", "openai-curated"), **cached})
    assert [found[:2] for found in world.summary()] == [("plugin-part-ignored", "note")]


def test_a_shipped_hook_is_not_in_force(world):
    ship(world, {"hooks/hooks.json": hooks_json("true")})
    assert world.run("status", "--format", "json").json["hooks"] == []


def test_one_round_of_fixes(world):
    files = manifest(name="other", skills="recipes") | {"recipes/a/SKILL.md": SKILL, "a.sh": ""}
    files |= {".mcp.json": '{"servers": {"a": {"command": "a"}}}', "hooks/hooks.json": hooks_json("sh ./a.sh")}
    ship(world, files, source="kit")
    assert world.summary(".", "--fix", "--unsafe-fixes") == []
    assert json.loads(world.read(f"kit/{MANIFEST}")) == {"name": "kit", "skills": "./recipes"}
    assert world.read("kit/hooks/hooks.json") == hooks_json('sh "${PLUGIN_ROOT}/a.sh"')


@pytest.mark.parametrize("name", [MARKETPLACE, f"kit/{MANIFEST}", "kit/.mcp.json", "kit/.app.json"])
@pytest.mark.parametrize("content", [b"", b"null", b"[1]", b'"a"', b"\xff\xfe{\x00}\x00", b"[" * 5000])
def test_a_file_that_is_no_object_is_reported(world, name, content):
    ship(world, {})
    world.write({name: content})
    assert [one for one in world.findings(".") if one["path"].endswith(name.rpartition("/")[2])]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"/etc/codex/requirements.toml": "[mcp_servers]", "~/.codex/.env": "DOCS_TOKEN=a\n"}, "Codex turns it off"),
        pytest.param({}, "`DOCS_TOKEN` is not set", marks=needs_posix("this machine's variables")),
    ],
)
def test_a_sound_server_that_the_user_does_not_get(world, files, says):
    docs = server(url="https://docs.example.com/mcp", bearer_token_env_var="DOCS_TOKEN")
    world.write({"~/.codex/config.toml": ENABLED, **below(CACHED, docs), **files})
    (finding,) = world.findings()
    assert says in finding["message"]


def test_an_installed_copy_that_is_behind_its_source(world):
    files = manifest(version="1.0.0") | {"skills/a/SKILL.md": SKILL}
    world.write(
        {"~/.codex/config.toml": ENABLED, MARKETPLACE: marketplace(), **below(CACHED, files), **below("kit", files)}
    )
    assert world.summary(only="plugin-not-loaded") == []
    world.write({"kit/skills/a/SKILL.md": f"{SKILL}More."})
    assert world.summary(only="plugin-not-loaded") == [("plugin-not-loaded", "note", "advice", '"kit@shop"')]


def test_config_cannot_add_a_skill_or_borrow_a_curated_name(world):
    skill = '[[skills.config]]\npath = "{HOME}/a/SKILL.md"\nenabled = true\n'
    shop = '[marketplaces.openai-curated]\nsource_type = "local"\nsource = "{HOME}/shop"\n'
    world.write({"~/.codex/config.toml": skill + shop, "~/a/SKILL.md": SKILL})
    assert [check for check, _ in reported(world)] == ["invalid-marketplace", "skill-config-ignored"]


def test_a_secret_in_a_plugins_servers(world):
    token = "ghp_" + "Fk3" * 12
    world.write(manifest() | server(command="sh", env={"GITHUB_TOKEN": token}))
    assert [found[0] for found in world.summary(".")] == ["plaintext-secret"]
    assert token[4:16] not in world.run("check", ".").out


def test_a_skill_at_a_plugins_root_is_not_loaded(world):
    world.write(manifest() | {"SKILL.md": SKILL})
    [finding] = world.findings(".")
    assert "`skills/NAME/`" in finding["help"]
    world.write({"skills/a/SKILL.md": SKILL})
    assert world.findings(".") == []


@needs_posix("links")
def test_a_linked_skill_in_a_plugin_can_only_be_copied(world):
    world.write(manifest() | {"text.md": SKILL})
    world.link("skills/a/SKILL.md", "text.md")
    assert [finding["help"] for finding in world.findings(".")] == ["copy the file there"]
