"""Which hooks the user has trusted, as Codex's `hooks/list` tells it."""

import re
from typing import Literal, NamedTuple

from codexlint.codex.hooks.declared import Hook, loaded_hooks
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.plugins.content import LinkInPluginError, content_hash, first_seen_content
from codexlint.codex.release import Release
from codexlint.codex.setup import Setup, derived
from codexlint.syntax.source import trim
from codexlint.syntax.tree import Node

Trust = Literal["managed", "trusted", "modified", "untrusted"]


class ListedHook(NamedTuple):
    hook: Hook
    key: str
    release: Release
    content_hash: str | None  # a plugin's folder, in releases that hash it
    trust: Trust
    enabled: bool
    saved_hash: Node | None
    is_trust_bypassed: bool = False  # by `--dangerously-bypass-hook-trust`

    @property
    def declaration_hash(self) -> str:
        return self.hook.hash(self.release)

    @property
    def hash(self) -> str:
        return f"{self.declaration_hash}/{self.content_hash}" if self.content_hash else self.declaration_hash

    @property
    def is_trusted(self) -> bool:
        return self.trust in ("managed", "trusted")

    @property
    def runs(self) -> bool:
        return self.enabled and (self.is_trusted or self.is_trust_bypassed)


def key_prefix(key: str) -> str:
    """The part of a trust key that names the file."""
    return key.rsplit(":", 3)[0]


@derived
def saved_states(setup: Setup) -> dict[str, Node]:
    """`[hooks.state]`, which counts only from the user's own config and profile."""
    states: dict[str, Node] = {}
    for layer in setup.layers:
        if layer.kind in ("home", "profile"):
            own = {trim(key): state for key, state in layer.settings.table_at("hooks", "state").items()}
            for key, state in own.items():
                states[key] = state.with_members(states[key].table | state.table) if key in states else state
    return states


@derived
def plugin_contents(setup: Setup) -> dict[str, str | LinkInPluginError | None]:
    """The content hash of each plugin that has hooks, by its folder."""
    contents: dict[str, str | LinkInPluginError | None] = {}
    if setup.release.has("plugin_content_hash"):
        for folder in {source.plugin.folder for source in hook_sources(setup) if source.plugin}:
            try:
                contents[folder] = content_hash(folder, setup.disk, setup.release.platform)
            except LinkInPluginError as error:
                contents[folder] = error
    return contents


@derived
def listed_hooks(setup: Setup) -> list[ListedHook]:
    listed, is_bypassed = [], setup.invocation.arguments.bypasses_hook_trust
    for hook in loaded_hooks(setup):
        content = plugin_contents(setup).get(hook.source.plugin.folder) if hook.source.plugin else None
        if not isinstance(content, LinkInPluginError):
            listed.append(_listed(hook, content, setup)._replace(is_trust_bypassed=is_bypassed))
    return listed


def shell_guards(setup: Setup) -> list[ListedHook]:
    """The hooks that are declared to see every shell command before it runs."""
    return [
        listed
        for listed in listed_hooks(setup)
        if listed.hook.event.name == "PreToolUse" and listed.hook.group.selects("Bash")
    ]


def is_trust_known(hook: Hook, setup: Setup) -> bool:
    """Whether we read the trust state that Codex would consult for this hook."""
    if hook.source.is_managed:
        return True
    if setup.invocation.is_copy:
        return _original_home(setup) is not None
    return setup.is_live and (hook.source.layer is None or hook.source.layer.is_trusted)


@derived
def _original_home(setup: Setup) -> str | None:
    """Where a copied home lives on its own machine, if its trust keys leave no doubt."""
    pattern = r"(?:/Users/[^/]+|/home/[^/]+|/root|[A-Za-z]:\\Users\\[^\\]+)[\\/]\.codex(?=[\\/][^\\/]+:)"
    homes = {found[0] for key in saved_states(setup) if (found := re.match(pattern, key))}
    return homes.pop() if len(homes) == 1 else None


def _listed(hook: Hook, content: str | None, setup: Setup) -> ListedHook:
    key, release = _key(hook, setup), setup.release
    if hook.source.is_managed:
        return ListedHook(hook, key, release, content, "managed", True, None)
    state = saved_states(setup).get(key)
    if state is None:
        return ListedHook(hook, key, release, content, "untrusted", True, None)
    saved, enabled = state.get("trusted_hash"), state.value_at("enabled") is not False
    trust: Trust = "modified"
    if saved is None:
        trust = "untrusted"
    elif saved.value == hook.hash(release) and _is_content_trusted(hook, content, state, setup):
        trust = "trusted"
    return ListedHook(hook, key, release, content, trust, enabled, saved)


def _key(hook: Hook, setup: Setup) -> str:
    home = setup.invocation.codex_home
    if home and setup.invocation.is_copy and (original := _original_home(setup)) and hook.key.startswith(home):
        return original + ("\\" if "\\" in original else "/") + hook.key[len(home) + 1 :]
    return hook.key


def _is_content_trusted(hook: Hook, content: str | None, state: Node, setup: Setup) -> bool:
    if content is None or hook.source.plugin is None:
        return True
    if saved := state.get("trusted_content_hash"):
        return bool(saved.value == content)
    return first_seen_content(hook.source.plugin, state.table["trusted_hash"].span.path, setup.disk) in ("", content)
