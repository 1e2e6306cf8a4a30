"""Trust, profiles, and settings that another file or setting overrules."""

import pytest

from tests.support import TRUST, hooks_json

CONFIG, PROJECT = "~/.codex/config.toml", ".codex/config.toml"
REQUIREMENTS, MANAGED = "/etc/codex/requirements.toml", "/etc/codex/managed_config.toml"
SETTING = 'model_verbosity = "low"'


def entry(key, level="trusted"):
    return f"[projects.'{key}']\ntrust_level = \"{level}\"\n"


@pytest.mark.parametrize(
    ("home", "severities"),
    [
        (TRUST, []),
        ("", ["warning"]),
        (entry("{PROJECT}", "untrusted"), ["note"]),
        (entry("{PROJECT}/"), ["warning"]),
        (entry("{PROJECT}/.."), ["warning"]),
    ],
)
def test_trust_needs_the_exact_path(world, home, severities):
    world.write({CONFIG: home, PROJECT: SETTING})
    assert [finding["severity"] for finding in world.findings(only="project-untrusted")] == severities


def test_an_entry_for_a_folder_above_is_shown(world):
    world.write({CONFIG: entry(world.root), PROJECT: SETTING})
    (finding,) = world.findings()
    assert [place["line"] for place in finding["related"]] == [1]


@pytest.mark.parametrize(("back_link", "expected"), [("{PROJECT}/.git", []), ("/elsewhere", ["project-untrusted"])])
def test_a_worktree_inherits_trust_if_the_main_checkout_vouches_for_it(world, back_link, expected):
    world.write(
        {
            CONFIG: entry("{HOME}/main"),
            "~/main/.git/worktrees/a/gitdir": back_link,
            ".git": "gitdir: {HOME}/main/.git/worktrees/a\n",
            PROJECT: SETTING,
        }
    )
    assert [finding["check"] for finding in world.findings()] == expected


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("~/code", "`~` and variables are not expanded here"),
        ("%USERPROFILE%\\code", "`~` and variables are not expanded here"),
        ("code", "it is not an absolute path"),
        ("/srv/*", "globs are not expanded"),
        ("/srv/code/", "it has a final slash, a `.` or a `..`"),
        ("D:\\code\\", "it has a final slash, a `.` or a `..`"),
        ("D:\\code\\..\\a", "it has a final slash, a `.` or a `..`"),
        ("{HOME}/link", "Codex compares the real path, `~/real`"),
        ("{HOME}/real", None),
        ("/", None),
        ("D:\\", None),
        ("D:\\Code\\a", None),
        ("\\\\?\\D:\\code", None),
        ("/Volumes/Work/My Code", None),
    ],
)
def test_trust_entries_that_cannot_match(world, key, reason):
    world.write({CONFIG: entry(key), "~/real/a": ""})
    world.link("~/link", "~/real")
    found = [finding["message"] for finding in world.findings(only="trust-entry-mismatch")]
    assert found == ([f"this entry matches no folder: {reason}"] if reason else [])


@pytest.mark.parametrize(
    ("project", "severity", "effect", "place"),
    [
        ("notify = 1", "warning", "ignored", "notify"),
        ('model_provider = "gone"', "warning", "ignored", "model_provider"),
        ('model_provider = "openai"', "note", "ignored", "model_provider"),
        ('profile = "a"', "warning", "ignored", "profile"),
        ('project_root_markers = [".hg"]', "warning", "ignored", "project_root_markers"),
        (TRUST, "warning", "ignored", "projects"),
        ("features.use_xaa = true", "error", "fatal", "use_xaa"),
    ],
)
def test_keys_that_a_project_may_not_set(world, project, severity, effect, place):
    world.write({CONFIG: "suppress_unstable_features_warning = true\n" + TRUST, PROJECT: project})
    assert world.summary() == [("project-key-ignored", severity, effect, place)]


@pytest.mark.parametrize(
    ("config", "arguments", "expected"),
    [
        ('profile = "fast"', [], ("legacy-profile", "error", "fatal", "profile")),
        ("[profiles.fast]", [], ("legacy-profile", "warning", "ignored", "fast")),
        ("[profiles.fast]", ["--profile", "fast"], ("legacy-profile", "error", "fatal", "fast")),
        ("", ["--profile", "slow"], ("missing-profile", "warning", "ignored", "slow.config.toml")),
    ],
)
def test_profiles(world, config, arguments, expected):
    world.write({CONFIG: config, "~/.codex/fast.config.toml": SETTING})
    assert world.summary(*arguments) == [expected]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {REQUIREMENTS: 'allowed_sandbox_modes = ["workspace-write"]'},
            ("invalid-requirements", "error", "fatal", "allowed_sandbox_modes"),
        ),
        (
            {REQUIREMENTS: 'rules.prefix_rules = [{ pattern = [{ token = " " }], decision = "prompt" }]'},
            ("invalid-requirements", "error", "fatal", '" "'),
        ),
        (
            {REQUIREMENTS: 'allowed_approval_policies = ["on-request"]', CONFIG: 'approval_policy = "never"'},
            ("overruled-setting", "warning", "ignored", '"never"'),
        ),
        (
            {
                REQUIREMENTS: 'allowed_sandbox_modes = ["read-only"]',
                CONFIG: 'approval_policy = "never"\nsandbox_mode = "danger-full-access"',
            },
            ("overruled-setting", "error", "fatal", '"danger-full-access"'),
        ),
        (
            {REQUIREMENTS: "features.memories = false", CONFIG: "features.memories = true"},
            ("overruled-setting", "warning", "ignored", "memories"),
        ),
        (
            {MANAGED: 'model_verbosity = "high"', CONFIG: SETTING},
            ("overruled-setting", "warning", "ignored", "model_verbosity"),
        ),
        (
            {CONFIG: 'sandbox_mode = "read-only"\ndefault_permissions = ":workspace"'},
            ("cancelled-setting", "warning", "ignored", "sandbox_mode"),
        ),
        (
            {CONFIG: 'sandbox_mode = "read-only"\n[sandbox_workspace_write]\nnetwork_access = true'},
            ("cancelled-setting", "note", "ignored", "sandbox_workspace_write"),
        ),
    ],
)
def test_overruled_and_cancelled(world, files, expected):
    world.write(files)
    assert world.summary() == [expected]


def test_overriding_a_lower_layer_is_no_fault(world):
    home = 'sandbox_mode = "workspace-write"\n[sandbox_workspace_write]\nnetwork_access = true\n'
    world.write({CONFIG: home + TRUST, PROJECT: 'default_permissions = ":read-only"', MANAGED: SETTING})
    assert world.summary() == []


@pytest.mark.parametrize(("event", "severity"), [("PreToolUse", "error"), ("PostToolUse", "warning")])
def test_hooks_that_are_turned_off(world, event, severity):
    world.write({CONFIG: "[features]\nhooks = false", "~/.codex/hooks.json": hooks_json("true", event=event)})
    assert world.summary() == [("hooks-disabled", severity, "ignored", "hooks")]
    assert world.findings()[0]["message"] == "`hooks = false` turns 1 hook off silently"
