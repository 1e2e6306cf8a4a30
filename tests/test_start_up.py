"""A run imports only the libraries that it uses."""

import subprocess
import sys

import pytest

from tests.support import hooks_json, rule

HEAVY = {
    "lark",
    "tree_sitter",
    "rich",
    "tomlkit",
    "yaml",
    "sarif_om",
    "pygls",
    "psutil",
}
PROGRAM = "import sys; from codexlint.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"


@pytest.mark.parametrize(
    ("files", "libraries"),
    [
        ({"~/.codex/config.toml": 'model = "m"'}, set()),
        ({"~/.codex/config.toml": 'modle = "m"'}, set()),
        ({"~/.codex/rules/a.rules": rule("prompt", "a")}, set()),
        ({"~/.codex/hooks.json": hooks_json('python3 "$HOME/guard.py"')}, {"tree_sitter"}),
    ],
)
def test_imports(world, files, libraries):
    world.write(files)
    done = subprocess.run([sys.executable, "-c", PROGRAM, *world.options], capture_output=True, text=True, check=True)
    assert HEAVY.intersection(done.stderr.split()) == libraries
