"""Reading PowerShell. How Codex splits it is replayed from recordings, in test_windows_recorded.py."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codexlint.syntax.powershell import read_script, script_of, split_script, uncalled_program
from codexlint.syntax.shell import Obstacle


def spelt(word):
    return "".join(part.text if part.kind == "text" else f"<{part.kind} {part.text}>" for part in word.parts)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (r'& "$env:UserProfile\a b.ps1" -x', [r"<variable USERPROFILE>\a b.ps1", "-x"]),
        (r"py $env:ROOT\é.py --a=b -- c", ["py", r"<variable ROOT>\é.py", "--a=b", "--", "c"]),
        ("py ${ROOT}/a.py $home/b 2>&1", ["py", "<variable root>/a.py", "<variable HOME>/b"]),
        ('py "$(git rev-parse --show-toplevel)/a"', ["py", "<output git rev-parse --show-toplevel>/a"]),
        (r"~\a.ps1 'it''s $a' " + '"b`t""c"', [r"<tilde ~>\a.ps1", "it's $a", 'b\t"c']),
        (r"py %ROOT%\a.py (Get-Item b) # c", ["py", r"%ROOT%\a.py", "<output Get-Item b>"]),
        ("& (Join-Path (pwd) 'a b.ps1') {c}", [r"<output pwd>\a b.ps1", "<unknown {c}>"]),
    ],
)
def test_words(script, words):
    read = read_script(script)
    assert read.is_valid
    assert [spelt(word) for word in read.commands[0].words] == words


@pytest.mark.parametrize(
    ("script", "certain"),
    [("a; b | c", "abc"), ("a && b", "a"), ("a || b", ""), ("if (a) { b }; c", "c"), ("a; exit 0; b", "a")],
)
def test_which_commands_are_sure_to_run(script, certain):
    assert "".join(one.words[0].text for one in read_script(script).commands if one.is_certain) == certain


def test_variables_that_a_script_sets():
    assert read_script("$env:a = 'x'; $Root = b; c $other").assigned == {"A", "root"}


@pytest.mark.parametrize(
    ("script", "program"),
    [
        (r'"C:\Program Files\a.exe" b', r'"C:\Program Files\a.exe"'),
        (r"$env:ROOT\a.ps1", r"$env:ROOT\a.ps1"),
        (r'& "C:\a.exe" b', None),
        (r'"C:\a" | Out-File b', None),
        (r"$root='C:\a'; b", None),
        ("'See docs/a.md'", None),
    ],
)
def test_a_path_that_is_not_called(script, program):
    assert uncalled_program(script) == program


@pytest.mark.parametrize(
    ("argv", "script"),
    [
        ([r"C:\x\pwsh.exe", "-NoProfile", "-Command", "a"], "a"),
        (["powershell", "-c", "a"], "a"),
        (["pwsh", "-File", "a"], None),
        (["pwsh", "-Command"], None),
    ],
)
def test_the_script_of_a_call(argv, script):
    assert script_of(argv) == script


@given(st.lists(st.sampled_from([*"ab é\ud800'\"`$(){}|&;#<>@,=-\\\n", "--a=b", "$env:A", "if "])).map("".join))
def test_any_text_is_read_and_placed(script):
    assert all(word.written in script for command in read_script(script).commands for word in command.words)
    if isinstance(found := split_script(script), Obstacle):
        assert 0 <= found.start <= found.end <= len(script)
