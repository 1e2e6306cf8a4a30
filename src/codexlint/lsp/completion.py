"""The keys, tables and values that may be written at the cursor."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from codexlint import catalogue
from codexlint.checks import all_checks
from codexlint.codex.agents import BUILT_IN_AGENTS, applied_keys, roster
from codexlint.codex.config.constraints import LOCAL_PROVIDERS, TRANSPORT_KEYS, built_in_providers
from codexlint.codex.config.posture import BUILT_IN_PROFILES
from codexlint.codex.config.schema import Schema
from codexlint.codex.hooks.events import events_of
from codexlint.codex.hooks.matchers import TOOLS
from codexlint.codex.release import table_versions
from codexlint.lsp.definitions import defined_names
from codexlint.lsp.formats import AGENT, CONFIG, SETTINGS
from codexlint.lsp.keys import CURRENT_STAGES, Key
from codexlint.lsp.position import Position
from codexlint.redaction import redact_text
from codexlint.syntax.source import Edit, Span
from codexlint.syntax.tree import KeyPath

_NOT_OFFERED = ("profile", "profiles", "mcp_servers.*.bearer_token")  # in the schema, but refused or never applied
_BEFORE_A_WORD = ("", *"[{(,.=:-")
_CHECK_LISTS = ("select", "ignore", "ignore-paths.*")


class Completion(NamedTuple):
    label: str
    kind: Literal["key", "table", "value"]
    edit: Edit
    detail: str = ""
    description: str = ""
    other_edits: tuple[Edit, ...] = ()


def completions(position: Position) -> list[Completion]:
    word = position.word
    before = word.span.source.line(word.span.line)._replace(end=word.span.start).text.strip()
    if word.span.text.startswith(('"""', "'''")) or before[-1:] not in _BEFORE_A_WORD:
        return []
    offered = _values(position) if word.kind == "value" else _keys(position)
    return [one for one in offered if one.label.isprintable() and redact_text(one.label) == one.label]


def _keys(position: Position) -> Iterator[Completion]:
    word, siblings = position.word, position.cursor.siblings
    table = position.key(word.path[:-1])
    if table and table.schema.items and word.kind == "header":  # before the `[[array]]` that it belongs to
        table = position.key((*word.path[:-1], 0))
    if table is None:
        return
    line = word.span.source.line(word.span.line)
    is_array_header = word.kind == "header" and line.text.lstrip().startswith("[[")
    barred = _barred_by(siblings) if table.pattern == "mcp_servers.*" else set()
    for name, key in (table.members(siblings) | _chosen_names(table, position)).items():
        is_table = "table" in (key.schema.items or key.schema).types
        is_repeatable = is_table or "function" in key.schema.types
        fits = is_table if word.kind == "header" else name not in siblings or is_repeatable
        fits = fits and name not in barred and (not is_array_header or _leads_to_array_of_tables(key.schema))
        if fits and _takes_effect(key, (*word.path[:-1], name), position):
            language = position.format.language
            needs_quotes = language == "json" or not re.fullmatch(r"[A-Za-z0-9_-]+", name)
            edit = _edit(position, name, needs_quotes=needs_quotes)
            offer = Completion(name, "table" if is_table else "key", edit, _detail(key), key.description)
            lacks_brackets = word.kind == "header" and not is_array_header and "table" not in key.schema.types
            yield _with_double_brackets(offer, line) if lacks_brackets else offer


def _barred_by(siblings: Collection[str]) -> set[str]:
    """A server has `command` or `url`, and Codex refuses the keys of the other."""
    others = [transport for transport in TRANSPORT_KEYS if transport not in siblings]
    return {*others, *TRANSPORT_KEYS[others[0]]} if len(others) == 1 else set()


def _leads_to_array_of_tables(schema: Schema) -> bool:
    if schema.items:
        return "table" in schema.items.types
    return any(map(_leads_to_array_of_tables, filter(None, (schema.values, *schema.keys.values()))))


def _with_double_brackets(offer: Completion, line: Span) -> Completion:
    """An array of tables takes `[[...]]`, unless the header goes on to a table within it."""
    span, text = offer.edit
    rest, opening = line._replace(start=span.end).text.lstrip(), line.narrow("[")
    if rest and not rest.startswith("]"):
        return offer
    if opening.end == span.start:  # edits must not touch
        return offer._replace(edit=Edit(span, f"[{text}{rest[:1]}"))
    return offer._replace(edit=Edit(span, text + rest[:1]), other_edits=(Edit(opening, "[["),))


