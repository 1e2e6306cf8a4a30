"""A Codex that is already running, which read its files when it started."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from codexlint.codex.setup import Setup


def earliest_start(setup: Setup) -> float | None:
    """When the oldest running Codex session that uses this home was started."""
    return min(_start_times(setup), default=None) if setup.is_live else None


def _is_daemon(argv: list[str]) -> bool:
    """Codex's background server and its updater outlive every session, and read the files anew for each thread."""
    return "--managed-daemon" in argv or ("app-server", "daemon") in pairwise(argv)


def _start_times(setup: Setup) -> Iterator[float]:
    import psutil

    for process in psutil.process_iter(["name"]):
        if not re.fullmatch(r"codex(-(x86|aarch).*|-[\d.]+)?(\.exe)?", process.info["name"] or ""):
            continue
        try:
            if _is_daemon(process.cmdline()):
                continue
            environment = process.environ()
            user_home = environment.get("HOME") or environment.get("USERPROFILE") or ""
            home = environment.get("CODEX_HOME") or os.path.join(user_home, ".codex")
            if setup.disk.real(home) == setup.disk.real(setup.invocation.codex_home or ""):
                yield process.create_time()
        except psutil.Error:
            continue  # it has ended, or is another user's
