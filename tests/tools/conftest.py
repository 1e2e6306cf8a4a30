"""These tests run other people's programs, and some install packages. `.ci/run` provides what they need."""

import os
import sysconfig
from pathlib import Path

import pytest

_REAL_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def tools():
    folder = os.environ.get("TOOLS_DIR")
    if not folder:
        pytest.skip("set TOOLS_DIR to a folder with links to the programs that .ci/run installs")
    return Path(folder)


@pytest.fixture(scope="session")
def installing():
    """The environment before `world` replaced the home, which may hold pip's settings."""
    return _REAL_ENVIRONMENT


@pytest.fixture
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
