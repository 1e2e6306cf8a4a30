"""Matchers that do not compile, or that miss what they were written for."""

import re
from collections.abc import Collection, Iterator
from string import ascii_letters, digits

from codexlint.checks.support.findings import severity_of_loss
from codexlint.codex.agents import BUILT_IN_AGENTS, roster
from codexlint.codex.config.posture import posture
from codexlint.codex.hooks.declared import Group, groups
from codexlint.codex.hooks.matchers import TOOLS, compile_error, exact_names, selects, selects_all
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.regex import RegexError, compile_regex
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node
from codexlint.wording import code, one_of

_SHELL_NAMES = ("shell", "Shell", "exec", "exec_command", "local_shell", "shell_command", "PowerShell")
_NOT_TOOLS = {
    **dict.fromkeys(_SHELL_NAMES, "shell commands are `Bash`"),
    **dict.fromkeys(("Read", "Grep", "Glob", "LS"), "Codex reads files with shell commands, which are `Bash`"),
    **dict.fromkeys(("MultiEdit", "NotebookEdit"), "edits are `apply_patch`"),
    **dict.fromkeys(("WebSearch", "WebFetch", "TodoWrite", "write_stdin"), "Codex fires no hook under that name"),
    "Task": "`.*spawn_agent` matches the start of a sub-agent",
}
_RENAMED = {"MultiEdit": "apply_patch", **dict.fromkeys(("Task", "Agent", "spawn_agent"), ".*spawn_agent")}
_PERMISSION_RULE = r"(Bash|Edit|Write|Read|WebFetch)\([^|]*\)"  # as Claude Code writes its permissions
_TOOL_NAMES = [spelling for tool, aliases in TOOLS.items() for spelling in (tool, *aliases)]
_TOOL_ALPHABET = ascii_letters + digits + "_"
_ONLY_THE_NAME = "a matcher sees only the tool's name: write `Bash` or `apply_patch`, and test the input in the script"
_MOST_ALTERNATIVES = 50  # each is matched against the whole matcher


@check("hook-matcher", "error", security=7.0, has_fix=True)
def hook_matcher(setup: Setup) -> Iterator[Finding]:
    for group in groups(setup):
        if group.matcher and not selects_all(group.matcher) and not group.is_past_limit:
            findings = list(_matcher_findings(group, setup))
            fix = _fix(group, setup) if findings else None
            yield from (finding._replace(fix=fix) for finding in findings)


def _fix(group: Group, setup: Setup) -> Fix | None:
    """Only a matcher that then draws no finding is offered."""
    node = group.node.table["matcher"]
    meant = _corrected(node.value, group, setup)
    after = group._replace(node=group.node.with_members({"matcher": Node(meant, node.span)}))
    if not selects_all(meant) and any(_matcher_findings(after, setup)):
        return None
    return at_node.replace(node, meant)


def _corrected(matcher: str, group: Group, setup: Setup) -> str:
    listed = _without_anchors(matcher)
    names = [name.strip() for name in re.split(r"[|,]", re.sub(_PERMISSION_RULE, r"\1", listed))]
    if len(names) > _MOST_ALTERNATIVES:
        return matcher
    if any(set(name) == {"*"} for name in names):
        return "*"
    if group.event.subject == "agent":
        meant = [guess.word if (guess := nearest(name, _agent_names(setup))) else name for name in names]
    else:
        meant = [_RENAMED.get(name) or _meaning(name, group) or re.sub(r"^\*", ".*", name) for name in names]
    joined = "|".join(dict.fromkeys(filter(None, meant)))
    return joined if listed == matcher else f"^({joined})$"


def _matcher_findings(group: Group, setup: Setup) -> Iterator[Finding]:
    matcher, span, event = group.matcher or "", group.node.table["matcher"].span, group.event
    severity = severity_of_loss(event)
    error = compile_error(matcher)
    if isinstance(error, RegexError):
        message = f"this matcher is not a valid Rust regex ({error.reason}), so Codex skips its hooks"
        yield Finding(span, severity, "dropped", message, "write `.*` for any text, and `A|B` for either")
    elif error:
        yield Finding(span, "warning", "advice", f"this matcher was not checked: {error}", "simplify it")
    elif advice := _why_it_never_fires(group, matcher, setup):
        cost = "every call goes through unchecked" if event.is_guard else "its hooks never run"
        yield Finding(span, severity, "ignored", f"no {event.subject} matches {code(matcher)}, so {cost}", advice)
    else:
        yield from _lost_alternatives(group, matcher, span)
        if event.subject == "tool":
            yield from _missed_spawns(matcher, span, setup)


