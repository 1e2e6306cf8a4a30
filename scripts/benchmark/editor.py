"""Round trips to the language server."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from scripts.benchmark.measure import Job, megabytes


class Editor:
    """A client with one open file."""

    def __init__(self, job: Job, path: Path) -> None:
        self._server = job.start(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._uri, self._text, self._version = path.as_uri(), path.read_text(encoding="utf-8"), 0
        self._request("initialize", {"processId": None, "capabilities": {}})
        self._send("initialized", {})
        document = {"uri": self._uri, "languageId": "", "version": 0, "text": self._text}
        self._send("textDocument/didOpen", {"textDocument": document})
        self._await_diagnostics()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._server:
            self._server.kill()

    @property
    def megabytes(self) -> float:
        return megabytes(self._server.pid)

    def edit(self) -> None:
        """Add a blank line at the top, so that every place in the file moves."""
        self._version += 1
        document, change = {"uri": self._uri, "version": self._version}, {"text": "\n" * self._version + self._text}
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        self._await_diagnostics()

    def complete(self, after: str) -> None:
        """Ask for completion right after the first place where this text is written."""
        before = self._text[: self._text.index(after) + len(after)]
        position = {"line": self._version + before.count("\n"), "character": len(before.rpartition("\n")[2])}
        if not self._request("textDocument/completion", {"textDocument": {"uri": self._uri}, "position": position}):
            raise SystemExit(f"no completion after {after!r}")

    def _send(self, method: str, params: object, **fields: str) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def _request(self, method: str, params: object) -> Any:
        self._send(method, params, id=method)
        return self._await(lambda message: message.get("id") == method).get("result")

    def _await_diagnostics(self) -> None:
        self._await(lambda message: message.get("params", {}).get("uri") == self._uri)

    def _await(self, is_wanted: Callable[[Any], bool]) -> Any:
        while True:
            headers = dict(line.lower().split(b": ") for line in iter(self._server.stdout.readline, b"\r\n"))
            message = json.loads(self._server.stdout.read(int(headers[b"content-length"])))
            if is_wanted(message):
                return message


def p95(steps: list[Callable[[], None]], rounds: int) -> list[float]:
    """The 95th percentile of each step in milliseconds, when they take turns."""
    samples: list[list[float]] = [[] for _ in steps]
    for _ in range(rounds):
        for step, times in zip(steps, samples, strict=True):
            started = time.perf_counter()
            step()
            times.append((time.perf_counter() - started) * 1000)
    return [statistics.quantiles(times, n=20, method="inclusive")[-1] for times in samples]
