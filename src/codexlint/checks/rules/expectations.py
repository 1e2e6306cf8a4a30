"""The decisions that `codexlint.toml` expects of the rules."""

from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.rules.outcome import match_call, strictest
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.rules.scripts import session_shell
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.settings import EXPECTATIONS, all_settings
from codexlint.wording import code


@check("unmet-expectation", "error", security=6.0)
def unmet_expectation(setup: Setup) -> Iterator[Finding]:
    expected = [item for settings in all_settings(setup) for item in settings.document.root.table_at("expect").items()]
    if not expected:
        return
    policy = load_ruleset(setup).in_force()
    for script, wanted in expected:
        verdicts, obstacle = match_call([*session_shell(setup), script], policy, setup.release)
        decision = strictest(verdicts) or "none"
        if wanted.value in EXPECTATIONS and decision != wanted.value:
            message = f"{code(script)} must get `{wanted.value}`, and the rules give `{decision}`"
            notes = ["a rules file is refused, so no rule is in force"] if load_ruleset(setup).refused else []
            notes += [f"{obstacle.what} hides the command from every rule"] if obstacle else []
            rule = next((rule for verdict in verdicts for rule in verdict.rules if rule.decision == decision), None)
            deciding = related(rule and rule.call, "the rule that decides")
            advice = "change the rules, or this expectation"
            yield Finding(
                wanted.place, "error", "risk", message, advice, tuple(notes), deciding, tuple(verdicts[0].argv)
            )
