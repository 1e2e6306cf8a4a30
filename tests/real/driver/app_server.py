"""A client for `codex app-server`, which speaks JSON-RPC, one message a line."""

import contextlib
import json
import os
import queue
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from tests.real.driver.process import TIMEOUT, environment, error_text

Message = dict[str, Any]

WARNING_METHODS = ("configWarning", "deprecationNotice", "warning")
ABOUT_THE_MACHINE = re.compile(r"bubblewrap|^Model metadata for|^Reconnecting")


class HookList(NamedTuple):
    hooks: list[Message]  # each with key, currentHash, trustStatus, enabled...
    warnings: list[str]
    errors: list[str]


class AppServer:
    """One running server. `config/read` and `hooks/list` read the tree afresh on every call."""

    def __init__(self, argv: Sequence[str], tree: Path, cwd: Path, env: dict[str, str] | None = None) -> None:
        self.tree = tree
        self.cwd = cwd
        self.warnings: list[str] = []
        self.asked: list[str] = []  # ids of the tool calls that Codex wanted approved; all are declined
        self.proposed: dict[str, list[str] | None] = {}  # by the same ids, the pattern that Codex offered to save
        self.hook_runs: dict[str, str] = {}  # how each hook ended, by its `statusMessage`
        self._last_id = 0
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._stderr = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 (closed in __exit__)
        self._process = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env or environment(tree),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            start_new_session=True,
        )
        threading.Thread(target=self._read_messages, daemon=True).start()
        client = {"name": "codexlint-tests", "version": "0"}
        self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self._send(method="initialized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        self._stderr.close()

    def call(self, method: str, **params: object) -> Message:
        """The reply, which holds `result` or `error`."""
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        return self.wait_for(lambda message: message.get("id") == self._last_id and "method" not in message)

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        """The next wanted message, or an error reply if the server exits first."""
        while (message := self._inbox.get(timeout=TIMEOUT)) is not None:
            self._take_note(message)
            if wanted(message):
                return message
        self._inbox.put(None)
        self._stderr.seek(0)
        return {"error": {"message": error_text(self._stderr.read()) or "app-server exited"}}

    def start_thread(self, **params: object) -> Message:
        """Start a session, MCP servers included, and collect its warnings. Passing `cwd` can make Codex trust it."""
        reply = self.call("thread/start", **params)
        for _ in range(3):  # warnings trail the reply, and nothing marks the last one
            self.call("config/read")
        return reply

    def hooks(self, cwd: Path | None = None) -> HookList:
        reply = self.call("hooks/list", cwds=[str(cwd or self.cwd)])
        if "error" in reply:
            return HookList([], [], [reply["error"]["message"]])
        (listed,) = reply["result"]["data"]
        return HookList(listed["hooks"], listed["warnings"], [error["message"] for error in listed["errors"]])

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _take_note(self, message: Message) -> None:
        method, params = message.get("method", ""), message.get("params", {})
        if method.endswith("requestApproval"):
            self.asked.append(params["itemId"])
            self.proposed[params["itemId"]] = params.get("proposedExecpolicyAmendment")
            self._send(id=message["id"], result={"decision": "decline"})
        elif method == "hook/completed":
            self.hook_runs[params["run"]["statusMessage"] or ""] = params["run"]["status"]
        elif method in WARNING_METHODS:
            text = "\n".join(filter(None, map(params.get, ("summary", "message", "details"))))
            if text not in self.warnings and not ABOUT_THE_MACHINE.search(text):
                self.warnings.append(text)

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # wait_for reports the exit, with its reason
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):  # else the server was killed in mid-message
                    self._inbox.put(json.loads(line))
        self._inbox.put(None)
