"""How to tell a copy of a Codex home, as dotfiles repositories keep them, from a project."""

import os
import re
from collections.abc import Collection

from codexlint.analysis.templates import product_of
from codexlint.codex import chezmoi
from codexlint.codex.config.layers import LAYER_CONTENTS, PROFILE_SUFFIX
from codexlint.codex.disk import MAX_FILE_BYTES, Disk, ancestors, is_within
from codexlint.codex.instructions import NAMES
from codexlint.syntax.source import Source
from codexlint.syntax.toml import parse_toml
from codexlint.syntax.tree import Document, Node

_STATE_FILES = ("auth.json", "history.jsonl", "models_cache.json", ".sandbox_migration")
# Tables that Codex writes into the home's config, and into no other.
_STATE_TABLES = (("notice",), ("marketplaces",), ("tui", "model_availability_nux"), ("hooks", "state"))
# Other programs have a config.toml too, some with a `model` or `mcp_servers`.
_CODEX_KEYS = (
    *("approval_policy", "sandbox_mode", "sandbox_workspace_write", "shell_environment_policy", "default_permissions"),
    *("model_reasoning_effort", "model_reasoning_summary", "model_provider", "model_providers", "model_verbosity"),
    *("project_doc_max_bytes", "project_doc_fallback_filenames"),
)
_COMMON_KEYS = ("model", "mcp_servers", "projects")
_PERSONAL_KEYS = ("notify", "model_provider", "model_providers", "otel", "tui", "windows", "file_opener", "history")
_HOME_PATHS = ("~/.codex", "$HOME/.codex", "${HOME}/.codex", "CODEX_HOME")
_LOOSE_CONFIG = r"(?:codex[._-]config|config[._-]codex)\.toml"
_POLICY_KEYS = (
    r"\b(?:allowed_(?:approval|sandbox|web_search|permission|login|model)\w+|allow_managed_hooks_only|prefix_rules"
    r"|deny_read|enforce_residency|sandbox_mode|approval_policy|mcp_servers)\b"
)
_MOST_DOTFILES = 300  # a larger folder holds projects, and each of them would search it
_DOTFILES = {"zshrc", "zshenv", "zprofile", "bashrc", "bash_profile", "vimrc", "tmux.conf", "gitconfig", "chezmoiroot"}
_MANAGERS = {"stowrc", "stow-local-ignore", "chezmoiignore", "dotter", "install.conf.yaml", "home.nix", "rcrc"}


def is_layer_name(name: str) -> bool:
    """Codex's own name for the folder, or one that chezmoi or stow gives a home."""
    return name in (".codex", "dot-codex") or (name.endswith("dot_codex") and chezmoi.target_name(name) == ".codex")


def is_shared_name(name: str) -> bool:
    """A name that chezmoi or stow gives `~/.agents`."""
    return name == "dot-agents" or (name.endswith("dot_agents") and chezmoi.target_name(name) == ".agents")


def holds_a_home(folder: str, names: Collection[str], disk: Disk, *, was_named: bool = False) -> bool:
    """For a folder of any other name. Less evidence is enough for one that the user named."""
    name = os.path.basename(folder).lower().removeprefix("private_")
    if "codex" in name and ".git" not in names and ".codex" not in names:
        is_plain = was_named or name.strip("._") in ("codex", "dotcodex", "codex-home", "codex_home")
        if is_plain and _has_layer_files(folder, names, disk):
            return True
    elif name.startswith(".") and not was_named:
        return False  # another tool's
    if "rules" in names and _has_rules(os.path.join(folder, "rules"), disk):
        return True
    if "config.toml" not in names:
        return False
    config = config_in(folder, disk)
    keys = (*_CODEX_KEYS, *_COMMON_KEYS) if was_named or "codex" in name else _CODEX_KEYS
    is_trust_list = any(entry.get("trust_level") for entry in config.table_at("projects").values())
    return is_trust_list or any(key in config.table and (key != "model" or config.table[key].string) for key in keys)


def is_loose_config(name: str) -> bool:
    """Whether a file's name suggests that a script installs it as Codex's config."""
    return "codex" in name and bool(re.fullmatch(_LOOSE_CONFIG, name))


def is_policy_file(path: str, disk: Disk) -> bool:
    """Python projects have a requirements.toml of their own."""
    return os.path.basename(os.path.dirname(path)) == "codex" or bool(re.search(_POLICY_KEYS, disk.text(path)))


def is_among_dotfiles(folder: str, disk: Disk) -> bool:
    """Whether what stands around a `.codex` shows that it is someone's home."""
    parent = os.path.dirname(folder)
    top = disk.repository(parent) or parent
    if "dotfiles" in os.path.basename(top).lower():
        return True
    around = [up for up in ancestors(parent)[:3] if is_within(up, top) and len(disk.entries(up)) <= _MOST_DOTFILES]
    if parent != top and os.path.basename(parent).lower() == "codex" and len(disk.entries(parent)) <= 3:
        return True  # a package for stow
    names = (entry.name.removeprefix("dot_").lstrip(".") for up in around for entry in disk.entries(up))
    return any(name in _DOTFILES or name in _MANAGERS for name in names)


def has_home_contents(folder: str, disk: Disk) -> bool:
    """Whether a `.codex` holds what Codex writes into a home, or two things that make sense only in one."""
    names = {entry.name for entry in disk.entries(folder)}
    config = config_in(folder, disk)
    if not names.isdisjoint(_STATE_FILES) or any(config.get(*path) for path in _STATE_TABLES):
        return True
    hooks = disk.text(os.path.join(folder, "hooks.json")) if "hooks.json" in names else ""
    signs = (
        not names.isdisjoint(NAMES),
        "version.json" in names,
        os.path.basename(os.path.dirname(folder)) == "home",
        any(name.endswith(PROFILE_SUFFIX) for name in names),
        any(key in config.table for key in _PERSONAL_KEYS),
        any(home in hooks for home in _HOME_PATHS),
    )
    return sum(signs) + len(config.table_at("projects")) >= 2


def _has_layer_files(folder: str, names: Collection[str], disk: Disk) -> bool:
    """`agents`, `rules` and AGENTS.md are common names in source code too."""
    made = {product_of(name) or name for name in names}
    if any(name in ("config.toml", "hooks.json", "auth.json") or name.endswith(PROFILE_SUFFIX) for name in made):
        return True
    inner = (entry.name for name in ("rules", "agents") for entry in disk.entries(os.path.join(folder, name)))
    is_dotfiles = "dotfiles" in folder.lower() and any(name in (*LAYER_CONTENTS, *NAMES) for name in names)
    return is_dotfiles or any(name.endswith((".rules", ".toml")) for name in inner)


def _has_rules(folder: str, disk: Disk) -> bool:
    """udev, Snort and polkit have `.rules` files too."""
    texts = [disk.text(entry.path) for entry in disk.entries(folder) if entry.name.endswith(".rules")]
    return any("prefix_rule" in text or not text.strip() for text in texts)


def config_in(folder: str, disk: Disk) -> Node:
    """It may be no file of Codex's, so one that is too large to be is not even reported."""
    path = os.path.join(folder, "config.toml")
    document = disk.document(path, parse_toml) if disk.is_file(path) and disk.size(path) <= MAX_FILE_BYTES else None
    return (document or Document.empty(Source(path))).root
