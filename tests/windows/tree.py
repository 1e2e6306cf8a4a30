"""A case's files on disk. See fixtures/README.md."""

import os
import re
from pathlib import Path
from typing import NamedTuple

# On other systems the two separators change places, so that the wrong one is still wrong.
_TO_NATIVE = {} if os.name == "nt" else str.maketrans("\\/", "/\\")


class Tree(NamedTuple):
    root: Path
    cwd: Path

    @property
    def environment(self):
        user = str(self.root / "user")
        return {"CODEX_HOME": str(self.root / "home"), "USERPROFILE": user, "HOME": user}

    def portable(self, text):
        """A text that starts with a path in the tree, as a case spells it."""
        rest = text.removeprefix(str(self.root))
        return text if rest == text else "{ROOT}" + rest.translate(_TO_NATIVE)


def lay_out(case, root):
    tree = Tree(root, root / case.get("cwd", "project"))
    spellings = {"ROOT": str(root), "root": str(root).lower(), "Root": str(root).upper()}
    for folder in (tree.cwd, root / "home", root / "user"):
        folder.mkdir(parents=True)
    for name, text in case.get("files", {}).items():
        filled = re.sub(r"\{(ROOT|root|Root)\}([^']*)", lambda at: spellings[at[1]] + at[2].translate(_TO_NATIVE), text)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(filled.encode())
    return tree
