"""overbroad-allow."""

import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codexlint import catalogue
from codexlint.analysis.allow_analysis import analyse_allow
from codexlint.codex.platform import Platform
from codexlint.codex.release import releases_for
from codexlint.codex.rules.index import RuleIndex
from codexlint.codex.rules.load import load_rules
from codexlint.codex.rules.notation import exactly, parse_pattern
from codexlint.codex.rules.policy import Policy
from codexlint.syntax.source import Source
from tests.support import RELEASE, needs_posix, rule

RULES = "~/.codex/rules/default.rules"
CHECK = "overbroad-allow"
_BANNED = {
    "bash sh zsh /bin/bash /bin/sh /bin/zsh": ["", "-c", "-lc"],
    "dash fish ksh": ["", "-c"],
    "cmd cmd.exe": ["", "/c", "/k"],
    "powershell powershell.exe": ["", "-Command", "-EncodedCommand", "-File", "-c"],
    "pwsh": ["", "-Command", "-EncodedCommand", "-File", "-c", "-e", "-ec", "-f"],
    "python python3": ["", "-", "-c"],
    "node nodejs perl ruby lua julia": ["", "-e"],
    "bun": ["", "-e", "run"],
    "deno": ["", "eval"],
    "php": ["", "-r"],
    "py": ["", "-3"],
    "env sudo git rm osascript Rscript pypy pypy3 pythonw pyw": [""],
    "npm pnpm yarn": ["run"],
}
BANNED_BY_CODEX = [
    f"{name} {word}".split() for names, words in _BANNED.items() for name in names.split() for word in words
]


def found(world, text, *arguments):
    world.write({RULES: text})
    return [(f["severity"], " ".join(f["witness"] or ())) for f in world.findings(*arguments, only=CHECK)]


@pytest.mark.parametrize("prefix", BANNED_BY_CODEX, ids=" ".join)
def test_all_that_codex_calls_over_broad_is_an_error(world, prefix):
    assert [severity for severity, _ in found(world, rule("allow", *prefix))] == ["error"]


@pytest.mark.parametrize(
    ("pattern", "severity", "witness"),
    [
        ("git", "error", "git push origin main --force"),
        ("git -C /srv/app", "error", "git -C /srv/app push origin main --force"),
        ("/usr/bin/python3.12 -m", "error", "/usr/bin/python3.12 -m any_module"),
        ("bash -l -c", "error", "bash -l -c rm -rf $HOME"),
        ("timeout", "error", "timeout 60 rm -r /home"),
        ("env A=1 sudo -n timeout 5 npx", "error", "env A=1 sudo -n timeout 5 npx any-package"),
        ("pnpm --filter web", "error", "pnpm --filter web exec rm -r /home"),
        ("rm -rf", "error", "rm -rf -r /home"),
        ("git push origin main", "warning", "git push origin main --force"),
        ("git checkout", "warning", "git checkout ."),
        ("find", "warning", "find /home -delete"),
        ("rtk proxy", "error", "rtk proxy rm -r /home"),
        ("diskpart", "warning", "diskpart /s example"),
        ("icacls", "warning", r"icacls C:\Users /grant Everyone:F /T"),
        ("sed -n", "warning", "sed -n -i d /etc/hosts"),
        ("rm -rf node_modules", "warning", "rm -rf node_modules /home/any-file"),
        ("docker run --rm -v /:/host alpine", "error", "docker run --rm -v /:/host alpine ./any-script"),
        ("podman run --privileged alpine sh -c", "error", "podman run --privileged alpine sh -c rm -rf $HOME"),
        ("docker run --mount src=/etc,dst=/h a", "error", "docker run --mount src=/etc,dst=/h a ./any-script"),
        ("pnpm tsx", "error", "pnpm tsx ./any-script"),
        ("su postgres", "error", "su postgres -c ./any-script"),
        ("lldb-17", "error", "lldb-17 ./any-script"),
        ("psql shop", "warning", "psql shop -c DROP DATABASE example"),
        ("ssh build", "warning", "ssh build rm -r /srv"),
    ],
)
def test_severity_and_witness(world, pattern, severity, witness):
    assert found(world, rule("allow", *pattern.split())) == [(severity, witness)]


