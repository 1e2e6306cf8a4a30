"""Which fixes are safe, which need --unsafe-fixes, and which are never made."""

import json

import pytest

from codexlint.checks import all_checks
from codexlint.finding import Finding
from codexlint.fixes import builders, verification
from tests.support import AGENT, TRUST, hooks_json, rule

CONFIG, RULES, HOOKS = "~/.codex/config.toml", "~/.codex/rules/a.rules", "~/.codex/hooks.json"
HELPER, PROJECT = "~/.codex/agents/helper.toml", ".codex/config.toml"
SERVER = '[mcp_servers.a]\ncommand = "a"\n'
PROVIDER = '[model_providers.a]\nname = "a"\n'
PERMISSIONS = 'default_permissions = ":read-only"\n[permissions.a.network]\n'
TRUSTED = '[projects."/x"]\ntrust_level = "trusted"\n'
NOTES = '[notice.model_migrations]\na = "b"\n'
SKILL = '[[skills.config]]\nname = "a"\n'

SAFE = {
    "moved with its comments": (
        CONFIG,
        f'# top\nmodel = "m"\n\n{SERVER}# why\nhide_agent_reasoning   =   true  # really\nargs = []\n',
        f'# top\nmodel = "m"\n# why\nhide_agent_reasoning   =   true  # really\n\n{SERVER}args = []\n',
    ),
    "moved below a schema comment": (CONFIG, f'#:schema x\n{SERVER}model = "m"', f'#:schema x\nmodel = "m"\n{SERVER}'),
    "moved, with a BOM and CRLF": (CONFIG, '\ufeff[tui]\r\nmodel = "m"\r\n', '\ufeffmodel = "m"\r\n[tui]\r\n'),
    "a narrower sandbox": (CONFIG, '[tui]\nsandbox_mode = "read-only"\n', 'sandbox_mode = "read-only"\n[tui]\n'),
    "a misplaced copy": (CONFIG, 'model = "m"\n[tui]\nmodel = "m"\n', 'model = "m"\n[tui]\n'),
    "a misspelt key": (CONFIG, 'modle = "m"\n', 'model = "m"\n'),
    "a removed setting": (CONFIG, 'disable_response_storage = true\nmodel = "m"\n', 'model = "m"\n'),
    "a comment that outlives its key": (CONFIG, f'{SERVER}type = "stdio" # why\n', f"{SERVER}# why\n"),
    "a retired dotted flag": (CONFIG, 'features.undo = true\nmodel = "m"\n', 'model = "m"\n'),
    "a deprecated name": (CONFIG, "[features]\ncodex_hooks = true\n", "[features]\nhooks = true\n"),
    "an identical table": (CONFIG, "[tui]\nanimations = false\n" * 2, "[tui]\nanimations = false\n"),
    "a provider's timeout": (CONFIG, f"{PROVIDER}stream_max_retrie = 1\n", f"{PROVIDER}stream_max_retries = 1\n"),
    "a narrower permission profile": (CONFIG, f"{PERMISSIONS}enable = false\n", f"{PERMISSIONS}enabled = false\n"),
    "moved from below a trust entry": (CONFIG, f'{TRUSTED}model = "m"\n', f'model = "m"\n{TRUSTED}'),
    "moved from below Codex's notes": (CONFIG, f'{NOTES}model = "m"\n', f'model = "m"\n{NOTES}'),
    "moved from where Codex refuses it": (
        CONFIG,
        f"{SERVER}[mcp_servers.a.env]\nhide_agent_reasoning = true\n",
        f"hide_agent_reasoning = true\n{SERVER}[mcp_servers.a.env]\n",
    ),
    "the default approvals": (CONFIG, 'approval_policy = "on_request"\n', 'approval_policy = "on-request"\n'),
    "a quoted boolean": (CONFIG, 'hide_agent_reasoning = "true"\n', "hide_agent_reasoning = true\n"),
    "syntax beside a server and trust": (
        CONFIG,
        f'hide_agent_reasoning = True\n{SERVER}[projects."/x"]\ntrust_level = "trusted"\n',
        f'hide_agent_reasoning = true\n{SERVER}[projects."/x"]\ntrust_level = "trusted"\n',
    ),
    "a key that stops Codex": (CONFIG, f'{SERVER}[features]\nmodel = "m"\n', f'model = "m"\n{SERVER}[features]\n'),
    "two syntax errors": (CONFIG, "model = m\nmodel_verbosity = low\n", 'model = "m"\nmodel_verbosity = "low"\n'),
    "an agent's instructions": (HELPER, AGENT.replace("developer_", ""), AGENT),
    "an agent below a header": (HELPER, f"[agent]\n{AGENT}", AGENT),
    "a BOM in hooks": (HOOKS, "\ufeff{}", "{}"),
    "a schema key": (HOOKS, '{\n  "$schema": "x",\n  "hooks": {}\n}', '{\n  "hooks": {}\n}'),
    "a BOM in rules": (RULES, "\ufeff" + rule("prompt", "a"), rule("prompt", "a")),
    "two words": (RULES, rule("forbidden", "git push"), rule("forbidden", "git", "push")),
}
UNSAFE = {
    "a server, renamed in every header": (
        CONFIG,
        '[mcpServers.a]\ncommand = "a"\n[mcpServers.a.env]\nA = "1"\n',
        f'{SERVER}[mcp_servers.a.env]\nA = "1"\n',
    ),
    "a rename, then the move that it uncovers": (
        CONFIG,
        '[mcpServers.a]\ncommand = "a"\nmodel = "m"\n',
        f'model = "m"\n{SERVER}',
    ),
    "a dot for an underscore": (CONFIG, '[mcp.servers.a]\ncommand = "a"\n', SERVER),
    "a server that stops": (CONFIG, f"{SERVER}disabled = true\n", f"{SERVER}enabled = false\n"),
    "a variable that a server loses": (
        CONFIG,
        f'{SERVER}[mcp_servers.a.env]\nmodel = "m"\n',
        f'model = "m"\n{SERVER}[mcp_servers.a.env]\n',
    ),
    "a wider sandbox": (
        CONFIG,
        '[tui]\nsandbox_mode = "workspace-write"\n',
        'sandbox_mode = "workspace-write"\n[tui]\n',
    ),
    "a network that another sandbox would open": (
        CONFIG,
        'sandbox_mode = "read-only"\nsandbox_workspace_write.network-access = true\n',
        'sandbox_mode = "read-only"\nsandbox_workspace_write.network_access = true\n',
    ),
    "a disabled server's tools": (
        CONFIG,
        f'{SERVER}enabled = false\ndefault_tools_approval_mod = "approve"\n',
        f'{SERVER}enabled = false\ndefault_tools_approval_mode = "approve"\n',
    ),
    "a provider that is not selected": (
        CONFIG,
        f'{PROVIDER}base_ur = "https://a.example"\n',
        f'{PROVIDER}base_url = "https://a.example"\n',
    ),
    "a permission profile that is not selected": (
        CONFIG,
        f"{PERMISSIONS}enable = true\n",
        f"{PERMISSIONS}enabled = true\n",
    ),
    "approvals off": (CONFIG, 'approval-policy = "never"\n', 'approval_policy = "never"\n'),
    "hooks off": (CONFIG, '[features]\nhooks = "false"\n', "[features]\nhooks = false\n"),
    "hooks off, by syntax": (CONFIG, "[features]\nhooks = False\n", "[features]\nhooks = false\n"),
    "syntax on the sandbox's line": (
        CONFIG,
        "sandbox_mode = workspace-write\n",
        'sandbox_mode = "workspace-write"\n',
    ),
    "syntax in a writable root": (
        CONFIG,
        '[sandbox_workspace_write]\nwritable_roots = [\n  "/srv",\n  "/opt\\Users",\n]\n',
        "[sandbox_workspace_write]\nwritable_roots = [\n  \"/srv\",\n  '/opt\\Users',\n]\n",
    ),
    "Windows paths beside trust": (
        CONFIG,
        f'{SERVER}args = ["\\Ua", "\\Ub"]\n[projects."/x"]\ntrust_level = "trusted"\n',
        f"{SERVER}args = ['\\Ua', '\\Ub']\n[projects.\"/x\"]\ntrust_level = \"trusted\"\n",
    ),
    "syntax in a file that stays broken": (CONFIG, "model = m\n= 1\n", 'model = "m"\n= 1\n'),
    "JSON": (CONFIG, '{"mcp_servers": {"a": {"command": "a"}}}', SERVER),
    "a guess": (CONFIG, 'model_verbosty_level = "low"\n', 'model_verbosity = "low"\n'),
    "a key that means nothing": (CONFIG, 'model = "m"\nzebra = 1\n', 'model = "m"\n'),
    "a guard that is then untrusted": (HOOKS, hooks_json("a", event="preToolUse"), hooks_json("a")),
    "events outside `hooks`": (
        HOOKS,
        '{"Stop": [], "PreToolUse": [{"hooks": [{"type": "command", "command": "a"}]}]}',
        None,
    ),
    "a handler outside its list": (HOOKS, '{"hooks": {"Stop": [{"command": "a"}]}}', None),
    "an allow": (RULES, rule("allow", "git status"), rule("allow", "git", "status")),
    "a file of allows": (RULES, "\ufeff" + rule("allow", "a"), rule("allow", "a")),
    "an allow that did not parse": (
        RULES,
        rule("forbidden", "a") + rule("allow", "b").replace(",", ""),
        rule("forbidden", "a") + rule("allow", "b"),
    ),
    "an agent's sandbox": (HELPER, f'{AGENT}approval_policy = "never"\n', AGENT),
    "an agent's tools": (HELPER, f'{AGENT}tools = ["Read"]\n', AGENT),
    "an agent's skill": (HELPER, f"{AGENT}{SKILL}enabled = true\n", AGENT),
    "an agent's nickname": (
        HELPER,
        f'{AGENT}nickname_candidates = ["A", "A"]\n',
        f'{AGENT}nickname_candidates = ["A"]\n',
    ),
    "an agent's name and description": (
        HELPER,
        'developer_instructions = "Help. Be kind."\n',
        'developer_instructions = "Help. Be kind."\nname = "helper"\ndescription = "Help"\n',
    ),
}
NEVER = {
    "trust for a hook": '[hooks.state.k]\ntrustedHash = "sha256:0"\n',
    "trust for a project": '[project."/x"]\ntrust_level = "trusted"\n',
    "trust that is misspelt": '[projects."/x"]\ntrust_level = "Trusted"\n',
    "trust that a syntax error keeps from loading": '[projects."/x"]\ntrust_level = trusted\n',
    "the same under a quoted key": '[projects."/x"]\n"trust_level" = trusted\n',
    "trust under a Windows path": '[projects."C:\\Users\\x"]\ntrust_level = "trusted"\n',
    "trust in JSON": '{"projects": {"/x": {"trust_level": "trusted"}}}',
    "a key that is already set": 'model = "a"\n[tui]\nmodel = "b"\n',
    "a rename that Codex would refuse": f'{SERVER}headers = {{ A = "1" }}\n',
    "a file that Codex would miss": 'experimental_instructions_file = "gone.md"\n',
    "a provider that Codex would miss": 'model_providr = "azure"\n',
    "tables that differ": f"{SERVER}{SERVER}args = []\n",
}


