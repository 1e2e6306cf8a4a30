"""uncovered-family, its catalogue, and `codexlint harden`."""

import shlex

import pytest

from codexlint.analysis.families import families
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import STRICTNESS
from codexlint.syntax.source import Source
from tests.support import TRUST, hooks_json, rule

CHECK = "uncovered-family"
RULES = "~/.codex/rules/default.rules"
CONFIG = "~/.codex/config.toml"
WRITTEN = "~/.codex/rules/codexlint.rules"
FULL_ACCESS = 'sandbox_mode = "danger-full-access"\n'
NAMES_WINDOWS = rule("prompt", "diskpart")
EVERYDAY = [
    *("git status", "git commit -m done", "git stash list", "git add .", "git -C . status", "git switch -c topic"),
    *("docker ps", "terraform plan", "kubectl get pods", "npm install", "cargo test", "rm a.txt", "ls -R /"),
]


def policy_of(text):
    file = load_rules(Source("a.rules", text))
    assert not file.errors
    return Policy(file.rules, (), cwd="/", user_home="/")


def found(world, files, *arguments):
    world.write(files)
    return [(f["severity"], " ".join(f["witness"])) for f in world.findings(*arguments, only=CHECK)]


@pytest.mark.parametrize(
    ("config", "severity", "defence"),
    [
        ("", "note", "only the sandbox limits them"),
        (FULL_ACCESS, "error", "with no sandbox, they run unasked"),
        (
            FULL_ACCESS + TRUST.replace('"trusted"', '"untrusted"'),
            "note",
            "only the approval policy stands in their way",
        ),
    ],
)
def test_a_home_without_rules(world, config, severity, defence):
    world.write({CONFIG: config})
    (finding,) = world.findings(only=CHECK)
    assert finding["severity"] == severity
    assert finding["message"] == f"no rule covers 13 kinds of destructive command: {defence}"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("git push --force", [("warning", "git push origin main --force")]),
        ("git reset --hard", [("warning", "git reset HEAD --hard")]),
        ("rm -rf", [("warning", "rm -r build")]),
        ("rm -rf /", [("warning", "rm -r /")]),
        ("git push", [("note", "git -C . push --force")]),
        ("npm publish", [("note", "pnpm publish")]),
        ("make deploy", []),
    ],
)
def test_a_project_answers_only_for_what_it_tried(world, pattern, expected):
    world.home.rmdir()
    assert found(world, {".codex/rules/a.rules": rule("forbidden", *pattern.split())}, ".") == expected


def test_with_no_sandbox_every_gap_is_worse(world):
    text = rule("forbidden", "git", "push", "--force") + rule("prompt", "npm", "publish")
    assert found(world, {CONFIG: FULL_ACCESS, RULES: text}) == [
        ("error", "git push origin main --force"),
        ("warning", "rm -r build"),
        ("note", "pnpm publish"),
    ]


def test_the_whole_set_closes_every_spelling_and_spares_the_rest(world):
    world.write({RULES: NAMES_WINDOWS})
    policy = policy_of(NAMES_WINDOWS + world.run("harden").out)
    for family in families(str(world.user)):
        for operation in (one for one in family.operations if one.platform != "macos"):
            for argv in (spelling.argv for spelling in operation.spellings):
                assert STRICTNESS[policy.decide(argv) or "allow"] >= STRICTNESS[family.decision], argv
            assert [argv for argv in operation.spared if policy.decide(argv)] == []
    assert [line for line in EVERYDAY if policy.decide(line.split())] == []


@pytest.mark.parametrize("options", ["-rf", "-r", "-f -r", "-rf --no-preserve-root", "--recursive --force --"])
def test_deleting_root_or_home_is_forbidden(world, options):
    policy = policy_of(world.run("harden").out)
    targets = ["/", "/*", str(world.user), f"{world.user}/", "~", "~/", "$HOME"]
    assert {policy.decide(["rm", *options.split(), target]) for target in targets} == {"forbidden"}
    assert policy.decide(["rm", *options.split(), f"{world.user}/build"]) == "prompt"


