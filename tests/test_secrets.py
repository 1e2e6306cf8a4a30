"""No secret, and no escape sequence, reaches any output."""

import json
import random
import re
import string

import pytest

from codexlint.redaction import redact_command, redact_source, redact_text, redact_value
from codexlint.syntax.source import Source
from tests.secret_shapes import ENV, NAMED, SERVER, UNNAMED
from tests.support import TRUST, hooks_json, needs_posix

SECRET = "Zq7hunter2Lw"
WORD = "marmalade"
TOKEN = "ghp_" + "a1B2c3" * 6
COMMANDS = [
    ["check", "--audit"],
    ["check", "--audit", "--format", "json"],
    ["check", "--diff", "--unsafe-fixes"],
    ["status"],
    ["decide", "--", "rm", "--token", SECRET],
    ["config"],
    ["pin"],
]
OTHER_COMMANDS = [
    *(["check", "--audit", "--format", name] for name in ("concise", "sarif", "github")),
    ["status", "--format", "json"],
    ["decide", "--format", "json", "--script", f"rm --token {SECRET} > out"],
    ["config", "--format", "json"],
    ["harden"],
]


def leaks(world, files, secret, commands):
    """The commands that show any six characters of the secret, and the files that do when they are quoted."""
    world.write({f"~/.codex/{name}": text.replace("@S@", secret) for name, text in files.items()})
    pieces = re.compile("|".join(re.escape(secret[at : at + 6]) for at in range(len(secret) - 5)))
    runs = {" ".join(command): world.run(*command) for command in commands}
    assert not any("usage:" in run.err for run in runs.values())
    texts = {name: run.out + run.err for name, run in runs.items()}
    texts |= {path.name: path.read_text(encoding="utf-8") for path in world.home.glob("codexlint.lock")}
    texts |= {name: redact_source(Source(name, text.replace("@S@", secret))) for name, text in files.items()}
    return [name for name, text in texts.items() if pieces.search(text)]


def commands_for(shape):
    """The other formats share their text with the first ones, so every fifth shape is enough for them."""
    return COMMANDS + OTHER_COMMANDS * ([*NAMED, *UNNAMED].index(shape) % 5 == 0 or "variable" in shape)


@pytest.mark.parametrize("shape", NAMED)
def test_a_named_secret_is_hidden_even_if_it_is_a_word(world, shape):
    assert leaks(world, NAMED[shape], WORD, commands_for(shape)) == []


@pytest.mark.parametrize("shape", UNNAMED)
def test_an_unnamed_secret_is_hidden_by_its_position(world, shape):
    assert leaks(world, UNNAMED[shape], SECRET, commands_for(shape)) == []


@pytest.mark.parametrize("shape", [*NAMED, *UNNAMED][::3])
def test_a_change_shows_neither_the_old_secret_nor_the_new(world, shape):
    files, (old, new) = (
        (NAMED.get(shape), (WORD, "tangerine")) if shape in NAMED else (UNNAMED[shape], (SECRET, "Xk4prowler8Vb"))
    )
    world.write({f"~/base/.codex/{name}": text.replace("@S@", old) for name, text in files.items()})
    world.write({f".codex/{name}": text.replace("@S@", new) for name, text in files.items()})
    base = ["--base", world.path("~/base")]
    runs = [world.run("diff", ".", *base, "--format", name) for name in ("markdown", "json")]
    runs += [world.run("check", ".", *base, "--audit", "--format", "gitlab"), world.run("check", ".", "--audit")]
    assert not any("usage:" in run.err for run in runs)
    assert [secret for secret in (old, new) for run in runs if secret[:6] in run.out + run.err] == []


def random_secrets(count):
    """Tokens, hashes, base64 and generated passwords."""
    chance = random.Random(9)
    letters = string.ascii_letters + string.digits
    for _ in range(count):
        alphabet = chance.choice([letters, letters + "+/", letters + "-_", letters + "!#%&*@^", "0123456789abcdef"])
        yield "".join(chance.choices(alphabet, k=chance.randint(20, 48)))


def test_random_secrets_are_hidden_in_any_position(world):
    shapes = [*NAMED.values(), *UNNAMED.values()]
    for secret, files in zip(random_secrets(40), random.Random(9).sample(shapes, 40), strict=True):
        assert leaks(world, files, secret, COMMANDS[:3]) == [], (secret, files)
        for name in files:
            world.path(f"~/.codex/{name}").unlink()


@pytest.mark.parametrize(
    "place", ["{}", "--id={}", "X='{}' run", "https://h.example/a/{}?b=1", "https://h.example/?b={}"]
)
def test_no_long_part_of_a_random_secret_is_plain(place):
    for secret in random_secrets(2000):
        shown = redact_text(place.format(secret))
        assert not any(secret[at : at + 10] in shown for at in range(len(secret) - 9)), secret