def verdicts(world, *arguments):
    return [found["fix"]["safe"] for found in world.findings(*arguments) if found["fix"]]


@pytest.mark.parametrize(("name", "before", "after"), SAFE.values(), ids=SAFE)
def test_safe(world, name, before, after):
    world.write({name: before})
    assert True in verdicts(world)
    world.run("check", "--fix")
    assert world.read(name) == after


@pytest.mark.parametrize(("name", "before", "after"), UNSAFE.values(), ids=UNSAFE)
def test_unsafe_needs_its_option(world, name, before, after):
    world.write({name: before})
    assert set(verdicts(world)) == {False}
    world.run("check", "--fix")
    assert world.read(name) == before
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.read(name) == after if after else world.findings(only="unknown-key") == []


@pytest.mark.parametrize("text", NEVER.values(), ids=NEVER)
def test_never(world, text):
    world.write({CONFIG: text})
    assert world.run("check", "--fix", "--unsafe-fixes").code == 1
    assert world.read(CONFIG) == text


def test_a_plugin_with_two_entries_is_not_renamed_back_and_forth(world):
    entries = [{"name": name, "source": "./p"} for name in "ab"]
    world.write({".agents/plugins/marketplace.json": json.dumps({"name": "m", "plugins": entries})})
    world.write({"p/.codex-plugin/plugin.json": '{"name": "a"}'})
    assert [found["fix"] for found in world.findings(".", "--fix", "--unsafe-fixes", only="plugin-dropped")] == [None]
    assert world.read("p/.codex-plugin/plugin.json") == '{"name": "a"}'


