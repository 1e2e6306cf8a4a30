"""Lay out trees, and run codexlint on them in process as a user would."""

import contextlib
import io
import json
import os
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from codexlint.checks import all_checks
from codexlint.cli import main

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


def needs_posix(what):
    """Mark a test of something that Windows lacks, such as file modes or `sh`."""
    return pytest.mark.skipif(os.name == "nt", reason=f"needs {what}")


def posix(path):
    """A path as a config file on Linux spells it. On Windows it leads to the same place on the current drive."""
    return os.path.splitdrive(path)[1].replace(os.sep, "/")


def fill_paths(text, **places):
    """Put each place for its `{NAME}`. Codex compares trust keys as text, so those get this machine's own spelling."""
    name = rf"(?<!\$)\{{({'|'.join(places)})\}}"

    def native(key):
        path = str(places[key[2]]) + key[3].replace("/", os.sep)
        return key[1] + (path if "'" in key[1] else path.replace("\\", "\\\\"))

    if os.name == "nt":
        text = re.sub(rf"""((?:projects|state)\.["'] *|^["']){name}([^"'\n]*)""", native, text, flags=re.MULTILINE)
    return re.sub(name, lambda found: posix(places[found[1]]), text)


def hooks_json(*commands, event="PreToolUse", matcher="Bash", **fields):
    """One group for each command."""
    groups = [{"matcher": matcher, "hooks": [{"type": "command", "command": one, **fields}]} for one in commands]
    return json.dumps({"hooks": {event: groups}}, indent=2)


def rule(decision, *pattern):
    return f"prefix_rule(pattern={json.dumps(pattern)}, decision={json.dumps(decision)})\n"


class World:
    """File names start with `~/` for the user's folder or `/etc/codex/`; all others are in the project.

    Codex on Linux is modelled on every machine, unless a test passes a `--platform` of its own.
    """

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
        self.options = ["--codex-version", RELEASE, "--platform", "linux", "--system-dir", str(self.system)]

    def path(self, name):
        if name.startswith("~/"):
            return self.user / name[2:]
        return self.root / name[1:] if name.startswith("/") else self.project / name

    def fill(self, text):
        return fill_paths(text, HOME=self.user, PROJECT=self.project)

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
        assert all(all_checks()[finding["check"]].has_fix for finding in run.json["findings"] if finding["fix"])
        if only:
            return [finding for finding in run.json["findings"] if finding["check"] == only]
        return [
            f for f in run.json["findings"] if not f["message"].startswith("no rule covers") or f["severity"] != "note"
        ]

    def summary(self, *arguments, only=None):
        """Each finding as its check, severity, effect and the text that it points at."""
        return [(f["check"], f["severity"], f["effect"], pointed_at(f)) for f in self.findings(*arguments, only=only)]

    def trust_hooks(self, *arguments):
        """Do what `/hooks` does in Codex."""
        listed = self.run("status", "--format", "json", *arguments).json["hooks"]
        config = self.home / "config.toml"
        states = "".join(
            f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["hash"]}"\n' for hook in listed
        )
        config.write_bytes((config.read_bytes() if config.exists() else b"") + states.encode())


def pointed_at(finding):
    path = Path(finding["path"])
    if not path.is_file() or (finding["line"], finding["column"]) == (finding["end_line"], finding["end_column"]):
        return path.name
    line = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")[finding["line"] - 1]
    return line[finding["column"] - 1 : finding["end_column"] - 1 if finding["end_line"] == finding["line"] else None]
