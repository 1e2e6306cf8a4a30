"""Model providers that Codex refuses, or cannot reach as they are set up."""

import re
from collections.abc import Iterator

from codexlint.checks.support.editing import replacement
from codexlint.checks.support.findings import refusal, related, unless_home_supplies
from codexlint.checks.support.violations import violation_findings
from codexlint.codex.config.constraints import built_in_providers
from codexlint.codex.config.layers import PROFILE_SUFFIX
from codexlint.codex.config.providers import active_provider, defined_providers, provider_choice
from codexlint.codex.config.requirements import requirements
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.tree import Node
from codexlint.wording import code, one_of, written

_KEY_SOURCES = (
    *("env_key", "requires_openai_auth", "auth", "experimental_bearer_token", "http_headers", "env_http_headers"),
    *("credential_file", "gateway_oauth", "aws"),
)
_URL = r"(?i)\s*https?://(?P<user>[^/@]*@)?(?P<host>\[[^\]]*\]|[^/:?#]*)(:\d*)?(?P<path>[^?#]*)"
_OTHERS_MODELS = r"(?i)[\w.-]+/|claude|deepseek|gem[im]|glm|grok|kimi|llama|minimax|\w+stral|qwen"
_LOCAL_HOST = r"(?i)[^.]*|[\d.]+|.*\.(localhost|local|lan|internal|home\.arpa|ts\.net)"


@check("invalid-provider", "error", has_fix=True)
def invalid_provider(setup: Setup) -> Iterator[Finding]:
    yield from violation_findings(setup)["provider"]
    # A gateway in the requirements brings providers of its own.
    if setup.is_intact and not requirements(setup).root.get("gateway"):
        yield from (finding._replace(schema_dependent=True) for finding in _choice(setup))
    provider = active_provider(setup)
    url = provider.get("base_url") if provider else None
    if provider and url and url.string is not None and "$" not in url.string:
        yield from _address(url, provider)
    if provider_choice(setup) is None or setup.config.value_at("model_provider") == "openai":
        yield from _built_in(setup)


def _choice(setup: Setup) -> Iterator[Finding]:
    chosen, defined = provider_choice(setup), defined_providers(setup)
    if chosen and chosen.value not in defined:
        guess = nearest(chosen.value, defined)
        advice = (
            f"did you mean {code(guess.word)}?"
            if guess
            else "add a `[model_providers.NAME]` table with a `name` and a `base_url`"
        )
        finding = refusal("config", chosen.span, f"there is no provider {written(chosen.span)}", advice)
        shown = unless_home_supplies(finding, setup)
        yield shown._replace(fix=replacement(chosen, guess.word, setup)) if guess and shown is finding else shown
        return
    required = requirements(setup).root
    limit = required.get("allowed_model_providers")
    allowed = {node.string: node for node in limit.array if node.string is not None} if limit else {}
    if not allowed:
        return
    if chosen and chosen.value not in allowed:
        finding = refusal(
            "config", chosen.span, "the requirements do not allow this provider", f"use {one_of(allowed)}"
        )
        yield finding._replace(related=related(limit, "the limit"))
        return
    name = chosen.value if chosen else next(iter(allowed))
    if name != "openai" and not required.get("model_providers", name):
        advice = "define it under `[model_providers]` in this file"
        yield refusal(
            "requirements", allowed[name].span, "the provider in use is allowed, but not defined here", advice
        )


def _built_in(setup: Setup) -> Iterator[Finding]:
    url, model = setup.config.get("openai_base_url"), setup.config.get("model")
    if url:
        yield from _address(url, None) if url.string and "$" not in url.string else ()
        return
    own = [name for name in setup.config.table_at("model_providers") if name not in built_in_providers(setup.release)]
    is_unchosen = own and setup.is_intact and setup.invocation.codex_home and provider_choice(setup) is None
    if (
        is_unchosen
        and not _may_be_chosen_at_start(setup)
        and model
        and model.string
        and re.match(_OTHERS_MODELS, model.string)
    ):
        message = f"no `model_provider` is set, so Codex asks OpenAI for this model, and not {one_of(own)}"
        yield Finding(model.span, "warning", "advice", message, "set `model_provider`, above the first table")


def _may_be_chosen_at_start(setup: Setup) -> bool:
    """By `--oss` or by a profile."""
    names = (entry.name for entry in setup.disk.entries(setup.invocation.codex_home or ""))
    is_chosen = setup.config.get("oss_provider") or setup.layer("overrides") or setup.invocation.arguments.is_oss
    return bool(is_chosen) or any(name.endswith(PROFILE_SUFFIX) for name in names)


def _address(url: Node, provider: Node | None) -> Iterator[Finding]:
    parts = re.match(_URL, url.value)
    if parts is None:
        message = "this is not an HTTP address, so every request to the model fails"
        yield Finding(url.span, "warning", "dropped", message, "start it with `https://`")
        return
    path = parts["path"].rstrip("/")
    if endpoint := re.search(r"/(responses|chat/completions)$", path):
        message = "Codex adds `/responses` to this address, which already names an endpoint"
        yield Finding(url.span, "warning", "advice", message, f"delete `{endpoint[0]}`")
    elif not path and parts["host"].lower().endswith(".openai.azure.com"):
        message = "Codex posts to `/responses` below this address, and Azure's API is below `/openai`"
        yield Finding(url.span, "warning", "advice", message, "end it with `/openai/v1`")
    elif not path:
        message = "Codex posts to `/responses` below this address, and adds no `/v1`"
        yield Finding(url.span, "note", "advice", message, "end it with `/v1` if the provider's API is there")
    if provider is None:
        return
    in_query = any("key" in name.lower() for name in provider.table_at("query_params"))
    has_key = parts["user"] or in_query or any(map(provider.value_at, _KEY_SOURCES))
    if not has_key and not re.fullmatch(_LOCAL_HOST, parts["host"]):
        message = "this provider names no source of a key, so Codex may send none"
        advice = "name the key's variable in `env_key`, or set `requires_openai_auth = true`"
        yield Finding(provider.place, "note", "advice", message, advice)
