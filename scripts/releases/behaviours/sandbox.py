"""Probes for the sandbox and MCP servers."""

from scripts.releases.behaviours.registry import GIT_HEAD, probe
from tests.real.driver import TRUSTED_PROJECT, Codex


@probe
def sandbox_protects_aws(codex: Codex) -> bool:
    return codex.run_scripts({"project/.aws/": ""}, ["touch .aws/a"]) == ["ran-sandboxed"]


@probe
def sandbox_refuses_links(codex: Codex) -> bool:
    tree = codex.tree({**GIT_HEAD, "home/config.toml": TRUSTED_PROJECT}, {"project/.agents": "{ROOT}/out"})
    return "crosses writable symlink" in codex.turn(tree, [("exec_command", {"cmd": "true"})], model="mock").outputs[0]


@probe
def sandbox_needs_bubblewrap(codex: Codex) -> bool:
    return "requires bubblewrap" in _result_of_a_command(codex, "features.use_legacy_landlock = true")


@probe
def root_glob_refused(codex: Codex) -> bool:
    config = 'default_permissions = "a"\npermissions.a.filesystem = { ":root" = "read", "/*.env" = "deny" }'
    return "cannot be safely expanded" in _result_of_a_command(codex, config)


def _result_of_a_command(codex: Codex, config: str) -> str:
    turn = codex.turn(codex.tree({"home/config.toml": config}), [("exec_command", {"cmd": "true"})], model="mock")
    return turn.error or turn.outputs[0]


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


@probe
def domain_syntax_checked(codex: Codex) -> bool:
    config = (
        'default_permissions = "a"\nfeatures.network_proxy = true\n[permissions.a]\nextends = ":read-only"\n'
        'network = { enabled = true, domains."https://example.com" = "allow" }'
    )
    with codex.app_server(codex.tree({"home/config.toml": config})) as server:
        return "error" in server.call("thread/start", ephemeral=True, environments=[])
