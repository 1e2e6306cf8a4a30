"""The release that is checked for when none is named."""

import json
import subprocess

import pytest

from codexlint.codex.release import table_versions
from tests.support import cli, needs_posix

PROGRAM = "#!/bin/sh\n"
PACKAGE = json.dumps({"engines": {"version": "9.9.9"}, "name": "@openai/codex", "version": "0.150.1"})
MANIFEST = json.dumps({"version": "0.150.1"})
PNPM_SHIM = PROGRAM + 'exec node "$basedir/../global/5/node_modules/@openai/codex/bin/codex.js" "$@"\n'
VOLTA = "~/tools/image/packages/@openai/codex/lib/node_modules/@openai/codex/package.json"
EXTENSION = "~/.vscode/extensions/openai.chatgpt-{}/bin/linux-x86_64/codex-package.json"
LAYOUTS = {
    "standalone": ({"~/own/bin/codex": PROGRAM, "~/own/codex-package.json": MANIFEST}, "~/own/bin/codex"),
    "npm": ({"~/lib/codex/bin/codex.js": PROGRAM, "~/lib/codex/package.json": PACKAGE}, "~/lib/codex/bin/codex.js"),
    "pnpm": ({"~/bin/codex": PNPM_SHIM, "~/global/5/node_modules/@openai/codex/package.json": PACKAGE}, ""),
    "volta": ({"~/bin/volta-shim": PROGRAM, VOLTA: PACKAGE}, "~/bin/volta-shim"),
    "mise": ({"~/shims/codex": PROGRAM, "~/installs/npm-openai-codex/0.150.1/bin/codex": PROGRAM}, ""),
    "desktop app": ({"~/Applications/Codex.app/Contents/Resources/codex-cli/codex-package.json": MANIFEST}, ""),
    "extension": ({EXTENSION.format("26.10.1"): MANIFEST, EXTENSION.format("26.9.1"): '{"version": "0.145.0"}'}, ""),
}

pytestmark = needs_posix("executable scripts")


def release(world, monkeypatch):
    monkeypatch.setenv("PATH", f"{world.user}/bin:{world.user}/shims")
    world.write({"~/.codex/config.toml": ""})
    return cli("check", "--format", "json", "--system-dir", world.system).json["read"][0]["codex_version"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_installed_release_is_found(world, monkeypatch, layout):
    files, target = LAYOUTS[layout]
    world.write(files)
    if target:
        world.link("~/bin/codex", target)
    assert release(world, monkeypatch) == "0.150.1"


def test_several_releases_behind_a_shim_tell_nothing(world, monkeypatch):
    world.write({**LAYOUTS["mise"][0], "~/installs/npm-openai-codex/0.145.0/bin/codex": PROGRAM})
    assert release(world, monkeypatch) == table_versions()[-1]


@pytest.mark.parametrize(("arguments", "is_session"), [(["app-server", "daemon"], False), (["resume"], True)])
def test_the_daemon_is_no_reason_to_restart(world, arguments, is_session):
    world.write({"~/.codex/config.toml": "", "~/codex": PROGRAM + "echo\nread line\n"})
    with subprocess.Popen(
        [world.path("~/codex"), *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        changed = world.run("status", "--format", "json").json["changed_since_start"]
    assert (changed is not None) == is_session
