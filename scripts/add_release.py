"""Take in a Codex release: derive its table, check behaviours.toml against it, and print what changed.

Run from the repository's root, on Linux x64: python -m scripts.add_release VERSION
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from scripts.releases.behaviours import PROBES, recorded
from scripts.releases.binary_names import BinaryNames
from scripts.releases.changes import key_changes, table_changes
from scripts.releases.features import features
from scripts.releases.key_search import KeySearch
from scripts.releases.models import default_model, models
from scripts.releases.other_files import other_files
from scripts.releases.project_keys import project_dropped
from scripts.releases.shapes import ShapeProber
from scripts.releases.storage import OTHER_FILES, Table, minor, store, stored_tables
from tests.real.driver import Codex


def install(version: str, folder: str) -> Path:
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, f"@openai/codex@{version}"], check=True)
    (binary,) = Path(folder).glob("node_modules/@openai/codex-linux-x64/vendor/*/bin/codex")
    return binary


def derive(codex: Codex, search: KeySearch) -> tuple[Table, list[str]]:
    """The release's table, and the places where the binary shows that it is incomplete."""
    with codex.app_server(codex.tree()) as server, codex.app_server(codex.tree(), "--strict-config") as strict_server:
        prober = ShapeProber(codex, search, strict_server)
        root = prober.root(server)
    flags, feature_gaps = features(codex, search.candidates, set(root["keys"]["features"]["keys"]))
    table = {
        "codex": codex.version,
        "root": root,
        "features": flags,
        "project_dropped": project_dropped(codex, root, flags),
        "default_model": default_model(codex),
        "models": models(codex),
    }
    return table, prober.gaps + feature_gaps


def show(title: str, lines: list[str]) -> None:
    print(f"\n{title}", *(lines or ["none"]), sep="\n  ")


def add_release(codex: Codex) -> None:
    known_tables = stored_tables()
    print(f"Probing Codex {codex.version}; this takes a few minutes.", flush=True)
    search = KeySearch(BinaryNames(codex.binary), known_tables)
    table, gaps = derive(codex, search)
    files_table, files_gaps = other_files(codex, search, table["root"])
    print(f"Wrote {store(table)} and {store(files_table, OTHER_FILES)}")
    behaviours = {name: probe(codex) for name, probe in PROBES.items()}
    earlier = [known for known in known_tables if minor(known["codex"]) < minor(codex.version)]
    if earlier:
        previous = earlier[-1]["codex"]
        for title, lines in table_changes(earlier[-1], table).items():
            show(f"{title}, since {previous}", lines)
        earlier_files = next(known for known in stored_tables(OTHER_FILES) if known["codex"] == previous)
        show(f"Keys of other files, since {previous}", key_changes(earlier_files, files_table))
        show(f"Behaviours, since {previous}", differences(behaviours, recorded(previous)))
    show("Gaps in the tables", gaps + files_gaps)
    show("To correct in behaviours.toml", differences(behaviours, recorded(codex.version)))


def differences(seen: dict[str, bool], expected: dict[str, bool]) -> list[str]:
    return [f"{'+' if present else '-'} {name}" for name, present in seen.items() if present != expected[name]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("version", help="a published version of @openai/codex, such as 0.177.4")
    version = parser.parse_args().version
    with tempfile.TemporaryDirectory() as folder, Codex(install(version, folder)) as codex:
        add_release(codex)


if __name__ == "__main__":
    main()
