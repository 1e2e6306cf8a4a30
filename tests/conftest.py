import contextlib
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from tests.support import World

PROGRAMS_OF_EXAMPLES = ("a", "b", "docs", "docs-server", "node", "notify", "npx", "tracker-mcp")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=os.name == "nt")
def skip_what_windows_lacks(tmp_path, monkeypatch):
    """Wine makes no links, and Windows only with a privilege. The bed has no git. pytest has made its link by now."""
    make_link, run = os.symlink, subprocess.run

    def symlink(target, link, *arguments, **options):
        with contextlib.suppress(OSError):
            make_link(target, link, *arguments, **options)
        if not os.path.islink(link):
            pytest.skip("needs symbolic links")

    def run_unless_git_is_missing(argv, *arguments, **options):
        is_the_tests_own = sys._getframe(1).f_globals["__name__"].startswith("tests.")
        if argv[0] == "git" and is_the_tests_own and not shutil.which("git"):
            pytest.skip("needs git")
        return run(argv, *arguments, **options)

    monkeypatch.setattr(os, "symlink", symlink)
    monkeypatch.setattr(subprocess, "run", run_unless_git_is_missing)
    monkeypatch.setattr(os, "mkfifo", lambda _: pytest.skip("needs named pipes"), raising=False)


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