def _why_it_never_fires(group: Group, matcher: str, setup: Setup) -> str | None:
    if group.event.values:
        return None if _selects_any(matcher, group.event.values) else f"use {one_of(group.event.values)}"
    if group.event.subject == "agent":
        names = _agent_names(setup)
        guess = None if _selects_any(matcher, names) else nearest(matcher, names)
        return f"did you mean {code(guess.word)}?" if guess and guess.is_sure else None
    if _selects_any(matcher, TOOLS):
        return None
    if re.fullmatch(_PERMISSION_RULE, matcher):
        return _ONLY_THE_NAME
    if not exact_names(matcher) and not compile_regex(matcher).can_match("", _TOOL_ALPHABET):
        if "mcp__" in matcher:
            return "in tool names `-` becomes `_`"
        return "join names with `|`, and no spaces or commas" if _is_list_of_tools(matcher) else _ONLY_THE_NAME
    # Only names can be ruled out, and `^(a|b)$` is a list of names too.
    reasons = [_why_no_tool(name) for name in exact_names(_without_anchors(matcher)) or () if name]
    return reasons[0] if reasons and all(reasons) else None


def _is_list_of_tools(matcher: str) -> bool:
    """As against a pattern for the command or the file that a tool is given."""
    return all(name in _TOOL_NAMES or name in _NOT_TOOLS for name in re.findall(r"[^\s,;|()^$]+", matcher))


def _why_no_tool(name: str) -> str | None:
    """Any function tool fires under its own name, in lower case. Of such names, only known mistakes are ruled out."""
    if name.startswith("mcp__"):
        return None if "__" in name[5:] else f"a plain name must match whole: write {code(name + '__.*')}"
    if name in _NOT_TOOLS:
        return _NOT_TOOLS[name]
    guess = nearest(name, _TOOL_NAMES)
    is_another_agents = name[0].isupper()
    if guess and (guess.is_sure or is_another_agents):
        return f"names are exact: did you mean `{guess.word}`?"
    return "Codex has no such tool: use `Bash`, `apply_patch` or `mcp__SERVER__TOOL`" if is_another_agents else None


def _lost_alternatives(group: Group, matcher: str, span: Span) -> Iterator[Finding]:
    """A name that only another tool knows is harmless. One whose evident meaning goes unmatched is not."""
    listed = _without_anchors(matcher)
    if group.event.subject == "agent" or re.search(r"[()\[\\]", listed):
        return
    lost = {}
    for alternative in filter(None, listed.split("|")[:_MOST_ALTERNATIVES]):
        meant = _meaning(alternative, group)
        if meant and not selects(matcher, meant.replace(".*", "x")):
            lost[meant] = alternative
    for meant, alternative in lost.items():
        message = f"no {group.event.subject} matches {code(alternative)}, so that part of the matcher does nothing"
        yield Finding(span.narrow(alternative), "warning", "ignored", message, f"write {code(meant)}")


def _meaning(alternative: str, group: Group) -> str | None:
    """What an alternative must have been meant to be, if it is a known name gone wrong."""
    name = alternative.strip()
    if not group.event.values and name in _SHELL_NAMES:
        return "Bash"
    if name.startswith("mcp__"):
        meant = name.replace("-", "_")
        if exact_names(group.matcher or "") and "__" not in meant[5:]:
            meant += "__.*"
        return meant if meant != alternative else None
    known = group.event.values or _TOOL_NAMES
    guess = None if alternative in known or not name.isidentifier() else nearest(name, known)
    if guess is None or not guess.is_sure:
        return None
    return next((tool for tool, aliases in TOOLS.items() if guess.word in aliases), guess.word)


def _missed_spawns(matcher: str, span: Span, setup: Setup) -> Iterator[Finding]:
    if not selects(matcher, "spawn_agent") or selects(matcher, "collaborationspawn_agent"):
        return
    name = posture(setup).model.value
    if (model := setup.release.model(name)) and model.backend == "v2":
        message = f"{code(name)} spawns with `collaborationspawn_agent`, which this does not match"
        yield Finding(span, "warning", "advice", message, "`.*spawn_agent` covers both names")


def _agent_names(setup: Setup) -> list[str]:
    return [*BUILT_IN_AGENTS, *(agent.name for agent in roster(setup).defined)]


def _selects_any(matcher: str, names: Collection[str]) -> bool:
    return any(selects(matcher, name) for name in names)


def _without_anchors(matcher: str) -> str:
    anchored = re.fullmatch(r"\^\((?:\?:)?(.*)\)\$|\^([^|]*)\$", matcher)
    return matcher if anchored is None else anchored[1] or anchored[2] or ""
