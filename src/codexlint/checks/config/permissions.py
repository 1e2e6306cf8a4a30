"""Permission profiles that Codex refuses, or reads otherwise than they were meant."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import refusal, unless_home_supplies
from codexlint.codex.config.posture import (
    BUILT_IN_PROFILES,
    filesystem_entries,
    profile_chain,
    profile_selector,
    selected_profiles,
)
from codexlint.codex.config.requirements import requirements
from codexlint.codex.paths import is_anchored, is_for_another_system
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code, one_of

_SPECIAL_FOLDERS = (":workspace_roots", ":project_roots")  # those that may have a table of paths below them
_SPECIAL_PATHS = (":root", ":minimal", *_SPECIAL_FOLDERS, ":tmpdir", ":slash_tmp")


@check("invalid-permissions", "error")
def invalid_permissions(setup: Setup) -> Iterator[Finding]:
    return (finding._replace(schema_dependent=True) for finding in _faults(setup))


def _faults(setup: Setup) -> Iterator[Finding]:
    for name, profile in setup.config.table_at("permissions").items():
        if name.startswith(":"):
            yield refusal("config", profile.place, "names that start with `:` are Codex's own", "rename the profile")
    # An administrator can define and select profiles too, in ways that are not modelled.
    if not setup.is_intact or requirements(setup).root.table.keys() & {"permissions", "default_permissions"}:
        return
    yield from _unselected(setup)
    if selector := profile_selector(setup):
        yield from _chain(selector, setup)
    depths = (profile.get("filesystem", "glob_scan_max_depth") for profile in selected_profiles(setup))
    if (depth := next(filter(None, depths), None)) and depth.type == "integer" and depth.value == 0:
        yield refusal("config", depth.span, "`glob_scan_max_depth` is out of range", "it must be at least 1")
    for path, access in filesystem_entries(setup).items():
        yield from _entry(path, access, setup)


def _unselected(setup: Setup) -> Iterator[Finding]:
    profiles = [profile for profile in setup.config.table_at("permissions").values() if profile.type == "table"]
    if profiles and not setup.config.table.keys() & {"default_permissions", "sandbox_mode"}:
        problem = "there are permission profiles, but nothing selects one"
        finding = refusal("config", profiles[0].place, problem, "set `default_permissions` above the first header")
        yield unless_home_supplies(finding, setup)


def _chain(selector: Node, setup: Setup) -> Iterator[Finding]:
    chain = dict(profile_chain(selector.value, setup.config))
    name, base = list(chain.items())[-1]
    profiles = list(filter(None, chain.values()))
    last_link = [selector, *filter(None, (profile.get("extends") for profile in profiles))][-1]
    place = last_link.span
    if last_link.string is None:
        return  # invalid-value has it
    if base and base.get("extends"):
        yield refusal("config", place, "these profiles extend each other in a circle", "end with a built-in profile")
    elif base is None and name not in BUILT_IN_PROFILES:
        advice = f"define it under `[permissions]`, or use {one_of(BUILT_IN_PROFILES)}"
        finding = refusal("config", place, f"there is no permission profile {code(name)}", advice)
        yield finding if name.startswith(":") else unless_home_supplies(finding, setup)
    elif name == ":danger-full-access" and profiles:
        yield refusal("config", place, "`:danger-full-access` cannot be extended", "extend `:workspace`")
    elif base and not filesystem_entries(setup):
        message = "this profile grants no access to files, so commands can read next to nothing"
        yield Finding(base.place, "warning", "advice", message, 'add `extends = ":workspace"`')


def _entry(path: str, access: Node, setup: Setup) -> Iterator[Finding]:
    is_special = path.startswith(":")
    if is_special and path not in _SPECIAL_PATHS:
        message = f"Codex knows no special path {code(path)}, and ignores this entry"
        yield Finding(access.place, "warning", "ignored", message, f"use {one_of(_SPECIAL_PATHS)}")
    elif is_special and path not in _SPECIAL_FOLDERS and access.table.keys() - {"."}:
        yield refusal("config", access.place, f"`{path}` cannot have paths below it", "give it one access")
    elif not is_special and (not is_anchored(path) or (setup.is_live and is_for_another_system(path))):
        advice = 'start it with `/` or `~/`, or put it in a `":workspace_roots"` table'
        yield refusal("config", access.place, "this path is not absolute", advice)
        return
    yield from _granting_glob(path, access)
    for below, inner in access.table.items():
        if re.search(r"^$|^\.?/|(^|/)\.\.(/|$)", below):
            advice = "drop `..` and a leading `./` or `/`; the root itself is `.`"
            yield refusal("config", inner.place, "this is not a path below its root", advice)
        else:
            yield from _granting_glob(below, inner)


def _granting_glob(path: str, access: Node) -> Iterator[Finding]:
    if access.value in ("read", "write") and re.search(r"[*?\[]", path.removesuffix("/**")):
        yield refusal("config", access.place, "a glob can only deny", "name a folder, or end with `/**`")
