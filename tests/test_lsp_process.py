"""The language server as a process that lives long."""

import gc
import json
import re
import subprocess
import sys

import pytest
from lsprotocol.types import ErrorCodes

from codexlint.codex.platform import Platform
from codexlint.engine.host import this_host
from codexlint.engine.options import Options
from codexlint.engine.version import Version
from codexlint.lsp.session import Session
from codexlint.syntax.source import Source
from codexlint.syntax.tree import Node
from tests.support import AGENT, RELEASE, TRUST, hooks_json, rule

INITIALIZE = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN = {"id": 2, "method": "shutdown"}
EXIT = {"method": "exit"}


def serve(*messages):
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages)
    typed = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
    return subprocess.run([sys.executable, "-m", "codexlint", "lsp"], input=typed, capture_output=True, timeout=60)


@pytest.mark.parametrize(("last_words", "code"), [([SHUTDOWN, EXIT], 0), ([EXIT], 1), ([], 1)])
def test_the_exit_code_tells_whether_it_was_shut_down(world, last_words, code):
    done = serve(INITIALIZE, *last_words)
    assert (done.returncode, done.stderr) == (code, b"")


def test_out_of_turn_a_request_gets_an_error_and_a_notification_is_dropped(world):
    document = {"textDocument": {"uri": world.path("~/.codex/config.toml").as_uri()}}
    hover = {"method": "textDocument/hover", "params": {**document, "position": {"line": 0, "character": 0}}}
    close = {"method": "textDocument/didClose", "params": document}
    done = serve({"id": 0, **hover}, close, INITIALIZE, SHUTDOWN, {"id": 3, **hover}, close, EXIT)
    answers = map(json.loads, re.findall(rb"\r\n\r\n(.*?)(?=Content-Length|$)", done.stdout))
    errors = {answer["id"]: answer.get("error", {}).get("code") for answer in answers}
    assert errors == {0: ErrorCodes.ServerNotInitialized, 1: None, 2: None, 3: ErrorCodes.InvalidRequest}
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("edited", ["~/.codex/config.toml", "~/.codex/rules/a.rules", ".codex/config.toml"])
def test_old_versions_of_a_file_are_freed(world, edited):
    files = {
        "~/.codex/config.toml": 'modle = "gpt-5.5"\n' + TRUST,
        "~/.codex/rules/a.rules": rule("allow", "bash") + rule("forbidden", "git push"),
        "~/.codex/hooks.json": hooks_json("echo one"),
        "~/.codex/agents/a.toml": AGENT,
        ".codex/config.toml": 'notify = ["a"]\n[mcp_servers.a]\ncommand = "a"\n',
    }
    world.write(files)
    host = this_host(Platform.LINUX)._replace(system_dir=str(world.system))
    session = Session(host, Options(Version(RELEASE, "given")))
    for name in files:
        session.open(name, str(world.path(name)), world.read(name))

    def alive_after(edits):
        for number in edits:
            session.edit(edited, f"{world.read(edited)}# {number}\n")
            session.check()
            session.setups_for(edited)
        gc.collect()
        objects = gc.get_objects()
        return [sum(type(one) is kind for one in objects) for kind in (Source, Node)]

    assert alive_after(range(2)) == alive_after(range(2, 6))
