"""Every declared handler, and whether Codex loads it."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.codex.config.features import flag
from codexlint.codex.config.requirements import requirements
from codexlint.codex.config.schema import as_table, choice
from codexlint.codex.hooks import digest
from codexlint.codex.hooks.events import Event, events_of
from codexlint.codex.hooks.matchers import MAX_REGEX_SIZE, compile_error, regex_size, selects
from codexlint.codex.hooks.schemas import group_schema, handler_schema
from codexlint.codex.hooks.sources import HookSource, all_hook_sources, hook_sources
from codexlint.codex.platform import Platform
from codexlint.codex.plugins.installed import hook_variables
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.regex import RegexError
from codexlint.syntax.source import LimitError, Span
from codexlint.syntax.tree import Node


class Group(NamedTuple):
    source: HookSource
    event: Event
    number: int
    node: Node
    is_past_limit: bool = False  # so its matcher is never compiled

    @property
    def matcher(self) -> str | None:
        """The matcher, if the event uses one."""
        node = self.node.get("matcher")
        return node.string if node and self.event.subject else None

    @property
    def is_skipped(self) -> bool:
        return not self.is_past_limit and isinstance(compile_error(self.matcher), RegexError)

    def selects(self, name: str) -> bool:
        return not self.is_past_limit and selects(self.matcher, name)


class Skip(NamedTuple):
    """Why Codex leaves one handler out."""

    span: Span
    problem: str
    help: str
    field: Node | None = None  # without which the hook would load


class Hook(NamedTuple):
    group: Group
    number: int  # skipped handlers and groups use up their numbers too
    node: Node
    platform: Platform
    skip: Skip | None = None

    @property
    def source(self) -> HookSource:
        return self.group.source

    @property
    def event(self) -> Event:
        return self.group.event

    @property
    def key(self) -> str:
        return f"{self.source.prefix}:{self.event.key}:{self.group.number}:{self.number}"

    @property
    def command(self) -> Node | None:
        is_command = self.node.value_at("type") == "command"
        return digest.command_node(self.node, self.platform) if is_command else None

    @property
    def variables(self) -> dict[str, str]:
        """What Codex adds to its environment."""
        return hook_variables(self.source.plugin) if self.source.plugin else {}

    @property
    def command_line(self) -> str:
        """What the shell is given."""
        return self.substituted(self.command.value if self.command else "")

    def substituted(self, text: str) -> str:
        """Codex itself replaces `${NAME}` for its variables, even within single quotes."""
        for name, value in self.variables.items():
            text = text.replace(f"${{{name}}}", value)
        return text

    @property
    def place(self) -> Span:
        return (self.command or self.node.get("tool") or self.node).span

    @property
    def is_async(self) -> bool:
        return self.command is not None and self.node.value_at("async") is True

    def blocks_on_failure(self, release: Release) -> bool:
        return release.has("hook_on_failure") and choice(self.node.get("onFailure")) == "block"

    def hash(self, release: Release) -> str:
        return digest.declaration_hash(self.event, self.group.matcher, self.node, release)


@derived
def groups(setup: Setup) -> list[Group]:
    return [group for source in all_hook_sources(setup) for group in _groups_of(source, setup.release)]


def unchecked_matchers(setup: Setup) -> list[LimitError]:
    """The first in each file."""
    spans = [group.node.table["matcher"].span for group in groups(setup) if group.is_past_limit]
    message = f"its regex matchers are past the limit of {MAX_REGEX_SIZE:,} characters, with repeats written out"
    return [LimitError(span, message) for span in {span.path: span for span in reversed(spans)}.values()]


@derived
def all_hooks(setup: Setup) -> list[Hook]:
    """With those of the plugins that the tree ships."""
    return [hook for group in groups(setup) for hook in _hooks_of(group, setup.release)]


@derived
def declared_hooks(setup: Setup) -> list[Hook]:
    """Also those in files that Codex refuses, so that their other faults show in the same run."""
    return [hook for hook in all_hooks(setup) if not hook.source.is_shipped]


def loaded_hooks(setup: Setup) -> list[Hook]:
    if not flag(setup, "hooks").is_on:
        return []
    managed_only = requirements(setup).root.value_at("allow_managed_hooks_only") is True
    loaded = {
        source.prefix
        for source in hook_sources(setup)
        if not source.is_refused and (source.is_managed or not managed_only)
    }
    hooks = (hook for hook in declared_hooks(setup) if hook.source.prefix in loaded)
    return [hook for hook in hooks if not hook.skip and not hook.group.is_skipped]


def _groups_of(source: HookSource, release: Release) -> Iterator[Group]:
    size = 0
    for event in events_of(release).values():
        for number, node in enumerate(source.events.array_at(event.name) if source.events else ()):
            group = Group(source, event, number, as_table(node, group_schema(release)))
            written = group.node.value_at("matcher")
            matcher = written if isinstance(written, str) else None
            if size > MAX_REGEX_SIZE:
                yield group._replace(is_past_limit=bool(matcher))
            else:
                size += regex_size(matcher)
                yield group


def _hooks_of(group: Group, release: Release) -> Iterator[Hook]:
    schema = handler_schema(release)
    for number, written in enumerate(group.node.array_at("hooks")):
        hook = Hook(group, number, as_table(written, schema), release.platform)
        if choice(hook.node.get("type")) in schema.variants:
            yield hook._replace(skip=_skip(hook, release))


def _skip(hook: Hook, release: Release) -> Skip | None:
    fields = hook.node.table
    kind = fields["type"]
    if kind.value in ("prompt", "agent"):
        return Skip(kind.span, f"`{kind.value}` hooks are not supported", "use a `command` hook")
    required = [hook.command] if kind.value == "command" else [fields.get("server"), fields.get("tool")]
    for node in filter(None, required):
        if node.is_blank:
            return Skip(node.entry or node.span, "this is blank", "fill it in, or delete the handler")
    if kind.value == "mcp_tool" and hook.event.name == "SessionEnd":
        return Skip(kind.span, "SessionEnd takes no `mcp_tool` hooks", "use a `command` hook")
    if hook.is_async and not release.has("hook_async") and hook.event.name != "SessionEnd":
        return Skip(
            fields["async"].place, f"Codex {release.version} has no async hooks", "delete `async`", fields["async"]
        )
    if not hook.blocks_on_failure(release):
        return None
    if not hook.event.can_block:
        return Skip(
            fields["onFailure"].span,
            f"a {hook.event.name} hook cannot block",
            "delete `onFailure`",
            fields["onFailure"],
        )
    if hook.is_async:
        return Skip(
            fields["onFailure"].span, "an async hook cannot block", "delete `async` or `onFailure`", fields["async"]
        )
    return None
