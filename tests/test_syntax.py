"""The TOML and JSON span passes, and what they say about broken text."""

import json

import pytest
import tomli
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from codexlint.syntax.json import parse_json
from codexlint.syntax.outline import cursor_at
from codexlint.syntax.source import Source
from codexlint.syntax.toml import parse_toml

names = st.text('ab-_ ."#é😀\\]', max_size=4)
scalars = st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.text("ab \"'\\#,]}\né😀\t", max_size=8)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3))
tables = st.dictionaries(names, values, max_size=4)


def toml(text):
    return parse_toml(Source("config.toml", text))


def errors(document):
    return [(error.span.line, error.span.text, error.message) for error in document.errors]


@given(tables, st.sampled_from(["", "\ufeff"]))
def test_every_toml_span_reads_as_its_key_or_value(data, mark):
    text = tomlkit.dumps(data)
    document = toml(mark + text)
    assert (document.root.plain(), document.errors) == (tomli.loads(text), ())
    for path, node in document.root.walk():
        if path and node.style == "inline":
            assert tomli.loads(f"x = {node.span.text}")["x"] == node.plain()
        if node.key and isinstance(path[-1], str):
            assert list(tomli.loads(f"{node.key.text} = 0")) == [path[-1]]


@given(tables, st.sampled_from([None, 2]), st.booleans())
def test_every_json_span_reads_as_its_key_or_value(data, indent, escaped):
    document = parse_json(Source("hooks.json", json.dumps(data, indent=indent, ensure_ascii=escaped)))
    assert (document.root.plain(), document.errors) == (data, ())
    for path, node in document.root.walk():
        assert json.loads(node.span.text) == node.plain()
        assert node.key is None or json.loads(node.key.text) == path[-1]


@given(st.lists(st.sampled_from([*"[]{}=.,\"'#\\\n\r a1:", '"""', "a.b", "[[", "]]", "\ufeff", "//"]), max_size=14))
def test_any_text_gives_errors_within_it(pieces):
    source = Source("file", "".join(pieces))
    for document in (parse_toml(source), parse_json(source)):
        assert all(0 <= error.span.start <= error.span.end <= len(source.text) for error in document.errors)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('a = """\r\nx\r\ny"""', "x\r\ny"),
        ("a = '''\r\nx\r\ny'''", "x\r\ny"),
        ('a = """x\\\r\n   y\r\n"""', "xy\r\n"),
        ('a = """x\\\\\r\ny"""', "x\\\r\ny"),
        ("a = { b =\n 1 }", {"b": 1}),
    ],
)
def test_toml_that_codex_reads_otherwise_than_tomli(text, value):
    assert toml(text).root.plain() == {"a": value}


def test_all_syntax_errors_show_at_once_and_the_rest_is_still_read():
    document = toml('a = True\r\nb = "C:\\Users"\r\n[t]\r\nx = 1\r\n[t]\r\ny = 2\r\n[u]\r\nz = word\r\nkept = 1\r\n')
    assert errors(document) == [
        (1, "True", "booleans are lower case in TOML"),
        (2, '"C:\\Users"', "a backslash in double quotes starts an escape, and this is not a valid one"),
        (5, "t", "the table `t` is defined twice"),
        (8, "word", "a string needs quotes"),
    ]
    assert document.errors[2].first.line == 3
    assert document.root.plain() == {"b": "C:\\Users", "t": {"x": 1}, "u": {"kept": 1}}


@pytest.mark.parametrize(
    "text", ['a = """open\nb = 1\n', "a = [1,\nb = 2\n", "[open\nb = 1\n", 'a = [\n  "x"\n  "y",\n]\n']
)
def test_an_error_that_hides_where_statements_end_is_the_only_one(text):
    assert len(toml(text).errors) == 1


