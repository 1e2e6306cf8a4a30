"""AGENTS.md text that does not reach the model, or points at nothing."""

import os
import re
from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.agents import BUILT_IN_AGENTS, roster
from codexlint.codex.instructions import InstructionFile, instructions, is_usable_fallback
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.source import Source, Span
from codexlint.syntax.tree import Node
from codexlint.wording import code, counted, listing

_TO_FIT = "shorten the files, or raise `project_doc_max_bytes`"
_IMPORT_OUTSIDE_CODE = (
    r"(?ms)^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)|<!--.*?(?:-->|\Z)"
    r"|^\ufeff?(?:[-*] )?(?P<line>@[~\w./-]+\.(?:md|mdc|txt))[ \t]*\r?$"
)
_AGENT_MENTION = (
    r"(?i)\b(?:spawn|use|ask|call|delegate to|dispatch|invoke|launch|run)(?: the| an?)? "
    r"`(?P<name>[\w-]+)` (?:custom )?(?:sub-?)?agent\b"
    r"|\bagent_type\"?\s*[=:]\s*[\"'`](?P<type>[\w-]+)"
)


@check("instructions-cut", "warning")
def instructions_cut(setup: Setup) -> Iterator[Finding]:
    chain = instructions(setup)
    if _distrust(setup):
        return
    findings = [_cut(file, chain.budget) for file in chain.files if file.kept < file.size]
    is_over = 0 < chain.budget < chain.combined_size and chain.files[0].is_global
    if not findings and is_over and setup.release.has("instructions_cut_warning"):
        size = counted(chain.combined_size, "byte")
        message = f"with the global file, instructions come to {size}: nothing is cut, but Codex warns"
        findings.append(Finding(chain.files[0].source.line(1), "note", "advice", message, _TO_FIT))
    limit = setup.config.get("project_doc_max_bytes")
    notes = () if limit or setup.invocation.codex_home else ("that is the default; a user's own config may raise it",)
    yield from (finding._replace(notes=notes, related=related(limit, "the limit")) for finding in findings)


@check("instructions-hidden", "warning")
def instructions_hidden(setup: Setup) -> Iterator[Finding]:
    distrust = _distrust(setup)
    for file in instructions(setup).files:
        if distrust and not file.is_global:
            message = "this project is marked untrusted, so Codex skips this file silently"
            yield Finding(file.source.line(1), "note", "ignored", message, related=related(distrust, "its trust entry"))
        elif file.hides:
            yield from _hiding(file)
    for name in setup.config.array_at("project_doc_fallback_filenames"):
        if name.string and not is_usable_fallback(name.string, setup):
            message = "a fallback must be a bare file name, so Codex ignores this one"
            yield Finding(name.span, "warning", "ignored", message, "link the file into the project's folder")


@check("instructions-import", "warning")
def instructions_import(setup: Setup) -> Iterator[Finding]:
    advice = "paste the text in, or tell the model in words to read that file"
    for source in _sources_with("@", setup):
        for found in re.finditer(_IMPORT_OUTSIDE_CODE, source.text):
            if found["line"]:
                message = f"Codex does not expand {code(found['line'])}: the model sees only this line"
                yield Finding(source.span(*found.span("line")), "warning", "ignored", message, advice)


@check("undefined-agent", "note")
def undefined_agent(setup: Setup) -> Iterator[Finding]:
    if setup.invocation.codex_home is None or len(setup.layers) < len(setup.all_layers):
        return  # a layer that is out of sight or turned off may define it
    for source in _sources_with("agent", setup):
        defined = _agent_names(setup)
        for name, span in _first_mentions(source).items():
            if name in defined:
                continue
            guess = nearest(name, defined)
            message = f"no layer defines an agent {code(name)}, so the model cannot spawn it"
            advice = f"did you mean {code(guess.word)}?" if guess else "define it in `agents`, or reword this"
            severity: Severity = "warning" if guess and guess.is_sure else "note"
            yield Finding(span, severity, "advice", message, advice)


def _cut(file: InstructionFile, budget: int) -> Finding:
    source = file.source
    if not budget:
        message = "`project_doc_max_bytes` is 0, so Codex leaves out all of this file"
        return Finding(source.line(1), "note", "ignored", message, "raise it if you want the file read")
    lost = "all of this file"
    if file.kept:
        lost = f"the last {counted(file.size - file.kept, 'byte')} of this file, from here on"
    characters_kept = len(source.text.encode()[: file.kept].decode(errors="ignore"))
    message = f"project instructions share {counted(budget, 'byte')}, so Codex leaves out {lost}"
    return Finding(source.line(source.span(characters_kept).line), "warning", "ignored", message, _TO_FIT)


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


def _first_mentions(source: Source) -> dict[str, Span]:
    mentions: dict[str, Span] = {}
    for found in re.finditer(_AGENT_MENTION, source.text):
        span = source.span(*found.span("name" if found["name"] else "type"))
        mentions.setdefault(span.text, span)
    return mentions


def _agent_names(setup: Setup) -> list[str]:
    """Dropped agents count too, since other checks report them: one without a name goes by its file's."""
    defined = roster(setup).defined
    names = (agent.name or os.path.basename(agent.place.path).removesuffix(".toml") for agent in defined)
    return [*BUILT_IN_AGENTS, *names]
