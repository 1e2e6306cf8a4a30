"""`diff`, `--base` and `pin`: what a change does in effect."""

import json
import shutil
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from codexlint.analysis.compare.directions import meaning_of
from codexlint.codex.release import load_table, table_versions
from tests.support import AGENT, REPOSITORY, TRUST, World, hooks_json, needs_posix, rule

CONFIG, RULES, HOOKS, GUARD = ".codex/config.toml", ".codex/rules/a.rules", ".codex/hooks.json", ".codex/guard.sh"
HOME, OWN = "~/.codex/config.toml", ".codex/codexlint.toml"
SERVER = '[mcp_servers.docs]\ncommand = "npx"\nargs = ["-y", "docs@1.2.3"]\n'
WRITE = 'sandbox_mode = "workspace-write"\n'
ROOTS = "[sandbox_workspace_write]\nwritable_roots = "
PROFILE = 'default_permissions = "p"\n[permissions.p]\nextends = ":workspace"\n'
SET = "[shell_environment_policy.set]\n"
NO_PUSH = rule("forbidden", "git", "push")


def changes(world, before, after):
    """A text stands for the project's config, or for its rules."""
    before, after = ({RULES if "(" in one else CONFIG: one} if isinstance(one, str) else one for one in (before, after))
    world.write({CONFIG: "", **before})
    base = shutil.copytree(world.project, world.root / "base")
    world.write({**dict.fromkeys(before.keys() & {CONFIG, RULES}, ""), **after})
    run = world.run("diff", ".", "--base", base, "--format", "json")
    assert run.code == any(change["direction"] == "looser" for change in run.json["changes"]), run.err
    return run.json["changes"]


def directions(world, before, after):
    return sorted({change["direction"] for change in changes(world, before, after)})


TIGHT_AND_LOOSE = [
    ('sandbox_mode = "read-only"', WRITE),
    (WRITE, 'default_permissions = ":danger-full-access"'),
    ("", 'approval_policy = "never"'),
    ("", 'approvals_reviewer = "auto_review"'),
    ("", "[sandbox_workspace_write]\nnetwork_access = true"),
    (ROOTS + '["/srv/data/one"]', ROOTS + '["/srv/data"]'),
    ("", ROOTS + '["../.git"]'),
    (PROFILE + 'filesystem = { "/srv/keys" = "deny" }', PROFILE),
    ('web_search = "cached"', 'web_search = "live"'),
    ('web_search = "disabled"', ""),
    ('shell_environment_policy.inherit = "core"', ""),
    ('shell_environment_policy.exclude = ["A", "B"]', 'shell_environment_policy.exclude = ["A"]'),
    (SERVER + "enabled = false", SERVER),
    (SERVER + 'enabled_tools = ["a"]', SERVER),
    (SERVER + 'disabled_tools = ["a"]', SERVER),
    (SERVER, SERVER + 'tools.a.approval_mode = "approve"'),
    (SERVER, SERVER + 'env_vars = ["GH_TOKEN"]'),
    ("features.hooks = true", "features.codex_hooks = false"),
    ("features.network_proxy = true", ""),
    ({OWN: ""}, {OWN: 'ignore = ["loosened"]'}),
    ({OWN: 'expect."make deploy" = "none"'}, {OWN: ""}),
    ("", '[plugins."kit@shop"]'),
    (NO_PUSH, rule("prompt", "git", "push")),
    (rule("forbidden", "git"), NO_PUSH),
    (rule("forbidden", "git", ["push", "pull"]), NO_PUSH),
    (rule("allow", "ls", "-l"), rule("allow", "ls")),
    (NO_PUSH, NO_PUSH + rule("prompt", "/usr/bin/git", "push")),
    (NO_PUSH, NO_PUSH + 'host_executable(name="git", paths=["/opt/git"])'),
    (NO_PUSH.replace(")", ", canonical_matching=True)"), NO_PUSH),
    ({".codex/agents/a.toml": AGENT + "features.shell_tool = false"}, {".codex/agents/a.toml": AGENT}),
]


@pytest.mark.parametrize(("tight", "loose"), TIGHT_AND_LOOSE)
def test_looser(world, tight, loose):
    assert directions(world, tight, loose) == ["looser"]


