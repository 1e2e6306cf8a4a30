"""Loading `.rules` files, and matching commands against them."""

import gc
import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codexlint.codex.rules import definitions
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.policy import Policy
from codexlint.syntax.source import LimitError, Source
from tests.support import rule as rule_text

RECORDED = Path(__file__).parent.parent / "fixtures" / "recorded" / "rules.jsonl"
CASES = {case["name"]: case for case in map(json.loads, RECORDED.read_bytes().splitlines())}
# Codex blames the end of the line before bad indentation; we point at the indentation.
BLAMED_A_LINE_EARLY = {"lex-tab-indent", "lex-bad-dedent"}


def load(text, **release):
    return load_rules(Source("/rules/a.rules", text), **release)


def policy(text):
    loaded = load(text)
    return Policy(loaded.rules, loaded.executables, cwd="/project", user_home="/home/ada")


def blamed(text):
    return [error.span.text for error in load(text).errors]


def fixed(text):
    edits = [edit for error in load(text).errors for edit in error.repair]
    for span, replacement in sorted(edits, key=lambda edit: -edit.span.start):
        text = text[: span.start] + replacement + text[span.end :]
    return text


PIECES = [
    rule_text("allow", "git", "status"),
    'prefix_rule(\n    pattern=["a", ["b", "c"]],\n    match=["a b"],\n    not_match=[["a", "d"]],\n)\n',
    'prefix_rule([str(1)], "prompt")\r\n',
    'prefix_rule(["a"], prefix_rule(["b"]) or "allow")\n',
    'prefix_rule(["a"], match=["b"])\n',
    'prefix_rule(["a"], canonical_matching=True)\n',
    *("\n", "# note\n", " ", "\t", "\ufeff", "else: pass\n", "if True:\n", "x = [\n", "]\n", "'''\n", "\\\n", "\r"),
    *("str = repr\n", "def prefix_rule(*a, **b): pass\n"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.booleans())
@settings(max_examples=400)
def test_statements_that_were_seen_before_mean_the_same(pieces, canonical_matching):
    source = Source("/rules/a.rules", "".join(pieces))

    def outcome():
        source.release()
        loaded = load_rules(source, canonical_matching=canonical_matching)
        return loaded.rules, [(error.span, error.message) for error in loaded.errors]

    for known in definitions._KNOWN_RULES.values():
        known.clear()
    unseen = outcome()
    for piece in PIECES:
        load(piece)
        load(piece, canonical_matching=False)
    assert outcome() == unseen


@pytest.mark.parametrize("name", CASES)
def test_recorded_verdicts(name):
    case = CASES[name]
    errors = load(case["rules"]).errors
    assert (not errors) == case["loads"]
    assert not any(isinstance(error, LimitError) for error in errors)
    assert (not load(case["rules"], canonical_matching=False).errors) == case.get("loads_in_0_144", case["loads"])
    if case.get("error_line"):
        assert case["error_line"] + (name in BLAMED_A_LINE_EARLY) in [error.span.line for error in errors]
    for command in case["commands"]:
        assert policy(case["rules"]).decide(command["argv"]) == command["decision"]


def test_a_rule_holds_plain_values_and_their_places():
    text = 'prefix_rule(["git", ["push", \'fetch\']], decision="prompt", justification="why")'
    (rule,) = load(text).rules
    assert rule[:4] == ((("git",), ("push", "fetch")), "prompt", "why", False)
    assert {type(word) for word in (*rule.pattern[0], *rule.pattern[1], rule.decision, rule.justification)} == {str}
    assert rule.call.text == text
    assert rule.pattern_span.text == '["git", ["push", \'fetch\']]'
    assert rule.decision_span.text == '"prompt"'
    assert [[span.text for span in spans] for spans in rule.token_spans] == [['"git"'], ['"push"', "'fetch'"]]


def test_tokens_are_traced_through_variables_loops_and_functions():
    loaded = load(
        'GIT = ["git"]\n'
        "def allow(*words):\n"
        "    prefix_rule(GIT + list(words))\n"
        'for verb, flag in {"log": "p"}.items():\n'
        '    allow(verb, "-" + flag, *"a b".split())\n'
    )
    (rule,) = loaded.rules
    assert rule.decision_span is None
    assert (rule.call.line, rule.pattern_span.text) == (3, "GIT + list(words)")
    assert [(span.line, span.text) for (span,) in rule.token_spans] == [
        (1, '"git"'),
        (4, '"log"'),
        (5, '"-" + flag'),
        (5, '"a b".split()'),
        (5, '"a b".split()'),
    ]


def test_executables_and_network_rules_are_normalised():
    loaded = load(
        'host_executable("git", ["//usr/x/../bin/git/"])\n'
        'network_rule(" Example.COM.:443 ", "https_connect", "deny")\n'
        'network_rule("[::1]:80", "http", "allow")\n'
    )
    (executable,) = loaded.executables
    assert executable[:2] == ("git", ("/usr/bin/git",))
    assert executable.path_spans[0].text == '"//usr/x/../bin/git/"'
    assert [rule[:3] for rule in loaded.network] == [("example.com", "https", "forbidden"), ("::1", "http", "allow")]


def test_every_independent_error_is_named_and_valid_rules_are_kept():
    text = (
        '\ufeffprefix_rule(["one"])\n'
        'prefix_rule(["a", 1], decision="deny", reason="x")\n'
        'prefix_rule(["a" "b"])\n'
        'prefix_rule(["two"],\tmatch=["two", "b", "c"], not_match=["two x"])\n'
        'prefix_rule(["a"]\n'
        "prefix_rule([git])\n"
        'prefix_rule(["three"]),\n'
    )
    assert blamed(text) == ["\ufeff", "1", '"deny"', "reason", '"b"', "\t", '"b"', '"c"', '"two x"', "(", "git", ","]
    assert [rule.pattern[0][0] for rule in load(text).rules] == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('WORDS = ["a" "b"]\nprefix_rule(WORDS)\nprefix_rule(["c"] + WORDS)', '"b"'),
        ("words = []\nwords.append(missing)\nprefix_rule(words)", "missing"),
        ('words = []\nwords.append(1 // 0)\nprefix_rule(words, match=["a"])', "1 // 0"),
        ('def deny(word)\n    prefix_rule([word])\ndeny("a")\ndeny("b")', ")"),
        ('for word in ["a", "b"]:\n    prefix_rule([word], "deny")', '"deny"'),
        ('prefix_rule(patern=["a"])', "patern"),
        ('prefix_rule(\npattern=["a" "b"],\ndecision="prompt",\n)', '"b"'),
        ('prefix_rule(["a"], not_match=["/x/a"])\nhost_executable("a", ["a"])', '"a"'),
    ],
)
def test_one_mistake_is_one_error(text, cause):
    assert blamed(text) == [cause]


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ('\ufeffprefix_rule(["a"])', 'prefix_rule(["a"])'),
        ('if 1:\r\n\tprefix_rule(\r\n\t\t["a\tb"])', 'if 1:\r\n    prefix_rule(\r\n        ["a\tb"])'),
        ('prefix_rule(["a"]),\nprefix_rule(["b"]), # c', 'prefix_rule(["a"])\nprefix_rule(["b"]) # c'),
        ('prefix_rule(["a"], "deny")', 'prefix_rule(["a"], "forbidden")'),
        ("prefix_rule(['a'], decision='Ask')", "prefix_rule(['a'], decision='prompt')"),
        ('prefix_rule(["a"]\n  decision="prompt")', 'prefix_rule(["a"],\n  decision="prompt")'),
        ("prefix_rule([\u201ca\u201d,\xa0\u2018b\u2019])", 'prefix_rule(["a", "b"])'),
        ('  prefix_rule(["a"])\n  prefix_rule(["b"])', 'prefix_rule(["a"])\nprefix_rule(["b"])'),
        (r'prefix_rule(["C:\Users\tom"])', r'prefix_rule(["C:\\Users\\tom"])'),
    ],
)
def test_fixes_make_the_file_load(text, repaired):
    assert fixed(text) == repaired
    assert load(repaired).errors == ()