def test_json_errors_name_their_cause():
    document = parse_json(Source("hooks.json", '\ufeff{\n// why\n"a": [1,],\n"b": NaN}'))
    assert errors(document) == [
        (1, "\ufeff", "the file starts with a byte-order mark"),
        (2, "// why", "JSON has no comments"),
        (3, ",", "JSON allows no comma after the last item"),
        (4, "NaN", "JSON has no `NaN`"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f'a = "C:\\{rest}"', "a backslash") for rest in ("Users", "users", "xyz", "Windows", "uD800", " b")),
        ('a = """\nC:\\Windows\n"""', "a backslash"),
        ("a = 'C:\\Users' b", "expected newline"),
        ("a = 1\na.b = 2\n", "the key `a` is defined twice"),
        ("a = { b = 1, b = 2 }\n", "the key `b` is defined twice"),
        ("[a]\n[[a]]\nb = \n", "the table `a` is defined twice"),
        ("a = 1\na b 2\n", "expected '='"),
        ("a = True\na = 1\n", "booleans are lower case"),
        ("a = 1\n<<<<<<< ours\n", "a merge conflict"),
    ],
)
def test_the_first_toml_error_is_named_for_its_cause(text, message):
    assert toml(text).errors[0].message.startswith(message)


@pytest.mark.parametrize("path", ["C:\\Users", "C:\\users"])
def test_a_windows_path_in_json(path):
    assert parse_json(Source("hooks.json", f'{{"a": "{path}"}}')).errors[0].advice == "double it"


@given(tables, st.sampled_from(["toml", "json"]))
def test_the_cursor_agrees_with_the_parser_whatever_follows_it(data, language):
    text = tomlkit.dumps(data) if language == "toml" else json.dumps(data, indent=1, ensure_ascii=False)
    document = (parse_toml if language == "toml" else parse_json)(Source("file", text))
    for path, node in document.root.walk():
        if node.type not in ("table", "array"):
            for source in (document.source, Source("file", text[: node.span.start + 1])):
                word = cursor_at(source, node.span.start + 1, language).word
                assert (word.kind, word.path) == ("value", path)


@pytest.mark.parametrize(
    ("language", "marked", "kind", "path", "siblings"),
    [
        ("toml", "\ufeffa = 1\r\n|", "key", ("",), {"a": "1"}),
        ("toml", 'a = "x"\n[b."c.d".e|', "header", ("b", "c.d", "e"), {}),
        ("toml", "[[a]]\n[[a]]\n[[a.b]]\nc.|\nd = 1", "key", ("a", 1, "b", 0, "c", ""), {}),
        ("toml", 'a = { b = [1], c = "|\n', "value", ("a", "c"), {"b": ""}),
        ("toml", "a =\nb = |", "value", ("b",), {"a": ""}),
        ("json", '{"a": [{}, {"|"\n "type": "x"}]}', "key", ("a", 1, ""), {"type": "x"}),
        ("json", '{"a": 1\n |', "key", ("",), {"a": "1"}),
        ("starlark", 'f(a=1)\nfor x in y:\n  f(["a"], "|")', "value", ("f", 1), {}),
        ("starlark", 'f(\n  a = g("x"),\n  dec|\n)', "key", ("f", "dec"), {"a": "g"}),
    ],
)
def test_the_cursor_in_half_typed_text(language, marked, kind, path, siblings):
    cursor = cursor_at(Source("file", marked.replace("|", "")), marked.index("|"), language)
    assert (cursor.word.kind, cursor.word.path, cursor.siblings) == (kind, path, siblings)


@given(
    st.text("[]{}()=.,\"'#\\\n\r a:-", max_size=12), st.data(), st.sampled_from(["toml", "json", "starlark", "yaml"])
)
def test_in_any_text_the_word_at_the_cursor_is_around_it(text, data, language):
    cursor = cursor_at(Source("file", text), data.draw(st.integers(0, len(text))), language)
    assert cursor is None or 0 <= cursor.word.span.start <= cursor.offset <= cursor.word.span.end <= len(text)
