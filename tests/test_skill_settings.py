"""agents/openai.yaml and `[[skills.config]]`."""

import pytest

from tests.support import TRUST

FOLDER = ".agents/skills/deploy"
SKILL = {f"{FOLDER}/SKILL.md": "---\ndescription: Deploys.\n---\n"}
METADATA = f"{FOLDER}/agents/openai.yaml"
MANUAL = "policy:\n  allow_implicit_invocation: false\n"


def pointed_at(world, *arguments):
    return [(severity, text) for _, severity, _, text in world.summary(*arguments)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MANUAL, []),
        (f"\ufeff{MANUAL}".replace("\n", "\r\n"), []),
        (f"{MANUAL}interface:\ndependencies:\n  tools:\nother: [1]\n", []),
        ("", []),
        (MANUAL.replace("false", "no"), [("warning", "no")]),
        (f"\ufeff# é\r\n{MANUAL}  products: [api]\n", [("warning", "api")]),
        (f"{MANUAL}interface:\n  display_name: a: b\n", [("warning", "  display_name: a: b")]),
        (MANUAL.replace("false\n", "off"), [("warning", "off")]),
        ("allow_implicit_invocation: false\n", [("warning", "allow_implicit_invocation")]),
        ("policy:\n  allowImplicitInvocation: false\n", [("warning", "allowImplicitInvocation")]),
        ("dependencies:\n  tools:\n    - type: mcp\n", [("warning", "type")]),
        ("interface:\n  brand_color: red\n  icon_small: ./assets/a.png\n", [("note", "red")]),
        ("a: &a [*a]\n", [("error", "&a [*a]")]),
    ],
)
def test_metadata(world, text, expected):
    world.write({**SKILL, METADATA: text})
    assert pointed_at(world, ".") == expected


def test_aliases_do_not_multiply_the_work(world):
    levels = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 40))
    world.write({**SKILL, METADATA: f"a0: &a0 [a]\n{levels}"})
    assert pointed_at(world, ".") == []


def test_claudes_switch_needs_codexs_beside_it(world):
    world.write({f"{FOLDER}/SKILL.md": "---\ndescription: Deploys.\ndisable-model-invocation: true\n---\n"})
    assert pointed_at(world, ".") == [("warning", "disable-model-invocation: true")]
    world.write({f"{FOLDER}/agents/openai.yml": MANUAL})
    assert pointed_at(world, ".") == [("warning", "openai.yml")]
    world.write({METADATA: MANUAL})
    assert pointed_at(world, ".") == []


@pytest.mark.parametrize(
    ("file", "keys", "expected"),
    [
        ("~/.codex/config.toml", 'name = "deploy"', []),
        ("~/.codex/config.toml", f'path = "{{PROJECT}}/{FOLDER}/SKILL.md"', []),
        ("~/.codex/config.toml", 'path = "~/skills/deploy/"', [("warning", '"~/skills/deploy/"')]),
        ("~/.codex/config.toml", 'name = "deploy"\npath = "~/a/SKILL.md"', [("warning", "name")]),
        (".codex/config.toml", 'name = "deploy"', [("warning", "name")]),
    ],
)
def test_turning_a_skill_off(world, file, keys, expected):
    entry = f"[[skills.config]]\n{keys}\nenabled = false\n"
    world.write({**SKILL, "~/.codex/config.toml": TRUST} | {file: entry if file[0] == "." else TRUST + entry})
    assert pointed_at(world) == expected


@pytest.mark.parametrize("before", [None, "interface:\n  display_name: Deploy"])
def test_the_fix_for_claudes_switch(world, before):
    world.write({f"{FOLDER}/SKILL.md": "---\ndescription: Deploys.\ndisable-model-invocation: true\n---\n"})
    world.write({METADATA: before} if before else {})
    assert pointed_at(world, ".", "--fix", "--unsafe-fixes") == []
    assert world.read(METADATA) == MANUAL + (before or "")


def test_the_users_own_skill_is_quoted_inside_a_project(world):
    world.write({f"~/{FOLDER}/SKILL.md": "# Deploy\n"})
    assert "# Deploy" in world.run("check").out
