"""The benchmark's inputs. The same seed gives the same trees."""

import json
import subprocess
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path
from random import Random
from uuid import UUID

WORDS = ["build", "cache", "check", "deploy", "docs", "lint", "model", "parse", "query", "review", "search", "test"]
COMMANDS = [
    *(["git", "status"], ["git", "diff"], ["git", "log"], ["gh", "pr", "view"], ["gh", "run", "list"], ["ls", "-la"]),
    *(["npm", "run"], ["cargo", "test"], ["pytest", "-q"], ["docker", "logs"], ["kubectl", "get"], ["rg", "-n"]),
]
NEVER_COPIED = ("auth.json", ".credentials.json")
GUARD = "import json, sys\njson.load(sys.stdin)\n"


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def prose(rng: Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def saved_allows(rng: Random, count: int) -> str:
    patterns = ([*rng.choice(COMMANDS), f"{rng.choice(WORDS)}-{number}"] for number in range(count))
    return "".join(f'prefix_rule(pattern={json.dumps(pattern)}, decision="allow")\n' for pattern in patterns)


def safety_rules(rng: Random) -> str:
    patterns = [
        ["git", "push", ["--force", "-f"]],
        ["git", "reset", "--hard"],
        ["rm", "-rf"],
        ["npm", "publish"],
        ["sudo"],
    ]
    return "\n".join(
        f'prefix_rule(\n    pattern = {json.dumps(pattern)},\n    decision = "{rng.choice(["prompt", "forbidden"])}",\n'
        f'    justification = "{prose(rng, 8)}",\n)\n'
        for pattern in rng.sample(patterns, rng.randint(2, 5))
    )


def team_rules(rng: Random, count: int) -> str:
    """Written by hand, with comments, reasons and examples, unlike the allows that Codex saves."""
    rules = []
    for number in range(count):
        pattern = [*rng.choice(COMMANDS), f"{rng.choice(WORDS)}-{number}"]
        examples = f"    match = {json.dumps([' '.join(pattern), ' '.join([*pattern, '--help'])])},\n" * rng.randint(
            0, 1
        )
        rules.append(
            f"# {prose(rng, 6)}\nprefix_rule(\n    pattern = {json.dumps(pattern)},\n"
            f'    decision = "{rng.choice(["allow", "prompt", "forbidden"])}",\n'
            f'    justification = "{prose(rng, 6)}",\n{examples})\n'
        )
    return "\n".join(rules)


def names(rng: Random, count: int) -> list[str]:
    return [f"{rng.choice(WORDS)}_{rng.choice(WORDS)}_{number}" for number in range(count)]


def agent(rng: Random, name: str) -> str:
    sandbox = rng.choice(["", 'sandbox_mode = "read-only"\n'])
    instructions = "\n".join(prose(rng, 12) for _ in range(rng.randint(5, 40)))
    head = f'name = "{name}"\ndescription = "{prose(rng, 10)}"\n{sandbox}'
    return f'{head}developer_instructions = """\n{instructions}\n"""\n'


def config(rng: Random, servers: int) -> str:
    head = 'model = "gpt-5.5"\nmodel_reasoning_effort = "high"\nsandbox_mode = "workspace-write"\n'
    tables = [f'[mcp_servers.{name}]\ncommand = "npx"\nargs = ["-y", "{name}-mcp"]\n' for name in names(rng, servers)]
    return "\n".join(
        [head, *tables, "[features]\nmemories = true\n", rng.choice(["", "", "[tui]\nmodel_verbosity = 'low'\n"])]
    )


def hooks(script: str) -> str:
    handler = {"type": "command", "command": f'python3 "{script}"', "timeout": 10}
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}}, indent=2)


def layer(rng: Random, size: int = 1, allows: int = 60) -> dict[str, str]:
    """At size 1, ten files of configuration and a hook's script."""
    return {
        "config.toml": config(rng, 5 * size),
        "AGENTS.md": "\n".join(prose(rng, 14) for _ in range(40)),
        "hooks.json": hooks("$HOME/.codex/hooks/guard.py"),
        "hooks/guard.py": GUARD,
        "rules/default.rules": saved_allows(rng, allows * size),
        "rules/safety.rules": safety_rules(rng),
        **{
            f"skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: {prose(rng, 12)}\n---\n{prose(rng, 200)}\n"
            for name in names(rng, size)
        },
        **{f"agents/{name}.toml": agent(rng, name) for name in names(rng, 4 * size)},
    }


