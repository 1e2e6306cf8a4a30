"""What codex.exe answers to each kind of case. This runs under Windows Python, in the bed that `.ci/windows` builds."""

import json
import os
import subprocess

from tests.real.driver.app_server import AppServer
from tests.real.driver.mock_model import MockModel
from tests.windows.cases import RULES

_SANDBOXES = {"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access"}


class _Server(AppServer):
    def __init__(self, tree, *options):
        argv = [os.environ["CODEX_EXE"], *options, "app-server"]
        super().__init__(argv, tree.root, tree.cwd, os.environ | tree.environment)

    def _kill(self):
        self._process.kill()


def names(case, tree):
    """The decision on each command, or None if the rules do not load."""
    check = [
        os.environ["CODEX_EXE"],
        "execpolicy",
        "check",
        "--resolve-host-executables",
        "-r",
        tree.root / RULES,
        "--",
    ]
    decisions = []
    for argv in case["commands"]:
        done = subprocess.run([*check, *argv], cwd=tree.cwd, env=os.environ | tree.environment, capture_output=True)
        if done.returncode:
            assert b"policy" in done.stderr, done.stderr
            return None
        decisions.append(json.loads(done.stdout).get("decision"))
    return decisions


def splitting(case, tree):
    """The first command of each script, or None if it is not split. Codex shows it in the rule that it offers."""
    _, server, model = _turn(case, tree)
    offered = [server.proposed[call] for call in model.outputs]
    return [None if argv[1:2] == ["-Command"] else argv for argv in offered]


def sessions(case, tree):
    """The sandbox, and then what becomes of each script."""
    thread, server, model = _turn(case, tree)
    fates = [
        "asks" if call in server.asked else "refused" if "Rejected(" in output else "runs"
        for call, output in model.outputs.items()
    ]
    return [_SANDBOXES[thread["sandbox"]["type"]], *fates]


def trust(case, tree):
    """Whether the project's config is loaded."""
    with _Server(tree) as server:
        return server.call("config/read", cwd=str(tree.cwd))["result"]["config"]["model"] == "of-the-project"


def hooks(case, tree):
    with _Server(tree) as server:
        return [[tree.portable(one["key"]), one["currentHash"], one["trustStatus"]] for one in server.hooks().hooks]


def _turn(case, tree):
    with (
        MockModel([("exec_command", {"cmd": script}) for script in case["scripts"]]) as model,
        _Server(tree, *model.codex_options()) as server,
    ):
        thread = server.start_thread(model="mock-model")["result"]
        server.call("turn/start", threadId=thread["thread"]["id"], input=[{"type": "text", "text": "go"}])
        server.wait_for(lambda message: message.get("method") == "turn/completed")
        model.shutdown()
    assert len(model.outputs) == len(case["scripts"])
    return thread, server, model
