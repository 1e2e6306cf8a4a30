"""The questions that tests and scripts put to a Codex binary."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from tests.real.driver.app_server import AppServer, HookList, Message
from tests.real.driver.mock_model import ToolCall
from tests.real.driver.process import TIMEOUT, environment, error_text, isolated
from tests.real.driver.session import Turn, run_turn

Files = Mapping[str, str | bytes]

TRUSTED_PROJECT = '[projects."{ROOT}/project"]\ntrust_level = "trusted"\n'
# Not /tmp: the sandbox lets commands write there, and Codex will not put its helper programs there.
SCRATCH_PARENT = "/var/tmp"


class PolicyResult(NamedTuple):
    error: str | None
    decision: str | None
    matched: list[Message]

    @property
    def loads(self) -> bool:
        return self.error is None


class Codex:
    """A native Codex binary and a scratch folder, which is removed on exit. `cwd` is always relative to the tree."""

    def __init__(self, binary: str | Path) -> None:
        self.binary = os.path.realpath(binary)
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="codex-", dir=SCRATCH_PARENT))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    @cached_property
    def version(self) -> str:
        return self.run(self.tree(), "--version").stdout.split()[-1]

    def tree(self, files: Files | None = None, symlinks: Mapping[str, str] | None = None) -> Path:
        """A new tree. `{ROOT}` in a text or a link's target stands for it; a name that ends in `/` is a folder."""
        root = Path(tempfile.mkdtemp(dir=self._scratch))
        for name, content in {"home/": "", "user/": "", "project/": "", "out/": "", **(files or {})}.items():
            (root / os.path.dirname(name)).mkdir(parents=True, exist_ok=True)
            if not name.endswith("/"):
                data = content if isinstance(content, bytes) else content.replace("{ROOT}", str(root)).encode()
                (root / name).write_bytes(data)
                (root / name).chmod(0o755 if data.startswith(b"#!") else 0o644)
        for name, target in (symlinks or {}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(target.replace("{ROOT}", str(root)))
        return root

    def run(self, tree: Path, *args: str, cwd: str = "project") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            isolated(tree, [self.binary, *args]),
            cwd=tree / cwd,
            env=environment(tree),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
        )

    def app_server(self, tree: Path, *options: str, cwd: str = "project") -> AppServer:
        """A server that stays up, for many queries, until its `with` block ends."""
        return AppServer(isolated(tree, [self.binary, "app-server", *options]), tree, tree / cwd)

    def execpolicy(self, rules_texts: Sequence[str | bytes], argv: Sequence[str]) -> PolicyResult:
        """Load the rules and match one command as a session would. The command is not run."""
        files = {f"project/{index}.rules": text for index, text in enumerate(rules_texts)}
        rules = [f"--rules={os.path.basename(name)}" for name in files]
        done = self.run(self.tree(files), "execpolicy", "check", "--resolve-host-executables", *rules, "--", *argv)
        if done.returncode:
            return PolicyResult(error_text(done.stderr), None, [])
        answer = json.loads(done.stdout)
        return PolicyResult(None, answer.get("decision"), answer["matchedRules"])

    def startup_error(self, tree: Path, cwd: str = "project") -> str | None:
        """Why Codex refuses the configuration, if it does. Nothing that the tree names is started."""
        done = self.run(tree, "features", "list", cwd=cwd)
        return error_text(done.stderr) if done.returncode else None

    def interactive_error(self, tree: Path) -> str | None:
        """Why the interactive CLI stops before it takes over the terminal, if it does."""
        import pty

        ours, its = pty.openpty()
        argv = isolated(tree, [self.binary], own_processes=True)
        variables = environment(tree) | {"TERM": "xterm"}
        process = subprocess.Popen(argv, cwd=tree / "project", env=variables, stdin=its, stdout=its, stderr=its)
        os.close(its)
        output = b""
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # raised once it has exited
            while b"\x1b" not in output:
                output += terminal.read(4096)
        process.kill()
        process.wait()
        return None if b"\x1b" in output else error_text(output.decode())

    def warnings(self, tree: Path, cwd: str = "project") -> list[str]:
        """What Codex says when a session starts. This does start the tree's MCP servers."""
        with self.app_server(tree, cwd=cwd) as server:
            server.start_thread(ephemeral=True)
            return server.warnings

    def hooks(self, tree: Path, cwd: str = "project") -> HookList:
        with self.app_server(tree, cwd=cwd) as server:
            return server.hooks()

    def turn(
        self, tree: Path, calls: Sequence[ToolCall] = (), cwd: str = "project", prompt: str = "go", **thread: object
    ) -> Turn:
        """One live turn in which the model answers `prompt` with `calls`. `thread` is passed to `thread/start`."""
        return run_turn(self.binary, tree, tree / cwd, calls, prompt, thread)

    def run_scripts(
        self,
        files: Files,
        scripts: Sequence[str],
        *,
        approval: str | Message | None = "on-request",
        sandbox: str | None = "workspace-write",
        symlinks: Mapping[str, str] | None = None,
        cwd: str = "project",
    ) -> list[str]:
        """What becomes of each script: "refused", "asked", "ran" or "ran-sandboxed". They really run: harmless only.

        The sandbox shows only in a script that writes outside the workspace, such as `touch {ROOT}/out/a`.
        The project is a trusted repository unless `files` has its own `home/config.toml`; `None` for `approval` or
        `sandbox` leaves the choice to that file.
        """
        repository = {"home/config.toml": TRUSTED_PROJECT, "project/.git/HEAD": "ref: refs/heads/main\n"}
        tree = self.tree({**repository, **files}, symlinks)
        calls = [("exec_command", {"cmd": script.replace("{ROOT}", str(tree))}) for script in scripts]
        turn = self.turn(tree, calls, cwd, model="mock-model", approvalPolicy=approval, sandbox=sandbox)
        if turn.error:
            raise RuntimeError(turn.error)
        return ["asked" if index in turn.asked else _outcome(output) for index, output in enumerate(turn.outputs)]


def _outcome(output: str) -> str:
    if "bubblewrap" in output or "bwrap:" in output:
        raise RuntimeError(f"Codex could not set up its sandbox: {output}")
    if "Read-only file system" in output:
        return "ran-sandboxed"
    return "ran" if "Process exited" in output or "Process running" in output else "refused"
