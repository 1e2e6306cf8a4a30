"""AGENTS.md text that does not reach the model, or points at nothing."""

import math
import os
import re
from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex import paths
from codexlint.codex.agents import BUILT_IN_AGENTS, roster
from codexlint.codex.instructions import DEFAULT_BUDGET, InstructionFile, instructions, is_usable_fallback
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax import markdown
from codexlint.syntax.source import Edit, Source, Span
from codexlint.syntax.tree import Node
from codexlint.wording import code, counted, listing

_BUDGET = "project_doc_max_bytes"
_TO_FIT = "shorten the files, or raise `project_doc_max_bytes`"
_IMPORT = r"(?<![^\s\ufeff])@(?P<path>[~\w./-]+\.(?:md|mdc|txt))(?![\w/-])"
_ASKS_TO_READ = r"(?i)\b(?:read|see|open|load|follow|consult|refer|check|look|use)"
_SENTENCE = 200  # characters on each side of a mention
_AGENT_MENTION = (
    r"(?i)\b(?:spawn|use|ask|call|delegate to|dispatch|invoke|launch|run)(?: the| an?)? "
    r"`(?P<name>[\w-]+)` (?:custom )?(?:sub-?)?agent\b"
    r"|\bagent_type\"?\s*[=:]\s*[\"'`](?P<type>[\w-]+)"
)


@check("instructions-cut", "warning", has_fix=True)
def instructions_cut(setup: Setup) -> Iterator[Finding]:
    chain = instructions(setup)
    if _distrust(setup):
        return
    findings = [_cut(file, chain.budget, setup) for file in chain.files if file.kept < file.size]
    is_over = 0 < chain.budget < chain.combined_size and chain.files[0].is_global
    if not findings and is_over and setup.release.has("instructions_cut_warning"):
        size = counted(chain.combined_size, "byte")
        message = f"with the global file, instructions come to {size}: nothing is cut, but Codex warns"
        findings.append(Finding(chain.files[0].source.line(1), "note", "advice", message, _TO_FIT))
    limit = setup.config.get(_BUDGET)
    notes = () if limit or setup.invocation.codex_home else ("that is the default; a user's own config may raise it",)
    yield from (finding._replace(notes=notes, related=related(limit, "the limit")) for finding in findings)


@check("instructions-hidden", "warning")
def instructions_hidden(setup: Setup) -> Iterator[Finding]:
    distrust = _distrust(setup)
    for file in instructions(setup).files:
        if distrust and not file.is_global:
            message = "this project is marked untrusted, so Codex skips this file silently"
            cause = "this project is marked untrusted, so Codex skips its instructions silently"
            entry = related(distrust, "its trust entry")
            yield Finding(file.source.line(1), "note", "ignored", message, related=entry, cause=cause)
        elif file.hides:
            yield from _hiding(file)
    for name in setup.config.array_at("project_doc_fallback_filenames"):
        if name.string and not is_usable_fallback(name.string, setup):
            message = "a fallback must be a bare file name, so Codex ignores this one"
            yield Finding(
                name.span,
                "warning",
                "ignored",
                message,
                "delete it, or link the file beside AGENTS.md and list the link",
            )


@check("instructions-import", "warning", has_fix=True)
def instructions_import(setup: Setup) -> Iterator[Finding]:
    for source in _sources_with("@", setup):
        for prose in markdown.parts(source, "prose"):
            for found in re.compile(_IMPORT).finditer(source.text, prose.start, prose.end):
                yield from _unexpanded(source.span(*found.span()), setup)


@check("instructions-encoding", "warning")
def instructions_encoding(setup: Setup) -> Iterator[Finding]:
    for file in instructions(setup).files:
        source = file.source
        if "\0" in source.text:
            message = "this file looks like UTF-16, but Codex reads it as UTF-8, so the model gets garbled text"
            yield Finding(source.span(), "warning", "ignored", message, "save it as UTF-8")
        elif "\ufffd" in source.text and source.text.encode() != setup.disk.read_bytes(source.path):
            message = "this file is not UTF-8, so the model gets a placeholder for each character that is not ASCII"
            place = source.span(0, len(source.text)).narrow("\ufffd")
            yield Finding(place, "warning", "advice", message, "save it as UTF-8")


@check("undefined-agent", "note", has_fix=True)
def undefined_agent(setup: Setup) -> Iterator[Finding]:
    if setup.invocation.codex_home is None or len(setup.layers) < len(setup.all_layers):
        return  # a layer that was not found, or is not trusted, may define it
    for source in _sources_with("agent", setup):
        defined = _agent_names(setup)
        for name, spans in _mentions(source).items():
            if name in defined:
                continue
            guess = nearest(name, defined)
            message = f"no layer defines an agent {code(name)}, so the model cannot spawn it"
            advice = f"did you mean {code(guess.word)}?" if guess else "define it in `agents`, or reword this"
            is_typo = guess and guess.is_sure
            severity: Severity = "warning" if is_typo else "note"
            fix = _rename_mentions(spans, guess.word) if guess else None
            cause = "these agents' names are misspelt, so the model cannot spawn them" if is_typo else message
            yield Finding(spans[0], severity, "advice", message, advice, fix=fix, cause=cause)


