"""Mistakes in `requirements.toml`, beyond its keys and types."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import refusal
from codexlint.checks.support.violations import refusal_for
from codexlint.codex.config.constraints import clash, provider_violations
from codexlint.codex.config.posture import BUILT_IN_PROFILES, all_profiles
from codexlint.codex.config.requirements import ALIASES, limit, managed_profiles, requirements, requirements_file
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node
from codexlint.wording import code

_NEVER_EMPTY = (
    *(("allowed_approval_policies",), ("allowed_approvals_reviewers",), ("allowed_login_methods",)),
    *(("allowed_model_providers",), ("rules", "prefix_rules"), ("windows", "allowed_sandbox_implementations")),
)
_OLD_NETWORK_LISTS = {"allowed_domains": "domains", "denied_domains": "domains", "allow_unix_sockets": "unix_sockets"}
_PROFILE_KEYS = ("description", "extends", "filesystem", "network", "workspace_roots")


@check("invalid-requirements", "error")
def invalid_requirements(setup: Setup) -> Iterator[Finding]:
    root = requirements(setup).root
    if not root.table:
        return
    for path in _NEVER_EMPTY:
        yield from _empty_list(root.get(*path))
    for rule in root.array_at("rules", "prefix_rules"):
        yield from _managed_rule(rule)
    modes = limit(setup, "sandbox_mode")
    is_misspelt = modes and any(found.node in modes.array for found in requirements_file(setup).mismatches)
    if modes and modes.type == "array" and "read-only" not in modes.plain() and not is_misspelt:
        yield _refused(modes.place, "the allowed modes leave out `read-only`", "add it")
    yield from _clashes(root, setup)
    yield from _profile_names(root, setup)
    if not requirements_file(setup).document.errors:
        yield from _allowed_profiles(root, setup)
    for holder in (root, *root.table_at("plugins").values()):
        for identity in filter(None, (server.get("identity") for server in holder.table_at("mcp_servers").values())):
            yield from _identity(identity)


def _refused(span: Span, problem: str, advice: str) -> Finding:
    return refusal("requirements", span, problem, advice)._replace(schema_dependent=True)


def _empty_list(node: Node | None) -> Iterator[Finding]:
    if node and node.value == []:
        yield _refused(node.place, "this list is empty", "fill it in, or delete it")


def _managed_rule(rule: Node) -> Iterator[Finding]:
    decision = rule.get("decision")
    if rule.type == "table" and (decision is None or decision.value == "allow"):
        place = decision.span if decision else rule.place
        yield _refused(
            place, "a rule in the requirements must restrict", 'set `decision` to `"prompt"` or `"forbidden"`'
        )
    yield from _empty_list(rule.get("pattern"))
    for token in rule.array_at("pattern"):
        yield from _empty_list(token.get("any_of"))
        if token.type == "table" and len(token.table.keys() & {"token", "any_of"}) != 1:
            yield _refused(token.span, "this needs either `token` or `any_of`", "give one of them")
    for path, node in rule.walk():
        if node.is_blank and path[:1] in (("pattern",), ("justification",)):
            yield _refused(node.span, "this is blank", "fill it in")


def _clashes(root: Node, setup: Setup) -> Iterator[Finding]:
    file, network = requirements_file(setup), root.table_at("experimental_network")
    violations = [
        *(
            found
            for pair in ALIASES.items()
            if pair[0] in file.schema.keys
            for found in clash("value", file.root.table, *pair)
        ),
        *(found for pair in _OLD_NETWORK_LISTS.items() for found in clash("value", network, *pair)),
        *provider_violations(root, setup.release),
    ]
    return (refusal_for(violation, "requirements", setup) for violation in violations)


def _profile_names(root: Node, setup: Setup) -> Iterator[Finding]:
    for name, profile in managed_profiles(setup).items():
        if setup.config.get("permissions", name):
            yield _refused(profile.place, f"the config also defines the profile {code(name)}", "rename one of them")
    for key in _PROFILE_KEYS:
        if node := root.get("permissions", "filesystem", key):
            yield _refused(
                node.place, "`permissions.filesystem` is for `deny_read`, not a profile", "rename the profile"
            )


def _allowed_profiles(root: Node, setup: Setup) -> Iterator[Finding]:
    allowed, default = root.get("allowed_permission_profiles"), root.get("default_permissions")
    if allowed is None or allowed.type != "table":
        if default and allowed is None:
            advice = "list it under `[allowed_permission_profiles]`"
            yield _refused(default.place, "`default_permissions` needs `allowed_permission_profiles`", advice)
        return
    for name, node in allowed.table.items():
        if name not in BUILT_IN_PROFILES and not all_profiles(setup).get("permissions", name) and setup.is_intact:
            yield _refused(node.place, f"there is no permission profile {code(name)}", "define it, or delete this line")
    if default and default.string is not None and not allowed.value_at(default.string):
        yield _refused(default.span, "the default profile is not among the allowed ones", "allow it")
    elif default is None and not (allowed.value_at(":read-only") and allowed.value_at(":workspace")):
        advice = "set `default_permissions` above the first header, or allow both `:read-only` and `:workspace`"
        yield _refused(allowed.place, "these profiles have no default", advice)


def _identity(identity: Node) -> Iterator[Finding]:
    from codexlint.syntax.regex import RegexError, RegexLimitError, compile_regex

    if identity.type == "table" and not identity.table.keys() & {"command", "url"}:
        yield _refused(identity.place, "this identity has neither `command` nor `url`", "add one of them")
    for path, node in identity.walk():
        if path[-1:] != ("expression",) or node.string is None:
            continue
        try:
            compile_regex(f"(?:{node.string})")
        except RegexLimitError:
            continue
        except RegexError:
            yield _refused(node.span, "this is not a valid regular expression", "correct it")
        else:
            if re.search(r"(?<!\\)\\[pP]", node.string):
                yield _refused(node.span, "Unicode classes are not supported here", "list the characters")
