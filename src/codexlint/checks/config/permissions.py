"""Permission profiles that Codex refuses, or reads otherwise than they were meant."""

import re
from collections.abc import Iterator

from codexlint.checks.support.editing import removal
from codexlint.checks.support.findings import refusal, unless_home_supplies
from codexlint.codex.config.access import sandbox_access
from codexlint.codex.config.posture import (
    BUILT_IN_PROFILES,
    WORKSPACE_TOKENS,
    all_profiles,
    filesystem_entries,
    inherited,
    profile_chain,
    profile_selector,
    profile_table,
    selected_profiles,
    special_paths,
)
from codexlint.codex.config.requirements import requirements
from codexlint.codex.paths import is_anchored, is_for_another_system
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code, one_of


@check("invalid-permissions", "error", has_fix=True)
def invalid_permissions(setup: Setup) -> Iterator[Finding]:
    return (finding._replace(schema_dependent=True) for finding in _faults(setup))


def _faults(setup: Setup) -> Iterator[Finding]:
    for name, profile in all_profiles(setup).table_at("permissions").items():
        if name.startswith(":"):
            yield refusal("config", profile.place, "names that start with `:` are Codex's own", "rename the profile")
    if not setup.is_intact:
        return
    if not requirements(setup).root.get("allowed_permission_profiles"):
        yield from _unselected(setup)
    if selector := profile_selector(setup):
        yield from _chain(selector, setup)
    depth = inherited(selected_profiles(setup), "filesystem", "glob_scan_max_depth")
    if depth is None and setup.release.has("unbounded_glob_warning"):
        yield from _unbounded_glob(setup)
    elif depth and depth.type == "integer" and depth.value == 0:
        yield refusal("config", depth.span, "`glob_scan_max_depth` is out of range", "it must be at least 1")
    for path, access in filesystem_entries(setup).items():
        yield from _entry(path, access, setup)
    yield from _domains(setup)


def _domains(setup: Setup) -> Iterator[Finding]:
    network = sandbox_access(setup).network
    for pattern, node in (network.domains if network.has_proxy else profile_table(setup, "network", "domains")).items():
        if node.value == "deny" and re.fullmatch(r"(\*\*?\.)?\*", pattern):
            advice = "delete it: the proxy blocks every host that is not allowed"
            finding = refusal("config", node.place, "a wildcard cannot deny every host", advice)
            yield finding._replace(fix=removal(node, setup))
        elif re.search(r"^$|[/\\{}\s]", pattern.strip()):
            problem, advice = "this is not a host pattern", "write only the host, such as `*.example.com`"
            if network.has_proxy and setup.release.has("domain_syntax_checked"):
                yield refusal("config", node.place, problem, advice)
            else:
                yield Finding(node.place, "warning", "ignored", f"{problem}, so it never applies", advice)


def _unbounded_glob(setup: Setup) -> Iterator[Finding]:
    entries = (
        pair for path, access in filesystem_entries(setup).items() for pair in (access.table or {path: access}).items()
    )
    if glob := next((node for path, node in entries if "**" in path and node.value in ("deny", "none")), None):
        message = "the sandbox on Linux has to search for what `**` matches, and Codex warns of that at every start"
        yield Finding(glob.place, "note", "advice", message, "set `glob_scan_max_depth` in the profile's `filesystem`")


def _unselected(setup: Setup) -> Iterator[Finding]:
    profiles = [profile for profile in all_profiles(setup).table_at("permissions").values() if profile.type == "table"]
    if profiles and not setup.config.table.keys() & {"default_permissions", "sandbox_mode"}:
        problem = "there are permission profiles, but nothing selects one"
        finding = refusal("config", profiles[0].place, problem, "set `default_permissions` above the first header")
        yield unless_home_supplies(finding, setup)


def _chain(selector: Node, setup: Setup) -> Iterator[Finding]:
    chain = dict(profile_chain(selector.value, all_profiles(setup)))
    name, base = list(chain.items())[-1]
    profiles = list(filter(None, chain.values()))
    last_link = [selector, *filter(None, (profile.get("extends") for profile in profiles))][-1]
    place = last_link.span
    if last_link.string is None:
        return  # invalid-value has it
    if base and base.get("extends"):
        yield refusal("config", place, "these profiles extend each other in a circle", "end with a built-in profile")
    elif base is None and name not in BUILT_IN_PROFILES:
        advice = f'add a `[permissions.NAME]` table with `extends = ":workspace"`, or use {one_of(BUILT_IN_PROFILES)}'
        finding = refusal("config", place, f"there is no permission profile {code(name)}", advice)
        yield finding if name.startswith(":") else unless_home_supplies(finding, setup)
    elif name == ":danger-full-access" and profiles:
        yield refusal("config", place, "`:danger-full-access` cannot be extended", "extend `:workspace`")
    elif base and not filesystem_entries(setup):
        message = "this profile grants no access to files, so commands can read next to nothing"
        yield Finding(base.place, "warning", "advice", message, 'add `extends = ":workspace"`')


def _entry(path: str, access: Node, setup: Setup) -> Iterator[Finding]:
    is_special = path.startswith(":")
    if is_special and path not in special_paths(setup.release):
        message = f"Codex knows no special path {code(path)}, and ignores this entry"
        yield Finding(access.place, "warning", "ignored", message, f"use {one_of(special_paths(setup.release))}")
    elif is_special and path not in WORKSPACE_TOKENS and access.table.keys() - {"."}:
        yield refusal("config", access.place, f"`{path}` cannot have paths below it", "give it one access")
    elif not is_special and (
        not is_anchored(path) or (setup.is_live and is_for_another_system(path, setup.release.platform))
    ):
        advice = 'start it with `/` or `~/`, or put it in a `":workspace_roots"` table'
        yield refusal("config", access.place, "this path is not absolute", advice)
        return
    yield from _granting_glob(path, access, setup)
    for below, inner in access.table.items():
        if re.search(r"^$|^\.?/|(^|/)\.\.(/|$)", below):
            advice = "drop `..` and a leading `./` or `/`; the root itself is `.`"
            yield refusal("config", inner.place, "this is not a path below its root", advice)
        else:
            yield from _granting_glob(below, inner, setup)


def _granting_glob(path: str, access: Node, setup: Setup) -> Iterator[Finding]:
    if access.value in ("read", "write") and re.search(r"[*?\[]", path.removesuffix("/**")):
        finding = refusal("config", access.place, "a glob can only deny", "name a folder, or end with `/**`")
        yield finding._replace(fix=removal(access, setup, still_holds="these files get the access of their folder"))
