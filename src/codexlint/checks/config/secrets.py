"""Secrets written into configuration."""

import re
from collections.abc import Iterator

from codexlint.analysis.checked_plugins import checked_plugins
from codexlint.checks.support.files import checked_files
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.rules.rule import RulesFile
from codexlint.codex.rules.ruleset import own_files
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.redaction.patterns import Secret, find_secrets, find_tokens, is_stand_in
from codexlint.registry import check
from codexlint.syntax.source import Source, Span

_SHORTEST_GUESS = 8
_USE_A_VARIABLE = "put it in a variable, and name that in `env_vars`, `bearer_token_env_var` or `env_key`"


@check("plaintext-secret", "warning", security=7.5)
def plaintext_secret(setup: Setup) -> Iterator[Finding]:
    for file in checked_files(setup):
        yield from _in_settings(file, setup)
    for rules in own_files(setup):
        yield from _in_rules(rules, setup)
    yield from _in_plugin_servers(setup)


def _in_plugin_servers(setup: Setup) -> Iterator[Finding]:
    """An installed plugin's secrets are its author's to replace."""
    for plugin in (plugin for plugin in checked_plugins(setup) if not plugin.is_installed):
        from codexlint.codex.plugins.servers import server_file

        file = server_file(plugin, setup)
        for span in _secrets_in(file.document.source, certain_only=False) if file else ():
            yield _exposed(span, _USE_A_VARIABLE, setup)


def _in_settings(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    # An agent file is mostly prose, where only a vendor's format is evidence.
    secrets = list(_secrets_in(file.document.source, certain_only=file.role == "agent"))
    if secrets:
        variable_names = {node.span.start + 1 for path, node in file.root.walk() if "env_http_headers" in path[-2:-1]}
        yield from (_exposed(span, _USE_A_VARIABLE, setup) for span in secrets if span.start not in variable_names)


def _in_rules(file: RulesFile, setup: Setup) -> Iterator[Finding]:
    secrets = list(_secrets_in(file.source, certain_only=False))
    if not secrets:
        return
    allows = (rule for rule in file.rules if rule.decision == "allow")
    sent_lines = {span.line for rule in allows for spans in rule.token_spans for span in spans}
    for span in secrets:
        finding = _exposed(span, "delete the rule, and replace the secret", setup)
        if span.line in sent_lines:
            message = "this looks like a secret, and Codex sends every allow pattern to the model"
            finding = finding._replace(severity="error", message=message)
        yield finding


def _exposed(span: Span, advice: str, setup: Setup) -> Finding:
    if setup.in_project(span.path) or setup.invocation.is_copy:
        return Finding(span, "error", "risk", "this looks like a secret, in a file that is shared", advice)
    return Finding(span, "warning", "risk", "this looks like a secret, which even sandboxed commands can read", advice)


def _secrets_in(source: Source, *, certain_only: bool) -> Iterator[Span]:
    end_of_last = 0
    found = [Secret(*token, True) for token in find_tokens(source.text)] if certain_only else find_secrets(source.text)
    for secret in sorted(found):
        if secret.start >= end_of_last and _looks_real(secret, source.text):
            end_of_last = secret.end
            yield source.span(secret.start, secret.end)


def _looks_real(secret: Secret, text: str) -> bool:
    """Masking errs on the side of hiding. A finding must err on the side of silence."""
    value = text[secret.start : secret.end]
    if is_stand_in(value) or len(set(value)) < 5:
        return False
    value = re.sub(r"(?i)^(bearer|basic|token) ", "", value)
    is_name_or_path = re.fullmatch(
        r"[A-Z]+(_[A-Z0-9]+)+|(?:[~.]*/|\w+://).*|.+\.(?:pem|key|json|txt)", value
    ) or re.search(r"\s|\$", value)
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return secret.certain or bool(len(value) >= _SHORTEST_GUESS and is_mixed and not is_name_or_path)
