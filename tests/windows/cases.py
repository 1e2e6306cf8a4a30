"""Questions on which Codex for Windows differs from Codex on Linux. A seed varies them.

The scripts reach a live session, so each is harmless, although the bed's PowerShell runs nothing.
"""

import itertools
import json
import random

from tests.support import rule

CONFIG, RULES = "home/config.toml", "home/rules/a.rules"
SANDBOXED = '[windows]\nsandbox = "unelevated"\n'

SPELLINGS = [
    *("git", "GIT", "Git", "git.exe", "GIT.EXE", "git.cmd", "git.bat", "git.com", "git.ps1", "git.exe.exe", "git."),
    *(r".\git.exe", "./git", r"..\bin\Git.cmd", r"C:\x\git.exe", "C:/x/git.exe", r"c:\x\git.exe", r"C:\x\..\x\git.exe"),
    *(r"C:\y\git.exe", r"\\server\share\git.exe", r"~\git.exe", "/usr/bin/git", r"C:\x\git", "gít", "GÍT"),
]
EXECUTABLES = [
    *[("git", [path]) for path in (r"C:\x\git.exe", "C:/x/git.exe", r"C:\x\GIT.CMD", r"\\server\share\git.exe")],
    *[("git", [path]) for path in ("/usr/bin/git", r"\x\git.exe", "C:git.exe", r"~\git.exe", r"C:\x\hg.exe")],
    *[(name, [r"C:\x\git.exe"]) for name in ("git.exe", "GIT", r"x\git", "x/git", "C:git")],
    ("git", []),
]
WORDS = [
    *(
        "a",
        "b.txt",
        "-x",
        "--long",
        "--a=b",
        "-1",
        "1",
        "0",
        "'q r'",
        "'it''s'",
        '"d e"',
        '"a`tb"',
        "*.txt",
        "~",
        "~/x",
    ),
    *("HEAD~1", r"C:\data", r".\src", "..", ".", "a/b", "/f", "é", "a=b", "%x%", "--a=b=c", "--=b", "--a=", "-a:b"),
    *(
        "--a:b",
        "01",
        "1.5",
        "1a",
        '"a""b"',
        "''",
        "a`tb",
        "a` b",
        "a#b",
        "#c",
        "<# c #>",
        "-",
        "--",
        "a:b",
        "@a",
        "a@b",
    ),
    *("$a", '"$a"', "a,b", "(a)", "{a}", "[a]", "a'b'", "'a'b", "--%", "2>&1", "> $null", "-a=b", "\u2013x", "`\n a"),
]
PROGRAMS = ["tool", "Get-Thing", r"C:\t\tool.exe", r".\tool.ps1", "./tool", "tool.exe"]
ODD_PROGRAMS = ["7z", "exit", "using", "'tool'", "& tool", ". tool", "~/tool", "$env:A='1'; tool", "#requires -a\ntool"]
JOINTS = ["; ", " | ", " && ", " || ", "\n", "\r\n", " &&\n", " |\n", "\n| ", " ;; ", " & ", " # c\n", " | # c\n"]
RULED_SCRIPTS = [
    *("git push", "GIT.exe push", r"C:\x\git.exe push a", r"cd C:\users; git push", "tool | git push", "git push 2>&1"),
    *("& git push", "git push a,b", "git push # c", "if (1) { git push }", "cmd /c git push", "pwsh -c 'git push'"),
    *("git 'push'", "git Push", "git ask", "tool; git ask", "Get-Date", "get-date", "Get-Date; git ask", "tool"),
    *("Remove-Item none -WhatIf -Force", "ri none -WhatIf -FORCE 2>&1", "Remove-Item none -WhatIf -Force:$true"),
    *("Remove-Item none -WhatIf -Recurse", "Remove-Item none -WhatIf -Fo", "rm none -WhatIf -f", "echo del -Force"),
    *("echo del; echo -Force 2>&1", "echo 'del -Force' 2>&1", "if (1) {rd none -WhatIf -Force}"),
]
SESSION_RULES = rule("forbidden", "git", "push") + rule("prompt", "git", "ask") + rule("allow", "Get-Date")
TRUST_KEYS = [
    *(r"{ROOT}\Projé", r"{root}\projé", r"{Root}\PROJé", r"{ROOT}\PROJÉ", "{ROOT}/Projé", r"{ROOT}\\Projé"),
    *("{ROOT}\\Projé\\", r"\\?\{ROOT}\Projé", r"{ROOT}\Projé\.", "{ROOT}"),
]
HANDLERS = [
    {"command": "a"},
    {"command": "a", "commandWindows": "b"},
    {"command": "a", "command_windows": r"& 'C:\é\b.ps1'", "timeout": 5},
    {"command": "a", "commandWindows": " "},
    {"command": "", "commandWindows": "b"},
    {"command": "a", "commandWindows": None},
    {"commandWindows": "b"},
]
HOOK_HASH = "sha256:734793e3064a7d46cd165afc6a58dcd8096081599eaed69163a0272b943fcac4"
"""That of the second handler above."""


def generate(seed):
    chance = random.Random(seed)
    for kind in (names, splitting, sessions, trust, hooks):
        for number, case in enumerate(kind(chance)):
            yield {"name": f"{kind.__name__}-{number}", "kind": kind.__name__, **case}


