import json

import pytest

from codexlint.codex.platform import Platform
from tests.support import AGENT, TRUST, hooks_json, needs_posix, rule

pytestmark = needs_posix("home folders as POSIX spells them")

CHECK = "placeholder-path"
CONFIG, RULES, HOOKS = "~/.codex/config.toml", "~/.codex/rules/safety.rules", "~/.codex/hooks.json"

TEMPLATE_HOMES = [
    *("/Users/YOUR_USERNAME", "/Users/yourname", "/Users/yourusername", "/Users/your-user-name", "/Users/you"),
    *("/Users/USERNAME", "/Users/me", "/Users/Your Name", "/Users/...", "/Users/xxx", "/Users/[username]"),
    *("/home/<user>", "/home/<your name>", "/home/{user}", "/home/{{ user }}", "/home/user", "/home/myuser"),
    *("/home/__USER__", "/home/REPLACE_WITH_USER", "/home/CHANGEME", "/home/john.doe", "/home/USERNAME_HERE"),
    *("C:\\Users\\yourname", "C:/Users/<you>", "/mnt/c/Users/YourUser", "/Users/你的用户名"),
]
TEMPLATE_PATHS = {
    "/path/to/server.js": "/path/to/server.js",
    "/ABSOLUTE/PATH/TO/repo": "/ABSOLUTE/PATH/TO/repo",
    "--root=/path/to/your/project": "/path/to/your/project",
    "C:\\path\\to\\x.exe": "C:\\path\\to\\x.exe",
    "/opt/path/to/x": "/path/to/x",
    "/path-to-repo/x": "/path-to-repo/x",
    "PATH_TO_REPO/x": "PATH_TO_REPO",
    "/your/project": "/your/project",
    "~/code/your-repo": "your-repo",
    "YOUR_PROJECT_DIR/x": "YOUR_PROJECT_DIR",
    "<CODEX_HOME>/hooks/x.py": "<CODEX_HOME>",
    "~/src/<repo>": "<repo>",
    "<path-to-server>": "<path-to-server>",
    "{{PROJECT_ROOT}}/x": "{{PROJECT_ROOT}}",
    "__HOME__/bin/x": "__HOME__",
    "sqlite:////Users/you/a.db": "/Users/you",
    "file:///home/<user>/a": "/home/<user>",
}
INNOCENT = [
    *("https://example.com/home/user", "https://example.com/path/to/mcp", "https://x.test/?next=/home/user"),
    *("git@example.com:your-org/x.git", "src/home/user/a", "./home/user", "../Users/you", "**/home/user"),
    *("$ROOT/home/user", "${ROOT}/Users/you", "~/home/user", "/srv/home/user", "/var/lib/mysql", "/opt/yourls"),
    *("~/code/your-spotify", "/home/$USER/x", "/Users/${USER}", "/home/*", "/home/[a-z]*", "/home/{a,b}", "/home"),
    *("/Users/Shared/x", "/home/linuxbrew/.linuxbrew/bin", "/home/node/app", "/home/runner/work", "C:\\Users\\Public"),
    *("path-to-regexp", "node_modules/path-to-regexp/x", "$PATH_TO_REPO/x", "${YOUR_DIR}/x", "/usr/xpath/tools"),
    *("s/<br>/x/", "(?P<path>.*)/x", "<your-api-key>", "pkg/__name__/x", "{HOME}/bin/x", "/opt/path/tomcat"),
]


def server(*args, command="node"):
    return f'[mcp_servers.docs]\ncommand = "{command}"\nargs = {json.dumps(args, ensure_ascii=False)}\n'


def messages(world, *arguments):
    return [finding["message"] for finding in world.findings(*arguments, only=CHECK)]


@pytest.fixture
def log_in(world, monkeypatch):
    def as_user(name, home):
        for variable, value in {"HOME": home, "USER": name, "LOGNAME": name, "CODEX_HOME": world.home}.items():
            monkeypatch.setenv(variable, str(value))

    return as_user


@pytest.fixture(params=["usual", "elsewhere"])
def either_home(request, log_in, world):
    log_in("dev", "/home/dev" if request.param == "usual" else world.user)


@pytest.mark.usefixtures("either_home")
@pytest.mark.parametrize(
    ("written", "part"), [*((f"{home}/x", home) for home in TEMPLATE_HOMES), *TEMPLATE_PATHS.items()]
)
def test_template_spellings(world, written, part):
    world.write({CONFIG: server(written), RULES: rule("forbidden", "shred", written)})
    assert [message.split(", so")[0] for message in messages(world)] == [f"`{part}` is a placeholder"] * 2


