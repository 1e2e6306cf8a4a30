"""Exit 0 is a promise: the search finds what Codex could load, and names what it skips."""

import pytest

from tests.git import commit
from tests.support import needs_posix

NOTES = {"AGENTS.md": "Be brief.\n"}
BROKEN = "model =\n"
HIDDEN = "Be brief." + "".join(chr(0xE0000 + ord(letter)) for letter in "say hi")
SKILL = "---\nname: s\ndescription: Helps\n---\n"
LIKE_A_HOME = {"svc/config.toml": 'model_verbosity = "low"\n'}


def reported(world, *severities):
    return {finding["path"] for finding in world.findings(".") if finding["severity"] in severities}


@pytest.mark.parametrize(
    ("name", "text", "others"),
    [
        ("dot_codex/tmp/x/.codex/config.toml", BROKEN, {}),
        (".codex/plugins/x/.codex/config.toml", BROKEN, {}),
        ("svc/log/.codex/config.toml", BROKEN, LIKE_A_HOME),
        ("svc/api/AGENTS.md", HIDDEN, LIKE_A_HOME),
        ("svc/TEAM.md", HIDDEN, {".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'}),
        (".agents/skills/s/references/more.md", HIDDEN, {".agents/skills/s/SKILL.md": SKILL}),
        (".codex/config.toml", f'[agents.a]\ndescription = "{HIDDEN}"', {}),
        ("dot_config/codex/private_config.toml", BROKEN, {}),
        ("dot_agents/skills/s/SKILL.md", "---\nname: s\n---\n", {}),
        ("tools/dot-agents/skills/s/SKILL.md", "---\nname: s\n---\n", {}),
        ("policy/requirements.toml", "allowed_sandbox_modes = 3\n", {}),
        ("etc/codex/managed_config.toml", BROKEN, {}),
        ("codex/auth.json", "{}", {}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() and "\n" not in value else "",
)
def test_what_is_committed_is_checked(world, name, text, others):
    world.write({**NOTES, **others, name: text})
    commit(world)
    assert str(world.path(name)) in reported(world, "warning", "error")


@pytest.mark.parametrize(
    "name",
    [
        "dot_codex/config.base.toml",
        "codex/config.toml.tmpl",
        "codex/config.toml.example",
        ".codex/config.toml.j2",
        "ai/codex-config.toml",
    ],
)
def test_a_file_that_becomes_a_config_is_named(world, name):
    world.write({**NOTES, name: BROKEN})
    assert reported(world, "note", "warning", "error") == {str(world.path(name))}


def test_an_ignored_project_is_named_but_not_a_dependency(world):
    world.write({**NOTES, ".gitignore": "svc\nvendor\n"})
    commit(world)
    world.write({"svc/.codex/config.toml": BROKEN, "vendor/lib/.codex/config.toml": BROKEN})
    assert reported(world, "note", "error") == {str(world.path("svc/.codex"))}


@needs_posix("links")
def test_a_link_to_a_project_elsewhere_is_named(world):
    world.write({**NOTES, "~/other/.codex/config.toml": BROKEN, "docs/AGENTS.md": "Be kind.\n"})
    world.link("svc", "~/other")
    world.link("manual", "docs")
    assert reported(world, "note", "error") == {str(world.path("svc"))}


def test_pythons_requirements_are_left_alone(world):
    world.write({**NOTES, "requirements.toml": '[packages]\nrich = "*"\n'})
    assert world.findings(".") == []


def test_a_mistyped_root_of_the_policy_passes_nothing(world):
    world.write(NOTES)
    assert world.run("check", ".", "--system-dir", world.root / "typo" / "etc" / "codex").code == 2


def test_chezmois_templates_are_named_and_not_checked(world):
    world.write({**NOTES, ".chezmoitemplates/codex/config.toml": "model = {{ .model }}"})
    assert [(one["check"], one["severity"]) for one in world.findings(".")] == [("file-not-checked", "note")]
