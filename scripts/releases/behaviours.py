"""One probe for each entry of behaviours.toml, named after it: does this binary behave that way?"""

import json
import tomllib
from collections.abc import Callable

from scripts.releases.models import default_model
from scripts.releases.storage import RELEASES, minor
from tests.real.driver import TRUSTED_PROJECT, Codex, Turn

Probe = Callable[[Codex], bool]

PROBES: dict[str, Probe] = {}

GIT_HEAD = {"project/.git/HEAD": "ref: refs/heads/main\n"}
FORBID_ECHO = {"home/rules/a.rules": 'prefix_rule(["echo"], "forbidden")'}
AGENT = 'name = "worker2"\ndescription = "d"\ndeveloper_instructions = "i"\n'
COMMAND_HOOK = {"type": "command", "command": "true"}
MARK = "a-mark-to-look-for"


def recorded(version: str) -> dict[str, bool]:
    """What behaviours.toml says of a release on Linux. Other platforms' behaviours have no probe here."""
    behaviours = tomllib.loads((RELEASES / "behaviours.toml").read_text(encoding="utf-8"))
    return {
        name: minor(bounds.get("since", version)) <= minor(version) <= minor(bounds.get("until", version))
        for name, bounds in behaviours.items()
        if "linux" in bounds.get("platforms", ["linux"])
    }


def probe(function: Probe) -> Probe:
    PROBES[function.__name__] = function
    return function


# Rules


@probe
def strict_script_splitting(codex: Codex) -> bool:
    return codex.run_scripts(FORBID_ECHO, ["echo a", "echo *"]) == ["refused", "ran"]


@probe
def heredoc_splitting(codex: Codex) -> bool:
    return codex.run_scripts(FORBID_ECHO, ["echo <<'END'\na\nEND"]) == ["refused"]


@probe
def canonical_matching(codex: Codex) -> bool:
    return codex.execpolicy(['prefix_rule(["a"], canonical_matching=True)'], ["A"]).decision == "allow"


@probe
def granular_sandbox_asks_forced_rm(codex: Codex) -> bool:
    approval = {"granular": {"sandbox_approval": False, "rules": True, "mcp_elicitations": True}}
    # With --version, rm removes nothing even if Codex lets it run.
    return codex.run_scripts({}, ["rm -f --version"], approval=approval) == ["asked"]


@probe
def harmless_commands_run_unasked(codex: Codex) -> bool:
    return codex.run_scripts({}, ["echo a"], approval="untrusted") == ["ran"]


@probe
def deep_wrappers_asked(codex: Codex) -> bool:
    return codex.run_scripts({}, ["env " * 9 + "true"]) == ["asked"]


@probe
def untrusted_may_escalate(codex: Codex) -> bool:
    call = ("exec_command", {"cmd": "true", "sandbox_permissions": "require_escalated", "justification": "a"})
    turn = codex.turn(codex.tree(), [call], model="mock-model", approvalPolicy="untrusted", sandbox="workspace-write")
    return turn.asked == [0]


@probe
def daybreak_ignores_allows(codex: Codex) -> bool:
    tree = codex.tree({"home/rules/a.rules": 'prefix_rule(["touch"])'})
    call = ("exec_command", {"cmd": f"touch {tree}/out/a"})
    codex.turn(tree, [call], model="gpt-daybreak-blue-latest", approvalPolicy="on-request", sandbox="workspace-write")
    return not (tree / "out/a").exists()


# Configuration and trust


def _refuses(codex: Codex, config: str) -> bool:
    return codex.startup_error(codex.tree({"home/config.toml": config})) is not None


def _setting(codex: Codex, files: dict[str, str], cwd: str, *path: str) -> object:
    with codex.app_server(codex.tree({"home/config.toml": TRUSTED_PROJECT, **files}), cwd=cwd) as server:
        value = server.call("config/read", cwd=str(server.cwd))["result"]["config"]
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


@probe
def unknown_key_warning(codex: Codex) -> bool:
    return any(MARK in warning for warning in codex.warnings(codex.tree({"home/config.toml": f"{MARK} = 1"})))


@probe
def unknown_override_fatal(codex: Codex) -> bool:
    return codex.run(codex.tree(), "-c", f"{MARK}=1", "features", "list").returncode != 0


@probe
def untrusted_policy_refused(codex: Codex) -> bool:
    return _refuses(codex, 'approval_policy = "untrusted"')


@probe
def empty_git_folder_is_root(codex: Codex) -> bool:
    files = {"project/.git/": "", "project/below/": "", "project/.codex/config.toml": f'model = "{MARK}"'}
    return _setting(codex, files, "project/below", "model") == MARK


@probe
def worktree_needs_backlink(codex: Codex) -> bool:
    files = {
        **GIT_HEAD,
        "project/.git/worktrees/linked/HEAD": "ref: refs/heads/other\n",
        "project/.git/worktrees/linked/commondir": "../..\n",
        "linked/.git": "gitdir: {ROOT}/project/.git/worktrees/linked\n",
        "linked/.codex/config.toml": f'model = "{MARK}"',
    }
    return _setting(codex, files, "linked", "model") != MARK


