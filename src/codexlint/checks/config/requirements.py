"""Mistakes in `requirements.toml`."""

from collections.abc import Iterator

from codexlint.checks.support.findings import refusal
from codexlint.codex.config.requirements import requirements
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node


@check("invalid-requirements", "error")
def invalid_requirements(setup: Setup) -> Iterator[Finding]:
    root = requirements(setup).root
    for path in (("allowed_approval_policies",), ("allowed_approvals_reviewers",), ("rules", "prefix_rules")):
        yield from _empty_list(root.get(*path))
    for rule in root.array_at("rules", "prefix_rules"):
        yield from _managed_rule(rule)
    modes = root.get("allowed_sandbox_modes")
    if modes and modes.type == "array" and "read-only" not in modes.plain():
        yield _refused(modes.place, "the allowed modes leave out `read-only`", "add it")


def _refused(span: Span, problem: str, advice: str) -> Finding:
    return refusal("requirements", span, problem, advice)._replace(schema_dependent=True)


def _empty_list(node: Node | None) -> Iterator[Finding]:
    if node and node.value == []:
        yield _refused(node.place, "this list is empty", "fill it in, or delete it")


def _managed_rule(rule: Node) -> Iterator[Finding]:
    yield from _empty_list(rule.get("pattern"))
    for place in rule.array_at("pattern"):
        yield from _empty_list(place.get("any_of"))
        if place.type == "table" and len(place.table.keys() & {"token", "any_of"}) != 1:
            yield _refused(place.span, "this needs either `token` or `any_of`", "give one of them")
    for path, node in rule.walk():
        if node.is_blank and path[:1] in (("pattern",), ("justification",)):
            yield _refused(node.span, "this is blank", "fill it in")
