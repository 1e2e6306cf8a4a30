"""Run a command hook as Codex would. Only `codexlint probe` does."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from typing import IO

from codexlint.codex.hooks import digest
from codexlint.codex.hooks.declared import Hook
from codexlint.codex.hooks.output import HookResult, read_output
from codexlint.codex.plugins.installed import ROOT_VARIABLES

TIMED_OUT = HookResult("failed", "it timed out")
_MOST_OUTPUT = 1024 * 1024
_POLL_SECONDS = 0.05


def run_hook(hook: Hook, payload: Mapping[str, object], cwd: str) -> HookResult:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = _start(hook, cwd, stdout, stderr)
        except (OSError, ValueError):  # the command is too long, or holds a NUL
            return HookResult("failed", "it could not be started")
        try:
            _send(process, payload)
            cut_short = _wait(process, digest.timeout(hook.event, hook.node), (stdout, stderr))
        finally:
            _stop(process)
        return cut_short or read_output(process.returncode, _text(stdout), _text(stderr))


def _start(hook: Hook, cwd: str, stdout: IO[bytes], stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    plugin = hook.source.plugin
    roots = dict.fromkeys(ROOT_VARIABLES, plugin.folder) if plugin else {}
    return subprocess.Popen(
        [*_shell(), hook.command.value if hook.command else ""],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        cwd=cwd,
        env=os.environ | roots,
        start_new_session=True,
    )


def _shell() -> list[str]:
    """The account's shell, whatever $SHELL says."""
    if sys.platform == "win32":
        return [os.environ.get("COMSPEC", "cmd.exe"), "/C"]
    import pwd

    return [pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh", "-c"]


def _send(process: subprocess.Popen[bytes], payload: Mapping[str, object]) -> None:
    """A payload fits the pipe's buffer, so this never waits. The hook may exit without reading it."""
    assert process.stdin
    with contextlib.suppress(BrokenPipeError), process.stdin as stdin:
        stdin.write(json.dumps(payload, separators=(",", ":")).encode())


def _wait(process: subprocess.Popen[bytes], seconds: int, outputs: tuple[IO[bytes], ...]) -> HookResult | None:
    """None if the hook ends by itself."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
            return None
        if any(os.fstat(output.fileno()).st_size > _MOST_OUTPUT for output in outputs):
            return HookResult("failed", "it was stopped after printing more than 1 MiB")
    return TIMED_OUT


def _stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_MOST_OUTPUT).decode(errors="replace")
