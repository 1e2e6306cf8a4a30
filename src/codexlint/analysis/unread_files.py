"""Near misses of Codex's file discovery: the wrong folder, extension or case, and links that it does not follow."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from codexlint.analysis.checked_plugins import checked_skills
from codexlint.codex import chezmoi
from codexlint.codex.agents import agent_files, agent_folders, is_agent_file
from codexlint.codex.config.constraints import REQUIRED_FILES
from codexlint.codex.config.layers import PROFILE_SUFFIX, Layer, is_profile_name, managed_config_folder
from codexlint.codex.disk import Disk, Entry, ancestors
from codexlint.codex.folders import list_below
from codexlint.codex.instructions import NAMES, fallback_names
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.markers import ships_plugins
from codexlint.codex.rules.ruleset import is_loaded, load_ruleset
from codexlint.codex.setup import Setup
from codexlint.codex.skills import MAX_DEPTH
from codexlint.syntax.json import parse_json
from codexlint.syntax.source import Source
from codexlint.syntax.toml import parse_toml

LINK_ADVICE = "copy the file there, or link the whole folder instead"

Impact = Literal["start", "guard", "setting", "leftover"]
"""What is lost: Codex's start, a safety control, a setting, or probably nothing."""

_LOOK_ALIKES = {
    "config.toml": r"(?:\.?config|configs|codex|settings)(?:\.local)?\.(?:toml|ya?ml|json|tml|toml\.txt|toml\.toml)",
    "hooks.json": r"\.?hooks?\.(?:jsonc?|json5|toml|ya?ml|json\.txt|json\.json)",
    "AGENTS.md": r"(?:agents?|codex|instructions)\.md(?:\.txt|\.md)?",
    "AGENTS.override.md": r"agents?[._-]overrides?\.md",
    "rules": r"rules?|policy|policies|execpolicy",
    "agents": r"(?:sub-?)?agents?",
    "skills": r"skills?",
}
_FOLDER_CONTENTS = {"rules": (".rules", ".codexpolicy"), "agents": (".toml",), "skills": ("",)}
_WRONG_RULES_NAME = r"(?i).*\.(?:rules|rule|rules\.txt|star|codexpolicy)"
_PUT_ASIDE = r"(?i)[\\/][._]|(?<![a-z])(?:old|off|disabled|unused|archive|backup|example|template|test)"
_CODEX_KEYS = ("approval_policy", "sandbox_mode", "mcp_servers", "model_reasoning_effort")
_AGENT_STARTS = {
    ".md": rb"---\r?\n(?:.*\n)*?(?:name|description):",
    ".yaml": rb"(?:.*\n)*?(?:name|description):",
    ".yml": rb"(?:.*\n)*?(?:name|description):",
}
_NO_IGNORE_FILE = (
    "there is no such feature, so commands can still read the files that it lists",
    'give each path "deny" under `[permissions.NAME.filesystem]`, and select that profile with `default_permissions`',
)
_SKILL_MISSES = {
    "name": ("a skill's file must be called exactly SKILL.md", "rename it"),
    "link": ("it is a symbolic link", LINK_ADVICE),
    "dangling": ("the link leads nowhere", "correct the link"),
    "depth": (f"it is more than {MAX_DEPTH} folders deep", "move the skill up"),
}


class UnreadFile(NamedTuple):
    path: str
    impact: Impact
    reason: str
    advice: str


def unread_files(setup: Setup) -> list[UnreadFile]:
    found = list(_candidates(setup))
    in_use = _in_use(setup) if found else set()
    return [unread for unread in found if unread.impact == "start" or setup.disk.real(unread.path) not in in_use]


def _candidates(setup: Setup) -> Iterator[UnreadFile]:
    for layer in setup.folders:
        if setup.in_scope(layer.folder):
            for entry in setup.disk.entries(layer.folder):
                yield from _in_layer(entry, layer, setup)
            yield from _in_rules(os.path.join(layer.folder, "rules"), setup.disk)
            yield from _in_agents(layer, setup)
    if setup.project:
        for folder in setup.project.folders:
            yield from _in_project(folder, setup)
        yield from _above_project(setup)
    yield from _in_skills(setup)