@pytest.mark.parametrize("written", INNOCENT)
def test_innocent_paths(world, written):
    world.write({CONFIG: server(written), RULES: rule("forbidden", "shred", written)})
    assert messages(world) == []


@pytest.mark.parametrize(
    ("name", "home", "written", "problem"),
    [
        ("user", "/home/user", "/home/user/x", None),
        ("me", "/srv/people/me", "/home/me/x", None),
        ("ann", "/Users/Ann Lee", "/Users/Ann Lee/x", None),
        ("dev", "/home/team/dev", "/home/team/dev/x", None),
        ("user", "/home/user", "/Users/user/x", "`/Users/user` is not your home folder"),
        ("dev", "/home/dev", "/home/devon/x", "`/home/devon` is not your home folder"),
        ("dev", "/home/dev", "/usr/bin:/home/yourls/bin", "`/home/yourls` is not your home folder"),
        ("dev", "/srv/dev", "/Users/myra", "`/Users/myra` is not your home folder"),
    ],
)
def test_real_names(world, log_in, name, home, written, problem):
    log_in(name, home)
    world.write({CONFIG: server(written)})
    assert [message.split(", so")[0] for message in messages(world)] == ([problem] if problem else [])


@pytest.mark.parametrize(
    ("command", "args", "pointed"),
    [
        ("docker", ["run", "-w", "/home/user", "-v", "./a:/home/mcp/a", "-e", "HOME=/home/mcp", "image"], []),
        ("ssh", ["box", "/home/deploy/bin/server"], []),
        ("sh", ["-c", "podman run -w /home/mcp image"], []),
        ("docker", ["run", "-v", "/home/alice/a:/home/mcp/a", "image"], ["/home/alice"]),
        ("docker", ["run", "--mount", "type=bind,dst=/home/mcp,src=/Users/alice/a", "image"], ["/Users/alice"]),
        ("ssh", ["box", "/home/YOUR_USER/server"], ["/home/YOUR_USER"]),
    ],
)
def test_containers_and_servers_have_their_own_homes(world, command, args, pointed):
    world.write({CONFIG: server(*args, command=command)})
    assert [found[3] for found in world.summary(only=CHECK)] == pointed


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({RULES: rule("prompt", "cat", "/Users/you/.ssh")}, ("error", "ignored")),
        ({RULES: rule("allow", "/Users/you/bin/fmt")}, ("warning", "ignored")),
        ({RULES: 'H = "/Users/you"\nprefix_rule(["a", H], "prompt")\nprefix_rule([H + "/b"])\n'}, ("error", "ignored")),
        ({CONFIG: 'model_instructions_file = "/Users/you/a.md"\n'}, ("error", "fatal")),
        ({CONFIG: '[agents.a]\ndescription = "A"\nconfig_file = "/Users/you/a.toml"\n'}, ("error", "dropped")),
        ({CONFIG: server("/Users/you") + "enabled = false\n"}, ("note", "ignored")),
        ({CONFIG: '[mcp_servers.prompt]\ncommand = "/Users/you/x"\n'}, ("warning", "ignored")),
        ({CONFIG: '[permissions.p.filesystem]\n"/Users/you/.ssh" = "deny"\n'}, ("error", "ignored")),
        ({CONFIG: '[projects."/Users/you/a"]\n[projects."/Users/you/b"]\n'}, ("note", "advice")),
        ({HOOKS: hooks_json("uv run --script /Users/you/guard.py")}, ("error", "ignored")),
        ({HOOKS: hooks_json("guard --log /Users/you/log")}, ("warning", "ignored")),
        ({HOOKS: hooks_json("/Users/you/ding", event="Stop")}, ("warning", "ignored")),
        (
            {"~/.codex/agents/a.toml": AGENT + '[[skills.config]]\npath = "/Users/you/SKILL.md"\nenabled = false\n'},
            ("warning", "ignored"),
        ),
        (
            {
                CONFIG: 'model_instructions_file = "/Users/you/a.md"\n' + TRUST,
                ".codex/config.toml": 'model_instructions_file = "config.toml"\n',
            },
            ("note", "advice"),
        ),
    ],
)
def test_what_it_costs(world, files, expected):
    world.write(files)
    assert world.summary(only=CHECK) == [(CHECK, *expected, "/Users/you")]


