"""`codexlint.lock`: what `pin` recorded. It holds the hashes of hook scripts, which Codex's own trust leaves out."""

import json
import os
from typing import Any, NamedTuple

from codexlint.codex.disk import Disk
from codexlint.codex.hooks.digest import sha256
from codexlint.codex.setup import Setup
from codexlint.syntax.source import ParseError, Source

FILE_NAME = "codexlint.lock"
FORMAT_VERSION = 2
MAX_LOCK_BYTES = 64 * 1024 * 1024
MAX_SCRIPT_BYTES = 256 * 1024 * 1024


class Lock(NamedTuple):
    scripts: dict[str, str]  # hashes by path
    salt: str
    snapshots: dict[str, Any]  # as stored, by the folder of the home or project; version 1 has none
    text: str | None = None  # the file that it was read from


def lock_path(setup: Setup) -> str:
    """Always in the Codex home: a repository cannot vouch for itself."""
    return os.path.join(setup.invocation.codex_home or "", FILE_NAME)


def read_lock(setup: Setup) -> Lock:
    """Raises ParseError for a lock file that cannot be used."""
    path = lock_path(setup)
    content = setup.disk.read_bytes(path, limit=MAX_LOCK_BYTES) if setup.is_live else None
    if content is None:
        return Lock({}, os.urandom(16).hex(), {})
    try:
        text = content.decode()
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise ParseError(Source(path).span(), "it is not JSON") from None
    match data:
        case {"version": 1, "scripts": dict(scripts)}:
            return Lock(scripts, os.urandom(16).hex(), {}, text)
        case {"version": 2, "scripts": dict(scripts), "salt": str(salt), "snapshots": dict(snapshots)}:
            return Lock(scripts, salt, snapshots, text)
    raise ParseError(Source(path).span(), f"it is not a lock file of version 1 or {FORMAT_VERSION}")


def read_pins(setup: Setup) -> dict[str, str]:
    return read_lock(setup).scripts


def format_lock(lock: Lock) -> str:
    scripts, snapshots = dict(sorted(lock.scripts.items())), dict(sorted(lock.snapshots.items()))
    data = {"version": FORMAT_VERSION, "scripts": scripts, "salt": lock.salt, "snapshots": snapshots}
    return json.dumps(data, indent=1) + "\n"


def script_hash(path: str, disk: Disk) -> str | None:
    try:
        data = disk.read_bytes(path, limit=MAX_SCRIPT_BYTES)
    except ParseError:
        return None
    return None if data is None else sha256([data])
