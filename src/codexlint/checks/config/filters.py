"""Lists of tools and of variables with entries that can never match, or that remove too much."""

import re
from collections.abc import Iterator

from codexlint.checks.support.editing import layer_with, replacement
from codexlint.checks.support.findings import related, unless_home_supplies
from codexlint.codex.config.schema import choice
from codexlint.codex.config.servers import Server, enabled_servers
from codexlint.codex.config.variables import DEFAULT_EXCLUDES, inherited_names, matches_filter
from codexlint.codex.platform import Platform
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node
from codexlint.wording import code

_MOST_FILTERS = 200  # each is compared with all the others
_SET_AFTER_FILTERING = ("COLORTERM", "NO_COLOR", "TERM")


@check("unmatchable-filter", "warning", security=5.0, has_fix=True)
def unmatchable_filter(setup: Setup) -> Iterator[Finding]:
    for server in enabled_servers(setup):
        yield from _tool_lists(server, setup)
    if policy := setup.config.get("shell_environment_policy"):
        yield from _variable_filters(policy, setup)


@check("path-not-passed", "warning", has_fix=True)
def path_not_passed(setup: Setup) -> Iterator[Finding]:
    policy = setup.config.get("shell_environment_policy")
    if policy is None or setup.release.platform is Platform.WINDOWS or not setup.is_intact:
        return
    includes, excludes = _patterns(policy, "include_only", "include"), _patterns(policy, "exclude", "exclude")
    given = policy.get("set", "PATH")
    if includes and not any(matches_filter(pattern, "PATH") for pattern in includes):
        listed = policy.get("include_only")
        place = listed.place if listed and listed.array else next(iter(includes.values()))
        finding = _without_path(place, "the variables to include lack `PATH`", "add `PATH` to them")
        yield finding._replace(fix=_include_path(listed, setup), explains=(given.place,) if given else ())
    if given:
        return
    if (inherit := policy.get("inherit")) and choice(inherit) == "none":
        finding = _without_path(inherit.span, "`PATH` is neither inherited nor set", 'use "core", or set `PATH`')
        yield unless_home_supplies(finding, setup)
    for span in (span for pattern, span in excludes.items() if matches_filter(pattern, "PATH")):
        yield _without_path(span, "this exclusion removes `PATH`", "narrow it, or set `PATH`")


def _without_path(span: Span, problem: str, advice: str) -> Finding:
    return Finding(span, "warning", "dropped", f"{problem}, so commands may not find even `ls`", advice)


def _include_path(listed: Node | None, setup: Setup) -> Fix | None:
    layer = layer_with(listed, setup) if listed and listed.array else None
    return layer and builders.append(layer, ("shell_environment_policy", "include_only"), "PATH")


def _tool_lists(server: Server, setup: Setup) -> Iterator[Finding]:
    settings = server.settings
    if (enabled := settings.get("enabled_tools")) and enabled.value == []:
        message = "an empty `enabled_tools` hides every tool of this server"
        yield Finding(enabled.place, "warning", "advice", message, "delete it, or set `enabled = false`")
    disabled = {tool.string: tool for tool in settings.array_at("disabled_tools")}
    for key, cost in (("disabled_tools", "disables nothing"), ("enabled_tools", "enables nothing")):
        for tool in (tool for tool in settings.array_at(key) if tool.string is not None):
            if finding := _tool_name(tool.value, tool.span, cost):
                bare = re.fullmatch(r"mcp__.+?__([\w.-]+)", tool.value)
                yield finding._replace(fix=replacement(tool, bare[1], setup) if bare else None)
            elif key == "enabled_tools" and tool.string in disabled:
                message, winner = (
                    "`disabled_tools` wins, so this tool stays off",
                    related(disabled[tool.string], "here"),
                )
                yield Finding(tool.span, "note", "ignored", message, "keep it in one list", related=winner)
    names = settings.table_at("tools").items()
    yield from filter(None, (_tool_name(name, table.place, "applies to no tool") for name, table in names))


def _tool_name(name: str, span: Span, cost: str) -> Finding | None:
    if re.search(r"[*?,|]", name):
        problem, advice = "tools are matched by their exact names", "list each tool by itself"
    elif name.startswith("mcp__"):
        problem, advice = "tools are matched by the server's own names for them", "drop the `mcp__SERVER__` prefix"
    else:
        return None
    return Finding(span, "warning", "ignored", f"{problem}, so this {cost}", advice)


def _variable_filters(policy: Node, setup: Setup) -> Iterator[Finding]:
    includes, excludes = _patterns(policy, "include_only", "include"), _patterns(policy, "exclude", "exclude")
    for pattern, span in (includes | excludes).items():
        if re.search(r"[\^$\[\]|\\,\s]|\.[*+]", pattern):
            message = "a filter knows only `*` and `?`, so this matches no variable"
            yield Finding(span, "warning", "ignored", message, "write one pattern for each name, such as `AWS_*`")
            includes.pop(pattern, None)
    given = policy.table_at("set")
    if not includes or len(includes) + len(excludes) + len(given) > _MOST_FILTERS:
        return
    for name, node in given.items():
        if not any(matches_filter(pattern, name) for pattern in includes):
            message = f"the list of variables to include applies last, so commands never get {code(name)}"
            yield Finding(node.place, "warning", "ignored", message, "add it to that list")
    if policy.value_at("ignore_default_excludes") is False:
        excludes |= dict.fromkeys(DEFAULT_EXCLUDES, policy.table["ignore_default_excludes"].place)
    for pattern, span in includes.items():
        if not any(matches_filter(pattern, name) for name in (*given, *_SET_AFTER_FILTERING)):
            yield from _nothing_to_include(pattern, span, excludes, policy, setup)


def _nothing_to_include(
    pattern: str, span: Span, excludes: dict[str, Span], policy: Node, setup: Setup
) -> Iterator[Finding]:
    inherit = policy.get("inherit")
    inherited = inherited_names(choice(inherit), setup.release.platform)
    if inherited is not None and not any(matches_filter(pattern, name) for name in inherited):
        message = f'a filter cannot add what `inherit = "{choice(inherit)}"` left out, so commands never get this'
        yield Finding(span, "note", "ignored", message, 'use `inherit = "all"`', related=related(inherit, "set here"))
    elif remover := next((place for other, place in excludes.items() if matches_filter(other, pattern)), None):
        message = "an exclusion removes this first, so commands never get it"
        yield Finding(span, "note", "ignored", message, "narrow the exclusion", related=related(remover, "here"))


def _patterns(policy: Node, key: str, action: str) -> dict[str, Span]:
    listed = {node.string: node.span for node in policy.array_at(key) if node.string is not None}
    return listed | {name: node.place for name, node in policy.table_at("filters").items() if node.value == action}
