"""Trees whose verdicts were recorded from real Codex. See fixtures/README.md."""

import json
import re
import tomllib

import pytest

from tests.support import RELEASE, REPOSITORY, cli, fill_paths, needs_posix

CAUSES = tomllib.loads((REPOSITORY / "fixtures" / "recorded" / "causes.toml").read_text(encoding="utf-8"))
TRUST_CHECKS = {"hook-untrusted", "hook-hash-drift"}
# Codex ignores something in each of these, and it is nobody's mistake.
RIGHTLY_SILENT = {
    "project-nested-below-cwd": "a subfolder's config is for starting Codex there",
    "disc-project-below-cwd": "and so are its agents",
    "worktree-main-config-not-used": "the worktree's branch has no config",
    "doc-ancestor-no-git": "nothing ties the folder above to this one",
    "doc-claude-md": "it is another tool's file",
    "skill-dot-claude": "it is another tool's folder",
    "doc-in-user-home": "other tools read it, and so does Codex started there",
    "doc-fallback-hidden": "a fallback is meant to give way",
    "doc-fallback-not-global": "fallbacks are for projects",
}
NEEDS = {"mcp-missing-binary": "a Linux PATH", "doc-lowercase": "a disk that tells cases apart"}


def cases(*areas):
    for area in areas:
        for row in (REPOSITORY / "fixtures" / "recorded" / f"{area}.jsonl").read_bytes().splitlines():
            case = json.loads(row)
            marks = [needs_posix(NEEDS[case["name"]])] if case["name"] in NEEDS else []
            yield pytest.param({**case, "area": area}, marks=marks, id=f"{area}-{case['name']}")


@pytest.fixture
def ask(case, tmp_path, monkeypatch):
    root = tmp_path.resolve()
    files = {name: fill_paths(text, ROOT=root).encode() for name, text in case.get("files", {}).items()}
    files |= {name: bytes.fromhex(text) for name, text in case.get("files_hex", {}).items()}
    files |= {"home/rules/case.rules": case["rules"].encode()} if "rules" in case else {}
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    for name, target in case.get("symlinks", {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(root / target if case["area"] == "config" else target.replace("{ROOT}", str(root)))
    cwd, codex_home = root / case.get("cwd", "project"), root / case.get("codex_home", "home")
    for folder in (cwd, codex_home):
        folder.mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(cwd)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root if case["area"] == "config" else root / "user"))
    monkeypatch.setenv("CODEX_HOME", str(codex_home))
    monkeypatch.setenv("CODEXLINT_DEBUG", "1")
    options = ["--format", "json", "--platform", "linux", "--system-dir", root / "etc/codex"]
    options += ["--profile", case["profile"]] if "profile" in case else []

    def run(command, *arguments, release=RELEASE):
        answer = cli(command, *options, "--codex-version", release, *arguments)
        in_root = re.escape(json.dumps(str(root))[1:-1]) + r'([^":]*)'
        return json.loads(re.sub(in_root, lambda path: "{ROOT}" + path[1].replace("\\\\", "/"), answer.out))

    return run


def faults(case, findings):
    # Most cases leave their hooks untrusted, which says nothing about what the case is for.
    is_about_trust = case["name"].startswith("trust-") and case["verdict"] == "ignored"
    return [f for f in findings if f["effect"] != "risk" and (is_about_trust or f["check"] not in TRUST_CHECKS)]


def effects(case, findings):
    return {finding["effect"] for finding in faults(case, findings)}


def is_untrusted(case):
    """Codex does not load such a project, whose faults are reported with the effect that they would have."""
    return (case["message"] or "").startswith("Project-local config")


@pytest.mark.parametrize("case", list(cases("config", "agents", "hooks")))
def test_verdict(case, ask):
    found, verdict = faults(case, ask("check")["findings"]), case["verdict"]
    cause = next((check for check, names in CAUSES[case["area"]].items() if case["name"] in names), None)
    fatal = {finding["check"] for finding in found if finding["effect"] == "fatal"}
    assert cause in fatal if verdict == "fatal" else not fatal or is_untrusted(case)
    assert cause in {finding["check"] for finding in found} if cause else found == []
    assert cause or verdict == "ok" or case["name"] in RIGHTLY_SILENT


@pytest.mark.parametrize("case", [case for case in cases("config") if "verdict_0_144_6" in case.values[0]])
def test_the_oldest_release_starts_or_not(case, ask):
    found = effects(case, ask("check", release="0.144.6")["findings"])
    assert ("fatal" in found) == (case["verdict_0_144_6"] == "fatal") or is_untrusted(case)


@pytest.mark.parametrize("case", list(cases("hooks")))
def test_hook_keys_hashes_and_trust(case, ask):
    assert ask("status")["hooks"] == case["hooks"]


@pytest.mark.parametrize("case", list(cases("rules")))
def test_rules(case, ask):
    assert bool(effects({**case, "verdict": ""}, ask("check")["findings"]) & {"fatal", "dropped"}) != case["loads"]
    for command in case["commands"]:
        assert ask("decide", "--", *command["argv"])["decision"] == command["decision"]
