"""What Codex refuses while it deserialises settings, beyond their shapes. It holds for agent files too."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from codexlint.codex.config.schema import Schema, known_part
from codexlint.codex.paths import is_absolute
from codexlint.codex.release import Release
from codexlint.spelling import nearest
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node

REQUIRED_FILES = ("model_instructions_file", "experimental_compact_prompt_file", "model_catalog_json")
"""Settings that stop Codex if the file that they name is missing."""

LOCAL_PROVIDERS = ("ollama", "lmstudio")
_RESERVED_PROVIDERS = ("openai", *LOCAL_PROVIDERS)
_KEEP_ONE = "keep one of the two"
TRANSPORT_KEYS = {
    "command": ("args", "env", "env_vars", "cwd"),
    "url": (
        *("auth", "bearer_token_env_var", "http_headers", "env_http_headers", "oauth", "oauth_resource"),
        *("http_headers_helper", "http_headers_helper_env_vars"),
    ),
}
_LONGEST_DURATION = 2.0**64  # seconds
_BEDROCK_KEYS = ("aws", "wire_api")
_BEDROCK_ENDPOINT_KEYS = ("base_url", "auth", "http_headers")
_RIVALS_OF_AUTH = ("env_key", "experimental_bearer_token", "requires_openai_auth", "aws")
_EFFORT_KEYS = ("model_reasoning_effort", "plan_mode_reasoning_effort", "default_subagent_reasoning_effort")
_GHOST_SNAPSHOT_SPELLINGS = (
    ("ignore_large_untracked_files", "ignore_untracked_files_over_bytes"),
    ("ignore_large_untracked_dirs", "large_untracked_dir_warning_threshold"),
)
_MOST_COMPARED_NAMES = 200

Topic = Literal["mcp", "provider", "value"]


class Violation(NamedTuple):
    topic: Topic
    span: Span
    problem: str
    help: str
    other: Span | None = None  # the setting that it clashes with
    is_absence: bool = False  # a key is missing, which a file with syntax errors cannot prove


def violations(settings: Node, release: Release) -> Iterator[Violation]:
    """A key that the release does not know is ignored, and so breaks no rule."""
    known = release.table.root.keys
    servers = dict(_entries(settings, "mcp_servers", release))
    for name, server in servers.items():
        has_transport = server.table.keys() & TRANSPORT_KEYS.keys()
        yield from _transport(server) if has_transport else [_without_transport(name, servers)]
        yield from _server_values(server)
        yield from _oauth(server)
    yield from provider_violations(settings, release)
    yield from _empty_efforts(settings, release)
    yield from _odd_spellings(settings)
    if "filters" in known["shell_environment_policy"].keys:
        yield from _environment_filters(settings.table_at("shell_environment_policy"))
    if keymap := settings.get("tui", "keymap"):
        yield from _key_bindings(known_part(keymap, known["tui"].keys["keymap"]), release)


def provider_violations(settings: Node, release: Release) -> Iterator[Violation]:
    for name, provider in _entries(settings, "model_providers", release):
        yield from _provider(name, provider, release)
        yield from _provider_auth(provider)


def built_in_providers(release: Release) -> tuple[str, ...]:
    runtime = ("amazon-bedrock-runtime",) if release.has("bedrock_runtime_provider") else ()
    return (*_RESERVED_PROVIDERS, "amazon-bedrock", *runtime)


def clash(topic: Topic, table: dict[str, Node], name: str, rival: str) -> Iterator[Violation]:
    if name in table and rival in table and table[name].value is not False:
        problem = f"`{name}` cannot be combined with `{rival}`"
        yield Violation(topic, table[name].place, problem, _KEEP_ONE, other=table[rival].place)


def needs(topic: Topic, table: Node, name: str, companion: str) -> Iterator[Violation]:
    if (node := table.get(name)) and node.value and table.value_at(companion) in (None, ""):
        yield Violation(topic, node.place, f"`{name}` needs `{companion}`", "add that, or delete this", is_absence=True)


def blank(topic: Topic, table: Node, *path: str) -> Iterator[Violation]:
    if (node := table.get(*path)) and node.is_blank:
        yield Violation(topic, node.span, f"`{'.'.join(path)}` is blank", "fill it in, or delete it")


def _entries(settings: Node, key: str, release: Release) -> Iterator[tuple[str, Node]]:
    schema = release.table.root.keys[key].values or Schema()
    return (
        (name, known_part(entry, schema)) for name, entry in settings.table_at(key).items() if entry.type == "table"
    )


def _without_transport(name: str, servers: dict[str, Node]) -> Violation:
    problem = "this MCP server has neither `command` nor `url`, which even a disabled one needs"
    violation = Violation("mcp", servers[name].place, problem, "add one of them, or delete the table", is_absence=True)
    compared = servers.items() if len(servers) <= _MOST_COMPARED_NAMES else ()
    twin = nearest(name, [other for other, server in compared if server.table.keys() & TRANSPORT_KEYS.keys()])
    if twin is None:
        return violation
    return violation._replace(help=f"did you mean the server `{twin.word}`?", other=servers[twin.word].place)


def _transport(server: Node) -> Iterator[Violation]:
    keys = server.table
    if "command" in keys and "url" in keys:
        yield from clash("mcp", keys, "url", "command")
        return
    own, other = ("command", "url") if "command" in keys else ("url", "command")
    for name in TRANSPORT_KEYS[other]:
        if name in keys:
            problem = f"an MCP server with `{own}` cannot have `{name}`"
            advice = f"delete it; it is for servers with `{other}`"
            yield Violation("mcp", keys[name].place, problem, advice, other=keys[own].place)


def _server_values(server: Node) -> Iterator[Violation]:
    if token := server.get("bearer_token"):
        advice = "put the token in a variable, and name that in `bearer_token_env_var`"
        yield Violation("mcp", token.place, "`bearer_token` is not supported", advice)
    for name in ("startup_timeout_sec", "tool_timeout_sec"):
        timeout = server.get(name)
        if timeout and timeout.type in ("integer", "float") and not 0 <= timeout.value < _LONGEST_DURATION:
            yield Violation("mcp", timeout.span, f"`{name}` is not a length of time", "give a number of seconds")
    for variable in server.array_at("env_vars"):
        if (source := variable.get("source")) and source.string not in (None, "local", "remote"):
            yield Violation("mcp", source.span, "this is not a source of variables", "use `local` or `remote`")
    yield from blank("mcp", server, "http_headers_helper")
    if server.get("url"):
        yield from needs("mcp", server, "http_headers_helper_env_vars", "http_headers_helper")
    if server.value_at("environment_id") not in (None, "local"):
        yield from clash("mcp", server.table, "http_headers_helper", "environment_id")


def _oauth(server: Node) -> Iterator[Violation]:
    oauth = server.get("oauth")
    if oauth is None:
        return
    yield from blank("mcp", oauth, "client_secret")
    yield from needs("mcp", oauth, "client_secret", "client_id")
    for name in ("authorization_server_issuer", "token_endpoint_auth_method"):
        if (node := oauth.get(name)) and server.value_at("auth") != "ema_auth":
            problem = f'`{name}` needs `auth = "ema_auth"`'
            yield Violation("mcp", node.place, problem, "add that, or delete this", is_absence=True)


def _provider(name: str, provider: Node, release: Release) -> Iterator[Violation]:
    if name in _RESERVED_PROVIDERS:
        advice = "to change only the address, set `openai_base_url`" if name == "openai" else f"call it `{name}-custom`"
        yield Violation("provider", provider.place, f"the built-in provider `{name}` cannot be redefined", advice)
        return
    if name in built_in_providers(release):
        yield from _bedrock(name, provider, release)
        return
    label = provider.get("name")
    if label is None or label.is_blank:
        problem = "a provider needs a `name`, even if it is not in use"
        yield Violation("provider", (label or provider).place, problem, 'add `name = "..."`', is_absence=not label)
    if aws := provider.get("aws"):
        yield Violation("provider", aws.place, "`aws` is only for `amazon-bedrock`", "delete it")
    if (usage := provider.get("usage_url")) and usage.string is not None and ":" not in usage.string:
        yield Violation("provider", usage.span, "`usage_url` is not an address", "start it with `https://`")


def _bedrock(name: str, provider: Node, release: Release) -> Iterator[Violation]:
    changeable = _BEDROCK_KEYS + (_BEDROCK_ENDPOINT_KEYS if release.has("bedrock_endpoint_settings") else ())
    for key, node in provider.table.items():
        is_default = node.value is False or (key == "name" and node.value == "")
        if key not in changeable and not is_default:
            yield Violation("provider", node.place, f"`{key}` cannot be changed for `{name}`", "delete it")
    yield from clash("provider", provider.table_at("aws"), "credential_export", "profile")
    yield from blank("provider", provider, "aws", "credential_export", "command")
    exporter = provider.get("aws", "credential_export", "command")
    if exporter and exporter.string and "/" in exporter.string and not is_absolute(exporter.string):
        yield Violation("provider", exporter.span, "this path is relative", "give an absolute path, or a bare name")
    if (refresher := provider.get("aws", "auth_refresh", "command")) and refresher.string not in (None, "aws"):
        yield Violation("provider", refresher.span, "only `aws` may refresh the sign-in", 'write `"aws"`')


def _provider_auth(provider: Node) -> Iterator[Violation]:
    for rival in _RIVALS_OF_AUTH:
        yield from clash("provider", provider.table, rival, "auth")
    yield from blank("provider", provider, "auth", "command")


def _empty_efforts(settings: Node, release: Release) -> Iterator[Violation]:
    root = release.table.root
    tables = [(settings, root), (settings.get("agents"), root.keys["agents"])]
    tables += [
        (profile, root.keys["profiles"].values or Schema()) for profile in settings.table_at("profiles").values()
    ]
    for table, schema in tables:
        for name in _EFFORT_KEYS:
            if table and name in schema.keys and (effort := table.get(name)) and effort.value == "":
                yield Violation("value", effort.span, f"`{name}` is empty", "name an effort, or delete the line")


def _odd_spellings(settings: Node) -> Iterator[Violation]:
    for name, alias in _GHOST_SNAPSHOT_SPELLINGS:
        yield from clash("value", settings.table_at("ghost_snapshot"), alias, name)
    if (workspace := settings.get("forced_chatgpt_workspace_id")) and "," in (workspace.string or ""):
        yield Violation("value", workspace.span, "this holds several ids in one string", "write them as a list")


def _environment_filters(policy: dict[str, Node]) -> Iterator[Violation]:
    if "filters" not in policy:
        return
    yield from clash("value", policy, "exclude", "filters")
    yield from clash("value", policy, "include_only", "filters")
    seen: dict[str, Node] = {}
    for pattern, node in policy["filters"].table.items():
        if (first := seen.setdefault(pattern.lower(), node)) is not node:
            yield Violation("value", node.place, "this filter repeats another but for case", _KEEP_ONE, first.place)


def _key_bindings(keymap: Node, release: Release) -> Iterator[Violation]:
    from codexlint.codex.config.key_bindings import is_binding, too_new

    for path, binding in keymap.walk():
        if len(path) < 2 or binding.string is None:
            continue
        if not is_binding(binding.string):
            advice = "join modifiers and a key with `-`, as in `ctrl-shift-a`"
            yield Violation("value", binding.span, "this is not a key binding", advice)
        elif novelty := too_new(binding.string, release):
            problem = f"a key binding cannot have {novelty} in this release"
            yield Violation("value", binding.span, problem, "choose another, or upgrade Codex")