def _in_skills(setup: Setup) -> Iterator[UnreadFile]:
    for found in checked_skills(setup):
        plugin = found.root.plugin
        for path, miss in found.unread if not (plugin and plugin.is_installed) else ():
            reason, advice = _SKILL_MISSES[miss]
            if miss == "depth" and plugin and plugin.manifest.is_portable:
                reason = "a portable plugin's skills are exactly one folder below `skills`"
            if miss == "link" and plugin:
                advice = "copy the file there"  # installing leaves a linked folder out too
            # A link out of a repository may lead somewhere on its owner's machine.
            yield UnreadFile(
                path, "leftover" if miss == "dangling" and not setup.is_live else "setting", reason, advice
            )


def _in_use(setup: Setup) -> set[str]:
    """The files that Codex reads after all, because a setting names them or by another of their names."""
    paths = [file.path for file in agent_files(setup)] + [file.source.path for file in load_ruleset(setup).files]
    paths += [setup.resolve(node) for key in REQUIRED_FILES if (node := setup.config.get(key))]
    paths += [layer.path for layer in setup.layers if setup.disk.exists(layer.path)]
    if setup.project:
        paths += [os.path.join(folder, name) for folder in setup.project.folders for name in fallback_names(setup)]
    return set(map(setup.disk.real, paths))


def _impact_of(name: str) -> Impact:
    return "guard" if name in ("hooks.json", "rules") else "setting"


def _dangling(entry: Entry) -> Iterator[UnreadFile]:
    if entry.is_dangling:
        yield UnreadFile(entry.path, _impact_of(entry.name), "the link leads nowhere", "correct the link")


def _in_layer(entry: Entry, layer: Layer, setup: Setup) -> Iterator[UnreadFile]:
    expected = [name for name in _LOOK_ALIKES if layer.kind == "home" or name not in NAMES]
    if chezmoi.source_folder(entry.path) and os.path.basename(entry.path).startswith("."):
        return  # chezmoi does not install it
    if entry.name in ("rules", "agents") and entry.is_file:
        advice = f"move it into a folder called `{entry.name}`"
        yield UnreadFile(entry.path, "start", "is a file, where a folder is expected", advice)
    elif unread := _in_wrong_folder(entry, layer, setup):
        yield unread
    elif entry.name in expected:
        # Shared skills often lie outside the repository, on its owner's machine.
        yield from _dangling(entry) if setup.is_live or entry.name != "skills" else ()
    else:
        yield from _look_alike(entry, expected, setup.disk)


def _in_wrong_folder(entry: Entry, layer: Layer, setup: Setup) -> UnreadFile | None:
    name, path, disk = entry.name, entry.path, setup.disk
    if name.endswith(".rules") and entry.is_file and not setup.invocation.rules_files:
        return UnreadFile(path, "guard", "rules are read only from the `rules` folder", "move it there")
    if name == "hooks.json" and _differs_from_main_checkout(path, layer, setup):
        return UnreadFile(path, "setting", "a linked worktree gets the main checkout's hooks", "make the change there")
    if name == "hooks" and not disk.exists(path + ".json") and disk.is_file(inner := os.path.join(path, "hooks.json")):
        return UnreadFile(inner, "guard", "only plugins keep hooks.json in a `hooks` folder", "move it up one folder")
    if name == "requirements.toml" and layer.kind != "system":
        return UnreadFile(path, "setting", "it counts only in the system folder", f"move it to {_system_place(setup)}")
    if name == "managed_config.toml":
        return _misplaced_managed_config(path, layer, setup)
    if name == ".codexignore":
        return UnreadFile(path, "setting", *_NO_IGNORE_FILE)
    if name in (".env", "environments.toml") and layer.kind == "project" and entry.is_file:
        impact: Impact = "leftover" if name == ".env" else "setting"  # a hook or a server may load it
        return UnreadFile(path, impact, "it counts only in the Codex home", "move it there if it is for Codex")
    if name == "instructions.md" and layer.kind == "project":
        has_real = disk.exists(os.path.join(os.path.dirname(layer.folder), "AGENTS.md"))
        return (
            None
            if has_real
            else UnreadFile(path, "setting", "it looks only for AGENTS.md", "make it AGENTS.md, one folder up")
        )
    if name in NAMES and layer.kind == "project":
        has_real = disk.exists(os.path.join(os.path.dirname(layer.folder), name))
        impact = "leftover" if has_real else "setting"
        advice = f"move what you need into the {name} one folder up" if has_real else "move it up one folder"
        return UnreadFile(path, impact, "a project's instructions go beside `.codex`", advice)
    if name.endswith(PROFILE_SUFFIX) and name != PROFILE_SUFFIX:
        return _unusable_profile(entry, layer)
    return None


