"""Probes for configuration and trust."""

from scripts.releases.behaviours.registry import GIT_HEAD, MARK, behaviours, probe
from scripts.releases.storage import minor, stored_tables, walk
from tests.real.driver import TRUSTED_PROJECT, Codex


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
def plugin_server_ema_auth(codex: Codex) -> bool:
    def is_known(key: str) -> bool:
        return codex.run(codex.tree(), "-c", f"plugins.a.mcp_servers.b.{key}=1", "features", "list").returncode == 0

    return is_known("ema_auth") and not is_known(MARK)


@probe
def number_ranges(codex: Codex) -> bool:
    table = next(table for table in reversed(stored_tables()) if minor(table["codex"]) <= minor(codex.version))
    known = {".".join(path) for path, _ in walk(table["root"])}
    ranges = behaviours()["number_ranges"]["values"]
    outside = (
        f"{key} = {value}" for key in known & ranges.keys() for value in (ranges[key][0] - 1, ranges[key][1] + 1)
    )
    return all(_refuses(codex, setting) for setting in outside)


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
