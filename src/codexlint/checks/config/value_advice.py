"""The finding for a value that misses its shape, with what was most likely meant."""

import re

from codexlint.checks.support.findings import refusal, related, unless_home_supplies
from codexlint.checks.support.mismatches import complaint
from codexlint.checks.support.suggestions import joined_key, would_pass
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.origins import overrider
from codexlint.codex.config.schema import Mismatch, mismatches, schema_at
from codexlint.codex.history import newer_tables, older_tables
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.spelling import Guess, nearest
from codexlint.syntax.tree import Node
from codexlint.wording import code

# What other words, in lower case, most likely stand for. The first that a setting offers is taken.
_SYNONYMS = {
    "full-access": ("danger-full-access",),
    "chat": ("responses",),
    "apikey": ("api",),
    "true": ("live",),
    **dict.fromkeys(("off", "false", "none", "disabled"), ("none", "disabled")),
    **dict.fromkeys(("ask", "prompt", "always"), ("on-request", "prompt")),
    **dict.fromkeys(("workspace", "write", "read-write"), ("workspace-write",)),
    "read": ("read-only",),
}
_BOOLEANS = {**dict.fromkeys(("true", "yes", "on", "1"), True), **dict.fromkeys(("false", "no", "off", "0"), False)}
_EVENTS_IN_JSON = 'write it as `{"PreToolUse": [{"hooks": [{"type": "command", "command": "..."}]}]}`'
_EVENTS_IN_TOML = 'write `[[hooks.PreToolUse]]`, and below it `hooks = [{type = "command", command = "..."}]`'
# Codex reads these to find the project, so what a project then puts over them comes too late.
_READ_BEFORE_PROJECTS = ("projects", "project_root_markers")


def mismatch_finding(file: ConfigFile, found: Mismatch, setup: Setup, *, should_suggest: bool) -> Finding:
    problem, advice = complaint(found, file.schema)
    if found.path[:1] == ("hooks",) and (events := file.root.get("hooks")) and events.type == "array":
        problem = "`hooks` takes a table of events, not a list"
        advice = _EVENTS_IN_JSON if file.role == "hooks" else _EVENTS_IN_TOML
    is_wrong_value = found.kind in ("type", "value")
    hint, fix = _repair(file, found, setup) if is_wrong_value and should_suggest else ("", None)
    is_inline = is_wrong_value and found.path and found.node.style == "inline"
    finding = refusal(file.role, found.node.span if is_inline else found.node.place, problem, hint or advice)
    finding = finding._replace(fix=fix, schema_dependent=True)
    if found.kind == "type" and found.node.style in ("header", "implied"):
        finding = finding._replace(explains=tuple(inner.place for _, inner in found.node.walk()))
    if winner := overrider(file, found.path, setup):
        return _overridden(finding, problem, found, winner, setup)
    if found.kind == "missing" and file.role == "config" and _can_be_supplied(found):
        return unless_home_supplies(finding, setup)
    return finding


def _can_be_supplied(missing: Mismatch) -> bool:
    """Layers merge tables, but not the items of a list."""
    return all(isinstance(step, str) for step in missing.path)


def _overridden(finding: Finding, problem: str, found: Mismatch, winner: Node, setup: Setup) -> Finding:
    if found.path[0] in _READ_BEFORE_PROJECTS and setup.in_project(winner.span.path):
        return finding
    finding = finding._replace(related=related(winner, "overridden here"))
    if found.path[0] == "hooks":
        return finding._replace(effect="dropped", message=f"{problem}, so Codex drops every hook in this file")
    message = f"{problem}; Codex starts only where another layer overrides it"
    return finding._replace(severity="warning", effect="advice", message=message)


def _repair(file: ConfigFile, found: Mismatch, setup: Setup) -> tuple[str, Fix | None]:
    """Better advice than the list of valid values, and a fix, where the intent shows."""
    if file.role in ("config", "agent") and (version := _release_that_takes(found, setup)):
        return f"Codex {version} takes this, and {setup.release.table.version} does not", None
    if file.role == "config" and found.path == ("profile",) and found.node.type == "table":
        return "move a profile's settings to the top level of `NAME.config.toml` in the Codex home", None
    if joined := joined_key(file, found.path, found.node, setup):
        return joined
    key = _meant_key(file, found)
    if key and would_pass(file, found.path, (*found.path[:-1], key.word), found.node, setup):
        return f"did you mean `{key.word}`?", builders.rename(file, found.path, key.word, evident=key.is_sure)
    if value := _meant_value(found):
        fix = builders.set_value(file, found.path, value.word, evident=value.is_sure)
        return f"did you mean `{value.word}`?", fix
    if (coerced := _coerced(found)) is not None:
        return "", builders.set_value(file, found.path, coerced, evident=True)
    if file.role == "agent" and len(found.path) == 1 and found.node.type == "array" and not found.schema.items:
        name = code(str(found.path[0]))
        advice = f"delete it: unlike Claude Code, Codex takes no list of {name} for an agent"
        return advice, builders.remove(file, found.path, still_holds=f"this agent gets the parent's {name}")
    if found.path[-1:] in (("args",), ("notify",)) and re.fullmatch(r"[^'\"\\|&;<>$]+", found.node.string or ""):
        return "write it as a list, with each word as one item", builders.set_value(
            file, found.path, found.node.value.split()
        )
    return "", None


def _release_that_takes(found: Mismatch, setup: Setup) -> str | None:
    for table in (*newer_tables(setup.release), *older_tables(setup.release)):
        schema = schema_at(table.root, found.path)
        if schema and "any" not in schema.types and not any(mismatches(found.node, schema, found.path)):
            return table.version
    return None


def _meant_key(file: ConfigFile, found: Mismatch) -> Guess | None:
    """In a table that takes any name, such as `[agents]`, a misspelt key shows as a wrong type."""
    parent = schema_at(file.schema, found.path[:-1])
    if not found.path or parent is None or found.path[-1] in parent.keys:
        return None
    return nearest(str(found.path[-1]), parent.keys)


def _meant_value(found: Mismatch) -> Guess | None:
    node, offered = found.node, found.schema.offered
    if node.type not in ("string", "boolean") or not offered:
        return None
    text = str(node.value)
    guess = nearest(text, offered) if node.string else None
    synonym = next((word for word in _SYNONYMS.get(text.lower(), ()) if word in offered), None)
    return guess if synonym is None or (guess and guess.is_sure) else Guess(synonym, is_sure=False)


def _coerced(found: Mismatch) -> object:
    """The same value in the type that Codex wants, where that is beyond doubt."""
    if found.kind != "type" or found.schema.enum:
        return None
    node, wanted = found.node, found.schema.types
    text = node.string or ""
    if "boolean" in wanted and node.type in ("string", "integer") and str(node.value).lower() in _BOOLEANS:
        return _BOOLEANS[str(node.value).lower()]
    is_whole = node.type == "float" and node.value.is_integer() and abs(node.value) < 1e15
    if "integer" in wanted and (is_whole or re.fullmatch(r"[0-9]{1,15}", text)):
        return int(node.value)
    if "string" in wanted and node.type in ("integer", "boolean") and found.path[-2:-1] in (("env",), ("set",)):
        return node.span.text
    takes_strings = found.schema.items is not None and "string" in found.schema.items.types
    return [text] if takes_strings and re.fullmatch(r"[^\s,]+", text) else None