@probe
def feature_flag_keeps_table(codex: Codex) -> bool:
    files = {
        "home/config.toml": "features.multi_agent_v2.max_concurrent_threads_per_session = 3\n" + TRUSTED_PROJECT,
        "project/.codex/config.toml": "features.multi_agent_v2 = false",
    }
    return _setting(codex, files, "project", "features", "multi_agent_v2", "max_concurrent_threads_per_session") == 3


@probe
def max_depth_must_be_positive(codex: Codex) -> bool:
    return _refuses(codex, "agents.max_depth = 0")


@probe
def job_runtime_must_be_positive(codex: Codex) -> bool:
    return _refuses(codex, "agents.job_max_runtime_seconds = 0")


@probe
def bedrock_endpoint_settings(codex: Codex) -> bool:
    settings = 'base_url = "https://example.com"\nauth.command = "true"\nhttp_headers.a = "b"'
    return not _refuses(codex, f"[model_providers.amazon-bedrock]\n{settings}")


@probe
def bedrock_runtime_provider(codex: Codex) -> bool:
    return not _refuses(codex, 'model_provider = "amazon-bedrock-runtime"')


def _takes_binding(codex: Codex, binding: str) -> bool:
    return not _refuses(codex, f'tui.keymap.global.copy = "{binding}"')


@probe
def binding_two_strokes(codex: Codex) -> bool:
    return _takes_binding(codex, "ctrl-x ctrl-y")


@probe
def binding_cmd_modifier(codex: Codex) -> bool:
    return _takes_binding(codex, "cmd-y")


@probe
def binding_non_ascii(codex: Codex) -> bool:
    return _takes_binding(codex, "ctrl-é")


# The sandbox and MCP servers


@probe
def sandbox_protects_aws(codex: Codex) -> bool:
    return codex.run_scripts({"project/.aws/": ""}, ["touch .aws/a"]) == ["ran-sandboxed"]


@probe
def sandbox_refuses_links(codex: Codex) -> bool:
    tree = codex.tree({**GIT_HEAD, "home/config.toml": TRUSTED_PROJECT}, {"project/.agents": "{ROOT}/out"})
    return "crosses writable symlink" in codex.turn(tree, [("exec_command", {"cmd": "true"})], model="mock").outputs[0]


@probe
def unbounded_glob_warning(codex: Codex) -> bool:
    config = 'default_permissions = "a"\npermissions.a.filesystem = { ":root" = "read", "~/**/a" = "deny" }'
    return any("glob_scan_max_depth" in warning for warning in codex.warnings(codex.tree({"home/config.toml": config})))


@probe
def project_roots_path(codex: Codex) -> bool:
    config = 'default_permissions = "a"\npermissions.a.filesystem.":project_roots" = "write"'
    return not any(":project_roots" in warning for warning in codex.warnings(codex.tree({"home/config.toml": config})))


@probe
def server_name_punctuation(codex: Codex) -> bool:
    config = 'mcp_servers."@a/b" = { command = "true", required = true }'
    with codex.app_server(codex.tree({"home/config.toml": config})) as server:
        return "Invalid MCP server name" not in server.start_thread(ephemeral=True)["error"]["message"]


# AGENTS.md


def _turn(codex: Codex, config: str, instructions_path: str = "AGENTS.md") -> Turn:
    turn = codex.turn(codex.tree({**GIT_HEAD, "home/config.toml": config, f"project/{instructions_path}": MARK}))
    if turn.error:
        raise RuntimeError(turn.error)
    return turn


@probe
def untrusted_hides_instructions(codex: Codex) -> bool:
    return MARK not in json.dumps(_turn(codex, 'projects."{ROOT}/project".trust_level = "untrusted"').requests)


@probe
def fallback_filename_may_have_folder(codex: Codex) -> bool:
    return MARK in json.dumps(_turn(codex, 'project_doc_fallback_filenames = ["docs/a.md"]', "docs/a.md").requests)


@probe
def instructions_cut_warning(codex: Codex) -> bool:
    return any("Loaded only" in warning for warning in _turn(codex, "project_doc_max_bytes = 4").warnings)


# Agents


def _child_request(codex: Codex, settings: str, *, symlink: bool = False) -> dict[str, object] | None:
    """The first request of an agent that has these settings, or None if it cannot be spawned."""
    model = default_model(codex)
    files = {
        "home/config.toml": f'model = "{model}"\nfeatures.multi_agent_v2.hide_spawn_agent_metadata = false',
        "out/a.toml" if symlink else "home/agents/a.toml": AGENT + settings,
    }
    tree = codex.tree(files, {"home/agents/a.toml": "{ROOT}/out/a.toml"} if symlink else {})
    arguments = {"agent_type": "worker2", "task_name": "task", "message": "go", "fork_turns": "none"}
    return next(iter(codex.turn(tree, [("spawn_agent", arguments)]).child_requests), None)


def _reaches_child(codex: Codex, settings: str, sign: str) -> bool:
    request = _child_request(codex, settings)
    if request is None:
        raise RuntimeError("the agent could not be spawned")
    return sign in json.dumps(request)