def _system_place(setup: Setup) -> str:
    return r"%ProgramData%\OpenAI\Codex" if setup.release.platform is Platform.WINDOWS else "/etc/codex"


def _misplaced_managed_config(path: str, layer: Layer, setup: Setup) -> UnreadFile | None:
    folder = managed_config_folder(setup.invocation, setup.release)
    if folder == layer.folder:
        return None
    if setup.release.platform is not Platform.WINDOWS:
        return UnreadFile(path, "setting", "it counts only in the system folder", f"move it to {_system_place(setup)}")
    reason = "on Windows it counts only in the Codex home" if folder else "on Windows this release has no such file"
    return UnreadFile(path, "setting", reason, f"use config.toml and requirements.toml in {_system_place(setup)}")


def _unusable_profile(entry: Entry, layer: Layer) -> UnreadFile | None:
    if layer.kind != "home":
        return UnreadFile(
            entry.path, "leftover", "profiles are read only from the Codex home", "copy it there to use it"
        )
    if not is_profile_name(entry.name.removesuffix(PROFILE_SUFFIX)):
        return UnreadFile(entry.path, "setting", "`--profile` takes only letters, digits, `-` and `_`", "rename it")
    return None


def _differs_from_main_checkout(path: str, layer: Layer, setup: Setup) -> bool:
    shared = setup.project.in_main_checkout(path) if setup.project and layer.kind == "project" else path
    return shared != path and setup.disk.text(shared) != setup.disk.text(path)


def _look_alike(entry: Entry, expected: Iterable[str], disk: Disk) -> Iterator[UnreadFile]:
    meant = next((name for name in expected if re.fullmatch(_LOOK_ALIKES[name], entry.name, re.IGNORECASE)), None)
    if meant is None or entry.is_folder != (meant in _FOLDER_CONTENTS):
        return
    real = os.path.join(os.path.dirname(entry.path), meant)
    if disk.is_same(entry.path, real) or (entry.name == "instructions.md" and not disk.size(entry.path)):
        return
    if entry.is_folder:
        held = (inner.path for inner in disk.entries(entry.path) if inner.name.endswith(_FOLDER_CONTENTS[meant]))
        reason = f"the folder must be called `{meant}`"
        yield from (UnreadFile(path, _impact_of(meant), reason, "move it there") for path in held)
    elif disk.exists(real):
        # Beside an empty file, this one is where the user's settings are.
        impact: Impact = "leftover" if disk.size(real) else "setting"
        yield UnreadFile(entry.path, impact, f"it looks only for {meant}", f"move what you need into {meant}")
    else:
        yield UnreadFile(entry.path, _impact_of(meant), f"it looks only for {meant}", f"make it {meant}")


def _in_rules(folder: str, disk: Disk) -> Iterator[UnreadFile]:
    for entry in list_below(folder, disk).files:
        subfolder = os.path.dirname(entry.path)[len(folder) :]
        if subfolder and entry.name.endswith(".rules"):
            impact: Impact = "leftover" if re.search(_PUT_ASIDE, subfolder) else "guard"
            yield UnreadFile(entry.path, impact, "it does not look into subfolders of `rules`", "move it up")
        elif entry.is_link and entry.name.endswith(".rules"):
            yield UnreadFile(entry.path, "guard", "it is a symbolic link, so none of its rules applies", LINK_ADVICE)
        elif not subfolder and not is_loaded(entry) and re.fullmatch(_WRONG_RULES_NAME, entry.name):
            reason = "the name must be NAME.rules" if entry.is_file else "it is not a regular file"
            yield UnreadFile(entry.path, "guard", reason, "make it a file whose name ends in `.rules`")


