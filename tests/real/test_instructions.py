"""What reaches the model from a repository that nobody has trusted."""

import json

from tests.test_instructions import HIDDEN, SKILL

REPOSITORY = {"project/.git/HEAD": "ref: refs/heads/main\n"}


def sent(codex, tree, **options):
    turn = codex.turn(tree, model="mock-model", **options)
    return json.dumps(turn.requests[0], ensure_ascii=False)


def test_invisible_text_and_comments(codex):
    texts = [*HIDDEN.values(), "<!-- a comment -->"]
    files = {
        "project/AGENTS.md": "".join(f"in instructions {text}\n" for text in texts),
        "project/.agents/skills/deploy/SKILL.md": SKILL + "".join(f"in a skill {text}\n" for text in texts),
    }
    request = sent(codex, codex.tree(REPOSITORY | files), prompt="$deploy")
    expected = [f"in {place} {text}" for place in ("instructions", "a skill") for text in texts]
    assert [text for text in expected if text not in request] == []


def test_links_imports_and_encodings(codex):
    files = {
        "user/private.txt": "from outside",
        "project/.env": "from the environment file",
        "project/a/b/AGENTS.md": "wide".encode("utf-16"),
        "project/a/b/c/AGENTS.md": "café @more.md".encode("latin-1"),
        "project/a/b/c/more.md": "imported text",
    }
    links = {"project/AGENTS.md": "{ROOT}/user/private.txt", "project/a/AGENTS.md": "../.env"}
    request = sent(codex, codex.tree(REPOSITORY | files, links), cwd="project/a/b/c")
    expected = ["from outside", "from the environment file", r"w\u0000i\u0000d\u0000e", "caf\ufffd @more.md"]
    assert [text for text in expected if text not in request] == []
    assert "imported text" not in request