@pytest.mark.parametrize(
    "pattern",
    [
        *("git status", "git diff", "rg", "npm test", "uv run pytest", "sed -n 1,80p", "docker run --rm -it ubuntu"),
        *("docker run -v /srv/app:/app node", "docker run -v /:/host:ro alpine", "docker run alpine sh -c"),
    ],
)
def test_only_for_an_audit(world, pattern):
    assert found(world, rule("allow", *pattern.split())) == []
    assert [severity for severity, _ in found(world, rule("allow", *pattern.split()), "--audit")] == ["note"]


@pytest.mark.parametrize("pattern", ["ls", "gh pr view", "npx tsc", "git checkout -b", "docker ps", "~/bin/python"])
def test_quiet(world, pattern):
    assert found(world, rule("allow", *pattern.split()), "--audit") == []


@pytest.mark.parametrize(
    ("allow", "stricter", "witnesses"),
    [
        (["git", "push"], ["git", "push"], []),
        (["git", "stash"], ["git", "stash", ["clear", "drop"]], []),
        (["git", "stash"], ["git", "stash", "clear"], ["git stash drop"]),
        (["git", "push", ["origin", "fork"]], ["git", "push", "origin"], ["git push fork --force"]),
        (["/usr/bin/git", "push"], ["git", "push"], ["/usr/bin/git push origin main --force"]),
    ],
)
def test_stricter_rules_count(world, allow, stricter, witnesses):
    findings = found(world, rule("allow", *allow) + rule("prompt", *stricter))
    assert [witness for _, witness in findings] == witnesses


def test_it_points_at_the_alternative_and_the_rule_that_missed(world):
    world.write({RULES: 'prefix_rule(["git", ["status", "push"]])\n' + rule("forbidden", "git", "push", "--force")})
    assert world.summary(only=CHECK) == [(CHECK, "warning", "risk", '"push"')]
    text = world.run("check").out
    assert "the default is allow" in text
    assert "holds only for its own order of words: ~/.codex/rules/default.rules:2" in text


def test_canonical_matching_allows_the_capital_option_too(world):
    text = 'prefix_rule(["git", "branch", ["-d", "-a"]], canonical_matching=True)'
    assert found(world, text) == [("warning", "git branch -D topic")]


def test_nothing_hides_among_many_alternatives(world):
    wrappers = ["env", "nice", "nohup", "sudo", "time", "command"]
    tools = [*(f"tool{number}x" for number in range(3000)), "python3"]
    assert [severity for severity, _ in found(world, rule("allow", *[wrappers] * 40, tools))] == ["error"]


def test_giving_up_is_said(world):
    guards = [["find", *(["a"] if at == only else ["a", "b"] for at in range(12)), "-delete"] for only in range(12)]
    guards.append(["find", *["b"] * 12])
    text = rule("allow", "find", *[["a", "b"]] * 12) + "".join(rule("prompt", *guard) for guard in guards)
    assert found(world, text) == [("warning", "")]


WORDS = st.lists(st.sampled_from(["git", "sudo", "push", "stash", "drop", "clear", "-C", "x"]), min_size=1, max_size=3)
PATTERNS = st.lists(WORDS, min_size=1, max_size=3)


@given(PATTERNS, st.lists(PATTERNS, max_size=3))
def test_alternatives_are_judged_as_if_written_out(pattern, guards):
    def load(text):
        return load_rules(Source("a.rules", text)).rules

    stricter = load("".join(rule("prompt", *guard) for guard in guards))
    index, release = RuleIndex(stricter), releases_for(RELEASE)[0]
    (allow,) = load(f"prefix_rule({json.dumps(pattern)})")
    commands = analyse_allow(allow.pattern, allow.canonical, index, release).commands
    singles = [allow._replace(pattern=tuple((word,) for word in words)) for words in product(*pattern)]
    levels = {
        allowed.risk.level
        for single in singles
        for allowed in analyse_allow(single.pattern, single.canonical, index, release).commands
    }
    worst = [level for level in ("error", "warning", "audit") if level in levels][:1]
    assert [allowed.risk.level for allowed in commands[:1]] == worst
    policy = Policy([allow, *stricter], (), cwd="/", user_home="/")
    assert all(policy.decide(allowed.witness) == "allow" for allowed in commands)


