"""Guards that miss other names or paths of their own program."""

import re
from collections.abc import Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.platform import Platform, program_name
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.rule import Rule
from codexlint.codex.rules.ruleset import guards_in, load_ruleset, own_files, written_policy
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import rule_changes
from codexlint.registry import check
from codexlint.wording import code, command

_OTHER_SPELLINGS = {
    Platform.LINUX: ("/usr/bin/{}", "/usr/local/bin/{}", "/bin/{}", "./{}"),
    Platform.MACOS: ("/usr/bin/{}", "/opt/homebrew/bin/{}", "/usr/local/bin/{}", "./{}"),
    Platform.WINDOWS: ("{}.exe",),
}


@check("narrowed-guard", "note", security=4.0, has_fix=True)
def narrowed_guard(setup: Setup) -> Iterator[Finding]:
    yield from _by_host_executable(setup)
    if setup.release.platform is Platform.WINDOWS:
        for rule in (rule for file in own_files(setup) for rule in guards_in(file)):
            yield from _by_windows_spelling(rule, setup)


def _by_windows_spelling(rule: Rule, setup: Setup) -> Iterator[Finding]:
    """Codex tries a command again in lower case and without `.exe`, and leaves the pattern as it is."""
    names = (program_name(token, Platform.WINDOWS) for token in rule.pattern[0] if not re.search(r"[\\/ ]", token))
    commands = ((name, *sample(rule.pattern[1:])) for name in names if name not in rule.pattern[0])
    if missed := [argv for argv in commands if written_policy(setup).decide(argv) is None]:
        programs = tuple(dict.fromkeys((*rule.pattern[0], *(argv[0] for argv in missed))))
        yield Finding(
            rule.pattern_span,
            "warning",
            "risk",
            f"this `{rule.decision}` rule holds for one spelling of its program, so no rule stops {command(missed[0])}",
            f"name {code(missed[0][0])} as well: on Windows, that matches in any case and with `.exe`",
            witness=missed[0],
            fix=rule_changes.rewrite(rule, (programs, *rule.pattern[1:]), evident=True),
            cause="on Windows, these rules hold for only one spelling of their program",
        )


def _by_host_executable(setup: Setup) -> Iterator[Finding]:
    entries = [entry for file in own_files(setup) for entry in file.executables]
    if not entries:
        return
    policy = written_policy(setup)
    guards: dict[str, Rule] = {}
    for rule in sorted(load_ruleset(setup).guards, key=lambda rule: rule.decision != "forbidden"):
        for program in rule.pattern[0]:
            guards.setdefault(program, rule)
    for entry in entries:
        if (guard := guards.get(entry.name)) is None or policy.executables[entry.name] is not entry:
            continue
        spellings = (spelling.format(entry.name) for spelling in _OTHER_SPELLINGS[setup.release.platform])
        commands = ((spelling, *sample(guard.pattern[1:])) for spelling in spellings)
        if witness := next((argv for argv in commands if policy.decide(argv) is None), None):
            yield Finding(
                entry.span,
                "note",
                "risk",
                f"`host_executable` also limits the `{guard.decision}` rule, so no rule stops {command(witness)}",
                f"list every path of {code(entry.name)}, and keep the entry only if an allow needs it",
                related=related(guard.call, "the rule that it limits"),
                witness=witness,
                cause="`host_executable` also limits `prompt` and `forbidden` rules to the paths that it lists",
            )
