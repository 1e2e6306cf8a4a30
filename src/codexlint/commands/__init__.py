"""The subcommands. Each module has `add_arguments(parser)` and `run(arguments)`, and is imported only when chosen."""

COMMANDS = {
    "check": "find what Codex refuses, drops or ignores (the default)",
    "status": "show what Codex will load at its next start",
    "config": "show each setting in force, and where it comes from",
    "diff": "show what a change does in effect",
    "decide": "show what Codex would do with a command",
    "harden": "write the rules that close this setup's gaps",
    "pin": "record the setup, for `diff` to compare with",
    "probe": "prove that guard hooks deny",
    "explain": "show a check's page, or list the checks",
    "lsp": "serve diagnostics to an editor",
    "completion": "print a completion script for a shell",
}