@probe
def agent_allow_list(codex: Codex) -> bool:
    instructions = codex.tree({"out/a.md": MARK}) / "out/a.md"
    return not _reaches_child(codex, f'model_instructions_file = "{instructions}"', MARK)


@probe
def agent_symlink_refused(codex: Codex) -> bool:
    return _child_request(codex, "", symlink=True) is None


@probe
def agent_service_tier(codex: Codex) -> bool:
    return _reaches_child(codex, 'service_tier = "priority"', '"service_tier": "priority"')


@probe
def agent_effort_checked(codex: Codex) -> bool:
    return _child_request(codex, 'model_reasoning_effort = "minimal"') is None


# Hooks


def _hooks_file(event: str, handler: dict[str, object]) -> str:
    return json.dumps({"hooks": {event: [{"hooks": [handler]}]}})


def _hook_hash(codex: Codex, event: str = "PreToolUse", **fields: object) -> str | None:
    """None if the hook does not load."""
    hooks = codex.hooks(codex.tree({"home/hooks.json": _hooks_file(event, {**COMMAND_HOOK, **fields})})).hooks
    return hooks[0]["currentHash"] if hooks else None


@probe
def hook_async(codex: Codex) -> bool:
    return _hook_hash(codex, "PreToolUse", **{"async": True}) is not None


@probe
def hook_on_failure(codex: Codex) -> bool:
    return _hook_hash(codex, onFailure="block") != _hook_hash(codex)


@probe
def hook_context_limit(codex: Codex) -> bool:
    return _hook_hash(codex, additionalContextLimit=100) != _hook_hash(codex)


@probe
def hook_mcp_tool(codex: Codex) -> bool:
    return _hook_hash(codex, type="mcp_tool", server="a", tool="b") is not None


@probe
def hook_mcp_tool_context_limit(codex: Codex) -> bool:
    plain = _hook_hash(codex, type="mcp_tool", server="a", tool="b")
    return _hook_hash(codex, type="mcp_tool", server="a", tool="b", additionalContextLimit=100) != plain


@probe
def hook_negative_zero_refused(codex: Codex) -> bool:
    text = _hooks_file("PreToolUse", {**COMMAND_HOOK, "timeout": 0}).replace(": 0", ": -0")
    return not codex.hooks(codex.tree({"home/hooks.json": text})).hooks


@probe
def hook_session_end(codex: Codex) -> bool:
    return _hook_hash(codex, "SessionEnd") is not None


@probe
def hook_interrupt(codex: Codex) -> bool:
    return _hook_hash(codex, "Interrupt") is not None


@probe
def hook_model_request(codex: Codex) -> bool:
    return _hook_hash(codex, "PreModelRequest") is not None


@probe
def plugin_content_hash(codex: Codex) -> bool:
    plugin = "home/plugins/cache/market/demo/local"
    files = {
        "home/config.toml": 'plugins."demo@market".enabled = true',
        f"{plugin}/.codex-plugin/plugin.json": '{"name": "demo"}',
        f"{plugin}/hooks/hooks.json": _hooks_file("PreToolUse", {**COMMAND_HOOK}),
    }
    (hook,) = codex.hooks(codex.tree(files)).hooks
    return "/" in hook["currentHash"]


# Plugins

CACHED_PLUGIN = "home/plugins/cache/market/demo/local"
PORTABLE_MANIFEST = '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "demo"}'


def _plugin_skills(codex: Codex, files: dict[str, str]) -> list[str]:
    files = {"skills/a/SKILL.md": "---\ndescription: d\n---\n", **files}
    cached = {f"{CACHED_PLUGIN}/{name}": text for name, text in files.items()}
    with codex.app_server(codex.tree({"home/config.toml": '[plugins."demo@market"]', **cached})) as server:
        (listed,) = server.call("skills/list", cwds=[str(server.cwd)])["result"]["data"]
    return [skill["name"] for skill in listed["skills"] if CACHED_PLUGIN in skill["path"]]


def _is_plugin_listed(codex: Codex, marketplace: str, plugin: str) -> bool:
    text = json.dumps({"name": marketplace, "plugins": [{"name": plugin, "source": "./demo"}]})
    with codex.app_server(codex.tree({"project/.agents/plugins/marketplace.json": text})) as server:
        listed = server.call("plugin/list", cwds=[str(server.cwd)])["result"]["marketplaces"]
    return any(one["plugins"] for one in listed)


@probe
def plugin_cursor_format(codex: Codex) -> bool:
    return bool(_plugin_skills(codex, {".cursor-plugin/plugin.json": "{}"}))


@probe
def plugin_portable_format(codex: Codex) -> bool:
    return bool(_plugin_skills(codex, {"plugin.json": PORTABLE_MANIFEST}))


@probe
def plugin_name_may_have_dots(codex: Codex) -> bool:
    return _is_plugin_listed(codex, "market", "a.b")


@probe
def marketplace_names_reserved(codex: Codex) -> bool:
    return not _is_plugin_listed(codex, "openai-curated", "demo")