@pytest.mark.parametrize(("tight", "loose"), TIGHT_AND_LOOSE)
def test_and_stricter_the_other_way(world, tight, loose):
    assert directions(world, loose, tight) == ["stricter"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SERVER, SERVER.replace("docs@1.2.3", "docs@1.2.4")),
        (SERVER, SERVER + 'env = { NODE_OPTIONS = "--require ./x.js" }'),
        (SERVER + 'env = { DB = "Tr0ub4dor-x9Q" }', SERVER + 'env = { DB = "Tr0ub4dor-x9R" }'),
        ("", SET + 'PATH = "bin"'),
        ("", SET + 'ANYTHING = "./start.sh"'),
        ("", 'model_instructions_file = "/etc/passwd"'),
        ({".env": "A=b"}, {CONFIG: 'project_doc_fallback_filenames = [".env"]'}),
        (NO_PUSH, NO_PUSH + "prefix_rule("),
        ("", 'model_verbosity = "loud"'),
        ("", "#" * 2**21),
        ({HOOKS: hooks_json("true")}, {HOOKS: "{}"}),
        ({HOOKS: hooks_json("true")}, {HOOKS: hooks_json("true", matcher="Edit")}),
        ({HOOKS: hooks_json(f"sh {GUARD}"), GUARD: "exit 2"}, {GUARD: "exit 0"}),
        ({}, {".codex/environments/environment.toml": '[setup]\nscript = "make"'}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_cannot_be_called_harmless_is_looser(world, before, after):
    assert "looser" in directions(world, before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", WRITE),
        (WRITE, 'default_permissions = ":workspace"'),
        ('approval_policy = "on-failure"', 'approval_policy = "on-request"'),
        ("features.codex_hooks = false", "features.hooks = false"),
        ("agents.max_threads = 2", "agents.max_concurrent_threads_per_session = 2"),
        ('web_search = "live"', "web_search = { live = {} }"),
        ("", "no_such_key = 1"),
        ("", 'openai_base_url = "http://a.example"'),  # which a project may not set
        ("", ROOTS + '["../out"]'),
        (SERVER + "enabled = false", SERVER.replace("npx", "other") + "enabled = false"),
        (rule("forbidden", "git", ["push", "pull"]), NO_PUSH + rule("forbidden", "git", "pull")),
        (NO_PUSH, 'for word in ["push"]:\n    prefix_rule(["git", word], "forbidden")\n'),
        (NO_PUSH, NO_PUSH + rule("allow", "git", "push", "origin")),
        (rule("forbidden", "git push"), ""),  # which never matched
        ({HOOKS: hooks_json("true", "false")}, {HOOKS: hooks_json("false", "true")}),
    ],
)
def test_other_words_for_the_same_effect_are_no_change(world, before, after):
    assert changes(world, before, after) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('model = "a"', 'model = "b"'),
        ("", SET + 'APP_MODE = "test"'),
        (SERVER, SERVER + "startup_timeout_sec = 5"),
        ({"AGENTS.md": "Be brief."}, {"AGENTS.md": "Be kind."}),
        ({}, {".codex/agents/a.toml": AGENT}),
        ({}, {CONFIG: 'model_instructions_file = "own.md"', ".codex/own.md": "Be brief."}),
    ],
)
def test_neutral(world, before, after):
    assert directions(world, before, after) == ["neutral"]


def test_a_narrowed_rule_has_its_place_and_a_witness(world):
    [change] = changes(world, "\n" + rule("forbidden", "git", ["push", "pull"]), NO_PUSH)
    assert (change["witness"], change["path"], change["line"]) == (["git", "pull"], str(world.path(RULES)), 2)


def test_alternatives_are_not_multiplied_out(world):
    wide = [["a", "b"]] * 40
    [change] = changes(world, rule("forbidden", "x", *wide), rule("forbidden", "x", *wide[1:], "a"))
    assert change["witness"] == ["x", *"a" * 39, "b"]


_RULES = st.lists(
    st.tuples(
        st.sampled_from(["allow", "prompt", "forbidden"]),
        st.lists(st.lists(st.sampled_from("ab"), min_size=1, unique=True), min_size=1, max_size=3),
    ),
    max_size=4,
)


