"""One turn of a live session. Codex and the mock model must share a network namespace, so a second Python runs both."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tests.real.driver.app_server import AppServer, Message
from tests.real.driver.mock_model import MockModel, ToolCall
from tests.real.driver.process import environment, isolated

REPOSITORY = Path(__file__).parents[3]
# The sandbox makes a `.git` in each writable folder for a moment, and other tests have their trees below /tmp.
LEAVE_TMP_ALONE = ("-c", "sandbox_workspace_write.exclude_slash_tmp=true")


class Turn(NamedTuple):
    error: str | None
    warnings: list[str]
    outputs: list[str]  # what the model was told about each of its calls
    asked: list[int]  # the calls that Codex wanted approved
    requests: list[Message]  # what Codex sent to the model
    child_requests: list[Message]  # and what the agents that it spawned sent
    hook_runs: dict[str, str]  # how each hook ended, by its `statusMessage`


def run_turn(binary: str, tree: Path, cwd: Path, calls: Sequence[ToolCall], prompt: str, thread: Message) -> Turn:
    python = [sys.executable, "-c", f"from {__name__} import _serve; _serve()"]
    done = subprocess.run(
        isolated(tree, python, loopback=True),
        input=json.dumps([binary, str(tree), str(cwd), calls, prompt, thread]),
        cwd=REPOSITORY,
        env=environment(tree),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return Turn(*json.loads(done.stdout))


def _serve() -> None:
    """The half of `run_turn` that is inside the namespace."""
    binary, tree, cwd, calls, prompt, thread = json.load(sys.stdin)
    model = MockModel(calls)
    with AppServer([binary, *model.codex_options(), *LEAVE_TMP_ALONE, "app-server"], Path(tree), Path(cwd)) as server:
        error = _play(server, prompt, thread)
    outputs, asked = list(model.outputs.values()), [int(call_id) for call_id in server.asked]
    turn = Turn(error, server.warnings, outputs, asked, model.requests, model.child_requests, server.hook_runs)
    json.dump(turn, sys.stdout)


def _play(server: AppServer, prompt: str, thread: Message) -> str | None:
    """Play the turn to its end and return the error that stopped it, if any."""
    reply = server.start_thread(**thread)
    if "result" in reply:
        thread_id = reply["result"]["thread"]["id"]
        reply = server.call("turn/start", threadId=thread_id, input=[{"type": "text", "text": prompt}])
    if "result" in reply:
        reply = server.wait_for(lambda m: m.get("method") == "turn/completed" and m["params"]["threadId"] == thread_id)
    error = reply.get("error") or reply["params"]["turn"].get("error")
    return error["message"] if error else None
