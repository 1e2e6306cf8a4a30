"""Write fixtures/recorded/windows.jsonl afresh: `$BED/win python -m tests.windows.record`."""

import json
import tempfile
from pathlib import Path

from tests.support import REPOSITORY
from tests.windows import codex_exe
from tests.windows.cases import generate
from tests.windows.tree import lay_out

RECORDING = REPOSITORY / "fixtures" / "recorded" / "windows.jsonl"


def answer(case, root):
    return getattr(codex_exe, case["kind"])(case, lay_out(case, root))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cases = [case | {"answer": answer(case, Path(folder, case["name"]))} for case in generate(seed=0)]
    RECORDING.write_bytes("".join(json.dumps(case) + "\n" for case in cases).encode())
