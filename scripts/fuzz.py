"""Fuzz the readers, the checks and the fixer with atheris: `python -m scripts.fuzz NAME [libFuzzer options]`.

NAME is the kind of file that the input stands for. The seeds are the recorded cases. Keep each find as a test.
"""

import contextlib
import importlib
import io
import json
import os
import pkgutil
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import atheris

with atheris.instrument_imports(include=["codexlint"]):
    import codexlint

    # What is imported on demand would not be instrumented.
    for module in pkgutil.walk_packages(codexlint.__path__, "codexlint."):
        if not module.name.startswith(("codexlint.lsp", "codexlint.__main__")):
            importlib.import_module(module.name)

from codexlint.cli import main as run_codexlint

RECORDED = Path(__file__).parents[1] / "fixtures" / "recorded"
PLUGIN = "project/plugins/a"
MANIFEST = '{"name": "a", "version": "1.0.0", "skills": "./skills", "interface": {"defaultPrompt": ["Go"]}}'
MARKETPLACE = '{"name": "m", "plugins": [{"name": "a", "source": {"source": "local", "path": "./plugins/a"}}]}'
SKILL = "---\nname: s\ndescription: Helps\n---\n"


class Kind(NamedTuple):
    path: str
    seed: str = ""
    beside: tuple[tuple[str, str], ...] = ()  # the files without which Codex would not read it


_IN_PLUGIN = (
    (f"{PLUGIN}/.codex-plugin/plugin.json", MANIFEST),
    ("project/.agents/plugins/marketplace.json", MARKETPLACE),
)
KINDS = {
    "config": Kind(
        "home/config.toml", 'profile = "a"\n[profiles.a] # why\nmodle = "m"\n[mcp.servers.a]\ndisabled = true\n'
    ),
    "project": Kind("project/.codex/config.toml"),
    "agent": Kind("home/agents/x.toml"),
    "hooks": Kind("home/hooks.json"),
    "rules": Kind("home/rules/x.rules"),
    "instructions": Kind("project/AGENTS.md", "@docs/a.md\nUse the `helper` agent.\u200b\n"),
    "skill": Kind("home/skills/s/SKILL.md", SKILL),
    "settings": Kind(
        "home/codexlint.toml", 'ignore = ["dead-rule"]\n[expect]\n"a && b" = "prompt"\n[ignore-paths]\n"*" = []\n'
    ),
    "manifest": Kind(_IN_PLUGIN[0][0], MANIFEST, _IN_PLUGIN),
    "marketplace": Kind(_IN_PLUGIN[1][0], MARKETPLACE, _IN_PLUGIN),
    "mcp": Kind(f"{PLUGIN}/.mcp.json", '{"mcpServers": {"a": {"command": "a", "env": {"A": "${B}"}}}}', _IN_PLUGIN),
    "app": Kind(f"{PLUGIN}/.app.json", '{"apps": {"a": {"id": "connector_a"}}}', _IN_PLUGIN),
    "openai": Kind(
        "home/skills/s/agents/openai.yaml",
        'interface:\n  display_name: "S"\npolicy:\n  allow_implicit_invocation: false\n',
        (("home/skills/s/SKILL.md", SKILL),),
    ),
    "env": Kind(
        "home/.env",
        "export A=1\nB='two words' # why\nCODEX_C=\"${A}\\n\"\n",
        (("home/config.toml", '[mcp_servers.a]\ncommand = "sh"\nenv_vars = ["A", "B"]\n'),),
    ),
    "requirements": Kind(
        "etc/codex/requirements.toml", 'allowed_sandbox_modes = ["read-only"]\n[features]\nhooks = true\n'
    ),
    "environments": Kind(
        "home/environments.toml", 'default = "a"\n[[environments]]\nid = "a"\nurl = "ws://a.invalid"\n'
    ),
}


def seeds(name: str) -> set[str]:
    cases = [json.loads(row) for path in RECORDED.glob("*.jsonl") for row in path.read_bytes().splitlines()]
    if name == "rules":
        return {case["rules"] for case in cases if "rules" in case}
    file_name = os.path.basename(KINDS[name].path)
    ending = "agents" if name == "agent" else file_name
    recorded = (text for case in cases for path, text in case.get("files", {}).items() if ending in path)
    return {KINDS[name].seed, *(text for text in recorded if isinstance(text, str))}


def lay_out(root: Path, kind: Kind) -> None:
    for folder in ("home", "project", "etc"):
        shutil.rmtree(root / folder, ignore_errors=True)
    for folder in ("home", "project/.git", "project/.codex", "etc/codex"):
        (root / folder).mkdir(parents=True)
    for name, text in (("project/.git/HEAD", "ref: refs/heads/main\n"), *kind.beside, (kind.path, "")):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    os.chdir(root / "project")


def check(root: Path, *options: str) -> str:
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()) as errors:
        code = run_codexlint(["check", "--audit", "--system-dir", str(root / "etc/codex"), *options])
    assert code in (0, 1), errors.getvalue()
    return output.getvalue()


def starts(findings: list[dict[str, object]]) -> bool:
    return all(finding["effect"] != "fatal" for finding in findings)


def main(name: str, *options: str) -> None:
    kind, artifacts = KINDS[name], f"-artifact_prefix={os.getcwd()}{os.sep}"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        (root / "corpus").mkdir()
        for number, text in enumerate(sorted(seeds(name))):
            (root / "corpus" / str(number)).write_bytes(text.encode(errors="replace"))
        os.environ.update(HOME=str(root), CODEX_HOME=str(root / "home"), CODEXLINT_DEBUG="1")
        lay_out(root, kind)

        def check_one(data: bytes) -> None:
            (root / kind.path).write_bytes(data)
            before = json.loads(check(root, "--no-ignores", "--format", "json"))["findings"]
            if not any(finding["fix"] for finding in before):
                check(root)
                return
            check(root, "--format", "sarif")
            after = json.loads(check(root, "--fix", "--unsafe-fixes", "--no-ignores", "--format", "json"))["findings"]
            assert not check(root, "--diff", "--unsafe-fixes", "--no-ignores"), "the fixes do not converge"
            lay_out(root, kind)
            assert starts(after) or not starts(before), "Codex no longer starts"

        atheris.Setup(
            [sys.argv[0], "-max_len=600", "-timeout=20", artifacts, *options, str(root / "corpus")], check_one
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
