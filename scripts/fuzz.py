"""Fuzz the parsers, the checks and the fixer with atheris: `python -m scripts.fuzz NAME [libFuzzer options]`.

NAME is the file that the input stands for. The seeds are the recorded cases. Keep each find as a test.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["codexlint"]):
    from codexlint.codex.rules import load  # noqa: F401  (imported late otherwise, and then not instrumented)
    from codexlint.engine.fixing import plan
    from codexlint.engine.run import Options, check_all
    from codexlint.engine.targets import Host, find_targets
    from codexlint.engine.version import default_version
    from codexlint.report.json import json_report
    from codexlint.report.model import Report
    from codexlint.report.terminal import plain
    from codexlint.report.text import text_report

from codexlint.codex.disk import Disk

FILES = {
    "config": "config.toml",
    "agent": "agents/x.toml",
    "hooks": "hooks.json",
    "rules": "rules/x.rules",
    "skill": "skills/s/SKILL.md",
    "settings": "codexlint.toml",
}
RECORDED = Path(__file__).parents[1] / "fixtures" / "recorded"


def seeds(name: str) -> set[str]:
    cases = [json.loads(row) for path in RECORDED.glob("*.jsonl") for row in path.read_bytes().splitlines()]
    if name == "rules":
        return {case["rules"] for case in cases if "rules" in case}
    if name == "settings":
        return {
            'ignore = ["dead-rule"] # codexlint: ignore[x]\n[expect]\n"a && b" = "prompt"\n[ignore-paths]\n"*" = []\n'
        }
    return {text for case in cases for path, text in case.get("files", {}).items() if path.endswith(FILES[name])}


def main(name: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        home, corpus = root / ".codex", root / "corpus"
        (home / FILES[name]).parent.mkdir(parents=True)
        corpus.mkdir()
        for number, text in enumerate(sorted(seeds(name))):
            (corpus / str(number)).write_bytes(text.encode())
        machine = Host(str(root), str(root), "dev", str(home), str(root / "etc"))
        targets = find_targets([str(home)], machine, Disk())
        settings = Options(default_version(None, Disk()), audit=True)

        def check_one(data: bytes) -> None:
            texts = {str(home / FILES[name]): data.decode(errors="surrogateescape")}
            result = check_all(targets, settings, texts)
            assert not result.crashes, result.crashes
            for span in (finding.span for finding in result.findings):
                assert 0 <= span.start <= span.end <= len(span.source.text)
            report = Report(result, machine.cwd, machine.user_home)
            plain(text_report(report))
            json_report(report)
            if any(finding.fix for finding in result.findings):
                texts |= {change.before.path: change.text for change in plan(targets, settings, texts, unsafe=True)}
                assert not plan(targets, settings, texts, unsafe=True), "the fixes do not converge"

        atheris.Setup([sys.argv[0], "-max_len=600", "-timeout=10", *options, str(corpus)], check_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
