"""SARIF as GitHub code scanning wants it. tests/tools/ holds the log against the schema and a validator."""

import json
import re

import pytest

from codexlint import catalogue
from codexlint.checks import all_checks
from tests.sarif import AWKWARD_TREE
from tests.support import TRUST, rule

CHECKS = all_checks()
CONFIG = ".codex/config.toml"
TYPO = "hide_agent_reasonin = true\n"


@pytest.fixture(autouse=True)
def no_home(world):
    world.home.rmdir()


def run_of(world, *arguments):
    (run,) = world.run("check", "--format", "sarif", *arguments).json["runs"]
    return run


def results(world, *arguments, only="unknown-key"):
    return [result for result in run_of(world, *arguments)["results"] if result["ruleId"] == only]


def artifacts(found):
    return [result["locations"][0]["physicalLocation"]["artifactLocation"] for result in found]


def has_lone_brace(text):
    return bool(re.search(r"[{}]", re.sub(r"\{\{|\}\}", "", text)))


def test_a_clean_log_lists_every_check(world):
    world.write({CONFIG: ""})
    log = world.run("check", ".", "--format", "sarif", "--select", "unknown-key").json
    (run,) = log["runs"]
    assert (log["version"], log["$schema"].rpartition("/")[2]) == ("2.1.0", "sarif-schema-2.1.0.json")
    assert (run["tool"]["driver"]["name"], run["results"], run["columnKind"]) == ("codexlint", [], "utf16CodeUnits")
    assert run["invocations"][0]["executionSuccessful"] is True
    assert [one["id"] for one in run["tool"]["driver"]["rules"]] == sorted(CHECKS)


def test_rules(world):
    world.write({CONFIG: ""})
    for one in run_of(world, ".")["tool"]["driver"]["rules"]:
        texts = [one[field]["text"] for field in ("shortDescription", "fullDescription", "help")]
        assert all(texts)
        assert len(one["name"]) <= 255
        assert max(map(len, texts[:2])) <= 1024
        assert not any(map(has_lone_brace, texts))
        assert one["help"]["markdown"].format() == catalogue.page(one["id"])
        assert one["defaultConfiguration"] == {"level": CHECKS[one["id"]].severity}
        properties = one["properties"]
        if CHECKS[one["id"]].security:
            assert (set(properties), properties["tags"]) == ({"precision", "tags", "security-severity"}, ["security"])
            assert re.fullmatch(r"\d\.\d", properties["security-severity"])
        else:
            assert set(properties) == {"precision", "tags", "problem.severity"}
            assert properties["problem.severity"] in ("error", "warning", "recommendation")


def test_results(world):
    world.write(AWKWARD_TREE)
    run = run_of(world)
    findings = world.run("check", "--format", "json").json["findings"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [(f["check"], f["severity"]) for f in findings]
    assert len(findings) > 6
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        assert list(result["partialFingerprints"]) == ["codexlint/v1"]
        assert not {"kind", "suppressions"} & set(result)
        text, related = result["message"]["text"], result.get("relatedLocations", [])
        assert text.splitlines()[0].endswith((".", "?"))
        assert not has_lone_brace(text)
        assert re.findall(r"\]\((.*?)\)", text) == [str(other["id"]) for other in related]
        assert len(result["locations"]) == 1
        for location in (*result["locations"], *related):
            region = location["physicalLocation"]["region"]
            assert set(region) == {"startLine", "startColumn", "endLine", "endColumn"}
            assert min(region.values()) >= 1
            assert (region["startLine"], region["startColumn"]) < (region["endLine"], region["endColumn"])


def test_a_finding_about_a_whole_home_is_on_a_real_file(world, monkeypatch):
    world.write({"~/.codex/rules/default.rules": rule("prompt", "make")})
    monkeypatch.chdir(world.home)
    assert artifacts(results(world, ".", only="uncovered-family")) == [{"uri": "rules/default.rules"}]


@pytest.mark.parametrize(("cwd", "path"), [(".", "."), ("my café #1", "."), ("~/", "{PROJECT}")])
def test_paths_start_at_the_root_of_the_repository(world, monkeypatch, cwd, path):
    world.write({".git/HEAD": "", f"my café #1/{CONFIG}": TYPO})
    monkeypatch.chdir(world.path(cwd))
    assert artifacts(results(world, world.fill(path))) == [{"uri": f"my%20caf%C3%A9%20%231/{CONFIG}"}]


def test_a_folder_of_clones_keeps_their_names_though_only_one_has_findings(world):
    world.write({"one/.git/HEAD": "", f"one/{CONFIG}": TYPO, "two/.git/HEAD": "", f"two/{CONFIG}": ""})
    assert artifacts(results(world, ".")) == [{"uri": f"one/{CONFIG}"}]


def test_a_link_is_resolved(world):
    world.write({".git/HEAD": "", "codex/config.toml": TYPO})
    world.link("~/.codex/config.toml", "codex/config.toml")
    assert artifacts(results(world, world.home)) == [{"uri": "codex/config.toml"}]


def test_a_link_that_leaves_the_repository_is_not(world):
    world.write({".git/HEAD": "", "~/private.toml": TYPO})
    world.link(CONFIG, "~/private.toml")
    assert artifacts(results(world, ".")) == [{"uri": CONFIG}]


def test_files_outside_the_repository(world):
    world.write({"~/.codex/config.toml": TYPO + TRUST, "/etc/codex/config.toml": TYPO})
    system, home = artifacts(results(world))
    assert system["uri"] == (world.system / "config.toml").as_uri()
    assert home == {"uri": CONFIG, "uriBaseId": "HOME"}
    assert list(run_of(world)["originalUriBaseIds"]) == ["HOME"]


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_columns_count_utf16_units(world, start, newline):
    world.write({CONFIG: start + 'mcp_servers.docs = { command = "😀", comand = "x" }' + newline})
    (result,) = results(world, ".")
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 1, "startColumn": 38, "endLine": 1, "endColumn": 44}


