"""A Codex that is already running, which read its files when it started."""

import os
import re
from collections.abc import Iterator

from codexlint.codex.setup import Setup


def earliest_start(setup: Setup) -> float | None:
    """When the oldest running Codex that uses this home was started."""
    return min(_start_times(setup), default=None) if setup.is_live else None


def _start_times(setup: Setup) -> Iterator[float]:
    import psutil

    for process in psutil.process_iter(["name"]):
        if not re.fullmatch(r"codex(-(x86|aarch).*|-[\d.]+)?(\.exe)?", process.info["name"] or ""):
            continue
        try:
            environment = process.environ()
            user_home = environment.get("HOME") or environment.get("USERPROFILE") or ""
            home = environment.get("CODEX_HOME") or os.path.join(user_home, ".codex")
            if setup.disk.real(home) == setup.disk.real(setup.invocation.codex_home or ""):
                yield process.create_time()
        except psutil.Error:
            continue  # it has ended, or is another user's
