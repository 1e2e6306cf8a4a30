"""`codexlint.lock`: the hashes of the scripts that hooks run, which Codex's own trust leaves out."""

import json
import os

from codexlint.codex.disk import Disk
from codexlint.codex.hooks.digest import sha256
from codexlint.codex.setup import Setup
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import ParseError

FILE_NAME = "codexlint.lock"
FORMAT_VERSION = 1
MAX_SCRIPT_BYTES = 256 * 1024 * 1024


def lock_path(setup: Setup) -> str:
    """Always in the Codex home: a repository cannot vouch for itself."""
    return os.path.join(setup.invocation.codex_home or "", FILE_NAME)


def read_pins(setup: Setup) -> dict[str, str]:
    """Hashes by script path. Raises ParseError for a lock file that cannot be used."""
    document = setup.disk.document(lock_path(setup), parse_json) if setup.is_live else None
    if document is None:
        return {}
    if document.errors:
        raise document.errors[0]
    scripts = document.root.get("scripts")
    if document.root.value_at("version") != FORMAT_VERSION or scripts is None or scripts.type != "table":
        raise ParseError(document.source.line(1), f"it is not a version {FORMAT_VERSION} lock file")
    return {path: str(node.value) for path, node in scripts.table.items()}


def format_pins(pins: dict[str, str]) -> str:
    return json.dumps({"version": FORMAT_VERSION, "scripts": dict(sorted(pins.items()))}, indent=2) + "\n"


def script_hash(path: str, disk: Disk) -> str | None:
    try:
        data = disk.read_bytes(path, limit=MAX_SCRIPT_BYTES)
    except ParseError:
        return None
    return None if data is None else sha256([data])
