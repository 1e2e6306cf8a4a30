"""The formats that programs read line by line, and `--stdin-filename`."""

import io
import json
import re
import sys

import pytest

from tests.docs import blocks
from tests.support import TRUST, needs_posix, rule

CONFIG = ".codex/config.toml"
MISPLACED = '[mcp_servers.docs]\ncommand = "docs"\nhide_agent_reasoning = true\n'


def rows(world, name, *arguments):
    return world.run("check", "--format", name, *arguments).out.splitlines()


@pytest.fixture(autouse=True)
def no_home(world):
    world.home.rmdir()


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize("name", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_the_format_never_changes_the_exit_code(world, name):
    world.write({CONFIG: MISPLACED})
    codes = [world.run("check", ".", "--format", name, "--fail-on", least).code for least in ("warning", "error")]
    assert codes == [1, 0]


def test_concise(world):
    world.write({CONFIG: MISPLACED, "~/.codex/config.toml": TRUST, "~/.codex/rules/a.rules": rule("allow", "bash")})
    allow, key = world.findings("--ignore", "uncovered-family")
    assert rows(world, "concise", "--ignore", "uncovered-family") == [
        f"{world.home / 'rules/a.rules'}:1:22: error: {allow['message']} [overbroad-allow]",
        f".codex/config.toml:3:1: warning: {key['message']} [misplaced-key]",
    ]


def test_gitlab(world):
    world.write({".git/HEAD": "", f"a/{CONFIG}": MISPLACED, f"b/{CONFIG}": MISPLACED, f"c/{CONFIG}": "model = 1\n"})
    issues = world.run("check", ".", "--format", "gitlab").json
    assert [(issue["check_name"], issue["severity"], issue["location"]) for issue in issues] == [
        ("invalid-value", "blocker", {"path": f"c/{CONFIG}", "lines": {"begin": 1, "end": 1}}),
        ("misplaced-key", "minor", {"path": f"a/{CONFIG}", "lines": {"begin": 3, "end": 3}}),
        ("misplaced-key", "minor", {"path": f"b/{CONFIG}", "lines": {"begin": 3, "end": 3}}),
    ]
    assert issues[0]["description"].startswith(world.findings(".")[0]["message"])
    marks = [issue["fingerprint"] for issue in issues]
    assert len(set(marks)) == 3
    world.write({f"a/{CONFIG}": "# moved\n" + MISPLACED})
    assert [issue["fingerprint"] for issue in world.run("check", ".", "--format", "gitlab").json] == marks


def test_a_clean_tree(world):
    world.write({CONFIG: ""})
    assert rows(world, "gitlab", ".") == ["[]"]
    assert rows(world, "concise", ".") == []
    assert rows(world, "github", ".") == ["codexlint: 0 findings"]


def test_the_documented_problem_matcher(world):
    (task,) = json.loads(blocks("editors.md", "json")[-1])["tasks"]
    pattern = task["problemMatcher"]["pattern"]
    world.write({f"my app/{CONFIG}": MISPLACED})
    (row,) = world.run("check", *task["args"]).out.splitlines()
    found = re.match(pattern.pop("regexp"), row)
    assert {field: found[group] for field, group in pattern.items()} == {
        "file": f"my app/{CONFIG}",
        "line": "3",
        "column": "1",
        "severity": "warning",
        "message": world.findings(".")[0]["message"],
        "code": "misplaced-key",
    }


def test_an_annotation_starts_at_the_root_of_the_repository(world, monkeypatch):
    world.write({".git/HEAD": "", f"app/{CONFIG}": MISPLACED})
    monkeypatch.chdir(world.path("app"))
    (finding,) = world.findings(".")
    header = f"{finding['related'][0]['label']}: app/{CONFIG}:1"
    message = "%0A".join([finding["message"], header, *finding["notes"], f"help: {finding['help']}"])
    assert rows(world, "github", ".") == [
        f"::warning file=app/{CONFIG},line=3,endLine=3,col=1,endColumn=21,title=misplaced-key::{message}",
        "codexlint: 1 finding",
    ]


def test_annotations_come_worst_first(world):
    world.write({"~/.codex/config.toml": MISPLACED, "~/.codex/agents/a.toml": 'name = "a"\ndescription = "b"\n'})
    assert [row.split()[0] for row in rows(world, "github")] == ["::error", "::warning", "::notice", "codexlint:"]


def test_a_range_over_several_lines_has_no_columns(world):
    world.write({CONFIG: "model = [\n1,\n]\n"})
    assert rows(world, "github", ".")[0].startswith(f"::error file={CONFIG},line=1,endLine=3,title=invalid-value::")


@needs_posix("`:` and line breaks in file names")
def test_an_annotation_is_escaped(world):
    world.write({f"a,b:c%0A\nd/{CONFIG}": '"100%0A" = 1\n'})
    annotation, _ = rows(world, "github", ".")
    assert annotation.startswith(f"::warning file=a%2Cb%3Ac%250A%0Ad/{CONFIG},line=1,")
    assert "100%250A" in annotation


@pytest.mark.parametrize("name", ["text", "concise", "github"])
def test_a_tree_cannot_give_the_runner_commands(world, name):
    world.write({f" ::notice::a/{CONFIG}": '"x\\n::notice::b ##[group]c \\u001b[2J" = 1 # ##[group]d\n'})
    printed = rows(world, name, ".")
    assert "unknown-key" in printed[0]
    assert [row for row in printed if re.search(r"^\s*::notice|##\[|\x1b", row)] == []


@pytest.mark.parametrize("saved", [{CONFIG: ""}, {".codex/hooks.json": "{"}], ids=["saved", "new"])
def test_standard_input_stands_in_for_a_file(world, stdin, saved):
    world.write(saved)
    stdin(MISPLACED.encode())
    (row,) = rows(world, "concise", "--stdin-filename", CONFIG)
    assert row.startswith(f"{CONFIG}:3:1: warning: ")


def test_standard_input_hides_the_saved_text(world, stdin):
    world.write({CONFIG: MISPLACED})
    stdin(b"")
    assert world.run("check", "--format", "concise", "--stdin-filename", CONFIG, "-") == (0, "", "")
    assert world.read(CONFIG) == MISPLACED


@pytest.mark.parametrize(
    ("data", "check"),
    [(b'model = "caf\xe9"\n', "syntax-error"), (b"#" * 2**21, "file-not-checked")],
    ids=["Latin-1", "big"],
)
def test_standard_input_is_judged_as_a_file_would_be(world, stdin, data, check):
    world.write({CONFIG: ""})
    stdin(data)
    assert [finding["check"] for finding in world.findings("--stdin-filename", CONFIG)] == [check]


@pytest.mark.parametrize("arguments", [[CONFIG, "--fix"], [CONFIG, "."], ["Cargo.toml"]])
def test_standard_input_is_refused(world, stdin, arguments):
    world.write({CONFIG: ""})
    stdin(MISPLACED.encode())
    assert world.run("check", "--stdin-filename", *arguments)[:2] == (2, "")
