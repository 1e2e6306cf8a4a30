"""The Starlark dialect. tests/real/test_rules.py puts the same tables to Codex itself."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codexlint.codex.rules.load import load_rules
from codexlint.syntax.source import LimitError, Source
from scripts import build_grammar

SHOW_X = '\nprefix_rule(["show"], justification=repr(x))\n'

EXPRESSIONS = [
    # Literals
    ("[0o17, 0X1f, 0B1, 1., .5, 01e1, 1 << 70]", "[15, 31, 1, 1.0, 0.5, 10.0, 1180591620717411303424]"),
    ("[1e6, 1e5, 123456789.5, 1e-5, 1e999, -0.0]", "[1e+06, 100000.0, 1.234568e+08, 0.00001, +inf, -0.0]"),
    ("0or 1if 1 else 2", "1"),
    (r'"\x62\142\u0394\U0001F600\8\/\a"', r'"bbΔ\U0001f600\\8\\/\x07"'),
    (r"""[r"a\"b\n", r'\\', fr"\n{1}", br"\n"]""", r'["a\"b\\n", "\\\\", "\\n1", b"\\n"]'),
    ('["a\\\r\nb", """a\r\nb""", "a\rb", r"a\\\nb"]', r'["ab", "a\nb", "ab", "a\\\nb"]'),
    (r'''["""a"b""c\"""", """""", '\'']''', r"""["a\"b\"\"c\"", "", "'"]"""),
    (r'[b"é\xff", b"ab"[0], b"ab"[:1], b"ab".elems(), str(b"a")]', r'[b"é\xff", 97, b"a", (b"a", b"b"), "a"]'),
    ("[None, ..., (), (1,), range(3), range(10)[2:8:2]]", "[None, Ellipsis, (), (1,), range(3), range(2, 8, 2)]"),
    # Formatting
    ('f"{{{1 + 1}}} {"a"!r} {f"{[1][0]}"} { {1: 2}[1] } {1 != 2}"', r'"{2} \"a\" 1 2 True"'),
    ('f"""{1\n+ 1 # comment\n}"""', '"2"'),
    ('"%s %r %d %x %o %g %e %%" % ("a", "a", 1.5, -255, 8, 1e20, 1)', r'"a \"a\" 1 -ff 10 1e+20 1.000000e+00 %"'),
    ('["%s" % ["a"], "{0}{0!r}{k}{{}}".format("a", k=1)]', r'["[\"a\"]", "a\"a\"1{}"]'),
    # Operators
    ("[1 | 2 ^ 3 & 4 << 1 + 2 * -3 % 4, not 1 == 2 and 3 or 4, - - ~1]", "[3, 3, -2]"),
    ("[7 // -2, 7 % -2, 7 / 2, 7.0 // 2, -1 >> 100]", "[-4, -1, 3.5, 3.0, -1]"),
    ("[1 == 1.0, True == 1, 1 in [True], {1: 1, True: 2}]", "[True, False, False, {1: 1, True: 2}]"),
    ('[(1,) < (1, 0), "a" not in "b", 1.0 in range(2), 97 in b"a"]', "[True, True, True, True]"),
    ('["a" * -1, 2 * [1], (1,) + (2,), {1: 1} | {1: 2, 3: 4}]', '["", [1, 1], (1, 2), {1: 2, 3: 4}]'),
    ('[[1, 2, 3][::-1], "abc"[-2:], "abc"[1], 1 if 0 else 2 if 0 else 3]', '[[3, 2, 1], "bc", "b", 3]'),
    ("[(a, b) for a in [1, 2] if a > 1 for b in range(a)]", "[(2, 0), (2, 1)]"),
    ("{k: v for k, v in [(1, 1), (1, 2)]}", "{1: 2}"),
    ("[f() for f in [lambda: i for i in range(3)]]", "[2, 2, 2]"),
    ("(lambda *a, k=1, **n: (a, k, n))(1, z=2)", '((1,), 1, {"z": 2})'),
    ("[str | int, list[str], tuple[int, ...], str.type]", '[int | str, list[str], tuple[int, ...], "string"]'),
    # Globals
    ("[abs(-1.5), all([]), any([0, 1]), bool(), chr(97), ord('a'), len('é')]", '[1.5, True, True, False, "a", 97, 1]'),
    ('[bytes([1]), dict([(1, 2)], a=3), enumerate("a".elems(), 1)]', r'[b"\x01", {1: 2, "a": 3}, [(1, "a")]]'),
    ('[int("0x1f"), int("010"), int("z", base=36), int(-1.9), float("1e3")]', "[31, 10, 35, -1, 1000.0]"),
    (
        '[hash("abc"), hash("é😀abcdefghijk"), hasattr("", "zfill"), getattr("", "x", 1)]',
        "[96354, 1860946138, False, 1]",
    ),
    ('[max("a", "bb", key=len), min([2, 1]), sorted([1, 2], reverse=True)]', '["bb", 1, [2, 1]]'),
    ("[reversed((1, 2)), zip([1], range(9)), tuple([1]), list({1: 2})]", "[[2, 1], [(1, 0)], (1,), [1]]"),
    ('[type(v) for v in ["", len, "".elems(), None]]', '["string", "function", "iterator", "NoneType"]'),
    ("dir([])", '["append", "clear", "extend", "index", "insert", "pop", "remove"]'),
    # Methods
    ('["aB c".capitalize(), "a1b c".title(), "aB".upper(), "aB".lower()]', '["Ab c", "A1B C", "AB", "ab"]'),
    ('["a1".isalnum(), "a1".isalpha(), "²".isdigit(), "\\x1c".isspace()]', "[True, False, True, False]"),
    ('["a1".islower(), "Ab".istitle(), "".isupper(), list("é".codepoints())]', "[True, True, False, [233]]"),
    (
        '["aba".count("a"), "aba".find("a", 1), "aba".rfind("c"), "aba".index("b"), "aba".rindex("a")]',
        "[2, 2, -1, 1, 2]",
    ),
    ('["ab".startswith(("x", "a")), "ab".endswith("a", 0, 1), "-".join(("a", "b"))]', '[True, True, "a-b"]'),
    ('[" a ".strip(), " a ".lstrip(), "xax".rstrip("x"), "aa".replace("a", "b", 1)]', '["a", "a ", "xa", "ba"]'),
    ('["a=b=c".partition("="), "a=b=c".rpartition("=")]', '[("a", "=", "b=c"), ("a=b", "=", "c")]'),
    ('["ab".removeprefix("a"), "ab".removesuffix("a"), "a\\rb\\vc\\n".splitlines()]', r'["b", "ab", ["a", "b\x0bc"]]'),
    ('[" a  b ".split(), "a b c".rsplit(None, 1), "ab".split("")]', '[["a", "b"], ["a b", "c"], ["", "a", "b", ""]]'),
    ("[{1: 2, 3: 4}.popitem(), {1: 2}.items(), {1: 2}.keys(), {1: 2}.values()]", "[(1, 2), [(1, 2)], [1], [2]]"),
    ("[{}.get(1), {}.pop(1, 2), {}.setdefault(1, 3), [1, 2].index(2), [1, 2].pop()]", "[None, 2, 3, 1, 2]"),
]

PROGRAMS = [
    *((f"x = {expression}", shown) for expression, shown in EXPRESSIONS),
    ("x = [1]\ny = x\ny += (2,)\ny *= 2", "[1, 2]"),
    ("x = [1]\nx.extend(x)\nx.insert(0, 3)\nx.remove(1)\nx.append(x)", "[3, 1, [...]]"),
    ("x = {1: [1]}\ny = x\ny |= {2: 2}\nx[1] += [2]\nx.update(a=1)", '{1: [1, 2], 2: 2, "a": 1}'),
    ("x = {1: 2}\nfor k in x.keys():\n  x.pop(k)", "{}"),
    ("x = [1]\nfor i in x:\n  break\nx.clear()", "[]"),
    ("x = []\nfor i in range(1000000000):\n  if i == 1: continue\n  if i == 3: break\n  x += [i]", "[0, 2]"),
    ("def first(items):\n  for item in items:\n    return item\nx = [1]\nx.append(first(x))", "[1, 1]"),
    ("a, (b, [c]) = 1, [2, (3,)]; x = a, b, c;", "(1, 2, 3)"),
    ("y = 5\nx = [[y + 1 for y in [y]], y]", "[[6], 5]"),
    ("def f(a=[]):\n  a.append(1)\n  return a\nf()\nx = f()", "[1, 1]"),
    ("def f(a, *b, c=1, **d): return a, b, c, d\nx = f(1, 2, c=3, b=5)", '(1, (2,), 3, {"b": 5})'),
    ("def f(*, a=1, b): return later\nlater = 2\nx = f(**{'b': 1})", "2"),
    ("def f(n):\n  for a in [1]:\n    if n:\n      return [f(n - 1) for b in [1]][0]\nx = f(48)", "None"),
    ("if 0:\n  x = 1\n\n# comment\nelif 0: x = 2\n# comment\nelse:\n\t\n x = 3", "3"),
    ("None = 1\nelsewhere = None + \\\r\n 1\nx = elsewhere", "2"),
    ("T = list[str] | None\ndef f(a: T, *b: tuple[int, ...]) -> (str, int): return 'a', 1\nx = f(None, 1)", '("a", 1)'),
    ("x: dict[str, [int, bool]] = {'a': True}", '{"a": True}'),
    ("def f(kind: type): return kind\nx = f(str)", "str"),
    ("if False:\n  {1: 1, 1: 2}\n  len(1, 2)\nx = 1", "1"),
]

# The text, the part of it that is blamed, and a part of the message.
REFUSED = [
    ("x = 00", "00", "cannot start with 0"),
    ('x = "\\ud800"', "\\u", "escape"),
    ('x = b"\\400"', "\\4", "escape"),
    ('x = "C:\\dir\\"', '"', "backslash before a quote"),
    ('x = """a\nf(1 2)\n', '"""', "never closed"),
    ('x = r"a\\\r\nb"', 'r"', "never closed"),
    ('x = f"a}"', "}", "written twice"),
    ('x = f"{1!a}"', "a", "`!s` or `!r`"),
    ('x = f"{1:>3}"', ":", "not valid here"),
    ("x = 1 # a\ry = 2", "#", "carriage return"),
    ("x = 1 + \\ \n 2", "\\", "last character"),
    ("<<<<<<< HEAD", "<<", "merge conflict"),
    ("x = [1, 2\n", "[", "never closed"),
    ("x = [1, 2)", ")", "`[` of line 1 is still open"),
    ("x = {1, 2}", ",", "no sets"),
    ("x = dict(a: 1)", ":", "does not name an argument"),
    ("x = 1, 2,", ",", "cannot end with a comma"),
    ("len([]), len([])", ",", "do not separate statements"),
    ("for x in []\n  pass", "]", "`:` is missing"),
    ("if 1:\nx = 1", "x = 1", "indented block"),
    ("if 1:\n  x = 1\n    y = 2", "    ", "indented further"),
    ("if 0: x = 1\n\nelse: x = 2", "else", "belongs to no `if`"),
    ("x = 1 in [1] == True", "==", "chained"),
    ("return 1", "return 1", "inside a `def`"),
    ("for i in []:\n  def f():\n    continue", "continue", "inside a `for`"),
    ("x, y += 1, 2", "x, y", "plain `=`"),
    ("dict(*[], a=1)", "a=1", "in this order"),
    ("dict(a=1, a=2)", "a", "given twice"),
    ("dict(a=1, **{'a': 2})", "dict(a=1, **{'a': 2})", "given twice"),
    ("def f(a=1, b): pass", "b", "without a default"),
    ("def f(*, **k): pass", "*", "needs a parameter"),
    ("def f(a, a): pass", "a", "two parameters"),
    ("def f(a, *, b): pass\nf(1, 2)", "f(1, 2)", "at most 1"),
    ("x = 1\ndef f():\n  x += 1\nf()", "x", "before it is assigned"),
    ("def f(n):\n  if n: f(n - 1)\nf(49)", "f(n - 1)", "more than 49 deep"),
    ("def f(a: str = None): pass", "def f(a: str = None): pass", "does not fit"),
    ("def f(a: float): pass\nf(1)", "f(1)", "does not fit"),
    ("def f(*a: str): pass\nf('a')", "f('a')", "does not fit"),
    ("def f() -> list[str]:\n  return [1]\nf()", "return [1]", "does not fit"),
    ("def g():\n  def f(a: len): pass", "len", "not a type"),
    ("def g():\n  T = str\n  def f(a: T): pass", "T", "cannot be a type"),
    ("x: tuple[str, int] = ('a', 1)", "tuple[str, int]", "`tuple[T, ...]`"),
    ("x = {1: 1, 1.0: 2}", "1.0", "repeated"),
    ("x = {[]: 1}", "{[]: 1}", "cannot be a dict key"),
    ("x = {1: 1}\nfor k in x:\n  x[1] = 2", "x[1] = 2", "while a loop runs"),
    ("a, b = 'ab'", "a, b = 'ab'", "cannot be looped over"),
    ("a, b = [1]", "a, b = [1]", "cannot be unpacked"),
    ("x = ['a'] + 'b'", "['a'] + 'b'", "between a list and a string"),
    ("x = [['a'] ['b']]", "['a'] ['b']", "indexed by an int"),
    ("x = [1][True]", "[1][True]", "not a bool"),
    ("x = None < None", "None < None", "cannot be compared"),
    ("'%d' % True", "'%d' % True", "cannot format a bool"),
    ("'{0}{}'.format(1, 2)", "'{0}{}'.format(1, 2)", "cannot mix"),
    ("'a b'.split(sep=' ')", "'a b'.split(sep=' ')", "`sep` by name"),
    ("' a'.strip(None)", "' a'.strip(None)", "cannot take `None`"),
    ("[1].pop(-1)", "[1].pop(-1)", "no item at that position"),
    ("int(' 1')", "int(' 1')", "`int` cannot take"),
]

FOREVER = "for i in range(1000000000):\n  "
SHARED = "x, y = 0, 0\nfor i in range(60):\n  x = (x, x)\n  y = (y, y)\n"
PAST_A_LIMIT = {
    "endless loop": (FOREVER + "pass", "500,000 evaluation steps"),
    "huge range": ("max(range(2000000000))", "500,000 evaluation steps"),
    "doubling string": ("x = 'a'\n" + FOREVER + "x += x", "64 MiB"),
    "doubling list": ("x = [1]\n" + FOREVER + "x = x + x", "64 MiB"),
    "huge repeat": ("'a' * 2000000000", "64 MiB"),
    "huge join": ("('a' * 100000).join(['b'] * 100000)", "64 MiB"),
    "huge replace": ("('a' * 100000).replace('', 'b' * 100000)", "64 MiB"),
    "huge format": ("('{0}' * 100000).format('a' * 100000)", "64 MiB"),
    "huge percent": ("'%s' * 50000 % (('a' * 100000,) * 50000)", "64 MiB"),
    "slow search": ("('a' * 3000000).rfind('a' * 1000000 + 'b' + 'a' * 1000000)", "500,000 evaluation steps"),
    "squaring": ("x = 3\n" + FOREVER + "x *= x", "4,096 bits"),
    "huge shift": ("1 << 2000000000", "4,096 bits"),
    "huge literal": ("9" * 5000, "4,096 bits"),
    "shared parts compared": (SHARED + "x == y", "500,000 evaluation steps"),
    "shared parts printed": (SHARED + "str(x)", "64 MiB"),
    "shared parts hashed": (SHARED + "{x: 1}", "500,000 evaluation steps"),
    "cycles compared": ("x = []\nx.append(x)\ny = []\ny.append(y)\nx == y", "80 levels"),
    "deep value printed": ("x = []\nfor i in range(5000):\n  x = [x]\nstr(x)", "80 levels"),
    "deep brackets": ("[" * 5000, "80 levels"),
    "deep blocks": ("".join(" " * depth + "if 1:\n" for depth in range(200)) + " " * 200 + "pass", "80 levels"),
    "long chain": ("1" + " + 1" * 5000, "80 levels"),
    "deep recursion in deep brackets": ("def f(): return " + "[" * 70 + "f()" + "]" * 70 + "\nf()", "80 levels"),
    "many tokens": ("[" + "1," * 230000 + "]", "450,000 tokens"),
    "many tabs": ("1" + "\t " * 100001, "100,000 stray characters"),
    "many rules": (FOREVER + "prefix_rule(['a'])", "25,000 rules"),
}


def load(text):
    return load_rules(Source("/rules/a.rules", text))


@pytest.mark.parametrize(("program", "shown"), PROGRAMS)
def test_programs_compute_what_codex_computes(program, shown):
    loaded = load(program + SHOW_X)
    assert loaded.errors == ()
    assert loaded.rules[-1].justification == shown


@pytest.mark.parametrize(("text", "blamed", "message"), REFUSED)
def test_a_refused_program_has_one_error_at_its_cause(text, blamed, message):
    (error,) = load(text).errors
    assert not isinstance(error, LimitError)
    assert error.span.text == blamed
    assert message in error.message


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_passing_a_limit_names_it(name):
    text, limit = PAST_A_LIMIT[name]
    (error,) = (error for error in load(text).errors if isinstance(error, LimitError))
    assert limit in error.message


def test_the_shipped_tables_match_the_grammar():
    assert build_grammar.TABLES.read_text(encoding="utf-8") == build_grammar.build()


FRAGMENTS = [
    *"()[]{},:;=*.\\\"'#-!\t\r\ufeff\u201c",
    "\n",
    "\n  ",
    " if ",
    " for ",
    " in ",
    "lambda ",
    'f"',
    "x",
    "1",
    "",
]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.sampled_from([row[0] for row in PROGRAMS + REFUSED if "000000" not in row[0]]), st.data())
def test_a_damaged_program_gives_errors_within_the_text(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(st.sampled_from(FRAGMENTS)) + text[at + data.draw(st.integers(0, 2)) :]
    for error in load(text).errors:
        assert 0 <= error.span.start <= error.span.end <= len(text)