def names(chance):
    def commands(count):
        return [
            [program, chance.choice(["push", "push", "push", "PUSH"])] for program in chance.sample(SPELLINGS, count)
        ]

    yield {"files": {RULES: rule("forbidden", "git", "push")}, "commands": [[one, "push"] for one in SPELLINGS]}
    for _ in range(8):
        rules = [rule(decision, chance.choice(SPELLINGS[:5] + SPELLINGS), "push") for decision in ("allow", "prompt")]
        yield {"files": {RULES: "".join(rules) + rule("forbidden", "git", "push")}, "commands": commands(4)}
    for name, paths in EXECUTABLES:
        rules = f"host_executable({json.dumps(name)}, {json.dumps(paths)})\n" + rule("forbidden", "git", "push")
        yield {"files": {RULES: rules}, "commands": [[r"C:\x\git.exe", "push"], *commands(3)]}
    for program in chance.sample(SPELLINGS, 8):
        example = f"{chance.choice(['match', 'not_match'])}=[{json.dumps([program, 'push'], ensure_ascii=False)}]"
        yield {"files": {RULES: f'prefix_rule(["git", "push"], {example})\n'}, "commands": commands(1)}
    folded = 'prefix_rule(["Git", "push"], "forbidden", canonical_matching=True)\n'
    yield {"files": {RULES: folded}, "commands": commands(6)}


def splitting(chance):
    def command():
        return " ".join([chance.choice(PROGRAMS), *chance.choices(WORDS[:25] * 4 + WORDS, k=chance.randint(0, 3))])

    yield {"scripts": [f"tool {word} z" for word in WORDS]}
    yield {"scripts": [f"{program} a" for program in PROGRAMS + ODD_PROGRAMS]}
    yield {"scripts": [shape.format(joint) for joint in JOINTS for shape in ("a b{}c", "a{}")]}
    yield {"scripts": [chance.choice(JOINTS).join(command() for _ in range(chance.randint(1, 2))) for _ in range(50)]}


def sessions(chance):
    yield {"files": {CONFIG: 'sandbox_mode = "danger-full-access"\n', RULES: SESSION_RULES}, "scripts": RULED_SCRIPTS}
    sandboxes = [f'sandbox_mode = "{mode}"' for mode in ("read-only", "workspace-write", "danger-full-access")]
    sandboxes += ['default_permissions = ":workspace"', ""]
    granular = "{ granular = { sandbox_approval = false, rules = true, mcp_elicitations = true } }"
    switches = ["", SANDBOXED, "[features]\nexperimental_windows_sandbox = true\n"]
    trusted = _trust_entry(r"{ROOT}\project", "trusted")
    for sandbox, switch in itertools.product(sandboxes, switches):
        approval = chance.choice(['"on-request"', '"never"', granular])
        config = f"approval_policy = {approval}\n{sandbox}\n{switch}{trusted}"
        yield {"files": {CONFIG: config, RULES: SESSION_RULES}, "scripts": ["tool", "Get-Date", "git ask"]}
    yield {"files": {CONFIG: trusted, "project/.codex/config.toml": SANDBOXED}, "scripts": ["tool"]}
    yield {"files": {CONFIG: f'sandbox_mode = "workspace-write"\n{SANDBOXED}'.replace("unel", "el")}, "scripts": []}


def trust(chance):
    configs = [_trust_entry(key, "trusted") for key in TRUST_KEYS]
    pairs = [*itertools.permutations(TRUST_KEYS[:2]), *(chance.sample(TRUST_KEYS[::2], 2) for _ in range(4))]
    configs += [_trust_entry(first, "trusted") + _trust_entry(second, "untrusted") for first, second in pairs]
    for config in configs:
        yield {"files": {CONFIG: config, "Projé/.codex/config.toml": 'model = "of-the-project"\n'}, "cwd": "Projé"}


def hooks(chance):
    for handler in HANDLERS:
        yield {"files": {"home/hooks.json": _hooks_json(handler)}}
    for file in (r"{ROOT}\home\hooks.json", r"{root}\home\Hooks.json", "{ROOT}/home/hooks.json"):
        state = f"[hooks.state.'{file}:pre_tool_use:0:0']\ntrusted_hash = '{HOOK_HASH}'\n"
        for handler in HANDLERS[:2]:
            yield {"files": {CONFIG: state, "home/hooks.json": _hooks_json(handler)}}
    folder = "home/plugins/cache/shop/tool/1.0.0"
    contents = ["a.txt", "Z.txt", "a-b/c.txt", "a0.txt", "aB/c.txt", "a/b/c.ps1", "é/é.md", "scripts/__pycache__/a.pyc"]
    for count in (0, 2, 4, len(contents)):
        files = {".codex-plugin/plugin.json": '{"name": "tool"}', "hooks/hooks.json": _hooks_json(HANDLERS[1])}
        files |= dict.fromkeys(chance.sample(contents, count), "text\r\n")
        plugin = {f"{folder}/{name}": text for name, text in files.items()}
        yield {"files": {CONFIG: '[plugins."tool@shop"]\nenabled = true\n', **plugin}}


def _trust_entry(key, level):
    return f"[projects.'{key}']\ntrust_level = '{level}'\n"


def _hooks_json(handler):
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", **handler}]}]}})
