"""The names under which chezmoi keeps a home's files, such as `private_config.toml` for `config.toml`."""

import os
import re

TEMPLATES = ".chezmoitemplates"
"""The folder whose files are templates whatever they are called."""
_ATTRIBUTES = r"(?:(?:create|external|exact|private|readonly|empty|executable)_)*"
_GENERATED = r"(?:modify_|symlink_|(?:create_)?encrypted_).*|.*\.tmpl"


def target_name(stored: str) -> str:
    """The name that chezmoi gives a file or folder. One that it generates keeps its name, as it cannot be read."""
    if is_generated(stored):
        return stored
    name = re.sub(f"^{_ATTRIBUTES}", "", stored).removesuffix(".literal")
    return "." + name.removeprefix("dot_") if name.startswith("dot_") else name.removeprefix("literal_")


def is_generated(stored: str) -> bool:
    """Whether this is a template, a script, a link or a cipher text, and not the file itself."""
    return bool(re.fullmatch(_GENERATED, stored))


def generated_name(stored: str) -> str:
    """The name of the file that comes out of one that `is_generated`."""
    return target_name(re.sub(r"^(?:create_)?(?:modify|symlink|encrypted)_|(?:\.tmpl|\.age|\.asc)+$", "", stored))


def is_executable(stored: str) -> bool:
    return bool(re.match(f"{_ATTRIBUTES}executable_", stored))


def source_folder(path: str) -> str | None:
    """chezmoi's copy of `.codex`, `.config/codex` or `.agents` around a path. A real `.codex` inside is not one."""
    if "dot_" not in path:
        return None
    folder = path
    while (name := os.path.basename(folder)) not in ("", ".codex"):
        if "dot_" in name and target_name(name) in (".codex", ".agents"):
            return folder
        parent = os.path.dirname(folder)
        if parent.endswith("dot_config") and target_name(name) == "codex":
            return folder
        folder = parent
    return None
