"""The language server as a process that lives long."""

import gc
import json
import subprocess
import sys

import pytest

from codexlint.codex.platform import Platform
from codexlint.engine.host import this_host
from codexlint.engine.options import Options
from codexlint.engine.version import Version
from codexlint.lsp.session import Session
from codexlint.syntax.source import Source
from codexlint.syntax.tree import Node
from tests.support import AGENT, RELEASE, TRUST, hooks_json, rule


@pytest.mark.parametrize(("last_words", "code"), [(["shutdown", "exit"], 0), (["exit"], 1), ([], 1)])
def test_the_exit_code_tells_whether_it_was_shut_down(world, last_words, code):
    messages = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}]
    messages += [{"method": method} | ({"id": 2} if method == "shutdown" else {}) for method in last_words]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages)
    typed = b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)
    done = subprocess.run([sys.executable, "-m", "codexlint", "lsp"], input=typed, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (code, b"")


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