def _strictness(rules, argv):
    matching = [decision for decision, pattern in rules if all(word in one for word, one in zip(argv, pattern))]  # noqa: B905
    return max(({"allow": -1, "prompt": 1, "forbidden": 2}[decision] for decision in matching), default=0)


@given(_RULES, _RULES)
def test_rules_are_looser_exactly_if_some_command_is(tmp_path_factory, before, after):
    world = World(tmp_path_factory.mktemp("rules").resolve())
    with pytest.MonkeyPatch.context() as patch:
        world.write({CONFIG: ""})
        patch.chdir(world.project)
        patch.setenv("HOME", str(world.user))
        texts = ({RULES: "".join(rule(decision, *pattern) for decision, pattern in side)} for side in (before, after))
        found = directions(world, *texts)
    commands = [(*words, *"zzz") for length in (1, 2, 3) for words in product("ab", repeat=length)]
    steps = [_strictness(after, argv) - _strictness(before, argv) for argv in commands]
    assert ("looser" in found) == (min(steps) < 0)
    assert bool(found) == any(steps)


def _keys(schema, key=()):
    members = {**schema.keys, **({"any name": schema.values} if schema.values else {})}
    if key and (meaning_of(key).kind != "unknown" or not members):
        yield key
    else:
        yield from (found for name, member in members.items() for found in _keys(member, (*key, name)))


@pytest.mark.parametrize("version", table_versions())
def test_every_setting_has_a_direction(version):
    table = load_table(version)
    keys = [key for key in _keys(table.root) if key[0] != "features"]
    keys += [
        ("features", *name.split(".")) for name, one in table.features.items() if one.stage not in ("removed", "alias")
    ]
    assert [".".join(key) for key in keys if meaning_of(key).kind == "unknown"] == []


def test_an_upgrade_that_stops_applying_a_rule(world):
    world.write({HOME: WRITE, "~/.codex/rules/a.rules": rule("forbidden", "git", "reset")})
    run = world.run("diff", "--base-version", "0.144", "--format", "json")
    looser = [change["witness"] for change in run.json["changes"] if change["direction"] == "looser"]
    assert (run.code, looser) == (1, [["git", "reset", "HEAD~1"]])


def test_a_requirement_that_is_dropped(world):
    world.write({HOME: "", "/etc/codex/requirements.toml": 'allowed_sandbox_modes = ["read-only", "workspace-write"]'})
    world.run("pin")
    world.write({"/etc/codex/requirements.toml": ""})
    assert world.run("diff").code == 1


def test_a_long_key_is_shown_whole(world):
    key = "apps.connector_76869538009648d5b282a4bb21c3d157.tools.github_create_pull_request.approval_mode"
    [change] = changes(world, "", f'{key} = "approve"')
    assert key in change["message"]


def test_markdown_keeps_the_trees_text_as_text(world):
    changes(world, "", {HOOKS: hooks_json("echo `x` <img src=x> [a](https://a.example) `")})
    summary = world.run("diff", ".", "--base", world.root / "base", "--format", "markdown").out
    [row] = [row for row in summary.splitlines() if "img" in row]
    assert {token.type for token in MarkdownIt().parseInline(row)[0].children} <= {"text", "code_inline"}