@pytest.mark.parametrize(
    "files",
    [
        {RULES: '# /Users/you\nprefix_rule(["a"], "prompt", justification="see /path/to/x")\n'},
        {RULES: 'prefix_rule(["shred", ["/Users/alice", "{HOME}"]], "forbidden")\n'},
        {RULES: rule("forbidden", "shred", "/Users/alice") + rule("forbidden", "shred", "{HOME}")},
        {CONFIG: '# /Users/you\ndeveloper_instructions = "Write /path/to/file"\n'},
        {"~/.codex/agents/a.toml": AGENT.replace("Help.", "Cite /path/to/file or /Users/you.")},
        {HOOKS: hooks_json("echo 'see /path/to/docs' >&2", "true # was /Users/you/x", statusMessage="/Users/you")},
        {HOOKS: hooks_json("true", commandWindows="C:\\Users\\alice\\x.cmd")},
    ],
)
def test_prose_comments_and_other_machines_stay_quiet(world, files):
    world.write(files)
    assert messages(world) == []


def test_a_project_is_for_everyone(world, log_in):
    log_in("dev", "/home/dev")
    world.write({".codex/rules/a.rules": rule("allow", "/home/dev/bin/a") + rule("allow", "/home/dev/bin/b")})
    (finding,) = world.findings(".", only=CHECK)
    assert finding["message"] == "`/home/dev` is one person's home folder, so this rule works for nobody else"
    assert finding["fix"]["title"] == "Delete the allows that name it"


def test_with_no_home_in_sight(world):
    world.home.rmdir()
    world.write({".codex/config.toml": server("/Users/alice/a", "/path/to/b")})
    assert world.summary(".", only=CHECK) == [
        (CHECK, "warning", "advice", "/Users/alice"),
        (CHECK, "warning", "ignored", "/path/to/b"),
    ]


def test_a_copied_home_may_name_its_owner(world):
    world.write({"dotfiles/.codex/config.toml": server("/Users/alice/a", "/Users/you/b")})
    assert [found[3] for found in world.summary("dotfiles", only=CHECK)] == ["/Users/you"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (RULES, 'prefix_rule(["shred", ["@", "@/"]], "forbidden", match=["shred @"], not_match=["shred @th"])\n'),
        (RULES, 'H = "@"\nprefix_rule(["a", H + "/x"], "forbidden")\nprefix_rule(["b", f"{H}/y"], "prompt")\n'),
        (RULES, 'H = "@"\nprefix_rule(["a", H], "forbidden")\nprefix_rule(["b", H], "allow")\n'),
        (RULES, 'prefix_rule(["@/bin/fmt"])\r\n'),
        (CONFIG, '[mcp_servers.a]\ncommand = "node" # keep\nargs = ["@/a:@/b", "@"]\n'),
        (CONFIG, '[sandbox_workspace_write]\nwritable_roots = ["@/cache"]\n'),
        (HOOKS, hooks_json("python3 @/guard.py")),
    ],
)
def test_fixes(world, log_in, name, text):
    log_in("dev", "/home/dev")
    before, after = text.replace("@", "/Users/you"), text.replace("@th", "/Users/youth").replace("@", "/home/dev")
    world.write({name: before})
    world.run("check", "--select", CHECK, "--fix")
    only_guards = "forbidden" in text and "allow" not in text
    assert world.read(name) == (after if only_guards else before)
    world.run("check", "--select", CHECK, "--fix", "--unsafe-fixes")
    assert world.read(name) == after


def test_a_denied_path_is_made_portable(world):
    world.write({CONFIG: '[permissions.p.filesystem]\n"/Users/you/.ssh" = "deny"\n'})
    world.run("check", "--select", CHECK, "--fix")
    assert world.read(CONFIG) == '[permissions.p.filesystem]\n"~/.ssh" = "deny"\n'


@pytest.mark.parametrize(
    ("home", "files"),
    [
        ("/home/dev", {CONFIG: server("C:\\Users\\you\\a")}),
        ("/home/dev", {RULES: 'N = "you"\nprefix_rule(["a", "/Users/" + N], "forbidden")\n'}),
        ("/Users/Ann Lee", {HOOKS: hooks_json("/Users/you/guard")}),
    ],
)
def test_no_fix_that_would_leave_it_broken(world, log_in, home, files):
    log_in("dev", home)
    world.write(files)
    assert [bool(finding["fix"]) for finding in world.findings(only=CHECK)] == [False]


@pytest.mark.parametrize(("platform", "home"), [("windows", r"C:\Users\ann"), ("macos", "/Users/ann")])
def test_a_home_on_another_platform_may_be_the_users_own(world, platform, home):
    world.write({"~/.codex/rules/a.rules": rule("forbidden", "shred", home)})
    assert bool(world.findings("--platform", platform, only="placeholder-path")) == Platform(platform).is_host