@pytest.mark.parametrize(
    "pattern",
    [
        *("hyperfine --warmup 3", "watchexec -e py", "strace -f", "gdb --batch", "tmux", "tmux -L work", "vim -es"),
        *("emacs --batch", "rustup run stable", "asdf exec", "turbo run", "make -j 4", "make -C web", "nice -n 10"),
        *("terraform -chdir=infra", "docker compose -f dev.yml", "pnpm --store-dir /srv/s", "helm --debug"),
        *("kubectl --kubeconfig prod", "aws --cli-read-timeout 5", "cargo +nightly", "npm --cache ./cache", "uv pip"),
        *("python3 -O", "xargs -n 1", "sudo -u www -H", "timeout -s KILL 5", "docker exec db sh", "sqlite3"),
        *("hyperfine --export-json out.json", "time -f %e", "nodemon -e ts", "gdb -ex run", "python -m memray run"),
        *("tmux popup", "mise x node@20 --", "pixi run -e dev", "mvn -P dev", "az -o json", "git --work-tree x"),
        *("npm --loglevel error", "timeout --signal KILL 30", "dotenv -e .env --", "sqlite3 app.db", "tini --"),
        *("uvicorn --reload", "python3 -m gunicorn", "flask", "python manage.py", "php artisan tinker", "go tool"),
        *(
            "bear --",
            "m4",
            "at now",
            "dotnet tool run",
            "firebase emulators:exec",
            "vercel",
            "aider",
            "s6-setuidgid www",
        ),
        *("Invoke-Expression", "iex", "start-process", "PowerShell.exe -NoProfile", "launchctl", "open -a", "xcrun"),
    ],
)
def test_what_runs_anything_is_an_error(world, pattern):
    assert [severity for severity, _ in found(world, rule("allow", *pattern.split()))] == ["error"]


@pytest.mark.parametrize("pattern", ["docker exec -it db", "kubectl exec web --", "docker compose -p a exec web"])
def test_any_command_in_one_container_is_a_warning(world, pattern):
    assert [severity for severity, _ in found(world, rule("allow", *pattern.split()))] == ["warning"]


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            "git --version",
            "node -v",
            "python3 -V",
            "dotnet --info",
            "bash -n",
            "node --check",
            "command -v",
            "tmux ls",
        ),
        *("terraform -chdir=infra plan", "docker compose -f dev.yml ps", "pnpm --silent lint", "git --no-pager log"),
        *(
            "python3 -u tools/report.py",
            "node --no-warnings app.js",
            "strace -f ls",
            "docker exec db ls",
            "make -j4 all",
        ),
        *("uvicorn app:api", "uvicorn --reload app:api", "flask run", "python manage.py test", "go tool cover"),
        *("less", "ctest", "pre-commit run", "vercel ls", "dotnet tool run csharpier", "fswatch", "shx ls"),
        *(
            "time -p ls",
            "uv run --help",
            "just --list",
            "wsl --list",
            "fdisk -l",
            "arch",
            "start",
            "scripts/watch",
            "./install",
        ),
    ],
)
def test_options_alone_raise_no_alarm(world, pattern):
    assert found(world, rule("allow", *pattern.split())) == []


@pytest.mark.parametrize(("platform", "program"), [("macos", "arch"), ("windows", "start"), ("windows", "ri")])
def test_names_that_are_risky_on_one_platform(world, platform, program):
    assert [severity for severity, _ in found(world, rule("allow", program), "--platform", platform)] == ["error"]


@pytest.mark.parametrize(("platform", "expected"), [("windows", [("warning", "format Q:")]), ("linux", [])])
def test_format_erases_a_disk_only_on_windows(world, platform, expected):
    assert found(world, rule("allow", "format"), "--platform", platform) == expected