@pytest.mark.parametrize(
    "text",
    [
        'prefix_rule(["a"], "approve")',
        'word = "deny"\nprefix_rule([word], word)',
        'prefix_rule(["a" "b"])',
        'words = list(["a"]),',
        'if 1:\n    if 0:\n        pass\n\tprefix_rule(["a"])',
    ],
)
def test_no_fix_is_offered_where_the_meaning_is_in_doubt(text):
    assert [error.repair for error in load(text).errors] == [()]


@pytest.mark.parametrize(
    "template",
    [
        'prefix_rule(["a"], "@")',
        "prefix_rule([@])",
        'prefix_rule(["a"], @=1)',
        'prefix_rule(["@"], match=["b @"])',
        'fail("@")',
        "a @",
        '{}["@"]',
    ],
)
def test_messages_do_not_repeat_long_text(template):
    errors = load(template.replace("@", "secret" * 6)).errors
    assert errors
    assert not any("secret" in error.message + error.advice for error in errors)


def test_an_older_release_refuses_canonical_matching():
    (error,) = load('prefix_rule(["a"], canonical_matching=False)', canonical_matching=False).errors
    assert (error.span.text, error.message) == (
        "canonical_matching",
        "`prefix_rule` has no `canonical_matching` argument",
    )


def test_a_source_is_read_once():
    source = Source("a.rules", 'prefix_rule(["a"])')
    assert load_rules(source) is load_rules(source)