@pytest.mark.parametrize(
    ("name", "text"), [(PROJECT, 'notfy = ["a"]\n'), (HELPER, f'{AGENT}sandbox_mod = "danger-full-access"\n')]
)
def test_a_grant_is_not_spelt_right_even_where_codex_ignores_it(world, name, text):
    world.write({CONFIG: TRUST, name: text})
    world.run("check", "--fix")
    assert world.read(name) == text


def test_fix_says_why_it_left_an_evident_fix(world):
    world.write({CONFIG: 'sandbox-mode = "danger-full-access"\n'})
    assert "config.toml:1: it needs --unsafe-fixes, since then the sandbox is off" in world.run("check", "--fix").err


def test_diff_writes_nothing(world):
    world.write({CONFIG: 'modle = "m"\n'})
    run = world.run("check", "--diff")
    assert (run.code, run.out.splitlines()[2:]) == (1, ["@@ -1,1 +1,1 @@", '-modle = "m"', '+model = "m"'])
    assert world.read(CONFIG) == 'modle = "m"\n'


def test_safe_fixes_are_told_from_unsafe_ones_of_the_same_check(world):
    world.write({CONFIG: 'modle = "m"\napproval-policy = "never"\nmodel-verbosity = "low"\nweb-search = "live"\n'})
    assert verdicts(world) == [True, False, True, False]
    world.run("check", "--fix")
    assert (
        world.read(CONFIG) == 'model = "m"\napproval-policy = "never"\nmodel_verbosity = "low"\nweb-search = "live"\n'
    )


