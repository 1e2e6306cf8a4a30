"""`prompt` rules whose questions the user never sees."""

from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.config.posture import posture
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.wording import counted


@check("prompt-not-asked", "note")
def prompt_not_asked(setup: Setup) -> Iterator[Finding]:
    current = posture(setup)
    prompts = [rule.call for rule in load_ruleset(setup).guards if rule.decision == "prompt"]
    if not prompts:
        return
    rules = counted(len(prompts), "`prompt` rule")
    if not current.asks("rules") and current.approval.node:
        cause, message = current.approval.node, f"approvals are off, so Codex refuses what {rules} would ask about"
        advice = "fine if that is meant; otherwise use `on-request`"
    elif current.reviewer.value == "auto_review" and current.reviewer.node:
        cause, message = current.reviewer.node, f"a model, not you, answers the questions of {rules}"
        advice = "make what must never run `forbidden`"
    else:
        return
    rule = next((call for call in prompts if setup.in_scope(call.path)), prompts[0])
    if setup.in_scope(cause.span.path):
        yield Finding(cause.span, "note", "risk", message, advice, related=related(rule, "a rule that would ask"))
    else:
        yield Finding(rule, "note", "risk", message, advice, related=related(cause, "set here"))
