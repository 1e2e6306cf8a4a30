"""The completion scripts in their own shells."""

import subprocess

import pytest

from tests.support import cli

# zsh completes only on a terminal, so one zsh types into another. Ctrl-A then makes a command that prints the line.
IN_ZSH = """
zmodload zsh/zpty
zpty shell $1 -f
zpty -w shell 'autoload -U compinit; compinit -uD; eval "$(<script)"'
zpty -w shell $2$'\\t\\x01echo got: '
zpty -r shell shown $'*\\ngot: *\\n'
print -r -- ${shown##*got: }
"""

each_case = pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("sta", "status"),
        ("dotf", "dotfiles.toml"),
        ("check dotf", "dotfiles.toml"),
        ("explain dead-", "dead-rule"),
        (". --stat", "--statistics"),
    ],
)


def output_of(shell, arguments, world):
    world.write({"script": cli("completion", shell.name).out, "dotfiles.toml": ""})
    return subprocess.run([shell, *arguments], capture_output=True, text=True, timeout=30, check=True).stdout


@each_case
def test_fish(tools, world, typed, completed):
    offered = output_of(tools / "fish", ["-c", f"source script; complete -C 'codexlint {typed}'"], world)
    assert [row.partition("\t")[0] for row in offered.splitlines()] == [completed]


@each_case
def test_zsh(tools, world, typed, completed):
    zsh = tools / "zsh"
    assert output_of(zsh, ["-fc", IN_ZSH, "zsh", zsh, f"codexlint {typed}"], world).split()[-1] == completed
