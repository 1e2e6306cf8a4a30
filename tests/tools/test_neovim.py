"""The documented set-up, in headless Neovim."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.docs import blocks
from tests.support import hooks_json

SESSION = Path(__file__).with_name("neovim_session.lua")
CONFIG = "~/.codex/config.toml"

pytestmark = pytest.mark.usefixtures("on_path")


def in_neovim(tools, world, name, steps):
    """Run steps, written in Lua with the session's functions, on one file. Returns what they return."""
    (set_up,) = blocks("editors.md", "lua")
    world.write({"~/init.lua": set_up})
    ran = subprocess.run(
        [tools / "nvim", "--clean", "-l", SESSION, world.path(name), steps],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def test_a_typed_fault_is_shown_explained_and_fixed(tools, world):
    name = "~/.codex/rules/a.rules"
    world.write({name: "# mine\r\n"})
    steps = """
        press('oprefix_rule(justification="😀", pattern=["rm -rf"], decision="prompt")<Esc>')
        go_to_finding("unmatchable-rule")
        local page = hover()
        choose_action("Write")
        await_gone("unmatchable-rule")
        press(":write<CR>")
        return page
    """
    assert "# unmatchable-rule" in in_neovim(tools, world, name, steps)
    assert world.read(name) == '# mine\r\nprefix_rule(justification="😀", pattern=["rm", "-rf"], decision="prompt")\r\n'


def test_writing_a_config(tools, world):
    provider = '[model_providers.gateway]\nname = "Gateway"\n'
    world.write({CONFIG: provider})
    steps = """
        press("Omodel_prov<C-x><C-o>")
        choose_completion("model_provider")
        press(' = "ga<C-x><C-o>')
        choose_completion("gateway")
        press("<Esc>0")
        local about = hover()
        press("fg<C-]>")
        await("return vim.fn.line('.') == 2")
        press(":write<CR>")
        return about
    """
    assert "The service that runs the model" in in_neovim(tools, world, CONFIG, steps)
    assert world.read(CONFIG) == 'model_provider = "gateway"\n' + provider


def test_a_change_on_disk_and_ignoring_a_finding_in_json(tools, world):
    world.write({"~/.codex/hooks.json": hooks_json("echo one")})
    world.trust_hooks()
    steps = """
        os.remove(vim.fs.normalize("~/.codex/config.toml"))
        go_to_finding("hook-untrusted")
        choose_action("Ignore")
        await_gone("hook-untrusted")
        press(":wall<CR>")
    """
    in_neovim(tools, world, "~/.codex/hooks.json", steps)
    assert world.read("~/.codex/codexlint.toml").strip() == '[ignore-paths]\n"hooks.json" = ["hook-untrusted"]'
