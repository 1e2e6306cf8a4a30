"""Handlers that Codex skips, or loads without some of what they say."""

from collections.abc import Iterator

from codexlint.checks.support.findings import refusal, related, severity_of_loss
from codexlint.codex.hooks import digest
from codexlint.codex.hooks.declared import Group, Hook, all_hooks, declared_hooks, groups
from codexlint.codex.hooks.matchers import selects
from codexlint.codex.hooks.schemas import has_field
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.hooks.trust import plugin_contents
from codexlint.codex.plugins.content import LinkInPluginError
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import at_node
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code, short_path

_MILLISECONDS_FROM = 5000  # as seconds this is over an hour, and it is the usual size of a timeout in milliseconds


@check("hook-skipped", "error", security=7.0, has_fix=True)
def hook_skipped(setup: Setup) -> Iterator[Finding]:
    for hook in all_hooks(setup):
        if skip := hook.skip:
            message, severity = f"{skip.problem}, so Codex skips this hook", severity_of_loss(hook.event)
            fix = at_node.remove(skip.field) if skip.field else None
            yield Finding(skip.span, severity, "dropped", message, skip.help, fix=fix)
        else:
            yield from _oversized_numbers(hook, setup)
    yield from _plugins_with_links(setup)


@check("hook-field-ignored", "warning", has_fix=True)
def hook_field_ignored(setup: Setup) -> Iterator[Finding]:
    yield from filter(None, map(_ignored_matcher, groups(setup)))
    for hook in all_hooks(setup):
        if not hook.skip:
            yield from filter(None, (_timeout(hook), _async(hook), _context_limit(hook, setup)))


@check("hooks-in-two-files", "note")
def hooks_in_two_files(setup: Setup) -> Iterator[Finding]:
    first_hooks: dict[str, dict[str, Hook]] = {}  # by folder, then by file
    for hook in declared_hooks(setup):
        if (layer := hook.source.layer) and layer.owns_folder:
            first_hooks.setdefault(layer.folder, {}).setdefault(hook.source.prefix, hook)
    for in_json, *in_toml in (by_file.values() for by_file in first_hooks.values()):
        for hook in in_toml:
            message = "this layer has hooks in hooks.json too: both load, and Codex warns at every start"
            others = related(in_json.place, "the others")
            yield Finding(hook.place, "note", "advice", message, "keep them in one file", related=others)


def _oversized_numbers(hook: Hook, setup: Setup) -> Iterator[Finding]:
    sizes = {
        "timeout": digest.timeout(hook.event, hook.node),
        "additionalContextLimit": digest.context_limit(hook.event, hook.node, setup.release),
    }
    for name, size in sizes.items():
        if size and 2**63 <= size < 2**64:
            yield refusal("config", hook.node.table[name].span, f"a `{name}` this large causes a panic", "lower it")


def _plugins_with_links(setup: Setup) -> Iterator[Finding]:
    plugins = {source.plugin.folder: source.plugin for source in hook_sources(setup) if source.plugin}
    for folder, content in plugin_contents(setup).items():
        if isinstance(content, LinkInPluginError):
            message = f"this plugin holds the link {code(short_path(str(content), setup))}, so Codex skips its hooks"
            yield Finding(plugins[folder].entry.place, "warning", "dropped", message, "replace the link with a copy")


def _ignored_matcher(group: Group) -> Finding | None:
    """A matcher that would select everything anyway has lost nothing."""
    matcher = group.node.get("matcher")
    if group.event.subject or group.is_past_limit or matcher is None or not matcher.string:
        return None
    if all(selects(matcher.string, text) for text in ("a", "Z 9")):
        return None
    message = f"{group.event.name} has no matchers, so this group's hooks always run"
    if group.event.name.lower() == matcher.string.lower():
        return _needless(matcher, message)
    fix = at_node.remove(matcher, still_holds="the hooks still always run")
    return Finding(matcher.span, "warning", "ignored", message, "test the input in the script instead", fix=fix)


def _timeout(hook: Hook) -> Finding | None:
    timeout = hook.node.get("timeout")
    if timeout is None or timeout.type != "integer":
        return None
    if hook.event.is_brief and timeout.value > digest.BRIEF_TIMEOUT:
        message = f"Codex gives {hook.event.name} hooks {digest.BRIEF_TIMEOUT} seconds at most"
        return Finding(
            timeout.span,
            "warning",
            "ignored",
            message,
            "have the script start its long work and exit",
            fix=at_node.replace(timeout, digest.BRIEF_TIMEOUT),
            cause=message,
        )
    if timeout.value == 0 and not hook.event.is_brief:
        message = "a `timeout` of 0 means one second, not no limit"
        return Finding(timeout.span, "note", "advice", message, "give the seconds that the hook may take")
    if _MILLISECONDS_FROM <= timeout.value < 2**32 and timeout.value % 1000 == 0:
        message = f"`timeout` is in seconds, so a hook that hangs holds Codex for {timeout.value // 60:,} minutes"
        seconds, cause = timeout.value // 1000, "`timeout` is in seconds, and these look like milliseconds"
        fix = at_node.replace(timeout, seconds)
        return Finding(timeout.span, "note", "advice", message, f"did you mean {seconds}?", fix=fix, cause=cause)
    return None


def _needless(field: Node, message: str) -> Finding:
    return Finding(field.place, "note", "ignored", message, "delete it", fix=at_node.remove(field, evident=True))


def _async(hook: Hook) -> Finding | None:
    if not hook.is_async or hook.event.name != "SessionEnd":
        return None
    message = "Codex waits for SessionEnd hooks, async or not"
    return _needless(hook.node.table["async"], message)


def _context_limit(hook: Hook, setup: Setup) -> Finding | None:
    limit = hook.node.get("additionalContextLimit")
    if limit is None or limit.type != "integer" or not has_field(hook.node, "additionalContextLimit", setup.release):
        return None
    if not hook.event.takes_context:
        return _needless(limit, f"{hook.event.name} hooks cannot add context")
    if digest.context_limit(hook.event, hook.node, setup.release) == limit.value:
        return None
    message = f"Codex uses {digest.MAX_MCP_CONTEXT} in place of this limit"
    return Finding(limit.span, "note", "ignored", message, f"give 1 to {digest.MAX_MCP_CONTEXT}")