def _in_agents(layer: Layer, setup: Setup) -> Iterator[UnreadFile]:
    # A file beside an agent of the same name is its source or its notes.
    loaded = {os.path.splitext(file.path)[0] for file in agent_files(setup)}
    for entry in agent_folders(setup)[layer.folder].files:
        stem, suffix = os.path.splitext(entry.path.removesuffix(".txt"))
        if stem in loaded:
            continue
        if is_agent_file(entry.name):
            yield from _dangling(entry)
        elif suffix.lower() in (".toml", ".tml") or entry.name == ".toml":
            yield UnreadFile(entry.path, "setting", "the name must be NAME.toml", "rename it")
        elif _is_agent_in_other_format(entry.path, suffix, setup.disk):
            yield UnreadFile(entry.path, "setting", "an agent must be a TOML file", "rewrite it as NAME.toml")


def _is_agent_in_other_format(path: str, suffix: str, disk: Disk) -> bool:
    if suffix == ".json":
        fields = parse_json(Source(path, disk.text(path))).root.table
        return "name" in fields and ("description" in fields or "developer_instructions" in fields)
    return suffix in _AGENT_STARTS and bool(re.match(_AGENT_STARTS[suffix], disk.head(path)))


def _in_project(folder: str, setup: Setup) -> Iterator[UnreadFile]:
    disk, own = setup.disk, os.path.join(folder, ".codex")
    is_plugin = ships_plugins(folder, [entry.name for entry in disk.entries(folder)], disk)
    for entry in disk.entries(folder):
        if entry.name in (*NAMES, ".codex"):
            yield from _dangling(entry)
        elif entry.name.lower() == ".codex" and not disk.exists(own):
            yield UnreadFile(entry.path, "setting", "the folder must be called `.codex`", "rename it")
        elif entry.name.lower().startswith("agent") or entry.name == "CODEX.md":
            # Beside the real file, an `agents.md` is another tool's, or a page about agents.
            missing = [name for name in NAMES if not disk.exists(os.path.join(folder, name))]
            if entry.name == "agents.md" and setup.project and folder != setup.project.root:
                continue
            yield from _look_alike(entry, missing, disk)
        elif entry.name == ".codexignore":
            # Plugin scanners ask for one, as a list of what not to package.
            yield UnreadFile(entry.path, "leftover" if is_plugin else "setting", *_NO_IGNORE_FILE)
        elif entry.name == ".agents":
            inner = (file.path for file in disk.entries(os.path.join(entry.path, "agents")) if is_agent_file(file.name))
            yield from (UnreadFile(path, "leftover", "agents go in `.codex/agents`", "move it there") for path in inner)
        elif entry.name in ("config.toml", "hooks.json") and not is_plugin and _belongs_in(own, entry, setup):
            yield UnreadFile(entry.path, "leftover", "a project's goes in `.codex`", "move it there if it is for Codex")


def _belongs_in(own: str, entry: Entry, setup: Setup) -> bool:
    if os.path.dirname(own) == setup.invocation.codex_home or setup.disk.exists(os.path.join(own, entry.name)):
        return False
    source = Source(entry.path, setup.disk.text(entry.path))
    if entry.name == "hooks.json":
        return any(event.endswith("ToolUse") for event in parse_json(source).root.table_at("hooks"))
    settings = parse_toml(source).root
    return any(key in settings.table for key in _CODEX_KEYS) or str(settings.value_at("model")).startswith("gpt")


def _above_project(setup: Setup) -> Iterator[UnreadFile]:
    """A trusted folder further up, which nothing marks as this project's root."""
    project = setup.project
    if project is None or project.repository or not setup.invocation.is_here:
        return
    for folder in ancestors(project.root)[1:]:
        own = os.path.join(folder, ".codex")
        if folder in project.trust_entries and own != setup.invocation.codex_home and setup.disk.is_folder(own):
            reason = "without a `.git` above, it reads only the `.codex` of the folder that it starts in"
            yield UnreadFile(own, "setting", reason, "start Codex there, or run `git init` there")