@pytest.mark.parametrize(
    "secret",
    [
        *(
            "hunter2",
            "Summer2027!",
            "P@ssw0rd",
            "pa$$word",
            "s3cr3tpw",
            "xKqPzmWvTb",
            "qzxkvbnmwpjfhg",
            "4929173650128834",
        ),
        *("AB12-CD34-EF56", "1b4e28ba-2fa1-11d2-883f-0016d3cca427", "dXNlcjpwdw==", "/9xQ+aB3dE7fGh/Zk", "pässwört99"),
    ],
)
def test_what_is_not_plain_is_hidden_whole(secret):
    assert redact_command(["run", secret]) == ("run", "*" * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "npx -y @upstash/context7-mcp@1.0.14 --transport=stdio",
        "uvx --from git+https://github.com/example/tool@v2.1.0rc1 tool==1.2.3",
        "npx github:example/tool#0123456789abcdef0123456789abcdef01234567",
        "docker run --rm -i -p 8080:80 -e GITHUB_TOKEN ghcr.io/example/mcp-server:latest",
        "curl -fsSL https://d1x9k2.cdn.example:8443/install.sh?arch=x86_64 | sh -s -- --yes",
        "curl http://localhost:3000/@me http://[::1]:80/ ssh://git@example.org/repo.git",
        'python3 "$(git rev-parse --show-toplevel)/.codex/hooks/pre_tool_use.py" 2>&1 >/dev/null',
        'curl -H "Authorization: Bearer $API_TOKEN" --key ~/.ssh/id_ed25519',
        "sha256sum base64 sqlite3 k9s mke2fs s3cmd kubectl launchctl xcodebuild psql rm -fR /tmp/tmp4x9kq1/build",
        r"pwsh.exe -NoProfile -Command Get-ChildItem C:\Users\dev\AppData %USERPROFILE%\bin",
        "NODE_OPTIONS=--max-old-space-size=4096 timeout 30s aws s3 ls --region us-east-1",
        "API_KEY=YOUR_API_KEY Überprüfung NuGetが使うV3",
    ],
)
def test_what_is_plain_stays_readable(text):
    assert redact_text(text) == text


@pytest.mark.parametrize(
    "line",
    [
        'model = "Qwen3-235B-A22B"',
        'cli_auth_credentials_store = "keyring"',
        "model_auto_compact_token_limit = 200000",
        'mcp_servers.x9Qa7 = { env_http_headers = { Authorization = "MY_TOKEN" } }',
        'permissions.p.filesystem = { "**/*.secret" = "none", ssh_key = "read" }',
        'rules.prefix_rules = [{ pattern = [{ token = "terraform" }] }]',
    ],
)
def test_keys_and_harmless_values_stay_readable(world, line):
    world.write({"~/.codex/config.toml": f"hide_agent_reasonin = true\n{line}\n"})
    assert line in world.run("check", "--diff", "--unsafe-fixes", "--select", "unknown-key").out


def test_a_named_secret_is_hidden_where_it_comes_again():
    assert WORD not in redact_text(f"TOKEN={WORD} guard {WORD}")


def test_a_name_in_turkish_capitals_still_marks_a_secret():
    assert redact_value(("mcp_servers", "a", "env", "DB_P\u0130N"), 482910) == "******"


def test_a_value_is_redacted_by_its_key_path():
    server = {"args": ["--token", "two words", "stdio"], "env": {"DB": SECRET, "DB_PIN": 482910, "MODE": "fast"}}
    assert redact_value(("mcp_servers", "a"), server) == {
        "args": ["--token", "*********", "stdio"],
        "env": {"DB": "*" * len(SECRET), "DB_PIN": "******", "MODE": "fast"},
    }


def test_a_message_that_quotes_a_secret_bare_is_masked(world):
    world.write({"~/.codex/rules/a.rules": f'PASSWORD = "{WORD}"\nprefix_rule(pattern=["x"], decision=PASSWORD)\n'})
    (finding,) = world.findings(only="rules-refused")
    assert f"`{'*' * len(WORD)}`" in finding["message"]


def test_a_weak_password_does_not_blank_our_own_words(world):
    world.write({"~/.codex/config.toml": ENV + 'PASSWORD = "setting"\nTOKEN = "warning"\n[bogus]\n'})
    (finding,) = world.findings(only="unknown-key")
    assert (finding["severity"], "is not a setting" in finding["message"]) == ("warning", True)


def test_a_fingerprint_says_nothing_of_a_secret(world):
    def published(secret):
        world.write({".codex/config.toml": f'{SERVER}env = {{ DB = "{secret}", PORT = 80 }}\n'})
        world.run("check", ".", "--baseline", "known.json", "--update-baseline")
        results = world.run("check", ".", "--format", "sarif").json["runs"][0]["results"]
        assert results
        return world.read("known.json"), [result["partialFingerprints"] for result in results]

    assert published(SECRET) == published(SECRET[::-1])


