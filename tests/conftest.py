import contextlib
import os

import pytest
from hypothesis import settings

from tests.support import World

PROGRAMS_OF_EXAMPLES = ("a", "b", "docs", "docs-server", "node", "notify", "npx", "tracker-mcp")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def link_or_skip(target, link, *arguments, make=os.symlink):
    """Wine makes no links, and Windows only with a privilege. pytest can do without its own `...current`."""
    with contextlib.suppress(OSError):
        make(target, link, *arguments)
    if not os.path.islink(link) and not os.fspath(link).endswith("current"):
        pytest.skip("needs symbolic links")


if os.name == "nt":  # before the tests are imported, since some name these functions in their parameters
    os.symlink = link_or_skip
    os.mkfifo = lambda _: pytest.skip("needs named pipes")


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A scratch machine: a user with a Codex home, a project as the working folder, and a system folder."""
    made = World(tmp_path.resolve())
    for name in ("CODEX_HOME", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name, value in made.environment.items():
        monkeypatch.setenv(name, value)
    os.makedirs(made.home)
    os.makedirs(made.project)
    monkeypatch.chdir(made.project)
    made.write({f"/bin/{program}": "#!/bin/sh\n" for program in PROGRAMS_OF_EXAMPLES})
    monkeypatch.setenv("PATH", str(made.path("/bin")), prepend=os.pathsep)
    return made