def _chosen_names(table: Key, position: Position) -> dict[str, Key]:
    """Where the user chooses the names, such as those of servers: the ones that are already in use."""
    if table.schema.values is None:
        return {}
    path = position.word.path[:-1]
    names = [*position.setup.config.table_at(*path), *position.names_written(path)] if position.format is CONFIG else []
    is_severity = position.format is SETTINGS and table.pattern == "severity"
    keys = {name: table.at((name,), {}) for name in (all_checks() if is_severity else names)}
    return {name: key for name, key in keys.items() if key and name != position.word.text}


def _takes_effect(key: Key, path: KeyPath, position: Position) -> bool:
    release = key.release
    if position.format not in (CONFIG, AGENT):
        return True
    if key.pattern in _NOT_OFFERED:
        return False
    if key.feature and key.feature.stage not in CURRENT_STAGES:
        return False
    if position.format is AGENT:
        return path[0] in applied_keys(release) or not release.has("agent_allow_list")
    return not (position.setup.in_project(position.word.span.path) and list(path) in release.table.project_dropped)


def _detail(key: Key) -> str:
    return f"{key.type}, {key.feature.stage}" if key.feature else key.type


def _values(position: Position) -> Iterator[Completion]:
    word = position.word
    key = position.key(word.path)
    if key is None:
        return
    needs_quotes = position.format.language != "yaml"
    for value in dict.fromkeys([*key.schema.offered, *known_values(key, position)]):
        about = catalogue.summary(value) if position.format is SETTINGS and value in all_checks() else ""
        yield Completion(value, "value", _edit(position, value, needs_quotes=needs_quotes), description=about)
    if "boolean" in key.schema.types and not _opening_quote(position):
        for value in ("True", "False") if position.format.language == "starlark" else ("true", "false"):
            yield Completion(value, "value", _edit(position, value, needs_quotes=False))


def known_values(key: Key, position: Position) -> list[str]:
    """What makes sense for a key whose schema takes any string."""
    setup, name = position.setup, key.names[-1] if key.names else ""
    own = list(defined_names(key.pattern, position))
    if position.format is SETTINGS:
        return list(all_checks()) if key.pattern in _CHECK_LISTS else table_versions() * (name == "codex-version")
    if name == "model" or name.endswith("_model"):
        return list(key.release.table.models)
    if name.endswith(("reasoning_effort", "service_tier")):
        chosen = position.cursor.siblings.get("model") or setup.config.value_at("model")
        model = key.release.model(str(chosen)) or key.release.table.models[key.release.table.default_model]
        return model.efforts if name.endswith("effort") else model.tiers
    if name == "model_provider":
        return [*own, *built_in_providers(key.release)]
    if name == "oss_provider":
        return [*own, *LOCAL_PROVIDERS]
    if key.pattern in ("default_permissions", "permissions.*.extends"):
        return [*(name for name in own if (name,) != position.word.path[1:2]), *BUILT_IN_PROFILES]
    return _matchers(key, position) if key.pattern == "hooks.*.matcher" else own


def _matchers(key: Key, position: Position) -> list[str]:
    event = events_of(key.release)[key.names[1]]
    if event.subject == "tool":
        return [*TOOLS, *(f"mcp__{name}__.*" for name in defined_names("hooks.*.hooks.server", position))]
    return [*roster(position.setup).offered, *BUILT_IN_AGENTS] if event.subject == "agent" else list(event.values)


def _edit(position: Position, text: str, *, needs_quotes: bool) -> Edit:
    """Quotes that are already typed stay, since a client filters on the text that an edit replaces."""
    span, offset, quote = position.word.span, position.cursor.offset, _opening_quote(position)
    quoted = json.dumps(text, ensure_ascii=False)
    if not quote:
        return Edit(span, quoted if needs_quotes else text)
    inner = quoted[1:-1] if quote == '"' else text
    if re.fullmatch(rf"[^\s,]*{quote}", span.source.text[offset : span.end]):  # else it opens the next string
        return Edit(span._replace(start=span.start + 1, end=span.end - 1), inner)
    return Edit(span._replace(start=span.start + 1, end=offset), inner + quote)


def _opening_quote(position: Position) -> str:
    first = position.word.span.text[:1]
    return first if first in ('"', "'") else ""
