"""What makes a large run quick must not change what it says."""

import os
import re
from random import Random

import pytest

from codexlint.redaction import patterns
from tests.support import rule

PIECES = [
    *("api_key", "API-KEY", "apikey", "env_key", "token", "Secret", "passw", "pass", "PW", "pwd", "pat", "dsn", "auth"),
    *("authorization", "cookie", "credential", "Bearer", "basic", "sk-", "sk_live_", "rk_test_", "ctx7sk-", "ghp_"),
    *("AKIA", "eyJ", "abcdefgh12345678ABCDEFGH", "\u0130", "-", "_", ".", "=", '="', ": ", " ", "\n"),
]


def test_searching_from_cues_finds_what_searching_everywhere_does():
    rng, matched = Random(1), 0
    forms = [form for form in (*patterns._FORMATS, *patterns._NAMED) if form.starts_at_cue]
    for _ in range(4000):
        text = "".join(rng.choices(PIECES, k=rng.randint(2, 10)))
        everywhere = {found.span(found.lastgroup) for form in forms for found in re.finditer(form.pattern, text)}
        assert set(patterns._matches(tuple(forms), text)) == everywhere, text
        matched += bool(everywhere)
    assert matched > 400


@pytest.mark.parametrize("name", ["text", "sarif"])
def test_a_report_from_workers_masks_what_only_its_place_shows_to_be_secret(world, monkeypatch, name):
    config = 'mcp_servers.a = {{ command = "sh", arg{} = [], env = {{ PIN = "windmill" }} }}\n'
    world.write({f"{number}/.codex/config.toml": config.format(number) for number in range(24)})
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    spread = world.run("check", ".", "--format", name)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert world.run("check", ".", "--format", name) == spread
    assert "arg0" in spread.out
    assert "windmill" not in spread.out
    assert name == "sarif" or 'PIN = "********"' in spread.out


def test_an_allow_is_no_grant_where_guards_in_several_files_cover_it(world):
    allow = rule("allow", "tool", ["push", "wipe"])
    world.write({"~/.codex/rules/a.rules": rule("prompt", "tool", "push"), ".codex/rules/team.rules": allow})
    assert [one["witness"] for one in world.findings(".", only="project-weakens")] == [["tool", "wipe"]]
    world.write({"~/.codex/rules/b.rules": rule("forbidden", "tool", "wipe")})
    assert world.findings(".", only="project-weakens") == []