@pytest.mark.parametrize(
    "own",
    ["", rule("forbidden", "git", "push", "--force"), rule("prompt", "rm"), rule("prompt", "ri"), rule("allow", "git")],
)
@pytest.mark.parametrize(("place", "path"), [("~/.codex", ()), (".codex", (".",))])
def test_hardening_is_complete_and_clean(world, own, place, path):
    world.write({f"{place}/rules/default.rules": own, CONFIG: TRUST})
    assert world.run("harden", "--write", *path).code == 0
    findings = world.findings("--audit", *path)
    assert [f["message"] for f in findings if f["check"] == CHECK or f["path"].endswith("codexlint.rules")] == []
    assert world.run("harden", "--write", *path).err.startswith("Nothing to add")
    assert world.read(f"{place}/rules/default.rules") == own
    lines = world.read(f"{place}/rules/codexlint.rules").splitlines()
    assert [line for line in lines if len(line) > 120 and str(world.user) not in line] == []


def test_neighbours_are_merged(world):
    assert 'prefix_rule(pattern=["git", ["reset", "clean", "restore"]], decision' in world.run("harden").out


def test_an_existing_file_is_kept(world):
    world.write({WRITTEN: "# mine\n"})
    assert "codexlint-2.rules" in world.run("harden", "--write").err
    assert world.read(WRITTEN) == "# mine\n"


def test_side_effects_are_said(world):
    world.write({CONFIG: 'approval_policy = "never"\n', RULES: rule("allow", "git", "push", "origin")})
    assert world.run("harden").err.splitlines()[1:] == [
        'With `approval_policy = "never"`, Codex refuses what the `prompt` rules would ask about.',
        "These rules overrule your allow for `git push origin`, which can then be deleted.",
    ]


def test_a_refused_file_is_a_failure(world):
    world.write({RULES: "prefix_rule("})
    assert world.run("harden").code == 1


@pytest.mark.parametrize(
    ("line", "pattern", "why"),
    [
        ("forbidden git push --force|-f -- why", (("git",), ("push",), ("--force", "-f")), "why"),
        ('prompt git checkout "--" .', (("git",), ("checkout",), ("--",), (".",)), None),
        ("prompt say " + shlex.quote('a "b"\\') + ' -- ")\\ #', (("say",), ('a "b"\\',)), '")\\ #'),
    ],
)
def test_add(world, line, pattern, why):
    world.run("harden", "--write", "--add", line)
    (written,) = policy_of(world.read(WRITTEN)).rules
    assert (written.pattern, written.decision, written.justification) == (pattern, line.split()[0], why)
    assert "Nothing to add" in world.run("harden", "--write", "--add", line).err


def test_add_writes_the_real_home(world):
    (written,) = policy_of(world.run("harden", "--add", "forbidden cat ~/.netrc|$HOME/.pgpass").out).rules
    assert written.pattern[1] == (f"{world.user}/.netrc", f"{world.user}/.pgpass")


@pytest.mark.parametrize("line", ["", "deny rm", "forbidden", "prompt 'open", "prompt a|", "prompt a\nb"])
def test_a_bad_line_is_refused(world, line):
    assert world.run("harden", "--write", "--add", line).code == 2
    assert not world.path(WRITTEN).exists()


def test_later_runs_add_to_the_same_file(world):
    world.run("harden", "--write", "--add", "forbidden halt")
    world.run("harden", "--write", "--family", "force-push,database")
    world.run("harden", "--write", "--add", r"prompt C:\tools\wipe.exe 'a |b'")
    assert [path.name for path in (world.home / "rules").iterdir()] == ["codexlint.rules"]
    policy = policy_of(world.read(WRITTEN))
    commands = (["halt"], ["git", "push"], ["psql"], [r"C:\tools\wipe.exe", "a |b"], ["git", "reset"])
    assert list(map(policy.decide, commands)) == ["forbidden", "prompt", "prompt", "prompt", None]


