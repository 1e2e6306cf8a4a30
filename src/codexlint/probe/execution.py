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
from codexlint.codex.hooks.windows_shell import EXIT_CODE_LINES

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
    return subprocess.Popen(
        _in_shell(hook.command_line),
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        cwd=cwd,
        env=os.environ | hook.variables,
        start_new_session=True,
    )


def _in_shell(command: str) -> list[str]:
    """PowerShell on Windows, and elsewhere the account's shell, whatever $SHELL says."""
    if sys.platform == "win32":
        return [_powershell(), "-NoProfile", "-Command", command + EXIT_CODE_LINES]
    import pwd

    return [pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh", "-c", command]


def _powershell() -> str:
    """By its full path: Windows would look for a bare name in the working folder first, which is the project's."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    paths = (os.path.join(folder, name) for name in ("pwsh.exe", "powershell.exe") for folder in folders)
    if found := next(filter(os.path.isfile, paths), None):
        return found
    raise FileNotFoundError("PowerShell is not on PATH")


def _send(process: subprocess.Popen[bytes], payload: Mapping[str, object]) -> None:
    """A payload fits the pipe's buffer, so this never waits. The hook may exit without reading it."""
    assert process.stdin
    with contextlib.suppress(OSError), process.stdin as stdin:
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
        import psutil

        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_MOST_OUTPUT).decode(errors="replace")
