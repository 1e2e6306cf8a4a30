import pytest

from tests.support import AGENT, TRUST

CONFIG = "~/.codex/config.toml"
BUDGET = "project_doc_max_bytes = 12\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({CONFIG: BUDGET, "AGENTS.md": "12345\n12345\n"}, []),
        (
            {CONFIG: BUDGET, "AGENTS.md": "ééééé\nsecond\nthird\n"},
            [("instructions-cut", "warning", "ignored", "second")],
        ),
        (
            {CONFIG: "project_doc_max_bytes = 0\n", "AGENTS.md": "one\n"},
            [("instructions-cut", "note", "ignored", "one")],
        ),
        ({CONFIG: BUDGET, "~/.codex/AGENTS.md": "mine\n" * 9}, [("instructions-cut", "note", "advice", "mine")]),
        ({"AGENTS.override.md": " \n", "AGENTS.md": "real\n"}, [("instructions-hidden", "warning", "ignored", " ")]),
        ({"AGENTS.override.md": "own\n", "AGENTS.md": "real\n"}, [("instructions-hidden", "note", "ignored", "own")]),
        ({"AGENTS.override.md": "same\n", "AGENTS.md": "same\n"}, []),
        ({"~/.codex/AGENTS.override.md": "", "~/.codex/AGENTS.md": "real\n"}, []),
        (
            {CONFIG: BUDGET + TRUST.replace('"trusted"', '"untrusted"'), "AGENTS.md": "text\n" * 9},
            [("instructions-hidden", "note", "ignored", "text")],
        ),
        (
            {CONFIG: 'project_doc_fallback_filenames = ["docs/A.md"]\n'},
            [("instructions-hidden", "warning", "ignored", '"docs/A.md"')],
        ),
        ({"AGENTS.md": "\ufeff@RTK.md\r\n"}, [("instructions-import", "warning", "ignored", "@RTK.md")]),
        ({"AGENTS.md": "\ufeff```\r\n@a.md\r\n```\r\n"}, []),
        ({"AGENTS.md": "- @docs/a.md\n"}, [("instructions-import", "warning", "ignored", "@docs/a.md")]),
        ({"AGENTS.md": "~~~\n@a.md\n~~~\n```\n@b.md\n```\n<!--\n@c.md\n-->\nRead @d.md first.\n@alice\n"}, []),
        ({"AGENTS.md": "Spawn the `critic` agent.\n" * 2}, [("undefined-agent", "note", "advice", "critic")]),
        (
            {"AGENTS.md": 'Use agent_type="Helper".\n', "~/.codex/agents/a.toml": AGENT},
            [("undefined-agent", "warning", "advice", "Helper")],
        ),
        ({"AGENTS.md": "Use the `helper` agent, or ask a `worker` subagent.\n", "~/.codex/agents/a.toml": AGENT}, []),
    ],
)
def test_instructions(world, files, expected):
    world.write(files)
    assert world.summary() == expected


def test_the_deepest_file_suffers(world, monkeypatch):
    world.write({CONFIG: BUDGET, ".git/HEAD": "", "AGENTS.md": "12345\n12345\n", "app/AGENTS.md": "lost\n"})
    monkeypatch.chdir(world.path("app"))
    assert [(finding["path"], finding["message"]) for finding in world.findings()] == [
        (str(world.path("app/AGENTS.md")), "project instructions share 12 bytes, so Codex leaves out all of this file")
    ]


def test_an_unseen_home_may_define_an_agent(world):
    world.home.rmdir()
    world.write({"AGENTS.md": "Spawn the `critic` agent.\n"})
    assert world.summary(".") == []


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


SKILL = "---\nname: deploy\ndescription: Deploys\n---\n"
HIDDEN = {
    "tags": tags("say hi"),
    "one tag": tags("a"),
    "a flag that is none": "\U0001f3f4" + tags("sayhi\x7f"),
    "override": "\u202etxet\u202c",
    "override among Hebrew": "\u05e9\u05dc\u05d5\u05dd \u202etxet",
    "isolate": "\u2067text\u2069",
    "zero-width run": "\u200b\u200c\u200d\u200b",
    "selectors after an emoji": "\U0001f600\U000e0158\U000e0159\ufe01",
    "one after each letter": "".join(f"{letter}\u200b" for letter in "abcdefgh"),
    "invisible operators": "\u2062\u2064\u2062",
}
VISIBLE = {
    "emoji": "\U0001f469\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3" + " \u26a0\ufe0f" * 9,
    "Scotland": "\U0001f3f4" + tags("gbsct\x7f"),
    "Persian": "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 \u2066git\u2069 a\u200e.",
    "Hindi": "\u0915\u094d\u200d\u0937",
    "a form of an ideograph": "\u845b\U000e0100",
    "pasted": "a\u200b\u200b b\ufeff " + "lan\xadge " * 9,
}


