"""On any document, each builder's edit makes exactly its change, as another parser sees it, and keeps the comments."""

import copy
import json
import re

import tomli
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.notation import starlark_pattern
from codexlint.fixes import builders, rules_editor
from codexlint.fixes.applying import apply
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import ParseError, Source
from codexlint.syntax.toml import parse_toml

KEYS = st.sampled_from(["a", "b", "c d", "é.f"])
SCALARS = st.sampled_from([1, True, "x, y", "] }", "C:\\x", 'say "hi"', "two\nlines"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=6)
TABLES = st.dictionaries(KEYS, VALUES, min_size=1)
NEWLINES = st.sampled_from(["\n", "\r\n"])
PATTERNS = st.lists(st.lists(st.sampled_from("abc"), min_size=1, unique=True).map(tuple), min_size=1, max_size=3).map(
    tuple
)
QUICK = settings(max_examples=150, derandomize=True, deadline=None)


def as_toml(data, is_spread):
    text = tomlkit.dumps(data)
    if is_spread:  # each item of a top-level array on its own line
        text = re.sub(r"(?m)= \[(\d|true), ", r"= [\n  \1,\n  ", text)
    return "".join(f"{line} # {number}\n" for number, line in enumerate(text.splitlines()))


def pruned(value):
    """TOML has no empty table where nothing spells it."""
    if isinstance(value, list):
        return list(map(pruned, value))
    if not isinstance(value, dict):
        return value
    return {key: kept for key, member in value.items() if (kept := pruned(member)) not in ({}, [])}


@QUICK
@given(TABLES, st.sampled_from(["toml", "json"]), st.booleans(), NEWLINES, VALUES, st.data())
def test_toml_and_json(table, file_format, is_spread, newline, value, data):
    is_toml = file_format == "toml"
    text = as_toml(table, is_spread) if is_toml else json.dumps(table, indent=2 if is_spread else None)
    document = (parse_toml if is_toml else parse_json)(Source("file", text.replace("\n", newline)))
    path, node = data.draw(st.sampled_from(list(document.root.walk())[1:]))
    parent = expected = copy.deepcopy(table)
    for step in path[:-1]:
        parent = parent[step]
    if data.draw(st.booleans()):
        fix = builders.remove(document, path)
        del parent[path[-1]]
    elif node.type == "table":
        fix = builders.set_value(document, (*path, "new"), value)
        parent[path[-1]]["new"] = value
    elif node.type == "array":
        fix = builders.append(document, path, value)
        parent[path[-1]].append(value)
    else:
        fix = builders.set_value(document, path, [value])
        parent[path[-1]] = [value]
    if fix is None:
        assert is_toml
        assert node.style != "inline"
        return
    (change,) = apply([fix])
    assert pruned((tomli if is_toml else json).loads(change.text)) == pruned(expected)
    assert re.findall(r"# \d+", change.text) == re.findall(r"# \d+", text)
    assert newline == "\n" or "\n" not in text or "\n" not in change.text.replace("\r\n", "")


@QUICK
@given(st.lists(PATTERNS, min_size=1, max_size=3), PATTERNS, st.booleans(), NEWLINES, st.data())
def test_rules(patterns, new, is_spread, newline, data):
    gap = f" # inside{newline}  " if is_spread else " "
    calls = (f"prefix_rule({starlark_pattern(pattern).replace(' ', gap)}) # beside{newline}" for pattern in patterns)
    file = load_rules(Source("a.rules", "".join(calls)))
    index = data.draw(st.integers(0, len(patterns) - 1))
    rule, old = file.rules[index], (patterns[index], "allow")
    fix, becomes = data.draw(
        st.sampled_from(
            [
                (rules_editor.remove_rule(rule), []),
                (rules_editor.set_pattern(rule, (*new, ("z",))), [((*new, ("z",)), "allow")]),
                (rules_editor.set_decision(rule, "prompt"), [(old[0], "prompt")]),
                (rules_editor.add_rules(rule, f"prefix_rule({starlark_pattern(new)})", "Add"), [old, (new, "allow")]),
            ]
        )
    )
    (change,) = apply([fix])
    expected = [(pattern, "allow") for pattern in patterns]
    expected[index : index + 1] = becomes
    assert [(rule.pattern, rule.decision) for rule in load_rules(change.after).rules] == expected
    assert change.text.count("#") == file.source.text.count("#")


def test_a_rule_made_in_a_loop_is_not_edited():
    file = load_rules(Source("a.rules", 'for name in ["a", "b"]:\n    prefix_rule([name])\n'))
    assert rules_editor.remove_rule(file.rules[0]) is None


def test_an_edit_to_rules_that_does_more_than_it_says_is_not_made():
    file = load_rules(Source("a.rules", 'prefix_rule(["a"], "forbidden")\nprefix_rule(["b"])\n'))
    removal = rules_editor.remove_rule(file.rules[1])
    assert apply([removal])
    assert apply([removal._replace(edits=(removal.edits[0]._replace(text="what?\n"),))]) is None
    assert apply([builders.repair(ParseError(file.rules[1].call, "", repair=removal.edits), "rules")]) is None