def test_users_text_is_neither_a_link_nor_a_placeholder(world):
    world.write({CONFIG: '"[click](https://example.com) {0}" = 1\n'})
    (result,) = results(world, ".")
    assert "[click] (https://example.com) {{0}}" in result["message"]["text"]


def test_a_witness_is_left_as_it_is(world):
    world.write({".codex/rules/default.rules": rule("allow", "git", "push")})
    (finding,) = world.findings(".", only="overbroad-allow")
    (result,) = results(world, ".", only="overbroad-allow")
    assert f"gets through: {' '.join(finding['witness'])}" in result["message"]["text"].splitlines()


def test_fingerprints_survive_moved_lines_and_tell_twins_apart(world):
    def fingerprints(prefix):
        world.write({CONFIG: prefix + "".join(f'[mcp_servers.{n}]\ncommand = "x"\nbogus = 1\n' for n in "ab")})
        return [result["partialFingerprints"]["codexlint/v1"] for result in results(world, ".")]

    assert len(set(fingerprints(""))) == 2
    assert fingerprints("") == fingerprints("# moved\n\n")


def test_silenced_findings_and_secrets_are_left_out(world):
    secret = "ghp_" + "a1B2" * 9
    world.write({CONFIG: f'bogus = 1 # codexlint: ignore[unknown-key] why\nsandbox_mode = "{secret}"\n'})
    run = run_of(world, ".")
    assert {result["ruleId"] for result in run["results"]} & {"unknown-key", "invalid-value"} == {"invalid-value"}
    assert secret[4:] not in json.dumps(run)


def fixed_by(result, text):
    """The text once the result's fix is made, as a SARIF viewer would make it."""
    ((change,),) = (fix["artifactChanges"] for fix in result["fixes"])
    rows = text.split("\n")

    def offset(row, column):
        return sum(len(earlier) + 1 for earlier in rows[: row - 1]) + column - 1

    for edit in sorted(change["replacements"], key=lambda edit: edit["deletedRegion"]["startLine"], reverse=True):
        region = edit["deletedRegion"]
        start, end = offset(region["startLine"], region["startColumn"]), offset(region["endLine"], region["endColumn"])
        text = text[:start] + edit.get("insertedContent", {}).get("text", "") + text[end:]
    return text


@pytest.mark.parametrize("text", [TYPO, '[mcp_servers.a]\ncommand = "a"\nhide_agent_reasoning = true\n'])
def test_a_fix_does_what_the_fixer_does(world, text):
    world.write({CONFIG: text})
    (result,) = run_of(world, ".", "--select", "unknown-key,misplaced-key")["results"]
    assert result["fixes"][0]["properties"] == {"safe": True}
    world.run("check", ".", "--fix")
    assert fixed_by(result, text) == world.read(CONFIG) != text


@pytest.mark.parametrize("line", ["password = abc", "password = marmalade", "X = Zq7hunter2Lw"])
def test_a_fix_that_would_repeat_a_secret_is_left_out(world, line):
    world.write({CONFIG: f'[mcp_servers.a]\ncommand = "a"\n[mcp_servers.a.env]\n{line}\n'})
    assert world.findings(".", only="syntax-error")[0]["fix"]
    assert "fixes" not in results(world, ".", only="syntax-error")[0]


@pytest.mark.parametrize(("programs", "rank"), [(["bash"], "High"), (["find"], "Medium"), (["bash", "find"], None)])
def test_an_alert_ranks_by_its_own_severity(world, programs, rank):
    world.write({".codex/rules/a.rules": "".join(rule("allow", program) for program in programs)})
    (described,) = (one for one in run_of(world, ".")["tool"]["driver"]["rules"] if one["id"] == "overbroad-allow")
    written = described["properties"].get("security-severity")
    assert (written and ["Low", "Medium", "High"][(float(written) >= 4) + (float(written) >= 7)]) == rank


def test_results_past_the_limit_are_counted_in_a_notice(world, monkeypatch):
    monkeypatch.setattr("codexlint.report.sarif._MAX_RESULTS", 1)
    world.write({CONFIG: TYPO + "model = 1\n"})
    run = run_of(world, ".")
    assert [result["ruleId"] for result in run["results"]] == ["invalid-value"]
    assert run["invocations"][0]["toolExecutionNotifications"] == [
        {"level": "warning", "message": {"text": "Only the worst 1 of 2 findings are listed."}}
    ]


def test_a_crashed_check_fails_the_run(world, monkeypatch):
    monkeypatch.delenv("CODEXLINT_DEBUG")
    monkeypatch.setitem(CHECKS, "unknown-key", CHECKS["unknown-key"]._replace(run=lambda setup: 1 / 0))
    world.write({CONFIG: TYPO})
    (invocation,) = run_of(world, ".")["invocations"]
    (notice,) = invocation["toolExecutionNotifications"]
    assert (invocation["executionSuccessful"], notice["level"]) == (False, "error")
    assert "unknown-key crashed" in notice["message"]["text"]


def test_output_keeps_the_text_report_on_the_terminal(world):
    world.write({CONFIG: TYPO})
    run = world.run("check", ".", "--format", "sarif", "--output", "codexlint.sarif")
    assert run == world.run("check", ".")
    assert json.loads(world.read("codexlint.sarif"))["runs"] == [run_of(world, ".")]