def test_one_fix_does_not_hide_what_another_loosens(world):
    world.write({CONFIG: 'sandbox-mode = "danger-full-access"\ndefault-permissions = ":read-only"\n'})
    assert verdicts(world)[0] is False


def test_what_could_not_be_tried_is_unsafe(world, monkeypatch):
    monkeypatch.setattr(verification, "MAX_DRY_RUNS", 1)
    world.write({CONFIG: 'modle = "m"\napproval-policy = "never"\n'})
    assert verdicts(world) == [False, False]


def test_a_higher_layer_does_not_hide_what_a_fix_loosens(world):
    config = f'{TRUST}sandbox_mode = "workspace-write"\n'
    world.write({CONFIG: config, PROJECT: 'sandbox_mode = "danger-full-access"\n'})
    world.run("check", "--fix")
    assert world.read(CONFIG) == world.fill(config)


def test_refused_rules_do_not_hide_what_a_fix_loosens(world):
    world.write({RULES: rule("allow", "git status"), "~/.codex/rules/b.rules": "what?\n"})
    assert True not in verdicts(world)


def test_selecting_one_check_hides_no_new_error(world):
    world.write({CONFIG: 'experimental_instructions_file = "gone.md"\n'})
    assert verdicts(world, "--select", "removed-setting") == []


def test_a_syntax_error_hides_no_new_error(world):
    world.write({CONFIG: 'model_providr = "azure"\nmodel = m\n'})
    world.run("check", "--fix", "--unsafe-fixes")
    assert world.read(CONFIG) == 'model_providr = "azure"\nmodel = "m"\n'


def test_a_trusted_hook_stays_trusted(world):
    world.write({HOOKS: (before := hooks_json("true", timeoutSec=5))})
    world.trust_hooks()
    world.run("check", "--fix")
    assert world.read(HOOKS) == before


def test_an_installed_plugin_is_never_edited(world):
    plugin = "~/.codex/plugins/cache/shop/guard/1.0.0"
    hooks = hooks_json("true", event="sessionStart")
    manifest = {f"{plugin}/.codex-plugin/plugin.json": '{"name": "guard"}', f"{plugin}/hooks/hooks.json": hooks}
    world.write({CONFIG: '[plugins."guard@shop"]\nenabled = true\n', **manifest})
    assert [found["fix"] for found in world.findings("--fix", "--unsafe-fixes", only="unknown-key")] == [None]
    assert world.read(f"{plugin}/hooks/hooks.json") == hooks


@pytest.mark.parametrize(
    ("declared_in", "name"),
    [(CONFIG, "~/notes.toml"), (CONFIG, "~/.codex/careful.config.toml"), (PROJECT, "~/.codex/notes.toml")],
)
def test_naming_a_file_as_an_agent_does_not_get_it_rewritten(world, declared_in, name):
    world.write({CONFIG: TRUST, name: (text := 'approval_policy = "on-request"\nweb_search = "disabled"\n')})
    world.write(
        {declared_in: f'[agents.a]\ndescription = "A"\nconfig_file = "{name}"\n' + TRUST * (declared_in == CONFIG)}
    )
    world.run("check", "--fix", "--unsafe-fixes")
    world.run("check", world.home, "--fix", "--unsafe-fixes")
    assert world.read(name) == text


def test_the_reason_quotes_no_file_outside_the_project(world):
    world.write(
        {"~/private.toml": "diagnosis = 1\n", PROJECT: '[agents.a]\ndescription = "A"\nconfig_file = ".codex/a"\n'}
    )
    world.link(".codex/a", "~/private.toml")
    (found,) = world.findings(".", only="agent-dropped")
    assert found["fix"]["safe"] is False
    assert "diagnosis" not in json.dumps(found) + world.run("check", ".", "--fix").out