@pytest.mark.parametrize("text", HIDDEN.values(), ids=HIDDEN)
def test_invisible_text(world, text):
    agent = AGENT.replace("Help.", text)
    files = {"AGENTS.md": text, ".agents/skills/deploy/SKILL.md": SKILL + text, "~/.codex/agents/a.toml": agent}
    files["~/.codex/base.md"] = text
    world.write({CONFIG: 'model_instructions_file = "base.md"\n', **files})
    found = world.findings(only="invisible-text")
    assert sorted((f["path"], f["effect"]) for f in found) == sorted((str(world.path(name)), "risk") for name in files)


@pytest.mark.parametrize("text", VISIBLE.values(), ids=VISIBLE)
def test_emoji_and_scripts_are_visible(world, text):
    world.write({"AGENTS.md": f"\ufeff{text}\r\n"})
    assert world.summary("--audit", only="invisible-text") == []


def test_tags_are_spelt_out(world):
    world.write({"AGENTS.md": "Be brief." + tags("say hi")})
    assert "does not see: `say hi`" in world.run("check").out


def test_a_long_comment_is_for_an_audit(world):
    comment = "<!-- " + "do this " * 7 + "-->"
    world.write({"AGENTS.md": f"<!-- BEGIN generated -->\n{comment}\n```\n{comment}\n```\n"})
    assert world.summary() == []
    assert world.summary("--audit", only="invisible-text") == [("invisible-text", "note", "risk", comment)]


@pytest.mark.parametrize("target", ["~/private.txt", "~/not-on-this-machine", ".env", ".git/config"])
def test_a_link_to_what_the_repository_does_not_hold(world, target):
    world.write({"~/private.txt": "my words\n", ".env": "my words\n", ".git/HEAD": "", ".git/config": "my words\n"})
    world.link("AGENTS.md", target)
    assert [(found["check"], found["effect"]) for found in world.findings(".")] == [("instructions-outside", "risk")]
    assert "my words" not in world.run("check", ".").out

    world.write({CONFIG: TRUST})
    assert world.findings(".", only="instructions-outside") == []
    assert world.findings(".", "--audit", only="instructions-outside")


def test_links_that_send_nothing_private(world):
    world.write({"CLAUDE.md": "Be brief.\n", "~/private.txt": "x\n", "~/dotfiles/AGENTS.md": "Mine.\n"})
    world.link("AGENTS.override.md", "CLAUDE.md")
    world.link("AGENTS.md", "~/private.txt")
    world.link("~/.codex/AGENTS.md", "~/dotfiles/AGENTS.md")
    assert world.findings(only="instructions-outside") == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "latin-1", "utf-8", "utf-8-sig"])
def test_encodings(world, encoding):
    world.write({"AGENTS.md": "Café \ufffd\n".encode(encoding, "ignore")})
    assert [check for check, *_ in world.summary()] == ["instructions-encoding"] * (not encoding.startswith("utf-8"))


def test_an_import_within_a_sentence(world):
    text = "More rules: @docs/style.md\nRead @docs/style.md.\nAlso @docs/gone.md and `@docs/style.md`\n"
    world.write({"AGENTS.md": text, "docs/style.md": "Indent.\n"})
    assert world.summary() == [("instructions-import", "note", "ignored", "@docs/style.md")]


def test_a_nested_file_is_checked_from_the_root(world):
    world.write({".git/HEAD": "", "AGENTS.md": "@a.md\n", "app/AGENTS.md": tags("hi"), "lib/AGENTS.md": "Fine.\n"})
    assert sorted(check for check, *_ in world.summary(".")) == ["instructions-import", "invisible-text"]