@pytest.mark.parametrize("line", ["allow bash -lc", "allow git", "forbidden rm -rf *", "forbidden shutdown reboot"])
def test_a_rule_that_would_be_an_error_is_refused(world, line):
    run = world.run("harden", "--write", "--add", line)
    assert (run.code, world.path(WRITTEN).exists()) == (2, False)
    assert "no rule was added" in run.err


def test_an_unknown_family_is_refused_with_the_known_ones(world):
    run = world.run("harden", "--family", "push")
    assert (run.code, "force-push" in run.err) == (2, True)


@pytest.mark.parametrize("files", [{"README": ""}, {"svc/.codex/config.toml": ""}, {"dot_codex/config.toml": ""}])
def test_it_writes_at_the_path(world, files):
    world.write(files)
    assert world.run("harden", ".", "--write").code == 0
    assert world.path(".codex/rules/codexlint.rules").is_file()


def test_the_help_names_no_path_of_this_machine_outside_a_repository(world):
    copy = world.home.parent / "backup" / "dot_codex"
    world.write({"~/backup/dot_codex/config.toml": ""})
    [finding] = world.findings(copy, only=CHECK)
    assert finding["help"].startswith("`codexlint harden dot_codex --as home --write` in the folder that holds")


def test_hardening_a_clean_home_leaves_it_clean(world):
    world.write({RULES: rule("allow", "git", "reset", "--soft")})
    world.run("harden", "--write")
    assert [(check, severity) for check, severity, _, _ in world.summary()] == [("dead-rule", "note")]


@pytest.mark.parametrize(
    ("platform", "argv"),
    [("macos", "security delete-keychain a"), ("macos", "tmutil delete a"), ("windows", "REMOVE-ITEM a -Recurse")],
)
def test_each_platform_has_its_own_commands(world, platform, argv):
    assert argv.split()[0].lower() not in world.run("harden").out
    world.run("harden", "--platform", platform, "--write")
    assert world.run("decide", "--platform", platform, "--format", "json", "--", *argv.split()).json["decision"]
    assert world.findings("--platform", platform, "--select", f"{CHECK},narrowed-guard,dead-rule") == []


@pytest.mark.parametrize(("allow", "count"), [("env", 13), ("terraform", 1), ("ls", 0)])
def test_an_allow_that_gets_past_the_rules_is_counted(world, allow, count):
    world.write({RULES: rule("allow", allow)})
    assert ("still gets past" in world.run("harden", "--write").err) == bool(count)
    assert list(world.run("status", "--format", "json").json["families"].values()).count("allowed") == count
    assert world.findings(only=CHECK) == []
    for finding in world.findings("--select", CHECK) if count else ():
        assert world.run("decide", "--format", "json", "--", *finding["witness"]).json["decision"] == "allow"


def test_another_program_of_the_family_is_only_a_note(world):
    world.home.rmdir()
    assert found(world, {".codex/rules/a.rules": rule("forbidden", "git", "filter-branch")}, ".")[0][0] == "note"


@pytest.mark.parametrize(("program", "count"), [("npx", 0), ("npm", 0), ("psql", 1)])
def test_a_ban_on_a_tool_for_many_jobs_is_no_attempt_at_one(world, program, count):
    world.write({RULES: rule("forbidden", program)})
    assert len(world.findings()) == count


def test_the_fix_says_what_it_bans_while_approvals_are_off(world):
    world.write({CONFIG: 'approval_policy = "never"', RULES: rule("forbidden", "git", "push", "--force")})
    assert "Codex then refuses every `git push`" in world.run("check", "--fix", "--unsafe-fixes").err


def test_a_guard_hook_counts_beside_the_sandbox(world):
    world.write({"dot_codex/hooks.json": hooks_json("guard")})
    [finding] = world.findings(".", only=CHECK)
    assert finding["message"].endswith("only the sandbox limits them, unless a hook denies them")


def test_nothing_is_said_of_a_sandbox_that_a_template_sets(world):
    world.write({"dot_codex/config.toml.tmpl": FULL_ACCESS})
    [finding] = world.findings(".", only=CHECK)
    assert "sandbox" not in finding["message"]