def test_a_fix_that_only_deletes_says_what_still_holds(world):
    world.write({CONFIG: 'sandbox_mode = "workspace-write"\n', HELPER: f'{AGENT}sandbox_mode = "read-only"\n'})
    assert "this agent can still write" in world.run("check").out
    run = world.run("check", "--fix", "--unsafe-fixes")
    assert (run.code, world.read(HELPER), "this agent can still write" in run.err) == (0, AGENT, True)


def test_a_profile_moves_to_its_own_file_with_its_comments_and_faults(world):
    profile = '# for reviews\n[profiles.a]\nmodle = "m" # why\n\n[profiles.a.features]\nmemories = true\n'
    world.write({CONFIG: f'model = "m"\n\n{profile}\n[tui]\n'})
    assert world.run("check", "--fix", "--unsafe-fixes").code == 0
    assert world.read(CONFIG) == 'model = "m"\n\n[tui]\n'
    assert world.read("~/.codex/a.config.toml") == '# for reviews\nmodel = "m" # why\n\n[features]\nmemories = true\n'


@pytest.fixture
def faulty_check(monkeypatch):
    """Adds a check whose fixes are made by the test, from the home's config."""

    def add(make_fixes):
        def run(setup):
            document = setup.layer("home").document
            for number, fix in enumerate(make_fixes(document) if "faulty" in document.source.text else ()):
                yield Finding(document.source.span(number, number + 1), "warning", "advice", "a fault", fix=fix)

        monkeypatch.setitem(all_checks(), "faulty", all_checks()["invalid-value"]._replace(id="faulty", run=run))

    return add


def with_text(fix, text):
    return fix._replace(edits=(fix.edits[0]._replace(text=text),))


FAULTY = {
    "does more than it says": lambda file: with_text(builders.set_value(file, ("model",), "m"), '"m"\nzebra = 1'),
    "adds a parse error": lambda file: with_text(builders.set_value(file, ("model",), "m"), '"m"\n= 1'),
    "repairs by deleting": lambda file: builders.set_value(file, ("model",), "m")._replace(
        intents=(builders.Intent(file.source.path, "toml", "repair"),)
    ),
    "overlaps itself": lambda file: builders.combine(
        "Twice", *(builders.replace_text(file.source.span(9, end), "m", "Once") for end in (12, 15))
    ),
}


@pytest.mark.parametrize("make_fix", FAULTY.values(), ids=FAULTY)
def test_a_faulty_fix_is_not_made(world, faulty_check, make_fix):
    faulty_check(lambda file: [make_fix(file)])
    world.write({CONFIG: (text := 'model = "faulty"\n')})
    assert "Not fixed" in world.run("check", "--select", "faulty", "--fix", "--unsafe-fixes").err
    assert world.read(CONFIG) == text


def test_a_fix_adds_no_parse_error_to_a_file_that_has_one(world, faulty_check):
    faulty_check(lambda file: [FAULTY["adds a parse error"](file)])
    world.write({CONFIG: (text := 'model = "faulty"\nmodel_verbosity = low\n')})
    world.run("check", "--select", "faulty", "--fix", "--unsafe-fixes")
    assert world.read(CONFIG) == text


def test_of_two_fixes_that_overlap_the_first_is_made(world, faulty_check, monkeypatch):
    monkeypatch.setattr(verification, "MAX_DRY_RUNS", 1)  # so that it is not left to halving
    faulty_check(lambda file: [builders.replace_text(file.source.span(9, 15), word, "Write") for word in "ab"])
    world.write({CONFIG: 'model = "faulty"\n'})
    run = world.run("check", "--select", "faulty", "--fix", "--unsafe-fixes", "--format", "json")
    assert (world.read(CONFIG), json.loads(run.out)["findings"]) == ('model = "a"\n', [])


def test_fixes_that_stop_codex_only_together_are_not_both_made(world):
    world.write({CONFIG: '[shell_environment_policy]\nexclud = ["A"]\nfilter = { B = "exclude" }\n'})
    assert all(found["effect"] != "fatal" for found in world.findings("--fix", "--unsafe-fixes"))


def test_a_fix_that_would_write_trust_is_not_even_offered(world):
    world.write({CONFIG: '[profiles.a.projects."/x"]\ntrust_level = "trusted"\n'})
    assert [found["fix"] for found in world.findings(only="legacy-profile")] == [None]
