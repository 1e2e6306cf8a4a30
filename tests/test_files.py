import pytest

from tests.support import AGENT, rule

CONFIG, RULES = "~/.codex/config.toml", "~/.codex/rules/a.rules"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (CONFIG, "model = \n", ("syntax-error", "error", "fatal")),
        ("~/.codex/agents/a.toml", AGENT.replace('"Help."', '"Help.'), ("syntax-error", "error", "dropped")),
        ("~/.codex/hooks.json", '{"hooks": {},}', ("syntax-error", "error", "dropped")),
        (RULES, 'prefix_rule(["a"], "deny")\n', ("rules-refused", "error", "dropped")),
        (RULES, b"# caf\xe9\n", ("rules-refused", "error", "fatal")),
        (CONFIG, "#" * 2**20 + "\n", ("file-not-checked", "error", "advice")),
        (RULES, "#" * 2**20 + "\n", ("file-not-checked", "error", "advice")),
        ("AGENTS.md", "#" * 2**20 + "\n", ("file-not-checked", "error", "advice")),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_read_is_one_finding(world, name, text, expected):
    world.write({name: text})
    assert [found[:3] for found in world.summary()] == [expected]


@pytest.mark.parametrize(("decision", "is_fixed"), [("prompt", True), ("allow", False)])
def test_a_safe_fix_brings_no_allow_into_force(world, decision, is_fixed):
    world.write({RULES: "\ufeff" + rule(decision, "make", "deploy")})
    world.run("check", "--fix")
    assert world.read(RULES).startswith("prefix_rule") == is_fixed


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        (r'"C:\tools\bin"', r"'C:\tools\bin'"),
        (r'"py .\new\run"', r"'py .\new\run'"),
        (r'"C:\tools\\x"', r'"C:\tools\\x"'),
    ],
)
def test_an_accidental_escape(world, written, fixed):
    world.write({CONFIG: f"[mcp_servers.a]\ncommand = {written}\n"})
    assert world.summary(only="accidental-escape") == [("accidental-escape", "warning", "ignored", written)]
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.read(CONFIG) == f"[mcp_servers.a]\ncommand = {fixed}\n"


@pytest.mark.parametrize("written", [r'"C:\tools\bin"', r"'C:\tools\bin'"])
def test_an_accidental_escape_in_a_rule(world, written):
    world.write({RULES: f'prefix_rule([{written}], "prompt")\n'})
    assert world.summary(only="accidental-escape") == [("accidental-escape", "warning", "ignored", written)]


@pytest.mark.parametrize("written", [r"'C:\tools'", r'"C:\\tools"', r'"Plan C:\nthink"'])
def test_escapes_that_are_meant(world, written):
    world.write({CONFIG: f"developer_instructions = {written}\n"})
    assert world.summary() == []


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        (CONFIG, '{\n  "model": "m",\n  "tui": {}\n}\n', "this is JSON"),
        (CONFIG, "\0" * 500, "nothing but NUL bytes"),
        ("~/.codex/hooks.json", "\0" * 500, "nothing but NUL bytes"),
        (CONFIG, 'model = "m"\n' + "\0" * 500, "much of the file is NUL bytes"),
        (CONFIG, 'model = "m"\n'.encode("utf-16-le"), "UTF-16"),
    ],
    ids=range(5),
)
def test_another_kind_of_file_is_named(world, name, content, named):
    world.write({name: content})
    assert [named in found["message"] for found in world.findings()] == [True]