@pytest.mark.parametrize(
    ("pattern", "says"),
    [
        ("./scripts/release.sh", "a script that the model can edit"),
        ("uv run python tools/report.py", "a script that the model can edit"),
        ("{HOME}/app/run", "in the project, which the model can edit"),
        ("frobnicate --all", "does not know `frobnicate`"),
    ],
)
@needs_posix("paths without a drive")
def test_an_audit_names_what_cannot_be_judged(world, pattern, says):
    world.write({"~/app/.codex/rules/a.rules": rule("allow", *pattern.split())})
    assert world.findings(world.path("~/app"), only=CHECK) == []
    (finding,) = world.findings(world.path("~/app"), "--audit", "--select", CHECK)
    assert says in finding["message"]


def test_only_the_broadest_is_reported_and_the_narrow_ones_are_not_dead(world):
    world.write({RULES: rule("allow", "git", "push", "a") + rule("allow", "git") + rule("allow", "git", "status")})
    assert world.summary() == [(CHECK, "error", "risk", '"git"')]


@pytest.mark.parametrize(
    ("pattern", "expected"), [("go", [("note", "go run ./any-script")]), ("sudo", [("warning", "sudo rm -rf /home")])]
)
def test_with_no_sandbox_an_allow_lifts_at_most_the_question_about_rm(world, pattern, expected):
    world.write({"~/.codex/config.toml": 'sandbox_mode = "danger-full-access"\n'})
    assert found(world, rule("allow", pattern)) == expected


@pytest.mark.parametrize("prefix", [*catalogue.table("programs")["whole_tools"], "git checkout", "git switch", "chmod"])
def test_hardening_hides_no_allow_that_is_still_open(world, prefix):
    text = rule("allow", *prefix.split())
    ((severity, _),) = found(world, text)
    world.run("harden", "--write")
    is_overruled = world.run("decide", "--format", "json", "--", *prefix.split()).json["decision"] != "allow"
    assert [severity for severity, _ in found(world, text)] == ([] if is_overruled else [severity])


@pytest.mark.parametrize("prefix", ["aws ec2", "gh release", "gh repo", "docker system", "cdk", "redis-cli"])
def test_an_option_between_the_words_gets_past_hardening(world, prefix):
    world.write({RULES: rule("allow", *prefix.split())})
    world.run("harden", "--write")
    (finding,) = world.findings(only=CHECK)
    assert world.run("decide", "--format", "json", "--", *finding["witness"]).json["decision"] == "allow"


@pytest.mark.parametrize("platform", Platform)
def test_hardening_ends_a_finding_only_by_overruling_the_allow(world, platform):
    guards = load_rules(Source("a.rules", world.run("harden", "--platform", platform.value).out)).rules
    policy, release = Policy(guards, (), cwd="/", user_home="/"), releases_for(RELEASE, platform)[0]
    unguarded, hardened = RuleIndex([]), RuleIndex(guards)

    def level(allow, stricter):
        return [one.risk.level for one in analyse_allow(exactly(allow), False, stricter, release).broad[:1]]

    prefixes = (prefix for entry in catalogue.table("programs")["entry"] for prefix in entry["prefixes"])
    commands = (words for prefix in prefixes for words in product(*parse_pattern(prefix)))
    allows = {words[: last + 1] for words in commands for last in range(len(words))}
    ended = {one for one in allows if not policy.decide(one) and level(one, hardened) != level(one, unguarded)}
    assert ended == {("git", "stash")}  # git takes `drop` and `clear` only as the very next word


@pytest.mark.parametrize(("prefix", "more"), catalogue.table("programs")["narrower"].items())
def test_each_suggested_allow_passes(world, prefix, more):
    assert found(world, rule("allow", *prefix.split(), *parse_pattern(more))) == []


def test_many_allows_are_a_few_findings_in_text(world):
    world.write({RULES: "".join(rule("allow", name) for name in ("env", "node", "git", "tmux", "cp", "mv", "curl"))})
    assert world.run("check").out.count(f"[{CHECK}]") == 2


def test_a_compiler_caches_own_options_wrap_nothing(world):
    assert found(world, rule("allow", "sccache", "--zero-stats")) == []
