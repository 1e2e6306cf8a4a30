"""How a process is started on a tree, cut off from the network and from the real home."""

import os
from collections.abc import Sequence
from pathlib import Path

TIMEOUT = 60


def isolated(tree: Path, argv: Sequence[str], *, loopback: bool = False, own_processes: bool = False) -> list[str]:
    """`argv` in a new network namespace, whose only interface is down unless `loopback` asks for it.

    With `own_processes`, all that it starts ends with it, a daemon too.
    """
    setup = ["ip link set lo up"] if loopback else []
    unshare = ["unshare", "--net", *(["--pid", "--kill-child"] if own_processes else [])]
    if os.geteuid() != 0:
        # Posing as root would clash with root's own Codex folders in /tmp. The sandbox refuses leftover capabilities.
        unshare += ["--map-current-user", "--keep-caps"]
        argv = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all", *argv]
    if (tree / "etc").is_dir():
        unshare.append("--mount")
        setup.append('mount -t overlay overlay -o "lowerdir=$0/etc:/etc" /etc')
    return [*unshare, "/bin/sh", "-c", " && ".join([*setup, 'exec "$@"']), str(tree), *argv]


def environment(tree: Path) -> dict[str, str]:
    """All that a process inherits. Programs in the tree's `bin/` come first on its PATH."""
    for folder in ("home", "user"):
        (tree / folder).mkdir(exist_ok=True)
    return {
        "HOME": str(tree / "user"),
        "CODEX_HOME": str(tree / "home"),
        "PATH": f"{tree}/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "NO_COLOR": "1",
    }


def error_text(stderr: str) -> str:
    """Codex's parting error, without the log lines before it."""
    return stderr[max(stderr.find("Error"), 0) :].strip()