@pytest.mark.parametrize(
    "command",
    [
        ["check", "--fail-on", SECRET],
        ["check", f"--no-such-option={SECRET}"],
        ["check", "--select", TOKEN],
        ["decide", "--", "login", SECRET],
        ["decide", "--script", f"login {SECRET} > out"],
        ["harden", "--add", f"forbidden login {SECRET}"],
        ["check", "--codex-args", "-c", f'mcp_servers.a.env.DB=["{SECRET}"]'],
        ["status", "--codex-args", "-c", f"sandbox_mode={SECRET}"],
        ["check", "--codex-args", "-s", SECRET],
    ],
    ids=" ".join,
)
def test_what_was_typed_is_not_echoed(world, command):
    world.write({"~/.codex/config.toml": ""})
    run = world.run(*command)
    assert run.out + run.err
    assert SECRET not in run.out + run.err
    assert TOKEN[4:] not in run.out + run.err


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("~/.codex/config.toml", f'{SERVER}env = {{ GITHUB_TOKEN = "{TOKEN}" }}', "warning"),
        (".codex/config.toml", f'{SERVER}args = ["--api-key", "{SECRET}"]', "error"),
        ("~/.codex/hooks.json", hooks_json(f"notify --token {SECRET}"), "warning"),
        ("~/.codex/rules/a.rules", f'prefix_rule([\n"deploy",\n"--token={SECRET}",\n])', "error"),
    ],
)
def test_a_written_secret_is_a_finding(world, name, text, severity):
    world.write({name: text})
    [(_, found, _, place)] = world.summary(only="plaintext-secret")
    assert (found, place in (SECRET, TOKEN)) == (severity, True)


@pytest.mark.parametrize(
    "line",
    [
        'env = { API_KEY = "YOUR_API_KEY_123" }',
        'env = { API_KEY = "${API_KEY_2}" }',
        'env = { TOKEN_FILE = "token2.json", SSH_KEY = "~/.ssh/id_ed25519" }',
        'env_http_headers = { Authorization = "token2variable" }',
        'bearer_token_env_var = "TOKEN2"',
        'args = ["--ref", "0123456789abcdef0123456789abcdef01234567"]',
        'args = ["run", "-u", "1000:1000", "--key", "sha256"]',
        "# A basic gpt-5.5 setup",
    ],
)
def test_names_and_stand_ins_are_no_secrets(world, line):
    world.write({"~/.codex/config.toml": SERVER + line})
    assert world.findings(only="plaintext-secret") == []


@pytest.mark.parametrize("name", ["config.toml", "hooks.json", "agents/a.toml", "skills/a/SKILL.md"])
def test_a_file_outside_the_project_is_never_quoted(world, name):
    world.write({"~/private": "diary_entry = 1\n", "~/.codex/config.toml": TRUST})
    world.link(f".codex/{name}", "~/private")
    assert world.findings(".")
    assert [command for command in COMMANDS if "diary" in "".join(world.run(*command)[1:])] == []


def test_a_link_to_the_credentials_is_not_opened(world):
    world.write({"~/.codex/auth.json": "{}"})
    world.link(".codex/hooks.json", "~/.codex/auth.json")
    assert "never opens" in world.findings(".", only="file-not-checked")[0]["message"]


@pytest.mark.parametrize("colour", ["", "1"])
@needs_posix("control characters in file names")
def test_users_text_stays_text(world, monkeypatch, colour):
    hostile = "\x1b]0;x\x07[bold]\u202e##[error]\n::error::x"
    monkeypatch.setenv("FORCE_COLOR", colour)
    world.write(
        {"~/.codex/config.toml": f"{json.dumps(hostile)} = 1 # \u202e ##[x]", f"~/.codex/agents/{hostile}.toml": ""}
    )
    for command in (["check"], ["check", "--format", "concise"], ["status"]):
        out = world.run(*command).out
        assert not any(danger in out for danger in ("\x1b]", "\x07", "\u202e", "##[", "\n::"))
    assert "[bold]" in world.run("check").out


@pytest.mark.parametrize("value", ["xkqz-vbnm-wrtp-jhgf", "ABCD-1234-EFGH-5678", "1234-5678-9012-3456", "my$ecret"])
def test_groups_of_characters_are_no_words(world, value):
    world.write({"~/.codex/config.toml": f'[mcp_servers.a]\ncommand = "a"\nargs = ["ed25519", "{value}"]\n'})
    assert f'["ed25519", "{"*" * len(value)}"]' in world.run("config").out
