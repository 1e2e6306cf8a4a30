"""Lay out trees, and run codexlint on them in process as a user would."""

import contextlib
import io
import json
import re
from pathlib import Path
from typing import NamedTuple

import codexlint.checks  # noqa: F401  (registers the checks)
from codexlint.cli import main
from codexlint.registry import CHECKS

REPOSITORY = Path(__file__).parents[1]
RELEASE = "0.177.4"
TRUST = '[projects."{PROJECT}"]\ntrust_level = "trusted"\n'
AGENT = 'name = "helper"\ndescription = "Helps"\ndeveloper_instructions = "Help."\n'


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    return Run(code, out.getvalue(), err.getvalue())


def hooks_json(*commands, event="PreToolUse", matcher="Bash", **fields):
    """One group for each command."""
    groups = [{"matcher": matcher, "hooks": [{"type": "command", "command": one, **fields}]} for one in commands]
    return json.dumps({"hooks": {event: groups}}, indent=2)


def rule(decision, *pattern):
    return f"prefix_rule(pattern={json.dumps(pattern)}, decision={json.dumps(decision)})\n"


class World:
    """File names start with `~/` for the user's folder or `/etc/codex/`; all others are in the project."""

    def __init__(self, root):
        self.root = root
        self.user = root / "people" / "dev"
        self.home = self.user / ".codex"
        self.project = root / "my project"
        self.system = root / "etc" / "codex"
        self.environment = {
            "HOME": str(self.user),
            "USERPROFILE": str(self.user),
            "USER": "dev",
            "CODEXLINT_DEBUG": "1",
        }
        self.options = ["--codex-version", RELEASE, "--system-dir", str(self.system)]

    def path(self, name):
        if name.startswith("~/"):
            return self.user / name[2:]
        return self.root / name[1:] if name.startswith("/") else self.project / name

    def fill(self, text):
        return re.sub(
            r"(?<!\$)\{(HOME|PROJECT)\}", lambda name: str(self.user if name[1] == "HOME" else self.project), text
        )

    def write(self, files):
        for name, content in files.items():
            path, data = self.path(name), content if isinstance(content, bytes) else self.fill(content).encode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)

    def link(self, name, target):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).symlink_to(self.path(target))

    def read(self, name):
        return self.path(name).read_bytes().decode()

    def run(self, command, *arguments):
        return cli(command, *self.options, *arguments)

    def findings(self, *arguments, only=None):
        """Without `only`, all but the note that every home without rules gets."""
        run = self.run("check", "--format", "json", *arguments)
        assert run.code in (0, 1), run.err
        assert all(CHECKS[finding["check"]].has_fix for finding in run.json["findings"] if finding["fix"])
        if only:
            return [finding for finding in run.json["findings"] if finding["check"] == only]
        return [
            f for f in run.json["findings"] if not f["message"].startswith("no rule covers") or f["severity"] != "note"
        ]

    def summary(self, *arguments, only=None):
        """Each finding as its check, severity, effect and the text that it points at."""
        return [(f["check"], f["severity"], f["effect"], pointed_at(f)) for f in self.findings(*arguments, only=only)]

    def trust_hooks(self):
        """Do what `/hooks` does in Codex."""
        listed = self.run("status", "--format", "json").json["hooks"]
        config = self.home / "config.toml"
        states = "".join(
            f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["hash"]}"\n' for hook in listed
        )
        config.write_text((config.read_text() if config.exists() else "") + states)


def pointed_at(finding):
    path = Path(finding["path"])
    if not path.is_file() or (finding["line"], finding["column"]) == (finding["end_line"], finding["end_column"]):
        return path.name
    line = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")[finding["line"] - 1]
    return line[finding["column"] - 1 : finding["end_column"] - 1 if finding["end_line"] == finding["line"] else None]
