"""Codex's own command line, and the settings that it comes to."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import tomli

from codexlint.codex.invocation import Arguments

_SHORT = {
    "-c": "--config",
    "-p": "--profile",
    "-s": "--sandbox",
    "-a": "--ask-for-approval",
    "-C": "--cd",
    "-m": "--model",
    "-i": "--image",
    "-o": "--output-last-message",
    "-h": "--help",
    "-V": "--version",
}
_KEYS = {"--sandbox": "sandbox_mode", "--ask-for-approval": "approval_policy"}
_NO_LIMITS = {"sandbox_mode": "danger-full-access", "approval_policy": "never"}
_REVIEWED = {"sandbox_mode": "workspace-write", "approval_policy": "on-request", "approvals_reviewer": "auto_review"}
_PRESETS = {  # later ones win
    "--search": {"web_search": "live"},
    "--full-auto": {"sandbox_mode": "workspace-write"},
    "--approve-for-me": _REVIEWED,
    "--not-so-yolo": _REVIEWED,
    "--dangerously-bypass-approvals-and-sandbox": _NO_LIMITS,
    "--yolo": _NO_LIMITS,
}
_WITH_VALUE = {
    *_KEYS,
    *("--config", "--enable", "--disable", "--profile", "--cd", "--model", "--add-dir", "--local-provider", "--image"),
    *("--output-last-message", "--output-schema", "--color", "--thread-source", "--cyber-access-program"),
    *("--base", "--commit", "--title", "--listen"),
}
_SWITCHES = {
    *_PRESETS,
    *("--trust", "--ignore-user-config", "--ignore-rules", "--dangerously-bypass-hook-trust", "--strict-config"),
    *("--oss", "--worktree", "--no-alt-screen", "--no-daemon", "--skip-git-repo-check", "--ephemeral", "--json"),
    *("--experimental-json", "--last", "--all", "--include-non-interactive", "--uncommitted", "--help", "--version"),
}
_SESSION_COMMANDS = ("exec", "e", "review", "resume", "fork", "agents", "app-server", "mcp-server")
# These start no session, so what follows them is no setting.
_OTHER_COMMANDS = (
    *("login", "logout", "mcp", "plugin", "completion", "update", "doctor", "sandbox", "debug", "apply", "a", "cloud"),
    *("queue", "archive", "unarchive", "delete", "migrate-rollouts", "migrate-nfs-db", "features", "execpolicy"),
    *("remote-control", "exec-server", "help"),
)


class _Options(NamedTuple):
    given: dict[str, list[str]]
    unknown: list[str]
    commands: list[str]

    def last(self, name: str) -> str | None:
        return self.given.get(name, [None])[-1]


def parse_arguments(words: Sequence[str]) -> Arguments:
    """`words` are those after `codex`."""
    options = _read_options(words)
    given = options.given
    flags = {key: given[name][-1] for name, key in _KEYS.items() if name in given}
    for name, preset in _PRESETS.items():
        flags |= preset if name in given else {}
    if "--oss" in given and (provider := options.last("--local-provider")):
        flags["model_provider"] = provider
    last: dict[str, Any] = {"model": given["--model"][-1]} if "--model" in given else {}
    if "--add-dir" in given:
        last["sandbox_workspace_write"] = {"writable_roots": given["--add-dir"]}
    overrides = given.get("--config", [])
    return Arguments(
        overrides=_as_toml(_overrides(options)),
        flags=_as_toml(flags),
        last_flags=_as_toml(last),
        switched_features=(*given.get("--enable", ()), *given.get("--disable", ())),
        profile=options.last("--profile"),
        cwd=options.last("--cd"),
        trusts_project="--trust" in given,
        ignores_user_config="--ignore-user-config" in given,
        ignores_rules="--ignore-rules" in given,
        bypasses_hook_trust="--dangerously-bypass-hook-trust" in given,
        is_oss="--oss" in given,
        is_strict="--strict-config" in given,
        is_interactive=options.commands[:1] in ([], ["resume"], ["fork"], ["agents"]),
        unknown=(*options.unknown, *("-c without KEY=VALUE" for text in overrides if "=" not in text.lstrip()[1:])),
    )


def _read_options(words: Sequence[str]) -> _Options:
    options, pending = _Options({}, [], []), deque(words)
    own: dict[str, list[str]] = {}
    has_positional = False
    while pending and (word := pending.popleft()) != "--":
        if word == "-" or not word.startswith("-"):
            if word in _OTHER_COMMANDS and not options.commands and not has_positional:
                options.commands.append(word)
                break
            if word in _SESSION_COMMANDS and not has_positional:
                options.commands.append(word)
                own = {}
            else:
                has_positional = True
            continue
        name, attached = _split(word)
        if name in _SWITCHES and attached is None:
            options.given[name] = []
        elif name in _WITH_VALUE and (attached is not None or pending):
            own.setdefault(name, []).append(pending.popleft() if attached is None else attached)
            # A subcommand's `--enable` or `--disable` replaces all that came before the subcommand.
            earlier = own[name][:-1] if name in ("--enable", "--disable") else options.given.get(name, [])
            options.given[name] = [*earlier, own[name][-1]]
        else:
            options.unknown.append(name)
    return options


def _split(word: str) -> tuple[str, str | None]:
    """An option's long name, and the value that is attached to it."""
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        return name, value if equals else None
    return _SHORT.get(word[:2], word[:2]), word[2:].removeprefix("=") if word[2:] else None


def _overrides(options: _Options) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in _assignments(options):
        *parents, name = key.split(".")  # quotes mean nothing in the key
        table = settings
        for parent in parents:
            if not isinstance(table.get(parent), dict):
                table[parent] = {}
            table = table[parent]
        table[name] = value
    return settings


def _assignments(options: _Options) -> Iterator[tuple[str, object]]:
    """`--disable` beats `--enable`, and both beat `-c`, in whatever order they are written."""
    for text in options.given.get("--config", []):
        key, equals, value = (part.strip() for part in text.partition("="))
        if key and equals:
            yield key, _value(value)
    for option, is_on in (("--enable", True), ("--disable", False)):
        yield from ((f"features.{name}", is_on) for name in options.given.get(option, []))


def _value(text: str) -> object:
    try:
        return tomli.loads(f"value = {text}")["value"]
    except (tomli.TOMLDecodeError, RecursionError):
        return text.strip("\"'")


def _as_toml(settings: dict[str, Any]) -> str:
    if not settings:
        return ""
    import tomli_w

    return re.sub("[\ud800-\udfff]", "\ufffd", tomli_w.dumps(settings))  # bytes that were not UTF-8
