"""Places and spellings in which people leave secrets. `@S@` stands for one, and all are made up."""

import json

from tests.support import AGENT, hooks_json, rule

SERVER = '[mcp_servers.a]\ncommand = "sh"\n'
ENV = SERVER + "[mcp_servers.a.env]\n"
PLUGIN = "plugins/cache/market/tool/local"


def config(text):
    """With a line after it that has a fix, so that a diff shows the text as context."""
    return {"config.toml": f"{text}\nhide_agent_reasoning = true\n"}


def arguments(*words):
    """With a number after them, so that an excerpt shows the line."""
    return config(f"{SERVER}args = {json.dumps([*words, 1])}")


def saved(*words):
    return {"rules/a.rules": rule("allow", *words) * 2}


def rules(text):
    return {"rules/a.rules": text + "\n"}


def hook(command):
    return {"hooks.json": hooks_json(command)}


def plugin_servers(text):
    return {
        "config.toml": '[plugins."tool@market"]\n',
        f"{PLUGIN}/.codex-plugin/plugin.json": '{"name": "tool"}',
        f"{PLUGIN}/.mcp.json": text,
    }


# The name before these gives them away, so they are hidden even if they are ordinary words.
NAMED = {
    "beside a wrong type": config(SERVER + 'env = { API_KEY = "@S@", PORT = 80 }'),
    "under a suffixed name": config(SERVER + 'env = { SECRET_KEY_BASE = "@S@", PORT = 80 }'),
    "under a misspelt key": config(SERVER + 'bearer_tokn = "@S@"'),
    "under a quoted key": config(ENV + "\"X-Api-Key\" = '@S@'"),
    "under a dotted key": config(SERVER + 'env.DB_PASS = "@S@"'),
    "in a list": config(ENV + 'API_KEY = ["@S@"]'),
    "in a nested list": config(ENV + 'API_KEY = [\n["old"],\n["@S@"]]'),
    "unquoted": config(SERVER + "password = @S@"),
    "with no equals sign": config(ENV + 'API_KEY "@S@"'),
    "with a colon": config(ENV + 'API_KEY: "@S@"'),
    "on the next line": config(ENV + 'API_KEY =\n  "@S@"'),
    "with no closing quote": config(ENV + 'API_KEY = "@S@'),
    "in curly quotes": config(ENV + "API_KEY = \u201c@S@\u201d"),
    "in a shell export": config("export OPENAI_API_KEY=@S@"),
    "given twice": config(ENV + 'TOKEN = "old"\nTOKEN = "@S@"'),
    "in a long string": config(SERVER + 'bearer_token = """\n@S@"""'),
    "commented out": config(ENV + '# GITHUB_TOKEN = "@S@"'),
    "in a header": config(SERVER + 'headers = { Authorization = "Bearer @S@" }'),
    "in a cookie": config(SERVER + 'http_headers = { Cookie = "theme=dark; sid=@S@" }'),
    "in a provider": config('[model_providers.p]\nname = "p"\nexperimental_bearer_token = "@S@"'),
    "in a connection string": config(SERVER + 'env = { DB = "Server=x;Pwd=@S@;" }'),
    "as a URL's password": config(SERVER + 'url = "https://me:@S@@example.invalid/"'),
    "after a slash in a URL's password": arguments("postgres://u:a/@S@@h/db"),
    "after an at sign in a URL's password": arguments("amqp://u:a@@S@@h"),
    "in a URL's query": config(SERVER + 'url = "https://example.invalid/?a=1&api_key=@S@"'),
    "after a short option": arguments("--pass", "@S@"),
    "after an option with one dash": arguments("-password", "@S@"),
    "joined to its option": arguments("--auth-token=@S@"),
    "on the line after its option": config(SERVER + 'args = [\n"--api-key",\n"@S@", 1]'),
    "passed to a container": arguments("run", "-e", "DB_PASSWORD=@S@", "image"),
    "in JSON within an argument": arguments("--config", '{"apiKey":"@S@"}'),
    "in an agent": {"agents/a.toml": AGENT + 'api_key = "@S@"'},
    "in a hook": hook('TOKEN="@S@" guard --password @S@'),
    "after a quoted option": hook("guard '--token' '@S@'"),
    "again with nothing to mark it": hook("TOKEN=@S@ guard @S@"),
    "in a PowerShell hook": hook("$env:API_TOKEN='@S@'; guard"),
    "in a rule": saved("rm", "--token", "@S@"),
    "in a saved script": saved("/bin/bash", "-lc", "curl -u me:@S@ x > y"),
    "after another scheme": saved("curl", "-H", "Authorization: ApiKey @S@"),
    "for redis": saved("redis-cli", "-a", "@S@"),
    "for mysql": saved("mysql", "-uroot", "-p@S@"),
    "for sshpass": saved("sshpass", "-p", "@S@", "ssh"),
    "through a variable": rules('PASSWORD = "@S@"\nprefix_rule(pattern=["git", "push", PASSWORD])'),
    "in a justification": rules('prefix_rule(["rm"], "prompt", justification="token=@S@")'),
    "in a plugin's server": plugin_servers('{"mcpServers": {"a": {"command": "a", "env": {"TOKEN": "@S@", "N": 1}}}}'),
    "in the home's .env": {"config.toml": "", ".env": "CODEX_API_KEY=@S@\nnot a line\n"},
}
# Only their position does.
UNNAMED = {
    "under a meaningless name": config(SERVER + 'env = { DB = "@S@" }'),
    "under the name of a harmless setting": config(SERVER + 'env = { model = "@S@" }'),
    "as a model": config('model = "@S@"'),
    "as a provider": config('model_provider = "https://me:@S@@example.invalid/v1"'),
    "as a profile": config('profile = "@S@"'),
    "as a version": config(SERVER + 'version = "@S@"'),
    "as a trust hash": config('[hooks.state.x]\ntrusted_hash = "@S@"'),
    "as a variable's name": config(ENV + "@S@ = 1"),
    "within a header's name": config(SERVER + 'http_headers = { "X-Team: @S@" = "" }'),
    "as a server's name": config('[mcp_servers.@S@]\ncommand = "sh"'),
    "as a writable root": config('sandbox_mode = "workspace-write"\nsandbox_workspace_write.writable_roots = ["@S@"]'),
    "in an expected command": {"config.toml": "", "codexlint.toml": '[expect]\n"login -x @S@" = "forbidden"\n'},
    "in a misspelt table": config(SERVER + 'evn = { DB = "@S@" }'),
    "under an unknown key": config('mystery = "@S@"'),
    "as an enum's value": config('sandbox_mode = "@S@"'),
    "as a whole table": config(SERVER + 'env = "@S@"'),
    "set for the shell": config('[shell_environment_policy]\nset = { X = "@S@", N = 1 }'),
    "in an odd header": config(SERVER + 'http_headers = { X-Team = "@S@" }'),
    "in query parameters": config('[model_providers.p]\nname = "p"\nquery_params = { k = "@S@", n = 1 }'),
    "in an exporter's headers": config('[otel.exporter.otlp-http]\nheaders = { x = "@S@" }'),
    "in place of a variable's name": config(SERVER + 'bearer_token_env_var = "@S@"'),
    "in place of a header's variable": config(SERVER + 'env_http_headers = { Authorization = "@S@" }'),
    "in a comment beside it": config(ENV + 'DB = "x" # was @S@'),
    "alone on a line": config(ENV + "@S@"),
    "in a merge conflict": config('<<<<<<< ours\nx = "@S@"\n=======\n>>>>>>> theirs'),
    "after a bad escape": config(SERVER + 'env = { DB = "\\q@S@" }'),
    "after a line break in a string": config(SERVER + 'env = { DB = "x\\n@S@" }'),
    "in a file with a BOM and CRLF": {"config.toml": "\ufeff" + (ENV + 'DB = ["@S@"]\n').replace("\n", "\r\n")},
    "in JSON pasted into TOML": config('{"mcpServers": {"a": {"env": {"DB": "@S@"}}}}'),
    "as a bare argument": arguments("@S@"),
    "after an unknown option": arguments("--license=@S@"),
    "joined to a short option": arguments("-k@S@"),
    "as a URL's user": arguments("https://@S@@example.invalid/repo.git"),
    "in a URL's path": arguments("https://example.invalid/mcp/@S@/sse"),
    "in an unnamed query field": arguments("https://example.invalid/?u=@S@"),
    "in a URL's fragment": arguments("https://example.invalid/#@S@"),
    "in a URL with no scheme": arguments("me:@S@@tcp(db:3306)/app"),
    "where a quote is cut": config(f'sandbox_mode = "{"word " * 12}@S@"'),
    "where a word is cut": config(f'sandbox_mode = "{"x/" * 30}@S@"'),
    "beside a variable that is not expanded": arguments("$HOME/x,@S@"),
    "in notify": config('notify = ["push", "@S@", 1]'),
    "in a profile": {"config.toml": "", "work.config.toml": SERVER + 'env = { DB = ["@S@"] }'},
    "in an agent's server": {"agents/a.toml": AGENT + SERVER + 'env = { DB = "@S@" }'},
    "in a webhook": hook("curl https://chat.example/bot1234:@S@/send"),
    "piped in a hook": hook("echo @S@|login"),
    "in a hook's form data": hook('curl -d "user=me&id=@S@" example.invalid'),
    "in a hook in TOML": config('[[hooks.Stop]]\nhooks = [{ type = "command", command = "send @S@" }]'),
    "in broken JSON": {"hooks.json": '{"hooks": {"Stop": [{"hooks": [{"command": "send @S@" "type"}]}]}}'},
    "in a comment in JSON": {"hooks.json": '// @S@\n{"hooks": {}}'},
    "as a rule's word": saved("git", "push", "@S@"),
    "as an alternative": rules('prefix_rule(pattern=["rm", ["a", "@S@"]])\n' * 2),
    "in words that are run together": rules('prefix_rule(pattern=["deploy now @S@"], decision="forbidden")'),
    "as a decision": rules('prefix_rule(pattern=["x"], decision="@S@")'),
    "in an example": rules('prefix_rule(pattern=["x"], match=["y @S@"])'),
    "through a meaningless variable": rules('X = "@S@"\nprefix_rule(pattern=["git", "push", X])'),
    "through a format": rules('X = "@S@"\nprefix_rule(pattern=["git", "push", "to-%s" % X])'),
    "in a rule that does not parse": rules('prefix_rule(pattern=["login" "@S@"]'),
    "in a plugin's arguments": plugin_servers('{"a": {"command": "a", "args": "@S@ ${PLUGIN_ROOT}"}}'),
    "unnamed in the home's .env": {"config.toml": "", ".env": "CODEX_X=@S@\n@S@\n"},
}
