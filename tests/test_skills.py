import pytest
from hypothesis import given
from hypothesis import strategies as st

from codexlint.syntax.front_matter import front_matter, read_fields
from codexlint.syntax.source import ParseError, Source

FILE = ".agents/skills/deploy/SKILL.md"


@pytest.mark.parametrize(
    "lines",
    [
        "description: Deploys",
        "name: Any Name!\r\ndescription: 42\r",
        "description: Use when: deploying # or not\nargument-hint: [a] [b]",
        "description: >\n  Use when: a: b\nhint: `x`",
        "description: a\tb\nx: 1\nx: 2",
        "description: a\nmetadata:\n  short-description: b\n  tags: [c]",
        "description: a\nmetadata:",
    ],
)
def test_front_matter_that_loads(world, lines):
    world.write({FILE: f"---\n{lines}\n---\n"})
    assert world.summary() == []


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("\n---\ndescription: a\n---\n", 1, "line 1 is not `---`"),
        ("\ufeff---\ndescription: a\n---\n", 1, "a byte-order mark hides the front matter"),
        ("---\ndescription: a\n", 1, "the front matter is not closed"),
        ("---\nname: a\n---\n", 1, "the front matter has no `description`"),
        ("---\ndescription: Null\n---\n", 2, "the front matter has no `description`"),
        ("---\ndescription: Use when:\n---\n", 2, "the front matter is not valid YAML"),
        ('---\ndescription: a: b\nname: "a" b\n---\n', 3, "the front matter is not valid YAML"),
        ("---\ndescription: a\ndescription: b\n---\n", 3, "`description` is given twice"),
        ("---\ndescription: [TODO]\n---\n", 2, "`description` is a list, not text"),
        ("---\ndescription: a\nmetadata: b\n---\n", 3, "`metadata` is not a mapping"),
        (f"---\nname: {'n' * 65}\ndescription: a\n---\n", 2, "the name is longer than 64 characters"),
        (b"---\ndescription: caf\xe9\n---\n", 2, "the file is not UTF-8"),
    ],
)
def test_front_matter_that_drops_the_skill(world, text, line, problem):
    world.write({FILE: text})
    assert [(finding["check"], finding["line"], finding["message"]) for finding in world.findings()] == [
        ("skill-dropped", line, f"{problem}, so Codex drops this skill")
    ]


def test_a_byte_order_mark_is_removed(world):
    world.write({FILE: "\ufeff---\ndescription: a\n---\n"})
    world.run("check", "--fix")
    assert world.read(FILE) == "---\ndescription: a\n---\n"


def test_deep_front_matter_is_past_the_limit(world):
    world.write({FILE: f"---\ndescription: {'[' * 30_000}\n---\n"})
    assert world.summary() == [("file-not-checked", "error", "advice", "---")]


def texts(lines):
    try:
        fields = read_fields(front_matter(Source("SKILL.md", f"---\n{lines}\n---\n")), repair=True)
    except ParseError:
        return None
    return [(field.name, field.kind, field.text.strip()) for field in fields]


@given(st.lists(st.sampled_from(["a", "1", " ", ":", "#", '"', "'", "[", "-", "null", "é", "\\", "\t"]), max_size=5))
def test_plain_lines_are_read_as_yaml_reads_them(parts):
    line = "description: " + "".join(parts)
    assert texts(line) == texts(f"# a comment calls for the parser\n{line}")


def test_a_description_whose_text_is_not_indented(world):
    world.write({FILE: "---\ndescription: >\nUse when: deploying\n---\n"})
    assert [one["help"] for one in world.findings(".", only="skill-dropped")] == ["indent the text below it"]