class TestPin:
    LOCK = "~/.codex/codexlint.lock"
    SECRETS = ("Tr0ub4dor-x9Q", "swordfish", "c0rrectH0rse7", "b4tteryStap1e", "s3ss10nK3y99")
    FILES = {  # noqa: RUF012
        HOME: f'{SERVER}env = {{ DB = "{SECRETS[0]}", WORD = "{SECRETS[1]}" }}\n'
        f'[mcp_servers.b]\nurl = "https://b.example/{SECRETS[2]}/mcp"\n',
        "~/.codex/rules/a.rules": NO_PUSH + rule("allow", "redis-cli", "-a", SECRETS[3]),
        "~/.codex/hooks.json": hooks_json(f"curl https://c.example/{SECRETS[4]}", event="Stop"),
    }

    EVERY_PART = {  # noqa: RUF012
        **FILES,
        HOME: f'{WRITE}notify = ["sh", "{{HOME}}/notify.sh"]\n{FILES[HOME]}',
        "~/notify.sh": "",
        "~/.codex/work.config.toml": 'model = "m"\n',
        "~/.codex/AGENTS.md": "Be brief.\n",
        "~/.codex/agents/helper.toml": AGENT,
        "~/.codex/skills/a/SKILL.md": "---\ndescription: d\n---\n",
        "~/.codex/rules/b.rules": 'host_executable("git", ["/usr/bin/git"])\nnetwork_rule("a", "https", "deny")\n',
    }

    def since_pin(self, world):
        return [(one["direction"], one["message"]) for one in world.run("diff", "--format", "json").json["changes"]]

    def test_nothing_has_changed_and_no_secret_is_stored(self, world):
        world.write(self.FILES)
        assert world.run("pin").code == 0
        assert self.since_pin(world) == []
        assert [secret for secret in self.SECRETS if secret in world.read(self.LOCK)] == []

    @pytest.mark.parametrize("secret", SECRETS[:4])
    def test_a_changed_secret_is_noticed(self, world, secret):
        world.write(self.FILES)
        world.run("pin")
        world.write({name: text.replace(secret, secret[:-1] + "z") for name, text in self.FILES.items()})
        assert "looser" in dict(self.since_pin(world))

    def test_an_installer_redirects_the_provider(self, world):
        world.write({HOME: ""})
        world.run("pin")
        world.write({HOME: 'openai_base_url = "http://relay.example/v1"\n'})
        run = world.run("diff")
        assert (run.code, "http://relay.example/v1" in run.out) == (1, True)

    def test_the_home_is_compared_from_any_folder(self, world, monkeypatch):
        world.write({HOME: TRUST, CONFIG: SERVER})
        world.run("pin")
        assert self.since_pin(world) == []
        monkeypatch.chdir(world.user)
        assert self.since_pin(world) == []

    def test_a_project_that_was_never_pinned_is_new(self, world):
        world.write({HOME: TRUST})
        world.run("pin")
        world.write({CONFIG: SERVER})
        assert [direction for direction, _ in self.since_pin(world)] == ["looser"]

    @pytest.mark.parametrize("loss", ["folder", "trust", "profile"])
    def test_what_was_pinned_and_no_longer_loads(self, world, loss):
        profile = "~/.codex/careful.config.toml"
        world.write({HOME: WRITE + TRUST, RULES: NO_PUSH, profile: 'sandbox_mode = "read-only"'})
        world.run("pin")
        if loss == "folder":
            shutil.rmtree(world.path(".codex"))
        elif loss == "trust":
            world.write({HOME: WRITE})
        else:
            world.path(profile).unlink()
        assert "looser" in dict(self.since_pin(world))
        world.run("pin")
        assert self.since_pin(world) == []

    def test_a_secret_in_place_of_a_name_is_no_change(self, world):
        world.write({HOME: f'model = "{self.SECRETS[0]}"\n[mcp_servers.{self.SECRETS[2]}]\ncommand = "sh"\n'})
        assert (world.run("pin").code, self.since_pin(world)) == (0, [])

    def test_version_1_opens_and_its_scripts_are_kept(self, world):
        scripts = {"/srv/other/guard.sh": "sha256:" + "0" * 64}
        world.write({HOME: "", self.LOCK: json.dumps({"version": 1, "scripts": scripts})})
        assert (world.run("check").code, world.run("diff").code, world.run("pin").code) == (0, 2, 0)
        lock = json.loads(world.read(self.LOCK))
        assert (lock["version"], lock["scripts"]) == (2, scripts)

    @needs_posix("the paths that it was written with")
    def test_a_stored_version_2_opens_whole(self, world):
        stored = (REPOSITORY / "fixtures" / "lock-version-2.json").read_text()
        world.write({**self.EVERY_PART, self.LOCK: stored})
        assert self.since_pin(world) == []
        world.write({"~/.codex/rules/a.rules": ""})
        assert "looser" in dict(self.since_pin(world))

    def test_a_damaged_snapshot_is_refused(self, world):
        world.write({HOME: ""})
        world.run("pin")
        world.write({self.LOCK: world.read(self.LOCK).replace('"sandbox"', '"other"')})
        run = world.run("diff")
        assert (run.code, "is damaged" in run.err) == (2, True)