def home(user: Path, rng: Random, *, size: int = 1, allows: int = 60, trusted: list[Path] | None = None) -> Path:
    files = layer(rng, size, allows)
    folders = trusted or [f"/srv/{word}" for word in WORDS]
    files["config.toml"] += "".join(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n' for folder in folders)
    write(user / ".codex", files)
    return user


def with_faults(files: dict[str, str]) -> dict[str, str]:
    """A misspelt key in every server and agent, and a rule in ten that never matches. Each has a fix."""
    faults = [("args =", "argss ="), ("description =", "descripton ="), ('"git", "status"', '"git status"')]
    for right, wrong in faults:
        files = {name: text.replace(right, wrong) for name, text in files.items()}
    return files


def pull_request(repository: Path, rng: Random, size: int) -> None:
    """A commit, and a working tree in which every tenth rule is gone and every server runs another package."""
    files = {name: text for name, text in layer(rng, size).items() if name != "AGENTS.md"}
    files["rules/team.rules"] = team_rules(rng, 20 * size)
    write(repository / ".codex", files)
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "-f", "."], ["commit", "-q", "--no-verify", "-m", "base"]):
        subprocess.run(["git", *identity, *command], cwd=repository, check=True)
    kept = [rule for number, rule in enumerate(files["rules/team.rules"].split("\n\n")) if number % 10]
    changed = {"rules/team.rules": "\n\n".join(kept), "config.toml": files["config.toml"].replace("-mcp", "-server")}
    write(repository / ".codex", changed)


def transcripts(folder: Path, rng: Random, count: int) -> None:
    """Two years of sessions, named and filed as Codex does."""
    line = json.dumps({"type": "message", "text": prose(rng, 40)}) + "\n"
    times = (datetime(2025, 1, 1) + timedelta(days=rng.uniform(0, 730)) for _ in range(count))
    paths = (f"{at:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{UUID(int=rng.getrandbits(128))}.jsonl" for at in times)
    write(folder / "sessions", dict.fromkeys(paths, line))


def projects(folder: Path, rng: Random, count: int, real_trees: Path | None = None) -> list[Path]:
    """Repositories in which no two files are alike."""
    contents = _copies(real_trees) if real_trees else _generated(rng)
    made = [folder / f"project-{number}" for number in range(count)]
    for repository, files in zip(made, contents, strict=False):
        write(repository, {**files, ".git/HEAD": "ref: refs/heads/main\n"})
    return made


def _generated(rng: Random) -> Iterator[dict[str, str]]:
    """Each kind of file is about as common and as long as in public repositories."""
    while True:
        files = {".codex/config.toml": f"# {prose(rng, 12)}\n" + config(rng, rng.randint(0, 3))}
        if rng.random() < 0.7:
            files[".codex/rules/project.rules"] = safety_rules(rng) + team_rules(rng, rng.randint(0, 36))
        if rng.random() < 0.45:
            script = f".codex/guard_{rng.getrandbits(32):x}.py"
            files |= {".codex/hooks.json": hooks(f"$(git rev-parse --show-toplevel)/{script}"), script: GUARD}
        if rng.random() < 0.4:
            files |= {f".codex/agents/{name}.toml": agent(rng, name) for name in names(rng, rng.randint(1, 10))}
        yield files


def _copies(real_trees: Path) -> Iterator[dict[str, str]]:
    """The `.codex` of each tree in turn, with a different comment or white space at the end of each file."""
    originals = [_configuration(tree) for tree in sorted(real_trees.iterdir()) if (tree / ".codex").is_dir()]
    if not originals:
        raise SystemExit(f"no folder in {real_trees} has a .codex")
    for number, files in enumerate(cycle(originals)):
        blanks = f"{number:b}".translate(str.maketrans("01", " \t"))
        yield {
            name: text + (blanks if name.endswith(".json") else f"\n# {number} {name}\n")
            for name, text in files.items()
        }


def _configuration(tree: Path) -> dict[str, str]:
    paths = (path for path in sorted((tree / ".codex").rglob("*")) if path.is_file() and not path.is_symlink())
    return {
        path.relative_to(tree).as_posix(): path.read_text(encoding="utf-8", errors="replace")
        for path in paths
        if path.suffix in (".toml", ".rules", ".json", ".md") and path.name not in NEVER_COPIED
    }
