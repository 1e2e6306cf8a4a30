"""Variables that hook commands often use and Codex never sets. Any other may come from the user's environment."""

import re

from codexlint.codex.hooks.declared import Hook
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.installed import DATA_VARIABLES, ROOT_VARIABLES

PROJECT_FOLDER = r"(?:CLAUDE|CODEX|CURSOR|GEMINI)_(?:PROJECT|WORKSPACE)_(?:DIR|ROOT)"
PLUGIN_FOLDER = r"(?:[A-Z]+_)?PLUGIN_(?:ROOT|DIR|PATH|HOME)"

_NEVER_SET = rf"{PROJECT_FOLDER}|CLAUDE_(?:FILE_PATHS|TOOL_INPUT)|(?:CLAUDE_|CODEX_)?PLUGIN_ROOT|CODEX_PLUGIN_[A-Z]+"
_LOOK_LIKE_POWERSHELLS_OWN = ("psscriptroot", "codex_home", "userprofile")


def is_never_set(name: str, hook: Hook) -> bool:
    """To PowerShell `$name` is a variable of its own, and only `$env:NAME` the environment's."""
    if hook.platform is Platform.WINDOWS and name.islower():
        return name in _LOOK_LIKE_POWERSHELLS_OWN or bool(re.fullmatch(_NEVER_SET, name.upper()))
    if hook.source.plugin is None:
        return bool(re.fullmatch(_NEVER_SET, name))
    return name not in ROOT_VARIABLES + DATA_VARIABLES and bool(re.fullmatch(f"{_NEVER_SET}|{PLUGIN_FOLDER}", name))