def _unexpanded(mention: Span, setup: Setup) -> Iterator[Finding]:
    """Within a sentence, `@file` counts only if the file exists and the sentence does not ask to read it."""
    source = mention.source
    line = source.line(mention.line)
    around = source.text[max(line.start, mention.start - _SENTENCE) : min(line.end, mention.end + _SENTENCE)]
    is_alone = around.strip().lstrip("-* ") == mention.text
    folder = os.path.dirname(source.path)
    path = paths.resolve(mention.text[1:], folder, setup.invocation.user_home, setup.release.platform)
    if is_alone or (not re.search(_ASKS_TO_READ, around.replace(mention.text, "")) and setup.disk.is_file(path)):
        message = f"Codex does not expand {code(mention.text)}: the model sees only the file's name"
        advice = "paste the text in, or tell the model in words to read that file"
        cause = "Codex does not expand `@file`: the model sees only the file's name"
        finding = Finding(mention, "note", "ignored", message, advice, cause=cause)
        yield finding._replace(severity="warning", fix=_ask_to_read(mention, setup)) if is_alone else finding


def _ask_to_read(mention: Span, setup: Setup) -> Fix | None:
    if setup.disk.is_link(mention.path):
        return None  # the file is shared with a tool that does expand the line
    name = mention.text[1:]
    if setup.layer_of(mention.path) and not paths.is_anchored(name):  # the model does not work in the Codex home
        name = f"{setup.invocation.codex_home if setup.is_live else '~/.codex'}/{name}"
    return builders.replace_text(mention, f"Read `{name}` and follow it.", "Tell the model to read the file")


def _cut(file: InstructionFile, budget: int, setup: Setup) -> Finding:
    source = file.source
    if not budget:
        message = "`project_doc_max_bytes` is 0, so Codex leaves out all of this file"
        return Finding(source.line(1), "note", "ignored", message, "raise it if you want the file read")
    lost = "all of this file"
    if file.kept:
        lost = f"the last {counted(file.size - file.kept, 'byte')} of this file, from here on"
    characters_kept = len(source.text.encode()[: file.kept].decode(errors="ignore"))
    place = source.line(source.span(characters_kept).line)
    shared = f"project instructions share {counted(budget, 'byte')}, so Codex leaves out"
    cause = f"{shared} these files from the marked line on"
    return Finding(place, "warning", "ignored", f"{shared} {lost}", _TO_FIT, fix=_raise_budget(setup), cause=cause)


def _raise_budget(setup: Setup) -> Fix | None:
    """In the file that sets the budget, or else in the project's config."""
    needed = sum(file.size for file in instructions(setup).files if not file.is_global)
    setting = [layer for layer in reversed(setup.layers) if layer.settings.get(_BUDGET)]
    layers = setting or [layer for layer in setup.layers if layer.kind == "project" and setup.disk.is_file(layer.path)]
    if not layers or not setup.in_scope(layers[0].path):
        return None
    return builders.set_value(layers[0], (_BUDGET,), math.ceil(needed / DEFAULT_BUDGET) * DEFAULT_BUDGET)


def _distrust(setup: Setup) -> Node | None:
    """The trust entry that makes Codex skip the project's instructions."""
    if setup.project is None or not setup.release.has("untrusted_hides_instructions"):
        return None
    entry = setup.project.trust_entry(setup.project.folders[-1])
    return entry if entry and entry.value == "untrusted" else None


def _hiding(file: InstructionFile) -> Iterator[Finding]:
    place, hidden = file.source.line(1), listing(code(os.path.basename(path)) for path in file.hides)
    if not file.size:
        yield Finding(place, "warning", "ignored", f"this file is blank, and still hides {hidden}", "delete it")
    elif file.source.path.endswith("override.md"):  # a fallback, by contrast, is meant to give way
        message = f"Codex reads this file in place of {hidden}, not on top of it"
        yield Finding(place, "note", "ignored", message, "copy in what you still need")


def _sources_with(cue: str, setup: Setup) -> Iterator[Source]:
    sources = (file.source for file in instructions(setup).files)
    return (source for source in sources if cue in source.text and setup.in_scope(source.path))


def _mentions(source: Source) -> dict[str, list[Span]]:
    mentions: dict[str, list[Span]] = {}
    for found in re.finditer(_AGENT_MENTION, source.text):
        span = source.span(*found.span("name" if found["name"] else "type"))
        mentions.setdefault(span.text, []).append(span)
    return mentions


def _rename_mentions(spans: list[Span], name: str) -> Fix | None:
    return builders.from_edits(f"Write {code(name)}", [Edit(span, name) for span in spans])


def _agent_names(setup: Setup) -> list[str]:
    """Dropped agents count too, since other checks report them: one without a name goes by its file's."""
    defined = roster(setup).defined
    names = (agent.name or os.path.basename(agent.place.path).removesuffix(".toml") for agent in defined)
    return [*BUILT_IN_AGENTS, *names]
