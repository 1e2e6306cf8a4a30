"""What the editor shows about the key at the cursor, as Markdown."""

from collections.abc import Iterator

from codexlint import catalogue
from codexlint.checks import is_check
from codexlint.codex.config.origins import origins
from codexlint.codex.release import table_versions
from codexlint.codex.setup import Setup
from codexlint.lsp.completion import known_values
from codexlint.lsp.formats import CONFIG, SETTINGS
from codexlint.lsp.keys import CURRENT_STAGES, Key, releases_with
from codexlint.lsp.position import Position
from codexlint.redaction import gate, redact_output, watch
from codexlint.report.places import friendly
from codexlint.report.terminal import printable
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node
from codexlint.wording import code, written

_MOST_VALUES = 20


def about_key(position: Position) -> str | None:
    word = position.word
    key = position.key(word.path)
    if key is None or not key.names or not word.span.text or not (key.type or key.description):
        return None
    with gate():
        for setup in position.setups:
            watch(setup)
        paragraphs = dict.fromkeys(filter(None, _paragraphs(key, position)))
        return redact_output()("\n\n".join(map(printable, paragraphs)))


def _paragraphs(key: Key, position: Position) -> Iterator[str]:
    yield f"`{'.'.join(key.names).replace('*', 'NAME')}`: {key.type or 'any value'}"
    yield key.description
    if position.format is SETTINGS and is_check(position.word.text):
        yield f"`{position.word.text}`: {catalogue.summary(position.word.text)}"
    if feature := key.feature:
        default = f" It is {'on' if feature.default else 'off'} by default." if feature.stage in CURRENT_STAGES else ""
        yield f"Stage: {feature.stage}.{default}"
    if values := key.schema.offered:
        yield f"Values: {', '.join(map(code, values))}."
    elif 0 < len(values := known_values(key, position)) <= _MOST_VALUES:
        yield f"Known values: {', '.join(_inert(code(value)) for value in values)}."
    if position.format.differs_by_release:
        yield _releases(releases_with(key, position.word.path, position.cursor.siblings))
    if position.format is CONFIG:
        for setup in position.setups:
            yield from _other_layers(position, setup)


def _releases(versions: list[str]) -> str:
    """Only some releases have a key table, so a key may be a little older than the first that lists it."""
    known = table_versions()
    if versions == known:
        return f"In every release of Codex from {known[0]} to {known[-1]}."
    missing = [version for version in known if version not in versions]
    return f"In Codex {', '.join(versions)}; not in {', '.join(missing)}."


def _other_layers(position: Position, setup: Setup) -> Iterator[str]:
    word = position.word
    own = setup.layer_of(word.span.path)
    if own and not own.settings.get(*word.path):  # half-typed, or not taken from here
        if (node := setup.config.get(*word.path)) and node.type != "table":
            yield f"Set to {_setting(node, setup)}."
        return
    for origin in origins(setup):
        if origin.key != word.path[: len(origin.key)]:
            continue
        if origin.node.span.path == word.span.path:
            yield from (f"Overrides {_setting(node, setup)}." for node in origin.overridden)
        elif any(node.span.path == word.span.path for node in origin.overridden):
            yield f"Overridden by {_setting(origin.node, setup)}{_condition(origin.node.span, setup)}."


def _setting(node: Node, setup: Setup) -> str:
    span = node.span
    path = friendly(span.path, setup.invocation.user_home, setup.invocation.user_home)
    place = _inert(f"`{path}:{span.line}`") if span.source.is_file else "Codex's command line"
    return f"{_inert(written(span))} in {place}"


def _condition(span: Span, setup: Setup) -> str:
    layer = setup.layer_of(span.path)
    if layer and layer.kind == "profile":
        return f", under `--profile {setup.invocation.profile}`"
    return ", once that project is trusted" if layer and not layer.is_trusted else ""


def _inert(ticked: str) -> str:
    """A backtick in the user's text would end the code span, and let the rest be rendered."""
    return "`" + ticked[1:-1].replace("`", "'") + "`"