def test_a_mebibyte_of_saved_rules_is_within_the_limits():
    line = 'prefix_rule(pattern=["a"], decision="allow")\n'
    loaded = load(line * (2**20 // len(line)))
    assert (len(loaded.rules), loaded.errors) == (23301, ())


def test_alternatives_are_not_multiplied_out():
    rules = policy('prefix_rule([["a", "b", "c"]] * 60, "forbidden")')
    assert [rules.decide(["c"] * length) for length in (0, 59, 60)] == [None, None, "forbidden"]


def test_matches_come_once_each_in_load_order():
    rules = policy(
        'prefix_rule(["git", "push"], "prompt")\n'
        'prefix_rule([["GIT", "Git"]], canonical_matching=True)\n'
        'prefix_rule([["git", "git"]])\n'
        'prefix_rule(["git", "pull"])\n'
    )
    assert [rule.call.line for rule in rules.matches(["git", "push", "-f"])] == [1, 2, 3]


def test_a_relative_program_is_completed_from_the_folder_or_the_home():
    rules = policy('prefix_rule(["x"])\nhost_executable("x", [])\nhost_executable("x", ["/project/x", "/home/ada/x"])')
    assert [rules.decide([path]) for path in ("./x", "~/x", "../x")] == ["allow", "allow", None]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), min_size=1, max_size=4))
def test_any_words_survive_being_written_as_a_rule_and_an_example(words):
    pattern, example = (json.dumps(value, ensure_ascii=False) for value in (words, shlex.join(words)))
    loaded = load(f"prefix_rule({pattern}, match=[{example}])")
    assert loaded.errors == ()
    assert loaded.rules[0].pattern == tuple((word,) for word in words)


def test_an_example_is_read_with_the_given_home(monkeypatch):
    monkeypatch.setenv("HOME", "/elsewhere")
    text = 'host_executable("a", ["/home/ada/a"])\nprefix_rule(["a"], match=["~/a"])'
    assert load(text, user_home="/home/ada").errors == ()
    assert load(text, user_home="/home/bob").errors != ()


def test_no_cache_keeps_a_checked_file_alive(world):
    world.write(
        {"~/.codex/rules/a.rules": rule_text("allow", "git") + rule_text("forbidden", "git", "push", "--force")}
    )
    assert world.findings()
    gc.collect()
    assert [one for one in gc.get_objects() if isinstance(one, Source) and str(world.home) in one.path] == []
